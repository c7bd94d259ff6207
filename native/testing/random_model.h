// Small models made from a fuzzer's bytes, whole or damaged.
#pragma once

#include "../tagging.h"

namespace laminer::testing {

// Bytes as choices. Once they run out, every choice is 0.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  bool are_left() const { return !bytes_.empty(); }
  size_t below(size_t limit) {
    if (bytes_.empty()) return 0;
    size_t byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return byte % limit;
  }
  bool flag() { return below(2); }
  template <typename T>
  T among(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

 private:
  std::span<const uint8_t> bytes_;
};

// Describes any word by its length, as Python would by its spelling.
class FakeHost : public Host {
 public:
  explicit FakeHost(size_t vector_width) : vector_width_(vector_width) {}

  std::vector<WordFeatures> describe(std::span<const Text> words) override {
    std::vector<WordFeatures> features;
    for (Text word : words) {
      std::u32string key(word);
      std::vector<float> vector(vector_width_, word.size() % 3);
      features.push_back({vector, {2, 1, 0, 3, 2}, Index(word.size() % kShapes), 0, key, key});
    }
    return features;
  }
  void check_interrupt() override {}

 private:
  size_t vector_width_;
};

class RandomModel {
 public:
  explicit RandomModel(Choices& choose)
      : is_damaged(choose.below(8) == 7), random_(choose.below(256)) {
    auto width = [&] { return choose.among<size_t>({1, 2, 3, 5, 8, 16, 17, 33}); };
    size_t character = width(), filters = width(), shape = width(), frequent = width();
    size_t hidden = width(), word = width(), units = width(), memory = width(), reader = width();
    size_t layers = 1 + choose.below(2),
           tags = 1 + 4 * choose.among<size_t>({1, 2, 4, 1, 2, 9, 1, 33});
    size_t scores = tags < 10 && choose.below(4) == 3 ? tags * (1 + tags) : tags;
    vector_width = width();
    n_categories_ = choose.below(3);
    size_t features = vector_width + filters + shape + frequent;
    add("characters.embedding.weight", {8, character});
    add("shapes.weight", {2 * kShapes, shape});
    add("frequent_words.weight", {3, frequent});
    add_linear("character_cnn.convolution", filters, 3 * character);
    add_linear("fusion.linear", word, features);
    add_linear("fusion.deep.0", hidden, features);
    add_linear("fusion.deep.2", word, hidden);
    add("fusion.norm.weight", {word}), add("fusion.norm.bias", {word});
    add("spacing.weight", {kSpacings, word}), add("sentence_lstm.separator", {1, word});
    add("sentence_lstm.input_weights", {2, 4 * units, word});
    add("sentence_lstm.state_weights", {2, 4 * units, units}, 0.1f);
    add("sentence_lstm.bias", {2, 4 * units});
    if (n_categories_) add("from_lexicon.weight", {word, 4 * n_categories_});
    add_linear("memory.value", memory, 2 * units), add_linear("memory.gate", 1, 2 * units);
    add_linear("sentence_scores", layers * tags, 2 * units);
    add_linear("reader.0", reader, 2 * memory);
    add_linear("document_scores", layers * scores, reader);
    add("crf.transitions", {layers, tags, tags});
    add("crf.start", {layers, tags}), add("crf.end", {layers, tags});
    choose_settings(choose);
    for (size_t faults = is_damaged ? 1 + choose.below(3) : 0; faults; --faults) damage(choose);
  }

  // Throws std::invalid_argument if it is damaged in a way that shows at once.
  std::unique_ptr<Model> build(const Kernels& kernels) const {
    Weights weights;
    for (const Array& array : arrays_) weights.add(array.name, array.shape, array.numbers);
    std::optional<Lexicon> lexicon;
    if (n_categories_) {
      Index last = n_categories_ - 1;
      Lexicon::Table table{{U"a", {{0, true, true}}},
                           {U"a oslo", {{0, true, false}, {last, true, true}}},
                           {U"oslo", {}},
                           {U"oslo .", {{last, false, true}}}};
      lexicon.emplace(table, n_categories_);
    }
    WordVectors vectors(vector_width, keys_, table_, codes_, n_parts_);
    Vocabulary vocabulary(U"Oalos", {U"a", U"00"}, lower_case_, vectors);
    return std::make_unique<Model>(kernels, weights, Tokenizer{rule_, &references_}, vocabulary,
                                   lexicon, windows_, temperature_, cache_bytes_);
  }

