#include "unigrad/extend.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "c_api/custom_op.h"
#include "core/context/registry.h"
#include "core/transforms/forward/custom_tangents.h"
#include "core/transforms/reverse/custom_gradient.h"

struct UG_OpDefinition {
  ug::OpDef def;
  ug::c::OpCallbacks callbacks;
};
UG_TRACK_HANDLES(UG_OpDefinition);

namespace ug::c {
namespace {

constexpr int kMostTensors = 1 << 16;

Status CheckIdentifier(const char* function, const char* name) {
  UG_RETURN_IF_ERROR(NotNull(function, {{"name", name}}));
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (absl::ascii_isalpha(name[0]) && std::ranges::all_of(std::string_view(name), allowed)) {
    return OkStatus();
  }
  return InvalidArgument(function, ": the name '", name,
                         "' is not a letter followed by letters, digits and underscores");
}

UG_Code Change(const char* function, UG_OpDefinition* definition, UG_Status* status,
               absl::FunctionRef<Status()> change) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull(function, {{"definition", definition}}));
    return change();
  });
}

// `describe` gives the kind and the default.
UG_Code Declare(const char* function, UG_OpDefinition* definition, const char* name,
                UG_Status* status, absl::FunctionRef<StatusOr<AttrDef>()> describe) {
  return Change(function, definition, status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckIdentifier(function, name));
    std::vector<AttrDef>& attrs = definition->def.attrs;
    if (std::ranges::count(attrs, name, &AttrDef::name) > 0) {
      return absl::AlreadyExistsError(
          Message(function, ": ", definition->def.name, " has an attribute '", name, "' already"));
    }
    UG_ASSIGN_OR_RETURN(AttrDef attr, describe());
    attr.name = name;
    attrs.push_back(std::move(attr));
    return OkStatus();
  });
}

StatusOr<AttrDef> WithDefault(const Attr& value) {
  return AttrDef{.kind = value.kind(), .default_value = value};
}

}  // namespace

extern "C" {

UG_Function* UG_WithCustomGradient(UG_Function* forward, UG_Function* backward, UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(
        NotNull("UG_WithCustomGradient", {{"forward", forward}, {"backward", backward}}));
    return HandOver(WithCustomGradient(Ref<const Function>(Unwrap(forward)),
                                       Ref<const Function>(Unwrap(backward)))
                        .Leak());
  });
}

UG_Function* UG_WithCustomJvp(UG_Function* forward, UG_Function* rule, UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(NotNull("UG_WithCustomJvp", {{"forward", forward}, {"rule", rule}}));
    Ref<const Function> plain(Unwrap(forward));
    const int count = plain->num_outputs();
    if (count == Function::kVariadic) {
      return InvalidArgument("UG_WithCustomJvp: '", plain->name(), "' is variadic; its model can ",
                             "call UG_SetResultsJvp");
    }
    Ref<const Function> backward = BackwardFor(Ref<const Function>(Unwrap(rule)), count);
    return HandOver(WithCustomGradient(std::move(plain), std::move(backward)).Leak());
  });
}

UG_OpDefinition* UG_NewOpDefinition(const char* name, int32_t num_inputs, int32_t num_outputs,
                                    void* user, void (*destroy)(void*), UG_Status* status) {
  UserPointer pointer(user, destroy);
  return GuardNew<UG_OpDefinition>(status, [&]() -> StatusOr<UG_OpDefinition*> {
    UG_RETURN_IF_ERROR(CheckIdentifier("UG_NewOpDefinition", name));
    if (num_inputs < -1 || num_outputs < -1 || std::max(num_inputs, num_outputs) > kMostTensors) {
      return InvalidArgument("UG_NewOpDefinition: ", name, " cannot have ", num_inputs,
                             " inputs and ", num_outputs, " outputs");
    }
    OpDef def{.name = name, .custom = true};
    if (num_inputs < 0) def.inputs.push_back({.name = "inputs", .dtypes = kDense, .list = true});
    for (int i = 0; i < num_inputs; ++i) {
      def.inputs.push_back({.name = Message("input", i), .dtypes = kDense});
    }
    if (num_outputs < 0) def.outputs.push_back({.name = "outputs", .list = true});
    for (int i = 0; i < num_outputs; ++i) def.outputs.push_back({.name = Message("output", i)});
    return new UG_OpDefinition{std::move(def), {Share(std::move(pointer))}};
  });
}

void UG_DeleteOpDefinition(UG_OpDefinition* definition) { Delete(__func__, definition); }

UG_Code UG_RegisterOp(const UG_OpDefinition* definition, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_RegisterOp", {{"definition", definition}}));
    const OpCallbacks& callbacks = definition->callbacks;
    if (callbacks.shape_rule == nullptr || callbacks.kernel == nullptr) {
      return InvalidArgument("UG_RegisterOp: ", definition->def.name, " has no ",
                             callbacks.kernel == nullptr ? "kernel" : "shape rule");
    }
    OpDef def = definition->def;
    AttachCallbacks(callbacks, def);
    return RegisterOp(std::move(def)).status();
  });
}

