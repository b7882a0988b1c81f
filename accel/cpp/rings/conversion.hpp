// Between a caller's integers and the lanes of a class F of fields/.
#pragma once

#include <type_traits>

#include "rings/fields/field.hpp"

namespace ringmill::rings {

template <class F>
class Conversion {
  using L = typename F::Lanes;
  using Vector = typename F::Vector;
  using Lane = typename L::Lane;

  static constexpr size_t kBytes = sizeof(Vector);

 public:
  // Exact for every value of every type. Gives |x| <= 7q / 4, or 3q in signed 32-bit lanes.
  static void load(const Tables& tables, const Scale& scale, const std::byte* source,
                   IntegerType type, std::byte* x) {
    const bool narrow = type.bytes < sizeof(Lane);
    if (narrow) {
      widen(source, type, x, tables.n);
      source = x;
      type = {sizeof(Lane), true};
    }
    if constexpr (F::kArithmetic == Arithmetic::kDouble) {
      narrow ? load_small_words(tables, scale, x) : load_words(tables, scale, source, type, x);
    } else if (type.bytes == sizeof(Lane)) {
      load_limbs<1>(tables, scale, source, type.is_signed, x);
    } else if constexpr (sizeof(Lane) == 4) {
      load_limbs<2>(tables, scale, source, type.is_signed, x);
    } else if constexpr (sizeof(Lane) == 2) {
      type.bytes == 4 ? load_by_dot_product<2>(tables, scale, source, type.is_signed, x)
                      : load_by_dot_product<4>(tables, scale, source, type.is_signed, x);
    }
  }

  // Gives what the first layer of `forward` would make of a load.
  static void load_and_split(const Tables& tables, const Scale& upper, const Scale& lower,
                             const std::byte* source, IntegerType type, std::byte* x) {
    if constexpr (can_split_on_load(F::kArithmetic)) {
      if (type.bytes < sizeof(Lane)) {
        widen(source, type, x, tables.n);
        source = x;
        type = {sizeof(Lane), F::kSigned || type.is_signed};
      }
      if (type.bytes > sizeof(Lane)) {
        split_limbs<8 / sizeof(Lane), true>(tables, upper, lower, source, type.is_signed, x);
      } else if (type.is_signed != F::kSigned || has_upper_bits()) {
        split_limbs<1, true>(tables, upper, lower, source, type.is_signed, x);
      } else {
        split_limbs<1, false>(tables, upper, lower, source, type.is_signed, x);
      }
    }
  }

  static void add(const Tables& tables, std::byte* x, const std::byte* y) {
    const F field(tables);
    for (size_t at = 0, end = tables.n * sizeof(Lane); at < end; at += kBytes) {
      L::store(x + at, field.add(field.reduce(L::load(x + at)), field.reduce(L::load(y + at))));
    }
  }

