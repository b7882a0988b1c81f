// Constants modulo q, in the form that each class of fields/ reads.
#pragma once

#include <cstring>

#include "rings/kernels.hpp"
#include "rings/modulus.hpp"
#include "rings/schedule.hpp"

namespace ringmill::rings {

class Encoding {
 public:
  Encoding(const Kernels& kernels, uint64_t q)
      : arithmetic_(kernels.arithmetic),
        sums_products_(kernels.sums_products),
        lane_bits_(8 * static_cast<int>(kernels.lane_bytes)),
        limb_bits_(arithmetic_ == Arithmetic::kHarvey52 ? 52 : lane_bits_),
        modulus_(q),
        limb_radix_(modulus_.power(modulus_.reduce(2), limb_bits_)),
        q_inverse_(q) {
    // Newton's iteration doubles the number of right bits, from the three that q itself has.
    for (int i = 0; i < 5; ++i) {
      q_inverse_ *= 2 - q * q_inverse_;
    }
  }

  const Modulus& modulus() const { return modulus_; }

  // What a product of two values is divided by.
  uint64_t radix() const {
    const bool plain = arithmetic_ == Arithmetic::kDouble || arithmetic_ == Arithmetic::kExact64;
    return plain ? 1 : limb_radix_;
  }

  Tables tables_without_twiddles(size_t n, int layers = 0, bool incomplete = false,
                                 bool is_part = false) const {
    Tables tables{};
    tables.n = n;
    tables.layers = layers;
    tables.incomplete = incomplete;
    tables.q = modulus_.value();
    tables.q_inverse = q_inverse_;
    tables.reciprocal = reciprocal();
    tables.splits_on_load = can_split_on_load(arithmetic_) && layers > 0 && !is_part;
    plan_reductions(arithmetic_, sums_products_, tables);
    return tables;
  }

  uint64_t lane(uint64_t x) const {
    if (arithmetic_ == Arithmetic::kDouble) {
      return bits_of(centered_double(x));
    }
    return is_signed() ? modulus_.centered(x) : x;
  }

  // If w * R = k * q + r, then the quotient k is -r / q modulo R: no division is needed.
  EncodedFactor factor(uint64_t w) const {
    if (arithmetic_ == Arithmetic::kDouble) {
      return {lane(w), bits_of(centered_double(w) / static_cast<double>(modulus_.value()))};
    }
    const uint64_t r = lane(modulus_.multiply(w, limb_radix_));
    if (arithmetic_ == Arithmetic::kMontgomery16) {
      return {repeated(r), repeated(r * q_inverse_)};
    }
    if (arithmetic_ == Arithmetic::kGoldilocks) {
      return {r, r};
    }
    return {repeated(lane(w)), repeated((0 - r) * q_inverse_)};
  }

  Scale scale(uint64_t constant) const {
    Scale scale{};
    scale.is_one = constant == 1;
    const auto set_bias = [&](int limb, int is_signed, uint64_t bias) {
      scale.biases[limb][is_signed] = lane(bias);
      scale.montgomery_biases[limb][is_signed] = lane(modulus_.multiply(bias, radix()));
    };
    const uint64_t top_bit = modulus_.reduce(uint64_t{1} << (lane_bits_ - 1));
    uint64_t lower_flips = 0;
    for (int limb = 0; limb < 64 / lane_bits_; ++limb) {
      scale.limb_weights[limb] = factor(constant);
      const uint64_t flip = modulus_.multiply(top_bit, constant);
      if (is_signed()) {  // a flip takes the top bit's worth from each unsigned limb
        set_bias(limb, 1, lower_flips);
        lower_flips = modulus_.add(lower_flips, flip);
        set_bias(limb, 0, lower_flips);
      } else {  // a flip adds it to the one signed limb
        set_bias(limb, 1, modulus_.negate(flip));
      }
      constant = modulus_.multiply(constant, limb_radix_);
    }
    if (limb_bits_ < lane_bits_) {  // the lane's upper bits are a second limb
      scale.limb_weights[1] = factor(constant);
    }
    return scale;
  }

 private:
  uint64_t reciprocal() const {
    const uint64_t q = modulus_.value();
    switch (arithmetic_) {
      case Arithmetic::kMontgomery16:
        return ((uint64_t{1} << 15) + q / 2) / q;
      case Arithmetic::kSigned32:
        return ((uint64_t{1} << 33) + q / 2) / q;
      case Arithmetic::kDouble:
        return bits_of(1 / static_cast<double>(q));
      default:
        return modulus_.reciprocal();
    }
  }

  bool is_signed() const {
    return arithmetic_ == Arithmetic::kMontgomery16 || arithmetic_ == Arithmetic::kSigned32 ||
           arithmetic_ == Arithmetic::kDouble;
  }

  static uint64_t bits_of(double x) {
    uint64_t bits = 0;
    std::memcpy(&bits, &x, sizeof x);
    return bits;
  }

  double centered_double(uint64_t x) const {
    return static_cast<double>(static_cast<std::int64_t>(modulus_.centered(x)));
  }

  uint64_t repeated(uint64_t x) const {
    for (int bits = lane_bits_; bits < 64; bits *= 2) {
      x = (x & ((uint64_t{1} << bits) - 1)) | (x << bits);
    }
    return x;
  }

  Arithmetic arithmetic_;
  bool sums_products_;
  int lane_bits_;
  int limb_bits_;  // what a multiplication reads of a lane
  Modulus modulus_;
  uint64_t limb_radix_;  // 2^limb_bits_ modulo q
  uint64_t q_inverse_;
};

}  // namespace ringmill::rings
