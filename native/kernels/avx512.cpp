// AVX-512 with VNNI: Intel since Cascade Lake, and AMD since Zen 4.
#include "kernels.h"

#ifdef LAMINER_X86
#include <immintrin.h>

#include <cmath>
#include <cstring>

// Only this file's own functions get the instructions, so no shared inline function leaks them.
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512vnni"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC target("avx512f,avx512vnni")
#endif

namespace laminer {
namespace {

constexpr const char* kName = "avx512";
constexpr size_t kLanes = 16, kTileRows = 6, kTileVectors = 4;
using Floats = __m512;
using Ints = __m512i;
using Pairs = __m512i;

inline Floats splat(float x) { return _mm512_set1_ps(x); }
inline Floats load(const float* from) { return _mm512_loadu_ps(from); }
inline void store(float* to, Floats x) { _mm512_storeu_ps(to, x); }
inline Floats add(Floats a, Floats b) { return _mm512_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
inline Floats divide(Floats a, Floats b) { return _mm512_div_ps(a, b); }
inline Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats minimum(Floats x, Floats bound) { return _mm512_min_ps(x, bound); }
inline Floats maximum(Floats x, Floats bound) { return _mm512_max_ps(x, bound); }
inline Ints rounded(Floats x) { return _mm512_cvtps_epi32(x); }
inline Floats to_floats(Ints x) { return _mm512_cvtepi32_ps(x); }
inline Floats power_of_two(Ints n) {
  return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_add_epi32(n, _mm512_set1_epi32(127)), 23));
}

constexpr size_t kDoubleLanes = 8;
using Doubles = __m512d;
inline Doubles splat_double(double x) { return _mm512_set1_pd(x); }
inline Doubles load(const double* from) { return _mm512_loadu_pd(from); }
inline void store(double* to, Doubles x) { _mm512_storeu_pd(to, x); }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }

inline Ints zeros() { return _mm512_setzero_si512(); }
inline Ints load(const int16_t* from) {
  return _mm512_cvtepi16_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}
inline void store(int16_t* to, Ints x) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_cvtsepi32_epi16(x));
}
inline Pairs load_pairs(const int16_t* from) {
  return _mm512_loadu_si512(reinterpret_cast<const Pairs*>(from));
}
inline Pairs splat_pair(const int16_t* from) {
  int32_t pair;
  std::memcpy(&pair, from, sizeof pair);
  return _mm512_set1_epi32(pair);
}
inline Ints add_products(Ints sums, Pairs a, Pairs b) {
#if defined(__GNUC__) && !defined(__clang__)
  // Given the intrinsic, GCC copies every sum to another register and back.
  asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
  return sums;
#else
  return _mm512_dpwssd_epi32(sums, a, b);
#endif
}
inline void prefetch(const int16_t* at) {
  _mm_prefetch(reinterpret_cast<const char*>(at), _MM_HINT_T1);
}

#include "generic.inc"

}  // namespace

extern const Kernels kAvx512 = kKernels;

}  // namespace laminer

#if defined(__clang__)
#pragma clang attribute pop
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
#endif
