// x^k times a polynomial. Each row of b is one k, which decides addresses and so must be public.
#pragma once

#include <cstring>

#include "rings/aligned_bytes.hpp"
#include "rings/plan.hpp"
#include "rings/residues.hpp"
#include "rings/row_arithmetic.hpp"

namespace ringmill::rings {

class ShiftPlan final : public Plan {
 public:
  enum class Operation : unsigned char { kShift, kCount };

  ShiftPlan(const RowArithmetic& arithmetic, bool cyclic)
      : arithmetic_(arithmetic), cyclic_(cyclic), twice_n_(2 * arithmetic.length()) {}

  size_t table_bytes() const override { return sizeof *this; }

  RowForms forms(int operation) const override {
    decode<Operation>(operation);
    return {{arithmetic_.length()}, {1}, {arithmetic_.length()}};
  }

 private:
  // The coefficients repeat as a, -a, a, ..., or as a, a, ... if cyclic. The result is the n of
  // them that begin k places before a does.
  size_t compute(int /*operation*/, const Rows& rows) const override {
    const Batch& batch = rows.batch;
    const size_t n = arithmetic_.length();
    const size_t period = cyclic_ ? n : 2 * n;
    const size_t bytes = batch.result_bytes;
    Scratch memory(period * bytes);
    const Target sequence{memory.data(), bytes};
    rows.for_each([&](const RowCursor& row) {
      uint64_t k = 0;
      read_residues(twice_n_, row.b, batch.b.type, &k, 1);
      if (cyclic_) {
        arithmetic_.apply(RowArithmetic::Operation::kReduce, {row.a, batch.a.type}, sequence);
      } else {
        arithmetic_.reduce_and_negate({row.a, batch.a.type}, sequence);
      }
      const size_t start = (2 * n - static_cast<size_t>(k)) % period;
      const size_t before_end = std::min(n, period - start);
      std::memcpy(row.result, sequence.from(start).data, before_end * bytes);
      std::memcpy(row.result + before_end * bytes, sequence.data, (n - before_end) * bytes);
    });
    return 0;
  }

  RowArithmetic arithmetic_;
  bool cyclic_;
  Modulus twice_n_;
};

}  // namespace ringmill::rings
