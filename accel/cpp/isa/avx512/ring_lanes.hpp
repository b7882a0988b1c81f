// The lane operations of the ring kernels on AVX-512; portable/ring_lanes.hpp defines them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/avx512/shuffles.hpp"

namespace ringmill::isa::avx512 {

// `Derived` puts an extension's name into each function that is compiled with its flags.
template <class Unsigned, class Derived>
struct IntegerLanes {
  using Lane = Unsigned;
  using Vector = __m512i;
  static constexpr std::size_t kWidth = sizeof(Vector) / sizeof(Lane);
  static constexpr int kBits = 8 * sizeof(Lane);
  // Intel's processors take three micro-operations to interleave 16-bit lanes.
  static constexpr bool kInterleaves = sizeof(Lane) > 2;

  static Vector load(const void* source) { return _mm512_loadu_si512(source); }
  static void store(void* target, Vector x) { _mm512_storeu_si512(target, x); }
  static Vector broadcast(const std::uint64_t* word) { return load_repeated<8>(word); }
  // Each of these is a load alone, with no shuffle.
  template <std::size_t Bytes>
  static Vector load_repeated(const void* source) {
    if constexpr (Bytes == 8) {
      long long word = 0;
      __builtin_memcpy(&word, source, sizeof word);
      return _mm512_set1_epi64(word);
    } else if constexpr (Bytes == 16) {
      return _mm512_broadcast_i32x4(_mm_loadu_si128(static_cast<const __m128i*>(source)));
    } else if constexpr (Bytes == 32) {
      return _mm512_broadcast_i64x4(_mm256_loadu_si256(static_cast<const __m256i*>(source)));
    } else {
      return load(source);
    }
  }
  static Vector bit_xor(Vector a, Vector b) { return _mm512_xor_si512(a, b); }

  template <std::size_t Distance>
  static void split(Vector& a, Vector& b) {
    if constexpr (kInterleaves) {
      interleave_lanes<sizeof(Lane)>(a, b);
    } else {
      exchange_pieces<Distance * sizeof(Lane)>(a, b);
    }
  }
  template <std::size_t Distance>
  static void merge(Vector& a, Vector& b) {
    if constexpr (kInterleaves) {
      deinterleave_lanes<sizeof(Lane)>(a, b);
    } else {
      exchange_pieces<Distance * sizeof(Lane)>(a, b);
    }
  }
};

struct Lanes16 : IntegerLanes<std::uint16_t, Lanes16> {
  using Multiplier = Vector;
  static constexpr bool kSumsProducts = true;

  static Vector splat(std::uint64_t x) { return _mm512_set1_epi16(static_cast<short>(x)); }
  static Multiplier multiplier(Vector x) { return x; }
  static Multiplier load_multiplier(const void* source) { return load(source); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) { return broadcast(word); }

  static Vector add(Vector a, Vector b) { return _mm512_add_epi16(a, b); }
  // A product ends in a difference, which GCC would fold into both ends of a butterfly.
  static Vector subtract(Vector a, Vector b) { return opaque(_mm512_sub_epi16(a, b)); }
  static Vector multiply_low(Vector a, Vector b) { return _mm512_mullo_epi16(a, b); }
  static Vector multiply_high_signed(Vector a, Multiplier b) { return _mm512_mulhi_epi16(a, b); }
  static Vector multiply_rounded(Vector a, Vector b) { return _mm512_mulhrs_epi16(a, b); }
  static Vector add_if_negative(Vector x, Vector m) { return _mm512_min_epu16(x, add(x, m)); }
  template <bool Signed>
  static Vector montgomery_sum(Vector a, Vector b, Vector c, Vector d, Vector inverse, Vector q) {
    static_assert(Signed);
    exchange_pieces<2>(a, c);
    exchange_pieces<2>(b, d);
    Vector low = _mm512_madd_epi16(a, b);
    Vector high = _mm512_madd_epi16(c, d);
    exchange_pieces<2>(low, high);
    return subtract(high, multiply_high_signed(multiply_low(low, inverse), q));
  }

