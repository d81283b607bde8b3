// Limits, counts and injected failures of the allocator. Any thread may call these.

#ifndef UNIGRAD_CORE_TENSOR_METERING_H_
#define UNIGRAD_CORE_TENSOR_METERING_H_

#include <cstddef>
#include <cstdint>

namespace ug {

// The bytes of the blocks that are allocated, each rounded up to its size class.
size_t MemoryInUse();

// Allocate throws where MemoryInUse would pass the limit. 0 stands for none.
void SetMemoryLimit(size_t bytes);
size_t MemoryLimit();

// Gives every idle block of every thread back to the system.
void ReleaseIdleMemory();

// Of the next calls of Allocate, `skip` go as usual and then `count` throw.
void FailAllocations(int64_t skip, int64_t count);
// How often Allocate has thrown.
int64_t NumFailedAllocations();

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_METERING_H_
