// Which kernels this processor and its operating system can run.
#include "kernels.h"

#if defined(LAMINER_X86) && defined(_MSC_VER)
#include <intrin.h>
#include <windows.h>
#endif

namespace laminer {

extern const Kernels kAvx512, kAvx2, kNeon, kPortable;

std::vector<const Kernels*> usable_kernels() {
  std::vector<const Kernels*> usable;
#if defined(LAMINER_X86) && defined(_MSC_VER)
  int features[4];
  __cpuidex(features, 7, 0);
  bool has_vnni = features[2] >> 11 & 1;
  if (has_vnni && IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE)) {
    usable.push_back(&kAvx512);
  }
  if (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)) usable.push_back(&kAvx2);
#elif defined(LAMINER_X86)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vnni")) {
    usable.push_back(&kAvx512);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) usable.push_back(&kAvx2);
#elif defined(LAMINER_ARM)
  usable.push_back(&kNeon);
#endif
  usable.push_back(&kPortable);
  return usable;
}

}  // namespace laminer
