// The extension laminer.core._core. Its types are declared in _core.pyi.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unordered_map.h>
#include <nanobind/stl/vector.h>

#include "decoding.h"
#include "tagging.h"

NB_MODULE(_core, module) {
  using namespace laminer;
  nb::set_leak_warnings(false);  // a tagger may well live until the interpreter ends
  nb::class_<Kernels>(module, "Kernels").def_ro("name", &Kernels::name);
  module.def("usable_kernels", usable_kernels, nb::rv_policy::reference);
  bind_text(module);
  bind_decoding(module);
  bind_tagging(module);
}
