#include "formats/saved_model/meta_graph.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <unigrad_saved_model.pb.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/platform/fork.h"
#include "formats/graphdef/format/messages.h"
#include "formats/graphdef/format/text.h"
#include "formats/io/file_format.h"

namespace ug::saved_model {
namespace {

namespace pb = graphdef::pb;
namespace protobuf = graphdef::protobuf;
using Tags = std::set<std::string>;

// See BuildSchemaTables, in the codec of GraphDefs.
[[gnu::constructor]] void BuildSavedModelTables() {
  pb::SavedModel model;
  graphdef::ParseText("meta_graphs {}", model).IgnoreError();
}

Status ParseBinary(std::string_view bytes, pb::SavedModel& model) {
  const int size = static_cast<int>(bytes.size());
  if (model.ParseFromArray(bytes.data(), size)) return OkStatus();
  protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()), size);
  while (stream.CurrentPosition() < size) {
    const int start = stream.CurrentPosition();
    if (protobuf::internal::WireFormatLite::SkipField(&stream, stream.ReadTag())) continue;
    return absl::DataLossError(Message("is cut off or corrupt: what begins at byte ", start,
                                       " runs past the end, at byte ", size));
  }
  return absl::DataLossError("is corrupt inside one of its graphs");
}

Tags TagsOf(const pb::MetaGraph& graph) {
  return {graph.meta_info_def().tags().begin(), graph.meta_info_def().tags().end()};
}

StatusOr<const pb::MetaGraph*> Choose(const pb::SavedModel& model, Tags wanted) {
  if (model.meta_graphs().empty())
    return absl::DataLossError("is not a SavedModel: it has no graph");
  if (wanted.empty() && model.meta_graphs_size() == 1) return &model.meta_graphs(0);
  if (wanted.empty()) wanted = {"serve"};
  std::vector<std::string> others;
  for (const pb::MetaGraph& graph : model.meta_graphs()) {
    if (TagsOf(graph) == wanted) return &graph;
    others.push_back(absl::StrJoin(TagsOf(graph), ","));
  }
  return absl::NotFoundError(Message("has no graph with the tags '", absl::StrJoin(wanted, ","),
                                     "'; it has '", absl::StrJoin(others, "', '"), "'"));
}

// By name, since the order of a map's entries in a file means nothing.
std::vector<importer::Endpoint> ReadEndpoints(
    const protobuf::RepeatedPtrField<pb::SignatureDef::Entry>& entries) {
  std::vector<importer::Endpoint> endpoints;
  for (const auto& entry : entries) {
    const pb::TensorInfo& info = entry.value();
    const auto dtype = static_cast<DType>(graphdef::WithoutReference(info.dtype()));
    const bool is_op = info.dtype() == pb::DT_INVALID && !absl::StrContains(info.name(), ':');
    const Shape shape = graphdef::ReadShape(info.tensor_shape()).value_or(Shape::Unknown());
    endpoints.push_back({entry.key(),
                         is_op ? "^" + info.name() : info.name(),
                         {kDense.contains(dtype) && !info.name().empty() ? dtype : DType::kInvalid,
                          info.has_tensor_shape() ? shape : Shape::Unknown()}});
  }
  std::ranges::sort(endpoints, {}, &importer::Endpoint::name);
  return endpoints;
}

void ReadSignatures(const pb::MetaGraph& from, MetaGraph& to) {
  for (const auto& entry : from.signature_def()) {
    importer::Signature signature{entry.key(), ReadEndpoints(entry.value().inputs()),
                                  ReadEndpoints(entry.value().outputs())};
    if (signature.name != "__saved_model_init_op") {
      to.signatures.push_back(std::move(signature));
    } else if (!signature.outputs.empty()) {
      to.init_op = signature.outputs[0].tensor;
    }
  }
  std::ranges::sort(to.signatures, {}, &importer::Signature::name);
}

void ReadCollections(const pb::MetaGraph& from, MetaGraph& to) {
  std::map<std::string, const pb::MetaGraph::Collection*> all;
  for (const auto& entry : from.collection_def()) all[entry.key()] = &entry.value();
  const auto collection = [&](const char* name) -> const pb::MetaGraph::Collection& {
    return all.contains(name) ? *all[name] : pb::MetaGraph::Collection::default_instance();
  };
  for (const char* name : {"saved_model_main_op", "legacy_init_op"}) {
    const auto& nodes = collection(name).node_list().value();
    if (to.init_op.empty() && !nodes.empty()) to.init_op = nodes[0];
  }
  for (const auto& packed : collection("saved_model_assets").any_list().value()) {
    pb::AssetFile asset;
    if (asset.ParseFromString(packed.value()))
      to.assets[asset.tensor_info().name()] = asset.filename();
  }
  if (!all.contains("variables") && !all.contains("trainable_variables")) return;
  std::set<std::string>& trainable = to.trainable_tensors.emplace();
  for (const std::string& packed : collection("trainable_variables").bytes_list().value()) {
    pb::VariableDef variable;
    if (variable.ParseFromString(packed)) trainable.insert(variable.variable_name());
  }
}

