// How many CPUs the process may use, and what they can do.

#ifndef UNIGRAD_CORE_PLATFORM_CPUS_H_
#define UNIGRAD_CORE_PLATFORM_CPUS_H_

#include <optional>
#include <string>

namespace ug {

// Those that the calling thread may run on.
int CpusInAffinityMask();

// The CPUs' worth of time that the process's control group allows, or one above it if that allows
// less, rounded up. Nothing if there is no quota. The system's files are looked for under `root`.
std::optional<int> CpuQuota(const std::string& root = "");

// The lesser of the two.
int AvailableCpus();

// The extensions of the instruction set that the CPUs have, in the words of the system.
std::string ProcessorFeatures();

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_CPUS_H_
