// What the library takes from the system. This program counts by standing in for the C library's
// allocator, so it is a program of its own, and is left out of sanitizer builds.

#ifndef UNIGRAD_TESTS_BACKENDS_CPU_COMPILER_MEMORY_HEAP_H_
#define UNIGRAD_TESTS_BACKENDS_CPU_COMPILER_MEMORY_HEAP_H_

#include <atomic>
#include <cstdint>

namespace ug::test {

extern std::atomic<int64_t> allocations;
extern std::atomic<int64_t> bytes_ever_mapped;
// mmap fails where HeapBytes would pass this.
extern std::atomic<int64_t> system_memory;

// Those that are in use, or idle in the library.
int64_t HeapBytes();

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_BACKENDS_CPU_COMPILER_MEMORY_HEAP_H_
