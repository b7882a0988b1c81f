// The twiddle factors of a transform, laid out as its kernels read them.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "rings/bit_reversal.hpp"
#include "rings/encoding.hpp"

namespace ringmill::rings {

// Node i stands for a factor x^2d - w^2, and splits it into x^d - w and x^d + w. Returns each w.
inline std::vector<uint64_t> tree_of_roots(const Modulus& modulus, uint64_t root, size_t leaves,
                                           bool cyclic) {
  std::vector<uint64_t> tree(leaves);
  const size_t count = cyclic ? leaves / 2 : leaves;
  uint64_t power = 1;
  for (size_t i = 0; i < count; ++i) {
    tree[leaves - count + reversed(i, count)] = power;
    power = modulus.multiply(power, root);
  }
  // Under x^n - 1, each level of the tree is the first half of the next.
  for (size_t level = leaves / 4; cyclic && level > 0; level /= 2) {
    std::copy_n(&tree[2 * level], level, &tree[level]);
  }
  return tree;
}

// Lays out the tables one after the other.
class TableWriter {
 public:
  TableWriter(const Kernels& kernels, const Encoding& encoding, size_t n, std::byte* storage)
      : kernels_(kernels), encoding_(encoding), n_(n), next_(storage) {}

  static size_t bytes_needed(const Kernels& kernels, size_t n, bool incomplete) {
    size_t lanes = incomplete ? kernels.width : 0;
    for (size_t distance = kernels.width / 2; distance > 0; distance /= 2) {
      lanes += 2 * stored_lanes(kernels, distance);
    }
    return n / kernels.width * (lanes * kernels.lane_bytes + 2 * sizeof(EncodedFactor));
  }

  const EncodedFactor* by_node(const std::vector<uint64_t>& tree) {
    auto* const table = reinterpret_cast<EncodedFactor*>(next_);
    const size_t count = std::min(n_ / kernels_.width, tree.size());
    for (size_t node = 0; node < count; ++node) {
      table[node] = encoding_.factor(tree[node]);
    }
    next_ += count * sizeof(EncodedFactor);
    return table;
  }

  // For each block, for each layer, for each two vectors.
  const std::byte* by_lane(const std::vector<uint64_t>& tree) {
    const std::byte* const table = next_;
    std::vector<std::vector<size_t>> origins;
    for (size_t distance = kernels_.width / 2; distance > 0; distance /= 2) {
      origins.push_back(origins_of_lanes(distance));
    }
    for (size_t block = 0; block < n_; block += kernels_.min_size) {
      for (size_t layer = 0; layer < origins.size(); ++layer) {
        const int shift = static_cast<int>(origins.size() - layer);
        for (size_t at = block; at < block + kernels_.min_size; at += 2 * kernels_.width) {
          write_vectors(origins[layer], [&](size_t origin) {
            const size_t node = (n_ + at + origin) >> shift;
            return node < tree.size() ? tree[node] : 0;
          });
        }
      }
    }
    return table;
  }

  // The two leaves under a node with root w are x^2 - w and x^2 + w.
  const std::byte* pair_roots(const std::vector<uint64_t>& tree) {
    const std::byte* const table = next_;
    const std::vector<size_t> origins = origins_of_lanes(1);
    for (size_t at = 0; at < n_; at += 2 * kernels_.width) {
      write_vectors(origins, [&](size_t origin) {
        const size_t leaf = (n_ + at + origin) / 2;
        return leaf % 2 == 0 ? tree[leaf / 2] : encoding_.modulus().negate(tree[leaf / 2]);
      });
    }
    return table;
  }

  // For one part of this size, whose point is t.
  const std::byte* twists(uint64_t t, size_t size) {
    const std::byte* const table = next_;
    const auto powers = [&](uint64_t base, size_t count) {
      std::vector<uint64_t> values(count, 1);
      for (size_t i = 1; i < count; ++i) {
        values[i] = encoding_.modulus().multiply(values[i - 1], base);
      }
      return values;
    };
    const std::vector<uint64_t> in_block = powers(t, kTwistBlock + 1);
    std::vector<size_t> lanes(kernels_.width);
    std::iota(lanes.begin(), lanes.end(), 0);
    for (size_t at = 0; at < kTwistBlock; at += kernels_.width) {
      write_vectors(lanes, [&](size_t lane) { return in_block[at + lane]; });
    }
    by_node(powers(in_block.back(), size / kTwistBlock));
    return table;
  }

 private:
  static size_t stored_lanes(const Kernels& kernels, size_t distance) {
    return kernels.interleaves ? kernels.width / distance : kernels.width;
  }

  // Which of two vectors' coefficients each stored lane of the first holds at that layer.
  // Asking the kernels leaves each instruction set free to use its cheapest shuffles.
  std::vector<size_t> origins_of_lanes(size_t distance) const {
    std::vector<std::byte> lanes(2 * kernels_.width * kernels_.lane_bytes);
    for (size_t i = 0; i < 2 * kernels_.width; ++i) {
      lanes[i * kernels_.lane_bytes] = static_cast<std::byte>(i);
    }
    kernels_.shuffle_until(distance, lanes.data());
    std::vector<size_t> origins(stored_lanes(kernels_, distance));
    for (size_t i = 0; i < origins.size(); ++i) {
      origins[i] = static_cast<size_t>(lanes[i * kernels_.lane_bytes]);
    }
    return origins;
  }

  template <class RootOf>
  void write_vectors(const std::vector<size_t>& origins, const RootOf& root_of) {
    const size_t vector_bytes = origins.size() * kernels_.lane_bytes;
    for (const size_t origin : origins) {
      const EncodedFactor factor = encoding_.factor(root_of(origin));
      std::memcpy(next_, &factor.value, kernels_.lane_bytes);
      std::memcpy(next_ + vector_bytes, &factor.companion, kernels_.lane_bytes);
      next_ += kernels_.lane_bytes;
    }
    next_ += vector_bytes;
  }

  const Kernels& kernels_;
  const Encoding& encoding_;
  size_t n_;
  std::byte* next_;
};

}  // namespace ringmill::rings
