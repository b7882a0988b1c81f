// The checksum of packet format 2: Fletcher's sums over the low and the high halves of the words.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ringmill::overlay {

using Word = std::uint64_t;

// The sums of a run of words, started from zero, so that runs can be joined.
struct Checksum {
  static constexpr std::size_t kWords = 4;

  Word a[2] = {};
  Word b[2] = {};
  std::uint32_t words = 0;

  void add(Word word) {
    a[0] += word & 0xffffffff;
    a[1] += word >> 32;
    b[0] += a[0];
    b[1] += a[1];
    ++words;
  }

  void append(const Checksum& later) {
    for (int half = 0; half < 2; ++half) {
      b[half] += later.b[half] + a[half] * later.words;
      a[half] += later.a[half];
    }
    words += later.words;
  }

  // Word `index` of those in a packet. There a starts from 1, so zeros do not pass as a checksum.
  Word sealed(std::size_t index) const { return index < 2 ? a[index] + 1 : b[index - 2] + words; }
};

// Reads and writes each word once, as uncached memory needs. Neither side need be aligned.
Checksum copy_and_sum(void* to, const void* from, std::size_t words);
Checksum sum_of(const void* from, std::size_t words);

}  // namespace ringmill::overlay
