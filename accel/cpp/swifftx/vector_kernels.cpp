// The kernels on SIMD lanes: one text for AVX2 and NEON. portable_kernels.cpp has the mathematics.
//
// The 64 values of a transform are 8 rows of 8 columns. An instruction set supplies:
//
//   kWordsAtOnce     how many words share a Row; they are called a bundle here
//   Shares, gather   the table entries x_k and x_(k+4) of a bundle, as bytes; slot_of orders them
//   sum, difference  a Row of x_k + x_(k+4), or of (x_k - x_(k+4)) << shift
//   Row              8 columns by kWordsAtOnce 16-bit values: add, subtract, times_16, load_row
//   Sums             8 columns of 32 bits: load_sums; multiply_add, which also adds across words
//   store_residues   four Sums in [0, 2^28), as 32 residues
//   store_packed     the same as 32 packed bytes; it returns the four top bits
//   Bytes            a register of them: load_bytes, add_bytes
//
// This file alone is compiled with the SIMD flags. It uses no template or inline function that
// another file might, because the linker keeps one copy of those, and it could be this file's.
#include <cassert>
#include <cstring>

#include "swifftx/big_endian.hpp"
#include "swifftx/constants.hpp"
#include "swifftx/kernels.hpp"

#if defined(RINGMILL_HAS_AVX2)
#include "simd/swifft_lanes_avx2.hpp"
#else
#include "simd/swifft_lanes_neon.hpp"
#endif

namespace ringmill::swifftx {
namespace {

using namespace simd::swifft_lanes;

constexpr std::size_t kBundleSize = kWordsAtOnce * kWordSize;

constexpr std::size_t bundles_in(std::size_t bytes) {
  return (bytes + kBundleSize - 1) / kBundleSize;
}

constexpr std::size_t kBundles = bundles_in(kBlockSize);
constexpr std::size_t kOuterBundles = bundles_in(kOuterRows * kWordSize);

// The first eight evaluations of every byte at every position, in 16 KB.
//
// One evaluation takes 256 of the 257 residues as the byte varies. An offset moves the missing
// one to 256, so that entries fit in bytes. A Key's `start` takes the offsets out again.
struct alignas(64) ByteTable {
  Byte entries[kWordSize][256][8]{};

  ByteTable() {
    for (std::size_t position = 0; position < kWordSize; ++position) {
      for (std::size_t column = 0; column < 8; ++column) {
        fill(position, column);
      }
    }
  }

