#include "checksum.hpp"

#include <cstring>

#ifdef __ARM_NEON
#include "neon_sums.hpp"
#endif

namespace ringmill::overlay {
namespace {

template <bool Copies>
Checksum sum(std::byte* target, const std::byte* source, std::size_t words) {
  Checksum checksum;
#ifdef __ARM_NEON
  neon::Sums sums;
#pragma GCC unroll 16
  for (std::size_t left = words / 2; left != 0; --left) {
    const uint32x4_t pair = sums.add(neon::load_next(source));
    if constexpr (Copies) {
      neon::store_next(target, pair);
    }
  }
  checksum = sums.of(words & ~std::size_t{1});
#endif
  for (; checksum.words < words; source += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, source, sizeof word);
    if constexpr (Copies) {
      std::memcpy(target, &word, sizeof word);
      target += sizeof word;
    }
    checksum.add(word);
  }
  return checksum;
}

}  // namespace

Checksum copy_and_sum(void* to, const void* from, std::size_t words) {
  return sum<true>(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), words);
}

Checksum sum_of(const void* from, std::size_t words) {
  return sum<false>(nullptr, static_cast<const std::byte*>(from), words);
}

}  // namespace ringmill::overlay
