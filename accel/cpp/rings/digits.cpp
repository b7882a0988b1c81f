#include "rings/digits.hpp"

#include <cstring>

#include "rings/aligned_bytes.hpp"
#include "rings/residues.hpp"

namespace ringmill::rings {
namespace {

Target as_target(uint64_t* words) { return {reinterpret_cast<std::byte*>(words), sizeof *words}; }

// Takes a digit in [-2^(bits - 1), 2^(bits - 1)) from each signed word. Needs bits < 64.
void take_digits(size_t bits, uint64_t* __restrict words, uint64_t* __restrict digits, size_t n) {
  // The sign bit is flipped around each shift, since few vector units shift signed words.
  constexpr uint64_t kSign = uint64_t{1} << 63;
  const uint64_t half = uint64_t{1} << (bits - 1);
  for (size_t i = 0; i < n; ++i) {
    const uint64_t rounded = (words[i] & (2 * half - 1)) + half;
    digits[i] = (rounded & (2 * half - 1)) - half;
    words[i] = ((words[i] ^ kSign) >> bits) - (kSign >> bits) + (rounded >> bits);
  }
}

}  // namespace

RowForms DigitsPlan::forms(int operation) const {
  const RowForm residues{arithmetic_.length()};
  const RowForm packed{packed_bytes()};
  switch (decode<Operation>(operation)) {
    case Operation::kDecompose:
      return {residues, residues, {arithmetic_.length(), levels()}};
    case Operation::kPack:
      return {residues, residues, packed};
    default:
      return {packed, packed, residues};
  }
}

size_t DigitsPlan::compute(int operation, const Rows& rows) const {
  const Batch& batch = rows.batch;
  Scratch memory((arithmetic_.length() + 2) * sizeof(uint64_t));
  auto* const words = reinterpret_cast<uint64_t*>(memory.data());
  rows.for_each([&](const RowCursor& row) {
    const Coefficients a{row.a, batch.a.type};
    const Target target{row.result, batch.result_bytes};
    switch (static_cast<Operation>(operation)) {
      case Operation::kDecompose:
        return decompose(a, target, rows, words);
      case Operation::kPack:
        return pack(a, row.result, words);
      default:
        return unpack(row.a, target, words);
    }
  });
  return 0;
}

// The centered residue is at most 2^(levels * bits - 1) in size. Each rounded division keeps that
// form of bound, so what is left for the last digit is at most 2^(bits - 1).
void DigitsPlan::decompose(Coefficients a, Target target, const Rows& rows, uint64_t* words) const {
  constexpr size_t kChunk = 512;
  uint64_t digits[kChunk];
  arithmetic_.apply(RowArithmetic::Operation::kCenter, a, as_target(words));
  for (size_t first = 0, n = arithmetic_.length(); first < n; first += kChunk) {
    const size_t count = std::min(kChunk, n - first);
    std::byte* place = target.from(first).data;
    for (size_t level = 1; level < levels(); ++level, place += rows.batch.result_part_stride) {
      take_digits(bits_, words + first, digits, count);
      write_words(digits, place, target.bytes, count);
    }
    write_words(words + first, place, target.bytes, count);
    rows.computation.count(count * levels());
  }
}

// Packs in place: word i of the bytes is complete only after field i has been read.
void DigitsPlan::pack(Coefficients a, std::byte* target, uint64_t* words) const {
  arithmetic_.apply(RowArithmetic::Operation::kReduce, a, as_target(words));
  uint64_t* next = words;
  uint64_t pending = 0;
  size_t filled = 0;
  for (size_t i = 0, n = arithmetic_.length(), bits = bits_; i < n; ++i) {
    const uint64_t field = words[i];
    pending |= field << filled;
    if (filled + bits >= 64) {
      *next++ = pending;
      pending = field >> 1 >> (63 - filled);
    }
    filled = (filled + bits) % 64;
  }
  *next = pending;
  std::memcpy(target, words, packed_bytes());
}

// Unpacks in place, from the end: field i lies in words i or below.
void DigitsPlan::unpack(const std::byte* source, Target target, uint64_t* words) const {
  const size_t bits = bits_;
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  std::fill_n(words + packed_bytes() / 8, 2, 0);
  std::memcpy(words, source, packed_bytes());
  for (size_t i = arithmetic_.length(); i-- > 0;) {
    const uint64_t* const low = words + i * bits / 64;
    const size_t offset = i * bits % 64;
    words[i] = ((low[0] >> offset) | (low[1] << 1 << (63 - offset))) & mask;
  }
  arithmetic_.apply(RowArithmetic::Operation::kReduce, as_target(words).written(), target);
}

}  // namespace ringmill::rings
