// The ways to run one model, which must all agree: eagerly, and traced knowing more or less of it.

#ifndef UNIGRAD_TESTS_HARNESS_MODES_H_
#define UNIGRAD_TESTS_HARNESS_MODES_H_

#include <string>

#include "tests/harness/model.h"

namespace ug::harness {

struct Mode {
  enum class Way { kEager, kFunction, kByHand };
  // What a trace by hand is not told of its parameters' shapes.
  enum class Hidden { kNothing, kFirstSize, kSizes, kRank };

  const char* name;
  Way way = Way::kByHand;
  Hidden hidden = Hidden::kNothing;
  // Inputs other than floats (axes, shapes, indices) are constants of the trace, not parameters.
  bool constant_indices = false;
};

inline constexpr Mode kEager{"eager", Mode::Way::kEager};
inline constexpr Mode kModes[] = {
    kEager,
    {"traced", Mode::Way::kFunction},
    {"known shapes, constant indices", Mode::Way::kByHand, Mode::Hidden::kNothing, true},
    {"unknown first size, constant indices", Mode::Way::kByHand, Mode::Hidden::kFirstSize, true},
    {"unknown sizes, constant indices", Mode::Way::kByHand, Mode::Hidden::kSizes, true},
    {"unknown sizes", Mode::Way::kByHand, Mode::Hidden::kSizes},
    {"unknown rank, constant indices", Mode::Way::kByHand, Mode::Hidden::kRank, true},
    {"unknown rank", Mode::Way::kByHand, Mode::Hidden::kRank},
};

// Whether an input is a parameter of the mode's trace, and not a constant in it.
bool IsParameter(const Mode& mode, const Array& input);
UG_Tensor* AddParameter(UG_Context* ctx, Mode::Hidden hidden, const Array& input,
                        UG_Status* status);
// `model` with the other inputs filled in. It refers to all three arguments.
Model OfParameters(const Mode& mode, const Model& model, const Arrays& inputs);

struct Outcome {
  UG_Code code = UG_OK;
  std::string message;
  Arrays results;
  bool shapes_inferred = true;  // Whether the trace knew every result's shape in full.
};

// Runs `model` in the eager context `eager`. A result that contradicts what the trace had inferred
// for it makes the outcome UG_INTERNAL.
Outcome Evaluate(UG_Context* eager, const Mode& mode, const Model& model, const Arrays& inputs);

}  // namespace ug::harness

#endif  // UNIGRAD_TESTS_HARNESS_MODES_H_
