// The classes of characters that the tokenizer asks about, from a pinned table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

namespace laminer {

using Text = std::u32string_view;  // code points, lone surrogates among them
using Index = int64_t;

// In the order of scripts/build_unicode_table.py
enum Class : uint16_t {
  kLetter = 1 << 0,
  kNumber = 1 << 1,
  kMark = 1 << 2,
  kUpper = 1 << 3,
  kLower = 1 << 4,
  kFormat = 1 << 5,
  kControl = 1 << 6,
  kSpace = 1 << 7,
  kWordLike = 1 << 8,  // \w
  kDigit = 1 << 9,
  kInWord = 1 << 10,  // a letter or number of a script that puts spaces between words
  kSkinTone = 1 << 11,
  kPictograph = 1 << 12,
  kStop = 1 << 13,
  kCloser = 1 << 14,  // a closing bracket or quotation mark
  kPunctuation = 1 << 15,
};

class ClassTable {
 public:
  ClassTable() {
    for (const Run* run = kRuns; run->first < basic_.size(); ++run) {
      auto end = std::min<size_t>(run[1].first, basic_.size());
      std::fill(basic_.begin() + run->first, basic_.begin() + end, run->classes);
    }
  }

  uint16_t operator[](char32_t code) const {
    return code < basic_.size() ? basic_[code] : search(code);
  }

 private:
  struct Run {
    char32_t first;
    uint16_t classes;
  };
  static constexpr Run kRuns[] = {
#include "unicode_table.inc"
  };

  static uint16_t search(char32_t code) {
    auto is_before = [](char32_t code, const Run& run) { return code < run.first; };
    return std::upper_bound(std::begin(kRuns), std::end(kRuns), code, is_before)[-1].classes;
  }

  std::array<uint16_t, 0x10000> basic_{};
};

inline const ClassTable kClasses;

// A text that can be read at any index. Outside it is kNothing, which belongs to no class.
class Characters {
 public:
  static constexpr char32_t kNothing = 0x110000;

  explicit Characters(Text text) : text_(text) {}

  Index size() const { return static_cast<Index>(text_.size()); }
  char32_t operator[](Index at) const {
    return static_cast<size_t>(at) < text_.size() ? text_[at] : kNothing;
  }
  bool is(Index at, unsigned classes) const {
    return static_cast<size_t>(at) < text_.size() && (kClasses[text_[at]] & classes);
  }
  bool is_any(Index at, Text choices) const { return choices.find((*this)[at]) != Text::npos; }
  bool has(Index at, Text part) const {
    return at >= 0 && at <= size() && text_.substr(at).starts_with(part);
  }
  Text part(Index start, Index end) const { return text_.substr(start, end - start); }

  // The end of the run of these classes that starts at `at`
  Index skip(Index at, unsigned classes) const {
    while (is(at, classes)) ++at;
    return at;
  }
  // The index of the character before `end`, past up to three marks on it
  Index base_before(Index end) const {
    Index at = end - 1;
    while (at > end - 4 && is(at, kMark)) --at;
    return at;
  }

 private:
  Text text_;
};

constexpr bool is_ascii_upper(char32_t c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_ascii_lower(char32_t c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_ascii_letter(char32_t c) { return is_ascii_lower(c | 0x20); }
constexpr bool is_ascii_digit(char32_t c) { return c >= '0' && c <= '9'; }
constexpr char32_t ascii_lower(char32_t c) { return is_ascii_upper(c) ? c + 32 : c; }

// Of a longer word, its two ends
inline std::u32string clipped(Text word, size_t limit) {
  if (word.size() <= limit) return std::u32string(word);
  return std::u32string(word.substr(0, limit / 2)).append(word.substr(word.size() - limit / 2));
}

}  // namespace laminer
