#include "formats/saved_model/loader.h"

#include <filesystem>

#include "core/graph/extract.h"
#include "core/graph/replay.h"
#include "core/graph/unsupported.h"
#include "formats/graphdef/format/codec.h"
#include "formats/saved_model/vocabulary.h"

namespace ug::saved_model {
namespace {

using graphdef::AttrValue;
using graphdef::NodeDef;
using graphdef::Slot;
using graphdef::Vertex;

constexpr char kObjectsKey[] = "_CHECKPOINTABLE_OBJECT_GRAPH";

class Loader final : public graphdef::StatefulImporter {
 public:
  Loader(GraphBuilder& builder, const graphdef::StatefulGraph& graph, std::string folder,
         const Checkpoint* checkpoint)
      : StatefulImporter(builder, graph),
        graph_(graph),
        folder_(std::move(folder)),
        checkpoint_(checkpoint) {}

  StatusOr<Loaded> Run(const MetaGraph& meta) {
    UG_RETURN_IF_ERROR(Begin({}));
    for (const auto& [tensor, file] : meta.assets) {
      const TensorRef path = Tensor::Literal(DType::kFloat32, 0);
      origins_[path.get()] = {.tensor = path, .asset = file};
      if (const int vertex = graph_.FindVertex(tensor); vertex >= 0) Feed(vertex, path);
    }
    UG_RETURN_IF_ERROR(Emit({meta.restore_op}));
    for (const TensorRef& value : values())
      loaded_.slots.emplace_back().stored = OriginOf(value.get()).stored;
    UG_RETURN_IF_ERROR(Emit({meta.init_op}));
    for (int s = 0; s < values().size(); ++s) loaded_.slots[s].value = Evaluate(s);
    if (checkpoint_ != nullptr && meta.trainable_objects && checkpoint_->Has(kObjectsKey)) {
      UG_ASSIGN_OR_RETURN(const std::string objects, checkpoint_->ReadText(kObjectsKey));
      loaded_.object_keys = KeysOfObjects(objects);
      UG_RETURN_IF_ERROR(RestoreCaptured(meta));
    }
    return std::move(loaded_);
  }

 private:
  // What a tensor is besides its value: a part of the checkpoint, or the path of an asset.
  struct Origin {
    TensorRef tensor;  // Keeps the address from being used again.
    TensorRef restored;
    std::optional<Stored> stored;
    std::string asset;
  };

  Origin OriginOf(const Tensor* tensor) const {
    const auto found = origins_.find(tensor);
    return found != origins_.end() ? found->second : Origin();
  }

  void Replaced(Tensor& from, Tensor& to) override {
    StatefulImporter::Replaced(from, to);
    Origin origin = OriginOf(&from);
    if (!origin.tensor) return;
    origin.tensor = TensorRef(&to);
    origins_[&to] = std::move(origin);
  }

  absl::Span<const graphdef::Port> ReadInputs(const Vertex& vertex) const override {
    return StatefulImporter::ReadInputs(vertex).subspan(0, vertex.op == "RestoreV2" ? 0 : SIZE_MAX);
  }

  Status EmitSimpleOp(const Scope& scope, const Vertex& vertex, const NodeDef& node, Inputs inputs,
                      Outputs& outputs) override {
    if (vertex.op == "RestoreV2") return Restore(scope, vertex, outputs);
    if (vertex.op != "Identity" || inputs.size() != 1 || !origins_.contains(inputs[0]))
      return StatefulImporter::EmitSimpleOp(scope, vertex, node, inputs, outputs);
    outputs.emplace_back(inputs[0]);
    return OkStatus();
  }

  Status Restore(const Scope& scope, const Vertex& vertex, Outputs& outputs) {
    if (checkpoint_ == nullptr)
      return absl::NotFoundError(folder_ + "/variables/variables.index does not exist");
    const auto text = [&](int i) -> const AttrValue* {
      if (i >= vertex.inputs.size()) return nullptr;
      const Vertex& source = scope.block.vertices[Source(scope.block, vertex.inputs[i]).vertex];
      return source.def->Find("value", AttrValue::Kind::kTensor);
    };
    const AttrValue *keys = text(1), *boxes = text(2);
    const AttrValue* dtypes = vertex.def->Find("dtypes", AttrValue::Kind::kType);
    if (keys == nullptr || boxes == nullptr || dtypes == nullptr || keys->strings.empty())
      return absl::UnimplementedError("the names of its tensors are not constants");
    // The last of a constant's elements repeats.
    const auto element = [](const AttrValue& constant, size_t i) {
      const std::vector<std::string>& all = constant.strings;
      return all.empty() ? "" : all[std::min(i, all.size() - 1)];
    };
    for (size_t i = 0; i < dtypes->ints.size(); ++i) {
      const auto dtype = static_cast<DType>(dtypes->ints[i]);
      if (!kDense.contains(dtype)) {
        const Status reason = absl::UnimplementedError("unigrad cannot restore " +
                                                       graphdef::TensorFlowName(dtypes->ints[i]));
        UG_ASSIGN_OR_RETURN(outputs.emplace_back(),
                            EmitFailure(scope.context, *vertex.def, reason, {dtype}));
        continue;
      }
      StatusOr<TensorRef> part = RestorePart(element(*keys, i), element(*boxes, i), dtype);
      if (!part.ok()) return Fatal(part.status());
      outputs.push_back(*std::move(part));
    }
    return OkStatus();
  }

