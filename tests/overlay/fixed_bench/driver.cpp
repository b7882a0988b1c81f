// Feeds one unit of the bench a value a cycle, as two words, and records its output a cycle.
#include <cstdint>
#include <cstring>

#include "Vbench.h"

extern "C" void feed(std::uint32_t unit, const std::uint64_t* values, std::uint64_t* results,
                     std::size_t count) {
  Vbench bench;
  bench.unit_i = unit;
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(bench.value_i.data(), values + 2 * i, 2 * sizeof(std::uint64_t));
    for (const std::uint8_t level : {0, 1}) {
      bench.clk_i = level;
      bench.eval();
    }
    results[i] = bench.result_o;
  }
}
