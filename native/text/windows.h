// Bounded pieces of a document, as in laminer/features/passages.py.
#pragma once

#include <algorithm>
#include <vector>

#include "unicode.h"

namespace laminer {

// Tokens `start` to `end` are tagged here; `read_start` to `read_end` are their context.
struct Window {
  Index read_start, start, end, read_end;
};

// The starts that fall in a range, counted from its beginning, which is always one
inline std::vector<Index> starts_within(const std::vector<Index>& starts, Index start, Index end) {
  std::vector<Index> within{0};
  for (auto at = std::ranges::upper_bound(starts, start); at != starts.end() && *at < end; ++at) {
    within.push_back(*at - start);
  }
  return within;
}

// Consecutive tokens. Both lists of starts begin with 0.
struct Outline {
  Index size;
  const std::vector<Index>& sentence_starts;
  const std::vector<Index>& block_starts;

  // Whole sentences of about `limit` tokens, and never more than twice that
  std::vector<Window> windows(Index limit, Index max_sentences = 0) const {
    constexpr Index kMargin = 8;  // read beyond a cut that an entity might cross
    std::vector<Window> found;
    for (Index start = 0, lead = 0; start < size;) {
      Index reach = limit, last = count_up_to(sentence_starts, start) + max_sentences - 1;
      if (max_sentences && last < std::ssize(sentence_starts)) {
        reach = std::min(limit, sentence_starts[last] - start);
      }
      auto [end, is_certain] = cut(start, reach);
      Index trail = is_certain ? 0 : kMargin;
      found.push_back({std::max<Index>(start - lead, 0), start, end, std::min(end + trail, size)});
      start = end;
      lead = trail;
    }
    return found;
  }

 private:
  static Index count_up_to(const std::vector<Index>& starts, Index token) {
    return std::ranges::upper_bound(starts, token) - starts.begin();
  }
  Index block_of(Index token) const { return block_starts[count_up_to(block_starts, token) - 1]; }

  // Where the window from `start` ends, and whether no entity can cross there
  std::pair<Index, bool> cut(Index start, Index limit) const {
    if (size - start <= limit) return {size, true};
    if (Index block = block_of(start + limit); block > start + limit / 2) return {block, true};
    Index following = count_up_to(sentence_starts, start + limit);
    Index end = sentence_starts[following - 1];
    if (end <= start) {
      end = following < std::ssize(sentence_starts) ? sentence_starts[following] : size;
    }
    if (end > start + 2 * limit) return {start + limit, false};
    return {end, block_of(end) == end};
  }
};

}  // namespace laminer
