#include "unigrad/op.h"

#include <algorithm>
#include <cmath>

#include "absl/functional/function_ref.h"
#include "c_api/checks.h"
#include "c_api/handles.h"
#include "core/context/inference.h"
#include "core/context/registry.h"
#include "core/graph/graph.h"
#include "core/graph/names.h"

namespace ug::c {
namespace {

// The kind of `name` if it is an attribute that the inputs determine; otherwise kUnset.
AttrKind InferredKind(const OpDef& def, std::string_view name) {
  if (name.empty() || std::ranges::count(def.attrs, name, &AttrDef::name) > 0) {
    return AttrKind::kUnset;
  }
  for (const InputDef& input : def.inputs) {
    if (input.type_attr == name) return AttrKind::kType;
    if (input.count_attr == name) return AttrKind::kInt;
  }
  return AttrKind::kUnset;
}

Status CheckKind(const Op& op, const char* name, AttrKind declared, AttrKind used) {
  if (declared == used) return OkStatus();
  return op.Error("attribute '", name, "' is ", NameOf(declared), ", not ", NameOf(used));
}

UG_Code SetAttr(const char* function, UG_Op* op, const char* name, UG_Status* status,
                absl::FunctionRef<StatusOr<Attr>()> make) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull(function, {{"op", op}, {"name", name}}));
    UG_ASSIGN_OR_RETURN(Attr value, make());
    const AttrKind inferred = InferredKind(op->op.def(), name);
    if (inferred == AttrKind::kUnset) return op->op.SetChecked(name, std::move(value));
    UG_RETURN_IF_ERROR(CheckKind(op->op, name, inferred, value.kind()));
    std::erase_if(op->stated, [&](const UG_Op::Stated& stated) { return stated.name == name; });
    op->stated.push_back({name, std::move(value)});
    return OkStatus();
  });
}

Status CheckStated(const UG_Op& handle, Inputs inputs) {
  const OpDef& def = handle.op.def();
  const int count = static_cast<int>(inputs.size());
  const int listed = count + 1 - static_cast<int>(def.inputs.size());
  if (def.list_input < 0 ? listed != 1 : listed < 1) return OkStatus();  // The op reports it.
  for (const UG_Op::Stated& stated : handle.stated) {
    for (int i = 0; i < count; ++i) {
      const InputDef& input = def.InputFor(i, count);
      if (input.count_attr == stated.name && stated.value.Int() != listed) {
        return handle.op.Error(stated.name, " is ", stated.value.Int(), ", but there are ", listed);
      }
      if (const DType dtype = stated.value.Type();
          input.type_attr == stated.name && dtype != inputs[i]->dtype()) {
        return handle.op.Error(stated.name, " is ", dtype, ", but ", input.name, " is ",
                               inputs[i]->dtype());
      }
    }
  }
  return OkStatus();
}

// Null on failure.
const Attr* FindAttr(const char* function, const UG_Op* handle, const char* name, AttrKind kind,
                     UG_Status* status) {
  return GuardNew<const Attr>(status, [&]() -> StatusOr<const Attr*> {
    UG_RETURN_IF_ERROR(NotNull(function, {{"op", handle}, {"name", name}}));
    const Op& op = handle->op;
    for (int i = 0; i < op.def().attrs.size(); ++i) {
      const AttrDef& attr = op.def().attrs[i];
      if (attr.name != name) continue;
      UG_RETURN_IF_ERROR(CheckKind(op, name, attr.kind, kind));
      if (op.attr_at(i).kind() != kind) return op.Error("attribute '", name, "' is not set");
      return &op.attr_at(i);
    }
    const AttrKind inferred = InferredKind(op.def(), name);
    if (inferred == AttrKind::kUnset) return op.Error("no attribute '", name, "'");
    UG_RETURN_IF_ERROR(CheckKind(op, name, inferred, kind));
    for (const UG_Op::Stated& stated : handle->stated) {
      if (stated.name == name) return &stated.value;
    }
    return op.Error("attribute '", name, "' is not set; it follows from the inputs");
  });
}

}  // namespace

