// The lane operations of the ring kernels on AVX2; portable/ring_lanes.hpp defines them.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

namespace ringmill::isa::avx2 {

// A product ends in a difference, which GCC would otherwise fold into both ends of a butterfly.
[[gnu::always_inline]] inline __m256i opaque(__m256i x) {
  asm("" : "+x"(x));
  return x;
}

// Exchanges pieces of `Bytes` bytes between a and b; `merge_pieces` undoes it.
template <std::size_t Bytes>
[[gnu::always_inline]] inline void split_pieces(__m256i& a, __m256i& b) {
  const __m256i x = a;
  const __m256i y = b;
  if constexpr (Bytes == 16) {
    a = _mm256_inserti128_si256(x, _mm256_castsi256_si128(y), 1);
    b = _mm256_permute2x128_si256(x, y, 0x31);
  } else if constexpr (Bytes == 8) {
    a = _mm256_unpacklo_epi64(x, y);
    b = _mm256_unpackhi_epi64(x, y);
  } else if constexpr (Bytes == 4) {
    const __m256 left = _mm256_castsi256_ps(x);
    const __m256 right = _mm256_castsi256_ps(y);
    a = _mm256_castps_si256(_mm256_shuffle_ps(left, right, 0x88));
    b = _mm256_castps_si256(_mm256_shuffle_ps(left, right, 0xDD));
  } else {
    a = _mm256_blend_epi16(x, _mm256_slli_epi32(y, 16), 0xAA);
    b = _mm256_blend_epi16(_mm256_srli_epi32(x, 16), y, 0xAA);
  }
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline void merge_pieces(__m256i& a, __m256i& b) {
  if constexpr (Bytes == 4) {
    const __m256i x = a;
    a = _mm256_unpacklo_epi32(x, b);
    b = _mm256_unpackhi_epi32(x, b);
  } else {
    split_pieces<Bytes>(a, b);
  }
}

template <class Unsigned>
struct IntegerLanes {
  using Lane = Unsigned;
  using Vector = __m256i;
  static constexpr std::size_t kWidth = sizeof(Vector) / sizeof(Lane);
  static constexpr int kBits = 8 * sizeof(Lane);
  static constexpr bool kInterleaves = false;

  static Vector load(const void* source) {
    return _mm256_loadu_si256(static_cast<const Vector*>(source));
  }
  static void store(void* target, Vector x) {
    _mm256_storeu_si256(static_cast<Vector*>(target), x);
  }
  static Vector broadcast(const std::uint64_t* word) { return _mm256_set1_epi64x(*word); }
  static Vector bit_xor(Vector a, Vector b) { return _mm256_xor_si256(a, b); }

  template <std::size_t Distance>
  static void split(Vector& a, Vector& b) {
    split_pieces<Distance * sizeof(Lane)>(a, b);
  }
  template <std::size_t Distance>
  static void merge(Vector& a, Vector& b) {
    merge_pieces<Distance * sizeof(Lane)>(a, b);
  }
};

struct Lanes16 : IntegerLanes<std::uint16_t> {
  using Multiplier = Vector;

  static Vector splat(std::uint64_t x) { return _mm256_set1_epi16(static_cast<short>(x)); }
  static Multiplier multiplier(Vector x) { return x; }
  static Multiplier load_multiplier(const void* source) { return load(source); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) { return broadcast(word); }

  static Vector add(Vector a, Vector b) { return _mm256_add_epi16(a, b); }
  static Vector subtract(Vector a, Vector b) { return opaque(_mm256_sub_epi16(a, b)); }
  static Vector multiply_low(Vector a, Vector b) { return _mm256_mullo_epi16(a, b); }
  static Vector multiply_high_signed(Vector a, Multiplier b) { return _mm256_mulhi_epi16(a, b); }
  static Vector multiply_rounded(Vector a, Vector b) { return _mm256_mulhrs_epi16(a, b); }
  static Vector add_if_negative(Vector x, Vector m) { return _mm256_min_epu16(x, add(x, m)); }

  template <std::size_t Limbs>
  static void dot_limbs(const std::byte* source, std::uint64_t flips, std::uint64_t weights,
                        std::int32_t offset, Vector& low, Vector& high) {
    Vector sums[Limbs];
    for (std::size_t i = 0; i < Limbs; ++i) {
      const Vector limbs = bit_xor(load(source + i * sizeof(Vector)), broadcast(&flips));
      sums[i] = _mm256_madd_epi16(limbs, broadcast(&weights));
    }
    if constexpr (Limbs == 4) {
      for (std::size_t i = 0; i < 2; ++i) {
        split_pieces<4>(sums[2 * i], sums[2 * i + 1]);
        sums[i] = _mm256_permute4x64_epi64(_mm256_add_epi32(sums[2 * i], sums[2 * i + 1]), 0xD8);
      }
    }
    const Vector even_then_odd = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    split_pieces<16>(sums[0], sums[1]);
    low = _mm256_shuffle_epi8(_mm256_add_epi32(sums[0], _mm256_set1_epi32(offset)), even_then_odd);
    high = _mm256_shuffle_epi8(_mm256_add_epi32(sums[1], _mm256_set1_epi32(offset)), even_then_odd);
    split_pieces<8>(low, high);
  }
};

// The widening multiplications read only the even 32-bit halves, so the odd ones of a constant are
// kept ready in even places. Reading four bytes further on does that with no shuffle.
template <class Unsigned>
struct HalvedLanes : IntegerLanes<Unsigned> {
  using Vector = __m256i;
  using IntegerLanes<Unsigned>::load;

  struct Multiplier {
    Vector even;
    Vector odd;
  };

  static Vector swap_halves(Vector x) { return _mm256_shuffle_epi32(x, 0xB1); }
  static Multiplier multiplier(Vector x) { return {x, swap_halves(x)}; }
  static Multiplier load_multiplier(const std::byte* source) {
    return {load(source), load(source + 4)};
  }
};

struct Lanes32 : HalvedLanes<std::uint32_t> {
  static constexpr int kMaxHighError = 0;

  static Vector splat(std::uint64_t x) { return _mm256_set1_epi32(static_cast<int>(x)); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) {
    const Vector x = broadcast(word);
    return {x, x};
  }

  static Vector add(Vector a, Vector b) { return _mm256_add_epi32(a, b); }
  static Vector subtract(Vector a, Vector b) { return _mm256_sub_epi32(a, b); }
  static Vector multiply_low(Vector a, Vector b) { return _mm256_mullo_epi32(a, b); }
  static Vector difference_of_products(Vector a, Vector b, Vector c, Vector d) {
    return opaque(subtract(multiply_low(a, b), multiply_low(c, d)));
  }
  static Vector multiply_high(Vector a, const Multiplier& b) {
    return high_halves(_mm256_mul_epu32(a, b.even), _mm256_mul_epu32(swap_halves(a), b.odd));
  }
  static Vector estimate_high(Vector a, const Multiplier& b) { return multiply_high(a, b); }
  static Vector multiply_high_signed(Vector a, const Multiplier& b) {
    return high_halves(_mm256_mul_epi32(a, b.even), _mm256_mul_epi32(swap_halves(a), b.odd));
  }
  static Vector halve_rounded(Vector x) { return _mm256_srai_epi32(add(x, splat(1)), 1); }
  static Vector add_if_negative(Vector x, Vector m) { return _mm256_min_epu32(x, add(x, m)); }
  static Vector conditional_subtract(Vector x, Vector m) {
    return _mm256_min_epu32(x, subtract(x, m));
  }

  static void deinterleave(Vector& a, Vector& b) {
    split_pieces<16>(a, b);
    split_pieces<4>(a, b);
  }

 private:
  static Vector high_halves(Vector even, Vector odd) {
    return _mm256_blend_epi32(swap_halves(even), odd, 0xAA);
  }
};

// AVX2 has no 64-bit multiplication; these are built from 32-bit ones.
struct Lanes64 : HalvedLanes<std::uint64_t> {
  static constexpr int kMaxHighError = 2;

  static Vector splat(std::uint64_t x) { return _mm256_set1_epi64x(static_cast<long long>(x)); }
  static Multiplier broadcast_multiplier(const std::uint64_t* word) {
    return {broadcast(word), _mm256_set1_epi32(static_cast<int>(*word >> 32))};
  }

  static Vector add(Vector a, Vector b) { return _mm256_add_epi64(a, b); }
  static Vector subtract(Vector a, Vector b) { return _mm256_sub_epi64(a, b); }
  static Vector multiply_low(Vector a, Vector b) {
    return add(_mm256_mul_epu32(a, b), sum_on_top(_mm256_mullo_epi32(swap_halves(a), b)));
  }
  static Vector difference_of_products(Vector a, Vector b, Vector c, Vector d) {
    const Vector crossed = _mm256_sub_epi32(_mm256_mullo_epi32(swap_halves(a), b),
                                            _mm256_mullo_epi32(c, swap_halves(d)));
    return add(subtract(_mm256_mul_epu32(a, b), _mm256_mul_epu32(c, d)), sum_on_top(crossed));
  }
  static Vector multiply_wide(Vector a, const Multiplier& b, Vector& first, Vector& second) {
    const Vector top = swap_halves(a);
    const Vector bottom = _mm256_mul_epu32(a, b.even);
    const Vector left = add(_mm256_mul_epu32(top, b.even), shift_right_32(bottom));
    const Vector right = add(_mm256_mul_epu32(a, b.odd), lower(left));
    first = lower(bottom);
    second = lower(right);
    return add(add(_mm256_mul_epu32(top, b.odd), shift_right_32(left)), shift_right_32(right));
  }
  static Vector multiply_high(Vector a, const Multiplier& b) {
    Vector unused;
    return multiply_wide(a, b, unused, unused);
  }
  // Leaves out the carries from the lower 64 bits.
  static Vector estimate_high(Vector a, const Multiplier& b) {
    const Vector top = swap_halves(a);
    return add(add(_mm256_mul_epu32(top, b.odd), shift_right_32(_mm256_mul_epu32(a, b.odd))),
               shift_right_32(_mm256_mul_epu32(top, b.even)));
  }
  static Vector conditional_subtract(Vector x, Vector m) {
    const __m256d less = _mm256_castsi256_pd(subtract(x, m));
    return _mm256_castpd_si256(_mm256_blendv_pd(less, _mm256_castsi256_pd(x), less));
  }
  // The comparison is signed, so the top bits are flipped for it.
  static Vector subtract_modulo(Vector a, Vector b, Vector m) {
    const Vector top_bit = splat(std::uint64_t{1} << 63);
    const Vector borrow = _mm256_cmpgt_epi64(bit_xor(b, top_bit), bit_xor(a, top_bit));
    return add(subtract(a, b), _mm256_and_si256(borrow, m));
  }
  static Vector shift_right_32(Vector x) { return _mm256_srli_epi64(x, 32); }
  static Vector shift_left_32(Vector x) { return _mm256_slli_epi64(x, 32); }
  static Vector shift_right(Vector x, int count) { return _mm256_srlv_epi64(x, splat(count)); }
  static Vector multiply_halves(Vector a, Vector b) { return _mm256_mul_epu32(a, b); }
  static Vector permute(Vector x, const std::uint32_t* places) {
    const Vector twice = _mm256_shuffle_epi32(
        _mm256_cvtepu32_epi64(_mm_loadu_si128(reinterpret_cast<const __m128i*>(places))), 0xA0);
    const Vector halves = _mm256_or_si256(_mm256_add_epi32(twice, twice), splat(1ULL << 32));
    return _mm256_permutevar8x32_epi32(x, halves);
  }

 private:
  static Vector lower(Vector x) { return _mm256_blend_epi32(x, _mm256_setzero_si256(), 0xAA); }
  // The sum of a lane's halves, in its upper half.
  static Vector sum_on_top(Vector x) { return shift_left_32(add(x, swap_halves(x))); }
};

// Doubles, which also carry the bits of 64-bit integers in and out.
struct DoubleLanes {
  using Lane = std::uint64_t;
  using Vector = __m256d;
  static constexpr std::size_t kWidth = 4;
  static constexpr bool kInterleaves = false;

  static Vector load(const void* source) { return of_bits(Lanes64::load(source)); }
  static void store(void* target, Vector x) { Lanes64::store(target, bits_of(x)); }
  static Vector splat(std::uint64_t bits) { return of_bits(Lanes64::splat(bits)); }
  static Vector broadcast(const std::uint64_t* word) { return splat(*word); }
  static Vector constant(double x) { return _mm256_set1_pd(x); }
  static Vector bit_xor(Vector a, Vector b) { return _mm256_xor_pd(a, b); }

  static Vector add(Vector a, Vector b) { return _mm256_add_pd(a, b); }
  static Vector subtract(Vector a, Vector b) { return _mm256_sub_pd(a, b); }
  static Vector multiply(Vector a, Vector b) { return _mm256_mul_pd(a, b); }
  // x - a * b, rounded once.
  static Vector subtract_product(Vector x, Vector a, Vector b) { return _mm256_fnmadd_pd(a, b, x); }
  // The whole number nearest to a * b. Needs |a * b| < 2^51: the sum then has no fraction bits.
  static Vector nearest_product(Vector a, Vector b) {
    return subtract(_mm256_fmadd_pd(a, b, constant(0x1.8p52)), constant(0x1.8p52));
  }
  // The sign bit would not do: zero times a negative factor is minus zero.
  static Vector add_if_negative(Vector x, Vector m) {
    return add(x, _mm256_and_pd(m, _mm256_cmp_pd(x, _mm256_setzero_pd(), _CMP_LT_OQ)));
  }

  // An int64 is upper_half + lower_half. Each is set into the fraction of a large power of two.
  static Vector upper_half(Vector word) {
    const Vector offset = constant(0x1p84 + 0x1p63);
    return subtract(bit_xor(of_bits(_mm256_srli_epi64(bits_of(word), 32)), offset), offset);
  }
  static Vector lower_half(Vector word) {
    const Vector offset = constant(0x1p52);
    return subtract(of_bits(_mm256_blend_epi32(bits_of(word), bits_of(offset), 0xAA)), offset);
  }
  // Takes the bits of an int64 below 2^51 in size.
  static Vector of_integer(Vector word) {
    const Vector offset = constant(0x1.8p52);
    return subtract(of_bits(_mm256_add_epi64(bits_of(word), bits_of(offset))), offset);
  }
  // Needs a whole x in [0, 2^52).
  static Vector to_integer(Vector x) { return bit_xor(add(x, constant(0x1p52)), constant(0x1p52)); }

  template <std::size_t Distance>
  static void split(Vector& a, Vector& b) {
    const Vector x = a;
    if constexpr (Distance == 2) {
      a = _mm256_insertf128_pd(x, _mm256_castpd256_pd128(b), 1);
      b = _mm256_permute2f128_pd(x, b, 0x31);
    } else {
      a = _mm256_unpacklo_pd(x, b);
      b = _mm256_unpackhi_pd(x, b);
    }
  }
  template <std::size_t Distance>
  static void merge(Vector& a, Vector& b) {
    split<Distance>(a, b);
  }

 private:
  static Vector of_bits(__m256i x) { return _mm256_castsi256_pd(x); }
  static __m256i bits_of(Vector x) { return _mm256_castpd_si256(x); }
};

}  // namespace ringmill::isa::avx2
