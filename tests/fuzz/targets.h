// What is fuzzed. Each target takes any bytes, and drives the library through its public header.

#ifndef UNIGRAD_TESTS_FUZZ_TARGETS_H_
#define UNIGRAD_TESTS_FUZZ_TARGETS_H_

#include <string>
#include <vector>

#include "tests/harness/model.h"

namespace ug::fuzz {

using Texts = std::vector<std::string>;

struct Target {
  const char* name;
  // What the library did wrong with the input, or nothing. To refuse it is not wrong.
  std::string (*check)(const std::string& input);
  // Mostly valid inputs to start from.
  Texts (*seeds)();
};

extern const Target kCheckpoint;
extern const Target kEinsum;
extern const Target kGraph;
extern const Target kNpy;
extern const Target kNpz;
extern const Target kOnnx;
extern const Target kOps;
extern const Target kSafetensors;
extern const Target kSavedModel;
inline const Target* const kTargets[] = {&kEinsum,      &kGraph,      &kNpy,        &kNpz, &kOps,
                                         &kSafetensors, &kSavedModel, &kCheckpoint, &kOnnx};

// A status and an eager scope for one input, with little time and memory. The memory limit holds
// for the whole process while the trial lives.
class Trial {
 public:
  Trial();
  ~Trial();

  UG_Status* status() const { return status_.get(); }
  UG_Context* ctx() const { return scope_.get(); }

  // Whether the calls since the last time succeeded. Resets the status, and keeps its message as
  // the complaint if the library has admitted to a fault of its own.
  bool Succeeded();
  // Keeps the first complaint.
  void Complain(const std::string& what);
  const std::string& complaint() const { return complaint_; }

 private:
  harness::Owned<UG_Status> status_;
  harness::Owned<UG_Context> scope_;
  std::string complaint_;
};

// The contents of a file, by its path from the tests folder.
std::string TestFile(const std::string& path);

}  // namespace ug::fuzz

#endif  // UNIGRAD_TESTS_FUZZ_TARGETS_H_
