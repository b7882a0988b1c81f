// The kernels that a plan may use, and the choice among them.
#pragma once

#include "rings/kernels.hpp"

namespace ringmill::rings {

// The last of a chain must have Arithmetic::kExact64, which takes any modulus and size.
struct KernelSet {
  KernelList own;
  const KernelSet* fallback;
};

// The quickest kernels that can take this prime and size; of equals, the first in the chain.
const Kernels& choose_kernels(const KernelSet& set, uint64_t q, size_t n);
// The same, for every modulus from `least` to `most`.
const Kernels& choose_kernels(const KernelSet& set, uint64_t least, uint64_t most, size_t n);
// Of those, the ones whose lanes are plain words, and so can multiply any 64-bit value.
const Kernels& choose_word_kernels(const KernelSet& set, uint64_t q, size_t n);

}  // namespace ringmill::rings
