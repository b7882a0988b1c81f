#include <pybind11/pybind11.h>

#include "simd/kernel_set.hpp"

namespace py = pybind11;

PYBIND11_MODULE(_swifftx_native, module) {
  module.def("kernel_sets", [] {
    py::list names;
    for (const auto set : ringmill::simd::available_sets()) {
      names.append(ringmill::simd::name_of(set));
    }
    return names;
  });
}
