// The forward-backward algorithm on rescaled probabilities (Rabiner 1989).
//
//   α_t(j) ∝ w_t(j) Σ_i α_t-1(i) m(i, j), and sums to 1; w_t is scaled by the same factor
//   β_t(i) = Σ_j m(i, j) w_t+1(j) β_t+1(j)
//   p(y_t = j) = α_t(j) β_t(j)
#pragma once

#include "crf.h"

namespace laminer {

class ForwardBackward {
 public:
  // A score may be kImpossible.
  void run(const Kernels& kernels, const Crf& crf, const Emissions& emissions) {
    kernels_ = &kernels;
    tags_ = crf.tags;
    n_tags_ = tags_.size();
    n_tokens_ = emissions.n_tokens;
    crf.move_weights(emissions, moves_);
    weigh(crf, emissions);
    forward();
    backward();
  }

  const double* alpha(Index token) const { return &alpha_[token * n_tags_]; }
  const double* beta(Index token) const { return &beta_[token * n_tags_]; }
  const double* weights(Index token) const { return &weights_[token * n_tags_]; }
  const Moves<double>& moves_into(Index token) const { return moves_[token]; }

  // log Σ_y exp(score(y) / temperature), for a CRF that is not pairwise
  double log_total() const {
    double sum = shifts_;
    for (double total : totals_) sum += std::log(total);
    return sum;
  }

  // p(the tokens from `start` to `end` are exactly one entity with this label)
  double of_span(Index start, Index end, Index label) const {
    if (end == start + 1) return marginal(start, tags_.single(label));
    double open = alpha(start)[tags_.beginning(label)];
    for (Index t = start + 1; t < end - 1; ++t) open *= continuing(t, label, t == start + 1);
    return open * ending(end - 1, label, end == start + 2);
  }

  // Every span with at least this probability. A span only loses as it grows, so few are followed.
  void add_likely_spans(double least, std::vector<Span>& spans) const {
    for (Index start = 0; start < n_tokens_; ++start) {
      for (Index label = 0; label < tags_.n_labels; ++label) {
        if (double p = marginal(start, tags_.single(label)); p >= least) {
          spans.push_back({start, start + 1, label, p});
        }
        Index tag = tags_.beginning(label);
        double open = alpha(start)[tag];
        for (Index t = start + 1; t < n_tokens_ && open * beta(t - 1)[tag] >= least; ++t) {
          if (double p = open * ending(t, label, t == start + 1); p >= least) {
            spans.push_back({start, t + 1, label, p});
          }
          open *= continuing(t, label, t == start + 1);
          tag = tags_.inside(label);
        }
      }
    }
  }

  // Of the terms of a sum over closers or openers, one below this share of their total is left out.
  static double negligible(const Moves<double>& moves) { return 1e-8 * moves.least / moves.most; }

 private:
  double marginal(Index token, Index tag) const { return alpha(token)[tag] * beta(token)[tag]; }
  double continuing(Index t, Index label, bool is_second) const {
    const auto& moves = is_second ? moves_[t].begin_inside : moves_[t].inside_inside;
    return moves[label] * weights(t)[tags_.inside(label)];
  }
  double ending(Index t, Index label, bool is_second) const {
    const auto& moves = is_second ? moves_[t].begin_end : moves_[t].inside_end;
    return moves[label] * weights(t)[tags_.ending(label)] * beta(t)[tags_.ending(label)];
  }

  // w = exp((score - the token's best) / temperature), as the square of a float's exponential,
  // which reaches down to e^-160.
  void weigh(const Crf& crf, const Emissions& emissions) {
    const Index size = n_tokens_ * n_tags_;
    const auto half = static_cast<float>(0.5 / crf.temperature);
    scores_.resize(size);
    roots_.resize(padded(size));
    weights_.resize(size);
    shifts_ = 0;
    for (Index t = 0; t < n_tokens_; ++t) {
      float* scores = &scores_[t * n_tags_];
      std::copy_n(emissions[t], n_tags_, scores);
      for (Index tag = 0; t == 0 && tag < n_tags_; ++tag) scores[tag] += crf.start[tag];
      for (Index tag = 0; t == n_tokens_ - 1 && tag < n_tags_; ++tag) scores[tag] += crf.end[tag];
      float top = kernels_->largest(scores, n_tags_);
      for (Index tag = 0; tag < n_tags_; ++tag)
        roots_[t * n_tags_ + tag] = (scores[tag] - top) * half;
      shifts_ += top / crf.temperature;
    }
    kernels_->exp(roots_.data(), roots_.size());
    for (Index i = 0; i < size; ++i) {
      double root = roots_[i];
      weights_[i] = scores_[i] == kImpossible ? 0 : root * root;
    }
  }

  void forward() {
    alpha_.resize(weights_.size());
    totals_.resize(n_tokens_);
    for (Index t = 0; t < n_tokens_; ++t) {
      double* __restrict now = &alpha_[t * n_tags_];
      double* __restrict weights = &weights_[t * n_tags_];
      if (t) {
        const double* before = alpha(t - 1);
        const Moves<double>& m = moves_[t];
        kernels_->mix_rows(before, m.between.data(), tags_.n_closers(), negligible(m),
                           now + tags_.outside());
        for (Index l = 0; l < tags_.n_labels; ++l) {
          double begun = before[tags_.beginning(l)], inside = before[tags_.inside(l)];
          now[tags_.ending(l)] = begun * m.begin_end[l] + inside * m.inside_end[l];
          now[tags_.inside(l)] = begun * m.begin_inside[l] + inside * m.inside_inside[l];
        }
      } else {
        std::fill_n(now, n_tags_, 1.0);
      }
      totals_[t] = kernels_->weigh_and_rescale(now, weights, n_tags_);
    }
  }

  void backward() {
    beta_.resize(weights_.size());
    onward_.resize(n_tags_);
    std::fill_n(beta_.end() - n_tags_, n_tags_, 1.0);
    for (Index t = n_tokens_ - 1; t > 0; --t) {
      double* __restrict onward = onward_.data();
      double* __restrict before = &beta_[(t - 1) * n_tags_];
      const Moves<double>& m = moves_[t];
      for (Index tag = 0; tag < n_tags_; ++tag) onward[tag] = weights(t)[tag] * beta(t)[tag];
      kernels_->mix_rows(onward + tags_.outside(), m.reversed.data(), tags_.n_closers(),
                         negligible(m), before);
      for (Index l = 0; l < tags_.n_labels; ++l) {
        double ends = onward[tags_.ending(l)], goes_on = onward[tags_.inside(l)];
        before[tags_.beginning(l)] = ends * m.begin_end[l] + goes_on * m.begin_inside[l];
        before[tags_.inside(l)] = ends * m.inside_end[l] + goes_on * m.inside_inside[l];
      }
    }
  }

  const Kernels* kernels_ = nullptr;
  TagSet tags_{};
  Index n_tags_ = 0, n_tokens_ = 0;
  ChainMoves<double> moves_;
  std::vector<float> scores_, roots_;
  std::vector<double> weights_, alpha_, beta_;  // [tokens, tags]
  std::vector<double> totals_, onward_;
  double shifts_ = 0;
};

}  // namespace laminer
