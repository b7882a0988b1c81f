#include "rings/convolution.hpp"

#include <algorithm>
#include <utility>

#include "rings/primes.hpp"
#include "rings/residues.hpp"

namespace ringmill::rings {
namespace {

size_t transform_size(size_t n, Wrap wrap) {
  if (wrap != Wrap::kNone && (n & (n - 1)) == 0) {
    return n;
  }
  size_t size = 1;
  while (size < 2 * n - 1) {
    size *= 2;
  }
  return size;
}

// The shape in which q can do the transform itself, stopping at pairs if it must.
std::optional<TransformShape> shape_for(uint64_t q, TransformShape shape) {
  shape.incomplete = shape.n >= 4 && !shape.is_in_parts() && (q - 1) % shape.root_order() != 0;
  if ((q - 1) % shape.root_order() != 0 || !is_prime(q)) {
    return std::nullopt;
  }
  return shape;
}

// Leaving out the last layer saves ever less as n grows, and can take a second set of tables.
bool is_quicker_in_pairs(const KernelSet& set, uint64_t q, size_t n) {
  constexpr size_t kLargest = 4096;
  return n <= kLargest && choose_kernels(set, q, n).sums_products;
}

}  // namespace

Convolution::Convolution(const KernelSet& set, size_t n, const Modulus& modulus, Wrap wrap,
                         const std::shared_ptr<const PrimeTransform>& own, Progress& progress)
    : n_(n), modulus_(modulus), wrap_(wrap), size_(transform_size(n, wrap)) {
  const auto add_transform = [&](TransformShape shape, uint64_t prime, uint64_t factor) {
    shape.incomplete = shape.incomplete || is_quicker_in_pairs(set, prime, shape.n);
    const uint64_t root = any_primitive_root(prime, shape.root_order());
    transforms_.push_back(
        std::make_shared<PrimeTransform>(set, shape, prime, root, factor, progress));
    table_bytes_ += transforms_.back()->table_bytes();
  };
  // A product that does not reach the end may wrap either way, and cyclic asks less of a prime.
  const TransformShape shape{size_, wrap != Wrap::kNegacyclic || size_ != n};
  const uint64_t q = modulus.value();
  const std::optional<TransformShape> direct = shape_for(q, shape);
  const Kernels& kernels = choose_kernels(set, q, size_);
  // Only the slowest arithmetic can lose to several transforms in a quicker one.
  if (!direct || kernels.arithmetic == Arithmetic::kExact64) {
    auxiliary_.emplace(set, modulus, n, shape);
    if (!direct || auxiliary_->cost() < kernels.cost) {
      for (size_t i = 0; i < auxiliary_->primes().size(); ++i) {
        add_transform(shape, auxiliary_->primes()[i], auxiliary_->factor(i));
      }
      return;
    }
    auxiliary_.reset();
  }
  if (own && (own->incomplete() || !is_quicker_in_pairs(set, q, size_))) {
    transforms_.push_back(own);
  } else {
    add_transform(*direct, q, 1);
  }
}

void Convolution::to_spectrum(const std::byte* source, IntegerType type, bool scaled,
                              std::byte* spectrum, uint64_t* scratch) const {
  // The auxiliary primes have room for anything of as many bits as q - 1, reduced or not.
  const bool fits = !auxiliary_ || (!type.is_signed && 8 * type.bytes <= modulus_.bits()) ||
                    (modulus_.bits() == 64);
  Prefetch prefetch = size_ == n_ ? row_after(source, n_, type.bytes) : Prefetch{};
  if (!fits || size_ != n_) {
    read_residues(modulus_, source, type, scratch, n_);
    std::fill(scratch + n_, scratch + size_, 0);
    source = reinterpret_cast<const std::byte*>(scratch);
    type = kWordType;
  }
  for (const auto& transform : transforms_) {
    transform->forward(source, type, scaled ? Scaling::kForConvolution : Scaling::kNone, spectrum,
                       std::exchange(prefetch, {}));
    spectrum += transform->polynomial_bytes();
  }
}

const std::byte* Convolution::scaled_copy(const std::byte* spectrum, std::byte* target) const {
  size_t at = 0;
  for (const auto& transform : transforms_) {
    transform->scale_for_convolution(spectrum + at, target + at);
    at += transform->polynomial_bytes();
  }
  return target;
}

void Convolution::multiply(const std::byte* a, const std::byte* b, std::byte* sum, bool add) const {
  size_t at = 0;
  for (const auto& transform : transforms_) {
    transform->multiply(a + at, b + at, sum + at, add);
    at += transform->polynomial_bytes();
  }
}

void Convolution::from_spectrum(std::byte* spectrum, std::byte* target, size_t bytes,
                                uint64_t* scratch) const {
  uint64_t* row = scratch;
  for (const auto& transform : transforms_) {
    transform->inverse(spectrum, {});
    transform->store(spectrum, reinterpret_cast<std::byte*>(row), sizeof *row);
    spectrum += transform->polynomial_bytes();
    row += size_;
  }
  if (auxiliary_) {
    auxiliary_->combine(scratch, size_, std::min(size_, 2 * n_ - 1));
  }
  if (size_ != n_ && wrap_ != Wrap::kNone) {
    fold(scratch);
  }
  write_words(scratch, target, bytes, result_size());
}

void Convolution::fold(uint64_t* product) const {
  const Modulus modulus = modulus_;
  const uint64_t* const upper = product + n_;
  const bool cyclic = wrap_ == Wrap::kCyclic;
  for (size_t i = 0, count = n_ - 1; i < count; ++i) {
    product[i] =
        cyclic ? modulus.add(product[i], upper[i]) : modulus.subtract(product[i], upper[i]);
  }
}

}  // namespace ringmill::rings