UG_Code UG_SetOpSummary(UG_OpDefinition* definition, const char* summary, UG_Status* status) {
  return Change("UG_SetOpSummary", definition, status, [&] {
    if (summary != nullptr) definition->def.summary = summary;
    return NotNull("UG_SetOpSummary", {{"summary", summary}});
  });
}

UG_Code UG_SetOpStateful(UG_OpDefinition* definition, int32_t stateful, UG_Status* status) {
  return Change("UG_SetOpStateful", definition, status, [&] {
    definition->def.stateful = stateful != 0;
    return OkStatus();
  });
}

UG_Code UG_SetOpStacked(UG_OpDefinition* definition, int32_t stacked, UG_Status* status) {
  return Change("UG_SetOpStacked", definition, status, [&] {
    // Batching only asks whether an input is stacked, and not for the rank of one problem.
    definition->def.core_ranks.assign(stacked != 0 ? definition->def.inputs.size() : 0, 0);
    return OkStatus();
  });
}

UG_Code UG_SetShapeRule(UG_OpDefinition* definition, UG_ShapeRule rule, UG_Status* status) {
  return Change("UG_SetShapeRule", definition, status, [&] {
    if (rule != nullptr) definition->callbacks.shape_rule = rule;
    return NotNull("UG_SetShapeRule", {{"rule", reinterpret_cast<void*>(rule)}});
  });
}

UG_Code UG_SetKernel(UG_OpDefinition* definition, UG_Kernel kernel, UG_Status* status) {
  return Change("UG_SetKernel", definition, status, [&] {
    if (kernel != nullptr) definition->callbacks.kernel = kernel;
    return NotNull("UG_SetKernel", {{"kernel", reinterpret_cast<void*>(kernel)}});
  });
}

UG_Code UG_SetGradientRule(UG_OpDefinition* definition, UG_GradientRule rule_or_null,
                           UG_Status* status) {
  return Change("UG_SetGradientRule", definition, status, [&] {
    definition->callbacks.gradient_rule = rule_or_null;
    definition->def.not_differentiable = rule_or_null == nullptr;
    return OkStatus();
  });
}

UG_Code UG_DeclareAttrBool(UG_OpDefinition* definition, const char* name, int32_t value,
                           UG_Status* status) {
  return Declare("UG_DeclareAttrBool", definition, name, status,
                 [&] { return WithDefault(value != 0); });
}

UG_Code UG_DeclareAttrInt(UG_OpDefinition* definition, const char* name, int64_t value,
                          UG_Status* status) {
  return Declare("UG_DeclareAttrInt", definition, name, status, [&] { return WithDefault(value); });
}

UG_Code UG_DeclareAttrFloat(UG_OpDefinition* definition, const char* name, double value,
                            UG_Status* status) {
  return Declare("UG_DeclareAttrFloat", definition, name, status,
                 [&] { return WithDefault(value); });
}

UG_Code UG_DeclareAttrString(UG_OpDefinition* definition, const char* name, const char* value,
                             UG_Status* status) {
  return Declare("UG_DeclareAttrString", definition, name, status, [&]() -> StatusOr<AttrDef> {
    UG_RETURN_IF_ERROR(NotNull("UG_DeclareAttrString", {{"value", value}}));
    return WithDefault(value);
  });
}

UG_Code UG_DeclareAttrType(UG_OpDefinition* definition, const char* name, UG_DataType value,
                           UG_Status* status) {
  return Declare("UG_DeclareAttrType", definition, name, status, [&]() -> StatusOr<AttrDef> {
    UG_ASSIGN_OR_RETURN(const DType dtype, ReadDType("UG_DeclareAttrType", value, kAnyDType));
    return WithDefault(dtype);
  });
}

UG_Code UG_DeclareAttrIntList(UG_OpDefinition* definition, const char* name, const int64_t* values,
                              int32_t count, UG_Status* status) {
  return Declare("UG_DeclareAttrIntList", definition, name, status, [&]() -> StatusOr<AttrDef> {
    UG_RETURN_IF_ERROR(CheckArray("UG_DeclareAttrIntList", "values", values, count));
    return WithDefault(Dims(values, values + count));
  });
}

UG_Code UG_DeclareRequiredAttr(UG_OpDefinition* definition, const char* name, UG_AttrKind kind,
                               UG_Status* status) {
  return Declare("UG_DeclareRequiredAttr", definition, name, status, [&]() -> StatusOr<AttrDef> {
    if (kind >= UG_ATTR_BOOL && kind <= UG_ATTR_INT_LIST)
      return AttrDef{.kind = static_cast<AttrKind>(kind)};
    return InvalidArgument("UG_DeclareRequiredAttr: a custom op has no attributes of kind ", kind);
  });
}

}  // extern "C"
}  // namespace ug::c
