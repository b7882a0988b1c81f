// Between a caller's integers and the lanes of a class F of fields.hpp.
#pragma once

#include "ntt/transform.hpp"

namespace ringmill::ntt {

template <class F>
class Conversion {
  using L = typename F::Lanes;
  using Vector = typename F::Vector;
  using Lane = typename L::Lane;

  static constexpr size_t kBytes = sizeof(Vector);

 public:
  // Exact for every value of every type. Gives |x| <= q + the largest result of F::multiply.
  static void load(const Tables& tables, const Scale& scale, const std::byte* source,
                   IntegerType type, std::byte* x) {
    if (type.bytes < sizeof(Lane)) {
      widen(source, type, x, tables.n);
      load_limbs<1>(tables, scale, x, true, x);
    } else if (type.bytes == sizeof(Lane)) {
      load_limbs<1>(tables, scale, source, type.is_signed, x);
    } else if (type.bytes == 4) {
      load_limbs<4 / sizeof(Lane)>(tables, scale, source, type.is_signed, x);
    } else {
      load_limbs<8 / sizeof(Lane)>(tables, scale, source, type.is_signed, x);
    }
  }

  static void store(const Tables& tables, std::byte* x, std::byte* target, size_t bytes) {
    const F field(tables);
    const size_t n = tables.n;
    std::byte* const lanes = bytes == sizeof(Lane) ? target : x;
    for (size_t at = 0; at < n * sizeof(Lane); at += kBytes) {
      const Vector residue = field.canonical(L::load(x + at));
      L::store(lanes + at, residue);
    }
    if (bytes == sizeof(Lane)) {
      return;
    }
    switch (bytes) {
      case 1:
        return cast<Lane, std::uint8_t>(x, target, n);
      case 2:
        return cast<Lane, std::uint16_t>(x, target, n);
      case 4:
        return cast<Lane, std::uint32_t>(x, target, n);
      default:
        return cast<Lane, uint64_t>(x, target, n);
    }
  }

 private:
  // The compiler vectorises this.
  template <class From, class To>
  static void cast(const std::byte* __restrict source, std::byte* __restrict target, size_t n) {
    if constexpr (sizeof(From) != sizeof(To)) {
      for (size_t i = 0; i < n; ++i) {
        From from;
        __builtin_memcpy(&from, source + i * sizeof from, sizeof from);
        const To to = from;  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
        __builtin_memcpy(target + i * sizeof to, &to, sizeof to);
      }
    }
  }

  template <class Unsigned>
  static void widen_from(const std::byte* source, bool is_signed, std::byte* x, size_t n) {
    if constexpr (sizeof(Unsigned) < sizeof(Lane)) {
      is_signed ? cast<std::make_signed_t<Unsigned>, Lane>(source, x, n)
                : cast<Unsigned, Lane>(source, x, n);
    }
  }

  static void widen(const std::byte* source, IntegerType type, std::byte* x, size_t n) {
    switch (type.bytes) {
      case 1:
        return widen_from<std::uint8_t>(source, type.is_signed, x, n);
      case 2:
        return widen_from<std::uint16_t>(source, type.is_signed, x, n);
      default:
        return widen_from<std::uint32_t>(source, type.is_signed, x, n);
    }
  }

  // Reads a vector's worth of coefficients, as one vector for each limb.
  template <size_t Limbs>
  RINGMILL_INLINE static void read(const std::byte* source, Vector* limbs) {
    if constexpr (Limbs == 1) {
      limbs[0] = L::load(source);
    } else {
      constexpr size_t kHalf = Limbs / 2;
      Vector first[kHalf];
      Vector second[kHalf];
      read<kHalf>(source, first);
      read<kHalf>(source + kHalf * kBytes, second);
#pragma GCC unroll 2
      for (size_t i = 0; i < kHalf; ++i) {
        L::deinterleave(first[i], second[i]);
        limbs[i] = first[i];
        limbs[i + kHalf] = second[i];
      }
    }
  }

  template <size_t Limbs>
  static void load_limbs(const Tables& tables, const Scale& scale, const std::byte* source,
                         bool is_signed, std::byte* x) {
    if constexpr (Limbs > 0) {
      constexpr uint64_t kTopBit = uint64_t{1} << (8 * sizeof(Lane) - 1);
      const F field(tables);
      const Vector bias = L::splat(scale.biases[Limbs - 1][is_signed ? 1 : 0]);
      Vector flips[Limbs];
      typename F::Factor weights[Limbs];
      for (size_t i = 0; i < Limbs; ++i) {
        const bool limb_is_signed = is_signed && i == Limbs - 1;
        flips[i] = L::splat(limb_is_signed == F::kSigned ? 0 : kTopBit);
        weights[i] = F::broadcast(scale.limb_weights[i]);
      }
      const size_t end = tables.n * sizeof(Lane);
      for (size_t at = 0; at < end; at += kBytes) {
        Vector limbs[Limbs];
        read<Limbs>(source + at * Limbs, limbs);
        Vector sum = bias;
#pragma GCC unroll 4
        for (size_t i = 0; i < Limbs; ++i) {
          const Vector limb = field.admit(L::bit_xor(limbs[i], flips[i]));
          sum = field.add(i == 0 ? sum : field.reduce(sum), field.multiply(limb, weights[i]));
        }
        L::store(x + at, sum);
      }
    }
  }
};

template <class F>
constexpr Kernels kernels_of(int cost) {
  return {F::kArithmetic,
          sizeof(typename F::Lanes::Lane),
          F::Lanes::kWidth,
          Transform<F>::kMinSize,
          cost,
          Conversion<F>::load,
          Conversion<F>::store,
          Transform<F>::forward,
          Transform<F>::inverse,
          Transform<F>::multiply,
          Transform<F>::to_lane_order,
          Transform<F>::from_lane_order,
          Transform<F>::shuffle_until};
}

}  // namespace ringmill::ntt
