#include "rings/plan.hpp"

#include <vector>

#include "rings/automorphism.hpp"
#include "rings/basis_change.hpp"
#include "rings/digits.hpp"
#include "rings/elementwise.hpp"
#include "rings/shift.hpp"
#include "rings/transform_plan.hpp"

namespace ringmill::rings {
namespace {

enum class Kind : unsigned char {
  kTransform,
  kElementwise,
  kShift,
  kAutomorphism,
  kDigits,
  kBasisChange,
  kCount,
};

constexpr size_t kMaxN = size_t{1} << 24;
constexpr size_t kMaxParts = 1024;

// The checks only keep the kernels inside their arrays.
class Description {
 public:
  Description(const uint64_t* words, size_t count) : next_(words), end_(words + count) {}

  uint64_t word() {
    require(next_ != end_, "the description ends early");
    return *next_++;
  }
  bool flag() { return word() != 0; }
  size_t number(size_t least, size_t most) {
    const uint64_t value = word();
    require(least <= value && value <= most, "a size is out of range");
    return value;
  }
  size_t length() { return number(1, SIZE_MAX / 32); }
  uint64_t modulus() {
    const uint64_t q = word();
    require(q != 1, "there is no such modulus");
    return q;
  }
  template <class Enum>
  Enum code() {
    return decode<Enum>(word());
  }
  template <class Read>
  auto list(const Read& read) {
    std::vector<decltype(read())> items(number(0, kMaxParts));
    std::generate(items.begin(), items.end(), read);
    return items;
  }

 private:
  const uint64_t* next_;
  const uint64_t* end_;
};

BasisChange read_basis_change(Description& in) {
  const auto load = [&] { return BasisChange::Load{in.number(0, kMaxParts), in.word()}; };
  const auto stage = [&] {
    return BasisChange::Stage{in.modulus(), in.flag(), in.word(), in.list(load),
                              in.list([&] { return in.word(); })};
  };
  return {in.length(), in.number(0, kMaxParts), in.number(0, kMaxParts), in.number(0, kMaxParts),
          in.list(stage)};
}

// Braces read their words in order, which the arguments of a call need not.
[[gnu::noinline]] std::unique_ptr<Plan> build(const KernelSet& set, Description& in,
                                              Progress& progress) {
  switch (in.code<Kind>()) {
    case Kind::kTransform: {
      const RingParameters ring{in.number(1, kMaxN), in.modulus(), in.code<Wrap>(), in.word(),
                                in.flag()};
      return std::make_unique<TransformPlan>(set, ring, progress);
    }
    case Kind::kElementwise:
      return std::make_unique<ElementwisePlan>(
          RowArithmetic{set, in.length(), in.modulus(), in.word()});
    case Kind::kShift: {
      const RowArithmetic arithmetic{set, in.length(), in.modulus()};
      return std::make_unique<ShiftPlan>(arithmetic, in.flag());
    }
    case Kind::kAutomorphism: {
      const Automorphism map{in.number(1, kMaxN),
                             in.flag(),
                             in.word(),
                             in.code<Domain>(),
                             in.word(),
                             in.flag(),
                             in.list([&] { return in.modulus(); })};
      return std::make_unique<AutomorphismPlan>(set, map, progress);
    }
    case Kind::kDigits: {
      const RowArithmetic arithmetic{set, in.length(), in.modulus()};
      return std::make_unique<DigitsPlan>(arithmetic, in.number(1, 64));
    }
    default:
      return std::make_unique<BasisChangePlan>(set, read_basis_change(in));
  }
}

}  // namespace

std::unique_ptr<Plan> make_plan(const KernelSet& set, const uint64_t* words, size_t count,
                                Progress& progress) {
  Description description(words, count);
  Computation computation(progress);
  return build(set, description, computation);
}

}  // namespace ringmill::rings
