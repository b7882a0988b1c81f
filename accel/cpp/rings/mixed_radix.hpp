// From the digits of a mixed radix to a sign and words in binary, for some numbers at a time.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "rings/kernels.hpp"
#include "rings/wide_product.hpp"

namespace ringmill::rings {

class MixedRadix {
 public:
  static constexpr size_t kChunk = 128;
  static constexpr int kWordBits = 60;  // which Python's digits divide

  // `offset` is taken from each number. It has words of kWordBits, lowest first.
  MixedRadix(std::vector<uint64_t> radices, std::vector<uint64_t> offset)
      : radices_(std::move(radices)), offset_(std::move(offset)), sizes_(radices_.size() + 1) {
    size_t bits = 0;
    for (size_t i = radices_.size(); i-- > 0;) {
      bits += 64 - __builtin_clzll(radices_[i] | 1);
      sizes_[i] = (bits + kWordBits - 1) / kWordBits;
    }
    words_.resize(word_count() * kChunk);
    if (!offset_.empty()) {
      offset_.resize(word_count());
    }
  }

  size_t word_count() const { return sizes_.front(); }
  // Word j of number i is at j * kChunk + i.
  const uint64_t* words() const { return words_.data(); }
  bool negative(size_t i) const { return signs_[i] != 0; }

  // Digit j of number i is digits[j * stride + i]. The lowest comes first.
  void evaluate(const uint64_t* digits, size_t stride, size_t count) {
    std::array<uint64_t, kChunk> carries;
    for (size_t limb = radices_.size(); limb-- > 0;) {
      const uint64_t radix = radices_[limb];
      std::copy_n(digits + limb * stride, count, carries.begin());
      for (size_t j = 0; j < sizes_[limb + 1]; ++j) {
        uint64_t* const word = &words_[j * kChunk];
#pragma GCC unroll 4
        for (size_t i = 0; i < count; ++i) {
          const Wide sum = wide_product(word[i], radix) + Wide{0, carries[i]};
          word[i] = sum.low & kMask;
          carries[i] = sum.high << (64 - kWordBits) | sum.low >> kWordBits;
        }
      }
      for (size_t j = sizes_[limb + 1]; j < sizes_[limb]; ++j) {
        uint64_t* const word = &words_[j * kChunk];
        for (size_t i = 0; i < count; ++i) {
          word[i] = carries[i] & kMask;
          carries[i] >>= kWordBits;
        }
      }
    }
    if (!offset_.empty()) {
      subtract_offset(count);
    }
  }

 private:
  static constexpr uint64_t kMask = (uint64_t{1} << kWordBits) - 1;

  void subtract_offset(size_t count) {
    std::array<uint64_t, kChunk> carries{};
    for (size_t j = 0; j < word_count(); ++j) {
      uint64_t* const word = &words_[j * kChunk];
      const uint64_t taken = offset_[j];
      for (size_t i = 0; i < count; ++i) {
        word[i] -= taken + carries[i];
        carries[i] = word[i] >> 63;
      }
    }
    // A borrow from the top means two's complement, which is negated.
    signs_ = carries;
    for (size_t j = 0; j < word_count(); ++j) {
      uint64_t* const word = &words_[j * kChunk];
      for (size_t i = 0; i < count; ++i) {
        const uint64_t sum = ((word[i] ^ (0 - signs_[i])) & kMask) + carries[i];
        word[i] = sum & kMask;
        carries[i] = sum >> kWordBits;
      }
    }
  }

  std::vector<uint64_t> radices_;
  std::vector<uint64_t> offset_;
  std::vector<size_t> sizes_;  // the words that the digits from each one upward need
  std::vector<uint64_t> words_;
  std::array<uint64_t, kChunk> signs_{};
};

}  // namespace ringmill::rings
