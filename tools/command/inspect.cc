#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <map>
#include <string_view>
#include <unordered_set>

#include "tools/command/commands.h"
#include "tools/command/file_array.h"
#include "tools/command/printable.h"

namespace ug::command {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

bool Is(const UG_Node* node, std::string_view op) { return UG_NodeOpType(node) == op; }

// An unsupported node goes by the op that it has in the file.
std::vector<std::string> OpsOf(const ModelGraph& graph, const std::vector<Owned<UG_Node>>& nodes) {
  std::map<std::string, std::string> originals;
  for (const ModelGraph::Unsupported& node : graph.unsupported()) {
    originals[Printable(node.name)] = node.op;
  }
  std::vector<std::string> ops;
  for (const Owned<UG_Node>& node : nodes) {
    const std::string type = UG_NodeOpType(node.get());
    const auto original = originals.find(Printable(UG_NodeName(node.get())));
    // A name is unique only within its own body, and what stands in for a node is an internal op.
    ops.push_back(original != originals.end() && type.starts_with('_') ? original->second : type);
  }
  return ops;
}

Table Tally(const std::vector<std::string>& ops) {
  std::map<std::string, int> counts;
  for (const std::string& op : ops) ++counts[op];
  Table rows;
  for (const auto& entry : counts) rows.emplace_back(entry.first, std::to_string(entry.second));
  return rows;
}

void Print(const std::string& title, const Table& rows) {
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::printf("%s:%s\n", Printable(title).c_str(), rows.empty() ? " none" : "");
  for (const auto& row : rows) {
    std::printf("  %-*s  %s\n", static_cast<int>(width), Printable(row.first).c_str(),
                Printable(row.second).c_str());
  }
}

Table Describe(const Endpoints& endpoints) {
  Table rows;
  for (const Endpoint& endpoint : endpoints) {
    std::string text = endpoint.spec != nullptr ? SpecOf(endpoint.spec) : "of an unsupported dtype";
    if (endpoint.tensor != endpoint.name && endpoint.tensor != endpoint.name + ":0") {
      text += ", the tensor " + endpoint.tensor;
    }
    rows.emplace_back(endpoint.name, text);
  }
  return rows;
}

void PrintWeights(UG_Context* ctx, const UG_LoadedModel* model, UG_Status* status) {
  Table rows;
  for (int w = 0; w < UG_ModelNumWeights(model); ++w) {
    const char* const name = UG_ModelWeightName(model, w);
    const UG_Tensor* const value = UG_GetModelWeight(ctx, model, name, status);
    // A frozen graph has a constant for every shape and list of axes.
    if (HasFormat(model, "GraphDef") && UG_DataTypeIsFloat(UG_TensorType(value)) == 0) continue;
    const bool trainable = UG_ModelWeightIsTrainable(model, w) != 0;
    rows.emplace_back(name, SpecOf(value) + (trainable ? "" : ", not trainable"));
  }
  if (!rows.empty()) Print("weights", rows);
}

// The inside of a quoted Graphviz string that shows `text` as it is. There a backslash starts an
// escape such as \N, and an ampersand an entity.
std::string DotText(const std::string& text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

void PrintEndpoints(const ModelGraph& graph) {
  std::unordered_set<const UG_Tensor*> read;
  for (const Owned<UG_Node>& node : graph.nodes()) {
    for (int i = 0; i < UG_NodeNumInputs(node.get()); ++i) read.insert(UG_NodeInput(node.get(), i));
  }
  const Signature& signature = graph.signature();
  for (const Endpoint& output : signature.outputs) read.insert(graph.FindIfAny(output.tensor));
  Table inputs = Describe(signature.inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const UG_Tensor* const tensor = graph.FindIfAny(signature.inputs[i].tensor);
    if (tensor != nullptr && !read.contains(tensor)) inputs[i].second += ", unused";
  }
  Print("inputs", inputs);
  Print("outputs", Describe(signature.outputs));
}

void PrintOps(const ModelGraph& graph) {
  int64_t constants = 0;
  for (const Owned<UG_Node>& node : graph.nodes()) {
    if (Is(node.get(), "Const")) constants += UG_TensorSize(UG_NodeOutput(node.get(), 0));
  }
  Table unsupported;
  for (const ModelGraph::Unsupported& node : graph.unsupported()) {
    unsupported.emplace_back(node.name, node.op + ": " + node.reason);
  }
  Print("ops (" + std::to_string(graph.nodes().size()) + " nodes, " + std::to_string(constants) +
            " elements in constants)",
        Tally(OpsOf(graph, graph.nodes())));
  if (const auto& inner = graph.inner_nodes(); !inner.empty()) {
    Print("ops inside loops and branches (" + std::to_string(inner.size()) + " nodes)",
          Tally(OpsOf(graph, inner)));
  }
  Print("unsupported", unsupported);
}

void Draw(const ModelGraph& graph) {
  const std::vector<std::string> ops = OpsOf(graph, graph.nodes());
  std::puts("digraph {\n  node [shape=box];");
  for (int n = 0; n < graph.nodes().size(); ++n) {
    const UG_Node* node = graph.nodes()[n].get();
    const char* style = !Is(node, ops[n])         ? ", color=red"
                        : Is(node, "Placeholder") ? ", shape=ellipse"
                        : Is(node, "Const")       ? ", color=gray"
                                                  : "";
    std::printf("  n%d [label=\"%s\\n%s\"%s];\n", n, DotText(UG_NodeName(node)).c_str(),
                DotText(ops[n]).c_str(), style);
    for (int i = 0; i < UG_NodeNumInputs(node); ++i) {
      const UG_Tensor* input = UG_NodeInput(node, i);
      std::printf("  n%d -> n%d [label=\"%s\"];\n", graph.ProducerOf(input), n,
                  SpecOf(input).c_str());
    }
  }
  std::puts("}");
}

// Each signature, or that of --signature, and then the weights that they share.
void SummarizeSignatures(UG_Context* ctx, const UG_LoadedModel* model, const Options& options,
                         UG_Status* status) {
  const int only = options.signature.empty() ? -1 : ChooseSignature(model, options, status).index;
  if (UG_ModelNumSignatures(model) == 0) std::puts("signatures: none");
  for (int s = 0; Ok(status) && s < UG_ModelNumSignatures(model); ++s) {
    if (only >= 0 && s != only) continue;
    const ModelGraph graph(model, Signature(model, s), {}, status);
    if (!Ok(status)) return;
    std::printf("signature %s\n", Printable(UG_ModelSignatureName(model, s)).c_str());
    PrintEndpoints(graph);
    PrintOps(graph);
    std::puts("");
  }
  if (Ok(status)) PrintWeights(ctx, model, status);
}

void InspectModel(UG_Context* ctx, const UG_LoadedModel* model, const Options& options,
                  UG_Status* status) {
  if (HasFormat(model, "SavedModel") && !options.dot) {
    return SummarizeSignatures(ctx, model, options, status);
  }
  const ModelGraph graph(model, ChooseSignature(model, options, status), {}, status);
  if (!Ok(status)) return;
  if (options.dot) return Draw(graph);
  PrintEndpoints(graph);
  PrintWeights(ctx, model, status);
  PrintOps(graph);
}

void InspectTensors(UG_Context* ctx, const UG_TensorFile* file, UG_Status* status) {
  Table tensors;
  Table unsupported;
  for (const std::string& key : KeysOf(file)) {
    const UG_Tensor* const spec = UG_LoadTensorSpec(ctx, file, key.c_str(), status);
    if (Ok(status)) tensors.emplace_back(key, SpecOf(spec));
    if (UG_GetCode(status) != UG_UNIMPLEMENTED) continue;
    unsupported.emplace_back(key, UG_GetMessage(status));
    UG_ResetStatus(status);
  }
  if (!Ok(status)) return;
  Table metadata;
  for (int i = 0; i < UG_TensorFileNumKeys(file); ++i) {
    const char* const key = UG_TensorFileKey(file, i);
    metadata.emplace_back(key, UG_TensorFileValue(file, key));
  }
  Print("tensors", tensors);
  if (!metadata.empty()) Print("metadata", metadata);
  if (!unsupported.empty()) Print("unsupported", unsupported);
}

// The content decides what a file is. Its name says what to try first, and so whose error to show.
bool IsNamedLikeTensors(const std::string& path) {
  std::error_code absent;
  return std::filesystem::exists(path + ".index", absent) ||
         std::ranges::any_of(std::array{".npy", ".npz", ".safetensors", ".index", ".checkpoint"},
                             [&](const char* suffix) { return path.ends_with(suffix); });
}

// A pipe has been used up by then, and a broken SavedModel must not pass for its checkpoint.
bool IsSurelyNoTensors(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_other(path, absent) ||
         std::filesystem::exists(path + "/saved_model.pb", absent) ||
         std::filesystem::exists(path + "/saved_model.pbtxt", absent);
}

}  // namespace

void Inspect(UG_Context* ctx, const Options& options, UG_Status* status) {
  if (!Ok(status)) return;
  const bool may_be_tensors = !options.dot && options.signature.empty() && options.tags.empty();
  Owned<UG_LoadedModel> model;
  Owned<UG_TensorFile> file;
  if (may_be_tensors && IsNamedLikeTensors(options.model)) {
    file.reset(UG_OpenTensorFile(options.model.c_str(), status));
    if (!file) model = LoadModel(options, nullptr);
  } else {
    model = LoadModel(options, status);
    if (!model && may_be_tensors && !IsSurelyNoTensors(options.model)) {
      file.reset(UG_OpenTensorFile(options.model.c_str(), nullptr));
    }
  }
  if (!model && !file) return;
  UG_ResetStatus(status);
  return model ? InspectModel(ctx, model.get(), options, status)
               : InspectTensors(ctx, file.get(), status);
}

}  // namespace ug::command
