#include "rings/row_arithmetic.hpp"

#include <algorithm>

#include "rings/encoding.hpp"
#include "rings/residues.hpp"

namespace ringmill::rings {
namespace {

using RowOperation = RowArithmetic::Operation;

constexpr uint64_t kTopBit = uint64_t{1} << 63;

bool takes_two(RowOperation operation) {
  return operation == RowOperation::kAdd || operation == RowOperation::kSubtract;
}

void write_centered(const Modulus modulus, uint64_t* words, Target target, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    words[i] = modulus.centered(words[i]);
  }
  write_words(words, target.data, target.bytes, n);
}

void add_words(const Modulus modulus, bool subtract, uint64_t* a, const uint64_t* b, size_t n) {
  if (modulus.is_power_of_two()) {
    for (size_t i = 0; i < n; ++i) {
      a[i] = (subtract ? a[i] - b[i] : a[i] + b[i]) & (modulus.value() - 1);
    }
    return;
  }
  for (size_t i = 0; i < n; ++i) {
    a[i] = subtract ? modulus.subtract(a[i], b[i]) : modulus.add(a[i], b[i]);
  }
}

void scale_words(const Modulus modulus, uint64_t factor, uint64_t* a, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    a[i] = modulus.multiply(a[i], factor);
  }
}

}  // namespace

RowArithmetic::RowArithmetic(const KernelSet& set, size_t length, uint64_t q, uint64_t factor)
    : length_(length), modulus_(q), factor_(factor) {
  const Kernels& kernels = choose_kernels(set, q, length);
  // The kernels' loads and stores ask only that q be odd.
  if (q % 2 == 1 && kernels.arithmetic != Arithmetic::kExact64) {
    const Encoding encoding(kernels, q);
    kernels_ = &kernels;
    of_chunk_ = of_rest_ = encoding.tables_without_twiddles(kChunk);
    of_rest_.n = length % kChunk / kernels.width * kernels.width;
    one_ = encoding.scale(1);
    minus_one_ = encoding.scale(q - 1);
    by_factor_ = encoding.scale(factor);
  }
  if (modulus_.bits() > 37 && q >> 62 == 0 && !modulus_.is_power_of_two()) {
    word_kernels_ = &choose_word_kernels(set, q, length);
    word_reciprocal_ =
        modulus_.quotient(uint64_t{1} << 32, uint64_t{1} << (modulus_.bits() - 1), 0);
    top_bit_ = modulus_.reduce(kTopBit);
  }
}

void RowArithmetic::apply(Operation operation, Coefficients a, Coefficients b,
                          Target target) const {
  size_t done = 0;
  if (operation != Operation::kCenter && operation != Operation::kScale &&
      suits_words(a, b, target)) {
    done = length_ / word_kernels_->width * word_kernels_->width;
    word_kernels_->words.add(word_sum(operation, a.type, b.type), a.data,
                             takes_two(operation) ? b.data : nullptr, target.data, done);
  } else if (kernels_ != nullptr) {
    for (; done + kChunk <= length_; done += kChunk) {
      apply_in_lanes(operation, of_chunk_, a.from(done), b.from(done), target.from(done));
    }
    if (of_rest_.n > 0) {
      apply_in_lanes(operation, of_rest_, a.from(done), b.from(done), target.from(done));
      done += of_rest_.n;
    }
  }
  for (; done < length_; done += kChunk) {
    apply_singly(operation, std::min(kChunk, length_ - done), a.from(done), b.from(done),
                 target.from(done));
  }
}

void RowArithmetic::reduce_and_negate(Coefficients a, Target target) const {
  apply(Operation::kReduce, a, target);
  apply(Operation::kNegate, target.written(), target.from(length_));
}

bool RowArithmetic::try_gather(Coefficients a, const std::uint32_t* places, Target target) const {
  const bool suits = suits_words(a, a, target) && length_ % word_kernels_->width == 0;
  if (suits) {
    word_kernels_->words.gather(word_sum(Operation::kReduce, a.type, a.type), a.data, places,
                                target.data, length_);
  }
  return suits;
}

bool RowArithmetic::suits_words(Coefficients a, Coefficients b, Target target) const {
  return word_kernels_ != nullptr && a.type.bytes == 8 && b.type.bytes == 8 && target.bytes == 8;
}

// Flipping the top bit of a signed x gives x + 2^63. Flipping all bits of a word w gives
// 2^64 - 1 - w. The bias takes away what the flips have added.
WordSum RowArithmetic::word_sum(Operation operation, IntegerType a, IntegerType b) const {
  WordSum sum{modulus_.value(), 0, 0, 0, word_reciprocal_, modulus_.bits() - 3};
  const auto flip_for = [&](IntegerType type, bool negated) {
    uint64_t added = type.is_signed ? top_bit_ : 0;
    if (negated) {
      added = modulus_.subtract(modulus_.add(top_bit_, top_bit_), modulus_.add(added, 1));
    }
    sum.bias = modulus_.subtract(sum.bias, added);
    return (type.is_signed ? kTopBit : 0) ^ (negated ? ~uint64_t{0} : 0);
  };
  sum.a_flip = flip_for(a, operation == Operation::kNegate);
  if (takes_two(operation)) {
    sum.b_flip = flip_for(b, operation == Operation::kSubtract);
  }
  return sum;
}

void RowArithmetic::apply_in_lanes(Operation operation, const Tables& tables, Coefficients a,
                                   Coefficients b, Target target) const {
  const Kernels& kernels = *kernels_;
  alignas(64) std::byte x[kChunk * sizeof(uint64_t)];
  alignas(64) uint64_t words[kChunk];
  auto* const y = reinterpret_cast<std::byte*>(words);
  const Scale& unless_scaled = operation == Operation::kNegate ? minus_one_ : one_;
  kernels.load(tables, operation == Operation::kScale ? by_factor_ : unless_scaled, a.data, a.type,
               x);
  if (takes_two(operation)) {
    kernels.load(tables, operation == Operation::kSubtract ? minus_one_ : one_, b.data, b.type, y);
    kernels.add(tables, x, y);
  }
  if (operation == Operation::kCenter) {
    kernels.store(tables, x, y, sizeof(uint64_t));
    write_centered(modulus_, words, target, tables.n);
  } else {
    kernels.store(tables, x, target.data, target.bytes);
  }
}

void RowArithmetic::apply_singly(Operation operation, size_t count, Coefficients a, Coefficients b,
                                 Target target) const {
  uint64_t x[kChunk];
  uint64_t y[kChunk];
  if (operation == Operation::kNegate) {
    std::fill_n(x, count, 0);
    read_residues(modulus_, a.data, a.type, y, count);
    add_words(modulus_, true, x, y, count);
  } else {
    read_residues(modulus_, a.data, a.type, x, count);
  }
  if (takes_two(operation)) {
    read_residues(modulus_, b.data, b.type, y, count);
    add_words(modulus_, operation == Operation::kSubtract, x, y, count);
  }
  if (operation == Operation::kScale) {
    scale_words(modulus_, factor_, x, count);
  }
  if (operation == Operation::kCenter) {
    write_centered(modulus_, x, target, count);
  } else {
    write_words(x, target.data, target.bytes, count);
  }
}

}  // namespace ringmill::rings
