// A plan holds the constants and tables of some operations, and computes them on batches of rows.
#pragma once

#include <memory>
#include <stdexcept>

#include "rings/batch.hpp"
#include "rings/computation.hpp"
#include "rings/kernel_set.hpp"

namespace ringmill::rings {

inline void require(bool condition, const char* message) {
  if (!condition) {
    throw std::invalid_argument(message);
  }
}

template <class Enum>
Enum decode(uint64_t code) {
  require(code < static_cast<uint64_t>(Enum::kCount), "there is no such code");
  return static_cast<Enum>(code);
}

// Never changes once built, so any number of threads may share one.
class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  virtual size_t table_bytes() const = 0;
  // `operation` is a value of the plan's own enumeration. Throws if it is not.
  virtual RowForms forms(int operation) const = 0;

  // Computes rows `begin` to `end`, in an order of its own that is the same for every call.
  // Returns how many polynomials it transformed.
  size_t run(int operation, const Batch& batch, size_t begin, size_t end,
             Progress& progress) const {
    if (begin >= end) {
      return 0;
    }
    Computation computation(progress);
    return compute(operation, {batch, begin, end, computation});
  }

 protected:
  struct Rows {
    const Batch& batch;
    size_t begin;
    size_t end;
    Computation& computation;

    template <class Step>
    void for_each(const Step& step) const {
      RowCursor cursor(batch, begin);
      for (size_t row = begin; row < end; ++row, cursor.advance()) {
        step(cursor);
        computation.count(work_of_row(batch.length));
      }
    }
  };

 private:
  virtual size_t compute(int operation, const Rows& rows) const = 0;
};

// ringmill/rings/_descriptions.py writes the words, and says what they mean.
std::unique_ptr<Plan> make_plan(const KernelSet& set, const uint64_t* words, size_t count,
                                Progress& progress);

}  // namespace ringmill::rings