  const bool is_damaged;
  size_t vector_width;

 private:
  struct Array {
    std::string name;
    std::vector<size_t> shape;
    std::vector<float> numbers;
  };

  static size_t size_of(const std::vector<size_t>& shape) {
    size_t size = 1;
    for (size_t axis : shape) size *= axis;
    return size;
  }

  // Only 64 numbers are drawn, as drawing takes most of the time under the sanitizers.
  std::vector<float> draw(size_t size, float bound) {
    std::vector<float> numbers(size);
    for (size_t i = 0; i < size; ++i) {
      numbers[i] = i < 64 ? bound * (random_() % 2001 / 1000.f - 1) : numbers[i * i % 61];
    }
    return numbers;
  }
  void add(std::string name, std::vector<size_t> shape, float bound = 0.5f) {
    arrays_.push_back({std::move(name), shape, draw(size_of(shape), bound)});
  }
  void add_linear(const std::string& name, size_t n_outputs, size_t n_inputs) {
    add(name + ".weight", {n_outputs, n_inputs}), add(name + ".bias", {n_outputs});
  }

  void choose_settings(Choices& choose) {
    rule_.word_joiners = choose.among({U"", U"-&.'\u2019", U"\n\r _a"});
    rule_.digit_joiners = choose.among({U"", U"-.,:/", U" \n"});
    rule_.prefixes = choose.among({U"", U"@#"});
    if (choose.flag()) rule_.abbreviations = {U"", U"Mr", U"e.g"};
    for (bool* flag : {&rule_.clitics, &rule_.initials, &rule_.links, &rule_.repeats,
                       &rule_.restore_words, &rule_.separate_items, &rule_.punctuation_entities}) {
      *flag = choose.flag();
    }
    rule_.characters = choose.below(8) == 7;
    windows_ = {choose.among<Index>({192, 1, 7, 30}), choose.among<Index>({2048, 3, 40, 300}),
                choose.among<Index>({0, 0, 1, 3})};
    temperature_ = choose.among({1.0, 0.3, 2.5});
    cache_bytes_ = choose.among<size_t>({100'000, 0, 5000});
    lower_case_ = choose.flag();

    for (uint64_t row = 0; Text word : {U"a", U"Oslo", U"0", U""}) {
      keys_.push_back(blake2s(word) >> 24 << 24 | row++);
    }
    std::ranges::sort(keys_);
    size_t part_width = choose.among<size_t>({0, 6, 4});
    n_parts_ = part_width ? (vector_width + part_width - 1) / part_width : 0;
    table_ = draw(part_width ? n_parts_ * 256 * part_width : 4 * vector_width, 1);
    while (codes_.size() < 4 * n_parts_) codes_.push_back(static_cast<uint8_t>(random_()));
  }

  void damage(Choices& choose) {
    Array& array = arrays_[choose.below(arrays_.size())];
    switch (choose.below(8)) {
      case 0:
        array.name += "?";
        break;
      case 1:
        array.shape.resize(choose.below(4), 1);
        break;
      case 2:
        if (!array.shape.empty()) array.shape[choose.below(array.shape.size())] = choose.below(40);
        break;
      case 3:
        std::ranges::fill(array.numbers, choose.among({NAN, INFINITY, 1e5f, -1e5f, 0.f, 1e-44f}));
        break;
      case 4:
        for (float& number : array.numbers) number *= 1e5f;
        break;
      case 5:
        temperature_ = choose.among({0.0, 1e-300, 1e300, -1.0});
        break;
      case 6:
        keys_[choose.below(keys_.size())] ^= uint64_t{1} << choose.below(64);
        break;
      default:
        choose.flag() ? table_.resize(table_.size() / 2) : codes_.resize(codes_.size() / 2);
    }
    array.numbers.resize(size_of(array.shape));
  }

  std::minstd_rand random_;
  std::vector<Array> arrays_;
  TokenRule rule_;
  References references_{{{U"amp", '&'}, {U"NewLine", '\n'}}, {U"\ufffd", U"", U" "}};
  WindowSettings windows_{};
  double temperature_ = 1;
  size_t n_categories_, cache_bytes_ = 0, n_parts_ = 0;
  bool lower_case_ = false;
  std::vector<uint64_t> keys_;
  std::vector<float> table_;
  std::vector<uint8_t> codes_;
};

}  // namespace laminer::testing
