#include "tools/command/computation.h"

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "unigrad/unigrad.h"

namespace ug::command {
namespace {

using Shared = std::shared_ptr<UG_Function>;

// Loads a value for a tensor of the graph. `role` is the option that names the file.
UG_Tensor* LoadFor(UG_Context* ctx, const UG_Tensor* tensor, const Binding& binding,
                   const std::string& role, UG_Status* status) {
  UG_Tensor* const value = UG_LoadNpy(ctx, binding.file.c_str(), status);
  if (!Ok(status)) return nullptr;
  const int rank = UG_TensorRank(tensor);
  bool fits = rank < 0 || rank == UG_TensorRank(value);
  for (int axis = 0; fits && axis < rank; ++axis) {
    const int64_t size = UG_TensorDim(tensor, axis);
    fits = size < 0 || size == UG_TensorDim(value, axis);
  }
  const std::string mismatch = role + ": '" + binding.name + "' is " + SpecOf(tensor) + ", but " +
                               binding.file + " holds " + SpecOf(value);
  if (!fits) Fail(status, mismatch);
  if (UG_TensorType(tensor) != UG_TensorType(value)) {
    Fail(status, mismatch + "; convert it, in NumPy with .astype('" +
                     UG_DataTypeName(UG_TensorType(tensor)) + "')");
  }
  return value;
}

Tensors FindAll(const GraphFile& graph, const std::vector<Binding>& bindings, UG_Status* status) {
  Tensors tensors;
  for (const Binding& binding : bindings) tensors.push_back(graph.Find(binding.name, status));
  return tensors;
}

// The model of `grad`. Its inputs are the feeds' values, and then the seed if there is one.
//
// A gradient by an inner tensor needs that tensor on the tape. So the graph is cut at each of them
// into stages, and a stage takes the feeds and the results of all stages before it.
struct GradientModel {
  std::vector<Shared> stages;  // The last gives --of.
  std::vector<int> sources;    // For each --wrt, its position among the feeds and those results.
  size_t num_feeds = 0;
  Options options;

  Tensors operator()(UG_Context* ctx, const Tensors& inputs, UG_Status* status) const {
    const Owned<UG_Context> tape(UG_NewTape(ctx, 0, status));
    Tensors values = inputs;
    values.resize(num_feeds);
    for (const int source : sources) {
      if (source < num_feeds) UG_Watch(tape.get(), values[source], status);
    }
    for (const Shared& stage : stages) {
      values.push_back(harness::Call(tape.get(), stage.get(), values, status)[0]);
      if (&stage != &stages.back()) UG_Watch(tape.get(), values.back(), status);
    }
    Tensors wrt;
    for (const int source : sources) wrt.push_back(values[source]);
    Tensors results(wrt.size());
    UG_Gradient(tape.get(), &values.back(), inputs.size() > num_feeds ? &inputs.back() : nullptr, 1,
                wrt.data(), static_cast<int32_t>(wrt.size()), results.data(), status);
    for (size_t i = 0; Ok(status) && i < results.size(); ++i) {
      if (results[i] != nullptr) continue;
      std::fprintf(stderr,
                   "unigrad: warning: no gradient flows from '%s' to '%s', so it is zeros\n",
                   options.of.c_str(), options.wrt[i].name.c_str());
      results[i] = UG_ZerosLike(ctx, wrt[i], status);
    }
    results.push_back(values.back());
    return results;
  }
};

Computation PrepareGradients(UG_Context* ctx, const GraphFile& graph, const Options& options,
                             Feeds feeds, UG_Status* status) {
  UG_Tensor* const target = graph.Find(options.of, status);
  const Tensors wrt = FindAll(graph, options.wrt, status);
  if (!Ok(status)) return {};
  // A weight becomes an argument, as it is in training.
  for (UG_Tensor* tensor : wrt) {
    const UG_Node* node = graph.nodes()[graph.ProducerOf(tensor)].get();
    if (UG_NodeOpType(node) == std::string_view("Const"))
      FeedItsOwnValue(ctx, graph, tensor, feeds, status);
  }
  Tensors arguments = feeds.values;
  if (!options.seed.empty()) {
    arguments.push_back(LoadFor(ctx, target, {options.of, options.seed}, "--seed", status));
  }

  GradientModel model{.num_feeds = feeds.values.size(), .options = options};
  Tensors in_order = wrt;
  std::ranges::stable_sort(in_order, {},
                           [&](UG_Tensor* tensor) { return graph.ProducerOf(tensor); });
  for (UG_Tensor* tensor : in_order) {
    if (feeds.IndexOf(tensor) >= 0) continue;
    model.stages.emplace_back(graph.Extract(feeds.tensors, {tensor}, status));
    feeds.tensors.push_back(tensor);
  }
  model.stages.emplace_back(graph.Extract(feeds.tensors, {target}, status));
  for (UG_Tensor* tensor : wrt) model.sources.push_back(feeds.IndexOf(tensor));
  return {harness::NewFunction("grad", static_cast<int>(wrt.size()) + 1, std::move(model), status),
          arguments};
}

}  // namespace

int Feeds::IndexOf(const UG_Tensor* tensor) const {
  const auto found = std::ranges::find(tensors, tensor);
  return found == tensors.end() ? -1 : static_cast<int>(found - tensors.begin());
}

Feeds LoadFeeds(UG_Context* ctx, const GraphFile& graph, const std::vector<Binding>& bindings,
                UG_Status* status) {
  Feeds feeds{FindAll(graph, bindings, status)};
  for (size_t i = 0; i < bindings.size(); ++i) {
    feeds.values.push_back(LoadFor(ctx, feeds.tensors[i], bindings[i], "--feed", status));
  }
  return feeds;
}

void FeedItsOwnValue(UG_Context* ctx, const GraphFile& graph, UG_Tensor* tensor, Feeds& feeds,
                     UG_Status* status) {
  if (feeds.IndexOf(tensor) >= 0) return;
  const Computation value{graph.Extract(feeds.tensors, {tensor}, status), feeds.values};
  const Tensors results = value.Call(ctx, status);
  feeds.tensors.push_back(tensor);
  feeds.values.push_back(Ok(status) ? results[0] : nullptr);
}

Computation Prepare(UG_Context* ctx, const GraphFile& graph, const Options& options,
                    UG_Status* status) {
  const Feeds feeds = LoadFeeds(ctx, graph, options.feeds, status);
  if (!options.of.empty()) return PrepareGradients(ctx, graph, options, feeds, status);
  const Shared part = graph.Extract(feeds.tensors, FindAll(graph, options.fetches, status), status);
  const auto model = [part](UG_Context* trace, const Tensors& inputs, UG_Status* trace_status) {
    return harness::Call(trace, part.get(), inputs, trace_status);
  };
  return {harness::NewFunction("run", static_cast<int>(options.fetches.size()), model, status),
          feeds.values};
}

}  // namespace ug::command
