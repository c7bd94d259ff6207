// The arithmetic that is compiled once for each instruction set.
//
// Every width is a multiple of kPanel. A row's result never depends on the rows beside it, so a
// text's scores do not depend on its batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#if defined(__x86_64__) || defined(_M_X64)
#define LAMINER_X86
#elif defined(__aarch64__) || defined(_M_ARM64)
#define LAMINER_ARM
#endif

namespace laminer {

using std::size_t;

inline constexpr size_t kPanel = 16;
// Products are sums of 16-bit integers. |w · x| ≤ ‖w‖ ‖x‖, so these lengths keep them in 32 bits.
inline constexpr float kWeightLength = 32000, kInputLength = 64000, kLargestInput = 32000;

constexpr size_t padded(size_t width) { return (width + kPanel - 1) / kPanel * kPanel; }

struct PackedMatrix {
  const int16_t* weights;  // [width / kPanel, pairs of inputs, kPanel, 2]
  const float* steps;      // [width]: what 1 stands for in each output's weights
  const float* bias;       // [width]
  size_t n_pairs, width;
};

// One step of one row of an LSTM. Gates are [width / kPanel, (input, forget, cell, output),
// kPanel].
struct LstmStep {
  const float* from_state;
  const int16_t* from_word;
  float word_step;
  const float* from_layout;    // white space and phrase lists
  const int16_t* coming_word;  // is fetched into the processor's cache meanwhile
  float* cell;
  int16_t* state;
};

struct Kernels {
  const char* name;
  // out [rows, width] = row_steps ∘ (rows · W) + b. Without row_steps they are 1.
  void (*multiply)(const PackedMatrix& matrix, const int16_t* rows, size_t stride,
                   const float* row_steps, size_t n_rows, float* out);
  // out ≈ max(row, floor) / step. Returns the step.
  float (*quantize)(const float* row, size_t width, float floor, int16_t* out);
  void (*lstm_step)(const LstmStep& step, size_t width, float state_scale);
  // out = max over places of the sum of that place's three rows
  void (*pool_windows)(const float* const* rows, size_t n_places, size_t width, float* out);
  // out ≈ scale · (total - gate · own)
  void (*recall)(const float* total, const float* own, float gate, float scale, size_t width,
                 int16_t* out);
  void (*add_scaled)(float* sum, const float* row, float factor, size_t width);
  void (*tanh)(const float* row, size_t width, float* out);
  void (*gelu)(float* row, size_t width);
  void (*exp)(float* row, size_t width);  // of numbers clamped to ±80

  // The CRF's, which take any size.
  float (*largest)(const float* row, size_t size);
  // out = weights · matrix [size, size], without the weights below `negligible` times their sum.
  // The matrix is followed by kPanel numbers to spare.
  void (*mix_rows)(const double* weights, const double* matrix, size_t size, double negligible,
                   double* out);
  // row ∘= weights; then both are divided by the sum of `row`, which is returned.
  double (*weigh_and_rescale)(double* row, double* weights, size_t size);
};

// Those that this processor can run, the fastest first.
std::vector<const Kernels*> usable_kernels();

}  // namespace laminer