  static void add_multiples(const Tables& tables, const EncodedFactor* weights,
                            const std::byte* rows, size_t count, uint64_t bias, std::byte* x,
                            bool add) {
    constexpr size_t kSums = 4;  // which hide each other's latency
    const F field(tables);
    const size_t end = tables.n * sizeof(Lane);
    for (size_t at = 0; at < end; at += kSums * kBytes) {
      Vector sums[kSums];
#pragma GCC unroll 4
      for (size_t i = 0; i < kSums; ++i) {
        sums[i] = L::splat(bias);
        if (add) {
          sums[i] = field.add(sums[i], field.reduce(L::load(x + at + i * kBytes)));
        }
      }
      for (size_t row = 0; row < count; ++row) {
        const auto weight = F::broadcast(weights[row]);
#pragma GCC unroll 4
        for (size_t i = 0; i < kSums; ++i) {
          Vector residue = L::load(rows + row * end + at + i * kBytes);
          if constexpr (F::kArithmetic == Arithmetic::kDouble) {
            residue = L::of_integer(residue);
          }
          sums[i] = field.add(field.reduce(sums[i]), field.multiply(residue, weight));
        }
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < kSums; ++i) {
        L::store(x + at + i * kBytes, sums[i]);
      }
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

  // What gives a limb the signedness of a lane. Only a coefficient's last limb can be signed.
  static uint64_t flip_for(bool limb_is_signed) {
    return limb_is_signed == F::kSigned ? 0 : uint64_t{1} << (8 * sizeof(Lane) - 1);
  }

  template <class Value>
  RINGMILL_INLINE static void fill(const Tables& tables, std::byte* x, const Value& value_at) {
    const size_t end = tables.n * sizeof(Lane);
#pragma GCC unroll 2
    for (size_t at = 0; at < end; at += kBytes) {
      const Vector value = value_at(at);
      assert(F::within(value, tables.loaded_bound));
      L::store(x + at, value);
    }
  }

  // Reads a vector's worth of coefficients. Without `Biased`, each is one lane's own kind of
  // integer.
  template <size_t Limbs, bool Biased>
  struct LimbReader {
    LimbReader(const Scale& scale, bool is_signed)
        : bias(L::splat(scale.biases[Limbs - 1][is_signed ? 1 : 0])),
          low_flip(L::splat(flip_for(is_signed && Limbs == 1))),
          high_flip(L::splat(flip_for(is_signed))),
          low_weight(F::broadcast(scale.limb_weights[0])),
          high_weight(F::broadcast(scale.limb_weights[1])) {}

    RINGMILL_INLINE Vector read(const F& field, const std::byte* source) const {
      Vector low = L::load(source);
      if constexpr (!Biased) {
        return field.multiply(low, low_weight);
      }
      Vector rest = bias;
      if constexpr (has_upper_bits()) {
        const Vector high = L::upper_bits(L::bit_xor(low, low_flip));
        rest = field.reduce(field.add(rest, field.multiply(high, high_weight)));
      }
      if constexpr (Limbs == 2) {
        Vector high = L::load(source + kBytes);
        L::deinterleave(low, high);
        rest = field.add(rest, field.multiply(L::bit_xor(high, high_flip), high_weight));
        rest = F::kSigned ? rest : field.reduce(rest);
      }
      return field.add(rest, field.multiply(L::bit_xor(low, low_flip), low_weight));
    }

    Vector bias, low_flip, high_flip;
    typename F::Factor low_weight, high_weight;
  };

  static constexpr bool has_upper_bits() { return L::kBits < 8 * sizeof(Lane); }

  template <size_t Limbs>
  static void load_limbs(const Tables& tables, const Scale& scale, const std::byte* source,
                         bool is_signed, std::byte* x) {
    const F field(tables);
    const LimbReader<Limbs, true> reader(scale, is_signed);
    fill(tables, x, [&](size_t at) { return reader.read(field, source + at * Limbs); });
  }

  template <size_t Limbs, bool Biased>
  static void split_limbs(const Tables& tables, const Scale& upper_scale, const Scale& lower_scale,
                          const std::byte* source, bool is_signed, std::byte* x) {
    const F field(tables);
    const LimbReader<Limbs, Biased> of_upper(upper_scale, is_signed);
    const LimbReader<Limbs, Biased> of_lower(lower_scale, is_signed);
    const size_t half = tables.n * sizeof(Lane) / 2;
    for (size_t at = 0; at < half; at += kBytes) {
      Vector upper = of_upper.read(field, source + at * Limbs);
      Vector lower = of_lower.read(field, source + (half + at) * Limbs);
      if constexpr (Biased && !F::kSigned) {
        upper = field.reduce(upper);
        lower = field.reduce(lower);
      }
      const Vector sum = field.add(upper, lower);
      const Vector difference = field.subtract(upper, lower);
      assert(F::within(sum, tables.forward.schedule.bounds[0]));
      assert(F::within(difference, tables.forward.schedule.bounds[0]));
      L::store(x + at, sum);
      L::store(x + half + at, difference);
    }
  }

  // For 16-bit lanes: the limbs' products are summed in 32 bits and reduced once.
  template <size_t Limbs>
  static void load_by_dot_product(const Tables& tables, const Scale& scale, const std::byte* source,
                                  bool is_signed, std::byte* x) {
    const F field(tables);
    uint64_t flips = 0;
    uint64_t weights = 0;
    for (size_t i = 0; i < kMaxLimbs; ++i) {
      flips |= flip_for(is_signed && i % Limbs == Limbs - 1) << 16 * i;
      weights |= (scale.limb_weights[i % Limbs].value & 0xFFFF) << 16 * i;
    }
    const auto offset =
        static_cast<std::int16_t>(scale.montgomery_biases[Limbs - 1][is_signed ? 1 : 0]);
    fill(tables, x, [&](size_t at) {
      Vector low;
      Vector high;
      L::template dot_limbs<Limbs>(source + at * Limbs, flips, weights, offset, low, high);
      return field.montgomery_reduce(low, high);
    });
  }

  // For doubles.
  static void load_words(const Tables& tables, const Scale& scale, const std::byte* source,
                         IntegerType type, std::byte* x) {
    const F field(tables);
    const Vector bias = L::splat(scale.biases[0][type.is_signed ? 1 : 0]);
    const Vector flip = L::splat(flip_for(type.is_signed));
    const auto weight = F::broadcast(scale.limb_weights[0]);
    const bool is_one = scale.is_one;
    fill(tables, x, [&](size_t at) {
      const Vector reduced = field.reduce_word(L::bit_xor(L::load(source + at), flip));
      return field.add(bias, is_one ? reduced : field.multiply(reduced, weight));
    });
  }

  static void load_small_words(const Tables& tables, const Scale& scale, std::byte* x) {
    const F field(tables);
    const auto weight = F::broadcast(scale.limb_weights[0]);
    fill(tables, x,
         [&](size_t at) { return field.multiply(L::of_integer(L::load(x + at)), weight); });
  }
};

}  // namespace ringmill::rings
