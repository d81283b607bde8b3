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
    if (b.wants_reach(i)) tape->Expose(*arguments.back());
    sources.push_back(arguments.back());
  }
  Outputs results;
  UG_RETURN_IF_ERROR(Replay(b.op().attr("f").As<Graph>(), *tape, std::move(arguments), results));
  std::vector<Cotangent> seeds;
  for (int i = 0; i < results.size(); ++i) seeds.push_back(b.upstream_cotangent(i));
  std::vector<Cotangent> gradients;
  UG_RETURN_IF_ERROR(
      tape->PullBack(b.context(), Borrow(results), seeds, Borrow(sources), gradients));
  for (int i = 0, next = 0; i < b.num_inputs(); ++i) {
    if (b.wants(i)) b.AddCotangent(i, std::move(gradients[next++]));
  }
  return OkStatus();
}

}  // namespace

void CheckpointGradient(Backward& b) { b.Check(Recompute(b)); }

}  // namespace ug
