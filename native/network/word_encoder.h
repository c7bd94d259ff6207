// From a word's features to its state, as `encode_words` in laminer/models/fast.py.
//
//   x = [vector; character CNN; shape; frequent word],  z = LayerNorm(W x + W₂ GELU(W₁ x))
#pragma once

#include "../words/vocabulary.h"
#include "dense.h"

namespace laminer {

class WordEncoder {
 public:
  struct Scratch {
    Buffer<float> inputs, first, states;
    RoundedRows rounded;
  };

  explicit WordEncoder(const Weights& stored)
      : shapes_(stored, "shapes.weight"), frequent_words_(stored, "frequent_words.weight") {
    tabulate_filters(stored);
    size_t n_inputs = stored.size("fusion.linear.weight", 1);
    size_t n_own = n_filters_ + shapes_.width + frequent_words_.width;
    if (n_inputs <= n_own) throw std::invalid_argument("fusion.linear.weight has too few inputs");
    vector_width_ = n_inputs - n_own;
    input_width_ = padded(n_inputs + kPanel);  // the CNN writes whole panels

    // W₁ and W are one product, with W₁'s outputs padded.
    Linear first(stored, "fusion.deep.0", n_inputs), direct(stored, "fusion.linear", n_inputs);
    Linear second(stored, "fusion.deep.2", first.n_outputs());
    width_ = stored.size("fusion.linear.weight", 0);
    stored.take("fusion.deep.2.bias", {width_});
    hidden_width_ = padded(first.n_outputs());
    first.append(Linear(hidden_width_ - first.n_outputs(), n_inputs));
    first.append(direct);
    first_ = Dense(first);
    second_ = Dense(second);
    auto gains = stored.take("fusion.norm.weight", {width_});
    auto offsets = stored.take("fusion.norm.bias", {width_});
    gains_.assign(gains.begin(), gains.end());
    offsets_.assign(offsets.begin(), offsets.end());
  }

  size_t width() const { return width_; }

  // The states are left in `scratch.rounded`.
  void encode(const Kernels& kernels, std::span<const WordFeatures> words, Scratch& scratch) const {
    auto& [inputs, first, states, rounded] = scratch;
    const size_t n = words.size(), stride = second_.width();
    inputs.assign(n * input_width_, 0);
    for (size_t w = 0; w < n; ++w) gather(kernels, words[w], &inputs[w * input_width_]);
    rounded.round(kernels, inputs.data(), input_width_, input_width_, n);
    rounded.multiply(kernels, first_, first);
    for (size_t w = 0; w < n; ++w) kernels.gelu(&first[w * first_.width()], hidden_width_);
    rounded.round(kernels, first.data(), first_.width(), hidden_width_, n);
    rounded.multiply(kernels, second_, states);
    for (size_t w = 0; w < n; ++w) {
      kernels.add_scaled(&states[w * stride], &first[w * first_.width() + hidden_width_], 1,
                         stride);
      normalize(&states[w * stride]);
    }
    rounded.round(kernels, states.data(), stride, stride, n);
  }

 private:
  struct Embedding {
    Embedding(const Weights& stored, const std::string& name)
        : n_rows(stored.size(name, 0)), width(stored.size(name, 1)) {
      auto numbers = stored.take(name, {n_rows, width});
      rows.assign(numbers.begin(), numbers.end());
    }
    float* copy_row(Index row, float* out) const {
      return std::copy_n(&rows[checked(row, n_rows) * width], width, out);
    }

    size_t n_rows, width;
    std::vector<float> rows;
  };

  static size_t checked(Index row, size_t n_rows) {
    if (static_cast<size_t>(row) >= n_rows) {
      throw std::invalid_argument("the vocabulary does not fit the weights");
    }
    return row;
  }

  // A filter is linear, so its response to a window is a sum of one row for each character.
  void tabulate_filters(const Weights& stored) {
    Embedding characters(stored, "characters.embedding.weight");
    Linear filters(stored, "character_cnn.convolution", 3 * characters.width);
    n_characters_ = characters.n_rows;
    n_filters_ = filters.n_outputs();
    responses_.assign(n_characters_ * 3 * padded(n_filters_), 0);
    for (size_t row = 0; row < 3 * n_characters_; ++row) {
      const float* embedded = &characters.rows[row / 3 * characters.width];
      for (size_t filter = 0; filter < n_filters_; ++filter) {
        const float* weights = filters.row(filter) + row % 3 * characters.width;
        float sum = row % 3 == 1 ? filters.bias[filter] : 0;
        for (size_t i = 0; i < characters.width; ++i) sum += weights[i] * embedded[i];
        responses_[row * padded(n_filters_) + filter] = sum;
      }
    }
  }

  void gather(const Kernels& kernels, const WordFeatures& word, float* out) const {
    if (word.vector.size() != vector_width_) {
      throw std::invalid_argument("the word vectors do not fit the weights");
    }
    out = std::ranges::copy(word.vector, out).out;
    std::array<const float*, 3 * (kMaxSpelled + 2)> rows;
    size_t n_rows = 0;
    for (size_t place = 0; place < word.characters.size(); ++place) {
      for (size_t tap = 0; word.characters[place] && tap < 3; ++tap) {
        size_t at = place + tap - 1;  // wraps before the first place
        size_t id = checked(at < word.characters.size() ? word.characters[at] : 0, n_characters_);
        rows[n_rows++] = &responses_[(3 * id + tap) * padded(n_filters_)];
      }
    }
    kernels.pool_windows(rows.data(), n_rows / 3, padded(n_filters_), out);
    bool has_vector = std::ranges::any_of(word.vector, [](float x) { return x != 0; });
    out = shapes_.copy_row(2 * checked(word.shape, kShapes) + has_vector, out + n_filters_);
    frequent_words_.copy_row(word.frequent_word, out);
  }

  void normalize(float* state) const {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < width_; ++i) sum += state[i], squares += double{state[i]} * state[i];
    double mean = sum / width_, variance = std::max(squares / width_ - mean * mean, 0.0);
    auto centre = static_cast<float>(mean),
         scale = static_cast<float>(1 / std::sqrt(variance + 1e-5));
    for (size_t i = 0; i < width_; ++i) {
      state[i] = (state[i] - centre) * scale * gains_[i] + offsets_[i];
    }
  }

  Embedding shapes_, frequent_words_;
  size_t n_characters_, n_filters_, vector_width_, input_width_, hidden_width_, width_;
  Buffer<float> responses_;  // [characters, 3 places in a window, filters]
  Dense first_, second_;
  std::vector<float> gains_, offsets_;
};

}  // namespace laminer
