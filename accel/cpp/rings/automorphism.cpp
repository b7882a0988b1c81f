#include "rings/automorphism.hpp"

#include <cstring>

#include "rings/aligned_bytes.hpp"
#include "rings/bit_reversal.hpp"

namespace ringmill::rings {
namespace {

template <size_t Bytes>
void gather_as(const std::byte* source, const std::vector<std::uint32_t>& places,
               std::byte* target) {
#pragma GCC unroll 4
  for (const size_t place : places) {
    std::memcpy(target, source + place * Bytes, Bytes);
    target += Bytes;
  }
}

void gather(const std::byte* source, const std::vector<std::uint32_t>& places, Target target) {
  switch (target.bytes) {
    case 1:
      return gather_as<1>(source, places, target.data);
    case 2:
      return gather_as<2>(source, places, target.data);
    case 4:
      return gather_as<4>(source, places, target.data);
    default:
      return gather_as<8>(source, places, target.data);
  }
}

}  // namespace

AutomorphismPlan::AutomorphismPlan(const KernelSet& set, const Automorphism& map,
                                   Progress& progress)
    : parts_(map.has_limb_axis ? map.moduli.size() : 0),
      negates_(map.domain == Domain::kCoefficients && !map.cyclic),
      keeps_runs_(map.domain == Domain::kBitReversedValues && map.root_of_pairs == 0),
      places_(map.n) {
  require(map.moduli.size() == std::max<size_t>(parts_, 1) && map.g < 2 * map.n,
          "there is no such automorphism");
  limbs_.reserve(map.moduli.size());
  for (const uint64_t q : map.moduli) {
    limbs_.emplace_back(set, map.n, q);
  }
  map.domain == Domain::kCoefficients ? place_coefficients(map, progress)
                                      : place_values(map, progress);
}

void AutomorphismPlan::place_coefficients(const Automorphism& map, Progress& progress) {
  const size_t n = map.n;
  for (size_t i = 0, power = 0; i < n; ++i, progress.count(1)) {
    const bool wraps = power >= n;
    places_[wraps ? power - n : power] = wraps && negates_ ? n + i : i;
    power += map.g;
    power -= power >= 2 * n ? 2 * n : 0;
  }
}

// The value of a(x^g) at root^e is that of a at root^(e * g). Modulo x^2 - r, x^g is x times
// r^((g - 1) / 2), which is what the second of a pair gains.
void AutomorphismPlan::place_values(const Automorphism& map, Progress& progress) {
  const size_t size = map.root_of_pairs == 0 ? 1 : 2;
  const size_t points = map.n / size;
  require(points > 0 && (map.n & (map.n - 1)) == 0, "this ring has no transform");
  const auto position = [&](uint64_t i) -> size_t {
    return map.domain == Domain::kNaturalValues ? i : reversed(i, points);
  };
  const Modulus& modulus = limbs_.front().modulus();
  for (size_t point = 0; point < points; ++point, progress.count(1)) {
    const uint64_t exponent = map.cyclic ? position(point) : 2 * position(point) + 1;
    const size_t source = position((exponent * map.g / (map.cyclic ? 1 : 2)) & (points - 1));
    for (size_t i = 0; i < size; ++i) {
      places_[size * point + i] = size * source + i;
    }
    if (size == 2) {
      odd_factors_.push_back(modulus.power(map.root_of_pairs, exponent * (map.g / 2)));
    }
  }
}

size_t AutomorphismPlan::table_bytes() const {
  return sizeof *this + limbs_.size() * sizeof(RowArithmetic) +
         places_.size() * sizeof(std::uint32_t) + odd_factors_.capacity() * sizeof(uint64_t);
}

RowForms AutomorphismPlan::forms(int operation) const {
  decode<Operation>(operation);
  const RowForm polynomial{places_.size(), parts_};
  return {polynomial, polynomial, polynomial};
}

size_t AutomorphismPlan::compute(int /*operation*/, const Rows& rows) const {
  const Batch& batch = rows.batch;
  Scratch memory(2 * places_.size() * (odd_factors_.empty() ? batch.result_bytes : 8));
  rows.for_each([&](const RowCursor& row) {
    for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(limbs_.size()); ++i) {
      apply(limbs_[i], {row.a + i * batch.a.term_stride, batch.a.type},
            {row.result + i * batch.result_part_stride, batch.result_bytes}, memory.data());
      rows.computation.count(work_of_row(batch.length));
    }
  });
  return 0;
}

void AutomorphismPlan::apply(const RowArithmetic& limb, Coefficients a, Target target,
                             std::byte* scratch) const {
  constexpr auto kReduce = RowArithmetic::Operation::kReduce;
  if (!odd_factors_.empty()) {
    const Target words{scratch, sizeof(uint64_t)};
    const Target moved = words.from(places_.size());
    limb.apply(kReduce, a, words);
    gather(scratch, places_, moved);
    auto* const values = reinterpret_cast<uint64_t*>(moved.data);
    for (size_t i = 0; i < odd_factors_.size(); ++i) {
      values[2 * i + 1] = limb.modulus().multiply(values[2 * i + 1], odd_factors_[i]);
    }
    limb.apply(kReduce, moved.written(), target);
  } else if (!keeps_runs_ || a.data == target.data || !limb.try_gather(a, places_.data(), target)) {
    const Target residues{scratch, target.bytes};
    negates_ ? limb.reduce_and_negate(a, residues) : limb.apply(kReduce, a, residues);
    gather(scratch, places_, target);
  }
}

}  // namespace ringmill::rings
