// The tables of one ring with one modulus, and the operations that transform.
#pragma once

#include <memory>

#include "rings/convolution.hpp"
#include "rings/plan.hpp"

namespace ringmill::rings {

struct RingParameters {
  size_t n;
  uint64_t q;  // zero stands for 2^64
  Wrap wrap;
  uint64_t root;  // primitive, or zero if the ring has no transform
  bool natural_order;
};

class TransformPlan final : public Plan {
 public:
  enum class Operation : unsigned char {
    kMultiply,
    kMultiplyPreparedA,
    kMultiplyPreparedB,
    kMultiplyPreparedBoth,
    kPrepare,
    kPointwise,
    kNtt,
    kIntt,
    kInverse,  // gives zero for a polynomial that has none
    kCount,
  };

  TransformPlan(const KernelSet& set, const RingParameters& ring, Progress& progress);

  size_t table_bytes() const override;
  RowForms forms(int operation) const override;

 private:
  size_t compute(int operation, const Rows& rows) const override;
  template <class Steps>
  size_t convolve(const Steps& steps, Operation operation, const Rows& rows) const;
  void transform(bool forward, const Rows& rows) const;
  void invert(const Rows& rows) const;

  size_t n_;
  Modulus modulus_;
  std::shared_ptr<const PrimeTransform> transform_;
  Convolution convolution_;
};

}  // namespace ringmill::rings
