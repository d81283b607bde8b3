#include "backends/cpu/compiler/trip_count.h"

#include <algorithm>

#include "core/graph/control_flow.h"

namespace ug {

std::optional<TripCount> TripCount::Of(const Op& loop) {
  const Graph &cond = *SubgraphAt(loop, 0), &body = *SubgraphAt(loop, 1);
  const Node& test = cond.producer(cond.results[0]);
  TripCount count;
  count.up_ = test.op.Is("Less");
  if (cond.stateful || !(count.up_ || test.op.Is("Greater"))) return std::nullopt;
  const auto variable_of = [&](int id) {
    const auto found = std::ranges::find(cond.parameters, id);
    return found == cond.parameters.end() ? -1 : static_cast<int>(found - cond.parameters.begin());
  };
  const TensorSpec& spec = cond.spec(test.inputs[0]);
  count.counter_ = variable_of(test.inputs[0]);
  count.limit_ = variable_of(test.inputs[1]);
  if (count.counter_ < 0 || !kIndices.contains(spec.dtype) || spec.shape.rank() != 0 ||
      cond.spec(test.inputs[1]) != spec) {
    return std::nullopt;
  }
  if (const Tensor* constant = cond.constant(test.inputs[1])) {
    count.constant_limit_ = constant->IntAt(0);
  } else if (count.limit_ < 0 || !IsInvariant(body, count.limit_)) {
    return std::nullopt;
  }
  const Node& step = body.producer(body.results[count.counter_]);
  if (!step.op.Is(count.up_ ? Name("AddV2") : Name("Sub")) ||
      step.inputs[0] != body.parameters[count.counter_]) {
    return std::nullopt;
  }
  const Tensor* by = body.constant(step.inputs[1]);
  if (by == nullptr || by->rank() != 0 || by->IntAt(0) != 1) return std::nullopt;
  return count;
}

int64_t TripCount::At(Inputs variables) const {
  int64_t low = variables[counter_]->IntAt(0);
  int64_t high = limit_ >= 0 ? variables[limit_]->IntAt(0) : constant_limit_;
  if (!up_) std::swap(low, high);
  int64_t trips = 0;
  if (high <= low) return 0;
  return __builtin_sub_overflow(high, low, &trips) ? INT64_MAX : trips;
}

}  // namespace ug
