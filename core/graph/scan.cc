// Scan, as a While loop that indexes its sequences and pushes its outputs onto lists.

#include <algorithm>

#include "core/context/algebra.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"
#include "core/ops/geometry/list_shape.h"

namespace ug {
namespace {

// What the sequences say of their common length.
StatusOr<int64_t> CommonLength(Inputs sequences) {
  if (sequences.empty()) return InvalidArgument("Scan: there is no sequence to loop over");
  int64_t length = kUnknown;
  for (int i = 0; i < sequences.size(); ++i) {
    const Shape& shape = sequences[i]->shape();
    const std::optional<int64_t> both = shape.rank() == 0 ? std::nullopt : Unify(length, shape[0]);
    if (!both) {
      return InvalidArgument(
          "Scan: the sequences need a first axis of one length, but sequence 0 is ",
          sequences[0]->shape(), " and sequence ", i, " is ", shape);
    }
    length = *both;
  }
  return length;
}

Status CheckCount(size_t first, size_t later) {
  if (later == first) return OkStatus();
  return InvalidArgument("Scan: the body returns ", first, " values, and then ", later);
}

// The graph of one trip: (carries, index) -> (carries, outputs).
struct TracedStep {
  Closure closure;
  std::vector<TensorSpec> outputs;  // On the first trip.
};

class Scanner {
 public:
  Scanner(Body body, Inputs inputs, int num_carries)
      : body_(body), carries_(inputs.first(num_carries)), sequences_(inputs.subspan(num_carries)) {}

  // One trip: the new carries, then this trip's outputs.
  Status Step(Context& context, Inputs carries, Tensor* index, Outputs& results) const {
    Emitter e(context);
    Outputs arguments(carries.begin(), carries.end());
    for (Tensor* sequence : sequences_) {
      arguments.push_back(Apply<"GatherV2">({Expr(e, sequence), Expr(e, index), e.Int(0)}).ref());
    }
    UG_RETURN_IF_ERROR(e.status());
    UG_RETURN_IF_ERROR(body_(context, Borrow(arguments), results));
    if (results.size() < carries.size()) {
      return InvalidArgument("Scan: the body returns ", results.size(), " values for ",
                             carries.size(), " carries");
    }
    for (int i = 0; i < results.size(); ++i) {
      if (!results[i]) return InvalidArgument("Scan: the body returns NULL for output ", i);
    }
    return CheckBody("Scan", carries, Outputs(results.begin(), results.begin() + carries.size()));
  }

  // The body is traced once, unless it changes the shape of a carry.
  StatusOr<TracedStep> TraceStep(Context& context) const {
    const size_t n = carries_.size();
    std::vector<TensorSpec> specs = SpecsOf(carries_);
    specs.push_back({DType::kInt64});
    const auto step = [&](Context& inner, Inputs inputs, Outputs& results) {
      return Step(inner, inputs.first(n), inputs.back(), results);
    };
    TracedStep traced;
    for (bool settled = false; !settled;) {
      const bool first = !traced.closure.graph;
      UG_ASSIGN_OR_RETURN(traced.closure, TraceBody(context, "scan_body", specs, step));
      const Graph& graph = *traced.closure.graph;
      const std::vector<TensorSpec> results = SpecsOf(graph.Tensors(graph.results));
      if (first) traced.outputs.assign(results.begin() + static_cast<int>(n), results.end());
      UG_RETURN_IF_ERROR(CheckCount(n + traced.outputs.size(), results.size()));
      settled = true;
      for (size_t i = 0; i < n; ++i) {
        if (specs[i].Covers(results[i])) continue;
        specs[i] = Relax(specs[i], results[i]);
        settled = false;
      }
    }
    return traced;
  }

