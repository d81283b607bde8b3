#include "core/passes/devices/rendezvous.h"

#include "core/context/evaluator.h"
#include "core/context/op_builder.h"

namespace ug {
namespace {

const OpDef& RegisterSend() {
  OpDef def{.name = "_Send", .summary = "Passes a value to another device."};
  OpBuilder(def)
      .Input("tensor", kAnyDType)
      .Attribute("channel", AttrKind::kInt)
      .Stateful()
      .NotDifferentiable()
      .Infer([](Inference& /*s*/) { return OkStatus(); });
  def.evaluate = [](Evaluator& evaluator, const Op& op, Inputs inputs, Outputs& /*outputs*/) {
    return evaluator.rendezvous()->Send(op.Int("channel"), inputs[0]->Alias());
  };
  return **RegisterOp(std::move(def));
}

const OpDef& RegisterReceive() {
  OpDef def{.name = "_Recv", .summary = "Waits for a value from another device."};
  OpBuilder(def)
      .Output("tensor")
      .Attribute("channel", AttrKind::kInt)
      .Attribute("spec", AttrKind::kObject)
      .Stateful()
      .NotDifferentiable()
      .Infer(
          [](Inference& s) { return s.Output(s.op().attr("spec").As<Box<TensorSpec>>().value); });
  def.evaluate = [](Evaluator& evaluator, const Op& op, Inputs /*inputs*/,
                    Outputs& outputs) -> Status {
    UG_ASSIGN_OR_RETURN(TensorRef tensor, evaluator.rendezvous()->Receive(op.Int("channel")));
    outputs.push_back(std::move(tensor));
    return OkStatus();
  };
  return **RegisterOp(std::move(def));
}

}  // namespace

Status Rendezvous::Send(int64_t channel, TensorRef tensor) {
  {
    std::unique_lock lock(mutex_);
    std::deque<TensorRef>& queue = channels_[channel];
    changed_.wait(lock, [&] { return queue.size() < kCapacity || !status_.ok(); });
    UG_RETURN_IF_ERROR(status_);
    queue.push_back(std::move(tensor));
  }
  changed_.notify_all();
  return OkStatus();
}

StatusOr<TensorRef> Rendezvous::Receive(int64_t channel) {
  std::unique_lock lock(mutex_);
  std::deque<TensorRef>& queue = channels_[channel];
  changed_.wait(lock, [&] { return !queue.empty() || !status_.ok(); });
  UG_RETURN_IF_ERROR(status_);
  if (queue.size() == kCapacity) changed_.notify_all();
  TensorRef tensor = std::move(queue.front());
  queue.pop_front();
  return tensor;
}

void Rendezvous::Abort(const Status& error) {
  const std::lock_guard lock(mutex_);
  status_.Update(error);
  changed_.notify_all();
}

Status Rendezvous::status() {
  const std::lock_guard lock(mutex_);
  return status_;
}

Op SendOp(int64_t channel) {
  static const OpDef& def = RegisterSend();
  return Op(def, {{"channel", channel}});
}

Op ReceiveOp(int64_t channel, const TensorSpec& spec) {
  static const OpDef& def = RegisterReceive();
  return Op(def, {{"channel", channel}, {"spec", Share(spec)}});
}

}  // namespace ug
