// Exact changes of modulus, as a list of sums of multiples, each modulo one word.
//
// The first stages give digits, such as those of Garner's mixed radix, which later stages use. No
// step rounds, so there are no close cases. ringmill/rings/_bases.py derives the weights.
#pragma once

#include <vector>

#include "rings/modulus.hpp"
#include "rings/plan.hpp"
#include "rings/row_arithmetic.hpp"

namespace ringmill::rings {

struct BasisChange {
  struct Load {
    size_t limb;
    uint64_t weight;
  };

  // bias + the weighted limbs of the operand + the weighted digits, modulo `modulus`.
  struct Stage {
    uint64_t modulus;  // zero stands for 2^64
    bool divides;      // gives the quotient in place of the remainder; takes digit 0 alone
    uint64_t bias;
    std::vector<Load> loads;
    std::vector<uint64_t> weights;  // for the first digits
  };

  size_t length;
  size_t operand_limbs;  // zero stands for one, with no axis of limbs
  size_t result_limbs;   // likewise. The last stages give them
  size_t digits;
  std::vector<Stage> stages;
};

class BasisChangePlan final : public Plan {
 public:
  enum class Operation : unsigned char { kApply, kCount };

  BasisChangePlan(const KernelSet& set, const BasisChange& change);

  size_t table_bytes() const override;
  RowForms forms(int operation) const override;

 private:
  struct Load {
    std::ptrdiff_t limb;
    Scale scale;
  };

  struct Stage {
    const Kernels* kernels;
    Tables tables;
    bool divides;
    uint64_t bias;  // as a lane
    std::vector<Load> loads;
    std::vector<EncodedFactor> weights;
  };

  // Rows of one chunk each.
  struct Memory {
    std::byte* sum;
    std::byte* term;
    std::byte* padded;  // for a chunk that the operand or the result does not fill
    std::byte* digits;
  };

  void add_stage(const Kernels& kernels, const BasisChange::Stage& stage);
  size_t compute(int operation, const Rows& rows) const override;
  void compute_chunk(Coefficients a, Target target, size_t count, const Memory& memory,
                     const Rows& rows) const;
  void add_up(const Stage& stage, Coefficients a, std::ptrdiff_t limb_stride, size_t count,
              const Memory& memory) const;

  RowForm operand_;
  RowForm result_;
  size_t digits_;
  size_t chunk_ = 4;  // the coefficients that go through all the stages together
  std::vector<Stage> stages_;
};

}  // namespace ringmill::rings
