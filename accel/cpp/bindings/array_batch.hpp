// numpy arrays as a batch of rows.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstdint>

#include "rings/plan.hpp"

namespace ringmill::bindings {

namespace py = pybind11;

using rings::require;

// Below this many coefficients, handing the GIL over costs more than the work.
constexpr std::uint64_t kLongWork = 8192;

inline std::uint64_t coefficients_in(const rings::Batch& batch, size_t rows) {
  const size_t steps = std::max<size_t>(batch.terms, 1);  // an empty sum still writes its rows
  return std::uint64_t{rows} * steps * batch.length;
}

// Whether each row is `length` adjacent integers in the machine's byte order.
inline bool has_plain_rows(const py::array& array, size_t length) {
  const py::dtype dtype = array.dtype();
  const py::ssize_t last = array.ndim() - 1;
  return (dtype.kind() == 'i' || dtype.kind() == 'u') && dtype.byteorder() != '>' && last >= 0 &&
         static_cast<size_t>(array.shape(last)) == length &&
         (array.strides(last) == dtype.itemsize() || length == 1 || array.size() == 0);
}

inline rings::IntegerType type_of_rows(const py::array& array, const rings::RowForm& form) {
  const py::ssize_t last = array.ndim() - 1;
  require(last >= (form.parts > 0 ? 1 : 0), "an array has too few axes");
  const size_t length = form.is_spectrum ? array.shape(last) : form.length;
  require(has_plain_rows(array, length), "an array does not have plain rows of integers");
  require(!form.is_spectrum || (length >= form.length && array.itemsize() == 8),
          "an array has no room for spectra");
  require(form.parts == 0 || static_cast<size_t>(array.shape(last - 1)) == form.parts,
          "an array has the wrong number of parts");
  return {static_cast<unsigned char>(array.itemsize()), array.dtype().kind() == 'i'};
}

// The stride of an operand along the batch axis that is `back` from its last axis.
inline std::ptrdiff_t stride_along(const py::array& array, py::ssize_t back, py::ssize_t extent) {
  const py::ssize_t axis = array.ndim() - 1 - back;
  if (axis < 0 || array.shape(axis) == 1) {
    return 0;
  }
  require(array.shape(axis) == extent, "the arrays do not broadcast");
  return array.strides(axis);
}

// If `summed`, the operands have one more batch axis than the result, just before the coefficients.
inline rings::Batch batch_of(const py::array& a, const py::array& b, py::array& result,
                             const rings::RowForms& forms, bool summed) {
  rings::Batch batch;
  batch.a = {static_cast<const std::byte*>(a.data()), type_of_rows(a, forms.a)};
  batch.b = {static_cast<const std::byte*>(b.data()), type_of_rows(b, forms.b)};
  batch.take_forms(forms);
  batch.result = static_cast<std::byte*>(result.mutable_data());
  batch.result_bytes = type_of_rows(result, forms.result).bytes;
  const py::ssize_t operand_axes = summed || forms.a.parts > 0 ? 2 : 1;
  const py::ssize_t batch_axes = result.ndim() - (forms.result.parts > 0 ? 2 : 1);
  if (forms.result.parts > 0) {
    batch.result_part_stride = result.strides(batch_axes);
  }
  if (operand_axes == 2) {
    const py::ssize_t terms = a.shape(a.ndim() - 2);
    batch.terms = terms;
    batch.a.term_stride = stride_along(a, 1, terms);
    batch.b.term_stride = stride_along(b, 1, terms);
  }
  require(std::max(a.ndim(), b.ndim()) <= batch_axes + operand_axes, "the result has too few axes");
  for (py::ssize_t axis = 0; axis < batch_axes; ++axis) {
    const py::ssize_t back = batch_axes - 1 - axis + operand_axes;
    const py::ssize_t extent = result.shape(axis);
    batch.add_axis({static_cast<size_t>(extent), stride_along(a, back, extent),
                    stride_along(b, back, extent), result.strides(axis)});
  }
  return batch;
}

}  // namespace ringmill::bindings