  template <std::size_t Limbs>
  static void dot_limbs(const std::byte* source, std::uint64_t flips, std::uint64_t weights,
                        std::int32_t offset, Vector& low, Vector& high) {
    Vector sums[Limbs];
    for (std::size_t i = 0; i < Limbs; ++i) {
      const Vector limbs = bit_xor(load(source + i * sizeof(Vector)), broadcast(&flips));
      sums[i] = _mm512_madd_epi16(limbs, broadcast(&weights));
    }
    if constexpr (Limbs == 4) {
      for (std::size_t i = 0; i < 2; ++i) {
        deinterleave_lanes<4>(sums[2 * i], sums[2 * i + 1]);
        sums[i] = _mm512_add_epi32(sums[2 * i], sums[2 * i + 1]);
      }
    }
    const Vector even_then_odd = _mm512_set4_epi32(0x0F0E0B0A, 0x07060302, 0x0D0C0908, 0x05040100);
    low = _mm512_shuffle_epi8(_mm512_add_epi32(sums[0], _mm512_set1_epi32(offset)), even_then_odd);
    high = _mm512_shuffle_epi8(_mm512_add_epi32(sums[1], _mm512_set1_epi32(offset)), even_then_odd);
    deinterleave_lanes<8>(low, high);
  }
};

// The widening multiplications read only the even 32-bit halves, so the odd ones of a constant are
// kept ready in even places. Reading four bytes further on does that with no shuffle.
template <class Unsigned, class Derived>
struct HalvedLanes : IntegerLanes<Unsigned, Derived> {
  using Base = IntegerLanes<Unsigned, Derived>;
  using Vector = __m512i;

  struct Multiplier {
    Vector even;
    Vector odd;
  };

  static Vector swap_halves(Vector x) { return _mm512_shuffle_epi32(x, _MM_PERM_CDAB); }
  static Multiplier multiplier(Vector x) { return {x, swap_halves(x)}; }
  template <std::size_t Bytes = sizeof(Vector)>
  static Multiplier load_multiplier(const std::byte* source) {
    return {Base::template load_repeated<Bytes>(source),
            Base::template load_repeated<Bytes>(source + 4)};
  }
};

struct Lanes32 : HalvedLanes<std::uint32_t, Lanes32> {
  static constexpr int kMaxHighError = 0;
  static constexpr bool kSumsProducts = true;

  static Vector splat(std::uint64_t x) { return _mm512_set1_epi32(static_cast<int>(x)); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) {
    const Vector x = broadcast(word);
    return {x, x};
  }

  static Vector add(Vector a, Vector b) { return _mm512_add_epi32(a, b); }
  static Vector subtract(Vector a, Vector b) { return _mm512_sub_epi32(a, b); }
  static Vector multiply_low(Vector a, Vector b) { return _mm512_mullo_epi32(a, b); }
  static Vector difference_of_products(Vector a, Vector b, Vector c, Vector d) {
    return opaque(subtract(multiply_low(a, b), multiply_low(c, d)));
  }
  static Vector multiply_high(Vector a, const Multiplier& b) {
    return high_halves(_mm512_mul_epu32(a, b.even), _mm512_mul_epu32(swap_halves(a), b.odd));
  }
  static Vector estimate_high(Vector a, const Multiplier& b) { return multiply_high(a, b); }
  static Vector multiply_high_signed(Vector a, const Multiplier& b) {
    return high_halves(_mm512_mul_epi32(a, b.even), _mm512_mul_epi32(swap_halves(a), b.odd));
  }
  template <bool Signed>
  [[gnu::always_inline]] static Vector montgomery_sum(Vector a, Vector b, Vector c, Vector d,
                                                      Vector inverse, Vector q) {
    return high_halves(even_montgomery_sum<Signed>(a, b, c, d, inverse, q),
                       even_montgomery_sum<Signed>(swap_halves(a), swap_halves(b), swap_halves(c),
                                                   swap_halves(d), inverse, q));
  }
  static Vector halve_rounded(Vector x) { return _mm512_srai_epi32(add(x, splat(1)), 1); }
  static Vector add_if_negative(Vector x, Vector m) { return _mm512_min_epu32(x, add(x, m)); }
  static Vector conditional_subtract(Vector x, Vector m) {
    return _mm512_min_epu32(x, subtract(x, m));
  }

