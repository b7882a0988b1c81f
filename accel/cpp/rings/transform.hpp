// The transforms and the pointwise product, over any class F of fields/.
//
// Layer i of the forward transform splits each factor of degree n / 2^i in two. The wide layers go
// two to a pass over memory. The narrow ones are done on a block of vectors held in registers,
// with shuffles once the two ends of a butterfly lie in one vector.
//
// A long transform stops at factors x^m - t^m, its parts. Putting t * x for x, a twist, makes each
// of them x^m - 1, so one short table serves them all, and it stays in the cache with its part.
#pragma once

#include "rings/fields/field.hpp"

namespace ringmill::rings {

template <class F>
class Transform {
  using L = typename F::Lanes;
  using Vector = typename F::Vector;
  using Factor = typename F::Factor;

  static constexpr size_t kWidth = L::kWidth;
  static constexpr size_t kBytes = sizeof(Vector);
  // Eight vectors give four independent butterflies, which hide each other's latency. The widest
  // vectors have the registers for sixteen, which their 16-bit lanes could not fill at n = 256.
  static constexpr int kVectorLayers = kBytes == 64 && kWidth < 32 ? 4 : 3;
  static constexpr int kBlockLayers = kWidth == 1 ? 0 : kVectorLayers;
  static constexpr size_t kBlock = size_t{1} << kBlockLayers;
  // A part this small is finished, layer by layer, while it is in the first-level cache.
  static constexpr size_t kCachedBytes = 16384;

 public:
  static constexpr size_t kMinSize = kBlock * kWidth;

  static void forward(const Tables& tables, std::byte* x, Prefetch prefetch) {
    if (tables.part != nullptr) {
      const int layer = splits_on_load(tables) ? 1 : 0;
      in_parts<true>(tables, x, layer, size_t{1} << layer, size_t{1} << layer);
    } else if (splits_on_load(tables) && wide_layers(tables) > 0) {
      forward_nodes(tables, x, 1, 2, 2, prefetch);
    } else {
      forward_nodes(tables, x, 0, 1, 1, prefetch);
    }
  }
  static void inverse(const Tables& tables, std::byte* x, Prefetch prefetch) {
    if (tables.part != nullptr) {
      in_parts<false>(tables, x, 0, 1, 1);
    } else {
      inverse_node(tables, x, 0, 1, prefetch);
    }
  }

  // Takes the ranges that `forward` or a load gives, and gives the range that `inverse` takes.
  static void multiply(const Tables& tables, const std::byte* a, const std::byte* b, std::byte* sum,
                       bool add) {
    const F field(tables);
    const size_t end = size_in_bytes(tables);
    const bool reduce_first = !F::kSigned || tables.reduce_before_product;
    const auto left = [&](size_t at) {
      const Vector x = L::load(a + at);
      return reduce_first ? field.reduce(x) : x;
    };
    const auto put = [&](size_t at, Vector x) {
      assert(F::within(x, tables.product_bound));
      L::store(sum + at, add ? field.reduce(field.add(x, L::load(sum + at))) : x);
    };
    if (!tables.incomplete) {
      for (size_t at = 0; at < end; at += kBytes) {
        put(at, field.product(left(at), L::load(b + at)));
      }
      return;
    }
    [[maybe_unused]] const bool reduce_sum = F::kSigned && tables.reduce_sum_of_products;
    const std::byte* roots = tables.pair_roots;
    for (size_t at = 0; at < end; at += 2 * kBytes) {
      const Vector a0 = left(at);
      const Vector a1 = left(at + kBytes);
      const Vector b0 = L::load(b + at);
      const Vector b1 = L::load(b + at + kBytes);
      const Factor root = F::load_factors(roots + at);
      if constexpr (kSumsProducts<L>) {
        const Vector even = field.sum_of_products(a0, b0, a1, field.multiply(b1, root));
        const Vector odd = field.sum_of_products(a0, b1, a1, b0);
        put(at, reduce_sum ? field.reduce(even) : even);
        put(at + kBytes, reduce_sum ? field.reduce(odd) : odd);
      } else {
        const Vector wrapped = field.multiply(field.product(a1, b1), root);
        put(at, field.reduce(field.add(field.product(a0, b0), wrapped)));
        put(at + kBytes, field.reduce(field.add(field.product(a0, b1), field.product(a1, b0))));
      }
    }
  }

  // Also reduces, so that the result may go to `inverse`.
  static void to_lane_order(const Tables& tables, std::byte* x) {
    const F field(tables);
    const size_t end = size_in_bytes(tables);
    for (size_t at = 0; at < end; at += kBytes) {
      L::store(x + at, field.reduce(L::load(x + at)));
    }
    for (size_t at = 0; kWidth > 1 && at < end; at += 2 * kBytes) {
      shuffle_until(1, x + at);
    }
  }

