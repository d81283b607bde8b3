// A few op calls as text, which a fuzzer can mutate and a person can read. A line is one call:
//
//   Tanh float32[2,3]
//   Sum keep_dims=true $0 int32[1](-1)
//   MaxPool ksize=[1,2,2,1] strides=[1,1,1,1] padding=SAME float64[1,3,3,2]
//
// Elements in parentheses repeat to fill the shape; without any, they are drawn. `$2` is the first
// result of line 2, and `$2:1` the second.

#ifndef UNIGRAD_TESTS_SUPPORT_PROGRAM_H_
#define UNIGRAD_TESTS_SUPPORT_PROGRAM_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/model.h"

namespace ug::test {

struct Program {
  struct Operand {
    int line = -1;  // The call that gives it, or -1 for one of `inputs`.
    int index = 0;
  };
  struct Call {
    std::string op;
    std::vector<std::pair<std::string, std::string>> attributes;
    std::vector<Operand> operands;
  };

  // From `inputs` to the results of all calls, but for the lists.
  harness::Model AsModel() const;
  // In text format, with a placeholder for each float input and a constant for each other.
  std::string AsGraphDef() const;

  std::vector<Call> calls;
  harness::Arrays inputs;
};

// Nothing if the text is malformed, or its inputs are large.
std::optional<Program> ParseProgram(const std::string& text);

// One of a call's attributes, with the kind that its value is written in.
harness::Attribute ToAttribute(const std::string& name, const std::string& value);

// A number as a program has it, to the last bit.
std::string Printed(double value);

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_PROGRAM_H_