  static void deinterleave(Vector& a, Vector& b) { deinterleave_lanes<4>(a, b); }

 private:
  template <bool Signed>
  static Vector times(Vector a, Vector b) {
    return Signed ? _mm512_mul_epi32(a, b) : _mm512_mul_epu32(a, b);
  }
  template <bool Signed>
  static Vector even_montgomery_sum(Vector a, Vector b, Vector c, Vector d, Vector inverse,
                                    Vector q) {
    const Vector sum = _mm512_add_epi64(times<Signed>(a, b), times<Signed>(c, d));
    return _mm512_sub_epi64(sum, times<Signed>(times<Signed>(sum, inverse), q));
  }
  static Vector high_halves(Vector even, Vector odd) {
    return _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_CDAB);
  }
};

// A product's low word is one instruction. Its high word is built from 32-bit products.
struct Lanes64 : HalvedLanes<std::uint64_t, Lanes64> {
  static constexpr int kMaxHighError = 2;

  static Vector splat(std::uint64_t x) { return _mm512_set1_epi64(static_cast<long long>(x)); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) {
    return {broadcast(word), _mm512_set1_epi32(static_cast<int>(*word >> 32))};
  }

  static Vector add(Vector a, Vector b) { return _mm512_add_epi64(a, b); }
  static Vector subtract(Vector a, Vector b) { return _mm512_sub_epi64(a, b); }
  static Vector multiply_low(Vector a, Vector b) { return _mm512_mullo_epi64(a, b); }
  static Vector difference_of_products(Vector a, Vector b, Vector c, Vector d) {
    return subtract(multiply_low(a, b), multiply_low(c, d));
  }
  static Vector multiply_wide(Vector a, const Multiplier& b, Vector& first, Vector& second) {
    const Vector top = swap_halves(a);
    const Vector bottom = _mm512_mul_epu32(a, b.even);
    const Vector left = add(_mm512_mul_epu32(top, b.even), shift_right_32(bottom));
    const Vector right = add(_mm512_mul_epu32(a, b.odd), lower(left));
    first = lower(bottom);
    second = lower(right);
    return add(add(_mm512_mul_epu32(top, b.odd), shift_right_32(left)), shift_right_32(right));
  }
  static Vector multiply_high(Vector a, const Multiplier& b) {
    Vector unused;
    return multiply_wide(a, b, unused, unused);
  }
  // Leaves out the carries from the lower 64 bits.
  static Vector estimate_high(Vector a, const Multiplier& b) {
    const Vector top = swap_halves(a);
    return add(add(_mm512_mul_epu32(top, b.odd), shift_right_32(_mm512_mul_epu32(a, b.odd))),
               shift_right_32(_mm512_mul_epu32(top, b.even)));
  }
  static Vector conditional_subtract(Vector x, Vector m) {
    return _mm512_min_epu64(x, subtract(x, m));
  }
  static Vector subtract_modulo(Vector a, Vector b, Vector m) {
    const Vector difference = subtract(a, b);
    return _mm512_mask_add_epi64(difference, _mm512_cmplt_epu64_mask(a, b), difference, m);
  }
  static Vector shift_right_32(Vector x) { return _mm512_srli_epi64(x, 32); }
  static Vector shift_left_32(Vector x) { return _mm512_slli_epi64(x, 32); }
  static Vector shift_right(Vector x, int count) { return _mm512_srlv_epi64(x, splat(count)); }
  static Vector multiply_halves(Vector a, Vector b) { return _mm512_mul_epu32(a, b); }
  static Vector permute(Vector x, const std::uint32_t* places) {
    const __m256i narrow = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(places));
    return _mm512_permutexvar_epi64(_mm512_cvtepu32_epi64(narrow), x);
  }

 private:
  static Vector lower(Vector x) { return _mm512_and_si512(x, splat(0xFFFFFFFF)); }
};

