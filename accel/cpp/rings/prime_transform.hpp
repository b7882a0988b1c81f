// The transform of one size modulo one prime: its tables, and the kernels that read them.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "progress.hpp"
#include "rings/aligned_bytes.hpp"
#include "rings/bit_reversal.hpp"
#include "rings/kernel_set.hpp"

namespace ringmill::rings {

struct TransformShape {
  size_t n;  // a power of two
  bool cyclic;
  bool incomplete = false;
  bool natural_order = false;  // of the values that a caller sees; otherwise bit-reversed
  bool is_part = false;        // of a long transform, which is never incomplete

  bool is_in_parts() const { return n >> kMaxLayers > 1; }
  uint64_t root_order() const { return (cyclic ? n : 2 * n) / (incomplete ? 2 : 1); }
};

// Loading multiplies by a constant at no cost, so one operand carries every correction.
enum class Scaling : unsigned char {
  kNone,
  kForProduct,      // the Montgomery radix
  kForInverse,      // 1 / n
  kForConvolution,  // both, and the plan's own factor
};

// In most batches the next row lies straight after this one.
inline Prefetch row_after(const std::byte* row, size_t n, size_t coefficient_bytes) {
  return {reinterpret_cast<std::uintptr_t>(row) + n * coefficient_bytes, coefficient_bytes};
}

class Encoding;

class PrimeTransform {
 public:
  // `root` has the order that the shape names. Convolutions come out multiplied by `factor`.
  PrimeTransform(const KernelSet& set, TransformShape shape, uint64_t q, uint64_t root,
                 uint64_t factor, Progress& progress);

  size_t polynomial_bytes() const { return tables_.n * kernels_->lane_bytes; }
  size_t table_bytes() const {
    const size_t of_part = part_ ? sizeof *this + part_->storage_.size() : 0;
    return sizeof *this + storage_.size() + swaps_.capacity() * sizeof(Swap) + of_part;
  }

  void load(const std::byte* source, IntegerType type, Scaling scaling, std::byte* x) const {
    kernels_->load(tables_, scales_[static_cast<size_t>(scaling)], source, type, x);
  }
  void store(std::byte* x, std::byte* target, size_t bytes) const {
    kernels_->store(tables_, x, target, bytes);
  }
  void forward(const std::byte* source, IntegerType type, Scaling scaling, std::byte* x,
               Prefetch prefetch) const {
    const auto index = static_cast<size_t>(scaling);
    if (tables_.splits_on_load) {
      kernels_->load_and_split(tables_, scales_[index], lower_scales_[index], source, type, x);
    } else {
      load(source, type, scaling, x);
    }
    kernels_->forward(tables_, x, prefetch);
  }
  void inverse(std::byte* x, Prefetch prefetch) const { kernels_->inverse(tables_, x, prefetch); }
  void multiply(const std::byte* a, const std::byte* b, std::byte* sum, bool add) const {
    kernels_->multiply(tables_, a, b, sum, add);
  }
  // Takes what `forward` gave with no scaling.
  void scale_for_convolution(const std::byte* spectrum, std::byte* target) const;

  // From and to the order that a caller sees.
  void to_lane_order(std::byte* x) const;
  void from_lane_order(std::byte* x) const;
  // Whether the order of a caller's values matters to `multiply`.
  bool incomplete() const { return tables_.incomplete; }

 private:
  void write_twiddles(const Encoding& encoding, TransformShape shape, uint64_t root,
                      Progress& progress);
  void write_parts(const KernelSet& set, const Encoding& encoding, TransformShape shape,
                   uint64_t root, Progress& progress);
  void reorder(std::byte* x) const;

  const Kernels* kernels_;
  Tables tables_{};
  std::array<Scale, 4> scales_{};
  std::array<Scale, 4> lower_scales_{};  // those times the first twiddle
  AlignedBytes storage_;
  bool natural_order_;
  std::vector<Swap> swaps_;  // that lead to that order, unless the transform is long
  std::unique_ptr<const PrimeTransform> part_;
};

}  // namespace ringmill::rings
