// Recorded ring calls by their signatures. ringmill/rings/_calls.py says what it is for.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "bindings/c_interface.hpp"
#include "bindings/call_signature.hpp"
#include "bindings/recorded_call.hpp"

namespace ringmill::bindings {

// The GIL guards it.
class CallCache {
 public:
  // Each of `runs` is a plan with the a, b and result that it was given: views of the first
  // operand, of the last, and of `result`. Does nothing if the call could not be repeated.
  // `touch(plan)` marks a plan as just used, or raises KeyError if it is not cached. It is None for
  // plans without tables.
  void record(const py::tuple& operands, const py::tuple& settings, const py::object& out,
              const py::array& result, const Step& step, const py::list& runs,
              const py::object& touch) {
    const CallSignature signature(PySequence_Fast_ITEMS(settings.ptr()), settings.size(),
                                  operands.ptr(), out.ptr());
    if (!signature.valid()) {
      return;
    }
    require(out.is_none() ? (result.flags() & py::array::c_style) != 0 : out.is(result),
            "the result is not what a repeat would write to");
    auto entry = std::make_shared<Entry>(
        Entry{signature, signature.borrowed_objects(), touch, RecordedCall(result, step)});
    const std::array<py::array, 3> wholes{py::reinterpret_borrow<py::array>(signature.first()),
                                          py::reinterpret_borrow<py::array>(signature.last()),
                                          result};
    for (const py::handle item : runs) {
      const auto run = item.cast<py::tuple>();
      if (!entry->call.add_run(run[0], {run[1], run[2], run[3]}, wholes)) {
        return;
      }
    }
    if (runs_ + runs.size() > kMostRuns) {
      clear();
    }
    const size_t slot = slot_of(signature);
    if (!slots_[slot] && !runs.empty() && touch_plans(*entry)) {
      runs_ += runs.size();
      slots_[slot] = std::move(entry);
    }
  }

  // Returns null if no such call has been recorded.
  py::object repeat(PyObject* operands, PyObject* out, PyObject* const* settings, size_t count) {
    const CallSignature signature(settings, count, operands, out);
    if (!signature.valid()) {
      return {};
    }
    // A copy, because another thread may clear the cache during a long call.
    const std::shared_ptr<const Entry> entry = slots_[slot_of(signature)];
    if (!entry || (entry.get() != last_used_ && !touch_plans(*entry))) {
      return {};
    }
    last_used_ = entry.get();
    return entry->call.repeat(signature.first(), signature.last(), out == Py_None ? nullptr : out);
  }

  // A plan has been used by some other way, so the next repeat must mark its own again.
  void note_other_use() { last_used_ = nullptr; }

  void clear() {
    last_used_ = nullptr;
    if (std::exchange(runs_, 0) > 0) {
      std::exchange(slots_, {});  // what this frees may run Python code, which finds it empty
    }
  }

 private:
  static constexpr int kSlotBits = 10;
  static constexpr size_t kSlots = size_t{1} << kSlotBits;
  static constexpr size_t kMostRuns = kSlots / 2;  // of about 2 KiB each

  struct Entry {
    CallSignature signature;
    py::tuple borrowed_by_signature;
    py::object touch;
    RecordedCall call;
  };

  // The slot that has this signature, or else the empty one where it belongs.
  size_t slot_of(const CallSignature& signature) const {
    size_t slot = signature.hash() >> (64 - kSlotBits);
    while (slots_[slot] && !(slots_[slot]->signature == signature)) {
      slot = (slot + 1) % kSlots;
    }
    return slot;
  }

  static bool touch_plans(const Entry& entry) {
    const auto& plans = entry.call.plans();
    return entry.touch.is_none() ||
           std::all_of(plans.begin(), plans.end(), [&](const py::object& plan) {
             if (py::reinterpret_steal<py::object>(
                     PyObject_CallOneArg(entry.touch.ptr(), plan.ptr()))) {
               return true;
             }
             if (PyErr_ExceptionMatches(PyExc_KeyError) == 0) {
               throw py::error_already_set();
             }
             PyErr_Clear();
             return false;
           });
  }

  size_t runs_ = 0;
  const Entry* last_used_ = nullptr;  // whose plans are still the latest to be used
  std::array<std::shared_ptr<const Entry>, kSlots> slots_;
};

// Never destroyed, since Python is gone by then.
inline CallCache& call_cache() {
  static auto* const cache = new CallCache;
  return *cache;
}

// The method Ring._apply(name, operands, out, *settings). It repeats a recorded call, and passes
// any other to Ring._compute. A frame of Python, or pybind11's dispatch, would take as long again.
inline PyObject* repeat_or_compute(PyObject* ring, PyObject* const* arguments, py::ssize_t count) {
  static PyObject* const layout_name = PyUnicode_InternFromString("_layout");
  static PyObject* const compute_name = PyUnicode_InternFromString("_compute");
  std::array<PyObject*, 7> all{ring};
  PyObject* const repeated = for_python([&] {
    require(count >= 3 && static_cast<size_t>(count) < all.size(), "_apply takes 3 to 6 arguments");
    std::copy_n(arguments, count, &all[1]);
    const py::object layout = owned(PyObject_GetAttr(ring, layout_name));
    all[2] = arguments[0];
    all[3] = layout.ptr();
    return call_cache().repeat(arguments[1], arguments[2], &all[2], count - 1);
  });
  if (repeated != nullptr || PyErr_Occurred() != nullptr) {
    return repeated;
  }
  std::copy_n(arguments, count, &all[1]);
  return PyObject_VectorcallMethod(compute_name, all.data(), count + 1, nullptr);
}

inline void define_call_cache(py::module_& module) {
  module.def("record_call",
             [](const py::tuple& operands, const py::tuple& settings, const py::object& out,
                const py::array& result, int operation, bool summed, bool works_in_place,
                const py::list& runs, const py::object& touch) {
               call_cache().record(operands, settings, out, result,
                                   {operation, summed, works_in_place}, runs, touch);
             });
  module.def("set_prepared_type", [](const py::type& type) {
    prepared_type = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());
  });
  module.def("forget_calls", [] { call_cache().clear(); });
  static PyMethodDef method{
      "_apply", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(&repeat_or_compute)),
      METH_FASTCALL, nullptr};
  module.attr("repeat_or_compute") =
      py::reinterpret_steal<py::object>(PyDescr_NewMethod(&PyBaseObject_Type, &method));
}

}  // namespace ringmill::bindings
