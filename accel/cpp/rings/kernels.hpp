// What passes between a plan and its kernels. Plain data only: a SIMD source file includes this,
// and any function it shared with the baseline files could be linked in its SIMD form.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ringmill::rings {

using std::size_t;
using std::uint64_t;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "limbs are read lowest first");

// The type of the coefficients in a caller's array.
struct IntegerType {
  unsigned char bytes;
  bool is_signed;
};

// How residues are held and multiplied; fields/ has one class for each.
enum class Arithmetic : unsigned char {
  kMontgomery16,  // q < 2^14
  kSigned32,      // q < 2^26
  kHarvey32,      // q < 2^30
  kDouble,        // q < 2^50
  kHarvey52,      // q < 2^50
  kHarvey64,      // q < 2^62
  kGoldilocks,    // q = 2^64 - 2^32 + 1
  kExact64,       // any q
};

// A load multiplies anyway, so it can do the first layer's multiplications for nothing. These two
// arithmetics have too little room to add two loaded values.
[[gnu::always_inline]] constexpr bool can_split_on_load(Arithmetic arithmetic) {
  return arithmetic != Arithmetic::kMontgomery16 && arithmetic != Arithmetic::kDouble;
}

constexpr int kMaxLayers = 18;  // a longer transform is done in parts
constexpr size_t kTwistBlock = 256;
constexpr int kMaxLimbs = 4;  // of 16 bits, in a 64-bit coefficient

// A constant factor as two lanes: the factor, and what lets a product with it be reduced quickly.
// Lanes narrower than 64 bits are repeated to fill the word.
struct EncodedFactor {
  uint64_t value;
  uint64_t companion;
};

// Multiplies coefficients by a constant as they are read. A coefficient is cut into limbs as wide
// as a lane. Flipping the top bit of a limb makes its signedness the lane's, and `biases` puts
// back what the flips took away.
struct Scale {
  EncodedFactor limb_weights[kMaxLimbs];
  uint64_t biases[kMaxLimbs][2];             // by the number of limbs less one, then by signedness
  uint64_t montgomery_biases[kMaxLimbs][2];  // those times the Montgomery radix
  bool is_one;
};

// Where a lazy transform must reduce, and how large its values can be after each layer.
struct Schedule {
  std::uint32_t reductions;  // bit i is for layer i, counted from the widest butterflies
  uint64_t bounds[kMaxLayers];
};

// Twiddle i belongs to node i of the tree of factors of x^n +- 1, whose root is node 1.
struct Twiddles {
  const EncodedFactor* by_node;  // for butterflies between whole vectors
  const std::byte* by_lane;      // vectors of values and of companions, for the layers after those
  Schedule schedule;
  // For each part with the point t: t^i for i < kTwistBlock, as `by_lane`, then t^(i * kTwistBlock)
  // for each block, as `by_node`. The inverse transform has the powers of 1 / t.
  const std::byte* twists;
};

struct Tables {
  size_t n;
  int layers;       // log2(n), one fewer if `incomplete`, or only those that lead to the parts
  bool incomplete;  // the transform stops at residues modulo x^2 - r, as in ML-KEM
  bool reduce_before_product;
  bool reduce_sum_of_products;
  bool splits_on_load;  // `load_and_split` does the first layer, and `forward` the rest
  uint64_t q;
  uint64_t q_inverse;      // modulo 2^64
  uint64_t reciprocal;     // of q, in the form that the arithmetic's `reduce` wants
  uint64_t loaded_bound;   // on the size of what `load` gives
  uint64_t product_bound;  // and of what `multiply` gives
  Twiddles forward;
  Twiddles inverse;
  const std::byte* pair_roots;  // each r, laid out as `by_lane`
  const Tables* part;           // the cyclic transform that ends a long one; otherwise null
};

[[gnu::always_inline]] constexpr size_t twist_bytes(size_t part_size, size_t lane_bytes) {
  return 2 * kTwistBlock * lane_bytes + part_size / kTwistBlock * sizeof(EncodedFactor);
}

// (a ^ a_flip) + (b ^ b_flip) + bias modulo q, for any words a and b. Needs 2^37 < q < 2^62.
struct WordSum {
  uint64_t q;
  uint64_t a_flip;
  uint64_t b_flip;
  uint64_t bias;        // below q
  uint64_t reciprocal;  // 2^(34 + shift) / q, rounded down, which is below 2^32
  int shift;            // the bit length of q, less three
};

// These take a caller's 64-bit integers to residues in one pass. n is a multiple of the width.
struct WordKernels {
  // Leaves b out if it is null. The target may be either operand.
  void (*add)(const WordSum&, const std::byte* a, const std::byte* b, std::byte* target, size_t n);
  // Takes a[places[i]] alone. The places for one vector must lie within one vector of a.
  void (*gather)(const WordSum&, const std::byte* a, const std::uint32_t* places, std::byte* target,
                 size_t n);
};

// A caller's row that will be needed next. A transform fetches it into the cache bit by bit, so
// that waiting for memory overlaps the arithmetic. It is only a hint, and need not be a valid
// address.
struct Prefetch {
  std::uintptr_t address;
  size_t coefficient_bytes;  // zero for no hint
};

// One arithmetic on one instruction set. A polynomial is n lanes. Transformed values stay in the
// order that the vector shuffles leave, the lane order, unless a caller is to see them.
struct Kernels {
  Arithmetic arithmetic;
  bool interleaves;    // so that a vector of twiddles repeats, and is stored once
  bool sums_products;  // with one reduction, which makes an incomplete transform the quicker
  int cost;            // of a transform, against others on this processor
  size_t lane_bytes;
  size_t width;     // lanes in a vector
  size_t min_size;  // the least n

  void (*load)(const Tables&, const Scale&, const std::byte* source, IntegerType, std::byte* x);
  // The lower half's scale includes the first twiddle.
  void (*load_and_split)(const Tables&, const Scale& upper, const Scale& lower,
                         const std::byte* source, IntegerType, std::byte* x);
  // Writes residues in [0, q) as integers of `bytes` bytes. Overwrites x.
  void (*store)(const Tables&, std::byte* x, std::byte* target, size_t bytes);
  void (*forward)(const Tables&, std::byte* x, Prefetch);
  // Leaves out the division by n, which a Scale carries.
  void (*inverse)(const Tables&, std::byte* x, Prefetch);
  // sum = a * b, or sum += a * b; divided by the Montgomery radix, which a Scale makes up for.
  void (*multiply)(const Tables&, const std::byte* a, const std::byte* b, std::byte* sum, bool add);
  // x += y, for two polynomials as `load` gives them.
  void (*add)(const Tables&, std::byte* x, const std::byte* y);
  // x += bias + the sum of weights[i] * rows[i], where x is as `load` gives it, or is taken as zero
  // unless `add`. A row is n lanes of residues, modulo anything that this arithmetic holds, and n
  // is a multiple of four vectors.
  void (*add_multiples)(const Tables&, const EncodedFactor* weights, const std::byte* rows,
                        size_t count, uint64_t bias, std::byte* x, bool add);
  void (*to_lane_order)(const Tables&, std::byte* x);
  void (*from_lane_order)(const Tables&, std::byte* x);
  // The shuffles that two vectors have been through when lanes `distance` apart meet.
  void (*shuffle_until)(size_t distance, std::byte* two_vectors);
  WordKernels words;  // only for Arithmetic::kHarvey64
};

// All that one instruction set has.
struct KernelList {
  const Kernels* first;
  size_t count;
};

}  // namespace ringmill::rings
