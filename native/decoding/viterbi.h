// The best legal path of a chain.
#pragma once

#include "crf.h"

namespace laminer {

class Viterbi {
 public:
  // Valid until the next call. Whatever the scores, even NaN, the path is legal.
  const std::vector<Index>& best_path(const Crf& crf, const Emissions& emissions) {
    const TagSet tags = crf.tags;
    const Index n_tags = tags.size(), n_tokens = emissions.n_tokens;
    crf.move_scores(emissions, moves_);
    best_.resize(n_tokens * n_tags);
    for (Index t = 0; t < n_tokens; ++t) {
      float* now = &best_[t * n_tags];
      if (t) {
        advance(tags, now - n_tags, moves_[t], now);
      } else {
        std::ranges::copy(crf.start, now);
      }
      for (Index tag = 0; tag < n_tags; ++tag) now[tag] += emissions[t][tag];
    }

    path_.resize(n_tokens);
    path_.back() = best_closer(tags, &best_[(n_tokens - 1) * n_tags], crf.end.data());
    for (Index t = n_tokens - 1; t > 0; --t) {
      const float* before = &best_[(t - 1) * n_tags];
      const Moves<float>& moves = moves_[t];
      if (Index tag = path_[t]; tags.opens(tag)) {
        const float* into = &moves.reversed[(tag - tags.outside()) * tags.n_closers()];
        path_[t - 1] = best_closer(tags, before, into);
      } else {
        Index label = tags.label_of(tag), begun = tags.beginning(label),
              inside = tags.inside(label);
        bool ends = tags.closes(tag);
        float from_begin = before[begun] + (ends ? moves.begin_end : moves.begin_inside)[label];
        float from_inside = before[inside] + (ends ? moves.inside_end : moves.inside_inside)[label];
        path_[t - 1] = t > 1 && from_inside > from_begin ? inside : begun;
      }
    }
    if (!tags.opens(path_[0])) path_[0] = tags.outside();
    return path_;
  }

 private:
  // The best scores on arrival at each tag, less the best closer's, which keeps them small
  static void advance(TagSet tags, const float* __restrict before, const Moves<float>& moves,
                      float* __restrict now) {
    const Index n = tags.n_closers();
    float top = kImpossible;
    for (Index from = 0; from < n; ++from) top = std::max(top, before[from]);
    float* opened = now + tags.outside();
    std::fill_n(opened, n, kImpossible);
    for (Index from = 0; from < n; ++from) {
      // Most closers are so far behind that no move can make up for it.
      float behind = before[from] - top;
      if (behind < moves.least - moves.most) continue;
      const float* row = &moves.between[from * n];
      for (Index to = 0; to < n; ++to) opened[to] = std::max(opened[to], behind + row[to]);
    }
    for (Index l = 0; l < tags.n_labels; ++l) {
      float begun = before[tags.beginning(l)] - top, inside = before[tags.inside(l)] - top;
      now[tags.ending(l)] = std::max(begun + moves.begin_end[l], inside + moves.inside_end[l]);
      now[tags.inside(l)] =
          std::max(begun + moves.begin_inside[l], inside + moves.inside_inside[l]);
    }
  }

  static Index best_closer(TagSet tags, const float* scores, const float* added) {
    Index best = 0;
    float top = kImpossible;
    for (Index tag = 0; tag < tags.n_closers(); ++tag) {
      if (float score = scores[tag] + added[tag]; score > top) best = tag, top = score;
    }
    return best;
  }

  ChainMoves<float> moves_;
  std::vector<float> best_;  // [tokens, tags]
  std::vector<Index> path_;
};

}  // namespace laminer
