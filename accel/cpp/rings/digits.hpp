// Residues as digits or fields of a few bits each.
#pragma once

#include "rings/plan.hpp"
#include "rings/row_arithmetic.hpp"

namespace ringmill::rings {

class DigitsPlan final : public Plan {
 public:
  enum class Operation : unsigned char {
    kDecompose,
    kPack,  // needs every residue to fit its field
    kUnpack,
    kCount,
  };

  DigitsPlan(const RowArithmetic& arithmetic, size_t bits) : arithmetic_(arithmetic), bits_(bits) {}

  size_t table_bytes() const override { return sizeof *this; }
  RowForms forms(int operation) const override;

 private:
  size_t levels() const { return (arithmetic_.modulus().bits() + bits_ - 1) / bits_; }
  size_t packed_bytes() const { return (uint64_t{arithmetic_.length()} * bits_ + 7) / 8; }

  size_t compute(int operation, const Rows& rows) const override;
  void decompose(Coefficients a, Target target, const Rows& rows, uint64_t* words) const;
  void pack(Coefficients a, std::byte* target, uint64_t* words) const;
  void unpack(const std::byte* source, Target target, uint64_t* words) const;

  RowArithmetic arithmetic_;
  size_t bits_;
};

}  // namespace ringmill::rings
