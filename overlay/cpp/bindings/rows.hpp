// The polynomials of numpy arrays, and selections of them as parts of packets.
#pragma once

#include <pybind11/numpy.h>

#include <memory>
#include <utility>
#include <vector>

#include "kept_arrays.hpp"
#include "polynomials.hpp"
#include "residents.hpp"
#include "words.hpp"

namespace ringmill::overlay {

template <class T>
using Converted = py::array_t<T, py::array::c_style | py::array::forcecast>;

class Rows {
 public:
  Rows(const py::list& arrays, std::size_t n, std::uint64_t q, unsigned field_bits,
       const py::object& order, const py::object& store)
      : owners_(py::make_tuple(py::tuple(arrays), store)),
        kept_(store.is_none() ? nullptr : store.cast<KeptArrays*>()),
        polynomials_(n, checked(q, field_bits), field_bits / 8, permutation(order)) {
    for (const py::handle item : arrays) {
      require(py::isinstance<py::array>(item), "the polynomials must be in numpy arrays");
      add(py::reinterpret_borrow<py::array>(item), n);
    }
  }

  Polynomials& polynomials() { return polynomials_; }
  Store* store() { return kept_ == nullptr ? nullptr : &kept_->store(); }
  bool writeable() const { return writeable_; }

 private:
  static std::uint64_t checked(std::uint64_t q, unsigned bits) {
    require(q != 1 && (bits == 64 || ((bits == 16 || bits == 32) && (q - 1) >> bits == 0)),
            "the residues do not fit fields of 16, 32 or 64 bits, as asked");
    return q;
  }

  static std::vector<std::uint32_t> permutation(const py::object& order) {
    if (order.is_none()) {
      return {};
    }
    const Converted<std::uint32_t> indices(order);
    return {indices.data(), indices.data() + indices.size()};
  }

  void add(const py::array& array, std::size_t n) {
    const py::dtype dtype = array.dtype();
    const py::ssize_t last = array.ndim() - 1;
    require((dtype.kind() == 'i' || dtype.kind() == 'u') && last >= 0 &&
                static_cast<std::size_t>(array.shape(last)) == n,
            "an array does not have rows of n integers");
    std::vector<Polynomials::Axis> batch(last);
    for (py::ssize_t axis = 0; axis < last; ++axis) {
      batch[axis] = {static_cast<std::size_t>(array.shape(axis)), array.strides(axis)};
    }
    const Storage storage(array.strides(last), static_cast<unsigned char>(dtype.itemsize()),
                          dtype.kind() == 'i', dtype.byteorder() == '>');
    const bool may_be_kept = kept_ != nullptr && !array.writeable();
    writeable_ = writeable_ && array.writeable();
    polynomials_.add_array(static_cast<std::byte*>(const_cast<void*>(array.data())), batch, storage,
                           may_be_kept ? kept_->forms_of(array) : nullptr);
  }

  py::tuple owners_;
  KeptArrays* kept_;
  Polynomials polynomials_;
  bool writeable_ = true;
};

// Some of the rows, in order: a source for a request, or the sink of a reply.
class Selection {
 public:
  Selection(std::shared_ptr<Rows> rows, const Converted<std::ptrdiff_t>& numbers, std::size_t ways)
      : rows_(std::move(rows)),
        numbers_(numbers.data(), numbers.data() + numbers.size()),
        ways_(ways) {
    require(ways >= 1 && ways <= kMaxWays && numbers_.size() % ways == 0,
            "the numbers do not make whole units");
    words_ = rows_->polynomials().checked_words(units());
  }

  std::size_t words() const { return words_; }

  void append_to(Request& request) const {
    const ReleaseIfLong released(is_long(words_));
    rows_->polynomials().pack(units(), request, rows_->store());
  }

  // Each unit whose number is not negative is that resident, and not this selection's.
  void append_among(Request& request, const Residents& residents,
                    const Converted<std::ptrdiff_t>& numbers) const {
    const Units own = units();
    require(static_cast<std::size_t>(numbers.size()) == own.count &&
                own.count * residents.unit_words() == words_,
            "the residents do not suit the selection");
    const std::ptrdiff_t* const number = numbers.data();
    std::vector<const PackedUnit*> placed(own.count);
    for (std::size_t i = 0; i < own.count; ++i) {
      placed[i] = number[i] < 0 ? nullptr : &residents.at(number[i]);
    }
    const ReleaseIfLong released(is_long(words_));
    rows_->polynomials().pack_among(own, std::move(placed), request, rows_->store());
  }

  Checksum take(const py::array& payload) const {
    require(rows_->writeable(), "the results are read-only");
    require(words_in(payload) == words_, "the payload is not as long as the results");
    const auto* from = static_cast<const Word*>(payload.data());
    const ReleaseIfLong released(is_long(words_));
    return rows_->polynomials().unpack(units(), from);
  }

 private:
  Units units() const { return rows_->polynomials().units(numbers_, ways_); }

  std::shared_ptr<Rows> rows_;
  std::vector<std::ptrdiff_t> numbers_;
  std::size_t ways_;
  std::size_t words_ = 0;
};

}  // namespace ringmill::overlay
