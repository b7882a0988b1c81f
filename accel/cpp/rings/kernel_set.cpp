#include "rings/kernel_set.hpp"

#include <algorithm>
#include <stdexcept>

namespace ringmill::rings {
namespace {

bool holds_modulus(Arithmetic arithmetic, uint64_t q) {
  const auto between = [q](int low, int high) { return q > uint64_t{1} << low && q >> high == 0; };
  switch (arithmetic) {
    case Arithmetic::kMontgomery16:
      return between(1, 14);
    case Arithmetic::kSigned32:
      return between(2, 26);
    case Arithmetic::kHarvey32:
      return between(1, 30);
    case Arithmetic::kDouble:
      return between(14, 50);
    case Arithmetic::kHarvey52:
      return between(1, 50);
    case Arithmetic::kHarvey64:
      return between(1, 62);
    case Arithmetic::kGoldilocks:
      return q == 0xFFFFFFFF00000001;
    default:
      return true;
  }
}

}  // namespace

const Kernels& choose_kernels(const KernelSet& set, uint64_t q, size_t n) {
  return choose_kernels(set, q, q, n);
}

const Kernels& choose_word_kernels(const KernelSet& set, uint64_t q, size_t n) {
  return choose_kernels(set, q, std::max(q, uint64_t{1} << 61), n);
}

const Kernels& choose_kernels(const KernelSet& set, uint64_t least, uint64_t most, size_t n) {
  const Kernels* best = nullptr;
  for (const KernelSet* link = &set; link != nullptr; link = link->fallback) {
    for (size_t i = 0; i < link->own.count; ++i) {
      const Kernels& kernels = link->own.first[i];
      if ((best == nullptr || kernels.cost < best->cost) && n >= kernels.min_size &&
          holds_modulus(kernels.arithmetic, least) && holds_modulus(kernels.arithmetic, most)) {
        best = &kernels;
      }
    }
  }
  if (best == nullptr) {
    throw std::invalid_argument("no kernel takes this modulus and size");
  }
  return *best;
}

}  // namespace ringmill::rings
