#include "formats/onnx/import/contents.h"

#include <vector>

#include "core/base/limits.h"
#include "formats/io/input_file.h"
#include "formats/onnx/import/external_data.h"
#include "formats/onnx/import/parse.h"

namespace ug::onnx::reader {
namespace {

// Every tensor of a model, in an order that its copies share.
struct TensorMessages {
  explicit TensorMessages(pb::Model& model) {
    Add(*model.mutable_graph());
    for (pb::Function& function : *model.mutable_functions()) {
      for (pb::Node& node : *function.mutable_node()) Add(node);
      for (pb::Attribute& attribute : *function.mutable_attribute_proto())
        Add(attribute, function.name());
    }
  }

  void Add(pb::Graph& graph) {
    for (pb::Tensor& tensor : *graph.mutable_initializer())
      dense.push_back({&tensor, tensor.name()});
    for (pb::SparseTensor& tensor : *graph.mutable_sparse_initializer())
      Add(tensor, tensor.values().name());
    for (pb::Node& node : *graph.mutable_node()) Add(node);
  }

  void Add(pb::Node& node) {
    for (pb::Attribute& attribute : *node.mutable_attribute())
      Add(attribute, node.output().empty() ? node.name() : node.output(0));
  }

  void Add(pb::Attribute& attribute, std::string_view owner) {
    if (attribute.has_t()) dense.push_back({attribute.mutable_t(), owner});
    if (attribute.has_sparse_tensor()) Add(*attribute.mutable_sparse_tensor(), owner);
    if (attribute.has_g()) Add(*attribute.mutable_g());
  }

  void Add(pb::SparseTensor& tensor, std::string_view owner) {
    if (tensor.has_values()) dense.push_back({tensor.mutable_values(), owner});
    if (tensor.has_indices()) dense.push_back({tensor.mutable_indices(), owner});
    sparse.push_back({&tensor, owner});
  }

  template <typename Proto>
  struct Named {
    Status Blame(const Status& error) const {
      if (error.ok() || absl::IsUnimplemented(error)) return OkStatus();
      return files::Within("tensor " + files::Quoted(name), error);
    }

    Proto* message;
    std::string_view name;
  };

  std::vector<Named<pb::Tensor>> dense;
  std::vector<Named<pb::SparseTensor>> sparse;
};

}  // namespace

Status Contents::Read(const std::string& path, std::string bytes) {
  UG_RETURN_IF_ERROR(Parse(bytes, model_));
  std::string().swap(bytes);
  const TensorMessages all(model_);
  ExternalReader external(path);
  for (const auto& tensor : all.dense) {
    pb::Tensor& message = *tensor.message;
    const StatusOr<TensorRef> value =
        IsExternal(message) ? external.Read(message) : ReadTensor(message);
    UG_RETURN_IF_ERROR(tensor.Blame(value.status()));
    if (!value.ok()) continue;
    values_[&message] = *value;
    if (message.has_raw_data()) std::string().swap(*message.mutable_raw_data());
  }
  for (const auto& tensor : all.sparse) UG_RETURN_IF_ERROR(tensor.Blame(Expand(*tensor.message)));
  return OkStatus();
}

Status Contents::Expand(const pb::SparseTensor& tensor) {
  if (!tensor.has_values()) return InvalidArgument("it is sparse, and has no values");
  UG_ASSIGN_OR_RETURN(const TensorRef values, Value(tensor.values()));
  // With no values it needs no indices.
  const TensorRef indices =
      Value(tensor.indices()).value_or(Tensor::Literal(DType::kInt64, {0}, {}));
  pb::Tensor dense;
  dense.set_data_type(tensor.values().data_type());
  *dense.mutable_dims() = tensor.dims();
  UG_ASSIGN_OR_RETURN(const TensorSpec spec, SpecOf(dense));
  dense_bytes_ += spec.shape.size() * static_cast<int64_t>(SizeOf(spec.dtype));
  if (dense_bytes_ > kMaxGraphBytes) {
    return InvalidArgument("it is ", spec, ", and sparse tensors may stand for 2 GiB in all");
  }
  UG_ASSIGN_OR_RETURN(values_[&tensor], Densify(spec.shape, *indices, *values));
  return OkStatus();
}

StatusOr<TensorRef> Contents::Value(const pb::Tensor& tensor) const {
  UG_RETURN_IF_ERROR(DTypeOf(tensor.data_type()).status());
  return values_.at(&tensor);
}

StatusOr<TensorRef> Contents::Value(const pb::SparseTensor& tensor) const {
  UG_RETURN_IF_ERROR(DTypeOf(tensor.values().data_type()).status());
  return values_.at(&tensor);
}

Status Contents::Save(const std::string& path,
                      const std::map<std::string, const Tensor*>& changed) const {
  pb::Model copy = model_;
  pb::Graph& graph = *copy.mutable_graph();
  // Listing them changes nothing.
  const TensorMessages sources(const_cast<pb::Model&>(model_)), targets(copy);
  std::vector<ExternalTensor> external;
  for (int i = 0; i < targets.dense.size(); ++i) {
    const auto stored = values_.find(sources.dense[i].message);
    if (stored == values_.end()) continue;
    pb::Tensor& message = *targets.dense[i].message;
    const auto change = i < graph.initializer_size() ? changed.find(message.name()) : changed.end();
    const Tensor* const value = change != changed.end() ? change->second : stored->second.get();
    if (IsExternal(message)) {
      external.push_back({&message, value});
    } else if (change != changed.end() || message.has_raw_data()) {
      WriteTensor(*value, message);
    }
  }
  for (int i = graph.sparse_initializer_size() - 1; i >= 0; --i) {
    const pb::SparseTensor& sparse = graph.sparse_initializer(i);
    const auto change = changed.find(sparse.values().name());
    if (change == changed.end()) continue;
    std::erase_if(external, [&](const ExternalTensor& part) {
      return part.message == &sparse.values() || part.message == &sparse.indices();
    });
    graph.mutable_sparse_initializer()->DeleteSubrange(i, 1);
    pb::Tensor& dense = *graph.add_initializer();
    dense.set_name(change->first);
    WriteTensor(*change->second, dense);
  }
  return WriteWithData(path, copy, external);
}

}  // namespace ug::onnx::reader