  static void from_lane_order(const Tables& tables, std::byte* x) {
    const size_t end = size_in_bytes(tables);
    for (size_t at = 0; kWidth > 1 && at < end; at += 2 * kBytes) {
      Vector pair[2];
      load_all<2>(pair, x + at, kBytes);
      merge_from<1>(pair);
      store_all<2>(pair, x + at, kBytes);
    }
  }

  static void shuffle_until(size_t distance, std::byte* two_vectors) {
    Vector pair[2];
    load_all<2>(pair, two_vectors, kBytes);
    split_from<kWidth / 2>(pair, distance);
    store_all<2>(pair, two_vectors, kBytes);
  }

 private:
  // What the tables hold of a vector of twiddles, at the layer where lanes `distance` apart meet.
  static constexpr size_t twiddle_bytes(size_t distance) {
    return L::kInterleaves ? kBytes / distance : kBytes;
  }

  // One direction's butterflies, with all that they read held in locals.
  template <bool Forward>
  struct Butterflies {
    explicit Butterflies(const Tables& tables)
        : field(tables),
          twiddles(Forward ? tables.forward : tables.inverse),
          by_node(twiddles.by_node),
          reductions(twiddles.schedule.reductions) {}

    // One layer on Count vectors, between those Span apart; `factor(i)` serves the i-th group.
    template <size_t Count, size_t Span, class Factors>
    RINGMILL_INLINE void layer(Vector* x, int index, const Factors& factor) const {
      const bool reduce = !F::kSigned || ((reductions >> index) & 1) != 0;
      if (Forward && reduce) {
        reduce_upper<Count, Span>(x);
      }
#pragma GCC unroll 16
      for (size_t i = 0; i < Count / 2; ++i) {
        Vector& upper = x[i / Span * 2 * Span + i % Span];
        Vector& lower = (&upper)[Span];
        const Vector other = Forward ? field.multiply(lower, factor(i / Span)) : lower;
        lower = field.subtract(upper, other);
        upper = field.add(upper, other);
        if (!Forward) {
          lower = field.multiply(lower, factor(i / Span));
        }
      }
      if (!Forward && reduce) {
        reduce_upper<Count, Span>(x);
      }
      for (size_t i = 0; i < Count; ++i) {
        assert(F::within(x[i], twiddles.schedule.bounds[index]));
      }
    }

    // The lower end of a butterfly is multiplied, which reduces it too.
    template <size_t Count, size_t Span>
    RINGMILL_INLINE void reduce_upper(Vector* x) const {
#pragma GCC unroll 16
      for (size_t i = 0; i < Count / 2; ++i) {
        Vector& upper = x[i / Span * 2 * Span + i % Span];
        upper = field.reduce(upper);
      }
    }

    // The layers among Count vectors, down to those Least apart. `factor(g, i)` serves the i-th
    // of a layer's g groups.
    template <size_t Count, size_t Least = 1, size_t Span = Count / 2, class Factors>
    RINGMILL_INLINE void layers(Vector* x, int index, const Factors& factor) const {
      if constexpr (Span >= Least) {
        const auto of_group = [&](size_t i) { return factor(Count / Span / 2, i); };
        if (Forward) {
          layer<Count, Span>(x, index, of_group);
        }
        layers<Count, Least, Span / 2>(x, index + 1, factor);
        if (!Forward) {
          layer<Count, Span>(x, index, of_group);
        }
      }
    }

    // The layers within the vectors of a block. An incomplete transform leaves out the last.
    template <size_t Distance>
    RINGMILL_INLINE void lane_layers(Vector* x, int index, int end, const std::byte* table) const {
      if constexpr (Distance > 0) {
        constexpr size_t kStored = twiddle_bytes(Distance);
        const auto factor = [&](size_t i) {
          return F::template load_factors<kStored>(table + 2 * i * kStored);
        };
        const bool wanted = Distance > 1 || index < end;
        if constexpr (Forward) {
#pragma GCC unroll 16
          for (size_t i = 0; i < kBlock; i += 2) {
            L::template split<Distance>(x[i], x[i + 1]);
          }
          if (wanted) {
            layer<kBlock, 1>(x, index, factor);
          }
        }
        lane_layers<Distance / 2>(x, index + 1, end, table + kBlock * kStored);
        if constexpr (!Forward) {
          if (wanted) {
            layer<kBlock, 1>(x, index, factor);
          }
#pragma GCC unroll 16
          for (size_t i = 0; i < kBlock; i += 2) {
            L::template merge<Distance>(x[i], x[i + 1]);
          }
        }
      }
    }

    const F field;
    const Twiddles& twiddles;
    const EncodedFactor* const by_node;
    const std::uint32_t reductions;
  };

