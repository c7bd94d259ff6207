// Where the phrases of each category match, as in laminer/features/lexicon.py.
#pragma once

#include <tuple>
#include <unordered_map>

#include "cache.h"

namespace laminer {

class Lexicon {
 public:
  // A phrase or a part of one: its category, and whether it opens and closes the phrase
  using Entry = std::tuple<Index, bool, bool>;
  // By words joined with spaces. A mere prefix of a phrase has no entries.
  using Table = std::unordered_map<std::u32string, std::vector<Entry>>;
  // A feature that is on: 4 · category + the token's place in the phrase (B, I, E or S)
  struct Mark {
    Index token, feature;
    auto operator<=>(const Mark&) const = default;
  };

  Lexicon(Table table, Index n_categories) : table_(std::move(table)), n_categories_(n_categories) {
    for (const auto& [_, entries] : table_) {
      for (auto [category, opens, closes] : entries) {
        if (category < 0 || category >= n_categories) throw std::invalid_argument("no such list");
      }
    }
  }

  size_t width() const { return 4 * n_categories_; }

  // In the order of the tokens
  std::vector<Mark> match(std::span<const Word* const> words) const {
    enum { kBegin, kInside, kEnd, kSingle };
    std::vector<Mark> marks;
    std::vector<bool> taken(words.size() * n_categories_);
    for (auto [_, minus_length, start, opens, closes, category] : candidates(words)) {
      Index end = start - minus_length;
      bool is_free = true;
      for (Index t = start; t < end; ++t) is_free &= !taken[t * n_categories_ + category];
      for (Index t = start; is_free && t < end; ++t) {
        taken[t * n_categories_ + category] = true;
        Index place = t == start && opens ? kBegin : kInside;
        if (t == end - 1) place = !closes ? kInside : t == start ? kSingle : kEnd;
        marks.push_back({t, 4 * category + place});
      }
    }
    std::ranges::sort(marks);
    return marks;
  }

 private:
  // In order of preference: exact before partial, then longer, then earlier
  using Candidate = std::tuple<bool, Index, Index, bool, bool, Index>;

  std::vector<Candidate> candidates(std::span<const Word* const> words) const {
    std::vector<Candidate> found;
    std::u32string key;
    for (Index start = 0; start < std::ssize(words); ++start) {
      key.clear();
      for (Index end = start + 1; end <= std::ssize(words); ++end) {
        auto listed = table_.find(key += *words[end - 1]->phrase_key);
        if (listed == table_.end()) break;
        for (auto [category, opens, closes] : listed->second) {
          found.emplace_back(!(opens && closes), start - end, start, opens, closes, category);
        }
        key += ' ';
      }
    }
    std::ranges::sort(found);
    return found;
  }

  Table table_;
  Index n_categories_;
};

}  // namespace laminer
