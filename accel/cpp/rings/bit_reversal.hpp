// The permutation between the natural and the bit-reversed order.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "rings/kernels.hpp"

namespace ringmill::rings {

using Swap = std::array<std::uint32_t, 2>;

// Reverses the bits of i, which is below the power of two `count`.
inline size_t reversed(std::uint32_t i, size_t count) {
  i = __builtin_bswap32(i);
  i = (i & 0x0F0F0F0F) << 4 | (i >> 4 & 0x0F0F0F0F);
  i = (i & 0x33333333) << 2 | (i >> 2 & 0x33333333);
  i = (i & 0x55555555) << 1 | (i >> 1 & 0x55555555);
  return uint64_t{i} * count >> 32;
}

inline std::vector<Swap> bit_reversal(size_t count) {
  std::vector<Swap> swaps;
  swaps.reserve(count / 2);
  for (std::uint32_t i = 0; i < count; ++i) {
    if (const std::uint32_t other = reversed(i, count); i < other) {
      swaps.push_back({i, other});
    }
  }
  return swaps;
}

template <size_t Bytes>
void swap_elements(std::byte* x, size_t first, size_t second) {
  std::byte held[Bytes];
  std::memcpy(held, x + first * Bytes, Bytes);
  std::memcpy(x + first * Bytes, x + second * Bytes, Bytes);
  std::memcpy(x + second * Bytes, held, Bytes);
}

template <size_t Bytes>
void apply_swaps(const std::vector<Swap>& swaps, std::byte* x) {
  for (const auto [first, second] : swaps) {
    swap_elements<Bytes>(x, first, second);
  }
}

// For an array beyond the cache. The elements that differ only in their top three and bottom three
// bits make a tile, and two tiles trade places, so that the whole of each line is used at once.
template <size_t Bytes>
void reverse_bits_in_tiles(std::byte* x, size_t count) {
  constexpr std::array<size_t, 8> kReversed{0, 4, 2, 6, 1, 5, 3, 7};
  const size_t tiles = count / 64;
  for (size_t tile = 0; tile < tiles; ++tile) {
    const size_t other = reversed(tile, tiles);
    for (size_t i = 0; tile <= other && i < 64; ++i) {
      const size_t first = (i / 8 * tiles + tile) * 8 + i % 8;
      const size_t second = (kReversed[i % 8] * tiles + other) * 8 + kReversed[i / 8];
      if (tile < other || first < second) {
        swap_elements<Bytes>(x, first, second);
      }
    }
  }
}

}  // namespace ringmill::rings