// Doubles, which also carry the bits of 64-bit integers in and out.
struct DoubleLanes {
  using Lane = std::uint64_t;
  using Vector = __m512d;
  static constexpr std::size_t kWidth = 8;
  static constexpr bool kInterleaves = true;

  static Vector load(const void* source) { return of_bits(Lanes64::load(source)); }
  template <std::size_t Bytes>
  static Vector load_repeated(const void* source) {
    return of_bits(Lanes64::load_repeated<Bytes>(source));
  }
  static void store(void* target, Vector x) { Lanes64::store(target, bits_of(x)); }
  static Vector splat(std::uint64_t bits) { return of_bits(Lanes64::splat(bits)); }
  static Vector broadcast(const std::uint64_t* word) { return splat(*word); }
  static Vector constant(double x) { return _mm512_set1_pd(x); }
  static Vector bit_xor(Vector a, Vector b) { return _mm512_xor_pd(a, b); }

  static Vector add(Vector a, Vector b) { return _mm512_add_pd(a, b); }
  static Vector subtract(Vector a, Vector b) { return _mm512_sub_pd(a, b); }
  static Vector multiply(Vector a, Vector b) { return _mm512_mul_pd(a, b); }
  // x - a * b, rounded once.
  static Vector subtract_product(Vector x, Vector a, Vector b) { return _mm512_fnmadd_pd(a, b, x); }
  // The whole number nearest to a * b. Needs |a * b| < 2^51: the sum then has no fraction bits.
  static Vector nearest_product(Vector a, Vector b) {
    return subtract(_mm512_fmadd_pd(a, b, constant(0x1.8p52)), constant(0x1.8p52));
  }
  static Vector add_if_negative(Vector x, Vector m) {
    return _mm512_mask_add_pd(x, _mm512_cmp_pd_mask(x, constant(0), _CMP_LT_OQ), x, m);
  }

  // An int64 is upper_half + lower_half, each of which a double holds exactly.
  static Vector upper_half(Vector word) {
    return _mm512_cvtepi64_pd(_mm512_andnot_si512(Lanes64::splat(0xFFFFFFFF), bits_of(word)));
  }
  static Vector lower_half(Vector word) {
    return _mm512_cvtepi64_pd(_mm512_and_si512(Lanes64::splat(0xFFFFFFFF), bits_of(word)));
  }
  static Vector of_integer(Vector word) { return _mm512_cvtepi64_pd(bits_of(word)); }
  static Vector to_integer(Vector x) { return of_bits(_mm512_cvttpd_epi64(x)); }

  template <std::size_t Distance>
  static void split(Vector& a, Vector& b) {
    shuffle_bits<Lanes64::split<Distance>>(a, b);
  }
  template <std::size_t Distance>
  static void merge(Vector& a, Vector& b) {
    shuffle_bits<Lanes64::merge<Distance>>(a, b);
  }

 private:
  static Vector of_bits(__m512i x) { return _mm512_castsi512_pd(x); }
  static __m512i bits_of(Vector x) { return _mm512_castpd_si512(x); }

  template <auto Shuffle>
  static void shuffle_bits(Vector& a, Vector& b) {
    __m512i x = bits_of(a);
    __m512i y = bits_of(b);
    Shuffle(x, y);
    a = of_bits(x);
    b = of_bits(y);
  }
};

}  // namespace ringmill::isa::avx512
