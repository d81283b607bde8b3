// Models as C++ lambdas over the C API: one op, a UG_Function, and the gradient of another model.

#ifndef UNIGRAD_TESTS_HARNESS_MODEL_H_
#define UNIGRAD_TESTS_HARNESS_MODEL_H_

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "tests/harness/array.h"
#include "unigrad/files.h"
#include "unigrad/model.h"
#include "unigrad/op.h"

namespace ug::harness {

using Tensors = std::vector<UG_Tensor*>;

// Emits ops into `ctx`, whose scope owns the results. Inputs and results may be NULL.
using Model = std::function<Tensors(UG_Context* ctx, const Tensors& inputs, UG_Status* status)>;

struct Deleter {
  void operator()(UG_Context* ctx) const;
  void operator()(UG_Function* function) const;
  void operator()(UG_LoadedModel* model) const;
  void operator()(UG_Op* op) const;
  void operator()(UG_TensorFile* file) const;
  void operator()(UG_Status* status) const;
};
template <typename Handle>
using Owned = std::unique_ptr<Handle, Deleter>;

// The op's record decides what kind of attribute a number is: {"keep_dims", true}, {"axis", -1},
// {"alpha", 0.5}, {"DstT", UG_INT32}, {"padding", "SAME"}, {"strides", {1, 2, 2, 1}}.
struct Attribute {
  template <typename Number, typename = decltype(static_cast<double>(Number{}))>
  Attribute(std::string attribute, Number value)
      : name(std::move(attribute)), number(static_cast<double>(value)) {}
  Attribute(std::string attribute, std::string value)
      : name(std::move(attribute)), kind(UG_ATTR_STRING), text(std::move(value)) {}
  Attribute(std::string attribute, Sizes values)
      : name(std::move(attribute)), kind(UG_ATTR_INT_LIST), list(std::move(values)) {}
  Attribute(std::string attribute, std::initializer_list<int64_t> values)
      : Attribute(std::move(attribute), Sizes(values)) {}

  std::string name;
  UG_AttrKind kind = 0;  // 0 leaves it to the record.
  double number = 0;
  std::string text;
  Sizes list;
};
using Attributes = std::vector<Attribute>;

// The most results that Execute, and a model under Evaluate, may have.
inline constexpr int kMaxOutputs = 128;

// Runs an op by name. Empty on failure.
Tensors Execute(UG_Context* ctx, const std::string& op, const Attributes& attributes,
                const Tensors& inputs, UG_Status* status);
Model OpModel(std::string op, Attributes attributes);

// Results that the model leaves out at the end are NULL.
Owned<UG_Function> NewFunction(const char* name, int num_outputs, Model model, UG_Status* status);
// All NULL on failure.
Tensors Call(UG_Context* ctx, UG_Function* function, const Tensors& inputs, UG_Status* status);

// A model that takes the `num_inputs` inputs of `model` and then seeds for its leading outputs, and
// returns the gradient for each of those inputs, zeros where it is unconnected. An output whose
// seed is NULL is left out. Applied to its own result it gives the next order.
Model GradientOf(Model model, int num_inputs);

// One of the library's transforms, such as UG_NewVmap, of a model with `num_outputs` outputs. The
// model runs op by op in whatever context the transform gives it.
using Transform = UG_Function* (*)(UG_Function*, const int32_t*, int32_t, UG_Status*);
Model Transformed(Transform transform, Model model, int num_outputs,
                  std::vector<int32_t> arguments);

}  // namespace ug::harness

#endif  // UNIGRAD_TESTS_HARNESS_MODEL_H_
