// A memory barrier whose whole cost falls on the side that seldom runs.

#ifndef UNIGRAD_CORE_PLATFORM_BARRIER_H_
#define UNIGRAD_CORE_PLATFORM_BARRIER_H_

namespace ug {

// Acts as a full fence on every thread of the process, so those need only keep the compiler from
// reordering. Returns false if the system does not offer it.
bool FenceAllThreads();

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_BARRIER_H_