  void fill(std::size_t position, std::size_t column) {
    int residues[256];
    int total = 0;  // minus the missing residue, as all 257 add up to 0
    for (std::size_t value = 0; value < 256; ++value) {
      residues[value] = byte_evaluation(position, value, column);
      total += residues[value];
    }
    for (std::size_t value = 0; value < 256; ++value) {
      const int entry = (residues[value] + total + 256) % kModulus;
      assert(entry < 256);
      entries[position][value][slot_of(position % 2, column)] = entry;
    }
  }
};

struct Transform {
  Row rows[8];
};

// Evaluates a bundle, after the S-box if so asked. Gives |y| <= 85 * 255, not reduced.
template <bool kSubstitute = false>
RINGMILL_LANE_FUNCTION Transform transform(const ByteTable& table, const Byte* bundle) {
  const auto shares_at = [&table, bundle](std::size_t position) {
    return gather([&table, bundle, position](std::size_t word, std::size_t upper) {
      const Byte value = bundle[kWordSize * word + position + upper];
      return table.entries[position + upper][kSubstitute ? kSbox[value] : value];
    });
  };
  Transform y;
  const auto butterfly = [&y](std::size_t row, Row even_terms, Row odd_terms) {
    y.rows[row] = add(even_terms, odd_terms);
    y.rows[row + 4] = subtract(even_terms, odd_terms);
  };
  const Shares x0 = shares_at(0);
  const Shares x2 = shares_at(2);
  const Shares x1 = shares_at(4);
  const Shares x3 = shares_at(6);
  butterfly(0, add(sum(x0), sum(x2)), add(sum(x1), sum(x3)));
  butterfly(2, subtract(sum(x0), sum(x2)), times_16(subtract(sum(x1), sum(x3))));
  const Row d0 = difference<0>(x0);
  const Row d2 = difference<4>(x2);
  const Row d1 = difference<2>(x1);
  const Row d3 = difference<2>(x3);
  butterfly(1, add(d0, d2), add(d1, times_16(d3)));
  butterfly(3, subtract(d0, d2), add(times_16(d1), d3));
  return y;
}

// A key as the lanes want it: centred, in rows of bundles, and zero past its last word.
struct alignas(64) Key {
  std::int16_t weights[kBundles][8][8 * kWordsAtOnce]{};
};

// Where the sums begin. It keeps them in [0, 2^28): they move by 32 * 128 * 85 * 255 < 2^27.
struct alignas(64) Start {
  std::int32_t sums[8][8]{};
};

struct Totals {
  Sums rows[8];
};

RINGMILL_LANE_FUNCTION Totals begin(const Start& start) {
  Totals totals;
#pragma GCC unroll 8
  for (std::size_t row = 0; row < 8; ++row) {
    totals.rows[row] = load_sums(start.sums[row]);
  }
  return totals;
}

RINGMILL_LANE_FUNCTION void accumulate(Totals& totals, const Transform& y, const Key& key,
                                       std::size_t bundle) {
#pragma GCC unroll 8
  for (std::size_t row = 0; row < 8; ++row) {
    totals.rows[row] =
        multiply_add(totals.rows[row], y.rows[row], load_row(key.weights[bundle][row]));
  }
}

void swifft_block(const ByteTable& table, const Key& key, const Start& start, const Byte* block,
                  std::size_t size, Residue* residues) {
  Byte padded[kBlockSize];
  if (size % kBundleSize != 0) {
    std::memcpy(padded, block, size);
    std::memset(padded + size, 0, kWordSize);
    block = padded;
  }
  Totals totals = begin(start);
  for (std::size_t bundle = 0; bundle < bundles_in(size); ++bundle) {
    accumulate(totals, transform(table, block + bundle * kBundleSize), key, bundle);
  }
  store_residues(totals.rows, residues);
  store_residues(totals.rows + 4, residues + kDegree / 2);
}

void fill_key(Key& key, const Residue* residues, std::size_t words) {
  for (std::size_t word = 0; word < words; ++word) {
    for (std::size_t i = 0; i < kDegree; ++i) {
      const int residue = residues[kDegree * word + i];
      key.weights[word / kWordsAtOnce][i / 8][i % 8 * kWordsAtOnce + word % kWordsAtOnce] =
          residue > 128 ? residue - kModulus : residue;
    }
  }
}

// Finds the start that makes a block of zeros come out as zero. It is not returned by value,
// because GCC for 32-bit ARM misaligns such a temporary.
void fill_start(Start& start, const ByteTable& table, const Key& key, std::size_t words) {
  for (std::size_t i = 0; i < kDegree; ++i) {
    start.sums[i / 8][i % 8] = kModulus << 19;
  }
  const Byte zeros[kBlockSize]{};
  Residue excess[kDegree];
  swifft_block(table, key, start, zeros, words * kWordSize, excess);
  for (std::size_t i = 0; i < kDegree; ++i) {
    start.sums[i / 8][i % 8] -= excess[i];
  }
}

struct Tables {
  ByteTable bytes;
  Key keys[kKeyCount];
  Start starts[kKeyCount];
  Key outer_key;
  Start outer_start;

