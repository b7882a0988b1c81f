// ringmill_overlay.driver._packing. Its stub describes each name.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "checksum.hpp"
#include "descriptor_ring.hpp"
#include "hashes.hpp"
#include "kept_arrays.hpp"
#include "request.hpp"
#include "rows.hpp"
#include "words.hpp"

namespace ringmill::overlay {
namespace {

Checksum copy_words(py::array& to, const py::array& from) {
  const std::size_t words = words_in(from);
  require(words_in(to) == words, "the arrays differ in length");
  void* target = to.mutable_data();
  const ReleaseIfLong released(is_long(words));
  return copy_and_sum(target, from.data(), words);
}

py::bytes sealed(const Checksum& checksum) {
  Word words[Checksum::kWords];
  for (std::size_t i = 0; i < Checksum::kWords; ++i) {
    words[i] = checksum.sealed(i);
  }
  return {reinterpret_cast<const char*>(words), sizeof words};
}

py::object open_reply(const py::array& reply, const Checksum& of_payload) {
  constexpr std::size_t kFields = 3;
  require(words_in(reply) == of_payload.words + kFields + Checksum::kWords,
          "the checksum is not of this reply's payload");
  const auto* words = static_cast<const Word*>(reply.data());
  Word fields[kFields];
  Checksum checksum = copy_and_sum(fields, words, 1);
  checksum.append(of_payload);
  checksum.append(copy_and_sum(fields + 1, words + checksum.words, kFields - 1));
  for (std::size_t i = 0; i < Checksum::kWords; ++i) {
    if (words[checksum.words + i] != checksum.sealed(i)) {
      return py::none();
    }
  }
  return py::bytes(reinterpret_cast<const char*>(fields), sizeof fields);
}

void bind_request(py::module_& module) {
  py::class_<Request>(module, "Request")
      .def(py::init([](py::array& buffer, std::uint32_t address, std::size_t max_pieces) {
             const Place start{static_cast<Word*>(buffer.mutable_data()), address};
             return Request(Arena(start, words_in(buffer)), max_pieces);
           }),
           py::keep_alive<1, 2>())
      .def("clear", &Request::clear)
      .def("start",
           [](Request& request, std::string_view header) {
             request.clear();
             request.copy(header.data(), header.size() / sizeof(Word));
             request.seal();
           })
      .def("copy",
           [](Request& request, const py::array& from) {
             const std::size_t words = words_in(from);
             const ReleaseIfLong released(is_long(words));
             request.copy(from.data(), words);
           })
      .def("finish", [](Request& request) {
        request.seal();
        const auto& pieces = request.pieces();
        return py::array_t<std::uint32_t>({pieces.size(), std::size_t{2}}, &pieces[0].address);
      });
}

DescriptorRing ring_in(py::array& memory) {
  const std::size_t size = words_in(memory) / DescriptorRing::kDescriptorWords;
  require(size != 0 && size < 0x10000 && (size & (size - 1)) == 0,
          "a ring's descriptors must number a power of two below 2^16");
  return {static_cast<Word*>(memory.mutable_data()), size};
}

std::pair<unsigned, std::size_t> append_packet(DescriptorRing& ring, std::uint32_t reply_address,
                                               std::uint32_t reply_words, const py::array& rows) {
  static_assert(sizeof(Piece) == sizeof(Word));
  const std::size_t count = words_in(rows);
  require(rows.itemsize() == sizeof(std::uint32_t) && count != 0 && count < ring.size(),
          "a request needs at least one piece, and fewer than the ring has descriptors");
  const auto* pieces = static_cast<const Piece*>(rows.data());
  ring.append_packet({reply_address, reply_words}, pieces, count);
  std::size_t words = 0;
  for (std::size_t i = 0; i < count; ++i) {
    words += pieces[i].words;
  }
  return {ring.written(), words};
}

void bind_descriptor_ring(py::module_& module) {
  py::class_<DescriptorRing>(module, "DescriptorRing")
      .def(py::init(&ring_in), py::keep_alive<1, 2>())
      .def("clear", &DescriptorRing::clear)
      .def("append_packet", &append_packet);
}

void bind_rows(py::module_& module) {
  py::class_<KeptArrays>(module, "Store")
      .def(py::init<py::array, std::uint32_t>())
      .def("keep", &KeptArrays::keep)
      .def_property_readonly("words", [](KeptArrays& kept) { return kept.store().used(); })
      .def("take_changed", [](KeptArrays& kept) { return kept.store().take_changed(); })
      .def("make_room", [](KeptArrays& kept) { kept.store().make_room(); })
      .def("clear", [](KeptArrays& kept) { kept.store().clear(); });

  py::class_<Residents>(module, "Residents")
      .def(py::init<std::size_t>())
      .def("__len__", &Residents::size)
      .def("add", [](Residents& residents, const py::array& payload, std::uint32_t address) {
        const std::size_t words = words_in(payload);
        require(residents.unit_words() != 0 && words % residents.unit_words() == 0,
                "the payload is not whole units");
        const auto* from = static_cast<const Word*>(payload.data());
        const ReleaseIfLong released(is_long(words));
        return residents.add(from, address, words / residents.unit_words());
      });

  py::class_<Selection>(module, "Selection")
      .def_property_readonly("words", &Selection::words)
      .def("append_to", &Selection::append_to)
      .def("append_among", &Selection::append_among)
      .def("take", &Selection::take);

  py::class_<Rows, std::shared_ptr<Rows>>(module, "Rows")
      .def(py::init<const py::list&, std::size_t, std::uint64_t, unsigned, const py::object&,
                    const py::object&>())
      .def("at", [](std::shared_ptr<Rows> rows, const Converted<std::ptrdiff_t>& numbers,
                    std::size_t ways) { return Selection(std::move(rows), numbers, ways); });
}

}  // namespace

PYBIND11_MODULE(_packing, module) {
  py::class_<Checksum>(module, "Checksum").def("sealed", &sealed);
  module.def("copy_words", &copy_words);
  module.def("open_reply", &open_reply);
  bind_request(module);
  bind_descriptor_ring(module);
  bind_rows(module);
  bind_hashes(module);
}

}  // namespace ringmill::overlay
