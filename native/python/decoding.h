// The CRF, for models whose networks run elsewhere and for training.
#pragma once

#include "../decoding/decoder.h"
#include "../decoding/loss.h"
#include "conversions.h"

namespace laminer {

using Scores = Array<float, nb::ndim<2>>;

// Chains of these lengths, laid end to end in `scores` [tokens, scores]
inline std::vector<Emissions> chains_of(const Crf& crf, const Scores& scores,
                                        std::span<const Index> lengths) {
  const Index n_tags = crf.tags.size(), width = scores.shape(1);
  std::vector<Emissions> chains;
  Index left = scores.shape(0);
  for (const float* first = scores.data(); Index length : lengths) {
    if (length < 1 || length > left) throw std::invalid_argument("a chain has a wrong length");
    chains.push_back({first, length, width, width > n_tags});
    first += length * width;
    left -= length;
  }
  if (left || (width != n_tags && width != n_tags * (1 + n_tags))) {
    throw std::invalid_argument("the scores do not fit the chains or the tags");
  }
  return chains;
}

inline nb::tuple decode(const Crf& crf, const Kernels& kernels, const Scores& scores,
                        const Array<Index>& lengths, double min_score) {
  std::vector<Index> starts, ends, labels;
  std::vector<double> probabilities;
  {
    nb::gil_scoped_release unlocked;
    Decoder decoder(kernels);
    for (Index offset = 0; const Emissions& chain : chains_of(crf, scores, numbers_of(lengths))) {
      for (const Span& span : decoder.decode(crf, chain, min_score)) {
        starts.push_back(offset + span.start);
        ends.push_back(offset + span.end);
        labels.push_back(span.label);
        probabilities.push_back(span.score);
      }
      offset += chain.n_tokens;
    }
  }
  return nb::make_tuple(to_numpy(starts), to_numpy(ends), to_numpy(labels),
                        to_numpy(probabilities));
}

inline nb::tuple loss(const Crf& crf, const Kernels& kernels, const Scores& scores,
                      const Array<bool>& allowed, const Array<Index>& lengths, float cost) {
  if (allowed.size() != scores.size() || Index(scores.shape(1)) != crf.tags.size()) {
    throw std::invalid_argument("the allowed tags do not fit the scores");
  }
  CrfLoss sum(kernels, crf);
  std::vector<float> by_score(scores.size());
  {
    nb::gil_scoped_release unlocked;
    for (const Emissions& chain : chains_of(crf, scores, numbers_of(lengths))) {
      Index offset = chain.first - scores.data();
      sum.add_chain(chain, allowed.data() + offset, cost, &by_score[offset]);
    }
  }
  return nb::make_tuple(sum.loss, to_numpy(std::move(by_score)), to_numpy(sum.by_move),
                        to_numpy(sum.by_start), to_numpy(sum.by_end));
}

inline void bind_decoding(nb::module_& module) {
  nb::class_<Crf>(module, "Crf")
      .def("__init__",
           [](Crf* self, const Array<float>& transitions, const Array<float>& start,
              const Array<float>& end, double temperature) {
             new (self)
                 Crf(numbers_of(transitions), numbers_of(start), numbers_of(end), temperature);
           })
      .def("decode", decode)
      .def("loss", loss);
}

}  // namespace laminer
