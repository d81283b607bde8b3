// Loops and branches. In an eager context they are plain control flow, which a tape records op by
// op. In a trace each is one node, whose bodies are graphs.

#ifndef UNIGRAD_CORE_GRAPH_CONTROL_FLOW_H_
#define UNIGRAD_CORE_GRAPH_CONTROL_FLOW_H_

#include <cstdint>

#include "core/graph/trace.h"

namespace ug {

struct LoopOptions {
  // The loop ends after this many trips whatever its condition says. Negative: no limit.
  int64_t max_trips = -1;
  // If positive, the backward pass keeps the loop variables only every so many trips, and
  // recomputes the trips in between.
  int64_t checkpoint_every = 0;
};

// while (condition(variables)) variables = body(variables)
Status While(Context& context, Body condition, Body body, Inputs variables,
             const LoopOptions& options, Outputs& outputs);

Status If(Context& context, Tensor& predicate, Body then_branch, Body else_branch, Inputs inputs,
          Outputs& outputs);

// For each i: (carries, ys[i]) = body(carries, sequences[i]). Returns the carries, then each ys
// stacked. `inputs` holds the carries, then the sequences.
Status Scan(Context& context, Body body, Inputs inputs, int num_carries, const LoopOptions& options,
            Outputs& outputs);

// One While or If node, in any context. The node's inputs are the explicit ones followed by the
// outer tensors that the bodies use; a loop passes those through unchanged, as TensorFlow does.
Status EmitWhile(Context& context, Body condition, Body body, Inputs variables, Outputs& outputs);
// The same for variables that are known to need at least `specs`, which it relaxes until they hold
// on every trip. Each relaxation traces the body again, and so all loops inside it.
Status EmitWhileFrom(Context& context, Body condition, Body body, Inputs variables,
                     std::vector<TensorSpec>& specs, Outputs& outputs);
// A loop whose variables are only the inputs at the positions `carried`, which the body returns.
// The two bodies and `outputs` get all inputs, the others unchanged.
Status EmitWhileCarrying(Context& context, Body condition, Body body, Inputs inputs,
                         const std::vector<int>& carried, Outputs& outputs);
Status EmitIf(Context& context, Tensor& predicate, Body then_branch, Body else_branch,
              Inputs inputs, Outputs& outputs);

// Whether a loop's body returns variable i as it got it.
inline bool IsInvariant(const Graph& body, int i) { return body.results[i] == body.parameters[i]; }

// Fails unless a body has returned a tensor of the right dtype for each variable.
Status CheckBody(const char* op, Inputs variables, const Outputs& results);

// Fails unless `predicate` may be a boolean scalar.
Status CheckPredicate(const char* op, const Tensor* predicate);
// The same check, and then its value, from whichever device it is on.
StatusOr<bool> ReadPredicate(const char* op, const Tensor* predicate);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_CONTROL_FLOW_H_
