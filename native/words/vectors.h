// A table of whole-word vectors, as in laminer/features/vectors.py. Words are printable ASCII.
#pragma once

#include <cstring>
#include <optional>

#include "../network/weights.h"
#include "ascii.h"
#include "blake2s.h"

namespace laminer {

class WordVectors {
 public:
  // Views, which must outlive the table. A row is one centroid for each part, or plain if `codes`
  // is empty; `numbers` holds the centroids [parts, 256, part width] or the rows.
  WordVectors(size_t width, std::span<const uint64_t> keys, std::span<const float> numbers,
              std::span<const uint8_t> codes, size_t n_parts)
      : width_(width), n_parts_(n_parts), keys_(keys), numbers_(numbers), codes_(codes) {
    part_width_ = n_parts ? numbers.size() / kCentroids / n_parts : 0;
    if (!width || (n_parts && part_width_ * n_parts < width)) {
      throw std::invalid_argument("the word vectors have the wrong shape");
    }
    check_numbers(numbers, "a word vector");
    uint64_t n_rows = n_parts ? codes.size() / n_parts : numbers.size() / width;
    if (std::ranges::any_of(keys, [&](uint64_t key) { return (key & kRowMask) >= n_rows; })) {
      throw std::invalid_argument("a word's key names a vector that is missing");
    }
  }

  size_t width() const { return width_; }

  // Zeros for a word that the table lacks
  void look_up(Text word, float* out) const {
    copy_row(word, out);
    // Tables made from text that was cut at hyphens lack `Oslo-based`, but have its parts.
    size_t hyphen = word.find('-');
    if (hyphen != Text::npos && std::all_of(out, out + width_, [](float x) { return x == 0; })) {
      std::vector<float> last(width_);
      copy_row(word.substr(0, hyphen), out);
      copy_row(word.substr(word.rfind('-') + 1), last.data());
      for (size_t i = 0; i < width_; ++i) out[i] = (out[i] + last[i]) / 2;
    }
  }

 private:
  // A key is 40 bits of a word's hash above 24 bits of its row.
  static constexpr uint64_t kRowMask = (1 << 24) - 1, kCentroids = 256, kUsualPartWidth = 6;

  void copy_row(Text word, float* out) const {
    std::optional<size_t> row = row_of(word);
    if (!row) {
      std::fill_n(out, width_, 0);
    } else if (!n_parts_) {
      std::copy_n(&numbers_[*row * width_], width_, out);
    }
    for (size_t part = 0, first = 0; row && n_parts_ && first < width_; ++part) {
      size_t code = codes_[*row * n_parts_ + part], size = std::min(part_width_, width_ - first);
      const float* centroid = &numbers_[(part * kCentroids + code) * part_width_];
      if (size == kUsualPartWidth) {  // a size that the compiler knows needs no call
        std::memcpy(out + first, centroid, sizeof(float) * kUsualPartWidth);
      } else {
        std::copy_n(centroid, size, out + first);
      }
      first += size;
    }
  }

  std::optional<size_t> row_of(Text word) const {
    // A long word in capitals is more often a headline's name than an acronym.
    bool is_headline = word.size() > 4 && ascii::is_upper(word);
    auto row = is_headline ? find(ascii::title(word)) : std::nullopt;
    if (!row) row = find(word);
    if (!row) row = find(ascii::title(word));
    if (!row) row = find(ascii::lower(word));
    return row ? row : find(without_digits(word));
  }

  // SENNA's spelling: lower case, with 0 for each run of digits
  static std::u32string without_digits(Text word) {
    std::u32string spelling;
    for (char32_t c : word) {
      if (!is_ascii_digit(c)) spelling += ascii_lower(c);
      if (is_ascii_digit(c) && !spelling.ends_with('0')) spelling += '0';
    }
    return spelling;
  }

  // Hashes are spread evenly, so a key's value says about where it is. That spares cache misses.
  std::optional<size_t> find(Text word) const {
    const uint64_t wanted = blake2s(word) & ~kRowMask;
    const size_t n = keys_.size(), guess = (wanted >> 32) * std::min<size_t>(n, UINT32_MAX) >> 32;
    size_t low = guess, high = guess;
    for (size_t reach = 64; low && keys_[low - 1] >= wanted; reach *= 4) {
      high = low;
      low -= std::min(reach, low);
    }
    for (size_t reach = 64; high < n && keys_[high] < wanted; reach *= 4) {
      low = high;
      high += std::min(reach, n - high);
    }
    auto key = std::lower_bound(keys_.begin() + low, keys_.begin() + high, wanted);
    if (key == keys_.end() || (*key & ~kRowMask) != wanted) return {};
    return *key & kRowMask;
  }

  size_t width_, n_parts_, part_width_;
  std::span<const uint64_t> keys_;
  std::span<const float> numbers_;
  std::span<const uint8_t> codes_;
};

}  // namespace laminer
