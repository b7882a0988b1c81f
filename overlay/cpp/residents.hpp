// Units of replies that stay in DMA memory, for later requests to gather from where they lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "checksum.hpp"
#include "second_core.hpp"
#include "store.hpp"

namespace ringmill::overlay {

// They are numbered in the order of their arrival.
class Residents {
 public:
  explicit Residents(std::size_t unit_words) : unit_words_(unit_words) {}

  std::size_t unit_words() const { return unit_words_; }
  std::size_t size() const { return units_.size(); }
  const PackedUnit& at(std::size_t number) const { return units_.at(number); }

  // A request must bear the checksum of all that it gathers, so each unit is read once for its own.
  // Returns that of them all.
  Checksum add(const Word* words, std::uint32_t address, std::size_t count) {
    const std::size_t first = units_.size();
    units_.resize(first + count);
    PackedUnit* const units = units_.data() + first;
    copy_on_two_cores(count, unit_words_ * sizeof(Word), [&](auto, auto start, auto end) {
      for (std::size_t i = start; i < end; ++i) {
        units[i].address = address + i * unit_words_ * sizeof(Word);
        units[i].checksum = sum_of(words + i * unit_words_, unit_words_);
      }
    });
    Checksum whole;
    for (std::size_t i = 0; i < count; ++i) {
      whole.append(units[i].checksum);
    }
    return whole;
  }

 private:
  std::size_t unit_words_;
  std::vector<PackedUnit> units_;
};

}  // namespace ringmill::overlay
