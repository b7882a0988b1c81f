#include "rings/prime_transform.hpp"

#include <cstring>

#include "rings/encoding.hpp"
#include "rings/twiddles.hpp"

namespace ringmill::rings {

// With its tables, a part of this size stays in a second-level cache of 512 KiB.
constexpr size_t kPartSize = size_t{1} << 14;

// NOLINTBEGIN(misc-no-recursion): a part has no parts.
PrimeTransform::PrimeTransform(const KernelSet& set, TransformShape shape, uint64_t q,
                               uint64_t root, uint64_t factor, Progress& progress)
    : kernels_(&choose_kernels(set, q, shape.n)), natural_order_(shape.natural_order) {
  const Encoding encoding(*kernels_, q);
  const Modulus& modulus = encoding.modulus();
  if (shape.is_in_parts()) {
    write_parts(set, encoding, shape, root, progress);
  } else {
    write_twiddles(encoding, shape, root, progress);
  }

  const size_t leaves = shape.incomplete ? shape.n / 2 : shape.n;
  const uint64_t first_twiddle = shape.cyclic ? 1 : modulus.power(root, leaves / 2);
  const uint64_t share = modulus.inverse(modulus.reduce(leaves));
  const uint64_t both = modulus.multiply(share, encoding.radix());
  const std::array<uint64_t, 4> constants{1, encoding.radix(), share,
                                          modulus.multiply(both, factor)};
  for (size_t i = 0; i < constants.size(); ++i) {
    scales_[i] = encoding.scale(constants[i]);
    if (tables_.splits_on_load) {
      lower_scales_[i] = encoding.scale(modulus.multiply(constants[i], first_twiddle));
    }
  }
}

void PrimeTransform::write_parts(const KernelSet& set, const Encoding& encoding,
                                 TransformShape shape, uint64_t root, Progress& progress) {
  const Modulus& modulus = encoding.modulus();
  const size_t parts = shape.n / kPartSize;
  const TransformShape of_part{kPartSize, true, false, false, true};
  const uint64_t root_of_part = modulus.power(root, shape.root_order() / kPartSize);
  part_ =
      std::make_unique<PrimeTransform>(set, of_part, modulus.value(), root_of_part, 1, progress);
  tables_ = encoding.tables_without_twiddles(shape.n, __builtin_ctzl(parts));
  tables_.part = &part_->tables_;
  tables_.reduce_before_product |= part_->tables_.reduce_before_product;

  const size_t each = sizeof(EncodedFactor) + twist_bytes(kPartSize, kernels_->lane_bytes);
  storage_ = AlignedBytes(2 * parts * each);
  TableWriter writer(*kernels_, encoding, shape.n, storage_.data());
  for (Twiddles* const twiddles : {&tables_.forward, &tables_.inverse}) {
    twiddles->by_node =
        writer.by_node(tree_of_roots(modulus, modulus.power(root, kPartSize), parts, shape.cyclic));
    for (size_t part = 0; part < parts; ++part) {
      const size_t i = reversed(part, parts);
      const std::byte* const twists =
          writer.twists(modulus.power(root, shape.cyclic ? i : 2 * i + 1), kPartSize);
      twiddles->twists = part == 0 ? twists : twiddles->twists;
      progress.count(2 * kTwistBlock);
    }
    root = modulus.inverse(root);
  }
}
// NOLINTEND(misc-no-recursion)

void PrimeTransform::write_twiddles(const Encoding& encoding, TransformShape shape, uint64_t root,
                                    Progress& progress) {
  const Modulus& modulus = encoding.modulus();
  const size_t leaves = shape.incomplete ? shape.n / 2 : shape.n;
  tables_ = encoding.tables_without_twiddles(shape.n, __builtin_ctzl(leaves), shape.incomplete,
                                             shape.is_part);
  storage_ = AlignedBytes(TableWriter::bytes_needed(*kernels_, shape.n, shape.incomplete));
  const auto forward = tree_of_roots(modulus, root, leaves, shape.cyclic);
  const auto inverse = tree_of_roots(modulus, modulus.inverse(root), leaves, shape.cyclic);
  progress.count(2 * leaves);
  TableWriter writer(*kernels_, encoding, shape.n, storage_.data());
  tables_.forward.by_node = writer.by_node(forward);
  tables_.inverse.by_node = writer.by_node(inverse);
  progress.count(shape.n);
  tables_.forward.by_lane = writer.by_lane(forward);
  progress.count(shape.n);
  tables_.inverse.by_lane = writer.by_lane(inverse);
  progress.count(shape.n);
  if (shape.incomplete) {
    tables_.pair_roots = writer.pair_roots(forward);
  }
  if (shape.natural_order) {
    swaps_ = bit_reversal(leaves);
  }
}

void PrimeTransform::scale_for_convolution(const std::byte* spectrum, std::byte* target) const {
  const auto bytes = static_cast<unsigned char>(kernels_->lane_bytes);
  std::memcpy(target, spectrum, polynomial_bytes());
  store(target, target, bytes);
  load(target, {bytes, false}, Scaling::kForConvolution, target);
}

void PrimeTransform::to_lane_order(std::byte* x) const {
  reorder(x);
  kernels_->to_lane_order(tables_, x);
}

void PrimeTransform::from_lane_order(std::byte* x) const {
  kernels_->from_lane_order(tables_, x);
  reorder(x);
}

// The two lanes of a pair move together.
void PrimeTransform::reorder(std::byte* x) const {
  if (natural_order_ && part_) {
    return kernels_->lane_bytes == 4 ? reverse_bits_in_tiles<4>(x, tables_.n)
                                     : reverse_bits_in_tiles<8>(x, tables_.n);
  }
  switch (kernels_->lane_bytes * (tables_.incomplete ? 2 : 1)) {
    case 2:
      return apply_swaps<2>(swaps_, x);
    case 4:
      return apply_swaps<4>(swaps_, x);
    case 8:
      return apply_swaps<8>(swaps_, x);
    default:
      return apply_swaps<16>(swaps_, x);
  }
}

}  // namespace ringmill::rings
