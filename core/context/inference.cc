#include "core/context/inference.h"

#include <algorithm>

#include "core/base/limits.h"

namespace ug {
namespace {

std::string ToString(DTypeSet set) {
  std::string text;
  for (const DType dtype : kDTypes) {
    if (set.contains(dtype)) absl::StrAppend(&text, text.empty() ? "" : ", ", NameOf(dtype));
  }
  return text;
}

}  // namespace

Status Inference::RequireRank(int i, int least, int most) const {
  const int rank = shape(i).rank();
  if (rank == kUnknown || (least <= rank && rank <= most)) return OkStatus();
  const std::string range = least == most      ? ""
                            : most >= kMaxRank ? " or more"
                                               : Message(" to ", most);
  return Error(name(i), " must have rank ", least, range, ", but is ", shape(i));
}

StatusOr<int> Inference::Axis(int64_t axis, int rank) const {
  if (axis < -rank || axis >= rank) {
    return Error("axis ", axis, " is outside [", -rank, ", ", rank, ")");
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::optional<int64_t> Inference::Int(int i) const {
  const Tensor* value = inputs_[i]->value();
  if (value == nullptr || value->size() == 0) return std::nullopt;
  return value->IntAt(0);
}

std::optional<Dims> Inference::Ints(int i) const {
  if (shape(i).size() == 0) return Dims();
  const Tensor* value = inputs_[i]->value();
  if (value == nullptr) return std::nullopt;
  return value->Ints();
}

StatusOr<Shape> Inference::AsShape(int i) const {
  UG_RETURN_IF_ERROR(RequireRank(i, 1));
  if (const std::optional<Dims> sizes = Ints(i)) {
    if (std::ranges::any_of(*sizes, [](int64_t size) { return size < 0; })) {
      return Error(name(i), " has a negative size: ", *sizes);
    }
    return Shape(*sizes);
  }
  const Tensor* partial = inputs_[i]->partial_value();
  return partial != nullptr ? Shape(partial->Ints()) : Shape::Unknown(shape(i)[0]);
}

Status Inference::OutputCopies(int64_t count, const TensorSpec& spec) {
  for (int64_t i = 0; i < count; ++i) outputs_.push_back({spec});
  return OkStatus();
}

Status Inference::OutputValue(TensorRef value) {
  outputs_.push_back({value->spec(), std::move(value)});
  return OkStatus();
}

Status Inference::OutputSizes(DType dtype, const Shape& shape, DimSpan sizes) {
  for (const int64_t size : sizes) {
    if (dtype == DType::kInt32 && size > INT32_MAX) return Error(size, " does not fit in int32");
  }
  outputs_.push_back({{dtype, shape},
                      Tensor::Literal(dtype, shape, sizes),
                      std::ranges::count(sizes, kUnknown) > 0});
  return OkStatus();
}

Status CheckSignature(const Op& op, Inputs inputs) {
  const OpDef& def = op.def();
  const int count = static_cast<int>(inputs.size());
  const bool has_list = def.list_input >= 0;
  // A counted list needs a tensor to give it a dtype; a mixed one may be empty.
  const int least = static_cast<int>(def.inputs.size()) -
                    (has_list && def.inputs[def.list_input].count_attr.empty() ? 1 : 0);
  if (has_list ? count < least : count != least) {
    return op.Error("takes ", has_list ? "at least " : "", least, " inputs, but got ", count);
  }
  for (int i = 0; i < count; ++i) {
    const InputDef& input = def.InputFor(i, count);
    const DType dtype = inputs[i]->dtype();
    if (!input.dtypes.contains(dtype)) {
      return op.Error(input.name, " is ", dtype, ", not one of ", ToString(input.dtypes));
    }
    const int first = input.same_dtype_as;
    if (first < 0) continue;
    const int position =
        has_list && first > def.list_input ? first + count - def.inputs.size() : first;
    if (inputs[position]->dtype() != dtype) {
      return op.Error("dtypes differ: ", def.inputs[first].name, " is ", inputs[position]->dtype(),
                      ", ", input.name, " is ", dtype);
    }
  }
  for (int i = 0; i < def.attrs.size(); ++i) {
    if (op.attr_at(i).kind() == AttrKind::kUnset) {
      return op.Error("attribute '", def.attrs[i].name, "' is required");
    }
  }
  return OkStatus();
}

StatusOr<int> NumOutputs(const Op& op, int num_inputs) {
  const OpDef& def = op.def();
  if (def.outputs.empty() || !def.outputs[0].list) return static_cast<int>(def.outputs.size());
  if (std::ranges::count(def.attrs, AttrKind::kObject, &AttrDef::kind) > 0) {
    return op.Error("has as many outputs as what it calls");
  }
  const std::string& name = def.outputs[0].count_attr;
  if (name.empty()) return num_inputs;
  const Attr& count =
      op.attr_at(std::ranges::find(def.attrs, name, &AttrDef::name) - def.attrs.begin());
  if (count.kind() == AttrKind::kUnset) return op.Error("attribute '", name, "' is required");
  if (count.Int() >= 0 && count.Int() <= kMaxOutputs) return static_cast<int>(count.Int());
  return op.Error(name, " is ", count.Int(), ", outside [0, ", kMaxOutputs, "]");
}

Status Infer(const Op& op, Inputs inputs, InferredOutputs& outputs) {
  UG_RETURN_IF_ERROR(CheckSignature(op, inputs));
  Inference inference(op, inputs, outputs);
  UG_RETURN_IF_ERROR(op.def().infer(inference));
  for (const InferredOutput& output : outputs) {
    if (!output.spec.shape.WithinLimits()) {
      return op.Error("the result, ", output.spec, ", is past the limit of rank ", kMaxRank,
                      " and ", kMaxElements, " elements");
    }
  }
  return OkStatus();
}

Status SameAsInput(Inference& s) { return s.Output(s.spec(0)); }

StatusOr<Shape> BroadcastInputs(const Inference& s) {
  Shape shape = s.shape(0);
  for (int i = 1; i < s.num_inputs(); ++i) {
    if (shape == s.shape(i)) continue;
    std::optional<Shape> both = Broadcast(shape, s.shape(i));
    if (!both) {
      std::string operands;
      for (int j = 0; j < s.num_inputs(); ++j) {
        operands += Message(j > 0 ? ", " : "", s.name(j), " is ", s.shape(j));
      }
      return s.Error("shapes do not broadcast: ", operands);
    }
    shape = *std::move(both);
  }
  return shape;
}

}  // namespace ug
