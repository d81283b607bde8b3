#include "formats/onnx/import/attributes.h"

#include <algorithm>

namespace ug::onnx::reader {
namespace {

// ONNX's numbers for the types of attributes.
enum AttributeType {
  kFloatType = 1,
  kIntType,
  kStringType,
  kFloatsType = 6,
  kIntsType,
  kStringsType
};

TensorRef FloatLiteral(const float* values, const Shape& shape) {
  const TensorRef tensor = Tensor::New(DType::kFloat32, shape);
  std::copy_n(values, shape.size(), tensor->mutable_data<float>());
  return Tensor::AsLiteral(*tensor);
}

}  // namespace

AttributeMap AttributesOf(const pb::Node& node, const AttributeMap* arguments) {
  AttributeMap attributes;
  for (const pb::Attribute& attribute : node.attribute()) {
    if (attribute.ref_attr_name().empty()) {
      attributes[attribute.name()] = &attribute;
    } else if (arguments != nullptr && arguments->contains(attribute.ref_attr_name())) {
      attributes[attribute.name()] = arguments->at(attribute.ref_attr_name());
    }
  }
  return attributes;
}

// A writer may leave out a value that is zero or empty, and an old one leaves out the type.
StatusOr<importer::AttrValue> ValueOf(const pb::Attribute& attribute, const Contents& contents) {
  using enum importer::AttrValue::Kind;
  const auto is = [&](AttributeType type, bool present) {
    return attribute.type() == 0 ? present : attribute.type() == type;
  };
  importer::AttrValue value;
  if (attribute.has_t() || attribute.has_sparse_tensor()) {
    value.kind = kTensor;
    UG_ASSIGN_OR_RETURN(value.tensor, attribute.has_t()
                                          ? contents.Value(attribute.t())
                                          : contents.Value(attribute.sparse_tensor()));
  } else if (is(kFloatType, attribute.has_f())) {
    value = {.kind = kFloat, .real = attribute.f()};
    value.tensor = FloatLiteral(&value.real, {});
  } else if (is(kFloatsType, !attribute.floats().empty())) {
    value = {.kind = kFloat, .list = true};
    value.tensor = FloatLiteral(attribute.floats().data(), {attribute.floats_size()});
  } else if (is(kIntType, attribute.has_i())) {
    value = {.kind = kInt, .ints = {attribute.i()}};
  } else if (is(kIntsType, !attribute.ints().empty())) {
    value = {.kind = kInt, .list = true};
    value.ints.assign(attribute.ints().begin(), attribute.ints().end());
  } else if (is(kStringType, attribute.has_s())) {
    value = {.kind = kString, .strings = {attribute.s()}};
  } else if (is(kStringsType, !attribute.strings().empty())) {
    value = {.kind = kString, .list = true};
    value.strings.assign(attribute.strings().begin(), attribute.strings().end());
  }
  return value;
}

StatusOr<TensorSpec> DeclaredSpec(const pb::Type& type) {
  if (type.has_sequence_type() && type.sequence_type().elem_type().has_tensor_type()) {
    UG_ASSIGN_OR_RETURN(TensorSpec element, DeclaredSpec(type.sequence_type().elem_type()));
    return TensorSpec::ListOf(std::move(element));
  }
  if (!type.has_tensor_type()) {
    return absl::UnimplementedError("it is not a tensor or a sequence of tensors");
  }
  UG_ASSIGN_OR_RETURN(const DType dtype, DTypeOf(type.tensor_type().elem_type()));
  if (!type.tensor_type().has_shape()) return TensorSpec{dtype, Shape::Unknown()};
  Dims sizes;
  for (const pb::Type::Shape::Dim& dim : type.tensor_type().shape().dim())
    sizes.push_back(dim.has_dim_value() ? std::max(dim.dim_value(), kUnknown) : kUnknown);
  if (Shape(sizes).WithinLimits()) return TensorSpec{dtype, sizes};
  return InvalidArgument("its shape is past the limit of rank ", kMaxRank, " and ", kMaxElements,
                         " elements");
}

}  // namespace ug::onnx::reader
