// Whole models: Python's documents in, and its entities out.
#pragma once

#include "../tagging.h"
#include "text.h"

namespace laminer {

class PythonHost : public Host {
 public:
  PythonHost(nb::handle describe, nb::handle check_interrupt)
      : describe_(describe), check_interrupt_(check_interrupt) {}

  std::vector<WordFeatures> describe(std::span<const Text> words) override {
    nb::gil_scoped_acquire locked;
    nb::list texts;
    for (Text word : words) texts.append(to_python(word));
    nb::object arrays = describe_(texts);
    auto vectors = nb::cast<Array<float, nb::ndim<2>>>(arrays["vectors"]);
    auto characters = nb::cast<Array<Index, nb::shape<-1, kMaxSpelled + 2>>>(arrays["characters"]);
    if (vectors.shape(0) != words.size() || characters.shape(0) != words.size()) {
      throw std::invalid_argument("the features do not fit the words");
    }
    check_numbers(numbers_of(vectors), "a word vector");
    std::vector<WordFeatures> features(words.size());
    for (size_t w = 0; w < words.size(); ++w) {
      auto vector = numbers_of(vectors).subspan(w * vectors.shape(1), vectors.shape(1));
      features[w].vector.assign(vector.begin(), vector.end());
      std::copy_n(&characters(w, 0), kMaxSpelled + 2, features[w].characters.begin());
      features[w].shape = nb::cast<Index>(arrays["shapes"][w]);
      features[w].frequent_word = nb::cast<Index>(arrays["frequent_words"][w]);
      features[w].memory_key = nb::cast<std::u32string>(arrays["memory_keys"][w]);
      features[w].phrase_key = nb::cast<std::u32string>(arrays["phrase_keys"][w]);
    }
    return features;
  }

  void check_interrupt() override {
    nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals()) throw nb::python_error();
    check_interrupt_();
  }

 private:
  nb::handle describe_, check_interrupt_;
};

// Fills the slots of laminer.Entity directly, as its own constructor would take longer than the
// network does for the entity's words.
class EntityMaker {
 public:
  explicit EntityMaker(nb::type_object type) : type_(type) {
    const char* names[] = {"start", "end", "label", "text", "score", "repaired", "line"};
    for (size_t i = 0; i < slots_.size(); ++i) {
      slots_[i] = type.attr(names[i]);
      if (!Py_TYPE(slots_[i].ptr())->tp_descr_set) throw nb::type_error("not a class with slots");
    }
  }

  nb::object make(const Span& span, nb::handle label, nb::handle text) const {
    nb::object entity = owned(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type_.ptr()), 0));
    nb::object values[] = {nb::int_(span.start),
                           nb::int_(span.end),
                           nb::borrow(label),
                           owned(PyUnicode_Substring(text.ptr(), span.start, span.end)),
                           nb::float_(span.score),
                           nb::bool_(false),
                           nb::none()};
    for (size_t i = 0; i < slots_.size(); ++i) {
      PyObject* slot = slots_[i].ptr();
      if (Py_TYPE(slot)->tp_descr_set(slot, entity.ptr(), values[i].ptr()))
        throw nb::python_error();
    }
    // It holds only numbers and strings, so the garbage collector need never visit it.
    if (PyObject_GC_IsTracked(entity.ptr())) PyObject_GC_UnTrack(entity.ptr());
    return entity;
  }

 private:
  static nb::object owned(PyObject* made) {
    if (!made) throw nb::python_error();
    return nb::steal(made);
  }

  nb::type_object type_;
  std::array<nb::object, 7> slots_;
};

inline nb::list tag(const Model& model, const nb::list& documents, double min_score,
                    const nb::tuple& labels, nb::type_object entity_type, nb::handle describe,
                    nb::handle check_interrupt) {
  if (Index(labels.size()) != model.crfs[0].tags.n_labels) {
    throw std::invalid_argument("the labels do not fit the weights");
  }
  std::vector<nb::object> texts;
  std::vector<Document> inputs;
  for (nb::handle document : documents) {
    texts.push_back(document.attr("text"));
    inputs.push_back({nb::cast<std::u32string>(texts.back()),
                      nb::cast<std::optional<Sentences>>(document.attr("sentences"))});
  }
  std::vector<std::vector<Span>> found;
  {
    nb::gil_scoped_release unlocked;
    PythonHost host(describe, check_interrupt);
    found = Tagging(model, host, min_score).tag(inputs);
    inputs.clear();
  }
  EntityMaker maker(entity_type);
  nb::list results;
  for (size_t number = 0; number < found.size(); ++number) {
    nb::list entities;
    for (const Span& span : found[number]) {
      entities.append(maker.make(span, labels[span.label], texts[number]));
    }
    results.append(entities);
  }
  return results;
}

inline void bind_tagging(nb::module_& module) {
  nb::class_<WordVectors>(module, "WordVectors")
      .def(
          "__init__",
          [](WordVectors* self, size_t width, const Array<uint64_t>& keys,
             const Array<float>& numbers, const Array<uint8_t, nb::ndim<2>>& codes) {
            new (self) WordVectors(width, numbers_of(keys), numbers_of(numbers), numbers_of(codes),
                                   codes.shape(1));
          },
          // It keeps views, so a converted copy would not do.
          nb::arg(), nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert(),
          nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>());

  nb::class_<Vocabulary>(module, "Vocabulary")
      .def(
          "__init__",
          [](Vocabulary* self, const std::u32string& characters, const Strings& frequent_words,
             bool lower_case, const WordVectors* vectors) {
            new (self) Vocabulary(characters, frequent_words, lower_case,
                                  vectors ? std::optional(*vectors) : std::nullopt);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::keep_alive<1, 5>());

  nb::class_<Lexicon>(module, "Lexicon").def(nb::init<Lexicon::Table, Index>());

  nb::class_<Model>(module, "Model")
      .def(
          "__init__",
          [](Model* self, const Kernels& kernels, const nb::dict& weights,
             const Tokenizer& tokenizer, const Vocabulary& vocabulary, const Lexicon* lexicon,
             std::tuple<Index, Index, Index> windows, double temperature, size_t cache_bytes) {
            std::vector<Array<float>> arrays;
            Weights stored;
            for (auto [name, value] : weights) {
              const auto& array = arrays.emplace_back(nb::cast<Array<float>>(value));
              stored.add(nb::str(name).c_str(),
                         {array.shape_ptr(), array.shape_ptr() + array.ndim()}, numbers_of(array));
            }
            auto [row, passage, sentences] = windows;
            new (self) Model(kernels, stored, tokenizer, vocabulary,
                             lexicon ? std::optional(*lexicon) : std::nullopt,
                             {row, passage, sentences}, temperature, cache_bytes);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
          nb::arg(), nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>())
      .def("tag", tag);
}

}  // namespace laminer
