// The inverse of a polynomial, from those of its transformed values.
#pragma once

#include <vector>

#include "rings/computation.hpp"
#include "rings/prime_transform.hpp"
#include "rings/residues.hpp"

namespace ringmill::rings {

// Holds the working memory for one polynomial at a time.
class Inversion {
 public:
  Inversion(const PrimeTransform& transform, const Modulus& modulus, size_t n, Progress& progress)
      : transform_(transform),
        modulus_(modulus),
        n_(n),
        progress_(progress),
        x_(transform.polynomial_bytes()),
        y_(transform.incomplete() ? transform.polynomial_bytes() : 0),
        tree_(2 * n) {}

  // Gives zero if there is no inverse, by the same steps.
  void invert(const std::byte* source, IntegerType type, std::byte* target, size_t bytes) {
    std::byte* const x = x_.data();
    transform_.forward(source, type, Scaling::kNone, x, {});
    if (transform_.incomplete()) {
      invert_pairs();
    } else {
      transform_.from_lane_order(x);
      transform_.store(x, leaves(), sizeof(uint64_t));
      invert_leaves(n_);
      transform_.load(leaves(), kWordType, Scaling::kForInverse, x);
    }
    transform_.to_lane_order(x);
    transform_.inverse(x, {});
    transform_.store(x, target, bytes);
  }

 private:
  std::byte* leaves() { return reinterpret_cast<std::byte*>(tree_.data()); }

  // 1 / (a + b x) is (a - b x) over the norm, which is their product and has no x.
  void invert_pairs() {
    std::byte* const x = x_.data();
    std::byte* const y = y_.data();
    std::vector<uint64_t> conjugate(n_);
    auto* const words = reinterpret_cast<std::byte*>(conjugate.data());
    std::copy_n(x, transform_.polynomial_bytes(), y);
    transform_.from_lane_order(y);
    transform_.store(y, words, sizeof(uint64_t));
    for (size_t i = 1; i < n_; i += 2) {
      conjugate[i] = modulus_.negate(conjugate[i]);
    }
    transform_.load(words, kWordType, Scaling::kForProduct, y);
    transform_.to_lane_order(y);
    transform_.multiply(x, y, x, false);
    transform_.from_lane_order(x);
    transform_.store(x, leaves(), sizeof(uint64_t));
    for (size_t i = 0; i < n_ / 2; ++i) {
      tree_[i] = tree_[2 * i];
    }
    invert_leaves(n_ / 2);
    for (size_t i = 0; i < n_; ++i) {
      conjugate[i] = modulus_.multiply(conjugate[i], tree_[i / 2]);
    }
    transform_.load(words, kWordType, Scaling::kForInverse, x);
  }

  // Montgomery's trick, as a tree so that no multiplication waits for the one before it. Node
  // count + i is the product of nodes 2i and 2i + 1. One zero makes every result zero.
  void invert_leaves(size_t count) {
    const Modulus modulus = modulus_;
    progress_.count(work_of_row(64));  // the power
    uint64_t* const tree = tree_.data();
    for (size_t i = 0; i + 1 < count; ++i, progress_.count(1)) {
      tree[count + i] = modulus.multiply(tree[2 * i], tree[2 * i + 1]);
    }
    // Modulo 2, Fermat's power would take 0 to 1.
    uint64_t& whole = tree[2 * count - 2];
    whole = modulus.value() == 2 ? whole : modulus.inverse(whole);
    for (size_t i = count - 1; i-- > 0; progress_.count(2)) {
      const uint64_t left = tree[2 * i];
      tree[2 * i] = modulus.multiply(tree[count + i], tree[2 * i + 1]);
      tree[2 * i + 1] = modulus.multiply(tree[count + i], left);
    }
  }

  const PrimeTransform& transform_;
  const Modulus& modulus_;
  const size_t n_;
  Progress& progress_;
  AlignedBytes x_;
  AlignedBytes y_;
  std::vector<uint64_t> tree_;
};

}  // namespace ringmill::rings
