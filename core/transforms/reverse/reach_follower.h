// A user's gradient rule runs only once, so it cannot be run again on a reach. Instead the reach is
// followed through the ops that the rule executes. See reach.h.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_REACH_FOLLOWER_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_REACH_FOLLOWER_H_

#include "core/context/expr.h"
#include "core/tensor/hash_map.h"

namespace ug {

class ReachFollower final : public Wrapper {
 public:
  using Wrapper::Wrapper;

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;

  // Does nothing for a tensor that is not of floats.
  void Follow(TensorRef gradient, TensorRef reach);
  // Null for a tensor that no op has computed from a followed one, which may reach anywhere.
  Tensor* ReachOf(const Tensor& tensor) const;

 private:
  struct Followed {
    TensorRef gradient;  // Held, so that its address is not reused.
    TensorRef reach;
  };

  Status ExecuteFollowed(const Op& op, Inputs inputs, Outputs& outputs);
  Status Move(const Op& op, Inputs inputs, const Outputs& outputs);
  Status Merge(const Op& op, Inputs inputs, const Outputs& outputs);

  HashMap<const Tensor*, Followed> followed_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_REACH_FOLLOWER_H_
