// Fails each allocation of a workload in turn.

#ifndef UNIGRAD_TESTS_EMBEDDING_SWEEP_H_
#define UNIGRAD_TESTS_EMBEDDING_SWEEP_H_

#include "tests/embedding/workloads.h"

namespace ug::test {

// An allocator whose failures a test controls.
struct Allocator {
  // `skip` allocations succeed, and then `count` fail.
  void (*fail)(int64_t skip, int64_t count);
  int64_t (*num_failed)();
  // Any measure of what is allocated.
  int64_t (*in_use)();
};

// Whether memory comes back after the allocation that fails.
enum class Shortage { kBrief, kLasting };

// Runs a fresh program for which allocation `n` fails. The run must give RESOURCE_EXHAUSTED or get
// by without, and the next one on the same handles must be right. Sets `reached` to whether the
// program made that many allocations.
testing::AssertionResult SurvivesFailure(const Workload& workload, const char* path,
                                         const Allocator& allocator, int64_t n, Shortage shortage,
                                         double expected, bool& reached);

// The same for every n and both kinds of shortage, and nothing may leak. The cost is quadratic,
// so the later n are only sampled unless the tests that are disabled run too.
void ExpectSurvivesEachFailure(const Workload& workload, const Allocator& allocator);

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_EMBEDDING_SWEEP_H_
