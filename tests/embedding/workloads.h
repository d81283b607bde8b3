// Small programs that between them reach every part of the library. The tests run them while
// allocations fail, on many threads, across a fork, and in unusual modes of the process.

#ifndef UNIGRAD_TESTS_EMBEDDING_WORKLOADS_H_
#define UNIGRAD_TESTS_EMBEDDING_WORKLOADS_H_

#include <array>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "unigrad/unigrad.h"

namespace ug::test {

// A workload calls nothing but the C API, so every allocation that it makes is the library's.
struct Workload {
  // What lasts from one run to the next.
  struct Handles {
    UG_Context* eager = nullptr;
    std::array<UG_Function*, 4> functions{};
    UG_Context* graph = nullptr;
    UG_Session* session = nullptr;
    const char* path = nullptr;  // A file that it may write.
  };

  const char* name;
  // Makes the handles that are still null.
  void (*prepare)(Handles& handles, UG_Status* s);
  // Returns a number that depends on all that it computes. `c` is a scope over the eager context.
  double (*run)(const Handles& handles, UG_Context* c, UG_Status* s);
  int threads = 1;
  int devices = 1;
};

const std::vector<Workload>& Workloads();
const Workload& WorkloadNamed(const std::string& name);
inline void PrintTo(const Workload& workload, std::ostream* out) { *out << workload.name; }

// Owns the handles of one workload.
class Program {
 public:
  Program(const Workload& workload, const char* path) : workload_(workload) {
    handles_.path = path;
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void Prepare(UG_Status* s);
  // Prepares it first. Once that has succeeded, any number of threads may call this.
  double Run(UG_Status* s);

 private:
  const Workload& workload_;
  Workload::Handles handles_;
};

// What a fresh program gives when nothing is in its way.
double ResultOf(const Workload& workload, const char* path);

// Whether `check` returns true in a forked child, within a minute.
bool SucceedsInChild(const std::function<bool()>& check);

// A float32 tensor of distinct values in [-1, 1].
UG_Tensor* Wave(UG_Context* c, std::initializer_list<int64_t> dims, UG_Status* s);
// The sum of the squares of the elements.
double Digest(UG_Context* c, UG_Tensor* tensor, UG_Status* s);

}  // namespace ug::test

#define UG_TEST_EACH_WORKLOAD(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(::ug::test::Workloads()), \
                           ::testing::PrintToStringParamName())

#endif  // UNIGRAD_TESTS_EMBEDDING_WORKLOADS_H_
