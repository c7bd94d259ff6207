// From texts to entities, as in laminer/tagging/recognizers/neural.py.
#pragma once

#include <chrono>

#include "batch.h"
#include "decoding/chains.h"
#include "decoding/decoder.h"

namespace laminer {

struct Document {
  std::u32string text;
  std::optional<Sentences> sentences;  // its tokens, if they are given
};

// One call's work, in one thread
class Tagging {
 public:
  Tagging(const Model& model, Host& host, double min_score)
      : model_(model), host_(host), min_score_(min_score), batch_(model), decoder_(model.kernels) {}

  // Each document's spans, with offsets in its text
  std::vector<std::vector<Span>> tag(std::span<const Document> documents) {
    std::vector<std::vector<Span>> found(documents.size());
    for (size_t number = 0; number < documents.size(); ++number) {
      const auto& [text, sentences] = documents[number];
      auto tokens = std::make_shared<const Tokens>(sentences ? Tokens(text, *sentences)
                                                             : model_.tokenizer.split(text));
      Outline whole{tokens->size(), tokens->sentence_starts, tokens->block_starts};
      const WindowSettings& sizes = model_.windows;
      for (Window window : whole.windows(sizes.passage_tokens, sizes.passage_sentences)) {
        batch_.add(*tokens, window);
        pieces_.push_back({&documents[number], tokens, window, &found[number]});
        if (batch_.n_tokens() >= kBatchTokens) finish_batch();
      }
    }
    finish_batch();
    return found;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Index kBatchTokens = 4096;
  static constexpr std::chrono::milliseconds kBetweenChecks{100};

  struct Piece {
    const Document* document;
    std::shared_ptr<const Tokens> tokens;
    Window window;
    std::vector<Span>* found;
  };

  void finish_batch() {
    batch_.read(host_);
    for (size_t number = 0; number < pieces_.size(); ++number) {
      batch_.add_emissions(number, emissions_);
      decode(pieces_[number]);
    }
    if (Clock::now() - checked_ > kBetweenChecks) {
      host_.check_interrupt();
      checked_ = Clock::now();
    }
    batch_.clear();
    pieces_.clear();
  }

  // The chains that a passage completes. The emissions of one that goes on are kept for the next.
  void decode(const Piece& piece) {
    const TagSet tags = model_.crfs[0].tags;
    const Index n_scores = model_.memory.n_scores(), stride = n_scores * model_.crfs.size();
    const Index n_tokens = std::ssize(emissions_) / stride, first = piece.window.end - n_tokens;
    std::vector<Emissions> layers;
    for (size_t layer = 0; layer < model_.crfs.size(); ++layer) {
      layers.push_back({&emissions_[layer * n_scores], n_tokens, stride, n_scores > tags.size()});
    }
    auto blocks = starts_within(piece.tokens->block_starts, first, piece.window.end);
    std::vector<Window> chains = cut_chains(layers, tags, blocks, lead_);
    Window held{n_tokens, n_tokens, n_tokens, n_tokens};
    if (piece.window.end < piece.tokens->size()) {
      held = chains.back();
      chains.pop_back();
    }
    for (Window chain : chains) {
      for (size_t layer = 0; layer < layers.size(); ++layer) {
        Emissions own = layers[layer];
        own.first = own[chain.read_start];
        own.n_tokens = chain.read_end - chain.read_start;
        for (const Span& span : decoder_.decode(model_.crfs[layer], own, min_score_)) {
          Index start = chain.read_start + span.start, end = chain.read_start + span.end;
          if (start < chain.start || start >= chain.end) continue;
          keep(piece, {first + start, first + end, span.label, span.score});
        }
      }
    }
    emissions_.erase(emissions_.begin(), emissions_.begin() + held.read_start * stride);
    lead_ = held.start - held.read_start;
  }

  void keep(const Piece& piece, Span span) const {
    Index start = piece.tokens->start(span.start), end = piece.tokens->end(span.end - 1);
    bool may_be_punctuation =
        model_.tokenizer.rule.punctuation_entities || piece.document->sentences;
    if (may_be_punctuation ||
        Characters(Text(piece.document->text).substr(0, end)).skip(start, kPunctuation) < end) {
      piece.found->push_back({start, end, span.label, std::nearbyint(span.score * 1e6) / 1e6});
    }
  }

  const Model& model_;
  Host& host_;
  double min_score_;
  Batch batch_;
  Decoder decoder_;
  std::vector<Piece> pieces_;
  Buffer<float> emissions_;  // [tokens, layers, scores], up to the end of the latest passage
  Index lead_ = 0;           // how many of those tokens are only context
  Clock::time_point checked_ = Clock::now();
};

}  // namespace laminer
