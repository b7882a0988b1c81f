// SWIFFT's vector operations on AVX2. swifftx/vector_kernels.cpp says what each must do.
//
// A row interleaves two words, so that one vpmaddwd weighs both and adds them.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "simd/swifft_lanes_inline.hpp"

namespace ringmill::simd::swifft_lanes {

constexpr std::size_t kWordsAtOnce = 2;

using Shares = __m256i;  // for each column and word, the bytes x_k and x_(k+4)
using Row = __m256i;
using Sums = __m256i;
using Bytes = __m256i;

// With the halves of its entries swapped, x_(k+4) blends with x_k and no lane need be crossed.
constexpr std::size_t slot_of(std::size_t upper, std::size_t column) { return column ^ 4 * upper; }

template <class Entry>
RINGMILL_LANE_FUNCTION Shares gather(Entry entry) {
  const auto spread = [&entry](std::size_t word, std::size_t upper) {
    return _mm256_broadcastq_epi64(
        _mm_loadl_epi64(reinterpret_cast<const __m128i*>(entry(word, upper))));
  };
  const __m256i first = _mm256_blend_epi32(spread(0, 0), spread(0, 1), 0x5a);
  const __m256i second = _mm256_blend_epi32(spread(1, 0), spread(1, 1), 0x5a);
  const __m256i order = _mm256_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15,  //
                                         4, 0, 12, 8, 5, 1, 13, 9, 6, 2, 14, 10, 7, 3, 15, 11);
  return _mm256_shuffle_epi8(_mm256_blend_epi32(first, second, 0xcc), order);
}

RINGMILL_LANE_FUNCTION Row sum(Shares shares) {
  return _mm256_maddubs_epi16(shares, _mm256_set1_epi8(1));
}

template <int kShift>
RINGMILL_LANE_FUNCTION Row difference(Shares shares) {
  constexpr int kFactor = 1 << kShift;
  return _mm256_maddubs_epi16(shares, _mm256_set1_epi16(kFactor - 256 * kFactor));
}

RINGMILL_LANE_FUNCTION Row add(Row a, Row b) { return _mm256_add_epi16(a, b); }
RINGMILL_LANE_FUNCTION Row subtract(Row a, Row b) { return _mm256_sub_epi16(a, b); }
RINGMILL_LANE_FUNCTION Row times_16(Row a) { return _mm256_slli_epi16(a, 4); }

RINGMILL_LANE_FUNCTION Row load_row(const std::int16_t* values) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values));
}

RINGMILL_LANE_FUNCTION Sums load_sums(const std::int32_t* values) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values));
}

RINGMILL_LANE_FUNCTION Sums multiply_add(Sums sums, Row a, Row b) {
  sums = _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
  // Left free to reorder a long sum, GCC computes all the products first, and spills them.
  asm("" : "+x"(sums));
  return sums;
}

// Returns the residues of a and b, ordered a0-3, b0-3, a4-7, b4-7.
RINGMILL_LANE_FUNCTION __m256i reduce(Sums a, Sums b) {
  // 256 = -1, so the alternating sum of the bytes is congruent: t in [-510, 510].
  const auto fold = [](Sums x) {
    return _mm256_madd_epi16(difference<0>(x), _mm256_set1_epi16(1));
  };
  const __m256i t = _mm256_packs_epi32(fold(a), fold(b));
  // With t = 257 q + r, 255 t = 255 r - q modulo 2^16: r / 257 as a fraction, a little off.
  const __m256i fraction =
      _mm256_sub_epi16(_mm256_slli_epi16(t, 8), _mm256_sub_epi16(t, _mm256_set1_epi16(128)));
  return _mm256_mulhi_epu16(fraction, _mm256_set1_epi16(257));
}

RINGMILL_LANE_FUNCTION void store_residues(const Sums* sums, std::uint16_t* residues) {
  for (std::size_t half = 0; half < 2; ++half) {
    const __m256i both = reduce(sums[2 * half], sums[2 * half + 1]);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(residues + 16 * half),
                        _mm256_permute4x64_epi64(both, 0xd8));
  }
}

RINGMILL_LANE_FUNCTION unsigned store_packed(const Sums* sums, std::uint8_t* packed) {
  // Two residues make a digit in base B = 257^2, and a group is d0 + d1 B + d2 B^2 + d3 B^3.
  constexpr std::uint64_t kBase = 257 * 257;
  const __m256i weights = _mm256_set1_epi32(257 << 16 | 1);
  const __m256i first = _mm256_madd_epi16(reduce(sums[0], sums[1]), weights);
  const __m256i second = _mm256_madd_epi16(reduce(sums[2], sums[3]), weights);
  const __m256i d0_d1 = _mm256_inserti128_si256(first, _mm256_castsi256_si128(second), 1);
  const __m256i d2_d3 = _mm256_permute2x128_si256(first, second, 0x31);
  const __m256i d3 = _mm256_srli_epi64(d2_d3, 32);
  const auto times = [](__m256i digit, std::uint64_t factor) {  // of the low 32 bits of each
    return _mm256_mul_epu32(digit, _mm256_set1_epi64x(factor & 0xffffffff));
  };
  const auto plus = [](__m256i a, __m256i b) { return _mm256_add_epi64(a, b); };
  // The group is low + 2^32 high, with low < 2^50 and high < 2^33.
  const __m256i low = plus(plus(times(d0_d1, 1), times(_mm256_srli_epi64(d0_d1, 32), kBase)),
                           plus(times(d2_d3, kBase * kBase), times(d3, kBase * kBase * kBase)));
  const __m256i high =
      plus(times(d2_d3, kBase * kBase >> 32), times(d3, kBase * kBase * kBase >> 32));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(packed), plus(low, _mm256_slli_epi64(high, 32)));
  const __m256i top_bits = _mm256_slli_epi64(plus(high, _mm256_srli_epi64(low, 32)), 31);
  return _mm256_movemask_pd(_mm256_castsi256_pd(top_bits));
}

RINGMILL_LANE_FUNCTION Bytes load_bytes(const std::uint8_t* bytes) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
}

RINGMILL_LANE_FUNCTION Bytes add_bytes(Bytes a, Bytes b) { return _mm256_add_epi8(a, b); }

}  // namespace ringmill::simd::swifft_lanes
