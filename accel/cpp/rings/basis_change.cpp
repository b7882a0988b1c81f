#include "rings/basis_change.hpp"

#include <cstring>

#include "rings/aligned_bytes.hpp"
#include "rings/encoding.hpp"

namespace ringmill::rings {
namespace {

constexpr size_t kLongestChunk = 256;

// The kernels that every stage can use, if there are any but the slowest. All stages must have
// lanes of one size, and each must take the others' residues.
const Kernels* common_kernels(const KernelSet& set, const BasisChange& change, size_t chunk) {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (const BasisChange::Stage& stage : change.stages) {
    if (stage.modulus % 2 == 0 || stage.divides) {
      return nullptr;
    }
    least = std::min(least, stage.modulus);
    most = std::max(most, stage.modulus);
  }
  const Kernels& kernels = choose_kernels(set, least, most, chunk);
  return kernels.arithmetic == Arithmetic::kExact64 ? nullptr : &kernels;
}

void divide(const Modulus modulus, uint64_t weight, uint64_t bias, const uint64_t* digit,
            uint64_t* quotient, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    quotient[i] = modulus.quotient(digit[i], weight, bias);
  }
}

}  // namespace

BasisChangePlan::BasisChangePlan(const KernelSet& set, const BasisChange& change)
    : operand_{change.length, change.operand_limbs},
      result_{change.length, change.result_limbs},
      digits_(change.digits) {
  require(std::max({digits_, result_.parts, size_t{1}}) <= change.stages.size(), "too few stages");
  while (chunk_ < std::min(change.length, kLongestChunk)) {
    chunk_ *= 2;
  }
  const Kernels* const common = common_kernels(set, change, chunk_);
  stages_.reserve(change.stages.size());
  for (const BasisChange::Stage& stage : change.stages) {
    // Only the arithmetic for 2^64, which is a modulus of zero, can divide or take an even one.
    const uint64_t like = stage.modulus % 2 == 0 || stage.divides ? 0 : stage.modulus;
    add_stage(common != nullptr ? *common : choose_word_kernels(set, like, chunk_), stage);
  }
}

void BasisChangePlan::add_stage(const Kernels& kernels, const BasisChange::Stage& stage) {
  const size_t index = stages_.size();
  require(stage.weights.size() <= std::min(index, digits_) &&
              (!stage.divides || (stage.weights.size() == 1 && index < digits_)),
          "a stage uses a digit that it cannot have");
  const Encoding encoding(kernels, stage.modulus);
  Stage& encoded = stages_.emplace_back(Stage{&kernels,
                                              encoding.tables_without_twiddles(chunk_),
                                              stage.divides,
                                              encoding.lane(stage.bias),
                                              {},
                                              {}});
  encoded.loads.reserve(stage.loads.size());
  for (const auto& [limb, weight] : stage.loads) {
    require(limb < std::max<size_t>(operand_.parts, 1), "there is no such limb");
    encoded.loads.push_back({static_cast<std::ptrdiff_t>(limb), encoding.scale(weight)});
  }
  encoded.weights.reserve(stage.weights.size());
  for (const uint64_t weight : stage.weights) {
    encoded.weights.push_back(encoding.factor(weight));
  }
}

size_t BasisChangePlan::table_bytes() const {
  size_t bytes = sizeof *this;
  for (const Stage& stage : stages_) {
    bytes += sizeof stage + stage.loads.size() * sizeof(Load) +
             stage.weights.size() * sizeof(EncodedFactor);
  }
  return bytes;
}

RowForms BasisChangePlan::forms(int operation) const {
  decode<Operation>(operation);
  return {operand_, operand_, result_};
}

size_t BasisChangePlan::compute(int /*operation*/, const Rows& rows) const {
  const size_t row_bytes = chunk_ * sizeof(uint64_t);
  Scratch scratch((3 + digits_) * row_bytes);
  std::byte* const start = scratch.data();
  const Memory memory{start, start + row_bytes, start + 2 * row_bytes, start + 3 * row_bytes};
  std::memset(memory.padded, 0, row_bytes);
  rows.for_each([&](const RowCursor& row) {
    const Coefficients a{row.a, rows.batch.a.type};
    const Target target{row.result, rows.batch.result_bytes};
    for (size_t first = 0; first < operand_.length; first += chunk_) {
      compute_chunk(a.from(first), target.from(first), std::min(chunk_, operand_.length - first),
                    memory, rows);
    }
  });
  return 0;
}

void BasisChangePlan::compute_chunk(Coefficients a, Target target, size_t count,
                                    const Memory& memory, const Rows& rows) const {
  const size_t first_result = stages_.size() - std::max<size_t>(result_.parts, 1);
  for (size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    const Kernels& kernels = *stage.kernels;
    const size_t digit_offset = index * chunk_ * kernels.lane_bytes;
    if (stage.divides) {
      divide({stage.tables.q, stage.tables.reciprocal}, stage.weights[0].value, stage.bias,
             reinterpret_cast<const uint64_t*>(memory.digits),
             reinterpret_cast<uint64_t*>(memory.digits + digit_offset), chunk_);
      continue;
    }
    add_up(stage, a, rows.batch.a.term_stride, count, memory);
    if (index < digits_) {
      kernels.store(stage.tables, memory.sum, memory.digits + digit_offset, kernels.lane_bytes);
    }
    if (index >= first_result) {
      const auto limb = static_cast<std::ptrdiff_t>(index - first_result);
      std::byte* const place = target.data + limb * rows.batch.result_part_stride;
      kernels.store(stage.tables, memory.sum, count < chunk_ ? memory.padded : place, target.bytes);
      if (count < chunk_) {
        std::memcpy(place, memory.padded, count * target.bytes);
      }
    }
    rows.computation.count(chunk_ * (stage.loads.size() + stage.weights.size()));
  }
}

void BasisChangePlan::add_up(const Stage& stage, Coefficients a, std::ptrdiff_t limb_stride,
                             size_t count, const Memory& memory) const {
  const Kernels& kernels = *stage.kernels;
  bool started = false;
  for (const Load& load : stage.loads) {
    const std::byte* source = a.data + load.limb * limb_stride;
    if (count < chunk_) {
      std::memcpy(memory.padded, source, count * a.type.bytes);
      source = memory.padded;
    }
    kernels.load(stage.tables, load.scale, source, a.type, started ? memory.term : memory.sum);
    if (started) {
      kernels.add(stage.tables, memory.sum, memory.term);
    }
    started = true;
  }
  if (!started || stage.bias != 0 || !stage.weights.empty()) {
    kernels.add_multiples(stage.tables, stage.weights.data(), memory.digits, stage.weights.size(),
                          stage.bias, memory.sum, started);
  }
}

}  // namespace ringmill::rings
