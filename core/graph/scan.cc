// Scan, as a While loop that indexes its sequences and pushes its outputs onto lists.

#include <algorithm>

#include "core/context/algebra.h"
#include "core/graph/control_flow.h"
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
    return OkStatus();
  }

  // The specs of one trip's outputs.
  StatusOr<std::vector<TensorSpec>> OutputSpecs(Context& context) const {
    std::vector<TensorSpec> specs = SpecsOf(carries_);
    specs.push_back({DType::kInt64});
    const auto step = [&](Context& inner, Inputs inputs, Outputs& results) {
      return Step(inner, inputs.first(carries_.size()), inputs.back(), results);
    };
    UG_ASSIGN_OR_RETURN(const OpenTrace trace, BeginTrace(context, "scan_body", specs, step));
    return SpecsOf(Inputs(Borrow(trace.results)).subspan(carries_.size()));
  }

  Status RunOnHost(Context& context, int64_t length, Outputs& outputs) const {
    Emitter e(context);
    const size_t n = carries_.size();
    std::vector<std::vector<Expr>> columns;
    outputs = Outputs(carries_.begin(), carries_.end());
    for (int64_t i = 0; i < length; ++i) {
      UG_RETURN_IF_ERROR(context.host().Poll());
      Outputs results;
      UG_RETURN_IF_ERROR(Step(context, Borrow(outputs), e.Int(i).tensor(), results));
      columns.resize(results.size() - n);
      for (int j = 0; j < columns.size(); ++j)
        columns[j].emplace_back(e, std::move(results[n + j]));
      results.resize(n);
      UG_RETURN_IF_ERROR(CheckBody("Scan", Borrow(outputs), results));
      outputs = std::move(results);
    }
    for (const std::vector<Expr>& column : columns) outputs.push_back(Apply<"Pack">(column).ref());
    return e.status();
  }

  Status Emit(Context& context, int64_t length, const LoopOptions& options,
              Outputs& outputs) const {
    UG_ASSIGN_OR_RETURN(const std::vector<TensorSpec> specs, OutputSpecs(context));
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
      UG_RETURN_IF_ERROR(Step(inner, variables.first(n), variables.back(), results));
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
      const Expr size = Apply<"GatherV2">({ShapeOf({e, sequence}), e.Int(0), e.Int(0)});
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
    return scanner.RunOnHost(context, length, outputs);
  }
  return scanner.Emit(context, length, options, outputs);
}

}  // namespace ug