// An empty object if there is none.
const pb::SavedObjects::Object& ObjectAt(const pb::SavedObjects& objects, int id) {
  return id >= 0 && id < objects.nodes_size() ? objects.nodes(id)
                                              : pb::SavedObjects::Object::default_instance();
}

// The root object's child "signatures" has a function for each, which one node of the graph calls.
void ReadObjects(const pb::SavedObjects& objects, MetaGraph& to) {
  std::set<int>& trainable = to.trainable_objects.emplace();
  for (int i = 0; i < objects.nodes_size(); ++i) {
    if (objects.nodes(i).variable().trainable()) trainable.insert(i);
  }
  std::map<std::string, std::string> callers;
  for (const graphdef::NodeDef& node : to.graph.nodes) {
    if (const auto* callee = node.Find("f", graphdef::AttrValue::Kind::kFunction))
      callers.emplace(callee->strings[0], node.name);
  }
  for (const auto& function : objects.concrete_functions()) {
    const auto& bound = function.value().bound_inputs();
    if (callers.contains(function.key()))
      to.captured_objects[callers[function.key()]].assign(bound.begin(), bound.end());
  }
  int signatures = -1;
  for (const auto& child : ObjectAt(objects, 0).children()) {
    if (child.local_name() == "signatures") signatures = child.node_id();
  }
  std::map<std::string, std::string> functions;
  for (const auto& child : ObjectAt(objects, signatures).children()) {
    functions[child.local_name()] =
        ObjectAt(objects, child.node_id()).bare_concrete_function().concrete_function_name();
  }
  for (importer::Signature& signature : to.signatures) {
    const auto caller = callers.find(functions[signature.name]);
    if (signature.outputs.empty() && caller != callers.end())
      signature.effect = "^" + caller->second;
  }
}

}  // namespace

StatusOr<MetaGraph> DecodeMetaGraph(std::string_view bytes, absl::Span<const std::string> tags) {
  bytes = graphdef::WithoutByteOrderMark(bytes);
  const std::lock_guard hold(kForkGate);  // Protobuf has locks of its own.
  protobuf::Arena arena;
  pb::SavedModel& model = *pb::SavedModel::default_instance().New(&arena);
  const files::FileFormat format = files::FormatOf(bytes);
  const Status parsed = files::IsText(bytes)
                            ? graphdef::ParseText(bytes, model, {.skip_unknown_fields = true})
                            : ParseBinary(bytes, model);
  const bool other = format != files::FileFormat::kSavedModel && Describe(format) != nullptr;
  if (other && (!parsed.ok() || model.meta_graphs().empty()))
    return InvalidArgument("this is ", Describe(format), ", not a SavedModel");
  UG_RETURN_IF_ERROR(parsed);
  UG_ASSIGN_OR_RETURN(const pb::MetaGraph* const chosen, Choose(model, {tags.begin(), tags.end()}));

  MetaGraph meta;
  UG_ASSIGN_OR_RETURN(meta.graph, graphdef::ReadGraph(chosen->graph_def()));
  meta.restore_op = chosen->saver_def().restore_op_name();
  ReadSignatures(*chosen, meta);
  ReadCollections(*chosen, meta);
  for (const pb::AssetFile& asset : chosen->asset_file_def())
    meta.assets[asset.tensor_info().name()] = asset.filename();
  if (chosen->has_object_graph_def()) ReadObjects(chosen->object_graph_def(), meta);
  return meta;
}

std::map<int, std::string> KeysOfObjects(const std::string& description) {
  const std::lock_guard hold(kForkGate);
  pb::CheckpointObjects all;
  std::map<int, std::string> keys;
  if (!all.ParseFromString(description)) return keys;
  for (int i = 0; i < all.nodes_size(); ++i) {
    if (all.nodes(i).attributes_size() > 0) keys[i] = all.nodes(i).attributes(0).checkpoint_key();
  }
  return keys;
}

}  // namespace ug::saved_model
