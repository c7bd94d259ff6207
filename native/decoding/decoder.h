// From emissions to spans with their probabilities, as in laminer/decoding/.
#pragma once

#include "../text/windows.h"
#include "forward_backward.h"
#include "viterbi.h"

namespace laminer {

// It keeps its buffers between chains, so each thread needs its own.
class Decoder {
 public:
  explicit Decoder(const Kernels& kernels) : kernels_(kernels) {}

  // The best path's spans or, given a `min_score`, all that reach it. Valid until the next call.
  const std::vector<Span>& decode(const Crf& crf, const Emissions& emissions, double min_score) {
    constexpr double kLeastScore = 1e-4;  // bounds the number of spans
    spans_.clear();
    if (min_score > 0) {
      sums_.run(kernels_, crf, emissions);
      // Scores are shown rounded, and one that is shown as the threshold should pass it.
      sums_.add_likely_spans(std::max(min_score - 5e-7, kLeastScore), spans_);
    } else {
      add_best_spans(crf, emissions);
    }
    for (Span& span : spans_) {
      if (!std::isfinite(span.score)) throw std::range_error("its scores overflow");
      span.score = std::min(span.score, 1.0);
    }
    return spans_;
  }

 private:
  void add_best_spans(const Crf& crf, const Emissions& emissions) {
    const std::vector<Index>& path = viterbi_.best_path(crf, emissions);
    for (Index t = 0, start = 0; t < emissions.n_tokens; ++t) {
      if (path[t] == crf.tags.outside()) continue;
      if (crf.tags.opens(path[t])) start = t;
      if (crf.tags.closes(path[t])) spans_.push_back({start, t + 1, crf.tags.label_of(path[t]), 0});
    }
    if (!spans_.empty()) sums_.run(kernels_, crf, emissions);
    for (Span& span : spans_) span.score = sums_.of_span(span.start, span.end, span.label);
  }

  const Kernels& kernels_;
  Viterbi viterbi_;
  ForwardBackward sums_;
  std::vector<Span> spans_;
};

}  // namespace laminer
