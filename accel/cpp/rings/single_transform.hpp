// What the steps of a product have in common when its spectrum is one transform modulo q.
#pragma once

#include "rings/prime_transform.hpp"

namespace ringmill::rings {

class SingleTransformSteps {
 public:
  SingleTransformSteps(const PrimeTransform& transform, size_t n) : transform_(transform), n_(n) {}

  size_t result_size() const { return n_; }
  size_t spectrum_bytes() const { return transform_.polynomial_bytes(); }
  static size_t scratch_words() { return 0; }
  static size_t capacity() { return SIZE_MAX; }

  const std::byte* scaled_copy(const std::byte* spectrum, std::byte* target) const {
    transform_.scale_for_convolution(spectrum, target);
    return target;
  }

  void multiply(const std::byte* a, const std::byte* b, std::byte* sum, bool add) const {
    transform_.multiply(a, b, sum, add);
  }

 protected:
  const PrimeTransform& transform_;
  size_t n_;
};

}  // namespace ringmill::rings
