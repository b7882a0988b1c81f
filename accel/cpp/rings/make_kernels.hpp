// The ring kernels of one arithmetic on one type of lanes, for an instruction set to list.
#pragma once

#include "rings/conversion.hpp"
#include "rings/fields/double_field.hpp"
#include "rings/fields/goldilocks.hpp"
#include "rings/fields/harvey.hpp"
#include "rings/fields/montgomery16.hpp"
#include "rings/fields/signed32.hpp"
#include "rings/transform.hpp"
#include "rings/word_sums.hpp"

namespace ringmill::rings {

template <class F>
constexpr WordKernels make_word_kernels() {
  if constexpr (F::kArithmetic == Arithmetic::kHarvey64) {
    return {WordSums<typename F::Lanes>::add, WordSums<typename F::Lanes>::gather};
  } else {
    return {};
  }
}

template <class F>
constexpr Kernels make_kernels(int cost) {
  return {F::kArithmetic,
          F::Lanes::kInterleaves,
          kSumsProducts<typename F::Lanes>,
          cost,
          sizeof(typename F::Lanes::Lane),
          F::Lanes::kWidth,
          Transform<F>::kMinSize,
          Conversion<F>::load,
          Conversion<F>::load_and_split,
          Conversion<F>::store,
          Transform<F>::forward,
          Transform<F>::inverse,
          Transform<F>::multiply,
          Conversion<F>::add,
          Conversion<F>::add_multiples,
          Transform<F>::to_lane_order,
          Transform<F>::from_lane_order,
          Transform<F>::shuffle_until,
          make_word_kernels<F>()};
}

}  // namespace ringmill::rings