  Tables() {
    for (std::size_t s = 0; s < kKeyCount; ++s) {
      fill_key(keys[s], standard_key(s), kKeyRows);
      fill_start(starts[s], bytes, keys[s], kKeyRows);
    }
    fill_key(outer_key, standard_key(0), kOuterRows);
    fill_start(outer_start, bytes, outer_key, kOuterRows);
  }
};

const Tables& shared_tables() {
  static const Tables tables;
  return tables;
}

void swifft(const Residue* key_residues, std::size_t rows, const Byte* blocks, std::size_t count,
            Residue* residues) {
  const ByteTable& table = shared_tables().bytes;
  Key key;
  fill_key(key, key_residues, rows);
  Start start;
  fill_start(start, table, key, rows);
  const std::size_t size = rows * kWordSize;
  for (std::size_t n = 0; n < count; ++n) {
    swifft_block(table, key, start, blocks + n * size, size, residues + n * kDegree);
  }
}

class Compressor {
 public:
  // Takes in the block's bytes from `first` to `stop`, which are at `bytes`.
  [[gnu::always_inline]] void take(std::size_t first, std::size_t stop, const Byte* bytes) {
    for (std::size_t bundle = first / kBundleSize; bundle < stop / kBundleSize; ++bundle) {
      const Transform y = transform(tables_.bytes, bytes);
#pragma GCC unroll 8
      for (std::size_t row = 0; row < 8; ++row) {
        y_[bundle].rows[row] = y.rows[row];
      }
      bytes += kBundleSize;
    }
  }

  [[gnu::always_inline]] void inner_layer() {
    unsigned tops[kKeyCount]{};
    for (std::size_t half = 0; half < 2; ++half) {
      Sums sums[kKeyCount][4];
#pragma GCC unroll 12
      for (std::size_t k = 0; k < 4 * kKeyCount; ++k) {
        sums[k / 4][k % 4] = load_sums(tables_.starts[k / 4].sums[4 * half + k % 4]);
      }
      for (std::size_t bundle = 0; bundle < kBundles; ++bundle) {
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
          const Row y = y_[bundle].rows[4 * half + k];
#pragma GCC unroll 3
          for (std::size_t s = 0; s < kKeyCount; ++s) {
            sums[s][k] = multiply_add(sums[s][k], y,
                                      load_row(tables_.keys[s].weights[bundle][4 * half + k]));
          }
        }
      }
#pragma GCC unroll 3
      for (std::size_t s = 0; s < kKeyCount; ++s) {
        tops[s] |= store_packed(sums[s], joined_ + kDegree * s + 32 * half) << 4 * half;
      }
    }
    for (std::size_t s = 0; s < kKeyCount; ++s) {
      joined_[kDegree * kKeyCount + s] = tops[s];
    }
  }

  [[gnu::always_inline]] void outer_layer(Byte* chaining) {
    Totals totals = begin(tables_.outer_start);
    for (std::size_t bundle = 0; bundle < kOuterBundles; ++bundle) {
      accumulate(totals, transform<true>(tables_.bytes, joined_ + bundle * kBundleSize),
                 tables_.outer_key, bundle);
    }
    const unsigned low = store_packed(totals.rows, chaining);
    chaining[kDegree] = low | store_packed(totals.rows + 4, chaining + 32) << 4;
  }

