// The polynomials of a batch, numbered, so that a packet can name those that it carries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "coefficients.hpp"
#include "request.hpp"
#include "store.hpp"

namespace ringmill::overlay {

class Polynomials {
 public:
  struct Axis {
    std::size_t length;
    std::ptrdiff_t stride;
  };

  // `order` is empty, or a permutation of n.
  Polynomials(std::size_t n, std::uint64_t q, std::size_t field_bytes,
              std::vector<std::uint32_t> order);
  Polynomials(const Polynomials&) = delete;
  Polynomials& operator=(const Polynomials&) = delete;

  // Numbers an array's polynomials in C order. `forms` are those of a kept array, or null.
  void add_array(std::byte* data, const std::vector<Axis>& batch, const Storage& storage,
                 std::deque<PackedForm>* forms);

  // The number -1 is a Row without data. The result lasts until an array is added.
  Units units(const std::vector<std::ptrdiff_t>& numbers, std::size_t ways) const {
    return {rows_.data() + 1, numbers.data(), numbers.size() / ways, ways};
  }

  // Throws unless the units can be packed and unpacked. Returns their words.
  std::size_t checked_words(const Units& units) const;

  // A unit that has been packed before, in this call or into the store, is not packed again.
  void pack(const Units& units, Request& request, Store* store);
  // The same, but unit i is placed[i] wherever that is not null. Each may take a piece.
  void pack_among(const Units& units, std::vector<const PackedUnit*> placed, Request& request,
                  Store* store);
  Checksum unpack(const Units& units, const Word* from) const;

 private:
  struct Array : Storage {
    PackedForm* form;
  };

  void add_rows(std::byte* data, const std::vector<Axis>& batch, const Array& array);
  PackedForm* form_among(std::deque<PackedForm>& forms, const Storage& storage) const;
  bool repeats_or_keeps(const Units& units);
  PackedUnit* stored(const Units& unit, Store& store, Word*& to) const;

  template <class Words, class Copy>
  Checksum copy_run(Copy copy, Words words, const Units& units) const;

  std::vector<std::uint32_t> order_;
  Fields fields_;
  std::deque<Array> arrays_;
  std::vector<Row> rows_{Row{nullptr, nullptr}};  // by number + 1
  std::vector<std::uint32_t> latest_unit_;        // likewise: the last unit that began with it
  bool any_kept_ = false;
};

}  // namespace ringmill::overlay
