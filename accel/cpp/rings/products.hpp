// Sums of products over a batch, with each row of a broadcast operand prepared only once.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "rings/aligned_bytes.hpp"
#include "rings/computation.hpp"
#include "rings/operand_reuse.hpp"
#include "rings/residues.hpp"

namespace ringmill::rings {

// `Steps` is DirectSteps, Convolution or PointwiseSteps.
template <class Steps>
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): members are in their order of making.
class Products {
 public:
  Products(const Steps& steps, const Modulus& modulus, const Batch& batch, Computation& computation)
      : steps_(steps),
        modulus_(modulus),
        computation_(computation),
        work_(work_of_row(batch.length)),
        batch_(batch),
        reuse_(arrange_for_reuse(batch_, steps.spectrum_bytes())),
        bytes_((steps.spectrum_bytes() + 7) / 8 * 8),
        sources_(reuse_.a_rows + reuse_.b_rows),
        memory_(uint64_t{spectra_for(reuse_.a_rows) + spectra_for(reuse_.b_rows)} * bytes_ +
                (sums_in_place() ? 0 : bytes_) + steps.scratch_words() * sizeof(uint64_t)),
        a_spectra_(memory_.data()),
        b_spectra_(a_spectra_ + spectra_for(reuse_.a_rows) * bytes_),
        scratch_(reinterpret_cast<uint64_t*>(b_spectra_ + spectra_for(reuse_.b_rows) * bytes_)),
        sum_(sums_in_place() ? a_spectra_
                             : reinterpret_cast<std::byte*>(scratch_ + steps.scratch_words())) {}

  // Returns how many polynomials were taken to a spectrum.
  size_t run(size_t begin, size_t end) {
    RowCursor cursor(batch_, begin);
    size_t slot = 0;
    for (size_t row = begin; row < end; ++row, cursor.advance()) {
      slot = slot + 1 < reuse_.b_rows ? slot + 1 : 0;
      const Row a = row_of(batch_.a, cursor.a, reuse_.a_rows > 0, 0, a_spectra_);
      const Row b = row_of(batch_.b, cursor.b, reuse_.b_rows > 0, reuse_.a_rows + slot,
                           b_spectra_ + slot * batch_.terms * bytes_);
      if (batch_.terms == 0) {
        std::memset(cursor.result, 0, steps_.result_size() * batch_.result_bytes);
      } else if (batch_.terms <= steps_.capacity()) {
        sum_terms(a, b, 0, batch_.terms, cursor.result, batch_.result_bytes);
      } else {
        sum_in_parts(a, b, cursor.result);
      }
      computation_.count(work_);
    }
    return prepared_;
  }

 private:
  // One row's terms, and where their spectra are or will be.
  struct Row {
    const Operand& terms;
    const std::byte* data;
    std::byte* spectra;
    size_t spectrum_stride;  // zero if each overwrites the last
    bool ready;
  };

  size_t spectra_for(size_t rows) const { return rows == 0 ? 1 : rows * batch_.terms; }
  bool sums_in_place() const { return reuse_.a_rows == 0 && batch_.terms == 1; }

  Row row_of(const Operand& operand, const std::byte* data, bool kept, size_t slot,
             std::byte* spectra) {
    const bool ready = kept && std::exchange(sources_[slot], data) == data;
    return {operand, data, spectra, kept ? bytes_ : 0, ready};
  }

  const std::byte* spectrum(const Row& row, size_t term, bool scaled) {
    const std::byte* const source =
        row.data + static_cast<std::ptrdiff_t>(term) * row.terms.term_stride;
    if (row.terms.is_spectrum) {
      return scaled ? steps_.scaled_copy(source, row.spectra) : source;
    }
    const auto transform = [&](std::byte* target) {
      steps_.to_spectrum(source, row.terms.type, scaled, target, scratch_);
      ++prepared_;
    };
    if (row.terms.kept != nullptr) {
      return row.terms.kept->of(source, bytes_, scaled, transform);
    }
    std::byte* const spectrum = row.spectra + term * row.spectrum_stride;
    if (!row.ready) {
      transform(spectrum);
    }
    return spectrum;
  }

  void sum_terms(const Row& a, const Row& b, size_t first, size_t last, std::byte* target,
                 size_t bytes) {
    const bool scales_a = batch_.b.is_spectrum;
    for (size_t term = first; term < last; ++term) {
      const std::byte* const left = spectrum(a, term, scales_a);
      computation_.count(work_);
      steps_.multiply(left, spectrum(b, term, !scales_a), sum_, term > first);
      computation_.count(work_);
    }
    steps_.from_spectrum(sum_, target, bytes, scratch_);
  }

  // For more terms than the auxiliary primes have room for.
  void sum_in_parts(const Row& a, const Row& b, std::byte* target) {
    std::vector<uint64_t> total(steps_.result_size());
    std::vector<uint64_t> part(total.size());
    for (size_t first = 0; first < batch_.terms; first += steps_.capacity()) {
      const size_t last = std::min(first + steps_.capacity(), batch_.terms);
      sum_terms(a, b, first, last, reinterpret_cast<std::byte*>(part.data()), sizeof(uint64_t));
      for (size_t i = 0; i < total.size(); ++i) {
        total[i] = modulus_.add(total[i], part[i]);
      }
    }
    write_words(total.data(), target, batch_.result_bytes, total.size());
  }

  const Steps& steps_;
  const Modulus& modulus_;
  Computation& computation_;
  const size_t work_;  // of one step
  Batch batch_;
  const Reuse reuse_;
  const size_t bytes_;                     // of a spectrum
  std::vector<const std::byte*> sources_;  // the row that each kept spectrum came from
  Scratch memory_;
  std::byte* const a_spectra_;
  std::byte* const b_spectra_;
  uint64_t* const scratch_;
  std::byte* const sum_;
  size_t prepared_ = 0;
};

}  // namespace ringmill::rings
