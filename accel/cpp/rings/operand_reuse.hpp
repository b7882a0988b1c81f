// Which transforms of a broadcast operand to keep, and the order of rows that keeps fewest.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "rings/batch.hpp"
#include "rings/kept_spectra.hpp"

namespace ringmill::rings {

// How many rows of each operand's spectra to keep; zero if none is used twice.
struct Reuse {
  size_t a_rows;
  size_t b_rows;
};

// A spectrum can be a hundred times as large as its source: bytes in, several padded transforms
// out. Past both of these limits, transforming again is the lesser cost.
inline bool worth_caching(const Batch& batch, const Operand& operand, size_t rows,
                          size_t spectrum_bytes) {
  constexpr uint64_t kAlwaysKeptBytes = uint64_t{32} << 20;
  constexpr uint64_t kMaxGrowth = 4;
  const uint64_t bytes = uint64_t{rows} * batch.terms * spectrum_bytes;
  const bool compact = spectrum_bytes <= kMaxGrowth * batch.length * operand.type.bytes;
  return operand.kept == nullptr && !operand.is_spectrum &&
         (bytes <= kAlwaysKeptBytes || (compact && bytes <= SIZE_MAX / 4));
}

// Orders the axes so that little is kept: first those along which both operands move, then those
// of a alone, then those of b alone. One row of a then serves a whole sweep of b's own axes.
// Products commute, so b is made the operand with the shorter sweep. With spectra from other calls,
// b must be the operand that those calls scaled. A prepared operand costs nothing to keep, so it
// is b too.
inline Reuse arrange_for_reuse(Batch& batch, size_t spectrum_bytes) {
  Axis* const first = batch.axes.begin();
  Axis* const last = batch.axes.end();
  const auto rank = [](const Axis& axis) {
    if ((axis.a_stride == 0) == (axis.b_stride == 0)) {
      return 0;
    }
    return axis.b_stride == 0 ? 1 : 2;
  };
  std::array<size_t, 3> sweeps{1, 1, 1};
  std::for_each(first, last, [&](const Axis& axis) { sweeps[rank(axis)] *= axis.extent; });
  const bool b_is_longer = batch.b.kept == nullptr && sweeps[2] > sweeps[1];
  const bool a_is_better = batch.a.kept != nullptr ? batch.a.kept->scaled() : b_is_longer;
  if (!batch.b.is_spectrum && (batch.a.is_spectrum || a_is_better)) {
    std::swap(sweeps[1], sweeps[2]);
    std::swap(batch.a, batch.b);
    std::for_each(first, last, [](Axis& axis) { std::swap(axis.a_stride, axis.b_stride); });
  }
  if (sweeps[1] == 1 && sweeps[2] == 1) {
    return {0, 0};
  }
  // A stable sort that, unlike the library's, allocates nothing.
  const auto by_rank = [&](const Axis& x, const Axis& y) { return rank(x) < rank(y); };
  for (Axis* next = first; next != last; ++next) {
    std::rotate(std::upper_bound(first, next, *next, by_rank), next, next + 1);
  }
  const bool keep_a = sweeps[2] > 1 && worth_caching(batch, batch.a, 1, spectrum_bytes);
  const bool keep_b = worth_caching(batch, batch.b, sweeps[2], spectrum_bytes);
  return {keep_a ? 1U : 0U, keep_b ? sweeps[2] : 0};
}

}  // namespace ringmill::rings