  Status RunEagerly(Context& context, int64_t length, Outputs& outputs) const {
    Emitter e(context);
    const size_t n = carries_.size();
    std::vector<std::vector<Expr>> columns;
    outputs = Outputs(carries_.begin(), carries_.end());
    for (int64_t i = 0; i < length; ++i) {
      UG_RETURN_IF_ERROR(context.evaluator().Poll());
      Outputs results;
      UG_RETURN_IF_ERROR(Step(context, Borrow(outputs), e.Int(i).tensor(), results));
      if (i == 0) columns.resize(results.size() - n);
      UG_RETURN_IF_ERROR(CheckCount(n + columns.size(), results.size()));
      for (int j = 0; j < columns.size(); ++j)
        columns[j].emplace_back(e, std::move(results[n + j]));
      results.resize(n);
      outputs = std::move(results);
    }
    for (const std::vector<Expr>& column : columns) outputs.push_back(Apply<"Pack">(column).ref());
    return e.status();
  }

  Status Emit(Context& context, int64_t length, const LoopOptions& options,
              Outputs& outputs) const {
    UG_ASSIGN_OR_RETURN(const TracedStep traced, TraceStep(context));
    const std::vector<TensorSpec>& specs = traced.outputs;
    const size_t n = carries_.size();
    Emitter e(context);
    const Expr trips = TripCount(e, length, options.max_trips);
    // The variables are the carries, a list for each output, and the index.
    Outputs initial(carries_.begin(), carries_.end());
    for (const TensorSpec& spec : specs) initial.push_back(EmptyList(e, spec).ref());
    initial.push_back(e.Int(0).ref());
    UG_RETURN_IF_ERROR(e.status());

    const auto condition = [&](Context& inner, Inputs variables, Outputs& results) {
      Emitter test(inner);
      results.push_back(Less(Expr(test, variables.back()), trips).ref());
      return test.status();
    };
    const auto body = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
      Outputs arguments(variables.begin(), variables.begin() + n);
      arguments.emplace_back(variables.back());
      arguments.insert(arguments.end(), traced.closure.captures.begin(),
                       traced.closure.captures.end());
      UG_RETURN_IF_ERROR(Replay(*traced.closure.graph, inner, std::move(arguments), results));
      Emitter step(inner);
      for (size_t j = n; j < results.size(); ++j) {
        results[j] =
            Apply<"TensorListPushBack">({Expr(step, variables[j]), Expr(step, results[j])}).ref();
      }
      results.push_back((Expr(step, variables.back()) + 1).ref());
      return step.status();
    };
    UG_RETURN_IF_ERROR(While(context, condition, body, Borrow(initial),
                             {.checkpoint_every = options.checkpoint_every}, outputs));
    outputs.pop_back();
    for (int j = 0; j < specs.size(); ++j) {
      outputs[n + j] =
          Apply<"TensorListStack">({Expr(e, outputs[n + j]), e.Int(-1, DType::kInt32)},
                                   {{"element_dtype", specs[j].dtype}, {"num_elements", length}})
              .ref();
    }
    return e.status();
  }

 private:
  Expr TripCount(Emitter& e, int64_t length, int64_t max_trips) const {
    const auto known = [](const Tensor* sequence) { return sequence->shape()[0] != kUnknown; };
    if (std::ranges::all_of(sequences_, known)) return e.Int(length);
    Expr shortest;
    Expr longest;
    for (Tensor* sequence : sequences_) {
      const Expr size = GatherV2(ShapeOf({e, sequence}), e.Int(0), e.Int(0));
      shortest = shortest ? Minimum(shortest, size) : size;
      longest = longest ? Maximum(longest, size) : size;
    }
    // Where the lengths differ the loop goes on to the longest, so that indexing a shorter fails.
    if (max_trips < 0) return longest;
    return Select(Equal(shortest, longest), Minimum(longest, e.Int(max_trips)), longest);
  }

  const Body body_;
  const Inputs carries_;
  const Inputs sequences_;
};

}  // namespace

Status Scan(Context& context, Body body, Inputs inputs, int num_carries, const LoopOptions& options,
            Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(int64_t length, CommonLength(inputs.subspan(num_carries)));
  if (options.max_trips >= 0) length = std::min(length, options.max_trips);
  const Scanner scanner(body, inputs, num_carries);
  // With no trip, only a trace of the body can tell the outputs' dtypes and shapes.
  if (context.trace() == nullptr && length > 0 && options.checkpoint_every <= 0) {
    return scanner.RunEagerly(context, length, outputs);
  }
  return scanner.Emit(context, length, options, outputs);
}

}  // namespace ug
