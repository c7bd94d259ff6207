// A document's tokens, sentences and blocks, as in laminer/text/tokens.py and sentences.py.
#pragma once

#include <stdexcept>

#include "layout.h"
#include "token_rule.h"

namespace laminer {

// The white space before a token. Text that came as tokens has none to speak of.
enum Spacing : uint8_t { kUnknownSpace, kNoSpace, kOneSpace, kLineBreak, kSpacings };

using Sentences = std::vector<std::vector<std::pair<Index, Index>>>;

class Tokens {
 public:
  // Both constructors keep a view of `text`.
  Tokens(Text text, const TokenRule& rule, const References& references) : text_(text) {
    if (rule.restore_words) restored_.emplace(Characters(text), references);
    if (restored_ && !restored_->has_changed()) restored_.reset();
    Characters characters(read_text());
    TokenMatcher matcher(rule, characters);
    for (Index at = 0; (at = characters.skip(at, kSpace)) < characters.size();) {
      Index end = matcher.token_end(at);
      if (end) add(at, end, !ends_.empty() && ends_.back() == at ? kNoSpace : kOneSpace);
      at = std::max(end, at + 1);
    }
    if (size()) find_boundaries(characters, rule.separate_items);
  }

  Tokens(Text text, const Sentences& sentences) : text_(text) {
    for (const auto& sentence : sentences) {
      if (!sentence.empty()) sentence_starts.push_back(size());
      for (auto [start, end] : sentence) {
        if (start < (size() ? ends_.back() : 0) || start >= end || end > std::ssize(text)) {
          throw std::invalid_argument("a token is empty, out of order or outside the text");
        }
        add(start, end, kUnknownSpace);
      }
    }
    block_starts = sentence_starts;
  }

  Index size() const { return std::ssize(starts_); }
  Text word(Index token) const {
    return read_text().substr(starts_[token], ends_[token] - starts_[token]);
  }
  // Offsets in the text as it was given
  Index start(Index token) const { return original(starts_[token]); }
  Index end(Index token) const { return original(ends_[token]); }

  std::vector<Spacing> spacing;
  std::vector<Index> sentence_starts;  // given or guessed
  std::vector<Index> block_starts;     // those that no entity crosses

 private:
  Text read_text() const { return restored_ ? restored_->text : text_; }
  Index original(Index offset) const { return restored_ ? restored_->original(offset) : offset; }
  Index first_from(Index offset) const {
    return std::ranges::lower_bound(starts_, offset) - starts_.begin();
  }

  void add(Index start, Index end, Spacing before) {
    if (end > INT32_MAX) throw std::length_error("the text is too long");
    starts_.push_back(static_cast<int32_t>(start));
    ends_.push_back(static_cast<int32_t>(end));
    spacing.push_back(before);
  }

  void find_boundaries(Characters text, bool separate_items) {
    enum : uint8_t { kSentence = 1, kBlock = 3 };
    std::vector<uint8_t> opens(size() + 1);
    Separators separators(text);
    opens[0] = kBlock;
    spacing[0] = kLineBreak;
    for (Index offset : separators.line_breaks) {
      Index token = first_from(offset);
      if (token == size()) break;
      // One line break may only wrap a line; a blank line ends a paragraph.
      if (spacing[token] == kLineBreak) opens[token] = kBlock;
      spacing[token] = kLineBreak;
    }
    if (separate_items) {
      for (Index offset : item_boundaries(text, separators)) opens[first_from(offset)] = kBlock;
    }
    for (Index token = 0; token < size(); ++token) {
      if (Index end = sentence_end(text, starts_[token])) opens[first_from(end)] |= kSentence;
      if (opens[token]) sentence_starts.push_back(token);
      if (opens[token] == kBlock) block_starts.push_back(token);
    }
  }

  // If the character at `stop` seems to end a sentence, the index after its closers; otherwise 0.
  static Index sentence_end(Characters text, Index stop) {
    if (!text.is(stop, kStop) && text[stop] != U'\u2026') return 0;
    Index end = stop + 1;
    while (end < stop + 5 && text.is(end, kCloser)) ++end;
    if (text.is_any(stop, U"\u3002\uff01\uff1f") && !text.is(end, kStop)) return end;
    Index next = text.skip(end, kSpace);
    return next > end && next < text.size() && !text.is(next, kLower | kStop) ? end : 0;
  }

  Text text_;
  std::optional<Restored> restored_;
  std::vector<int32_t> starts_, ends_;  // in the text as it is read
};

}  // namespace laminer
