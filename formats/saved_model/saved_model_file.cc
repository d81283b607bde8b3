#include "formats/saved_model/saved_model_file.h"

#include <algorithm>
#include <numeric>

#include "formats/import/weights.h"
#include "formats/io/elements.h"
#include "formats/saved_model/folder.h"
#include "formats/saved_model/loader.h"

namespace ug::saved_model {
namespace {

class SavedModelFile final : public importer::ModelFile {
 public:
  SavedModelFile(Folder folder, MetaGraph meta)
      : folder_(std::move(folder)), meta_(std::move(meta)) {
    signatures = meta_.signatures;
  }

  Status Load(Evaluator& evaluator) {
    UG_ASSIGN_OR_RETURN(graph_, graphdef::StatefulGraph::Of(meta_.graph));
    const std::string prefix = folder_.path() + "/variables/variables";
    std::unique_ptr<Checkpoint> checkpoint;
    // TensorFlow 2 always writes one, and without it no variable would have a value.
    const bool needed = meta_.trainable_objects && !graph_.slots.empty();
    if (std::error_code ignored; needed || std::filesystem::exists(prefix + ".index", ignored)) {
      UG_ASSIGN_OR_RETURN(checkpoint, Checkpoint::Open(prefix));
    }
    UG_ASSIGN_OR_RETURN(Loaded loaded,
                        RunLoadOps(folder_.path(), meta_, graph_, checkpoint.get(), evaluator));
    UG_RETURN_IF_ERROR(AddWeights(loaded));
    if (checkpoint == nullptr) return OkStatus();

    // A tensor that is all of one variable is saved from that alone.
    std::set<std::string> keys;
    for (int w = 0; w < stored_.size(); ++w) {
      const TensorRef& whole = loaded.tensors.at(stored_[w].key);
      keys.insert(stored_[w].key);
      if (stored_[w].box.ShapeWithin(whole->shape()) != whole->shape())
        partitioned_[stored_[w].key] = whole;
    }
    UG_ASSIGN_OR_RETURN(others_, checkpoint->ReadOthers(keys));
    return MarkTrainable(loaded.object_keys, evaluator);
  }

  const char* format() const override { return "SavedModel"; }

  StatusOr<importer::ModelGraph> Import(const importer::Wanted& wanted, Inputs values,
                                        Evaluator& evaluator) const override {
    importer::ModelGraph imported{New<GraphBuilder>(folder_.path(), evaluator)};
    GraphBuilder& builder = *imported.builder;
    graphdef::StatefulImporter importer(builder, graph_);
    TensorPointers initial(values.size());
    for (int w = 0; w < values.size(); ++w) initial[slots_[w]] = values[w];
    UG_RETURN_IF_ERROR(importer.Begin(initial));
    UG_RETURN_IF_ERROR(importer.Emit(wanted.fetches));
    for (int w = 0; w < values.size(); ++w) {
      if (!importer.IsWritten(slots_[w])) continue;
      UG_ASSIGN_OR_RETURN(const int id,
                          builder.Resolve(*importer.values()[slots_[w]], weights[w].name));
      imported.writes.push_back({w, builder.graph().values[id]});
    }
    for (const std::string& name : wanted.fetches) {
      if (name.starts_with('^') && graph_.FindVertex(name) >= 0) imported.effects.push_back(name);
    }
    UG_RETURN_IF_ERROR(importer.Emit(wanted.feeds));
    builder.NameNodes();
    return imported;
  }

  Status Save(const std::string& path, Inputs values) const override {
    if (!others_) return folder_.SaveAs(path, nullptr);
    std::map<std::string, TensorRef> tensors;
    for (const auto& [key, whole] : partitioned_) tensors[key] = files::CopyOf(*whole);
    // Two variables may have been restored from one tensor, and then one that has changed wins.
    for (const bool changed : {false, true}) {
      for (int w = 0; w < stored_.size(); ++w) {
        if ((values[w] != weights[w].stored.get()) != changed) continue;
        TensorRef& whole = tensors[stored_[w].key];
        if (!partitioned_.contains(stored_[w].key)) {
          whole = TensorRef(values[w]);
        } else if (stored_[w].box.ShapeWithin(whole->shape()) == values[w]->shape()) {
          stored_[w].box.Paste(*values[w], *whole);
        } else {
          return absl::FailedPreconditionError(
              Message(path, ": '", weights[w].name, "' no longer has the shape of its partition"));
        }
      }
    }
    Records records = *others_;
    for (const auto& [key, tensor] : tensors) records[key] = Record::Of(tensor);
    return folder_.SaveAs(path, &records);
  }

