// The lane operations of the ring kernels, on vectors of one lane. This file is their definition;
// the other instruction sets give the same results on wider vectors. Doubles have no portable form,
// as they need a fused multiply-add.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "rings/wide_product.hpp"

namespace ringmill::isa::portable {

template <class Unsigned>
struct Lanes {
  using Lane = Unsigned;
  using Vector = Unsigned;
  // A second operand of multiply_high, in whatever form the instruction set likes it.
  using Multiplier = Unsigned;
  static constexpr std::size_t kWidth = 1;
  // What a multiplication reads of each lane. If that is not all, `upper_bits(x)` gives the rest.
  static constexpr int kBits = 8 * sizeof(Lane);

  static Vector load(const void* source) {
    Vector x;
    std::memcpy(&x, source, sizeof x);
    return x;
  }
  static void store(void* target, Vector x) { std::memcpy(target, &x, sizeof x); }
  static Vector splat(std::uint64_t x) { return static_cast<Lane>(x); }
  // Reads a word that repeats one lane.
  static Vector broadcast(const std::uint64_t* word) { return splat(*word); }
  static Multiplier multiplier(Vector x) { return x; }
  static Multiplier load_multiplier(const void* source) { return load(source); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) { return broadcast(word); }

  // These wrap.
  static Vector add(Vector a, Vector b) { return a + b; }
  static Vector subtract(Vector a, Vector b) { return a - b; }
  static Vector bit_xor(Vector a, Vector b) { return a ^ b; }
  static Vector multiply_low(Vector a, Vector b) { return Promoted{a} * b; }
  static Vector difference_of_products(Vector a, Vector b, Vector c, Vector d) {
    return multiply_low(a, b) - multiply_low(c, d);
  }

  static Vector multiply_high(Vector a, Multiplier b) {
    if constexpr (kBits == 64) {
      return rings::wide_product(a, b).high;
    } else {
      return (std::uint64_t{a} * b) >> kBits;
    }
  }
  // As multiply_high, but may fall short by up to kMaxHighError.
  static constexpr int kMaxHighError = 0;
  static Vector estimate_high(Vector a, Multiplier b) { return multiply_high(a, b); }

  // Needs a or b above the least signed value.
  static Vector multiply_high_signed(Vector a, Multiplier b) { return product(a, b) >> kBits; }
  // a * b / 2^15, signed and rounded; for 16-bit lanes.
  static Vector multiply_rounded(Vector a, Vector b) { return (product(a, b) + 0x4000) >> 15; }
  // (x + 1) / 2, signed and rounded down.
  static Vector halve_rounded(Vector x) { return static_cast<Signed>(x + 1) >> 1; }

  // Both need 0 < m <= 2^(kBits - 1), and bring x from [-m, m) or [0, 2m) into [0, m).
  static Vector add_if_negative(Vector x, Vector m) {
    return x + (m & static_cast<Lane>(static_cast<Signed>(x) >> (kBits - 1)));
  }
  static Vector conditional_subtract(Vector x, Vector m) { return add_if_negative(x - m, m); }

  // For 16-bit lanes. Reads a vector's worth of integers of several limbs, and gives the halves of
  // offset + sum((limb ^ flip) * weight), all signed. The two words hold a flip or weight a limb.
  template <std::size_t Limbs>
  static void dot_limbs(const std::byte* source, std::uint64_t flips, std::uint64_t weights,
                        std::int32_t offset, Vector& low, Vector& high) {
    for (std::size_t i = 0; i < Limbs; ++i) {
      offset += product(load(source + i * sizeof(Lane)) ^ (flips >> 16 * i), weights >> 16 * i);
    }
    low = offset;
    high = offset >> 16;
  }

  // Lanes may set `kSumsProducts`. Then `montgomery_sum<Signed>(a, b, c, d, inverse, q)` gives
  // (s - t * q) / 2^kBits, where s = a * b + c * d, and t is the low half of s * inverse.

  // For 32-bit lanes. Leaves the even lanes of a then b in a, and the odd ones in b.
  static void deinterleave(Vector& /*a*/, Vector& /*b*/) {}

  // For 64-bit lanes. Returns a product's high word, and gives the two halves of its low word.
  static Vector multiply_wide(Vector a, Multiplier b, Vector& first, Vector& second) {
    const rings::Wide wide = rings::wide_product(a, b);
    first = wide.low & 0xFFFFFFFF;
    second = shift_right_32(wide.low);
    return wide.high;
  }
  static Vector shift_right_32(Vector x) { return x >> 32; }
  static Vector shift_left_32(Vector x) { return x << 32; }
  static Vector shift_right(Vector x, int count) { return x >> count; }
  // The product of the two lower halves.
  static Vector multiply_halves(Vector a, Vector b) { return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF); }
  // Lane i of the result is lane places[i] % kWidth of x.
  static Vector permute(Vector x, const std::uint32_t* /*places*/) { return x; }
  // a - b, plus m if that borrows.
  static Vector subtract_modulo(Vector a, Vector b, Vector m) {
    return a - b + (m & rings::mask_if(a < b));
  }

  // Wider vectors also have `split<Distance>(a, b)`. Called for kWidth / 2, ..., 2, 1 in turn, it
  // brings lanes that began `Distance` apart to the same place in a and b. `merge` undoes it.
  //
  // If each split takes its lanes from a and b in turn, a vector of twiddles repeats after 2, 4,
  // ... lanes, and the tables hold it only so far. `load_repeated<Bytes>` and
  // `load_multiplier<Bytes>` then fill a vector with copies of so many bytes.
  static constexpr bool kInterleaves = false;

 private:
  using Signed = std::make_signed_t<Lane>;
  using Promoted = std::common_type_t<Lane, unsigned>;
  using Product = std::conditional_t<kBits == 16, std::int32_t, std::int64_t>;

  static Product product(Vector a, Vector b) {
    return Product{static_cast<Signed>(a)} * static_cast<Signed>(b);
  }
};

}  // namespace ringmill::isa::portable
