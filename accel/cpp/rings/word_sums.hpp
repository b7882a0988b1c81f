// Sums of a caller's 64-bit integers modulo a large q, on 64-bit lanes L.
//
// The quotient is so short that the words' top 30 bits give it, by one 32-bit multiplication. It
// falls short by under 3 * 2^34 / q for the bits left out, 2^32 / 2^shift for the reciprocal, and 1
// for its own rounding. That is less than 2 in all, so one subtraction of q ends the reduction.
#pragma once

#include "rings/fields/field.hpp"

namespace ringmill::rings {

template <class L>
class WordSums {
  using Vector = typename L::Vector;

  static constexpr size_t kBytes = sizeof(Vector);
  static constexpr int kDroppedBits = 34;

 public:
  static void add(const WordSum& sum, const std::byte* a, const std::byte* b, std::byte* target,
                  size_t n) {
    const WordSums sums(sum);
    const size_t end = n * sizeof(uint64_t);
    if (b == nullptr) {
      for (size_t at = 0; at < end; at += kBytes) {
        L::store(target + at, sums.residue(L::load(a + at)));
      }
      return;
    }
    for (size_t at = 0; at < end; at += kBytes) {
      L::store(target + at, sums.residue(L::load(a + at), L::load(b + at)));
    }
  }

  static void gather(const WordSum& sum, const std::byte* a, const std::uint32_t* places,
                     std::byte* target, size_t n) {
    const WordSums sums(sum);
    for (size_t i = 0; i < n; i += L::kWidth, target += kBytes) {
      const Vector words = L::load(a + places[i] / L::kWidth * kBytes);
      L::store(target, sums.residue(L::permute(words, places + i)));
    }
  }

 private:
  explicit WordSums(const WordSum& sum)
      : q_(L::splat(sum.q)),
        top_of_q_(L::splat(sum.q >> 32)),
        a_flip_(L::splat(sum.a_flip)),
        b_flip_(L::splat(sum.b_flip)),
        bias_(L::splat(sum.bias)),
        top_of_bias_(L::splat(sum.bias >> kDroppedBits)),
        reciprocal_(L::splat(sum.reciprocal)),
        shift_(sum.shift) {}

  RINGMILL_INLINE Vector residue(Vector a) const {
    a = L::bit_xor(a, a_flip_);
    return reduce(a, L::shift_right(a, kDroppedBits));
  }

  RINGMILL_INLINE Vector residue(Vector a, Vector b) const {
    a = L::bit_xor(a, a_flip_);
    b = L::bit_xor(b, b_flip_);
    return reduce(L::add(a, b),
                  L::add(L::shift_right(a, kDroppedBits), L::shift_right(b, kDroppedBits)));
  }

  // `low` is the sum modulo 2^64, and `top` the sum of the top bits.
  RINGMILL_INLINE Vector reduce(Vector low, Vector top) const {
    const Vector quotient =
        L::shift_right(L::multiply_halves(L::add(top, top_of_bias_), reciprocal_), shift_);
    Vector multiple;
    if constexpr (L::kWidth == 1) {
      multiple = L::multiply_low(quotient, q_);
    } else {
      multiple = L::add(L::multiply_halves(quotient, q_),
                        L::shift_left_32(L::multiply_halves(quotient, top_of_q_)));
    }
    return L::conditional_subtract(L::subtract(L::add(low, bias_), multiple), q_);
  }

  Vector q_, top_of_q_, a_flip_, b_flip_, bias_, top_of_bias_, reciprocal_;
  int shift_;
};

}  // namespace ringmill::rings
