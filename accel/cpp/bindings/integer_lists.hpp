// Nested Python lists of integers, copied into an array.
#pragma once

#include <pybind11/numpy.h>

#include <cstdint>

namespace ringmill::bindings {

namespace py = pybind11;

// Calls take(item) for each, in order. Returns false as soon as that does, or if `value` is
// anything but lists of this shape, of ints.
template <class Take>
// NOLINTNEXTLINE(misc-no-recursion): one level for each axis
bool walk_lists(PyObject* value, const py::ssize_t* shape, py::ssize_t axes, const Take& take) {
  if (!PyList_CheckExact(value) || PyList_GET_SIZE(value) != *shape) {
    return false;
  }
  for (py::ssize_t i = 0; i < *shape; ++i) {
    PyObject* const item = PyList_GET_ITEM(value, i);
    if (!(axes == 1 ? PyLong_CheckExact(item) && take(item)
                    : walk_lists(item, shape + 1, axes - 1, take))) {
      return false;
    }
  }
  return true;
}

// Returns false if `value` is anything but lists of the target's shape, of ints that fit it.
inline bool read_lists(py::handle value, py::array_t<std::int64_t, py::array::c_style> target) {
  std::int64_t* next = target.mutable_data();
  return target.ndim() > 0 &&
         walk_lists(value.ptr(), target.shape(), target.ndim(), [&](PyObject* item) {
           int overflow = 0;
           *next++ = PyLong_AsLongLongAndOverflow(item, &overflow);
           return overflow == 0;
         });
}

}  // namespace ringmill::bindings
