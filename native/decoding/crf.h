// A linear-chain CRF over legal BIOES sequences, as in laminer/decoding/decoder.py.
//
//   score(y) = start[y_1] + Σ_t emissions[t, y_t] + Σ_t transitions[y_t, y_t+1] + end[y_n]
//   p(y) ∝ exp(score(y) / temperature)
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <stdexcept>
#include <vector>

#include "../kernels/kernels.h"
#include "../text/unicode.h"

namespace laminer {

inline constexpr float kImpossible = -std::numeric_limits<float>::infinity();

// E of each label | O | S of each label | B of each label | I of each label
//
// Any closer (E, O, S) may be followed by any opener (O, S, B). The only other legal moves lead
// from B or I to the same label's I or E.
struct TagSet {
  Index n_labels;

  Index size() const { return 4 * n_labels + 1; }
  Index n_closers() const { return 2 * n_labels + 1; }  // and as many openers, from O on
  Index outside() const { return n_labels; }
  Index ending(Index label) const { return label; }
  Index single(Index label) const { return n_labels + 1 + label; }
  Index beginning(Index label) const { return 2 * n_labels + 1 + label; }
  Index inside(Index label) const { return 3 * n_labels + 1 + label; }
  bool closes(Index tag) const { return tag < n_closers(); }
  bool opens(Index tag) const { return tag >= outside() && tag < inside(0); }
  Index label_of(Index tag) const { return tag < n_labels ? tag : (tag - 1) % n_labels; }
};

// A number for each legal move
template <typename Number>
struct Moves {
  template <typename Function>
  Moves(TagSet tags, Function of) {
    for (Index from = 0; from < tags.n_closers(); ++from) {
      for (Index to = 0; to < tags.n_closers(); ++to) {
        between.push_back(of(from, tags.outside() + to));
      }
    }
    for (Index to = 0; to < tags.n_closers(); ++to) {
      for (Index from = 0; from < tags.n_closers(); ++from) {
        reversed.push_back(between[from * tags.n_closers() + to]);
      }
    }
    for (Index label = 0; label < tags.n_labels; ++label) {
      begin_inside.push_back(of(tags.beginning(label), tags.inside(label)));
      begin_end.push_back(of(tags.beginning(label), tags.ending(label)));
      inside_inside.push_back(of(tags.inside(label), tags.inside(label)));
      inside_end.push_back(of(tags.inside(label), tags.ending(label)));
    }
    auto [lowest, highest] = std::ranges::minmax(between);
    least = lowest, most = highest;
    for (auto* matrix : {&between, &reversed}) matrix->resize(matrix->size() + kPanel);
  }

  std::vector<Number> between, reversed;  // [closers, openers] and [openers, closers]
  std::vector<Number> begin_inside, begin_end, inside_inside, inside_end;  // [labels]
  Number least, most;                                                      // of `between`
};

// One chain's scores. If pairwise, each token's go on with one for each (previous tag, tag).
struct Emissions {
  const float* first;
  Index n_tokens, stride;
  bool is_pairwise;

  const float* operator[](Index token) const { return first + token * stride; }
};

// The moves into each token of a chain, which in a plain CRF are all the same
template <typename Number>
struct ChainMoves {
  const Moves<Number>& operator[](Index token) const { return own.empty() ? *shared : own[token]; }

  const Moves<Number>* shared = nullptr;
  std::vector<Moves<Number>> own;
};

struct Span {
  Index start, end, label;
  double score;
};

class Crf {
 public:
  Crf(std::span<const float> transitions, std::span<const float> start, std::span<const float> end,
      double temperature)
      : tags(tags_of(transitions, start, end, temperature)),
        temperature(temperature),
        start(start.begin(), start.end()),
        end(end.begin(), end.end()),
        transitions_(transitions.begin(), transitions.end()),
        scores_(scores_with(nullptr)),
        weights_(weights_with(nullptr)) {
    for (Index tag = 0; tag < tags.size(); ++tag) {
      if (!tags.opens(tag)) this->start[tag] = kImpossible;
      if (!tags.closes(tag)) this->end[tag] = kImpossible;
    }
  }

  void move_scores(const Emissions& emissions, ChainMoves<float>& moves) const {
    moves = {&scores_, {}};
    for (Index t = 0; emissions.is_pairwise && t < emissions.n_tokens; ++t) {
      moves.own.push_back(scores_with(emissions[t] + tags.size()));
    }
  }

  // exp(score / temperature), up to a factor for each token if the CRF is pairwise
  void move_weights(const Emissions& emissions, ChainMoves<double>& moves) const {
    moves = {&weights_, {}};
    for (Index t = 0; emissions.is_pairwise && t < emissions.n_tokens; ++t) {
      moves.own.push_back(weights_with(emissions[t] + tags.size()));
    }
  }

  TagSet tags;
  double temperature;
  std::vector<float> start, end;

 private:
  static TagSet tags_of(std::span<const float> transitions, std::span<const float> start,
                        std::span<const float> end, double temperature) {
    size_t n = start.size();
    if (n < 5 || n % 4 != 1 || end.size() != n || transitions.size() != n * n) {
      throw std::invalid_argument("the CRF's weights do not fit a set of tags");
    }
    if (!(temperature > 0)) throw std::invalid_argument("the temperature is not positive");
    return {static_cast<Index>(n / 4)};
  }

  float score(Index from, Index to, const float* pairs) const {
    return transitions_[from * tags.size() + to] + (pairs ? pairs[from * tags.size() + to] : 0);
  }
  Moves<float> scores_with(const float* pairs) const {
    return {tags, [&](Index from, Index to) { return score(from, to, pairs); }};
  }
  Moves<double> weights_with(const float* pairs) const {
    double shift = pairs ? scores_with(pairs).most : 0;
    return {tags, [&](Index from, Index to) {
              return std::exp((score(from, to, pairs) - shift) / temperature);
            }};
  }

  std::vector<float> transitions_;
  Moves<float> scores_;
  Moves<double> weights_;
};

}  // namespace laminer
