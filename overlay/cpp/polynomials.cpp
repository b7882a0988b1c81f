#include "polynomials.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "second_core.hpp"

namespace ringmill::overlay {
namespace {

// The mover would spend longer on the descriptor of a shorter piece than a copy takes.
constexpr std::size_t kShortestPiece = 32;

// Room for each of two threads. It is not cleared, because the vector loops never touch it.
std::unique_ptr<Word[]> scratch_for(const Fields& fields, std::size_t ways) {
  return std::unique_ptr<Word[]>(new Word[2 * fields.scratch_words(ways)]);
}

bool is_permutation_of(const std::vector<std::uint32_t>& order, std::size_t n) {
  std::vector<unsigned char> seen(n);
  return order.size() == n && std::all_of(order.begin(), order.end(), [&](std::uint32_t index) {
           return index < n && std::exchange(seen[index], 1) == 0;
         });
}

}  // namespace

Polynomials::Polynomials(std::size_t n, std::uint64_t q, std::size_t field_bytes,
                         std::vector<std::uint32_t> order)
    : order_(std::move(order)),
      fields_(n, q, field_bytes, order_.empty() ? nullptr : order_.data()) {
  if (!order_.empty() && !is_permutation_of(order_, n)) {
    throw std::invalid_argument("the order is not a permutation of the coefficients");
  }
}

void Polynomials::add_array(std::byte* data, const std::vector<Axis>& batch, const Storage& storage,
                            std::deque<PackedForm>* forms) {
  any_kept_ = any_kept_ || forms != nullptr;
  arrays_.push_back({storage, forms == nullptr ? nullptr : form_among(*forms, storage)});
  add_rows(data, batch, arrays_.back());
}

// Each axis, from the last, repeats the rows that those after it have given.
void Polynomials::add_rows(std::byte* data, const std::vector<Axis>& batch, const Array& array) {
  const std::size_t first = rows_.size();
  std::size_t count = 1;
  for (const Axis& axis : batch) {
    count *= axis.length;
  }
  rows_.resize(first + count, Row{data, &array});
  Row* rows = rows_.data() + first;
  std::size_t known = 1;
  for (auto axis = batch.rbegin(); axis != batch.rend() && count != 0; ++axis) {
    const std::size_t end = known * axis->length;
    const std::ptrdiff_t stride = axis->stride;
    for (std::size_t i = known; i < end; ++i) {
      rows[i].data = rows[i - known].data + stride;
    }
    known = end;
  }
}

PackedForm* Polynomials::form_among(std::deque<PackedForm>& forms, const Storage& storage) const {
  const std::uint64_t q = fields_.modulus.value();
  for (PackedForm& form : forms) {
    if (form.n == fields_.n && form.q == q && form.field_bytes == fields_.bytes &&
        form.storage == storage && form.order == order_) {
      return &form;
    }
  }
  return &forms.emplace_back(PackedForm{fields_.n, q, fields_.bytes, storage, order_, {}});
}

std::size_t Polynomials::checked_words(const Units& units) const {
  if (fields_.n * units.ways * fields_.bytes % sizeof(Word) != 0) {
    throw std::invalid_argument("a unit of polynomials does not fill whole words");
  }
  const std::size_t limit = rows_.size();
  if (std::any_of(
          units.numbers, units.numbers + units.count * units.ways,
          [&](std::ptrdiff_t number) { return static_cast<size_t>(number) + 1 >= limit; })) {
    throw std::out_of_range("no polynomial has that number");
  }
  return units.count * fields_.unit_words(units.ways);
}

template <class Words, class Copy>
Checksum Polynomials::copy_run(Copy copy, Words words, const Units& units) const {
  const std::size_t unit_words = fields_.unit_words(units.ways);
  const auto scratch = scratch_for(fields_, units.ways);
  Checksum parts[2];
  copy_on_two_cores(units.count, unit_words * sizeof(Word), [&](auto part, auto start, auto end) {
    Word* own_scratch = scratch.get() + part * fields_.scratch_words(units.ways);
    parts[part] = copy(words + start * unit_words, units.part(start, end), fields_, own_scratch);
  });
  parts[0].append(parts[1]);
  return parts[0];
}

void Polynomials::pack(const Units& units, Request& request, Store* store) {
  const std::size_t words = fields_.unit_words(units.ways);
  if (words >= kShortestPiece && request.may_refer() && repeats_or_keeps(units)) {
    pack_among(units, std::vector<const PackedUnit*>(units.count), request, store);
  } else {
    request.count(copy_run(pack_units, request.claim(units.count * words).words, units));
  }
}

Checksum Polynomials::unpack(const Units& units, const Word* from) const {
  return copy_run(unpack_units, from, units);
}

// It may say so wrongly, which only costs time.
bool Polynomials::repeats_or_keeps(const Units& units) {
  latest_unit_.resize(rows_.size());
  std::uint32_t* latest = latest_unit_.data() + 1;
  for (std::size_t i = 0; i < units.count && !any_kept_; ++i) {
    const std::ptrdiff_t number = units.numbers[i * units.ways];
    const std::size_t before = std::exchange(latest[number], i);
    if (before < i && units.numbers[before * units.ways] == number) {
      return true;
    }
  }
  return any_kept_;
}

// A unit is stored if all its polynomials belong to one kept array.
PackedUnit* Polynomials::stored(const Units& unit, Store& store, Word*& to) const {
  PackedForm* form = nullptr;
  PackedForm::Key key{{}, unit.ways};
  for (std::size_t way = 0; way < unit.ways; ++way) {
    const Row& row = unit.row(way);
    if (row.data != nullptr) {
      PackedForm* own = static_cast<const Array*>(row.storage)->form;
      if (own == nullptr || (form != nullptr && own != form)) {
        return nullptr;
      }
      form = own;
      key.first[way] = row.data;
    }
  }
  return form == nullptr ? nullptr : store.find(*form, key, fields_.unit_words(unit.ways), to);
}

void Polynomials::pack_among(const Units& units, std::vector<const PackedUnit*> placed,
                             Request& request, Store* store) {
  struct Copy {
    std::size_t index;
    Word* to;
    PackedUnit* unit;
  };
  const std::size_t ways = units.ways;
  const std::size_t words = fields_.unit_words(ways);
  const auto scratch = scratch_for(fields_, ways);
  std::vector<PackedUnit> in_buffer(units.count);
  std::vector<Copy> copies;
  copies.reserve(units.count);
  latest_unit_.resize(rows_.size());

  for (std::size_t i = 0; i < units.count; ++i) {
    const std::ptrdiff_t* numbers = units.numbers + i * ways;
    Word* to = nullptr;
    PackedUnit* unit = nullptr;
    if (placed[i] == nullptr && request.may_refer()) {
      const std::size_t before = std::exchange(latest_unit_[numbers[0] + 1], i);
      const auto same = [](std::ptrdiff_t a, std::ptrdiff_t b) { return a == b; };
      if (before < i && std::equal(numbers, numbers + ways, units.numbers + before * ways, same)) {
        placed[i] = placed[before];
      } else if (any_kept_ && store != nullptr) {
        placed[i] = unit = stored(units.part(i, i + 1), *store, to);
      }
    }
    if (placed[i] == nullptr) {
      const Place place = request.claim(words);
      placed[i] = unit = &in_buffer[i];
      unit->address = place.address;
      to = place.words;
    } else {
      request.refer_to(placed[i]->address, words);
    }
    if (to != nullptr) {
      copies.push_back({i, to, unit});
    }
  }

  copy_on_two_cores(copies.size(), words * sizeof(Word), [&](auto part, auto start, auto end) {
    Word* own_scratch = scratch.get() + part * fields_.scratch_words(ways);
    for (std::size_t i = start; i < end; ++i) {
      const auto [index, to, unit] = copies[i];
      unit->checksum = pack_units(to, units.part(index, index + 1), fields_, own_scratch);
    }
  });
  for (const PackedUnit* unit : placed) {
    request.count(unit->checksum);
  }
}

}  // namespace ringmill::overlay
