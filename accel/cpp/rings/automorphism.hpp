// a(x^g), on all the limbs of a polynomial, which share one table. g decides addresses, and so must
// be public.
#pragma once

#include <vector>

#include "rings/plan.hpp"
#include "rings/row_arithmetic.hpp"

namespace ringmill::rings {

enum class Domain : unsigned char { kCoefficients, kBitReversedValues, kNaturalValues, kCount };

struct Automorphism {
  size_t n;
  bool cyclic;
  uint64_t g;  // below 2n, and coprime to the order of x
  Domain domain;
  uint64_t root_of_pairs;  // if the transform is incomplete; otherwise zero
  bool has_limb_axis;
  std::vector<uint64_t> moduli;
};

class AutomorphismPlan final : public Plan {
 public:
  enum class Operation : unsigned char { kApply, kCount };

  AutomorphismPlan(const KernelSet& set, const Automorphism& map, Progress& progress);

  size_t table_bytes() const override;
  RowForms forms(int operation) const override;

 private:
  void place_coefficients(const Automorphism& map, Progress& progress);
  void place_values(const Automorphism& map, Progress& progress);
  size_t compute(int operation, const Rows& rows) const override;
  void apply(const RowArithmetic& limb, Coefficients a, Target target, std::byte* scratch) const;

  size_t parts_;
  bool negates_;
  bool keeps_runs_;  // as RowArithmetic::try_gather needs
  std::vector<RowArithmetic> limbs_;
  std::vector<std::uint32_t> places_;  // the source of each result, in a followed by -a
  std::vector<uint64_t> odd_factors_;  // for the second of each pair
};

}  // namespace ringmill::rings
