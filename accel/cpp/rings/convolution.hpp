// Products in any ring, as steps: to a spectrum, multiply, and back.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rings/auxiliary_primes.hpp"

namespace ringmill::rings {

enum class Wrap : unsigned char { kNegacyclic, kCyclic, kNone, kCount };

// Transforms modulo q itself if q has the roots, and otherwise modulo auxiliary primes. If n is
// not a power of two, or nothing wraps, the transform is long enough for the whole product.
class Convolution {
 public:
  // `own` is the ring's transform, if it has one.
  Convolution(const KernelSet& set, size_t n, const Modulus& modulus, Wrap wrap,
              const std::shared_ptr<const PrimeTransform>& own, Progress& progress);

  // If so, DirectSteps takes the place of the steps below.
  bool is_direct() const { return !auxiliary_ && size_ == n_; }
  const PrimeTransform& first_transform() const { return *transforms_.front(); }

  size_t result_size() const { return wrap_ == Wrap::kNone ? 2 * n_ - 1 : n_; }
  size_t spectrum_bytes() const { return transforms_.size() * transforms_[0]->polynomial_bytes(); }
  size_t scratch_words() const { return transforms_.size() * size_; }
  // How many products may be summed in one spectrum.
  size_t capacity() const { return auxiliary_ ? auxiliary_->capacity() : SIZE_MAX; }
  // Leaves out those of `own`.
  size_t table_bytes() const { return table_bytes_; }

  // Exactly one operand of each product must be `scaled`.
  void to_spectrum(const std::byte* source, IntegerType type, bool scaled, std::byte* spectrum,
                   uint64_t* scratch) const;
  // Returns `target`, having made it the scaled form of a spectrum that is not.
  const std::byte* scaled_copy(const std::byte* spectrum, std::byte* target) const;
  void multiply(const std::byte* a, const std::byte* b, std::byte* sum, bool add) const;
  // Overwrites the spectrum.
  void from_spectrum(std::byte* spectrum, std::byte* target, size_t bytes, uint64_t* scratch) const;

 private:
  void fold(uint64_t* product) const;

  size_t n_;
  Modulus modulus_;
  Wrap wrap_;
  size_t size_;  // of the transforms
  std::optional<AuxiliaryPrimes> auxiliary_;
  std::vector<std::shared_ptr<const PrimeTransform>> transforms_;
  size_t table_bytes_ = 0;
};

}  // namespace ringmill::rings
