// A flat hash table of words, which takes one cache miss to a lookup.
#pragma once

#include <bit>
#include <random>
#include <vector>

#include "../text/unicode.h"

namespace laminer {

// A word is known by this hash alone: among 65,000 words, two meet once in nine billion times. It
// is seeded anew in each process, so that no text can be made to bring that about.
inline uint64_t hash_of(Text word) {
  static const uint64_t seed = std::mt19937_64(std::random_device()())();
  uint64_t hash = seed;
  for (char32_t c : word) {
    hash = (hash ^ c) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

// Open addressing, and never more than half full. A `Value` of zero means that a word is absent.
template <typename Value>
class WordTable {
 public:
  explicit WordTable(size_t capacity) : slots_(std::bit_ceil(2 * capacity + 1)) {}

  Value get(uint64_t hash) const { return slots_[place_of(hash)].second; }
  Value& operator[](uint64_t hash) {
    auto& slot = slots_[place_of(hash)];
    slot.first = hash;
    return slot.second;
  }

 private:
  size_t place_of(uint64_t hash) const {
    size_t mask = slots_.size() - 1, at = hash & mask;
    while (slots_[at].first != hash && slots_[at].second) at = (at + 1) & mask;
    return at;
  }

  std::vector<std::pair<uint64_t, Value>> slots_;
};

}  // namespace laminer
