// Where a token ends. This is the regular expression of laminer/text/tokens.py, written out.
#pragma once

#include <set>
#include <vector>

#include "unicode.h"

namespace laminer {

// `TokenizerSettings`, with the joiners' look-alikes and every spelling of each abbreviation
struct TokenRule {
  std::u32string word_joiners, digit_joiners, prefixes;
  std::set<std::u32string, std::less<>> abbreviations;
  bool clitics = false, initials = false, links = false, repeats = false, characters = false;
  bool restore_words = false, separate_items = false, punctuation_entities = true;
};

// Each private method takes the index where its pattern should start, and returns the index after
// the match, or 0 if there is none.
class TokenMatcher {
 public:
  TokenMatcher(const TokenRule& rule, Characters text) : rule_(rule), text_(text) {
    for (const auto& spelling : rule.abbreviations) {
      longest_abbreviation_ = std::max(longest_abbreviation_, static_cast<Index>(spelling.size()));
    }
  }

  // `at` is not white space. 0 if no token starts there.
  Index token_end(Index at) const {
    if (rule_.characters) return symbol(at);
    Index end = plain(at);
    if (!end && rule_.links) end = link(at);
    if (!end && rule_.clitics) end = contraction_part(at);
    if (!end) end = prefixed(at);
    if (!end) end = word(at);
    if (!end && rule_.repeats) end = repeat(at);
    return end ? end : symbol(at);
  }

 private:
  static constexpr Text kApostrophes = U"'\u2019\u02bc";
  static constexpr unsigned kGoesOn = kLetter | kNumber | kMark;

  Index plain(Index at) const {
    Index end = at;
    while (is_ascii_letter(text_[end])) ++end;
    if (text_[end] == ' ') return end;
    if (text_[end] == ',' && text_[end + 1] == ' ') return end == at ? at + 1 : end;
    return 0;
  }

  Index link(Index at) const {
    Index first = 0;
    for (Text scheme : {U"http://", U"https://", U"www."}) {
      if (text_[at] == scheme[0] && text_.has(at, scheme)) first = at + scheme.size();
    }
    if (!first) return 0;
    auto fits = [&](Index i) {
      return text_[i] >= '!' && text_[i] <= '~' && !text_.is_any(i, U"\"()<>[\\]^`{|}");
    };
    Index end = first;
    while (end < first + 2000 && fits(end)) ++end;
    while (end > first && !text_.is(end - 1, kWordLike) && text_[end - 1] != '/') --end;
    return end > first ? end : 0;
  }

  // n't, the verb before it, or a clitic such as 's
  Index contraction_part(Index at) const {
    if (Index end = negation(at)) return end;
    Index end = at;
    while (end < at + 6 && is_ascii_letter(text_[end])) ++end;
    for (; end > at; --end) {
      if (negation(end)) return end;
    }
    return text_.is(at - 1, kWordLike) || text_[at - 1] == '.' ? clitic(at) : 0;
  }

  char32_t folded(Index at) const { return text_[at] == U'\u017f' ? 's' : ascii_lower(text_[at]); }

  Index negation(Index at) const {
    bool fits = folded(at) == 'n' && text_.is_any(at + 1, kApostrophes) && folded(at + 2) == 't';
    return fits && !text_.is(at + 3, kGoesOn) ? at + 3 : 0;
  }

  Index clitic(Index at) const {
    if (!text_.is_any(at, kApostrophes)) return 0;
    for (Text ending : {U"s", U"re", U"ve", U"ll", U"d", U"m"}) {
      Index end = at + 1 + ending.size();
      bool fits = folded(at + 1) == ending.front() && folded(end - 1) == ending.back();
      if (fits && !text_.is(end, kGoesOn)) return end;
    }
    return 0;
  }

  Index prefixed(Index at) const {
    bool fits = text_.is_any(at, rule_.prefixes) && !text_.is(at - 1, kWordLike);
    return fits && text_.is(at + 1, kWordLike) ? text_.skip(at + 1, kWordLike) : 0;
  }

  Index word(Index at) const {
    Index end = run(at);
    if (!end) return 0;
    for (int joints = 0; joints < 30 && text_.is(end + 1, kInWord) && joins(end); ++joints) {
      end = run(end + 1);
    }
    return end + (text_[end] == '.' && text_[end + 1] != '.' && ends_abbreviation(end));
  }

  // Marks and invisible characters, such as a soft hyphen, never end a word.
  Index run(Index at) const {
    Index end = text_.skip(at, kInWord);
    if (end == at) return 0;
    for (int parts = 0; parts < 99; ++parts) {
      Index next = text_.skip(end, kMark);
      if (next == end) {
        while (text_.is(next, kFormat) && text_[next] != U'\u200b') ++next;
        if (next == end || !text_.is(next, kInWord)) break;
      }
      end = text_.skip(next, kInWord);
    }
    return end;
  }

  bool joins(Index at) const {
    if (text_.is(at - 1, kDigit) && text_.is(at + 1, kDigit)) {
      return text_.is_any(at, rule_.digit_joiners);
    }
    if (!text_.is_any(at, rule_.word_joiners) || text_[at] == '\n') return false;
    bool lacks_space =  // as in "Oslo.Then"
        text_[at] == '.' && text_.is(at + 1, kUpper) && text_.is(text_.base_before(at), kLower);
    return !lacks_space && !(rule_.clitics && clitic(at));
  }

  bool ends_abbreviation(Index stop) const {
    auto can_start = [&](Index at) {
      return !text_.is(at - 1, kWordLike) && !text_.is_any(at - 1, U"'\u2019\u02bc&-");
    };
    if (Index letter = text_.base_before(stop); rule_.initials && text_.is(letter, kLetter)) {
      if (text_.is(letter, kUpper) && can_start(letter)) return true;
      for (int stops = 0; stops < 5 && text_[letter - 1] == '.'; ++stops) {  // as in e.g.
        letter = text_.base_before(letter - 1);
        if (!text_.is(letter, kLetter)) break;
        if (can_start(letter)) return true;
      }
    }
    for (Index at = stop; at >= std::max<Index>(stop - longest_abbreviation_, 0); --at) {
      if (can_start(at) && rule_.abbreviations.contains(text_.part(at, stop))) return true;
    }
    return false;
  }

  Index repeat(Index at) const {
    Index end = at;
    while (text_.is_any(at, U".-") && text_[end] == text_[at]) ++end;
    return end > at + 1 ? end : 0;
  }

  // One visible character with all that modifies it: marks, skin tones, joined emoji, a flag's pair
  Index symbol(Index at) const {
    auto is_regional = [&](Index i) { return text_[i] >= 0x1f1e6 && text_[i] <= 0x1f1ff; };
    if (is_regional(at) && is_regional(at + 1)) return at + 2;
    if (text_.is(at, kFormat | kControl)) return 0;
    Index end = at + 1;
    for (int parts = 0; parts < 30; ++parts) {
      if (text_.is(end, kMark | kSkinTone)) {
        end += 1;
      } else if (text_[end] == U'\u200d' && text_.is(end + 1, kPictograph)) {
        end += 2;
      } else {
        break;
      }
    }
    return end;
  }

  const TokenRule& rule_;
  Characters text_;
  Index longest_abbreviation_ = -1;
};

}  // namespace laminer
