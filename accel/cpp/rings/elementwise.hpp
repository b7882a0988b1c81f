// RowArithmetic on batches, and the sum of any number of rows.
#pragma once

#include <cstring>

#include "rings/plan.hpp"
#include "rings/row_arithmetic.hpp"

namespace ringmill::rings {

class ElementwisePlan final : public Plan {
  using Operation = RowArithmetic::Operation;

 public:
  // It follows RowArithmetic's own operations.
  static constexpr int kSum = static_cast<int>(Operation::kScale) + 1;

  explicit ElementwisePlan(const RowArithmetic& arithmetic) : arithmetic_(arithmetic) {}

  size_t table_bytes() const override { return sizeof *this; }

  RowForms forms(int operation) const override {
    require(0 <= operation && operation <= kSum, "there is no such code");
    const RowForm row{arithmetic_.length()};
    return {row, row, row};
  }

 private:
  size_t compute(int operation, const Rows& rows) const override {
    const Batch& batch = rows.batch;
    rows.for_each([&](const RowCursor& row) {
      const Target target{row.result, batch.result_bytes};
      if (operation == kSum) {
        sum({row.a, batch.a.type}, target, rows);
      } else {
        arithmetic_.apply(static_cast<Operation>(operation), {row.a, batch.a.type},
                          {row.b, batch.b.type}, target);
      }
    });
    return 0;
  }

  void sum(Coefficients term, Target target, const Rows& rows) const {
    const Batch& batch = rows.batch;
    if (batch.terms == 0) {
      std::memset(target.data, 0, batch.length * target.bytes);
    } else if (batch.terms == 1) {
      arithmetic_.apply(Operation::kReduce, term, target);
    }
    Coefficients total = term;
    for (size_t i = 1; i < batch.terms; ++i, total = target.written()) {
      term.data += batch.a.term_stride;
      arithmetic_.apply(Operation::kAdd, total, term, target);
      rows.computation.count(work_of_row(batch.length));
    }
  }

  RowArithmetic arithmetic_;
};

}  // namespace ringmill::rings