 private:
  const Tables& tables_ = shared_tables();
  alignas(64) Transform y_[kBundles];
  alignas(64) Byte joined_[kOuterBundles * kBundleSize]{};
};

constexpr std::size_t kHeadSize = 80;
constexpr std::size_t kMiddle = 160;

void compress(const Byte* blocks, std::size_t count, Byte* chainings) {
  if (count == 0) {
    return;
  }
  Compressor compressor;
  compressor.take(0, kMiddle, blocks);
  for (std::size_t n = 0; n < count; ++n) {
    compressor.take(kMiddle, kBlockSize, blocks + n * kBlockSize + kMiddle);
    compressor.inner_layer();
    if (n + 1 < count) {
      compressor.take(0, kMiddle, blocks + (n + 1) * kBlockSize);
    }
    compressor.outer_layer(chainings + n * kChainingSize);
  }
}

void absorb(Byte* chaining, std::uint64_t counter, const Byte* salt, const Byte* payloads,
            std::size_t count) {
  if (count == 0) {
    return;
  }
  Compressor compressor;
  alignas(64) Byte head[kHeadSize];
  Byte tail[kCounterSize + kSaltSize];
  std::memcpy(head, chaining, kChainingSize);
  std::memcpy(tail + kCounterSize, salt, kSaltSize);
  compressor.take(kHeadSize, kMiddle, payloads + (kHeadSize - kChainingSize));
  for (std::size_t n = 0; n < count; ++n) {
    const Byte* payload = payloads + n * kPayloadSize;
    std::memcpy(head + kChainingSize, payload, kHeadSize - kChainingSize);
    store_big_endian(counter + n * kPayloadBits, tail);
    compressor.take(kMiddle, kCounterAt, payload + (kMiddle - kChainingSize));
    compressor.take(kCounterAt, kBlockSize, tail);
    compressor.take(0, kHeadSize, head);
    compressor.inner_layer();
    if (n + 1 < count) {
      compressor.take(kHeadSize, kMiddle, payload + kPayloadSize + (kHeadSize - kChainingSize));
    }
    compressor.outer_layer(head);
  }
  std::memcpy(chaining, head, kChainingSize);
}

// Each row of A1 times each polynomial of four bits, negated and then as it is. A window of 64
// that begins k before the middle is that product times x^k, modulo x^64 + 1.
struct alignas(64) SmoothingTable {
  Byte products[kChainingSize / kWordSize + 1][16][2 * kDegree]{};

  SmoothingTable() {
    const Residue* row = standard_key(1);
    for (auto& of_row : products) {
      for (std::size_t nibble = 0; nibble < 16; ++nibble) {
        for (std::size_t i = 0; i < kDegree; ++i) {
          int sum = 0;
          for (std::size_t k = 0; k < 4; ++k) {
            sum += (nibble >> k & 1) * (i >= k ? row[i - k] : -row[kDegree + i - k]);
          }
          of_row[nibble][i] = -sum;
          of_row[nibble][kDegree + i] = sum;
        }
      }
      row += kDegree;
    }
  }
};

// Writes the first kSize bytes of the final transform.
template <std::size_t kSize>
void smooth_one(const SmoothingTable& table, const Byte* chaining, Byte* smoothed) {
  constexpr std::size_t kRegisters = kSize / sizeof(Bytes);
  Bytes sums[kRegisters]{};
  const auto add_byte = [&](std::size_t word, std::size_t position) {
    const unsigned value = chaining[kWordSize * word + position];
    const Byte* low = table.products[word][value % 16] + kDegree - 8 * position;
    const Byte* high = table.products[word][value / 16] + kDegree - 8 * position - 4;
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) {
      const std::size_t at = r * sizeof(Bytes);
      sums[r] = add_bytes(sums[r], add_bytes(load_bytes(low + at), load_bytes(high + at)));
    }
  };
  for (std::size_t word = 0; word < kChainingSize / kWordSize; ++word) {
#pragma GCC unroll 8
    for (std::size_t position = 0; position < kWordSize; ++position) {
      add_byte(word, position);
    }
  }
  add_byte(kChainingSize / kWordSize, 0);
  std::memcpy(smoothed, sums, kSize);
}

void smooth(const Byte* chainings, std::size_t count, std::size_t size, Byte* digests) {
  static const SmoothingTable table;
  for (std::size_t n = 0; n < count; ++n) {
    Byte smoothed[kSmoothSize];
    if (size <= kSmoothSize / 2) {
      smooth_one<kSmoothSize / 2>(table, chainings + n * kChainingSize, smoothed);
    } else {
      smooth_one<kSmoothSize>(table, chainings + n * kChainingSize, smoothed);
    }
    std::memcpy(digests + n * size, smoothed, size);
  }
}

}  // namespace

const Kernels kVectorKernels{swifft, compress, absorb, smooth};

}  // namespace ringmill::swifftx
