// What the network reads of a word, as in laminer/features/vocabulary.py.
#pragma once

#include "table.h"
#include "vectors.h"

namespace laminer {

inline constexpr size_t kMaxSpelled = 16, kShapes = 8;

struct WordFeatures {
  std::vector<float> vector;
  std::array<Index, kMaxSpelled + 2> characters{};  // between two edge marks, then 0 for padding
  Index shape = 0, frequent_word = 0;
  std::u32string memory_key, phrase_key;
};

// It describes words of printable ASCII. Others need Unicode's normal forms and rules of case, and
// an encoder's vectors need its tokenizer, so the host describes those.
class Vocabulary {
 public:
  Vocabulary(Text characters, const std::vector<std::u32string>& frequent_words, bool lower_case,
             std::optional<WordVectors> vectors)
      : lower_case_(lower_case), vectors_(vectors), frequent_ids_(frequent_words.size()) {
    character_ids_.fill(kUnknownCharacter);
    for (size_t i = 0; i < characters.size(); ++i) {
      if (characters[i] < character_ids_.size()) character_ids_[characters[i]] = kReserved + i;
    }
    for (size_t i = 0; i < frequent_words.size(); ++i)
      frequent_ids_[hash_of(frequent_words[i])] = i + 1;
  }

  bool can_describe(Text word) const { return vectors_ && ascii::is_printable(word); }

  void describe(Text word, WordFeatures& features) const {
    std::u32string key = features.phrase_key = features.memory_key = ascii::lower(word);
    std::ranges::replace_if(key, is_ascii_digit, '0');
    features.frequent_word = frequent_ids_.get(hash_of(key));
    features.shape = shape_of(word);
    features.vector.resize(vectors_->width());
    vectors_->look_up(lower_case_ ? key : word, features.vector.data());

    features.characters.fill(0);
    auto place = features.characters.begin();
    *place++ = kWordEdge;
    for (char32_t c : clipped(word, kMaxSpelled)) *place++ = character_ids_[c];
    *place = kWordEdge;
  }

 private:
  static constexpr Index kUnknownCharacter = 1, kWordEdge = 2, kReserved = 3;

  static Index shape_of(Text word) {
    if (ascii::is_lower(word)) return ascii::is_alpha(word) ? 0 : 1;
    if (ascii::is_upper(word)) return word.size() > 3 ? 2 : 3;
    if (ascii::is_upper(word.substr(0, 1))) return ascii::is_lower(word.substr(1)) ? 4 : 5;
    return std::ranges::any_of(word, is_ascii_digit) ? 6 : 7;
  }

  bool lower_case_;
  std::optional<WordVectors> vectors_;
  std::array<Index, 128> character_ids_;
  WordTable<Index> frequent_ids_;
};

}  // namespace laminer
