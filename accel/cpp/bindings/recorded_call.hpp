// The kernel runs of one ring call, kept so that they can be repeated on other arrays.
#pragma once

#include <pybind11/numpy.h>

#include <array>
#include <utility>
#include <vector>

#include "bindings/array_batch.hpp"
#include "bindings/c_interface.hpp"
#include "bindings/gil.hpp"
#include "rings/plan.hpp"

namespace ringmill::bindings {

// The addresses of the array's first byte and of the one after its last. It must not be empty.
inline std::pair<std::uintptr_t, std::uintptr_t> bounds_of(py::handle object) {
  const auto array = py::reinterpret_borrow<py::array>(object);
  auto low = reinterpret_cast<std::uintptr_t>(array.data());
  std::uintptr_t high = low + array.itemsize();
  for (py::ssize_t axis = 0; axis < array.ndim(); ++axis) {
    (array.strides(axis) < 0 ? low : high) += (array.shape(axis) - 1) * array.strides(axis);
  }
  return {low, high};
}

inline bool lies_within(const py::array& view, const py::array& whole) {
  if (view.size() == 0 || whole.size() == 0) {
    return false;
  }
  const auto inner = bounds_of(view);
  const auto outer = bounds_of(whole);
  return outer.first <= inner.first && inner.second <= outer.second;
}

inline bool overlap(PyObject* first, PyObject* second) {
  const auto x = bounds_of(first);
  const auto y = bounds_of(second);
  return x.first < y.second && y.first < x.second;
}

// What the runs of one call have in common.
struct Step {
  int operation;
  bool summed;
  bool works_in_place;  // on an operand that is the very same view as the result
};

// Holds no array: only where each run's rows lie from the start of the operands and of the result.
class RecordedCall {
 public:
  RecordedCall(const py::array& result, const Step& step)
      : dtype_(result.dtype()),
        shape_(result.shape(), result.shape() + result.ndim()),
        step_(step) {}

  // `views` are the a, b and result of a run of `plan`. Returns false if any is not a view of its
  // counterpart in `wholes`, and so cannot be found again in the arrays of another call.
  bool add_run(const py::object& plan, std::array<py::array, 3> views,
               const std::array<py::array, 3>& wholes) {
    std::array<std::ptrdiff_t, 3> offsets{};
    for (size_t i = 0; i < views.size(); ++i) {
      if (!lies_within(views[i], wholes[i])) {
        return false;
      }
      offsets[i] = data_of(views[i].ptr()) - data_of(wholes[i].ptr());
    }
    const auto& kernel = plan.cast<const rings::Plan&>();
    const rings::Batch batch =
        batch_of(views[0], views[1], views[2], kernel.forms(step_.operation), step_.summed);
    runs_.push_back({&kernel, batch.rows(), offsets, batch});
    coefficients_ += coefficients_in(batch, batch.rows());
    plans_.push_back(plan);
    return true;
  }

  const std::vector<py::object>& plans() const { return plans_; }

  // The arrays must have the types, shapes and strides of those that were recorded. `out` is null
  // for a new result. Returns null if the kernels cannot write straight into it.
  py::object repeat(PyObject* a, PyObject* b, PyObject* out) const {
    if (out != nullptr && !(is_writeable(out) && can_share(a, out) && can_share(b, out))) {
      return {};
    }
    py::object result = out != nullptr ? py::reinterpret_borrow<py::object>(out) : new_result();
    const std::array<std::byte*, 3> starts{data_of(a), data_of(b), data_of(result.ptr())};
    ReleaseIfLong release(coefficients_ >= kLongWork);
    for (const Run& run : runs_) {
      rings::Batch batch = run.batch;
      batch.a.data = starts[0] + run.offsets[0];
      batch.b.data = starts[1] + run.offsets[1];
      batch.result = starts[2] + run.offsets[2];
      run.plan->run(step_.operation, batch, 0, run.rows, release);
    }
    return result;
  }

 private:
  struct Run {
    const rings::Plan* plan;
    size_t rows;
    std::array<std::ptrdiff_t, 3> offsets;
    rings::Batch batch;
  };

  static std::byte* data_of(PyObject* array) {
    return reinterpret_cast<std::byte*>(py::detail::array_proxy(array)->data);
  }

  static bool is_writeable(PyObject* array) {
    return py::detail::check_flags(array, py::detail::npy_api::NPY_ARRAY_WRITEABLE_);
  }

  bool can_share(PyObject* operand, PyObject* out) const {
    return operand == out ? step_.works_in_place : !overlap(operand, out);
  }

  // py::array's constructor would allocate two vectors first.
  py::object new_result() const {
    const auto& numpy = py::detail::npy_api::get();
    return owned(numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, dtype_.inc_ref().ptr(),
                                             static_cast<int>(shape_.size()), shape_.data(),
                                             nullptr, nullptr, 0, nullptr));
  }

  py::dtype dtype_;
  std::vector<Py_intptr_t> shape_;
  Step step_;
  std::vector<Run> runs_;
  std::uint64_t coefficients_ = 0;
  std::vector<py::object> plans_;
};

}  // namespace ringmill::bindings
