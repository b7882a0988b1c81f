// For the tests: with RINGMILL_EMULATE, this set's kernels begin with this file, and are compiled
// for AVX2. SIMDe then supplies the intrinsics, but for those below, which its 0.7 lacks or
// misnames.
#pragma once
#pragma GCC system_header

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_INLINE  // or the unrolled kernels take minutes to compile
#include <simde/x86/avx512.h>

namespace emulated {

using Words = unsigned short __attribute__((vector_size(64)));
using Dwords = int __attribute__((vector_size(64)));
using HalfDwords = unsigned __attribute__((vector_size(32)));
using Qwords = unsigned long long __attribute__((vector_size(64)));
using SignedQwords = long long __attribute__((vector_size(64)));

[[gnu::noinline]] static __m512i shuffle_epi32(__m512i a, int order) {
  Dwords r;
  for (int i = 0; i < 16; ++i) {
    r[i] = Dwords(a)[i / 4 * 4 + ((order >> 2 * (i % 4)) & 3)];
  }
  return __m512i(r);
}

template <int Shift>
[[gnu::noinline]] static __m512i madd52(__m512i sum, __m512i a, __m512i b) {
  constexpr unsigned long long kMask = (1ULL << 52) - 1;
  Qwords r = Qwords(sum);
  for (int i = 0; i < 8; ++i) {
    const auto product = static_cast<unsigned __int128>(a[i] & kMask) * (b[i] & kMask);
    r[i] += static_cast<unsigned long long>(product >> Shift) & kMask;
  }
  return __m512i(r);
}

[[gnu::noinline]] static __m512i mulhi_epu16(__m512i a, __m512i b) {
  Words r;
  for (int i = 0; i < 32; ++i) {
    r[i] = unsigned{Words(a)[i]} * Words(b)[i] >> 16;
  }
  return __m512i(r);
}

[[gnu::noinline]] static __m512i alignr_epi64(__m512i high, __m512i low, int count) {
  __m512i r;
  for (int i = 0; i < 8; ++i) {
    r[i] = i + count < 8 ? low[i + count] : high[i + count - 8];
  }
  return r;
}

// SIMDe makes a mask with branches, which the test of constant time would blame on the kernels.
[[gnu::noinline]] static __mmask8 less_epu64(__m512i a, __m512i b) {
  const Qwords borrows = Qwords((~a & b) | (~(a ^ b) & (a - b))) >> 63;
  unsigned mask = 0;
  for (int i = 0; i < 8; ++i) {
    mask |= borrows[i] << i;
  }
  return mask;
}

template <int Predicate>
[[gnu::noinline]] static __mmask8 compare_pd(__m512d a, __m512d b) {
  __m256d halves[2][2];
  __builtin_memcpy(halves[0], &a, sizeof a);
  __builtin_memcpy(halves[1], &b, sizeof b);
  return _mm256_movemask_pd(_mm256_cmp_pd(halves[0][0], halves[1][0], Predicate)) |
         _mm256_movemask_pd(_mm256_cmp_pd(halves[0][1], halves[1][1], Predicate)) << 4;
}

}  // namespace emulated

#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_shuffle_epi32
#define _mm512_shuffle_epi32 emulated::shuffle_epi32
#undef _mm512_mask_shuffle_epi32
#define _mm512_mask_shuffle_epi32(source, mask, a, order) \
  _mm512_mask_mov_epi32(source, mask, _mm512_shuffle_epi32(a, order))
#undef _mm512_mulhi_epu16
#define _mm512_mulhi_epu16 emulated::mulhi_epu16
#undef _mm512_alignr_epi64
#define _mm512_alignr_epi64 emulated::alignr_epi64
#undef _mm512_srai_epi32
#define _mm512_srai_epi32(a, count) __m512i(emulated::Dwords(a) >> (count))
#undef _mm512_cmplt_epu64_mask
#define _mm512_cmplt_epu64_mask emulated::less_epu64
#undef _mm512_cmp_pd_mask
#define _mm512_cmp_pd_mask(a, b, predicate) emulated::compare_pd<predicate>(a, b)
#undef _mm512_cvtepi64_pd
#define _mm512_cvtepi64_pd(a) __builtin_convertvector(emulated::SignedQwords(a), __m512d)
#undef _mm512_cvtepu32_epi64
#define _mm512_cvtepu32_epi64(a) __builtin_convertvector(emulated::HalfDwords(a), __m512i)
#undef _mm512_cvttpd_epi64
#define _mm512_cvttpd_epi64(a) __builtin_convertvector(a, __m512i)
#undef _mm512_madd52lo_epu64
#define _mm512_madd52lo_epu64 emulated::madd52<0>
#undef _mm512_madd52hi_epu64
#define _mm512_madd52hi_epu64 emulated::madd52<52>
