// Memory that starts on a cache line, and is not cleared.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace ringmill::rings {

class AlignedBytes {
 public:
  AlignedBytes() = default;
  // Aligning by hand is several times quicker than the allocator's way. A spare line at the end
  // lets a kernel read a little past its table.
  explicit AlignedBytes(std::uint64_t size) : size_(size) {
    if (size > PTRDIFF_MAX - 2 * kLine) {
      throw std::bad_alloc();
    }
    block_.reset(new std::byte[size_ + 2 * kLine]);  // NOLINT(modernize-make-unique): it clears
    if (size >= 2 * kHugePage) {
      // Faulting small pages in would take a long transform a third of its time. It is only a hint.
      const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(data())) % kHugePage;
      madvise(data() + skipped, (size_ - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
    }
  }

  std::byte* data() const {
    return block_.get() + (0 - reinterpret_cast<std::uintptr_t>(block_.get())) % kLine;
  }
  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kLine = 64;
  static constexpr std::size_t kHugePage = 2 << 20;

  std::size_t size_ = 0;
  std::unique_ptr<std::byte[]> block_;
};

// The working memory of one call. That of a short call is on the stack, since allocating it would
// take a tenth of the call's time.
class Scratch {
 public:
  explicit Scratch(std::uint64_t size)
      : heap_(size > kStackBytes ? AlignedBytes(size) : AlignedBytes()) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::byte* data() { return heap_.size() > 0 ? heap_.data() : stack_; }

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t kStackBytes = 0;  // so that the sanitizer knows where it ends
#else
  static constexpr std::size_t kStackBytes = 8192;
#endif

  AlignedBytes heap_;
  alignas(64) std::byte stack_[kStackBytes + 64];
};

}  // namespace ringmill::rings
