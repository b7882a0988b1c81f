// Scalar arithmetic modulo any q from 2 to 2^64, with no branch on a value.
#pragma once

#include <cstdint>

#include "rings/wide_product.hpp"

namespace ringmill::rings {

using std::uint64_t;

class Modulus {
 public:
  // Zero stands for 2^64.
  explicit Modulus(uint64_t q) : Modulus(q, 0) {
    if (!is_power_of_two()) {
      reciprocal_ = reciprocal_of(divisor_);
    }
  }

  // Quick, for a caller who has kept reciprocal().
  Modulus(uint64_t q, uint64_t reciprocal)
      : q_(q), shift_(__builtin_clzll(q | 1)), divisor_(q << shift_), reciprocal_(reciprocal) {}

  uint64_t value() const { return q_; }
  bool is_power_of_two() const { return (q_ & (q_ - 1)) == 0; }
  // The bit length of q - 1.
  int bits() const { return 64 - __builtin_clzll(q_ - 1); }
  int shift() const { return shift_; }
  uint64_t reciprocal() const { return reciprocal_; }

  // Returns x mod q, given x * 2^shift(). Needs x < q * 2^64 and q not a power of two.
  uint64_t reduce_shifted(Wide x) const { return divide_shifted(x).low >> shift_; }

  // Returns (a * b + c) / q, rounded down. Needs b, c < q < 2^64.
  uint64_t quotient(uint64_t a, uint64_t b, uint64_t c) const {
    const Wide x = wide_product(a, b << shift_) + Wide{0, c << shift_};
    return is_power_of_two() ? (x.high << 1) | (x.low >> 63) : divide_shifted(x).high;
  }

  // Needs b < q; a may be any word.
  uint64_t multiply(uint64_t a, uint64_t b) const {
    return is_power_of_two() ? (a * b) & (q_ - 1) : reduce_shifted(wide_product(a, b << shift_));
  }

  uint64_t reduce(uint64_t x) const {
    if (is_power_of_two()) {
      return x & (q_ - 1);
    }
    // reciprocal_ + 2^64 is 2^128 / divisor_, so this is 2^64 / q, rounded down.
    const uint64_t ratio = ((reciprocal_ >> 1) | (uint64_t{1} << 63)) >> (63 - shift_);
    const uint64_t r = x - wide_product(x, ratio).high * q_;
    return r - (q_ & mask_if(r >= q_));
  }

  // These need a, b < q.
  uint64_t subtract(uint64_t a, uint64_t b) const { return a - b + (q_ & mask_if(a < b)); }
  uint64_t add(uint64_t a, uint64_t b) const {
    const uint64_t room = q_ - 1 - b;
    return a + b - (q_ & mask_if(a > room));
  }
  uint64_t negate(uint64_t a) const { return subtract(0, a); }

  // Two's complement in (-q/2, q/2]; for 2^64, in the range of int64.
  uint64_t centered(uint64_t a) const { return a - (q_ & mask_if(a > q_ / 2)); }

  // Branches on the exponent, which is never secret here.
  uint64_t power(uint64_t base, uint64_t exponent) const {
    uint64_t result = 1;
    for (; exponent != 0; exponent >>= 1) {
      if ((exponent & 1) != 0) {
        result = multiply(result, base);
      }
      base = multiply(base, base);
    }
    return result;
  }

  // Needs a prime q.
  uint64_t inverse(uint64_t a) const { return power(a, q_ - 2); }

 private:
  // The quotient and the remainder by divisor_, after Möller and Granlund.
  Wide divide_shifted(Wide x) const {
    const Wide estimate = wide_product(reciprocal_, x.high) + x;
    uint64_t r = x.low - (estimate.high + 1) * divisor_;
    const uint64_t too_large = mask_if(r > estimate.low);
    r += divisor_ & too_large;
    const uint64_t too_small = mask_if(r >= divisor_);
    return {estimate.high + 1 + too_large - too_small, r - (divisor_ & too_small)};
  }

  // (2^128 - 1) / divisor - 2^64 by long division, as 32-bit targets have no wider type.
  static uint64_t reciprocal_of(uint64_t divisor) {
    uint64_t remainder = ~divisor;
    uint64_t quotient = 0;
    for (int bit = 0; bit < 64; ++bit) {
      const bool carry = (remainder >> 63) != 0;
      remainder = (remainder << 1) | 1;
      const bool fits = carry || remainder >= divisor;
      remainder -= divisor & mask_if(fits);
      quotient = (quotient << 1) | static_cast<uint64_t>(fits);
    }
    return quotient;
  }

  uint64_t q_;
  int shift_;
  uint64_t divisor_;  // q with its top bit at bit 63
  uint64_t reciprocal_;
};

}  // namespace ringmill::rings
