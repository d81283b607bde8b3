#include "c_api/wrapper.h"

#include <algorithm>

#include "c_api/handles.h"

namespace ug::c {
namespace {

using Form = InputArgument::Form;

Tensor* TensorOf(const InputArgument& operand) { return UnwrapAs<Tensor>(operand.pointer); }

TensorArray ListOf(const InputArgument& operand) {
  return {operand.name, static_cast<UG_Tensor* const*>(operand.pointer), operand.number};
}

// The dtype for integer operand `i`: that of a tensor it must agree with, or else the widest.
DType LiteralType(const OpDef& def, const InputArgument* operands, int i) {
  const auto group = [&](int j) {
    return def.inputs[j].same_dtype_as < 0 ? j : def.inputs[j].same_dtype_as;
  };
  for (int j = 0; j < def.inputs.size(); ++j) {
    if (operands[j].form != Form::kTensor || group(j) != group(i)) continue;
    const Tensor* tensor = TensorOf(operands[j]);
    if (tensor != nullptr && kIndices.contains(tensor->dtype())) return tensor->dtype();
  }
  return def.inputs[i].dtypes.contains(DType::kInt64) ? DType::kInt64 : DType::kInt32;
}

[[gnu::noinline]] StatusOr<TensorRef> MakeLiteral(const Op& op, const InputArgument& operand,
                                                  DType dtype) {
  Shape shape;
  DimSpan values(&operand.number, 1);
  if (operand.form != Form::kInteger) {
    UG_RETURN_IF_ERROR(
        CheckArray(op.type().c_str(), operand.name, operand.pointer, operand.number));
    shape = operand.form == Form::kPairs ? Shape{operand.number, 2} : Shape{operand.number};
    values = DimSpan(static_cast<const int64_t*>(operand.pointer), shape.size());
  }
  for (const int64_t value : values) {
    if (dtype == DType::kInt32 && (value < INT32_MIN || value > INT32_MAX)) {
      return op.Error(operand.name, " holds ", value, ", which does not fit in int32");
    }
  }
  return Tensor::Literal(dtype, shape, values);
}

[[gnu::noinline]] Status Set(Op& op, const Setting& setting) {
  const std::vector<AttrDef>& attrs = op.def().attrs;
  const auto attr = std::ranges::find(attrs, setting.name.hash, &AttrDef::hash);
  if (attr == attrs.end()) return op.Error("the wrapper sets an attribute that the op lacks");
  const bool has_default = attr->default_value.kind() != AttrKind::kUnset;

  switch (attr->kind) {
    case AttrKind::kBool:
    case AttrKind::kInt: {
      // Any value is valid, and an op that keeps its defaults stores nothing.
      Attr value = attr->kind == AttrKind::kBool ? Attr(setting.integer != 0) : setting.integer;
      if (!has_default || value.Int() != attr->default_value.Int()) {
        op.SetAt(attr - attrs.begin(), std::move(value));
      }
      return OkStatus();
    }
    case AttrKind::kFloat:
      return op.SetChecked(attr->name, setting.real);
    case AttrKind::kType:
      return op.SetChecked(attr->name, static_cast<DType>(setting.integer));
    case AttrKind::kString:
      if (setting.pointer == nullptr) {
        return has_default ? OkStatus() : op.Error(attr->name, " is NULL");
      }
      return op.SetChecked(attr->name, static_cast<const char*>(setting.pointer));
    default: {
      const auto* values = static_cast<const int64_t*>(setting.pointer);
      UG_RETURN_IF_ERROR(
          CheckArray(op.type().c_str(), attr->name.c_str(), values, setting.integer));
      if (setting.integer == 0 && has_default) return OkStatus();
      return op.SetChecked(attr->name, Dims(values, values + setting.integer));
    }
  }
}

Status Run(const UG_Context* ctx, const WrappedOp& wrapped, Outputs& results) {
  Op op(wrapped.def());
  const char* type = op.type().c_str();
  UG_RETURN_IF_ERROR(CheckContext(type, ctx));
  for (const Setting& setting : wrapped.settings) UG_RETURN_IF_ERROR(Set(op, setting));

  TensorPointers inputs;
  Outputs literals;
  const InputArgument* first = wrapped.operands.begin();
  for (const InputArgument& operand : wrapped.operands) {
    if (operand.form == Form::kTensor) [[likely]] {
      Tensor* const tensor = TensorOf(operand);
      if (tensor == nullptr) {
        return NotNull(type, {{operand.name, static_cast<const UG_Tensor*>(operand.pointer)}});
      }
      inputs.push_back(tensor);
    } else if (operand.form == Form::kList) {
      const TensorArray list = ListOf(operand);
      UG_RETURN_IF_ERROR(ReadTensors(type, list.name, list.data, list.count, inputs));
    } else {
      const DType dtype = LiteralType(op.def(), first, &operand - first);
      UG_ASSIGN_OR_RETURN(TensorRef literal, MakeLiteral(op, operand, dtype));
      inputs.push_back(literals.emplace_back(std::move(literal)).get());
    }
  }
  return ctx->context->Execute(op, inputs, results);
}

}  // namespace

[[gnu::flatten]] UG_Tensor* RunForOne(UG_Context* ctx, const WrappedOp& op, int output,
                                      UG_Status* status) noexcept {
  UG_Tensor* result = nullptr;
  Guard(status, [&]() -> Status {
    Outputs results;
    UG_RETURN_IF_ERROR(Run(ctx, op, results));
    result = ctx->Give(std::move(results[output]));
    return OkStatus();
  });
  return result;
}

UG_Code RunForAll(UG_Context* ctx, const WrappedOp& op, UG_Tensor** outputs, int32_t count,
                  UG_Status* status) noexcept {
  Clear(outputs, count);
  return Guard(status, [&]() -> Status {
    const char* type = op.def().name.c_str();
    UG_RETURN_IF_ERROR(CheckArray(type, "outputs", outputs, count));
    for (const InputArgument& operand : op.operands) {
      if (operand.form != Form::kList) continue;
      UG_RETURN_IF_ERROR(CheckApart(type, {"outputs", outputs, count}, {ListOf(operand)}));
    }
    Outputs results;
    UG_RETURN_IF_ERROR(Run(ctx, op, results));
    if (results.size() != count) {
      return InvalidArgument(type, ": has ", results.size(), " outputs, but num_outputs is ",
                             count);
    }
    ctx->Give(results, outputs);
    return OkStatus();
  });
}

}  // namespace ug::c
