#include "tests/harness/model.h"

#include <algorithm>

#include "unigrad/context.h"
#include "unigrad/function.h"
#include "unigrad/status.h"
#include "unigrad/tape.h"

namespace ug::harness {
namespace {

UG_AttrKind KindOf(const std::string& op, const Attribute& attribute) {
  if (attribute.kind != 0) return attribute.kind;
  const UG_OpInfo* info = UG_FindOpInfo(op.c_str());
  for (int i = 0; i < UG_OpInfoNumAttrs(info); ++i) {
    if (attribute.name == UG_OpInfoAttrName(info, i)) return UG_OpInfoAttrKind(info, i);
  }
  return UG_ATTR_INT;
}

UG_Code Set(UG_Op* op, UG_AttrKind kind, const Attribute& attribute, UG_Status* status) {
  const char* name = attribute.name.c_str();
  switch (kind) {
    case UG_ATTR_BOOL:
      return UG_SetAttrBool(op, name, attribute.number != 0, status);
    case UG_ATTR_FLOAT:
      return UG_SetAttrFloat(op, name, attribute.number, status);
    case UG_ATTR_STRING:
      return UG_SetAttrString(op, name, attribute.text.c_str(), status);
    case UG_ATTR_TYPE:
      return UG_SetAttrType(op, name, static_cast<UG_DataType>(attribute.number), status);
    case UG_ATTR_INT_LIST:
      return UG_SetAttrIntList(op, name, attribute.list.data(), attribute.list.size(), status);
    default:
      // The double nearest to INT64_MAX is just beyond it.
      return UG_SetAttrInt(
          op, name, attribute.number >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(attribute.number),
          status);
  }
}

void RunModel(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs, UG_Tensor** outputs,
              int32_t num_outputs, void* user, UG_Status* status) {
  const Tensors results = (*static_cast<Model*>(user))(ctx, {inputs, inputs + num_inputs}, status);
  if (results.size() > num_outputs) {
    UG_SetStatus(status, UG_INTERNAL, "the model has more results than its function");
  } else {
    std::ranges::copy(results, outputs);
  }
}

}  // namespace

void Deleter::operator()(UG_Context* ctx) const { UG_DeleteContext(ctx); }
void Deleter::operator()(UG_Function* function) const { UG_DeleteFunction(function); }
void Deleter::operator()(UG_LoadedModel* model) const { UG_DeleteLoadedModel(model); }
void Deleter::operator()(UG_TensorFile* file) const { UG_DeleteTensorFile(file); }
void Deleter::operator()(UG_Op* op) const { UG_DeleteOp(op); }
void Deleter::operator()(UG_Status* status) const { UG_DeleteStatus(status); }

Tensors Execute(UG_Context* ctx, const std::string& op, const Attributes& attributes,
                const Tensors& inputs, UG_Status* status) {
  const Owned<UG_Op> handle(UG_NewOp(op.c_str(), status));
  for (const Attribute& attribute : attributes) {
    Set(handle.get(), KindOf(op, attribute), attribute, status);
  }
  Tensors outputs(kMaxOutputs);
  const int count = UG_Execute(ctx, handle.get(), inputs.data(), inputs.size(), outputs.data(),
                               kMaxOutputs, status);
  outputs.resize(std::max(count, 0));
  return outputs;
}

Model OpModel(std::string op, Attributes attributes) {
  return [op = std::move(op), attributes = std::move(attributes)](
             UG_Context* ctx, const Tensors& inputs, UG_Status* status) {
    return Execute(ctx, op, attributes, inputs, status);
  };
}

Owned<UG_Function> NewFunction(const char* name, int num_outputs, Model model, UG_Status* status) {
  return Owned<UG_Function>(UG_NewFunction(
      name, RunModel, num_outputs, new Model(std::move(model)),
      [](void* user) { delete static_cast<Model*>(user); }, status));
}

Tensors Call(UG_Context* ctx, UG_Function* function, const Tensors& inputs, UG_Status* status) {
  Tensors outputs(std::max(UG_FunctionNumOutputs(function), 0));
  UG_Call(ctx, function, inputs.data(), inputs.size(), outputs.data(), outputs.size(), status);
  return outputs;
}

Model Transformed(Transform transform, Model model, int num_outputs,
                  std::vector<int32_t> arguments) {
  return [=, model = std::move(model), arguments = std::move(arguments)](
             UG_Context* ctx, const Tensors& inputs, UG_Status* status) {
    const Owned<UG_Function> plain(UG_NewFunctionWithImplementation(
        "model", "eager", RunModel, num_outputs, new Model(model),
        [](void* user) { delete static_cast<Model*>(user); }, status));
    const Owned<UG_Function> function(
        transform(plain.get(), arguments.data(), arguments.size(), status));
    return Call(ctx, function.get(), inputs, status);
  };
}

Model GradientOf(Model model, int num_inputs) {
  return [model = std::move(model), num_inputs](UG_Context* ctx, const Tensors& arguments,
                                                UG_Status* status) {
    const Tensors inputs(arguments.begin(), arguments.begin() + num_inputs);
    Tensors sources = inputs;
    std::erase(sources, nullptr);
    const Owned<UG_Context> tape(UG_NewTape(ctx, UG_TAPE_ZERO_GRADIENTS, status));
    for (UG_Tensor* source : sources) UG_Watch(tape.get(), source, status);
    const Tensors outputs = model(tape.get(), inputs, status);

    Tensors targets;
    Tensors seeds;
    for (size_t i = 0; i < outputs.size() && num_inputs + i < arguments.size(); ++i) {
      if (arguments[num_inputs + i] == nullptr) continue;
      targets.push_back(outputs[i]);
      seeds.push_back(arguments[num_inputs + i]);
    }
    Tensors gradients(sources.size());
    UG_Gradient(tape.get(), targets.data(), seeds.data(), targets.size(), sources.data(),
                sources.size(), gradients.data(), status);
    for (int i = 0; i < num_inputs; ++i) {
      if (inputs[i] == nullptr) gradients.insert(gradients.begin() + i, nullptr);
    }
    return gradients;
  };
}

}  // namespace ug::harness
