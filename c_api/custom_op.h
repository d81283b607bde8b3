// Turns a user's C callbacks into the hooks of an op's record.

#ifndef UNIGRAD_C_API_CUSTOM_OP_H_
#define UNIGRAD_C_API_CUSTOM_OP_H_

#include <vector>

#include "c_api/callback.h"
#include "unigrad/extend.h"

struct UG_Inference {
  const ug::Inference& inference;
  std::vector<ug::TensorSpec> outputs;  // Of an invalid dtype until the rule describes them.
};

namespace ug::c {

struct OpCallbacks {
  Shared<UserPointer> user;
  UG_ShapeRule shape_rule = nullptr;
  UG_Kernel kernel = nullptr;
  UG_GradientRule gradient_rule = nullptr;
};

// Sets `infer` and `evaluate`, and `gradient` if there is a rule.
void AttachCallbacks(const OpCallbacks& callbacks, OpDef& def);

}  // namespace ug::c

#endif  // UNIGRAD_C_API_CUSTOM_OP_H_
