// Plain C++ for any processor, with vectors of one lane.
#include <cmath>
#include <cstring>

#include "kernels.h"

namespace laminer {
namespace {

constexpr const char* kName = "portable";
constexpr size_t kLanes = 1, kTileRows = 1, kTileVectors = kPanel;
using Floats = float;
using Ints = int32_t;
struct Pairs {
  int16_t first, second;
};

inline Floats splat(float x) { return x; }
inline Floats load(const float* from) { return *from; }
inline void store(float* to, Floats x) { *to = x; }
inline Floats add(Floats a, Floats b) { return a + b; }
inline Floats sub(Floats a, Floats b) { return a - b; }
inline Floats mul(Floats a, Floats b) { return a * b; }
inline Floats divide(Floats a, Floats b) { return a / b; }
inline Floats fused(Floats a, Floats b, Floats c) { return a * b + c; }
inline Floats minimum(Floats x, Floats bound) { return x < bound ? x : bound; }
inline Floats maximum(Floats x, Floats bound) { return x > bound ? x : bound; }
inline Ints rounded(Floats x) { return static_cast<Ints>(x + std::copysign(0.5f, x)); }
inline Floats to_floats(Ints x) { return static_cast<Floats>(x); }
inline Floats power_of_two(Ints n) {
  Ints bits = (n + 127) << 23;
  Floats power;
  std::memcpy(&power, &bits, sizeof power);
  return power;
}

constexpr size_t kDoubleLanes = 1;
using Doubles = double;
inline Doubles splat_double(double x) { return x; }
inline Doubles load(const double* from) { return *from; }
inline void store(double* to, Doubles x) { *to = x; }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return a * b + c; }

inline Ints zeros() { return 0; }
inline Ints load(const int16_t* from) { return *from; }
inline void store(int16_t* to, Ints x) { *to = static_cast<int16_t>(x); }
inline Pairs load_pairs(const int16_t* from) { return {from[0], from[1]}; }
inline Pairs splat_pair(const int16_t* from) { return {from[0], from[1]}; }
// Unsigned, so that sums wrap as the vector units' do if a model's numbers overflow.
inline Ints add_products(Ints sums, Pairs a, Pairs b) {
  auto products = static_cast<uint32_t>(a.first * b.first + a.second * b.second);
  return static_cast<Ints>(static_cast<uint32_t>(sums) + products);
}
inline void prefetch(const int16_t*) {}

#include "generic.inc"

}  // namespace

extern const Kernels kPortable = kKernels;

}  // namespace laminer
