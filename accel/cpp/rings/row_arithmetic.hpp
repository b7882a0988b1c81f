// The operations that take each coefficient of a row alone, and so need no tables.
#pragma once

#include "rings/kernel_set.hpp"
#include "rings/modulus.hpp"

namespace ringmill::rings {

// Some of a caller's coefficients, which are adjacent.
struct Coefficients {
  const std::byte* data;
  IntegerType type;

  Coefficients from(size_t first) const { return {data + first * type.bytes, type}; }
};

// Where a row of results goes.
struct Target {
  std::byte* data;
  size_t bytes;  // of a coefficient

  Target from(size_t first) const { return {data + first * bytes, bytes}; }
  Coefficients written() const { return {data, {static_cast<unsigned char>(bytes), false}}; }
};

// The constants for rows of one length modulo one q, which take longer to find than a row takes.
// Make and use it within a Computation.
class RowArithmetic {
 public:
  enum class Operation : unsigned char { kReduce, kAdd, kSubtract, kCenter, kNegate, kScale };

  // A q of zero stands for 2^64. kScale multiplies by `factor`, which is below q.
  RowArithmetic(const KernelSet& set, size_t length, uint64_t q, uint64_t factor = 1);

  size_t length() const { return length_; }
  const Modulus& modulus() const { return modulus_; }

  // The target may be an operand, if their coefficients have one size.
  void apply(Operation operation, Coefficients a, Coefficients b, Target target) const;
  void apply(Operation operation, Coefficients a, Target target) const {
    apply(operation, a, a, target);
  }
  // Writes the residues of a, and after them those of -a.
  void reduce_and_negate(Coefficients a, Target target) const;
  // Writes the residues of a[places[i]] to a target that is not a, or returns false if it has no
  // quick way. Each aligned run of 2^k places must lie within one such run of a.
  bool try_gather(Coefficients a, const std::uint32_t* places, Target target) const;

 private:
  static constexpr size_t kChunk = 512;  // so that the steps meet in the first-level cache

  bool suits_words(Coefficients a, Coefficients b, Target target) const;
  WordSum word_sum(Operation operation, IntegerType a, IntegerType b) const;
  void apply_in_lanes(Operation operation, const Tables& tables, Coefficients a, Coefficients b,
                      Target target) const;
  void apply_singly(Operation operation, size_t count, Coefficients a, Coefficients b,
                    Target target) const;

  size_t length_;
  Modulus modulus_;
  uint64_t factor_;

  const Kernels* kernels_ = nullptr;  // null if no lanes hold this modulus
  Tables of_chunk_{};
  Tables of_rest_{};  // for the whole vectors after the last chunk
  Scale one_{};
  Scale minus_one_{};
  Scale by_factor_{};

  const Kernels* word_kernels_ = nullptr;  // null unless WordSum takes this modulus
  uint64_t word_reciprocal_ = 0;
  uint64_t top_bit_ = 0;  // 2^63 modulo q
};

}  // namespace ringmill::rings
