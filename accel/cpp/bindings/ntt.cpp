// ringmill._ntt_native. ringmill.rings explains bad input to the caller; the checks here only keep
// the kernels inside their arrays.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/array_batch.hpp"
#include "bindings/big_integers.hpp"
#include "bindings/call_cache.hpp"
#include "bindings/gil.hpp"
#include "bindings/integer_lists.hpp"
#include "bindings/kept_spectra.hpp"
#include "isa/choice.hpp"
#include "rings/plan.hpp"
#include "rings/primes.hpp"

namespace ringmill::bindings::ntt {
namespace {

using namespace rings;

size_t run(const Plan& plan, int operation, const py::array& a, const py::array& b,
           py::array result, bool summed, size_t begin, size_t end, KeptSpectra* of_a,
           KeptSpectra* of_b) {
  Batch batch = batch_of(a, b, result, plan.forms(operation), summed);
  batch.a.kept = of_a;
  batch.b.kept = of_b;
  require(begin <= end && end <= batch.rows(), "there are no such rows");
  call_cache().note_other_use();
  ReleaseIfLong release(coefficients_in(batch, end - begin) >= kLongWork);
  return plan.run(operation, batch, begin, end, release);
}

std::unique_ptr<Plan> plan_of(const std::string& set, const std::vector<uint64_t>& description,
                              bool has_tables) {
  // Its first call takes a lock, which a fork must not find taken, so it needs the GIL.
  const KernelSet& kernels = isa::ring_kernels_of(set);
  ReleaseIfLong release(has_tables);
  return make_plan(kernels, description.data(), description.size(), release);
}

uint64_t smallest_root(uint64_t q, uint64_t order) {
  const ReleaseIfLong release(order >> kMaxLayers > 1);  // the search is linear in the order
  return smallest_primitive_root(q, order);
}

void define(py::module_& module) {
  // pybind11 releases the GIL in its first use of numpy, in a way that the exit could abort.
  py::dtype::of<std::int64_t>();
  module.def("watch_stop_flag", &watch_stop_flag);
  py::class_<Plan>(module, "Plan")
      .def(py::init(&plan_of))
      .def_property_readonly("nbytes", &Plan::table_bytes)
      .def("run", &run);
  define_call_cache(module);
  define_kept_spectra(module);
  module.def("read_lists", &read_lists);
  module.def("words_of_integers", &words_of_integers);
  module.def("integers_of_digits", &integers_of_digits);
  module.def("is_prime", &is_prime);
  module.def("smallest_primitive_root", &smallest_root);
}

}  // namespace
}  // namespace ringmill::bindings::ntt

PYBIND11_MODULE(_ntt_native, module) { ringmill::bindings::ntt::define(module); }
