// What a page's layout or markup did to a text, as in laminer/text/layout.py.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "unicode.h"

namespace laminer {

// HTML's character references: those by name that stand for one character, and the numbers below
// 160, which HTML reads in its own way. A number that stands for nothing has an empty text.
struct References {
  std::map<std::u32string, char32_t, std::less<>> named;
  std::vector<std::u32string> low_numbers;
};

// A text as it was meant to be read: `&amp;` as `&`, and a word hyphenated at a line end as one
class Restored {
 public:
  Restored(Characters given, const References& references) {
    Index copied = 0;
    for (Index at = 0; at < given.size(); ++at) {
      char32_t c = given[at];
      if (c != '&' && c != '-' && c != U'\u2010' && c != U'\u00ad') continue;
      auto [end, meant] = c == '&' ? reference(given, at, references) : hyphenation(given, at);
      if (!end) continue;
      text.append(given.part(copied, at));
      if (meant) text.push_back(*meant);
      copied = end;
      places_.push_back(static_cast<Index>(text.size()));
      shifts_.push_back(end - places_.back());
      at = end - 1;
    }
    if (has_changed()) text.append(given.part(copied, given.size()));
  }

  bool has_changed() const { return !places_.empty(); }
  Index original(Index offset) const {
    return offset + shifts_[std::ranges::upper_bound(places_, offset) - places_.begin()];
  }

  std::u32string text;  // empty if nothing has changed

 private:
  struct Replacement {
    Index end = 0;  // 0 if there is none
    std::optional<char32_t> meant;
  };

  static Replacement reference(Characters text, Index at, const References& references) {
    if (text[at + 1] == '#') return numbered(text, at + 2, references);
    Index end = at + 1;
    while (end <= at + 32 && (is_ascii_letter(text[end]) || is_ascii_digit(text[end]))) ++end;
    if (text[end] != ';') return {};
    auto found = references.named.find(text.part(at + 1, end));
    return found == references.named.end() ? Replacement{} : Replacement{end + 1, found->second};
  }

  static Replacement numbered(Characters text, Index first, const References& references) {
    bool is_hex = ascii_lower(text[first]) == 'x';
    Text digits = is_hex ? U"0123456789abcdef" : U"0123456789";
    first += is_hex;
    Index end = first;
    size_t code = 0, digit = 0;
    while (end < first + 7 - is_hex &&
           (digit = digits.find(ascii_lower(text[end]))) != Text::npos) {
      code = code * digits.size() + digit;
      ++end;
    }
    if (end == first || text[end] != ';') return {};
    if (code < references.low_numbers.size()) {
      Text meant = references.low_numbers[code];
      return meant.empty() ? Replacement{} : Replacement{end + 1, meant[0]};
    }
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {end + 1, U'\ufffd'};
    bool is_no_character = (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
    return is_no_character ? Replacement{} : Replacement{end + 1, static_cast<char32_t>(code)};
  }

  static Replacement hyphenation(Characters text, Index at) {
    Index line_feed = at + 1 + (text[at + 1] == '\r');
    if (text[line_feed] != '\n') return {};
    Index last = text.base_before(at), end = line_feed + 1;
    while (end <= line_feed + 80 && text.is_any(end, U" \t")) ++end;
    bool follows_word = text.is(last, kLower) && text.is(text.base_before(last), kLetter);
    return follows_word && text.is(end, kLower) ? Replacement{end, {}} : Replacement{};
  }

  std::vector<Index> places_;     // in `text`, the end of each replacement
  std::vector<Index> shifts_{0};  // what to add before the first, and from each of those places on
};

// The offsets of line breaks and of tabs. CR LF is one line break.
struct Separators {
  explicit Separators(Characters text) {
    for (Index at = 0; at < text.size(); ++at) {
      char32_t c = text[at];
      if (c > '\r' && c < 0x85) continue;
      if (c == '\t') tabs.push_back(at);
      if ((c >= '\n' && c <= '\r') || c == 0x85 || c == 0x2028 || c == 0x2029) {
        line_breaks.push_back(at);
        at += c == '\r' && text[at + 1] == '\n';
      }
    }
  }

  std::vector<Index> line_breaks, tabs;
};

// The number of words in a line that holds only a name, or else 0. A name is up to five
// capitalised words, with up to two particles such as "van" before each later one.
inline int words_of_name(Characters line) {
  auto capitalised = [&](Index at) -> Index {
    if (!line.is(at, kUpper)) return 0;
    while (line.is(at, kLetter | kMark) || line.is_any(at, U"'\u2019&.-")) ++at;
    return at;
  };
  auto particle = [&](Index at) -> Index {
    Index end = line[at] == '&' ? at + 1 : line.skip(at, kLower);
    return end > at && end <= at + 3 && line[end] == ' ' ? end + 1 : 0;
  };
  Index end = line.size() <= 40 ? capitalised(line.skip(0, kSpace)) : 0;
  if (!end) return 0;
  int n_words = 1;
  for (int later = 0; later < 4 && line[end] == ' '; ++later) {
    Index next = end + 1;
    int n_particles = 0;
    for (; n_particles < 2 && particle(next); ++n_particles) next = particle(next);
    if (!capitalised(next)) break;
    end = capitalised(next);
    n_words += 1 + n_particles;
  }
  return line.skip(end, kSpace) == line.size() ? n_words : 0;
}

// The offsets of tabs between cells, and of line breaks in and around a list of names
inline std::vector<Index> item_boundaries(Characters text, const Separators& separators) {
  std::vector<Index> boundaries, run;  // `run` holds the starts of consecutive lines of names
  for (Index tab : separators.tabs) {
    Index before = tab - 1;
    while (before >= tab - 80 && text[before] == ' ') --before;
    if (before >= 0 && !text.is(before, kSpace)) boundaries.push_back(tab);
  }
  const auto& breaks = separators.line_breaks;
  bool are_full_names = true;
  for (size_t line = 0; line <= breaks.size(); ++line) {
    bool is_last = line == breaks.size();
    Index start = line ? breaks[line - 1] : 0, end = is_last ? text.size() : breaks[line];
    int n_words = words_of_name(Characters(text.part(start, end)));
    if (n_words) {
      run.push_back(start);
      are_full_names &= n_words == 2 || n_words == 3;
    }
    if (n_words && !is_last) continue;
    if (run.size() > 2) {
      // The lines around a list may be items that are too long or odd to be seen as names.
      boundaries.insert(boundaries.end(), run.begin(), run.end());
      if (!n_words) boundaries.push_back(start);
    } else if (run.size() == 2 && are_full_names) {
      // Any other two lines may be one wrapped name or heading.
      boundaries.push_back(run[1]);
    }
    run.clear();
    are_full_names = true;
  }
  return boundaries;
}

}  // namespace laminer
