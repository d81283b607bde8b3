// A conformance case, and the kinds that there are. Each kind is read in a file of its own.

#ifndef UNIGRAD_TESTS_CONFORMANCE_CASE_H_
#define UNIGRAD_TESTS_CONFORMANCE_CASE_H_

#include <functional>
#include <string>
#include <vector>

#include "tests/harness/modes.h"

namespace ug::conformance {

struct Case {
  std::string id;
  std::string op;  // Empty unless the case is about one op.
  // Runs the case in an eager context. Returns what is wrong with the results, or nothing.
  std::function<std::string(UG_Context* eager)> check;
  // Whether its own answer is wrong, and it is held to the right one. It is counted apart.
  bool corrected = false;
};

// Each appends the cases of its kind in `folder`, and throws for a file that it cannot read.
void AddOpCases(const std::string& folder, std::vector<Case>& cases);
void AddEdgeCases(const std::string& folder, std::vector<Case>& cases);
void AddGraphCases(const std::string& folder, std::vector<Case>& cases);
void AddModelCases(const std::string& folder, std::vector<Case>& cases);
void AddOnnxNodeCases(const std::string& folder, std::vector<Case>& cases);

// What is wrong with the leading results of `outcome`, with `what` in front, or nothing. Where an
// expected array is absent, the result must be absent too or all zeros.
std::string Compare(const std::string& what, const harness::Outcome& outcome,
                    const harness::Arrays& expected, double tolerance);

// What `check` says in the first mode in which it finds something wrong. Where "mlir" is the
// default tracing implementation, the modes are its own: with the `inputs` that are not floats as
// constants, and if there are any, as parameters.
std::string InEachMode(const harness::Arrays& inputs,
                       const std::function<std::string(const harness::Mode&)>& check);

}  // namespace ug::conformance

#endif  // UNIGRAD_TESTS_CONFORMANCE_CASE_H_
