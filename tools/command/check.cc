#include <cstdio>

#include "tools/command/commands.h"
#include "tools/command/computation.h"
#include "unigrad/checker.h"
#include "unigrad/tensor.h"

namespace ug::command {
namespace {

UG_Tensor* FindFloats(const ModelGraph& graph, const std::string& name, ModelGraph::Side side,
                      UG_Status* status) {
  UG_Tensor* const tensor = graph.Find(name, side, status);
  const UG_DataType dtype = UG_TensorType(tensor);
  if (UG_DataTypeIsFloat(dtype) == 0 && UG_DataTypeIsComplex(dtype) == 0) {
    Fail(status, "'" + name + "' is " + SpecOf(tensor) + ", and only floats can be checked");
  }
  return tensor;
}

// One tensor at a time, because differences by one must be free to change the others.
bool CheckOne(UG_Context* ctx, const ModelGraph& graph, Feeds feeds, UG_Tensor* target,
              const std::string& name, UG_Status* status) {
  UG_Tensor* const source = FindFloats(graph, name, ModelGraph::kInput, status);
  FeedItsOwnValue(ctx, graph, source, feeds, status);
  const int position = feeds.IndexOf(source);
  const Owned<UG_Function> function = Varying(
      "check", {graph.Extract(feeds.tensors, {target}, status), feeds.values}, position, status);
  const Owned<UG_CheckReport> report(
      UG_CheckGradients(ctx, function.get(), &feeds.values[position], 1, nullptr, status));
  if (Ok(status)) std::printf("%s: %s\n", name.c_str(), UG_CheckSummary(report.get()));
  return UG_CheckPassed(report.get()) != 0;
}

}  // namespace

void Check(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status) {
  const Feeds feeds = LoadFeeds(ctx, graph, options.feeds, status);
  UG_Tensor* const target = FindFloats(graph, options.of, ModelGraph::kOutput, status);
  std::string failures;
  for (const Binding& wrt : options.wrt) {
    if (!CheckOne(ctx, graph, feeds, target, wrt.name, status)) failures += " '" + wrt.name + "'";
  }
  if (!failures.empty()) Fail(status, "the check failed for" + failures);
}

}  // namespace ug::command
