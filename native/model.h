// A stored model of the `fast` family, ready to tag. Any number of threads may share one.
#pragma once

#include "decoding/crf.h"
#include "network/bilstm.h"
#include "network/document_memory.h"
#include "network/word_encoder.h"
#include "words/lexicon.h"

namespace laminer {

struct Tokenizer {
  Tokens split(Text text) const { return Tokens(text, rule, *references); }

  TokenRule rule;
  const References* references;
};

struct WindowSettings {
  Index row_tokens, passage_tokens, passage_sentences;  // 0 sentences means any number
};

// What the core asks of the program around it. Either method may throw, which ends the tagging.
class Host {
 public:
  virtual ~Host() = default;
  virtual std::vector<WordFeatures> describe(std::span<const Text> words) = 0;
  virtual void check_interrupt() = 0;
};

class Model {
 public:
  Model(const Kernels& kernels, const Weights& stored, Tokenizer tokenizer, Vocabulary vocabulary,
        std::optional<Lexicon> lexicon, WindowSettings windows, double temperature,
        size_t cache_bytes)
      : kernels(kernels),
        tokenizer(std::move(tokenizer)),
        lexicon(std::move(lexicon)),
        windows(checked(windows)),
        crfs(crfs_of(stored, temperature)),
        encoder(stored),
        lstm(stored, encoder.width(), this->lexicon ? this->lexicon->width() : 0),
        memory(stored, 2 * lstm.n_units(), lstm.state_scale(), crfs.size(), crfs[0].tags.size()),
        vocabulary_(std::move(vocabulary)),
        cache_(cache_bytes / (kBytesBesideGates + sizeof(int16_t) * lstm.n_gates())) {}

  WordCache::Found words(std::span<const Text> texts, Host& host) const {
    return cache_.find(texts, [&](auto& added, WordBlock& block) { encode(added, block, host); });
  }

  const Kernels& kernels;
  const Tokenizer tokenizer;
  const std::optional<Lexicon> lexicon;
  const WindowSettings windows;
  const std::vector<Crf> crfs;  // one for each layer of nesting
  const WordEncoder encoder;
  const BiLstm lstm;
  const DocumentMemory memory;

 private:
  static constexpr size_t kEncodedAtOnce = 48, kBytesBesideGates = 400;

  static WindowSettings checked(WindowSettings w) {
    if (std::min({w.row_tokens, w.passage_tokens, w.passage_sentences + 1}) < 1 ||
        std::max({w.row_tokens, w.passage_tokens, w.passage_sentences}) > INT32_MAX) {
      throw std::invalid_argument("a window has an impossible size");
    }
    return w;
  }

  static std::vector<Crf> crfs_of(const Weights& stored, double temperature) {
    size_t n_layers = stored.size("crf.start", 0), n = stored.size("crf.start", 1);
    auto moves = stored.take("crf.transitions", {n_layers, n, n});
    auto start = stored.take("crf.start", {n_layers, n}),
         end = stored.take("crf.end", {n_layers, n});
    std::vector<Crf> crfs;
    for (size_t layer = 0; layer < n_layers; ++layer) {
      crfs.emplace_back(moves.subspan(layer * n * n, n * n), start.subspan(layer * n, n),
                        end.subspan(layer * n, n), temperature);
    }
    return crfs;
  }

  void encode(std::span<const Text> texts, WordBlock& block, Host& host) const {
    std::vector<Text> unusual;
    for (Text text : texts) {
      if (!vocabulary_.can_describe(text)) unusual.push_back(text);
    }
    std::vector<WordFeatures> described, features(std::min(kEncodedAtOnce, texts.size()));
    if (!unusual.empty()) described = host.describe(unusual);
    size_t n_taken = 0;

    WordEncoder::Scratch scratch;
    Buffer<float> gates;
    const size_t n_gates = lstm.n_gates();
    block.gates.resize(texts.size() * n_gates);
    block.words.reserve(texts.size());
    block.phrase_keys.reserve(lexicon ? texts.size() : 0);  // so that they never move
    for (size_t first = 0; first < texts.size(); first += kEncodedAtOnce) {
      const size_t n = std::min(kEncodedAtOnce, texts.size() - first);
      for (size_t w = 0; w < n; ++w) {
        if (vocabulary_.can_describe(texts[first + w])) {
          vocabulary_.describe(texts[first + w], features[w]);
        } else {
          features[w] = std::move(described.at(n_taken++));
        }
      }
      encoder.encode(kernels, std::span(features).first(n), scratch);
      scratch.rounded.multiply(kernels, lstm.from_word(), gates);
      for (size_t w = 0; w < n; ++w) {
        int16_t* own = &block.gates[(first + w) * n_gates];
        float step = kernels.quantize(&gates[w * n_gates], n_gates, kNoFloor, own);
        auto* key = lexicon ? &block.phrase_keys.emplace_back(features[w].phrase_key) : nullptr;
        block.words.push_back({hash_of(features[w].memory_key), own, step, key});
      }
    }
  }

  const Vocabulary vocabulary_;
  mutable WordCache cache_;
};

}  // namespace laminer