  StatusOr<TensorRef> RestorePart(const std::string& key, const std::string& slice, DType dtype) {
    TensorRef& whole = loaded_.tensors[key];
    if (!whole) {
      UG_ASSIGN_OR_RETURN(whole, checkpoint_->Load(key, /*widen=*/false));
    }
    const std::optional<Box> box = Box::Parse(slice, whole->shape());
    if (!box || whole->dtype() != dtype) {
      return absl::DataLossError(Message(checkpoint_->index_path(), ": tensor ", files::Quoted(key),
                                         " is ", whole->spec(), ", but the model restores it as ",
                                         dtype, slice.empty() ? "" : " ", slice));
    }
    TensorRef part = Tensor::AsLiteral(*box->CutFrom(whole));
    origins_[part.get()] = {part, part, Stored{key, *box}};
    return part;
  }

  // tf.saved_model.save of a Keras 3 model writes a restore op that fills copies of the variables
  // which the signatures read. Python's loader goes by the objects, as this does.
  Status RestoreCaptured(const MetaGraph& meta) {
    std::map<int, int> unset;  // The slots, by their vertices.
    for (int s = 0; s < graph_.slots.size(); ++s) {
      if (!IsWritten(s) && kDense.contains(graph_.slots[s].declared.dtype))
        unset[graph_.slots[s].vertex] = s;
    }
    for (const auto& [caller, objects] : meta.captured_objects) {
      const int call = graph_.FindVertex(caller);
      if (call < 0) continue;
      const std::vector<graphdef::Port>& inputs = graph_.blocks.front().vertices[call].inputs;
      for (size_t back = 1; back <= std::min(inputs.size(), objects.size()); ++back) {
        const auto slot = unset.find(inputs[inputs.size() - back].vertex);
        const auto key = loaded_.object_keys.find(objects[objects.size() - back]);
        if (slot == unset.end() || key == loaded_.object_keys.end()) continue;
        const TensorSpec& declared = graph_.slots[slot->second].declared;
        UG_ASSIGN_OR_RETURN(const TensorRef value, RestorePart(key->second, "", declared.dtype));
        if (declared.shape.Covers(value->shape()))
          loaded_.slots[slot->second] = {value, OriginOf(value.get()).stored};
        unset.erase(slot);
      }
    }
    return OkStatus();
  }

  graphdef::StateOp::Values FillTable(importer::NodeReader& t, const Slot& keys,
                                      const Slot& values) override {
    const std::filesystem::path asset = OriginOf(t.input(2).tensor()).asset;
    if (asset.empty() || asset != asset.filename())
      return {t.Refuse("its file is not one in the model's folder 'assets'")};
    const auto read = [&](const char* index, const Slot& slot) {
      const StatusOr<TensorRef> column = ReadColumn(
          folder_ / ("assets" / asset),
          {t.IntAttr(index, Column::kWholeLine), slot.declared.dtype,
           t.StringAttr("delimiter", "\t"), t.IntAttr("offset", 0), t.IntAttr("vocab_size", -1)});
      return column.ok() ? Expr(t, *column) : t.Fail(Fatal(column.status()));
    };
    if (!kDense.contains(keys.declared.dtype) || !kDense.contains(values.declared.dtype))
      return {t.Refuse("its keys and values must be numbers")};
    return graphdef::TableOf(read("key_index", keys), read("value_index", values));
  }

  StatusOr<TensorRef> Evaluate(int s) {
    const Slot& slot = graph_.slots[s];
    if (!IsWritten(s) || !kDense.contains(slot.declared.dtype)) return slot.unset;
    if (TensorRef restored = OriginOf(values()[s].get()).restored) return restored;
    UG_ASSIGN_OR_RETURN(const int id, builder().Resolve(*values()[s], slot.name));
    const Graph& graph = builder().graph();
    const auto lacking = FindUnsupported(graph, NeededNodes(graph, {}, {id}, false));
    if (const Unsupported* node = lacking.empty() ? nullptr : lacking[0]) {
      return Status(node->reason.code(), Message("loading it needs ", node->op, " '", node->name,
                                                 "': ", node->reason.message()));
    }
    Evaluator& evaluator = builder().evaluator();
    UG_ASSIGN_OR_RETURN(const Closure closure,
                        Extract("load", graph, {.fetches = {id}}, evaluator));
    Outputs results;
    UG_RETURN_IF_ERROR(Replay(*closure.graph, evaluator,
                              {closure.captures.begin(), closure.captures.end()}, results));
    return Tensor::AsLiteral(*results[0]);
  }

  const graphdef::StatefulGraph& graph_;
  const std::string folder_;
  const Checkpoint* const checkpoint_;
  HashMap<const Tensor*, Origin> origins_;
  Loaded loaded_;
};

}  // namespace

StatusOr<Loaded> RunLoadOps(const std::string& folder, const MetaGraph& meta,
                            const graphdef::StatefulGraph& graph, const Checkpoint* checkpoint,
                            Evaluator& evaluator) {
  const Ref<GraphBuilder> builder = New<GraphBuilder>("load", evaluator);
  return Loader(*builder, graph, folder, checkpoint).Run(meta);
}

}  // namespace ug::saved_model
