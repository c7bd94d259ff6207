// From the BiLSTM's states to emissions, as in laminer/layers/attention/document_memory.py.
//
//   v_i = tanh(W h_i),  g_i = σ(w · h_i),  m_i = Σ_j g_j v_j / (Σ_j g_j + 0.1)
//   emissions_i = S h_i + D ReLU(R [v_i; m_i])
//
// where j runs over the other occurrences of token i's word in its passage.
#pragma once

#include <utility>

#include "../words/cache.h"
#include "dense.h"

namespace laminer {

class DocumentMemory {
 public:
  struct Scratch {
    Buffer<float> heads, values, totals, hidden, scores;
    Buffer<int16_t> recalled;
    RoundedRows rounded;
    std::vector<float> gates;
    std::vector<size_t> groups;
  };

  DocumentMemory(const Weights& stored, size_t state_width, float state_scale, size_t n_layers,
                 size_t n_tags)
      : state_width_(state_width), n_layers_(n_layers), n_tags_(n_tags) {
    // W, w and S are one product. σ(x) = (1 + tanh(x / 2)) / 2, so the gate is one more value.
    Linear heads(stored, "memory.value", state_width);
    n_values_ = stored.size("memory.value.weight", 0);
    stored.take("memory.gate.bias", {1});
    stored.take("sentence_scores.bias", {n_layers * n_tags});
    heads.append(Linear(stored, "memory.gate", state_width), 0.5f);
    heads.append(Linear(stored, "sentence_scores", state_width));
    heads_ = Dense(heads, state_scale);

    Linear reader(stored, "reader.0", 2 * n_values_);
    Linear scores(stored, "document_scores", reader.n_outputs());
    n_scores_ = scores.n_outputs() == n_layers * n_tags ? n_tags : n_tags * (1 + n_tags);
    stored.take("document_scores.bias", {n_layers * n_scores_});
    reader_ = Dense(reader, unit_scale(2 * n_values_));
    scores_ = Dense(scores);
  }

  size_t n_scores() const { return n_scores_; }  // of a token in each layer

  // Reads one passage, and appends the emissions [layers, scores] of its tokens `start` to `end`.
  void read(const Kernels& kernels, const int16_t* states, std::span<const Word* const> words,
            size_t start, size_t end, Scratch& scratch, Buffer<float>& emissions) const {
    remember(kernels, states, words, scratch);
    const size_t width = n_layers_ * n_scores_;
    for (size_t first = start; first < end; first += kTile) {
      const size_t n = std::min(kTile, end - first);
      score(kernels, first, n, scratch);
      emissions.resize(emissions.size() + n * width);
      float* out = &emissions[emissions.size() - n * width];
      for (size_t t = 0; t < n; ++t, out += width) {
        const float* document = &scratch.scores[t * scores_.width()];
        const float* sentence = &scratch.heads[(first + t) * heads_.width() + n_values_ + 1];
        for (size_t own = 0; own < width; own += n_scores_, sentence += n_tags_) {
          for (size_t tag = 0; tag < n_tags_; ++tag)
            out[own + tag] = document[own + tag] + sentence[tag];
          for (size_t pair = own + n_tags_; pair < own + n_scores_; ++pair)
            out[pair] = document[pair];
        }
      }
    }
  }

 private:
  static constexpr float kPrior = 0.1f;
  static constexpr size_t kTile = 48;

  size_t value_width() const { return padded(n_values_ + 1); }

  // Each token's [v; 1] and gate, and for each word Σ g [v; 1] over all its occurrences
  void remember(const Kernels& kernels, const int16_t* states, std::span<const Word* const> words,
                Scratch& scratch) const {
    const size_t n = words.size(), width = value_width();
    scratch.heads.resize(n * heads_.width());
    scratch.values.resize(n * width);
    scratch.gates.resize(n);
    scratch.totals.assign((group(words, scratch.groups) + 1) * width, 0);
    heads_.apply(kernels, states, state_width_, nullptr, n, scratch.heads.data());
    for (size_t t = 0; t < n; ++t) {
      kernels.tanh(&scratch.heads[t * heads_.width()], width, &scratch.values[t * width]);
    }
    for (size_t t = 0; t < n; ++t) {
      scratch.gates[t] = (1 + std::exchange(scratch.values[t * width + n_values_], 1.f)) / 2;
    }
    for (size_t t = 0; t < n; ++t) {
      float* total = &scratch.totals[scratch.groups[t] * width];
      kernels.add_scaled(total, &scratch.values[t * width], scratch.gates[t], width);
    }
  }

  // Numbers the distinct words from 1, and returns how many there are.
  static size_t group(std::span<const Word* const> words, std::vector<size_t>& groups) {
    WordTable<size_t> numbers(words.size());
    size_t n_groups = 0;
    groups.clear();
    for (const Word* word : words) {
      size_t& number = numbers[word->mention];
      groups.push_back(number ? number : number = ++n_groups);
    }
    return n_groups;
  }

  // D ReLU(R [v; m]) for `n` tokens, in `scratch.scores`
  void score(const Kernels& kernels, size_t first, size_t n, Scratch& scratch) const {
    const size_t width = value_width(), stride = 2 * width;
    const float scale = unit_scale(2 * n_values_);
    scratch.recalled.resize(n * stride);
    for (size_t t = first; t < first + n; ++t) {
      const float *own = &scratch.values[t * width], gate = scratch.gates[t];
      const float* total = &scratch.totals[scratch.groups[t] * width];
      int16_t* out = &scratch.recalled[(t - first) * stride];
      kernels.recall(own, own, 0, scale, width, out);  // v itself, whose padding m overwrites
      float others = total[n_values_] - gate + kPrior;
      kernels.recall(total, own, gate, scale / others, width, out + n_values_);
    }
    scratch.hidden.resize(n * reader_.width());
    reader_.apply(kernels, scratch.recalled.data(), stride, nullptr, n, scratch.hidden.data());
    scratch.rounded.round(kernels, scratch.hidden.data(), reader_.width(), reader_.width(), n, 0);
    scratch.rounded.multiply(kernels, scores_, scratch.scores);
  }

  size_t state_width_, n_layers_, n_tags_, n_values_, n_scores_;
  Dense heads_, reader_, scores_;
};

}  // namespace laminer
