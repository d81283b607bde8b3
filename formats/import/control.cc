// Operands reach a body as captured tensors, so a loop or branch takes only those that it reads.

#include "formats/import/control.h"

#include "core/context/algebra.h"
#include "core/graph/control_flow.h"

namespace ug::importer {
namespace {

// A scalar is true if it is not zero, and any other tensor if it is not empty.
Expr Truth(const Expr& x) {
  if (x.rank() > 0) return Cast(Apply<"Size">({x}), DType::kBool);
  return Cast(x, DType::kBool);
}

Status EmitLoop(Context& context, const Vertex& vertex, Inputs inputs, RegionEmitter emit,
                Outputs& outputs) {
  const Region& whole = vertex.regions[1];
  const size_t own = vertex.inputs.size();
  if (whole.results.size() != own || whole.parameters.size() != own) {
    return InvalidArgument("its body takes ", whole.parameters.size(), " values and returns ",
                           whole.results.size(), " for ", own, " loop variables");
  }
  Region body = whole;
  body.results.clear();
  std::vector<int> carried;
  for (int i = 0; i < inputs.size(); ++i) {
    if (i < own && Source(*whole.block, whole.results[i]) == whole.parameters[i]) continue;
    carried.push_back(i);
    if (i < own) body.results.push_back(whole.results[i]);
  }
  const auto test = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    UG_RETURN_IF_ERROR(emit(vertex.regions[0], inner, variables, results));
    Emitter e(inner);
    for (TensorRef& result : results) result = Truth({e, result}).ref();
    return e.status();
  };
  const auto step = [&](Context& inner, Inputs variables, Outputs& results) {
    return emit(body, inner, variables, results);
  };
  return EmitWhileCarrying(context, test, step, inputs, carried, outputs);
}

// Chooses among the branches by halving them. `index` is within their range, which starts at
// `first`.
Status EmitCases(Context& context, Tensor& index, int first, absl::Span<const Region> branches,
                 Inputs arguments, RegionEmitter emit, Outputs& outputs) {
  if (branches.size() == 1) return emit(branches[0], context, arguments, outputs);
  const int half = static_cast<int>(branches.size()) / 2;
  const auto among = [&](int start, absl::Span<const Region> some) {
    return [&, start, some](Context& inner, Inputs /*none*/, Outputs& results) {
      return EmitCases(inner, index, start, some, arguments, emit, results);
    };
  };
  Emitter e(context);
  const Expr lower = Less(Expr(e, &index), e.Int(first + half, DType::kInt32));
  UG_RETURN_IF_ERROR(e.status());
  return EmitIf(context, *lower.tensor(), among(first, branches.first(half)),
                among(first + half, branches.subspan(half)), {}, outputs);
}

Status EmitBranch(Context& context, const Vertex& vertex, Inputs inputs, RegionEmitter emit,
                  Outputs& outputs) {
  if (inputs.empty()) return InvalidArgument("it has no inputs");
  Emitter e(context);
  const Expr selector(e, inputs[0]);
  if (vertex.op == "Case") {
    // An index that is out of range chooses the last branch.
    const Expr last = e.Int(static_cast<int64_t>(vertex.regions.size()) - 1, DType::kInt32);
    const Expr index = Select(Less(selector, e.Int(0, DType::kInt32)), last, selector);
    UG_RETURN_IF_ERROR(e.status());
    return EmitCases(context, *index.tensor(), 0, vertex.regions, inputs.subspan(1), emit, outputs);
  }
  const auto branch = [&](const Region& region) {
    return [&](Context& inner, Inputs /*none*/, Outputs& results) {
      return emit(region, inner, inputs.subspan(1), results);
    };
  };
  const Expr truth = Truth(selector);
  UG_RETURN_IF_ERROR(e.status());
  return EmitIf(context, *truth.tensor(), branch(vertex.regions[0]), branch(vertex.regions[1]), {},
                outputs);
}

}  // namespace

Status EmitControlFlow(Context& context, const Vertex& vertex, Inputs inputs, RegionEmitter emit,
                       Outputs& outputs) {
  if (vertex.op == "While") return EmitLoop(context, vertex, inputs, emit, outputs);
  if (vertex.op == "PartitionedCall") return emit(vertex.regions[0], context, inputs, outputs);
  return EmitBranch(context, vertex, inputs, emit, outputs);
}

}  // namespace ug::importer