  // False while compiling for an arithmetic that cannot, whose blocks then have no such branch.
  static bool splits_on_load(const Tables& tables) {
    return can_split_on_load(F::kArithmetic) && tables.splits_on_load;
  }

  static size_t size_in_bytes(const Tables& tables) { return tables.n / kWidth * kBytes; }

  static constexpr size_t block_table_bytes() {
    size_t bytes = 0;
    for (size_t distance = kWidth / 2; distance > 0; distance /= 2) {
      bytes += kBlock * twiddle_bytes(distance);
    }
    return bytes;
  }

  // The number of layers that come before the blocks.
  static int wide_layers(const Tables& tables) {
    return kWidth == 1 ? tables.layers : __builtin_ctzl(tables.n / kMinSize);
  }

  RINGMILL_INLINE static void prefetch_block(Prefetch prefetch, size_t block) {
    constexpr size_t kLine = 64;
    const size_t bytes = kMinSize * prefetch.coefficient_bytes;
    for (size_t at = block * bytes; at < (block + 1) * bytes; at += kLine) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside any object
      __builtin_prefetch(reinterpret_cast<const void*>(prefetch.address + at), 0, 2);
    }
  }

  template <size_t Rows, size_t Columns = 1>
  RINGMILL_INLINE static void load_all(Vector* x, const std::byte* source, size_t stride) {
#pragma GCC unroll 16
    for (size_t i = 0; i < Rows * Columns; ++i) {
      x[i] = L::load(source + i / Columns * stride + i % Columns * kBytes);
    }
  }

  template <size_t Rows, size_t Columns = 1>
  RINGMILL_INLINE static void store_all(const Vector* x, std::byte* target, size_t stride) {
#pragma GCC unroll 16
    for (size_t i = 0; i < Rows * Columns; ++i) {
      L::store(target + i / Columns * stride + i % Columns * kBytes, x[i]);
    }
  }

  template <size_t Distance>
  RINGMILL_INLINE static void split_from(Vector* pair, size_t last) {
    if constexpr (Distance > 0) {
      if (Distance >= last) {
        L::template split<Distance>(pair[0], pair[1]);
        split_from<Distance / 2>(pair, last);
      }
    }
  }

  template <size_t Distance>
  RINGMILL_INLINE static void merge_from(Vector* pair) {
    if constexpr (Distance < kWidth) {
      L::template merge<Distance>(pair[0], pair[1]);
      merge_from<2 * Distance>(pair);
    }
  }

  // Layers `layer` to `layer + log2(Radix) - 1`, under each of `nodes` nodes from `first`.
  template <bool Forward, size_t Radix>
  [[gnu::noinline]] static void pass(const Tables& tables, std::byte* x, int layer, size_t first,
                                     size_t nodes) {
    constexpr size_t kColumns = kWidth == 1 ? 1 : kBlock / Radix;
    const Butterflies<Forward> butterflies(tables);
    const size_t stride = (size_in_bytes(tables) >> layer) / Radix;
    for (size_t node = first; node < first + nodes; ++node, x += Radix * stride) {
      Factor factors[Radix];
#pragma GCC unroll 16
      for (size_t i = 1; i < Radix; ++i) {
        const size_t groups = size_t{1} << (31 - __builtin_clz(i));
        factors[i] = F::broadcast(butterflies.by_node[(node - 1) * groups + i]);
      }
      for (size_t at = 0; at < stride; at += kColumns * kBytes) {
        Vector v[Radix * kColumns];
        load_all<Radix, kColumns>(v, x + at, stride);
        butterflies.template layers<Radix * kColumns, kColumns>(
            v, layer, [&](size_t groups, size_t i) { return factors[groups + i]; });
        store_all<Radix, kColumns>(v, x + at, stride);
      }
    }
  }

  // All the layers from `layer` on, under each of `nodes` nodes from `first`.
  template <bool Forward>
  [[gnu::noinline]] static void blocks(const Tables& tables, std::byte* x, int layer, size_t first,
                                       size_t nodes, Prefetch prefetch) {
    if constexpr (kWidth > 1) {
      constexpr size_t kTableBytes = block_table_bytes();
      const Butterflies<Forward> butterflies(tables);
      const int end = tables.layers;
      const std::byte* table =
          butterflies.twiddles.by_lane + (first - (size_t{1} << layer)) * kTableBytes;
      for (size_t node = first; node < first + nodes; ++node) {
        const auto factor = [&](size_t groups, size_t i) {
          return F::broadcast(butterflies.by_node[node * groups + i]);
        };
        prefetch_block(prefetch, node - (size_t{1} << layer));
        Vector v[kBlock];
        load_all<kBlock>(v, x, kBytes);
        if (Forward) {
          if (layer > 0 || !splits_on_load(tables)) {
            butterflies.template layers<kBlock, kBlock / 2>(v, layer, factor);
          }
          butterflies.template layers<kBlock, 1, kBlock / 4>(v, layer + 1, factor);
        }
        butterflies.template lane_layers<kWidth / 2>(v, layer + kBlockLayers, end, table);
        if (!Forward) {
          butterflies.template layers<kBlock>(v, layer, factor);
        }
        store_all<kBlock>(v, x, kBytes);
        x += kBlock * kBytes;
        table += kTableBytes;
      }
    }
  }

