// A batch of rows in strided arrays, which may broadcast against each other.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "rings/kernels.hpp"

namespace ringmill::rings {

constexpr size_t kMaxAxes = 32;

class KeptSpectra;

// What an array holds for one row of a batch.
struct RowForm {
  size_t length;
  size_t parts = 0;          // limbs or digits, along one more axis; zero if there is no such axis
  bool is_spectrum = false;  // if so, it has at least `length` 64-bit words
};

struct RowForms {
  RowForm a;
  RowForm b;  // an operation with one operand is given it twice
  RowForm result;
};

// The coefficients of a row are adjacent, and need not be aligned.
struct Operand {
  const std::byte* data = nullptr;
  IntegerType type{};
  std::ptrdiff_t term_stride = 0;  // or from one limb to the next, for a plan that takes them all
  bool is_spectrum = false;        // unscaled, and not a row of coefficients
  KeptSpectra* kept = nullptr;     // if its spectra outlive the call
};

// Strides are in bytes, and zero where an operand is broadcast.
struct Axis {
  size_t extent;
  std::ptrdiff_t a_stride;
  std::ptrdiff_t b_stride;
  std::ptrdiff_t result_stride;
};

// A copy costs only as much as the axes in use.
class Axes {
 public:
  Axes() = default;
  Axes(const Axes& other) : size_(other.size_) {
    std::copy(other.begin(), other.end(), axes_.data());
  }
  Axes& operator=(const Axes&) = delete;

  size_t size() const { return size_; }
  const Axis& operator[](size_t i) const { return axes_[i]; }
  const Axis* begin() const { return axes_.data(); }
  const Axis* end() const { return axes_.data() + size_; }
  Axis* begin() { return axes_.data(); }
  Axis* end() { return axes_.data() + size_; }
  void push_back(const Axis& axis) { axes_.at(size_++) = axis; }

 private:
  size_t size_ = 0;
  std::array<Axis, kMaxAxes> axes_;
};

struct Batch {
  Operand a;
  Operand b;
  size_t terms = 1;   // each result of a product is a sum of this many
  size_t length = 0;  // the coefficients of one row, as a measure of its work
  std::byte* result = nullptr;
  size_t result_bytes = 0;  // of a coefficient
  std::ptrdiff_t result_part_stride = 0;
  Axes axes;

  void take_forms(const RowForms& forms) {
    length = forms.result.is_spectrum ? forms.a.length : forms.result.length;
    a.is_spectrum = forms.a.is_spectrum;
    b.is_spectrum = forms.b.is_spectrum;
  }

  size_t rows() const {
    size_t count = 1;
    for (const Axis& axis : axes) {
      count *= axis.extent;
    }
    return count;
  }

  void add_axis(const Axis& axis) {
    if (axis.extent != 1) {
      axes.push_back(axis);
    }
  }
};

// Walks the rows of a batch, the last axis fastest.
class RowCursor {
 public:
  RowCursor(const Batch& batch, size_t row)
      : a(batch.a.data), b(batch.b.data), result(batch.result), batch_(batch) {
    for (size_t i = batch.axes.size(); i-- > 0;) {
      index_[i] = row % batch.axes[i].extent;
      row /= batch.axes[i].extent;
      move(batch.axes[i], static_cast<std::ptrdiff_t>(index_[i]));
    }
  }

  void advance() {
    for (size_t i = batch_.axes.size(); i-- > 0;) {
      if (index_[i] + 1 < batch_.axes[i].extent) {
        ++index_[i];
        move(batch_.axes[i], 1);
        return;
      }
      move(batch_.axes[i], -static_cast<std::ptrdiff_t>(index_[i]));
      index_[i] = 0;
    }
  }

  const std::byte* a;
  const std::byte* b;
  std::byte* result;

 private:
  void move(const Axis& axis, std::ptrdiff_t steps) {
    a += steps * axis.a_stride;
    b += steps * axis.b_stride;
    result += steps * axis.result_stride;
  }

  const Batch& batch_;
  std::array<size_t, kMaxAxes> index_;
};

}  // namespace ringmill::rings
