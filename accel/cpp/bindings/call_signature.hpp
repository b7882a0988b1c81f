// All that a ring call's checks and layout depend on: everything but the coefficients.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "bindings/c_interface.hpp"

namespace ringmill::bindings {

namespace py = pybind11;

// ringmill.rings.Prepared, whose slots `_spectra` and `_origin` stand for it in a call.
inline PyTypeObject* prepared_type = nullptr;

// It borrows its objects, allocates nothing and runs no Python code.
class CallSignature {
 public:
  // `settings` are compared by identity, or by value if they are strings or integers. A dict among
  // them stands for its keys and values. `operands` is a tuple.
  CallSignature(PyObject* const* settings, size_t count, PyObject* operands, PyObject* out) {
    valid_ = PyTuple_CheckExact(operands) && PyTuple_GET_SIZE(operands) > 0;
    for (py::ssize_t i = 0; valid_ && i < PyTuple_GET_SIZE(operands); ++i) {
      last_ = add_operand(PyTuple_GET_ITEM(operands, i));
      first_ = i == 0 ? last_ : first_;
    }
    if (out != Py_None) {
      add_array(out, Role::kOut);
    }
    for (size_t i = 0; i < count; ++i) {
      if (PyDict_CheckExact(settings[i])) {
        add_items(settings[i]);
      } else {
        add_setting(settings[i]);
      }
    }
  }

  // False if an operand is not exactly an ndarray, or the call has too many parts.
  bool valid() const { return valid_; }
  // The arrays of the first and last operands, for as long as the call lasts.
  PyObject* first() const { return first_; }
  PyObject* last() const { return last_; }
  // Its high bits are the well mixed ones.
  std::uint64_t hash() const { return hash_ * 0x9E3779B97F4A7C15; }

  bool operator==(const CallSignature& other) const {
    return hash_ == other.hash_ &&
           std::equal(words_.data(), words_.data() + word_count_, other.words_.data(),
                      other.words_.data() + other.word_count_) &&
           std::equal(settings_.data(), settings_.data() + setting_count_, other.settings_.data(),
                      other.settings_.data() + other.setting_count_, is_same);
  }

  // Whoever keeps a signature must keep this too.
  py::tuple borrowed_objects() const {
    py::tuple objects(setting_count_);
    for (size_t i = 0; i < setting_count_; ++i) {
      objects[i] = py::handle(settings_[i]);
    }
    return objects;
  }

 private:
  enum class Role : unsigned char { kCoefficients, kSpectra, kOut };

  static bool has_value(PyObject* x) { return PyUnicode_CheckExact(x) || PyLong_CheckExact(x); }

  static bool is_same(PyObject* x, PyObject* y) {
    return x == y ||
           (Py_TYPE(x) == Py_TYPE(y) && has_value(x) && PyObject_RichCompareBool(x, y, Py_EQ) == 1);
  }

  void mix(std::uint64_t word) { hash_ = (hash_ << 7 | hash_ >> 57) + word; }

  void add_setting(PyObject* setting) {
    valid_ = valid_ && setting_count_ < settings_.size();
    if (valid_) {
      settings_[setting_count_++] = setting;
      mix(has_value(setting) ? Py_TYPE(setting)->tp_hash(setting)
                             : reinterpret_cast<std::uintptr_t>(setting));
    }
  }

  void add_items(PyObject* dict) {
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (py::ssize_t position = 0; PyDict_Next(dict, &position, &key, &value) != 0;) {
      add_setting(key);
      add_setting(value);
    }
  }

  void add_word(py::ssize_t word) {
    words_[word_count_++] = word;
    mix(word);
  }

  PyObject* add_operand(PyObject* operand) {
    if (Py_TYPE(operand) != prepared_type) {
      add_array(operand, Role::kCoefficients);
      return operand;
    }
    static PyObject* const spectra_name = PyUnicode_InternFromString("_spectra");
    static PyObject* const origin_name = PyUnicode_InternFromString("_origin");
    const py::object spectra = owned(PyObject_GetAttr(operand, spectra_name));
    add_setting(owned(PyObject_GetAttr(operand, origin_name)).ptr());
    add_array(spectra.ptr(), Role::kSpectra);
    return spectra.ptr();
  }

  void add_array(PyObject* object, Role role) {
    const auto* const array = py::detail::array_proxy(object);
    valid_ = valid_ && Py_TYPE(object) == py::detail::npy_api::get().PyArray_Type_ &&
             word_count_ + 3 + 2 * static_cast<size_t>(array->nd) <= words_.size();
    if (valid_) {
      const auto* const dtype = py::detail::array_descriptor_proxy(array->descr);
      add_word(dtype->type_num);
      add_word(dtype->byteorder);
      add_word(4 * array->nd + static_cast<int>(role));
      for (int axis = 0; axis < array->nd; ++axis) {
        add_word(array->dimensions[axis]);
        add_word(array->strides[axis]);
      }
    }
  }

  bool valid_;
  PyObject* first_ = nullptr;
  PyObject* last_ = nullptr;
  std::uint64_t hash_ = 0;
  size_t setting_count_ = 0;
  size_t word_count_ = 0;
  std::array<PyObject*, 16> settings_;
  std::array<py::ssize_t, 48> words_;
};

}  // namespace ringmill::bindings
