#include "unigrad/op.h"

#include <algorithm>

#include "c_api/handles.h"
#include "core/context/registry.h"
#include "core/graph/names.h"

namespace ug::c {
namespace {

// Whether `name` is an attribute that the inputs determine, and `value` of its kind.
bool IsInferred(const OpDef& def, const std::string& name, const Attr& value) {
  if (name.empty() || std::ranges::count(def.attrs, name, &AttrDef::name) > 0) return false;
  return std::ranges::any_of(def.inputs, [&](const InputDef& input) {
    return (input.type_attr == name && value.kind() == AttrKind::kType) ||
           (input.count_attr == name && value.kind() == AttrKind::kInt);
  });
}

template <typename Make>
UG_Code SetAttr(const char* function, UG_Op* op, const char* name, UG_Status* status, Make make) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull(function, {{"op", op}, {"name", name}}));
    UG_ASSIGN_OR_RETURN(Attr value, StatusOr<Attr>(make()));
    if (!IsInferred(op->op.def(), name, value)) return op->op.SetChecked(name, std::move(value));
    std::erase_if(op->stated, [&](const UG_Op::Stated& stated) { return stated.name == name; });
    op->stated.push_back({name, value.Int()});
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
      if (input.count_attr == stated.name && stated.value != listed) {
        return handle.op.Error(stated.name, " is ", stated.value, ", but there are ", listed);
      }
      if (const auto dtype = static_cast<DType>(stated.value);
          input.type_attr == stated.name && dtype != inputs[i]->dtype()) {
        return handle.op.Error(stated.name, " is ", dtype, ", but ", input.name, " is ",
                               inputs[i]->dtype());
      }
    }
  }
  return OkStatus();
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

void UG_DeleteOp(UG_Op* op) { delete op; }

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

UG_Code UG_SetOpName(UG_Op* op, const char* name, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetOpName", {{"op", op}, {"name", name}}));
    UG_RETURN_IF_ERROR(CheckNodeName("UG_SetOpName", name));
    op->op.set_name(name);
    return OkStatus();
  });
}

int32_t UG_Execute(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, int32_t num_inputs,
                   UG_Tensor** outputs, int32_t capacity, UG_Status* status) {
  Clear(outputs, capacity);
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_RETURN_IF_ERROR(CheckContext("UG_Execute", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_Execute", {{"op", op}}));
    const char* type = op->op.type().c_str();
    TensorPointers operands;
    UG_RETURN_IF_ERROR(ReadTensors(type, "inputs", inputs, num_inputs, operands));
    UG_RETURN_IF_ERROR(CheckArray(type, "outputs", outputs, capacity));
    if (!op->stated.empty()) UG_RETURN_IF_ERROR(CheckStated(*op, operands));
    Outputs results;
    UG_RETURN_IF_ERROR(ctx->context->Execute(op->op, operands, results));
    if (results.size() > capacity) {
      return op->op.Error("has ", results.size(), " outputs, but the capacity is ", capacity);
    }
    ctx->Give(results, outputs);
    return static_cast<int32_t>(results.size());
  });
}

}  // extern "C"
}  // namespace ug::c