  // Takes any values, and gives the range that a load or a product does.
  template <bool Forward>
  static void twist(const Tables& tables, std::byte* x, size_t part) {
    constexpr size_t kBlockBytes = kTwistBlock / kWidth * kBytes;
    const F field(tables);
    const size_t size = tables.part->n;
    const std::byte* const lanes = (Forward ? tables.forward : tables.inverse).twists +
                                   part * twist_bytes(size, kBytes / kWidth);
    const auto* const by_block = reinterpret_cast<const EncodedFactor*>(lanes + 2 * kBlockBytes);
    for (size_t block = 0; block < size / kTwistBlock; ++block, x += kBlockBytes) {
      const Factor factor = F::broadcast(by_block[block]);
      for (size_t at = 0; at < kBlockBytes; at += kBytes) {
        const Vector partly = field.multiply(L::load(x + at), factor);
        const Vector value = field.multiply(partly, F::load_factors(lanes + 2 * at));
        L::store(x + at, F::kSigned && !Forward ? field.reduce(value) : value);
      }
    }
  }

  // NOLINTBEGIN(misc-no-recursion): the depth is at most the number of layers.
  // A long transform from `layer` on, under each of `nodes` nodes from `first`.
  template <bool Forward>
  static void in_parts(const Tables& tables, std::byte* x, int layer, size_t first, size_t nodes) {
    const int step = tables.layers - layer > 1 ? 2 : 1;
    const auto split = step == 2 ? pass<Forward, 4> : pass<Forward, 2>;
    for (size_t node = first; node < first + nodes; ++node, x += size_in_bytes(tables) >> layer) {
      if (layer < tables.layers) {
        if (Forward) {
          split(tables, x, layer, node, 1);
        }
        in_parts<Forward>(tables, x, layer + step, node << step, size_t{1} << step);
        if (!Forward) {
          split(tables, x, layer, node, 1);
        }
      } else if (Forward) {
        twist<true>(tables, x, node - (size_t{1} << layer));
        forward_nodes(*tables.part, x, 0, 1, 1, {});
      } else {
        inverse_node(*tables.part, x, 0, 1, {});
        twist<false>(tables, x, node - (size_t{1} << layer));
      }
    }
  }

  static void forward_nodes(const Tables& tables, std::byte* x, int layer, size_t first,
                            size_t nodes, Prefetch prefetch) {
    const size_t bytes = size_in_bytes(tables) >> layer;
    if (nodes > 1 && nodes * bytes > kCachedBytes) {
      for (size_t i = 0; i < nodes; ++i) {
        forward_nodes(tables, x + i * bytes, layer, first + i, 1, prefetch);
      }
      return;
    }
    if (bytes > kCachedBytes) {
      pass<true, 4>(tables, x, layer, first, 1);
      forward_nodes(tables, x, layer + 2, 4 * first, 4, prefetch);
      return;
    }
    const int depth = wide_layers(tables) - layer;
    if (depth % 2 == 1) {
      pass<true, 2>(tables, x, layer, first, nodes);
    }
    for (int i = depth % 2; i < depth; i += 2) {
      pass<true, 4>(tables, x, layer + i, first << i, nodes << i);
    }
    blocks<true>(tables, x, layer + depth, first << depth, nodes << depth, prefetch);
  }

  static void inverse_node(const Tables& tables, std::byte* x, int layer, size_t node,
                           Prefetch prefetch) {
    const size_t bytes = size_in_bytes(tables) >> layer;
    if (bytes > kCachedBytes) {
      for (size_t i = 0; i < 4; ++i) {
        inverse_node(tables, x + i * bytes / 4, layer + 2, 4 * node + i, prefetch);
      }
      pass<false, 4>(tables, x, layer, node, 1);
      return;
    }
    const int depth = wide_layers(tables) - layer;
    blocks<false>(tables, x, layer + depth, node << depth, size_t{1} << depth, prefetch);
    for (int i = depth - 2; i >= 0; i -= 2) {
      pass<false, 4>(tables, x, layer + i, node << i, size_t{1} << i);
    }
    if (depth % 2 == 1) {
      pass<false, 2>(tables, x, layer, node, 1);
    }
  }
  // NOLINTEND(misc-no-recursion)
};

}  // namespace ringmill::rings
