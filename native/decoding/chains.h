// Where the CRF's chains end, as in laminer/decoding/chains.py.
#pragma once

#include "../text/windows.h"
#include "crf.h"

namespace laminer {

// The token in [first, stop) before which the network is most confident that no entity goes on
inline Index safest_cut(std::span<const Emissions> layers, TagSet tags, Index first, Index stop) {
  auto lead = [&](const float* scores, Index favoured) {
    float inside = kImpossible, outside = kImpossible;
    for (Index tag = 0; tag < tags.size(); ++tag) {
      float& top = tag >= favoured && tag < favoured + tags.n_closers() ? inside : outside;
      top = std::max(top, scores[tag]);
    }
    return inside - outside;
  };
  Index cut = first + 1;
  float best = kImpossible;
  for (Index t = first + 1; t < stop; ++t) {
    float confidence = -kImpossible;
    for (const Emissions& layer : layers) {
      confidence = std::min(confidence, lead(layer[t - 1], 0) + lead(layer[t], tags.outside()));
    }
    if (confidence > best) cut = t, best = confidence;
  }
  return cut;
}

// A chain for each block, or several for a long one. The first `lead` tokens are only context.
inline std::vector<Window> cut_chains(std::span<const Emissions> layers, TagSet tags,
                                      const std::vector<Index>& block_starts, Index lead) {
  constexpr Index kMaxChain = 512, kOverlap = 16;
  std::vector<Window> chains;
  for (size_t block = 0; block < block_starts.size(); ++block) {
    Index first = block_starts[block], start = std::max(first, lead);
    Index end = block + 1 < block_starts.size() ? block_starts[block + 1] : layers[0].n_tokens;
    while (end - start > kMaxChain) {
      Index cut = safest_cut(layers, tags, start + kMaxChain / 2, start + kMaxChain - kOverlap);
      chains.push_back({std::max(start - kOverlap, first), start, cut, cut + kOverlap});
      start = cut;
    }
    chains.push_back({std::max(start - kOverlap, first), start, end, end});
  }
  return chains;
}

}  // namespace laminer
