// Between Python's objects and the core's. Everything here needs the interpreter lock.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <string>
#include <vector>

// Code points pass as they are, so lone surrogates do too.
template <>
struct nanobind::detail::type_caster<std::u32string> {
  NB_TYPE_CASTER(std::u32string, const_name("str"))

  bool from_python(handle source, uint32_t, cleanup_list*) noexcept try {
    if (!PyUnicode_Check(source.ptr())) return false;
    value.resize(PyUnicode_GetLength(source.ptr()));
    auto* codes = reinterpret_cast<Py_UCS4*>(value.data());
    return PyUnicode_AsUCS4(source.ptr(), codes, std::ssize(value), 0) != nullptr;
  } catch (const std::bad_alloc&) {
    return false;
  }

  static handle from_cpp(std::u32string_view text, rv_policy, cleanup_list*) noexcept {
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text.data(), std::ssize(text));
  }
};

namespace laminer {

namespace nb = nanobind;

template <typename T, typename... Constraints>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu, Constraints...>;

template <typename T, typename... Constraints>
std::span<const T> numbers_of(const nb::ndarray<const T, Constraints...>& array) {
  return {array.data(), array.size()};
}

inline nb::object to_python(std::u32string_view text) {
  using Caster = nb::detail::type_caster<std::u32string>;
  nb::handle made = Caster::from_cpp(text, nb::rv_policy::copy, nullptr);
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

// A NumPy array of one axis that takes the numbers over
template <typename T>
nb::object to_numpy(std::vector<T> numbers) {
  numbers.reserve(1);  // an empty array needs an address too
  auto* kept = new std::vector<T>(std::move(numbers));
  nb::capsule owner(kept, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner).cast();
}

}  // namespace laminer
