// Forward mode: a context that computes, beside each op, the tangents of its outputs. It keeps a
// tangent only for as long as something holds the tensor that it belongs to.

#ifndef UNIGRAD_CORE_TRANSFORMS_FORWARD_FORWARD_MODE_H_
#define UNIGRAD_CORE_TRANSFORMS_FORWARD_FORWARD_MODE_H_

#include "core/context/forward.h"
#include "core/graph/graph.h"
#include "core/graph/trace.h"
#include "core/transforms/companions.h"
#include "core/transforms/tracker.h"

namespace ug {

class ForwardMode final : public Tracker {
 public:
  // The ops on tangents go `into` the parent, or a batch on top of it.
  ForwardMode(Context& parent, Context& into) : Tracker(parent), into_(&into) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;
  bool Tracks(const Tensor& tensor) const override { return tangents_.Find(tensor) != nullptr; }
  bool Records(const Op& op, Inputs inputs) const override {
    return TracksAnInput(*this, op, inputs);
  }

  void SetTangent(Tensor& tensor, Tangent tangent);
  Tangent TangentOf(const Tensor* tensor) const;

  // Drops the tangents. From then on it only forwards.
  void Close() { tangents_.Clear(); }

 private:
  const Ref<Context> into_;
  Companions<Tangent> tangents_;
};

// Runs `body` on `inputs`, which have these tangents, and appends its outputs and theirs.
Status RunForward(Context& context, Context& into, Body body, Inputs inputs,
                  absl::Span<const Tangent> tangents, Outputs& outputs, Tangents& results);
Status ReplayForward(Context& context, Context& into, const Graph& graph, Inputs inputs,
                     absl::Span<const Tangent> tangents, Outputs& outputs, Tangents& results);

// The same along `vectors` that a user has chosen, whose zeros are exact. A tangent that is absent
// is null, and one that is missing is an error.
Status PushForward(Context& context, Context& into, Body body, Inputs inputs, Inputs vectors,
                   Outputs& outputs, Outputs& tangents);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_FORWARD_FORWARD_MODE_H_
