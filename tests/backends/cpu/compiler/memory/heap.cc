#include "tests/backends/cpu/compiler/memory/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace ug::test {

std::atomic<int64_t> allocations = 0, bytes_ever_mapped = 0, system_memory = INT64_MAX;
static std::atomic<int64_t> bytes_unmapped = 0;

int64_t HeapBytes() {
  return mallinfo2().uordblks + mallinfo2().hblkhd + bytes_ever_mapped - bytes_unmapped;
}

}  // namespace ug::test

using ug::test::allocations;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

[[gnu::visibility("default")]] void* malloc(size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}

[[gnu::visibility("default")]] int posix_memalign(void** block, size_t alignment,
                                                  size_t bytes) noexcept {
  ++allocations;
  *block = __libc_memalign(alignment, bytes);
  return *block != nullptr ? 0 : ENOMEM;
}

[[gnu::visibility("default")]] void* mmap(void* address, size_t bytes, int protection, int flags,
                                          int file, off_t offset) noexcept {
  const int64_t most = ug::test::system_memory;
  if (most != INT64_MAX && ug::test::HeapBytes() + static_cast<int64_t>(bytes) > most) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  ++allocations;
  ug::test::bytes_ever_mapped += bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
}

[[gnu::visibility("default")]] int munmap(void* address, size_t bytes) noexcept {
  ug::test::bytes_unmapped += bytes;
  return static_cast<int>(syscall(SYS_munmap, address, bytes));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