extern "C" {

UG_Op* UG_NewOp(const char* type, UG_Status* status) {
  return GuardNew<UG_Op>(status, [&]() -> StatusOr<UG_Op*> {
    UG_RETURN_IF_ERROR(NotNull("UG_NewOp", {{"type", type}}));
    const OpDef* def = type[0] != '_' ? FindOp(type) : nullptr;
    if (def == nullptr)
      return absl::NotFoundError(Message("UG_NewOp: no op is named '", type, "'"));
    return new UG_Op{Op(*def)};
  });
}

void UG_DeleteOp(UG_Op* op) { Delete(__func__, op); }

UG_Code UG_SetAttrBool(UG_Op* op, const char* name, int32_t value, UG_Status* status) {
  return SetAttr("UG_SetAttrBool", op, name, status, [&] { return Attr(value != 0); });
}

UG_Code UG_SetAttrInt(UG_Op* op, const char* name, int64_t value, UG_Status* status) {
  return SetAttr("UG_SetAttrInt", op, name, status, [&] { return Attr(value); });
}

UG_Code UG_SetAttrFloat(UG_Op* op, const char* name, double value, UG_Status* status) {
  return SetAttr("UG_SetAttrFloat", op, name, status, [&] { return Attr(value); });
}

UG_Code UG_SetAttrString(UG_Op* op, const char* name, const char* value, UG_Status* status) {
  return SetAttr("UG_SetAttrString", op, name, status, [&]() -> StatusOr<Attr> {
    UG_RETURN_IF_ERROR(NotNull("UG_SetAttrString", {{"value", value}}));
    return Attr(value);
  });
}

UG_Code UG_SetAttrType(UG_Op* op, const char* name, UG_DataType value, UG_Status* status) {
  return SetAttr("UG_SetAttrType", op, name, status,
                 [&] { return Attr(static_cast<DType>(value)); });
}

UG_Code UG_SetAttrIntList(UG_Op* op, const char* name, const int64_t* values, int32_t count,
                          UG_Status* status) {
  return SetAttr("UG_SetAttrIntList", op, name, status, [&]() -> StatusOr<Attr> {
    UG_RETURN_IF_ERROR(CheckArray("UG_SetAttrIntList", "values", values, count));
    return Attr(Dims(values, values + count));
  });
}

UG_Code UG_SetAttrTensor(UG_Op* op, const char* name, const UG_Tensor* value, UG_Status* status) {
  return SetAttr("UG_SetAttrTensor", op, name, status, [&]() -> StatusOr<Attr> {
    UG_RETURN_IF_ERROR(NotNull("UG_SetAttrTensor", {{"value", value}}));
    UG_ASSIGN_OR_RETURN(const TensorRef elements, OnHost("UG_SetAttrTensor", Unwrap(value)));
    return Attr(Tensor::AsLiteral(*elements));
  });
}

int32_t UG_GetAttrBool(const UG_Op* op, const char* name, UG_Status* status) {
  const Attr* attr = FindAttr("UG_GetAttrBool", op, name, AttrKind::kBool, status);
  return attr != nullptr && attr->Bool() ? 1 : 0;
}

int64_t UG_GetAttrInt(const UG_Op* op, const char* name, UG_Status* status) {
  const Attr* attr = FindAttr("UG_GetAttrInt", op, name, AttrKind::kInt, status);
  return attr != nullptr ? attr->Int() : 0;
}

double UG_GetAttrFloat(const UG_Op* op, const char* name, UG_Status* status) {
  const Attr* attr = FindAttr("UG_GetAttrFloat", op, name, AttrKind::kFloat, status);
  return attr != nullptr ? attr->Float() : NAN;
}

const char* UG_GetAttrString(const UG_Op* op, const char* name, UG_Status* status) {
  const Attr* attr = FindAttr("UG_GetAttrString", op, name, AttrKind::kString, status);
  return attr != nullptr ? attr->String().c_str() : nullptr;
}

UG_DataType UG_GetAttrType(const UG_Op* op, const char* name, UG_Status* status) {
  const Attr* attr = FindAttr("UG_GetAttrType", op, name, AttrKind::kType, status);
  return attr != nullptr ? static_cast<UG_DataType>(attr->Type()) : 0;
}

int32_t UG_GetAttrIntList(const UG_Op* op, const char* name, const int64_t** values,
                          UG_Status* status) {
  if (values == nullptr) {
    Guard(status, [&] { return NotNull("UG_GetAttrIntList", {{"values", values}}); });
    return -1;
  }
  const Attr* attr = FindAttr("UG_GetAttrIntList", op, name, AttrKind::kInts, status);
  *values = attr != nullptr ? attr->Ints().data() : nullptr;
  return attr != nullptr ? static_cast<int32_t>(attr->Ints().size()) : -1;
}

UG_Tensor* UG_GetAttrTensor(const UG_Op* op, const char* name, UG_Status* status) {
  const Attr* attr = FindAttr("UG_GetAttrTensor", op, name, AttrKind::kTensor, status);
  return attr != nullptr ? Wrap(const_cast<Tensor*>(&attr->As<Tensor>())) : nullptr;
}

const char* UG_OpType(const UG_Op* op) {
  return Live(__func__, op) != nullptr ? op->op.type().c_str() : nullptr;
}

int32_t UG_OpIsStateful(const UG_Op* op) {
  return Live(__func__, op) != nullptr && IsStateful(op->op);
}

UG_Code UG_SetOpName(UG_Op* op, const char* name, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetOpName", {{"op", op}, {"name", name}}));
    UG_RETURN_IF_ERROR(CheckNodeName("UG_SetOpName", name));
    op->op.set_name(name);
    return OkStatus();
  });
}

int32_t UG_OpNumOutputs(const UG_Op* op, int32_t num_inputs, UG_Status* status) {
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_RETURN_IF_ERROR(NotNull("UG_OpNumOutputs", {{"op", op}}));
    if (num_inputs < 0) return InvalidArgument("UG_OpNumOutputs: num_inputs is ", num_inputs);
    return NumOutputs(op->op, num_inputs);
  });
}

int32_t UG_Execute(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, int32_t num_inputs,
                   UG_Tensor** outputs, int32_t capacity, UG_Status* status) {
  Clear(outputs, capacity);
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_RETURN_IF_ERROR(CheckContext("UG_Execute", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_Execute", {{"op", op}}));
    const char* type = op->op.type().c_str();
    UG_RETURN_IF_ERROR(
        CheckApart(type, {"outputs", outputs, capacity}, {{"inputs", inputs, num_inputs}}));
    TensorPointers operands;
    UG_RETURN_IF_ERROR(ReadTensors(type, "inputs", inputs, num_inputs, operands));
    UG_RETURN_IF_ERROR(CheckArray(type, "outputs", outputs, capacity));
    if (!op->stated.empty()) UG_RETURN_IF_ERROR(CheckStated(*op, operands));
    int32_t count = 0;
    UG_RETURN_IF_ERROR(
        RunAndGive(type, ctx, outputs, [&](Context& context, Outputs& results) -> Status {
          UG_RETURN_IF_ERROR(context.Execute(op->op, operands, results));
          count = static_cast<int32_t>(results.size());
          if (count <= capacity) return OkStatus();
          return InvalidArgument(type, ": has ", count, " outputs, but the capacity is ", capacity);
        }));
    return count;
  });
}

}  // extern "C"
}  // namespace ug::c
