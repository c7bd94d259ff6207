// The tokenizer, for every model and for training.
#pragma once

#include "../model.h"
#include "conversions.h"

namespace laminer {

using Strings = std::vector<std::u32string>;

inline void bind_text(nb::module_& module) {
  nb::class_<References>(module, "References")
      .def("__init__", [](References* self, const nb::dict& named, Strings low_numbers) {
        References references{{}, std::move(low_numbers)};
        for (auto [name, meant] : named) {
          references.named[nb::cast<std::u32string>(name)] = nb::cast<std::u32string>(meant).at(0);
        }
        new (self) References(std::move(references));
      });

  nb::class_<Tokenizer>(module, "Tokenizer")
      .def(
          "__init__",
          [](Tokenizer* self, const nb::dict& settings, const References& references) {
            auto text = [&](const char* key) { return nb::cast<std::u32string>(settings[key]); };
            auto flag = [&](const char* key) {
              return static_cast<bool>(nb::bool_(settings[key]));
            };
            auto spellings = nb::cast<Strings>(settings["abbreviations"]);
            TokenRule rule{text("word_joiners"),   text("digit_joiners"),
                           text("prefixes"),       {spellings.begin(), spellings.end()},
                           flag("clitics"),        flag("initials"),
                           flag("links"),          flag("repeats"),
                           flag("characters"),     flag("restore_words"),
                           flag("separate_items"), flag("punctuation_entities")};
            new (self) Tokenizer{std::move(rule), &references};
          },
          nb::keep_alive<1, 3>())
      .def("split", [](const Tokenizer& self, const std::u32string& text) {
        Tokens tokens = self.split(text);
        nb::list words;
        std::vector<Index> starts, ends;
        for (Index t = 0; t < tokens.size(); ++t) {
          words.append(to_python(tokens.word(t)));
          starts.push_back(tokens.start(t));
          ends.push_back(tokens.end(t));
        }
        std::vector<Index> spacing(tokens.spacing.begin(), tokens.spacing.end());
        return nb::make_tuple(words, to_numpy(std::move(starts)), to_numpy(std::move(ends)),
                              to_numpy(std::move(spacing)), to_numpy(tokens.sentence_starts),
                              to_numpy(tokens.block_starts));
      });
}

}  // namespace laminer
