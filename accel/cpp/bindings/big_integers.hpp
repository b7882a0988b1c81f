// Python's integers of any size, to and from rows of words. Neither way takes constant time.
//
// Their digits are read and written in place. Going through bytes would take three times as long.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bindings/array_batch.hpp"
#include "bindings/c_interface.hpp"
#include "bindings/integer_lists.hpp"
#include "rings/mixed_radix.hpp"

namespace ringmill::bindings {

using Digit = ::digit;
constexpr size_t kDigitsPerWord = rings::MixedRadix::kWordBits / PyLong_SHIFT;

struct IntegerView {
  Digit* digits;
  size_t count;
  bool negative;
};

#if PY_VERSION_HEX >= 0x030C0000

inline IntegerView view_of(PyObject* integer) {
  auto& value = reinterpret_cast<PyLongObject*>(integer)->long_value;
  return {value.ob_digit, value.lv_tag >> _PyLong_NON_SIZE_BITS,
          (value.lv_tag & _PyLong_SIGN_MASK) == 2};
}

inline void set_size(PyObject* integer, size_t count, bool negative) {
  reinterpret_cast<PyLongObject*>(integer)->long_value.lv_tag =
      count << _PyLong_NON_SIZE_BITS | (negative ? 2 : 0);
}

#else

inline IntegerView view_of(PyObject* integer) {
  const py::ssize_t size = Py_SIZE(integer);
  return {reinterpret_cast<PyLongObject*>(integer)->ob_digit, static_cast<size_t>(std::abs(size)),
          size < 0};
}

inline void set_size(PyObject* integer, size_t count, bool negative) {
  Py_SET_SIZE(integer, (negative ? -1 : 1) * static_cast<py::ssize_t>(count));
}

#endif

inline void write_signed_words(const IntegerView& view, std::int64_t* place, size_t words,
                               size_t stride) {
  for (size_t word = 0; word < words; ++word) {
    std::int64_t value = 0;
    for (size_t i = 0; i < kDigitsPerWord && word * kDigitsPerWord + i < view.count; ++i) {
      value |= std::int64_t{view.digits[word * kDigitsPerWord + i]} << i * PyLong_SHIFT;
    }
    place[word * stride] = view.negative ? -value : value;
  }
}

// Takes nested lists or a contiguous object array, of this shape. Returns (rows, words, n) signed
// words of 60 bits, lowest first, or None unless all are ints of at most `most_words`.
inline py::object words_of_integers(const py::object& value, const std::vector<py::ssize_t>& shape,
                                    size_t most_words) {
  require(!shape.empty() && shape.back() > 0, "the shape has no coefficients");
  std::vector<PyObject*> integers;
  size_t longest = 1;
  const auto take = [&](PyObject* item) {
    integers.push_back(item);
    longest = std::max(longest, view_of(item).count);
    return longest <= most_words * kDigitsPerWord;
  };
  if (py::isinstance<py::array>(value)) {
    const py::array array = value;
    require(array.dtype().kind() == 'O' && (array.flags() & py::array::c_style) != 0,
            "the array does not hold adjacent objects");
    const auto* const items = static_cast<PyObject* const*>(array.data());
    integers.reserve(array.size());
    if (!std::all_of(items, items + array.size(), [&](PyObject* item) {
          return item != nullptr && PyLong_CheckExact(item) && take(item);
        })) {
      return py::none();
    }
  } else if (!walk_lists(value.ptr(), shape.data(), static_cast<py::ssize_t>(shape.size()), take)) {
    return py::none();
  }
  const size_t n = shape.back();
  const size_t words = (longest + kDigitsPerWord - 1) / kDigitsPerWord;
  py::array_t<std::int64_t> result({integers.size() / n, words, n});
  std::int64_t* const rows = result.mutable_data();
  for (size_t row = 0; row < integers.size() / n; ++row) {
    for (size_t i = 0; i < n; ++i) {
      write_signed_words(view_of(integers[row * n + i]), rows + row * words * n + i, words, n);
    }
  }
  return std::move(result);
}

// The words are MixedRadix::kChunk apart.
inline py::object integer_of(const std::uint64_t* words, size_t count, bool negative) {
  constexpr size_t kStride = rings::MixedRadix::kChunk;
  while (count > 1 && words[(count - 1) * kStride] == 0) {
    --count;
  }
  if (count == 1) {
    return owned(PyLong_FromLongLong((negative ? -1 : 1) * static_cast<std::int64_t>(words[0])));
  }
  const int top_bits = 64 - __builtin_clzll(words[(count - 1) * kStride]);
  const size_t size = (count - 1) * kDigitsPerWord + (top_bits + PyLong_SHIFT - 1) / PyLong_SHIFT;
  py::object integer = owned(
      reinterpret_cast<PyObject*>(_PyLong_New(static_cast<py::ssize_t>(count * kDigitsPerWord))));
  Digit* const digits = view_of(integer.ptr()).digits;
  for (size_t word = 0; word < count; ++word) {
    for (size_t i = 0; i < kDigitsPerWord; ++i) {
      digits[word * kDigitsPerWord + i] = (words[word * kStride] >> i * PyLong_SHIFT) & PyLong_MASK;
    }
  }
  set_size(integer.ptr(), size, negative);
  return integer;
}

// Fills a contiguous object array with what the (rows, limbs, n) digits stand for, less `offset`.
inline void integers_of_digits(const py::array_t<std::uint64_t, py::array::c_style>& digits,
                               const std::vector<std::uint64_t>& radices,
                               const std::vector<std::uint64_t>& offset, py::array result) {
  const auto limbs = static_cast<py::ssize_t>(radices.size());
  require(digits.ndim() == 3 && limbs > 0 && digits.shape(1) == limbs &&
              result.dtype().kind() == 'O' && (result.flags() & py::array::c_style) != 0 &&
              result.size() * limbs == digits.size(),
          "the result does not suit the digits");
  rings::MixedRadix radix(radices, offset);
  auto* next = static_cast<PyObject**>(result.mutable_data());
  const size_t n = digits.shape(2);
  for (py::ssize_t row = 0; row < digits.shape(0); ++row) {
    for (size_t first = 0; first < n; first += rings::MixedRadix::kChunk) {
      const size_t count = std::min(rings::MixedRadix::kChunk, n - first);
      radix.evaluate(digits.data(row) + first, n, count);
      for (size_t i = 0; i < count; ++i, ++next) {
        py::object integer = integer_of(radix.words() + i, radix.word_count(), radix.negative(i));
        Py_XDECREF(std::exchange(*next, integer.release().ptr()));
      }
      if (PyErr_CheckSignals() != 0) {
        throw py::error_already_set();
      }
    }
  }
}

}  // namespace ringmill::bindings
