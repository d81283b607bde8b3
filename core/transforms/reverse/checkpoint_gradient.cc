#include "core/graph/replay.h"
#include "core/graph/update_order.h"
#include "core/transforms/reverse/control_gradients.h"
#include "core/transforms/reverse/seed_flow.h"
#include "core/transforms/reverse/tape.h"

namespace ug {
namespace {

Status Recompute(Backward& b) {
  const auto tape = New<Tape>(b.context(), TapeOptions{.provisional = b.provisional()});
  Outputs arguments;
  Outputs sources;
  std::vector<Cotangent> seeds;
  for (int i = 0; i < b.num_inputs(); ++i) {
    arguments.push_back(b.input(i).ref());
    // One tensor may be several inputs.
    if (tape->Tracks(*arguments.back())) UG_RETURN_IF_ERROR(Refresh(b.context(), arguments.back()));
    if (!b.wants(i)) continue;
    UG_RETURN_IF_ERROR(tape->Watch(*arguments.back()));
    if (!b.smooth(i)) tape->Expose(*arguments.back());
    sources.push_back(arguments.back());
    // The sweep goes on from the sums so far, so a call that reads a slice costs only that.
    seeds.push_back(PassesSumThrough(b, i) ? b.TakeCotangent(i) : Cotangent());
  }
  Outputs results;
  const Ref<const Graph> graph = ArrangedForGradient(b.op().attr("f").As<Graph>());
  UG_RETURN_IF_ERROR(Replay(*graph, *tape, std::move(arguments), results));
  TensorPointers targets = Borrow(sources);
  for (int i = 0; i < results.size(); ++i) {
    if (!b.upstream(i)) continue;
    targets.push_back(results[i].get());
    seeds.push_back(b.upstream_cotangent(i));
  }
  std::vector<Cotangent> gradients;
  UG_RETURN_IF_ERROR(tape->PullBack(b.context(), targets, seeds, Borrow(sources), gradients));
  for (int i = 0, next = 0; i < b.num_inputs(); ++i) {
    if (b.wants(i)) b.AddCotangent(i, std::move(gradients[next++]));
  }
  return OkStatus();
}

}  // namespace

void CheckpointGradient(Backward& b) { b.Check(Recompute(b)); }

}  // namespace ug
