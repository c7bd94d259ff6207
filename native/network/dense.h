// Linear layers in 16-bit integers, and the buffers that the kernels work on.
#pragma once

#include <algorithm>
#include <limits>
#include <new>

#include "../kernels/kernels.h"
#include "weights.h"

namespace laminer {

// Aligned to cache lines. `resize` leaves new numbers unset, unless it is given a value.
template <typename T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  LineAllocator() = default;
  template <typename U>
  LineAllocator(const LineAllocator<U>&) {}
  T* allocate(size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), kLine)); }
  void deallocate(T* numbers, size_t) { ::operator delete(numbers, kLine); }
  void construct(T*) {}
  void construct(T* at, T value) { *at = value; }
  bool operator==(const LineAllocator&) const = default;
};

template <typename T>
using Buffer = std::vector<T, LineAllocator<T>>;

inline constexpr float kNoFloor = std::numeric_limits<float>::lowest();

// What to multiply `width` numbers from -1 to 1 by, to make them a layer's input
inline float unit_scale(size_t width) {
  return std::min(kLargestInput, kInputLength / std::sqrt(static_cast<float>(width)));
}

// W x + b in floats, as it is put together from the stored arrays
struct Linear {
  Linear(size_t n_outputs, size_t n_inputs)
      : n_inputs(n_inputs), weights(n_outputs * n_inputs), bias(n_outputs) {}

  // PyTorch's nn.Linear of this name
  Linear(const Weights& stored, const std::string& name, size_t n_inputs) : n_inputs(n_inputs) {
    size_t n_outputs = stored.size(name + ".weight", 0);
    auto matrix = stored.take(name + ".weight", {n_outputs, n_inputs});
    auto offsets = stored.take(name + ".bias", {n_outputs});
    weights.assign(matrix.begin(), matrix.end());
    bias.assign(offsets.begin(), offsets.end());
  }

  size_t n_outputs() const { return bias.size(); }
  float* row(size_t output) { return &weights[output * n_inputs]; }

  // Adds another layer's outputs, times a factor, after this one's.
  void append(const Linear& other, float factor = 1) {
    for (float weight : other.weights) weights.push_back(factor * weight);
    for (float offset : other.bias) bias.push_back(factor * offset);
  }

  // out += factor · W x, where the numbers of x lie `stride` apart
  void add_product(const float* x, size_t stride, float factor, float* out) const {
    for (size_t j = 0; j < n_outputs(); ++j) {
      float sum = 0;
      for (size_t i = 0; i < n_inputs; ++i) sum += weights[j * n_inputs + i] * x[i * stride];
      out[j] += factor * sum;
    }
  }

  size_t n_inputs;
  std::vector<float> weights, bias;  // [outputs, inputs] and [outputs]
};

// Outputs are padded with zeros to `width()`. An input row needs an even number of places.
class Dense {
 public:
  Dense() = default;

  // `input_scale` is what every input row has been multiplied by, if that is fixed.
  explicit Dense(const Linear& layer, float input_scale = 1)
      : n_pairs_((layer.n_inputs + 1) / 2),
        weights_(padded(layer.n_outputs()) * n_pairs_ * 2, 0),
        steps_(padded(layer.n_outputs()), 0),
        bias_(steps_.size(), 0) {
    std::ranges::copy(layer.bias, bias_.begin());
    for (size_t j = 0; j < layer.n_outputs(); ++j) {
      std::span row(&layer.weights[j * layer.n_inputs], layer.n_inputs);
      double squares = 1e-30;
      for (double weight : row) squares += weight * weight;
      double step = std::sqrt(squares) / kWeightLength;
      steps_[j] = static_cast<float>(step / input_scale);
      int16_t* packed = &weights_[2 * (j / kPanel * n_pairs_ * kPanel + j % kPanel)];
      for (size_t i = 0; i < row.size(); ++i) {
        packed[i / 2 * 2 * kPanel + i % 2] = static_cast<int16_t>(std::lrint(row[i] / step));
      }
    }
  }

  size_t width() const { return bias_.size(); }

  void apply(const Kernels& kernels, const int16_t* rows, size_t stride, const float* row_steps,
             size_t n_rows, float* out) const {
    PackedMatrix matrix{weights_.data(), steps_.data(), bias_.data(), n_pairs_, width()};
    kernels.multiply(matrix, rows, stride, row_steps, n_rows, out);
  }

 private:
  size_t n_pairs_ = 0;
  Buffer<int16_t> weights_;
  Buffer<float> steps_, bias_;
};

// Rows of floats, each rounded to integers with a step of its own
class RoundedRows {
 public:
  // Takes `width` numbers of each row, a multiple of kPanel. A `floor` of 0 makes it a ReLU.
  void round(const Kernels& kernels, const float* rows, size_t stride, size_t width, size_t n_rows,
             float floor = kNoFloor) {
    width_ = width;
    numbers_.resize(n_rows * width);
    steps_.resize(n_rows);
    for (size_t r = 0; r < n_rows; ++r) {
      steps_[r] = kernels.quantize(rows + r * stride, width, floor, &numbers_[r * width]);
    }
  }

  void multiply(const Kernels& kernels, const Dense& layer, Buffer<float>& out) const {
    out.resize(steps_.size() * layer.width());
    layer.apply(kernels, numbers_.data(), width_, steps_.data(), steps_.size(), out.data());
  }

 private:
  size_t width_ = 0;
  Buffer<int16_t> numbers_;
  std::vector<float> steps_;
};

}  // namespace laminer
