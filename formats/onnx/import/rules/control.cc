// If, Loop and Scan.

#include <algorithm>

#include "core/ops/geometry/list_shape.h"
#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

Expr AsScalar(const Expr& x) { return x.rank() == 0 ? x : Shaped(x, {}); }

void IfRule(Translation& t) {
  const Operation::Subgraph& yes = t.RequireSubgraph("then_branch", 0, t.num_outputs());
  const Operation::Subgraph& no = t.RequireSubgraph("else_branch", 0, t.num_outputs());
  const Expr condition = t.scalar(0);
  if (condition.dtype() != DType::kBool) t.Reject("the condition is ", condition.spec());
  // Writers branch on shapes, and the branch that is not taken need not fit them.
  if (const std::optional<Dims> known = condition.Ints())
    return t.OutputAll(t.Call(known->front() != 0 ? yes : no, t, {}));
  t.OutputAll(Branch(
      t, condition, [&](Emitter& e, const Exprs&) { return t.Call(yes, e, {}); },
      [&](Emitter& e, const Exprs&) { return t.Call(no, e, {}); }));
}

// The variables are the trip's number, the condition, those of the body, and a list for each of its
// further outputs.
void LoopRule(Translation& t) {
  const Expr limit = t.has(0) ? t.scalar(0) : Expr();
  if (!limit && !t.has(1)) t.Reject("it has neither a count nor a condition, and so never ends");
  Exprs variables = t.inputs(2, 0);
  variables.insert(variables.begin(),
                   {t.Int(0), t.has(1) ? t.scalar(1) : t.Scalar(1, DType::kBool)});
  const int own = static_cast<int>(variables.size());
  const Operation::Subgraph& body = t.RequireSubgraph("body", own, own - 1);
  const auto trip = [&](Emitter& e, const Exprs& v) {
    return t.Call(body, e, Exprs(v.begin(), v.begin() + own));
  };

  std::vector<TensorSpec> specs;
  for (const Expr& variable : variables) specs.push_back(variable.spec());
  if (body.num_outputs >= own) specs = Rehearse(t, specs, trip);
  for (int k = own - 1; k < body.num_outputs; ++k) {
    if (specs[k].dtype == DType::kVariant) t.Reject("its body's output ", k, " is a sequence");
    variables.push_back(EmptyList(t, {specs[k].dtype, Shape::Unknown()}));
  }

  const auto more = [&](Emitter&, const Exprs& v) -> Exprs {
    if (!limit) return {v[1]};
    return {t.has(1) ? LogicalAnd(v[1], Less(v[0], limit)) : Less(v[0], limit)};
  };
  const Exprs last = LoopWhile(t, variables, more, [&](Emitter& e, const Exprs& v) {
    Exprs next = trip(e, v);
    next[0] = t.has(1) ? AsScalar(next[0]) : v[1];
    next.insert(next.begin(), v[0] + 1);
    for (int i = own; i < next.size(); ++i) next[i] = Apply<"TensorListPushBack">({v[i], next[i]});
    return next;
  });
  for (int i = 2; i < last.size(); ++i) {
    t.Output(i < own ? last[i]
                     : Apply<"TensorListStack">({last[i], t.Int(-1, DType::kInt32)},
                                                {{"element_dtype", specs[i - 1].dtype}}));
  }
}

// An attribute that has an entry for each of `count` sequences, or else is zeros.
Dims PerSequence(Translation& t, const char* name, size_t count) {
  Dims values = t.HasAttr(name) ? t.IntsAttr(name) : Dims(count, 0);
  if (values.size() != count) t.Reject(name, " is ", values, ", for ", count, " sequences");
  return values;
}

Expr Directed(const Expr& x, int64_t backwards, int64_t axis = 0) {
  return backwards != 0 ? Apply<"ReverseV2">({x, x.emitter().Ints({axis})}) : x;
}

// In opset 8 every tensor has a batch axis in front, and the first input holds lengths.
void ScanRule(Translation& t) {
  const bool batched = t.opset() < 9;
  if (batched && t.has(0)) t.End(absl::UnimplementedError("sequence_lens is not supported"));
  const int count = static_cast<int>(t.CountAttr("num_scan_inputs"));
  const Exprs all = t.inputs(batched ? 1 : 0, count);
  Exprs states(all.begin(), all.end() - count), sequences(all.end() - count, all.end());
  const int num_states = static_cast<int>(states.size());
  const Operation::Subgraph& body = t.RequireSubgraph("body", num_states + count, num_states);
  const auto step = [&](Emitter& e, const Exprs& v) { return t.Call(body, e, v); };

  const Dims axes = PerSequence(t, "scan_input_axes", count);
  const Dims ways = PerSequence(t, batched ? "directions" : "scan_input_directions", count);
  for (int i = 0; i < count; ++i)
    sequences[i] = Directed(Moved(t, sequences[i], axes[i], 0), ways[i], batched ? 1 : 0);
  if (batched) {
    states.insert(states.end(), sequences.begin(), sequences.end());
    return t.OutputAll(ScanOver(t, {}, states, [&](Emitter&, const Exprs& v) {
      return ScanOver(t, {v.begin(), v.begin() + num_states}, {v.begin() + num_states, v.end()},
                      step);
    }));
  }
  Exprs results = ScanOver(t, states, sequences, step);
  const Dims places = PerSequence(t, "scan_output_axes", results.size() - num_states);
  const Dims orders = PerSequence(t, "scan_output_directions", places.size());
  for (int i = 0; i < places.size(); ++i) {
    Expr& result = results[num_states + i];
    result = Moved(t, Directed(result, orders[i]), 0, places[i]);
  }
  t.OutputAll(results);
}

}  // namespace

void AddControlRules(Rules& rules) {
  rules.Add("If", IfRule);
  rules.Add("Loop", LoopRule).OnSequences();
  rules.Add("Scan", ScanRule);
}

}  // namespace ug::onnx::reader
