#include "tools/command/computation.h"

#include <algorithm>
#include <string_view>

#include "tools/command/file_array.h"
#include "tools/command/printable.h"

namespace ug::command {
namespace {

// Loads a value for a tensor of the graph. `role` is the option that names the file.
UG_Tensor* LoadFor(UG_Context* ctx, const UG_Tensor* tensor, const Binding& binding,
                   const std::string& role, UG_Status* status) {
  const UG_DataType dtype = UG_TensorType(tensor);
  const uint32_t flags = UG_DataTypeWidened(dtype) == dtype ? 0 : UG_LOAD_AS_STORED;
  const FileArray array(binding, status);
  UG_Tensor* const value =
      UG_LoadTensorWithFlags(ctx, array.file.get(), array.key.c_str(), flags, status);
  if (!Ok(status)) return nullptr;
  const int rank = UG_TensorRank(tensor);
  bool fits = rank < 0 || rank == UG_TensorRank(value);
  for (int axis = 0; fits && axis < rank; ++axis) {
    const int64_t size = UG_TensorDim(tensor, axis);
    fits = size < 0 || size == UG_TensorDim(value, axis);
  }
  const std::string mismatch = role + ": '" + binding.name + "' is " + SpecOf(tensor) + ", but " +
                               array.place + " holds " + SpecOf(value);
  if (!fits) Fail(status, mismatch);
  // The .npy format has no bfloat16, and float16 is how a model stores what it computes in float32.
  if (UG_DataTypeWidened(dtype) == UG_FLOAT32 && UG_TensorType(value) == UG_FLOAT32 && flags != 0) {
    return UG_Cast(ctx, value, dtype, status);
  }
  if (dtype != UG_TensorType(value)) {
    const char* const name = UG_DataTypeName(dtype == UG_BFLOAT16 ? UG_FLOAT32 : dtype);
    Fail(status, mismatch + "; convert it, in NumPy with .astype('" + name + "')");
  }
  return value;
}

Tensors FindAll(const ModelGraph& graph, const std::vector<Binding>& bindings,
                ModelGraph::Side side, UG_Status* status) {
  Tensors tensors;
  for (const Binding& binding : bindings) tensors.push_back(graph.Find(binding.name, side, status));
  return tensors;
}

UG_Tensor* AddParameterLike(UG_Context* trace, const UG_Tensor* value, UG_Status* status) {
  return UG_AddParameter(trace, nullptr, UG_TensorType(value), UG_TensorDims(value),
                         UG_TensorRank(value), status);
}

// Inlines into `trace`, once, all that `wanted` need, with `parameters` for the tensors that are
// fed. Returns the tensors of the trace that stand for `wanted`.
Tensors Inline(UG_Context* trace, const ModelGraph& graph, const Feeds& parameters,
               const Tensors& wanted, UG_Status* status) {
  // A call would return a copy of an argument or of an earlier result, which nothing else reads.
  Feeds known = parameters;
  for (UG_Tensor* tensor : wanted) {
    if (known.IndexOf(tensor) < 0) known.tensors.push_back(tensor);
  }
  const Tensors inner(known.tensors.begin() + std::ssize(parameters.tensors), known.tensors.end());
  const Computation part{graph.Extract(parameters.tensors, inner, status), parameters.values};
  for (UG_Tensor* result : part.Call(trace, status)) known.values.push_back(result);
  Tensors results(wanted.size());
  for (size_t i = 0; Ok(status) && i < wanted.size(); ++i) {
    results[i] = known.values[known.IndexOf(wanted[i])];
  }
  return results;
}

// Its arguments are the feeds' values, and then the seed if there is one.
Computation PrepareGradients(UG_Context* ctx, const ModelGraph& graph, const Options& options,
                             Feeds feeds, UG_Status* status) {
  UG_Tensor* const target = graph.Find(options.of, ModelGraph::kOutput, status);
  Tensors wanted = FindAll(graph, options.wrt, ModelGraph::kInput, status);
  if (!Ok(status)) return {};
  // A weight becomes an argument, as it is in training.
  for (UG_Tensor* tensor : wanted) {
    const UG_Node* node = graph.nodes()[graph.ProducerOf(tensor)].get();
    if (UG_NodeOpType(node) == std::string_view("Const"))
      FeedItsOwnValue(ctx, graph, tensor, feeds, status);
  }
  Tensors arguments = feeds.values;
  if (!options.seed.file.empty()) {
    arguments.push_back(
        LoadFor(ctx, target, {options.of, options.seed.file, options.seed.key}, "--seed", status));
  }

  const Owned<UG_Context> owner(UG_NewTracingContext("grad", nullptr, status));
  const Owned<UG_Context> scope(UG_NewScope(owner.get(), status));
  UG_Context* const trace = scope.get();
  for (UG_Tensor*& value : feeds.values) value = AddParameterLike(trace, value, status);
  // TensorFlow's complex gradients are the conjugates of a trace's.
  const auto conjugate = [&](UG_Tensor* x) {
    return UG_DataTypeIsComplex(UG_TensorType(x)) != 0 ? UG_Conj(trace, x, status) : x;
  };
  UG_Tensor* const seed = options.seed.file.empty()
                              ? nullptr
                              : conjugate(AddParameterLike(trace, arguments.back(), status));
  wanted.push_back(target);
  const Tensors traced = Inline(trace, graph, feeds, wanted, status);

  const auto count = static_cast<int32_t>(options.wrt.size());
  Tensors results(count);
  UG_AddGradients(trace, &traced.back(), &seed, 1, traced.data(), count, results.data(), status);
  for (int i = 0; Ok(status) && i < count; ++i) {
    results[i] = conjugate(results[i]);
    if (results[i] != nullptr) continue;
    Warn("no gradient flows from '" + options.of + "' to '" + options.wrt[i].name +
         "', so it is zeros");
    results[i] = UG_ZerosLike(trace, traced[i], status);
  }
  results.push_back(traced.back());
  return {Owned<UG_Function>(UG_FinalizeFunction(owner.get(), results.data(), count + 1, status)),
          arguments};
}

}  // namespace

Tensors Computation::Call(UG_Context* ctx, UG_Status* status) const {
  Tensors results(std::max(UG_FunctionNumOutputs(function.get()), 0));
  UG_Call(ctx, function.get(), arguments.data(), static_cast<int32_t>(arguments.size()),
          results.data(), static_cast<int32_t>(results.size()), status);
  return results;
}

Owned<UG_Function> Varying(const char* name, Computation whole, int first, UG_Status* status) {
  using Bound = std::pair<Computation, int>;
  const UG_Model model = [](UG_Context* trace, UG_Tensor* const* inputs, int32_t num_inputs,
                            UG_Tensor** outputs, int32_t, void* user, UG_Status* trace_status) {
    auto& [inner, position] = *static_cast<Bound*>(user);
    std::copy_n(inputs, num_inputs, inner.arguments.begin() + position);
    std::ranges::copy(inner.Call(trace, trace_status), outputs);
  };
  const int32_t num_outputs = UG_FunctionNumOutputs(whole.function.get());
  return Owned<UG_Function>(UG_NewFunction(
      name, model, num_outputs, new Bound(std::move(whole), first),
      [](void* user) { delete static_cast<Bound*>(user); }, status));
}

int Feeds::IndexOf(const UG_Tensor* tensor) const {
  const auto found = std::ranges::find(tensors, tensor);
  return found == tensors.end() ? -1 : static_cast<int>(found - tensors.begin());
}

Feeds LoadFeeds(UG_Context* ctx, const ModelGraph& graph, const std::vector<Binding>& bindings,
                UG_Status* status) {
  Feeds feeds{FindAll(graph, bindings, ModelGraph::kInput, status)};
  for (size_t i = 0; i < bindings.size(); ++i) {
    feeds.values.push_back(LoadFor(ctx, feeds.tensors[i], bindings[i], "--feed", status));
  }
  return feeds;
}

void FeedItsOwnValue(UG_Context* ctx, const ModelGraph& graph, UG_Tensor* tensor, Feeds& feeds,
                     UG_Status* status) {
  if (feeds.IndexOf(tensor) >= 0) return;
  const Computation value{graph.Extract(feeds.tensors, {tensor}, status), feeds.values};
  const Tensors results = value.Call(ctx, status);
  feeds.tensors.push_back(tensor);
  feeds.values.push_back(Ok(status) ? results[0] : nullptr);
}

Computation Prepare(UG_Context* ctx, const ModelGraph& graph, const Options& options,
                    UG_Status* status) {
  const Feeds feeds = LoadFeeds(ctx, graph, options.feeds, status);
  if (!options.of.empty()) return PrepareGradients(ctx, graph, options, feeds, status);
  const Tensors fetches = FindAll(graph, options.fetches, ModelGraph::kOutput, status);
  return {Varying("run", {graph.Extract(feeds.tensors, fetches, status), feeds.values}, 0, status),
          feeds.values};
}

}  // namespace ug::command
