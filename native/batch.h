// Passages on their way through the network, as in laminer/features/batches.py.
#pragma once

#include <deque>

#include "model.h"
#include "text/windows.h"

namespace laminer {

// One thread's. It keeps its buffers from batch to batch.
class Batch {
 public:
  explicit Batch(const Model& model) : model_(model) {}

  Index n_tokens() const { return std::ssize(texts_); }

  // `tokens` must stay until `clear`.
  void add(const Tokens& tokens, Window window) {
    passages_.push_back({&tokens, window, n_tokens()});
    for (Index t = window.read_start; t < window.read_end; ++t) {
      Text word = tokens.word(t);
      texts_.push_back(word.size() <= kMaxWord ? word
                                               : clipped_.emplace_back(clipped(word, kMaxWord)));
    }
  }

  // Runs the BiLSTM over all passages.
  void read(Host& host) {
    found_ = model_.words(texts_, host);
    states_.resize(texts_.size() * state_width());
    std::vector<std::pair<size_t, size_t>> bounds;
    steps_.clear();
    for (const Passage& passage : passages_) lay_out(passage, bounds);
    std::vector<BiLstm::Row> rows;
    for (auto [first, stop] : bounds) rows.emplace_back(&steps_[first], stop - first);
    model_.lstm.read(model_.kernels, rows);
  }

  // Appends those of a passage's own tokens, by the order in which it was added.
  void add_emissions(size_t number, Buffer<float>& emissions) {
    const auto& [_, window, offset] = passages_[number];
    model_.memory.read(model_.kernels, &states_[offset * state_width()],
                       words_of(passages_[number]), window.start - window.read_start,
                       window.end - window.read_start, scratch_, emissions);
  }

  void clear() {
    passages_.clear();
    texts_.clear();
    clipped_.clear();
    matched_.clear();
    found_ = {};
  }

 private:
  static constexpr size_t kMaxWord = 64;

  struct Passage {
    const Tokens* tokens;
    Window window;
    Index offset;  // of its first token in the batch
  };

  size_t state_width() const { return 2 * model_.lstm.n_units(); }
  std::span<const Word* const> words_of(const Passage& passage) const {
    const Window& window = passage.window;
    return std::span(found_.words).subspan(passage.offset, window.read_end - window.read_start);
  }

  // A separator stands before each sentence and after the last. A row has those that touch it.
  void lay_out(const Passage& passage, std::vector<std::pair<size_t, size_t>>& bounds) {
    const auto& [tokens, window, offset] = passage;
    auto words = words_of(passage);
    auto sentences = starts_within(tokens->sentence_starts, window.read_start, window.read_end);
    auto blocks = starts_within(tokens->block_starts, window.read_start, window.read_end);
    auto rows = Outline{std::ssize(words), sentences, blocks}.windows(model_.windows.row_tokens);
    sentences.push_back(std::ssize(words));
    find_layouts(passage);
    for (Window row : rows) {
      size_t first = steps_.size();
      auto boundary = std::ranges::lower_bound(sentences, row.read_start);
      for (Index t = row.read_start;; ++t) {
        if (t == *boundary) {
          steps_.push_back(model_.lstm.separator());
          ++boundary;
        }
        if (t == row.read_end) break;
        bool is_own = t >= row.start && t < row.end;
        int16_t* state = is_own ? &states_[(offset + t) * state_width()] : nullptr;
        steps_.push_back({words[t]->gates, layouts_[t], state, words[t]->step});
      }
      bounds.emplace_back(first, steps_.size());
    }
  }

  // Each token's share of the gates from its white space and phrase matches
  void find_layouts(const Passage& passage) {
    const BiLstm& lstm = model_.lstm;
    layouts_.clear();
    for (Index t = passage.window.read_start; t < passage.window.read_end; ++t) {
      layouts_.push_back(lstm.from_spacing(passage.tokens->spacing[t]));
    }
    if (!model_.lexicon) return;
    for (Index previous = -1; auto [token, feature] : model_.lexicon->match(words_of(passage))) {
      if (std::exchange(previous, token) != token) {
        matched_.emplace_back(layouts_[token], layouts_[token] + lstm.n_gates());
        layouts_[token] = matched_.back().data();
      }
      model_.kernels.add_scaled(matched_.back().data(), lstm.from_match(feature), 1,
                                lstm.n_gates());
    }
  }

  const Model& model_;
  std::vector<Passage> passages_;
  std::vector<Text> texts_;
  std::deque<std::u32string> clipped_;
  WordCache::Found found_;
  std::vector<const float*> layouts_;
  std::deque<Buffer<float>> matched_;
  std::vector<BiLstm::Step> steps_;
  Buffer<int16_t> states_;  // [tokens, both directions' units]
  DocumentMemory::Scratch scratch_;
};

}  // namespace laminer