 private:
  // The variables in the checkpoint, and after them the transient state.
  Status AddWeights(const Loaded& loaded) {
    slots_.resize(loaded.slots.size());
    std::iota(slots_.begin(), slots_.end(), 0);
    const auto is_stored = [&](int s) {
      return loaded.slots[s].stored && loaded.slots[s].value.ok();
    };
    std::stable_partition(slots_.begin(), slots_.end(), is_stored);
    for (const int s : slots_) {
      const Loaded::State& state = loaded.slots[s];
      if (absl::IsResourceExhausted(state.value.status())) return state.value.status();
      weights.push_back({graph_.slots[s].name, state.value.value_or(TensorRef())});
      if (!state.value.ok()) graph_.slots[s].unset = state.value.status();
      if (state.stored && state.value.ok()) stored_.push_back(*state.stored);
    }
    num_transient = static_cast<int>(weights.size() - stored_.size());
    return OkStatus();
  }

  std::vector<std::string> AllOutputs() const {
    std::vector<std::string> names;
    for (const importer::Signature& signature : signatures) {
      for (const importer::Endpoint& output : signature.outputs) names.push_back(output.tensor);
    }
    return names;
  }

  // For each vertex of the graph itself, whether an output of some signature is computed from it.
  std::vector<bool> FindRead() const {
    const std::vector<graphdef::Vertex>& vertices = graph_.blocks.front().vertices;
    std::vector<bool> read(vertices.size(), signatures.empty());
    std::vector<int> stack;
    for (const std::string& name : AllOutputs()) stack.push_back(graph_.FindVertex(name));
    while (!stack.empty()) {
      const int v = stack.back();
      stack.pop_back();
      if (v < 0 || read[v]) continue;
      read[v] = true;
      for (const graphdef::Port& input : vertices[v].inputs) stack.push_back(input.vertex);
    }
    return read;
  }

  // Keras 3 may save each weight twice, so one that no signature reads does not count.
  Status MarkTrainable(const std::map<int, std::string>& object_keys, Evaluator& evaluator) {
    std::set<std::string> keys;
    std::set<std::string> tensors = meta_.trainable_tensors.value_or(std::set<std::string>());
    for (const int object : meta_.trainable_objects.value_or(std::set<int>())) {
      if (object_keys.contains(object)) keys.insert(object_keys.at(object));
    }
    if (object_keys.empty() && !meta_.trainable_tensors) {
      TensorPointers values;
      for (const importer::Weight& weight : weights) values.push_back(weight.stored.get());
      UG_ASSIGN_OR_RETURN(const auto imported, Import({AllOutputs()}, values, evaluator));
      for (const Node* node : importer::FindWeights(imported.builder->graph()))
        tensors.insert(std::string(node->op.name()) + ":0");
    }
    const std::vector<bool> read = FindRead();
    for (int w = 0; w < stored_.size(); ++w) {
      weights[w].trainable =
          (keys.contains(stored_[w].key) || tensors.contains(weights[w].name + ":0")) &&
          read[graph_.slots[slots_[w]].vertex] && IsInexact(weights[w].stored->dtype());
    }
    return OkStatus();
  }

  const Folder folder_;
  const MetaGraph meta_;
  graphdef::StatefulGraph graph_;
  std::vector<int> slots_;      // Of each weight.
  std::vector<Stored> stored_;  // For each that is listed.
  // The rest of the checkpoint, if there is one: the tensors that variables are only parts of, and
  // the entries that no variable has.
  std::map<std::string, TensorRef> partitioned_;
  std::optional<Records> others_;
};

}  // namespace

StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string& path,
                                                         absl::Span<const std::string> tags,
                                                         Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(Folder folder, Folder::Open(path));
  StatusOr<MetaGraph> meta = DecodeMetaGraph(folder.bytes(), tags);
  if (!meta.ok()) return files::Within(folder.file(), meta.status());
  auto file = std::make_unique<SavedModelFile>(std::move(folder), *std::move(meta));
  UG_RETURN_IF_ERROR(file->Load(evaluator));
  return file;
}

}  // namespace ug::saved_model
