#include "rings/transform_plan.hpp"

#include "rings/direct.hpp"
#include "rings/inversion.hpp"
#include "rings/pointwise.hpp"
#include "rings/products.hpp"

namespace ringmill::rings {
namespace {

std::shared_ptr<const PrimeTransform> transform_of(const KernelSet& set, const RingParameters& ring,
                                                   Progress& progress) {
  if (ring.root == 0) {
    return nullptr;
  }
  TransformShape shape{ring.n, ring.wrap == Wrap::kCyclic, false, ring.natural_order};
  shape.incomplete = (ring.q - 1) % shape.root_order() != 0;
  return std::make_shared<PrimeTransform>(set, shape, ring.q, ring.root, 1, progress);
}

}  // namespace

TransformPlan::TransformPlan(const KernelSet& set, const RingParameters& ring, Progress& progress)
    : n_(ring.n),
      modulus_(ring.q),
      transform_(transform_of(set, ring, progress)),
      convolution_(set, ring.n, modulus_, ring.wrap, transform_, progress) {}

size_t TransformPlan::table_bytes() const {
  return sizeof *this + convolution_.table_bytes() + (transform_ ? transform_->table_bytes() : 0);
}

RowForms TransformPlan::forms(int operation) const {
  const RowForm plain{n_};
  const RowForm product{convolution_.result_size()};
  const RowForm spectrum{(convolution_.spectrum_bytes() + 7) / 8, 0, true};
  switch (decode<Operation>(operation)) {
    case Operation::kMultiply:
      return {plain, plain, product};
    case Operation::kMultiplyPreparedA:
      return {spectrum, plain, product};
    case Operation::kMultiplyPreparedB:
      return {plain, spectrum, product};
    case Operation::kMultiplyPreparedBoth:
      return {spectrum, spectrum, product};
    case Operation::kPrepare:
      return {plain, plain, spectrum};
    default:
      require(transform_ != nullptr, "this ring has no transform");
      return {plain, plain, plain};
  }
}

size_t TransformPlan::compute(int operation, const Rows& rows) const {
  const auto code = static_cast<Operation>(operation);
  if (code <= Operation::kPrepare) {
    return convolution_.is_direct()
               ? convolve(DirectSteps(convolution_.first_transform(), n_), code, rows)
               : convolve(convolution_, code, rows);
  }
  if (code == Operation::kPointwise) {
    const PointwiseSteps steps(*transform_, n_);
    return Products(steps, modulus_, rows.batch, rows.computation).run(rows.begin, rows.end);
  }
  code == Operation::kInverse ? invert(rows) : transform(code == Operation::kNtt, rows);
  return rows.end - rows.begin;
}

template <class Steps>
size_t TransformPlan::convolve(const Steps& steps, Operation operation, const Rows& rows) const {
  if (operation != Operation::kPrepare) {
    return Products(steps, modulus_, rows.batch, rows.computation).run(rows.begin, rows.end);
  }
  Scratch memory(steps.scratch_words() * sizeof(uint64_t));
  rows.for_each([&](const RowCursor& row) {
    steps.to_spectrum(row.a, rows.batch.a.type, false, row.result,
                      reinterpret_cast<uint64_t*>(memory.data()));
  });
  return rows.end - rows.begin;
}

void TransformPlan::transform(bool forward, const Rows& rows) const {
  const IntegerType type = rows.batch.a.type;
  Scratch memory(transform_->polynomial_bytes());
  std::byte* const x = memory.data();
  rows.for_each([&](const RowCursor& row) {
    const Prefetch prefetch = row_after(row.a, n_, type.bytes);
    if (forward) {
      transform_->forward(row.a, type, Scaling::kNone, x, prefetch);
      transform_->from_lane_order(x);
    } else {
      transform_->load(row.a, type, Scaling::kForInverse, x);
      transform_->to_lane_order(x);
      transform_->inverse(x, prefetch);
    }
    transform_->store(x, row.result, rows.batch.result_bytes);
  });
}

void TransformPlan::invert(const Rows& rows) const {
  Inversion inversion(*transform_, modulus_, n_, rows.computation);
  rows.for_each([&](const RowCursor& row) {
    inversion.invert(row.a, rows.batch.a.type, row.result, rows.batch.result_bytes);
  });
}

}  // namespace ringmill::rings
