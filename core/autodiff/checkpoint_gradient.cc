#include "core/autodiff/control_gradients.h"
#include "core/autodiff/tape.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

Status Recompute(Backward& b) {
  const auto tape = New<Tape>(b.context(), TapeOptions{.provisional = b.provisional()});
  Outputs arguments;
  Outputs sources;
  for (int i = 0; i < b.num_inputs(); ++i) {
    arguments.push_back(b.input(i).ref());
    // One tensor may be several inputs.
    UG_RETURN_IF_ERROR(Refresh(b.context(), arguments.back()));
    if (!b.wants(i)) continue;
    UG_RETURN_IF_ERROR(tape->Watch(*arguments.back()));
    sources.push_back(arguments.back());
  }
  Outputs results;
  UG_RETURN_IF_ERROR(Replay(b.op().attr("f").As<Graph>(), *tape, std::move(arguments), results));
  TensorPointers targets;
  TensorPointers seeds;
  for (int i = 0; i < results.size(); ++i) {
    if (!b.upstream(i)) continue;
    targets.push_back(results[i].get());
    seeds.push_back(b.upstream(i).tensor());
  }
  Outputs gradients;
  UG_RETURN_IF_ERROR(tape->Gradient(b.context(), targets, seeds, Borrow(sources), gradients));
  for (int i = 0, next = 0; i < b.num_inputs(); ++i) {
    if (b.wants(i)) b.Add(i, {b, std::move(gradients[next++])});
  }
  return OkStatus();
}

}  // namespace

void CheckpointGradient(Backward& b) { b.Check(Recompute(b)); }

}  // namespace ug
