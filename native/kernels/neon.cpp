// NEON: every 64-bit Arm processor.
#include "kernels.h"

#ifdef LAMINER_ARM
#include <arm_neon.h>

#include <cmath>
#include <cstring>

namespace laminer {
namespace {

constexpr const char* kName = "neon";
constexpr size_t kLanes = 4, kTileRows = 4, kTileVectors = 4;
using Floats = float32x4_t;
using Ints = int32x4_t;
using Pairs = int16x4x2_t;  // the first of each pair, then the second

inline Floats splat(float x) { return vdupq_n_f32(x); }
inline Floats load(const float* from) { return vld1q_f32(from); }
inline void store(float* to, Floats x) { vst1q_f32(to, x); }
inline Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
inline Floats sub(Floats a, Floats b) { return vsubq_f32(a, b); }
inline Floats mul(Floats a, Floats b) { return vmulq_f32(a, b); }
inline Floats divide(Floats a, Floats b) { return vdivq_f32(a, b); }
inline Floats fused(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
inline Floats minimum(Floats x, Floats bound) { return vminnmq_f32(x, bound); }
inline Floats maximum(Floats x, Floats bound) { return vmaxnmq_f32(x, bound); }
inline Ints rounded(Floats x) { return vcvtnq_s32_f32(x); }
inline Floats to_floats(Ints x) { return vcvtq_f32_s32(x); }
inline Floats power_of_two(Ints n) {
  return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(n, vdupq_n_s32(127)), 23));
}

constexpr size_t kDoubleLanes = 2;
using Doubles = float64x2_t;
inline Doubles splat_double(double x) { return vdupq_n_f64(x); }
inline Doubles load(const double* from) { return vld1q_f64(from); }
inline void store(double* to, Doubles x) { vst1q_f64(to, x); }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }

inline Ints zeros() { return vdupq_n_s32(0); }
inline Ints load(const int16_t* from) { return vmovl_s16(vld1_s16(from)); }
inline void store(int16_t* to, Ints x) { vst1_s16(to, vqmovn_s32(x)); }
inline Pairs load_pairs(const int16_t* from) { return vld2_s16(from); }
inline Pairs splat_pair(const int16_t* from) { return vld2_dup_s16(from); }
inline Ints add_products(Ints sums, Pairs a, Pairs b) {
  return vmlal_s16(vmlal_s16(sums, a.val[0], b.val[0]), a.val[1], b.val[1]);
}
inline void prefetch([[maybe_unused]] const int16_t* at) {
#ifdef __GNUC__
  __builtin_prefetch(at);
#endif
}

#include "generic.inc"

}  // namespace

extern const Kernels kNeon = kKernels;

}  // namespace laminer
#endif
