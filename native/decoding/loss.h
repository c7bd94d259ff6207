// The CRF's training loss and its gradients, as in laminer/layers/crf.py.
//
//   loss = log Σ_y exp(score(y) + cost · wrong tags of y) - log Σ_{allowed y} exp(score(y))
//
// The gradient of a log total is the probability of each tag or move.
#pragma once

#include "forward_backward.h"

namespace laminer {

class CrfLoss {
 public:
  CrfLoss(const Kernels& kernels, const Crf& crf)
      : by_move(crf.tags.size() * crf.tags.size()),
        by_start(crf.tags.size()),
        by_end(crf.tags.size()),
        kernels_(kernels),
        crf_(crf) {}

  // `allowed` and `by_score` are [tokens, tags]; the chain's gradients are added to the latter.
  void add_chain(const Emissions& emissions, const bool* allowed, float cost, float* by_score) {
    const Index n_tags = crf_.tags.size();
    scores_.resize(emissions.n_tokens * n_tags);
    for (auto [penalty, sign] : {std::pair{cost, 1.0}, std::pair{kImpossible, -1.0}}) {
      for (Index t = 0, i = 0; t < emissions.n_tokens; ++t) {
        for (Index tag = 0; tag < n_tags; ++tag, ++i) {
          scores_[i] = emissions[t][tag] + (allowed[i] ? 0 : penalty);
        }
      }
      sums_.run(kernels_, crf_, {scores_.data(), emissions.n_tokens, n_tags, false});
      loss += sign * sums_.log_total();
      add_tags(emissions.n_tokens, sign, by_score);
      for (Index t = 1; t < emissions.n_tokens; ++t) add_moves(t, sign);
    }
  }

  double loss = 0;
  std::vector<double> by_move, by_start, by_end;

 private:
  void add_tags(Index n_tokens, double sign, float* by_score) {
    const Index n_tags = crf_.tags.size();
    const double *alpha = sums_.alpha(0), *beta = sums_.beta(0);
    for (Index i = 0; i < n_tokens * n_tags; ++i) {
      // Tiny floats would slow every later product down.
      double p = alpha[i] * beta[i];
      by_score[i] += static_cast<float>(p < 1e-12 ? 0 : sign * p);
    }
    for (Index tag = 0; tag < n_tags; ++tag) {
      by_start[tag] += sign * alpha[tag] * beta[tag];
      by_end[tag] += sign * sums_.alpha(n_tokens - 1)[tag];
    }
  }

  // p(y_t-1 = i, y_t = j) = α_t-1(i) m(i, j) w_t(j) β_t(j)
  void add_moves(Index t, double sign) {
    const TagSet tags = crf_.tags;
    const Index n = tags.n_closers();
    const Moves<double>& moves = sums_.moves_into(t);
    const double *before = sums_.alpha(t - 1), *weights = sums_.weights(t), *beta = sums_.beta(t);
    auto gradient = [&](Index from, Index to) -> double& {
      return by_move[from * tags.size() + to];
    };
    for (Index from = 0; from < n; ++from) {
      if (before[from] * sums_.beta(t - 1)[from] < 1e-7) continue;
      double* __restrict row = &gradient(from, tags.outside());
      const double share = sign * before[from];
      for (Index to = 0, tag = tags.outside(); to < n; ++to, ++tag) {
        row[to] += share * moves.between[from * n + to] * weights[tag] * beta[tag];
      }
    }
    auto add = [&](Index from, Index to, double move) {
      gradient(from, to) += sign * before[from] * move * weights[to] * beta[to];
    };
    for (Index l = 0; l < tags.n_labels; ++l) {
      add(tags.beginning(l), tags.inside(l), moves.begin_inside[l]);
      add(tags.beginning(l), tags.ending(l), moves.begin_end[l]);
      add(tags.inside(l), tags.inside(l), moves.inside_inside[l]);
      add(tags.inside(l), tags.ending(l), moves.inside_end[l]);
    }
  }

  const Kernels& kernels_;
  const Crf& crf_;
  ForwardBackward sums_;
  std::vector<float> scores_;
};

}  // namespace laminer
