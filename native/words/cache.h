// A bounded memo of what depends on a word alone, which threads share.
#pragma once

#include <memory>
#include <mutex>

#include "../network/dense.h"
#include "table.h"

namespace laminer {

struct Word {
  uint64_t mention = 0;            // the hash of its key in the document memory
  const int16_t* gates = nullptr;  // its share of both LSTMs' gates, in units of `step`
  float step = 0;
  const std::u32string* phrase_key = nullptr;  // if the model has a lexicon
};

// Words that were encoded together. Once they are in the cache, they never change.
struct WordBlock {
  std::vector<Word> words;
  Buffer<int16_t> gates;
  std::vector<std::u32string> phrase_keys;
};

// When it is full it starts afresh: frequent words are back within one batch. The lock is held only
// to look words up and to enter them, never while they are encoded.
class WordCache {
  struct Generation {
    explicit Generation(size_t capacity) : table(capacity) {}
    WordTable<const Word*> table;
    std::vector<std::shared_ptr<const WordBlock>> blocks;
    size_t n_words = 0;
  };

 public:
  // The words stay valid as long as this does, whatever happens to the cache.
  struct Found {
    std::vector<const Word*> words;
    std::shared_ptr<Generation> known;
    std::shared_ptr<WordBlock> added;
  };

  explicit WordCache(size_t capacity)
      : capacity_(capacity), current_(std::make_shared<Generation>(capacity)) {}

  // `encode` is given the distinct texts that are new, and fills a block with their words.
  template <typename Encode>
  Found find(std::span<const Text> texts, Encode encode) {
    Found found{std::vector<const Word*>(texts.size()), nullptr, std::make_shared<WordBlock>()};
    std::vector<uint64_t> hashes(texts.size()), new_hashes;
    std::ranges::transform(texts, hashes.begin(), hash_of);
    {
      std::lock_guard lock(mutex_);
      found.known = current_;
      for (size_t i = 0; i < texts.size(); ++i) found.words[i] = current_->table.get(hashes[i]);
    }
    WordTable<size_t> numbers(std::ranges::count(found.words, nullptr));  // from 1
    std::vector<Text> new_texts;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (found.words[i] || numbers.get(hashes[i])) continue;
      new_texts.push_back(texts[i]);
      new_hashes.push_back(hashes[i]);
      numbers[hashes[i]] = new_texts.size();
    }
    if (new_texts.empty()) return found;
    encode(new_texts, *found.added);
    for (size_t i = 0; i < texts.size(); ++i) {
      if (!found.words[i]) found.words[i] = &found.added->words[numbers.get(hashes[i]) - 1];
    }
    enter(found.added, new_hashes);
    return found;
  }

 private:
  void enter(const std::shared_ptr<WordBlock>& block, std::span<const uint64_t> hashes) {
    if (hashes.size() > capacity_) return;
    std::lock_guard lock(mutex_);
    if (current_->n_words + hashes.size() > capacity_) {
      current_ = std::make_shared<Generation>(capacity_);
    }
    current_->blocks.push_back(block);
    current_->n_words += hashes.size();
    for (size_t i = 0; i < hashes.size(); ++i) current_->table[hashes[i]] = &block->words[i];
  }

  const size_t capacity_;
  std::mutex mutex_;
  std::shared_ptr<Generation> current_;
};

}  // namespace laminer
