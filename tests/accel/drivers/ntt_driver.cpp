// Runs the ring kernels for ../ring_driver.py: ntt_driver KERNEL_SET [threads | leak | ROUNDING].
//
// A request is 64-bit words, as read_request names them, and then both operands' bytes. The reply
// is the result's bytes. Under valgrind the operands are marked undefined, so that memcheck reports
// any branch or address that depends on them. `leak` adds one, to show that it would.
// ROUNDING is up, down or zero. It also flushes subnormals, turns on what traps the processor has,
// and fails if a request changes the floating-point environment.
#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "isa/choice.hpp"
#include "rings/plan.hpp"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(address, size)
#define VALGRIND_MAKE_MEM_DEFINED(address, size)
#endif

namespace {

using namespace ringmill::rings;

void read_exactly(void* target, size_t size) {
  if (size > 0 && std::fread(target, 1, size, stdin) != size) {
    std::exit(EXIT_FAILURE);
  }
}

uint64_t word() {
  uint64_t value = 0;
  read_exactly(&value, sizeof value);
  return value;
}

// Starts at an odd address and ends with its allocation, so that the sanitizers see any access
// that assumes alignment or goes too far.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : bytes_(size + 1) {}
  std::byte* data() { return bytes_.data() + 1; }
  size_t size() const { return bytes_.size() - 1; }

 private:
  std::vector<std::byte> bytes_;
};

struct Request {
  std::vector<uint64_t> description;
  int operation;
  Batch batch;
  Buffer a;
  Buffer b;
  Buffer result;
};

Operand read_operand(Buffer& buffer) {
  buffer = Buffer(word());
  const IntegerType type{static_cast<unsigned char>(word()), word() != 0};
  return {buffer.data(), type, static_cast<std::ptrdiff_t>(word())};
}

void read_request(Request& request) {
  request.description.resize(word());
  std::generate(request.description.begin(), request.description.end(), word);
  request.operation = static_cast<int>(word());
  Batch& batch = request.batch;
  batch.terms = word();
  batch.a = read_operand(request.a);
  batch.b = read_operand(request.b);
  request.result = Buffer(word());
  batch.result = request.result.data();
  batch.result_bytes = word();
  const auto stride = [] { return static_cast<std::ptrdiff_t>(word()); };
  batch.result_part_stride = stride();
  for (uint64_t axes = word(); axes > 0; --axes) {
    batch.add_axis({static_cast<size_t>(word()), stride(), stride(), stride()});
  }
  for (Buffer* operand : {&request.a, &request.b}) {
    read_exactly(operand->data(), operand->size());
  }
}

void compute(const KernelSet& set, const Request& request, bool threads) {
  ringmill::Progress progress;
  const auto plan =
      make_plan(set, request.description.data(), request.description.size(), progress);
  const RowForms forms = plan->forms(request.operation);
  Batch batch = request.batch;
  batch.take_forms(forms);
  VALGRIND_MAKE_MEM_UNDEFINED(batch.a.data, request.a.size());
  if (forms.b.length > 1 || forms.a.length == 1) {  // otherwise b is the exponent of a shift
    VALGRIND_MAKE_MEM_UNDEFINED(batch.b.data, request.b.size());
  }
  const auto run = [&](size_t begin, size_t end) {
    ringmill::Progress own;
    plan->run(request.operation, batch, begin, end, own);
  };
  if (!threads) {
    run(0, batch.rows());
    return;
  }
  std::thread other(run, batch.rows() / 2, batch.rows());
  run(0, batch.rows() / 2);
  other.join();
}

#if defined(__x86_64__)
constexpr auto kControl = &std::fenv_t::__mxcsr;
constexpr unsigned kFlushToZero = 0x8040;
#elif defined(__aarch64__)
constexpr auto kControl = &std::fenv_t::__fpcr;
constexpr unsigned kFlushToZero = 1U << 24;
#else
constexpr auto kControl = &std::fenv_t::__cw;
constexpr unsigned kFlushToZero = 1U << 24;
#endif

void compute_in_mode(const KernelSet& set, const Request& request, int rounding) {
  std::fesetround(rounding);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  std::fenv_t before;
  std::fenv_t after;
  std::fegetenv(&before);
  before.*kControl |= kFlushToZero;
  std::fesetenv(&before);
  compute(set, request, false);
  std::fegetenv(&after);
  if (after.*kControl != before.*kControl || std::fetestexcept(FE_ALL_EXCEPT) != 0) {
    std::fputs("The floating-point environment has changed.\n", stderr);
    std::exit(EXIT_FAILURE);
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an abort fails the test
  const std::vector<std::string> arguments(argv, argv + argc);
  const auto& set = ringmill::isa::ring_kernels_of(arguments.at(1));
  const std::map<std::string, int> modes{
      {"up", FE_UPWARD}, {"down", FE_DOWNWARD}, {"zero", FE_TOWARDZERO}};
  while (std::ungetc(std::getchar(), stdin) != EOF) {
    Request request{};
    read_request(request);
    if (const auto mode = modes.find(arguments.back()); mode != modes.end()) {
      compute_in_mode(set, request, mode->second);
    } else {
      compute(set, request, arguments.back() == "threads");
    }
    if (arguments.back() == "leak" && *request.result.data() == std::byte{0}) {
      std::fflush(stdout);
    }
    VALGRIND_MAKE_MEM_DEFINED(request.result.data(), request.result.size());
    std::fwrite(request.result.data(), 1, request.result.size(), stdout);
    std::fflush(stdout);
  }
}
