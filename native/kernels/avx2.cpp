// AVX2 with FMA: nearly every x86 processor since 2013.
#include "kernels.h"

#ifdef LAMINER_X86
#include <immintrin.h>

#include <cmath>
#include <cstring>

// Only this file's own functions get the instructions, so no shared inline function leaks them.
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

namespace laminer {
namespace {

constexpr const char* kName = "avx2";
constexpr size_t kLanes = 8, kTileRows = 6, kTileVectors = 2;
using Floats = __m256;
using Ints = __m256i;
using Pairs = __m256i;

inline Floats splat(float x) { return _mm256_set1_ps(x); }
inline Floats load(const float* from) { return _mm256_loadu_ps(from); }
inline void store(float* to, Floats x) { _mm256_storeu_ps(to, x); }
inline Floats add(Floats a, Floats b) { return _mm256_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
inline Floats divide(Floats a, Floats b) { return _mm256_div_ps(a, b); }
inline Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
inline Floats minimum(Floats x, Floats bound) { return _mm256_min_ps(x, bound); }
inline Floats maximum(Floats x, Floats bound) { return _mm256_max_ps(x, bound); }
inline Ints rounded(Floats x) { return _mm256_cvtps_epi32(x); }
inline Floats to_floats(Ints x) { return _mm256_cvtepi32_ps(x); }
inline Floats power_of_two(Ints n) {
  return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_add_epi32(n, _mm256_set1_epi32(127)), 23));
}

constexpr size_t kDoubleLanes = 4;
using Doubles = __m256d;
inline Doubles splat_double(double x) { return _mm256_set1_pd(x); }
inline Doubles load(const double* from) { return _mm256_loadu_pd(from); }
inline void store(double* to, Doubles x) { _mm256_storeu_pd(to, x); }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }

inline Ints zeros() { return _mm256_setzero_si256(); }
inline Ints load(const int16_t* from) {
  return _mm256_cvtepi16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline void store(int16_t* to, Ints x) {
  __m128i packed = _mm_packs_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), packed);
}
inline Pairs load_pairs(const int16_t* from) {
  return _mm256_loadu_si256(reinterpret_cast<const Pairs*>(from));
}
inline Pairs splat_pair(const int16_t* from) {
  int32_t pair;
  std::memcpy(&pair, from, sizeof pair);
  return _mm256_set1_epi32(pair);
}
inline Ints add_products(Ints sums, Pairs a, Pairs b) {
#if defined(__GNUC__) && !defined(__clang__)
  // Given the intrinsics, GCC computes all of a tile's products first, and spills the sums.
  Ints products;
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=&x"(products) : "x"(a), "x"(b));
  return sums;
#else
  return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
#endif
}
inline void prefetch(const int16_t* at) {
  _mm_prefetch(reinterpret_cast<const char*>(at), _MM_HINT_T1);
}

#include "generic.inc"

}  // namespace

extern const Kernels kAvx2 = kKernels;

}  // namespace laminer

#if defined(__clang__)
#pragma clang attribute pop
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
#endif
