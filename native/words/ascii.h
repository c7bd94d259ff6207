// Python's string methods for words of printable ASCII, which need no tables.
#pragma once

#include "../text/unicode.h"

namespace laminer::ascii {

inline bool is_printable(Text word) {
  return std::ranges::all_of(word, [](char32_t c) { return c >= ' ' && c <= '~'; });
}
inline bool is_alpha(Text word) { return std::ranges::all_of(word, is_ascii_letter); }
inline bool is_lower(Text word) {
  return std::ranges::any_of(word, is_ascii_lower) && std::ranges::none_of(word, is_ascii_upper);
}
inline bool is_upper(Text word) {
  return std::ranges::any_of(word, is_ascii_upper) && std::ranges::none_of(word, is_ascii_lower);
}

inline std::u32string lower(Text word) {
  std::u32string lowered(word);
  for (char32_t& c : lowered) c = ascii_lower(c);
  return lowered;
}

inline std::u32string title(Text word) {
  std::u32string titled = lower(word);
  for (size_t i = 0; i < word.size(); ++i) {
    if (is_ascii_letter(word[i]) && !(i && is_ascii_letter(word[i - 1]))) titled[i] -= 32;
  }
  return titled;
}

}  // namespace laminer::ascii
