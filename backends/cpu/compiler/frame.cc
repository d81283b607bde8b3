#include "backends/cpu/compiler/frame.h"

#include <algorithm>
#include <cstring>

#include "backends/cpu/kernels/interruptible.h"
#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/row_list.h"
#include "core/context/evaluator.h"
#include "core/graph/control_flow.h"
#include "core/tensor/donation.h"
#include "core/tensor/list.h"

namespace ug {
namespace {

using Kind = Instruction::Kind;

}  // namespace

Frame::Lease::Lease(const Plan& plan)
    : arena_(plan.arena_bytes_), frame_(plan.idle_.exchange(nullptr, std::memory_order_acquire)) {
  if (!frame_) {
    const std::lock_guard lock(plan.mutex_);
    if (plan.more_idle_.empty()) {
      // Room for every frame there is, so that handing one back cannot fail.
      plan.more_idle_.reserve(plan.more_idle_.capacity() + 1);
      frame_ = std::make_unique<Frame>(plan);
    } else {
      frame_ = std::move(plan.more_idle_.back());
      plan.more_idle_.pop_back();
    }
  }
  frame_->bases_[kArenaSlot] = arena_.data();
}

Frame::Lease::~Lease() {
  if (frame_->dirty_) return;
  const Plan& plan = frame_->plan_;
  for (const int slot : plan.spares_) frame_->tensors_[slot] = nullptr;
  frame_.reset(plan.idle_.exchange(frame_.release(), std::memory_order_acq_rel));
  if (!frame_) return;
  const std::lock_guard lock(plan.mutex_);
  plan.more_idle_.push_back(std::move(frame_));
}

Frame::Frame(const Plan& plan)
    : plan_(plan),
      bases_(plan.num_slots_),
      tensors_(plan.num_slots_),
      reads_(plan.num_slots_),
      addresses_(plan.most_operands_) {
  for (const auto& constant : plan.constants_) Store(constant.first, constant.second);
  for (const Instruction& instruction : plan.instructions_) {
    if (instruction.kind != Kind::kKernel) continue;
    for (const ValueIds* ids : {&instruction.node->inputs, &instruction.node->outputs}) {
      for (const int id : *ids) {
        headers_.push_back(Tensor::Over(plan.graph_->spec(id), nullptr, nullptr));
        header_pointers_.push_back(headers_.back().get());
      }
    }
  }
}

Status Frame::Run(Evaluator& evaluator, absl::Span<TensorRef> arguments, Arguments mode,
                  Outputs& results) {
  dirty_ = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const int slot = plan_.parameters_[i];
    if (slot != kNoSlot)
      Store(slot, mode == Arguments::kTake ? std::move(arguments[i]) : arguments[i]);
  }
  const bool interruptible = evaluator.interruptible();
  for (const Instruction& instruction : plan_.instructions_) {
    if (interruptible) UG_RETURN_IF_ERROR(evaluator.Poll());
    const auto run = [&] { return RunOnElements(evaluator, instruction); };
    UG_RETURN_IF_ERROR(instruction.kind > Kind::kCopy ? RunOnTensors(evaluator, instruction)
                       : interruptible                ? RunInterruptibly(evaluator, run)
                                                      : run());
    for (const auto& [slot, spare] : instruction.releases) {
      if (spare != kNoSlot && tensors_[slot] && tensors_[slot]->Exclusive()) {
        tensors_[spare] = std::move(tensors_[slot]);
      }
      tensors_[slot] = nullptr;
    }
  }
  results.clear();
  for (const Plan::Result& result : plan_.results_) {
    results.push_back(result.slot == kNoSlot ? nullptr
                      : result.last          ? std::move(tensors_[result.slot])
                                             : tensors_[result.slot]);
  }
  dirty_ = false;
  return OkStatus();
}

void Frame::AllocateOutputs(const Instruction& instruction) {
  for (const Instruction::Allocation& allocation : instruction.allocations) {
    const TensorSpec& spec = plan_.graph_->spec(instruction.node->outputs[allocation.output]);
    TensorRef* donor = allocation.reuse != kNoSlot ? &tensors_[allocation.reuse] : nullptr;
    TensorRef result;
    if (donor == nullptr || !(*donor)->Exclusive() || (*donor)->dtype() != spec.dtype) {
      if (allocation.spare != kNoSlot) result = std::move(tensors_[allocation.spare]);
      if (!result) result = Tensor::New(spec.dtype, spec.shape);
    } else {
      // The donor's slot keeps its address, which the instruction is about to read.
      result = (*donor)->shape() == spec.shape ? std::move(*donor) : (*donor)->Alias(spec.shape);
    }
    Store(instruction.outputs[allocation.output].slot, std::move(result));
  }
}

Status Frame::RunOnElements(Evaluator& evaluator, const Instruction& instruction) {
  if (!instruction.allocations.empty()) AllocateOutputs(instruction);
  if (instruction.kind == Kind::kKernel) return RunKernelOn(evaluator, instruction);
  if (instruction.kind == Kind::kCopy) {
    const Tensor& result = *plan_.graph_->values[instruction.node->outputs[0]];
    const size_t bytes = SizeOf(result.dtype());
    cpu::StridedCopy(evaluator.pool(), bytes, result.dims(), Address(instruction.outputs[0]),
                     StridesOf(result.dims()),
                     Address(instruction.inputs[0]) + instruction.layout.offset * bytes,
                     instruction.layout.strides);
    return OkStatus();
  }
  void** next = addresses_.data();
  for (const Place& place : instruction.inputs) *next++ = Address(place);
  for (const Place& place : instruction.outputs) *next++ = Address(place);
  return instruction.step->Run(evaluator, addresses_.data(),
                               addresses_.data() + instruction.inputs.size());
}

Status Frame::RunKernelOn(Evaluator& evaluator, const Instruction& instruction) {
  const Op& op = instruction.node->op;
  const Inputs inputs(&header_pointers_[instruction.first_header], instruction.inputs.size());
  const Inputs outputs(inputs.end(), instruction.outputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i]->Rebind(Address(instruction.inputs[i]));
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i]->Rebind(Address(instruction.outputs[i]));
  if (instruction.revalidate) {
    InferredOutputs inferred;
    Inference inference(op, inputs, inferred);
    UG_RETURN_IF_ERROR(op.def().infer(inference));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (inferred[i].spec == outputs[i]->spec()) continue;
      return op.Error("gives ", inferred[i].spec, ", but was traced to give ", outputs[i]->spec());
    }
  }
  if (!HasWork(op.def(), inputs, outputs)) return OkStatus();
  if (op.def().updates() && outputs[0]->data() != inputs[0]->data() && outputs[0]->size() != 0) {
    std::memcpy(outputs[0]->mutable_data(), inputs[0]->data(), outputs[0]->bytes());
  }
  return instruction.kernel->compute({op, inputs, outputs, evaluator.pool()});
}

Status Frame::RunStackOp(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const bool push = instruction.kind == Kind::kPush;
  const Tensor& item = *plan_.graph_->values[push ? node.inputs[1] : node.outputs[1]];
  const int slot = instruction.inputs[0].slot;
  TensorRef& handle = tensors_[slot];
  const bool last = std::ranges::count(instruction.releases, slot, &Instruction::Release::slot) > 0;
  const Ref<cpu::RowList> list = cpu::RowList::Edit(*handle, last, item.spec(), push);
  list->Expect(trips_);
  UG_ASSIGN_OR_RETURN(std::byte* const row, push ? list->Push() : list->Pop());
  if (push) {
    std::memcpy(row, Address(instruction.inputs[1]), item.bytes());
  } else {
    Tensor& holder = list->holder();
    const int64_t offset = (row - holder.data()) / static_cast<int64_t>(SizeOf(item.dtype()));
    tensors_[instruction.outputs[1].slot] =
        instruction.item_is_tensor ? holder.Alias(item.shape(), offset) : TensorRef(&holder);
    bases_[instruction.outputs[1].slot] = row;
  }
  const TensorSpec& spec = plan_.graph_->spec(node.outputs[0]);
  const bool same =
      handle->data<ListStorage>() == list.get() && handle->spec().length == spec.length;
  Store(instruction.outputs[0].slot, same ? std::move(handle) : ListStorage::ToTensor(list, spec));
  return OkStatus();
}

Status Frame::RunEagerly(Evaluator& evaluator, const Instruction& instruction, Outputs& results) {
  TensorPointers operands;
  for (const Place& place : instruction.inputs) {
    operands.push_back(tensors_[place.slot].get());
    ++reads_[place.slot];
  }
  Donation donation;
  for (const Instruction::Release& release : instruction.releases) {
    if (reads_[release.slot] == 1) donation.Offer(tensors_[release.slot].get());
  }
  for (const Place& place : instruction.inputs) reads_[place.slot] = 0;
  return evaluator.Execute(instruction.node->op, operands, results);
}

Status Frame::RunOnTensors(Evaluator& evaluator, const Instruction& instruction) {
  const Node& node = *instruction.node;
  if (instruction.kind == Kind::kView) {
    const TensorSpec& spec = plan_.graph_->spec(node.outputs[0]);
    const Place& source = instruction.inputs[0];
    Store(instruction.outputs[0].slot,
          tensors_[source.slot]->Alias(
              spec.shape, source.offset / SizeOf(spec.dtype) + instruction.layout.offset));
    return OkStatus();
  }
  if (instruction.kind < Kind::kView) return RunStackOp(instruction);
  Outputs results;
  if (instruction.kind == Kind::kEager) {
    UG_RETURN_IF_ERROR(RunEagerly(evaluator, instruction, results));
  } else {
    Outputs operands;
    for (const Place& place : instruction.inputs) operands.push_back(tensors_[place.slot]);
    for (const Instruction::Release& release : instruction.releases)
      tensors_[release.slot] = nullptr;
    if (instruction.kind == Kind::kWhile) {
      UG_RETURN_IF_ERROR(RunWhile(evaluator, instruction, operands));
      results = std::move(operands);
    } else {
      UG_ASSIGN_OR_RETURN(const bool taken, ReadPredicate("If", operands[0].get()));
      const Plan& branch = taken ? *instruction.first : *instruction.second;
      UG_RETURN_IF_ERROR(branch.Run(evaluator, absl::MakeSpan(operands).subspan(1), results));
    }
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    // Later instructions rely on the traced shape to stay inside the buffer.
    const TensorSpec& spec = plan_.graph_->spec(node.outputs[i]);
    if (i >= results.size() || !results[i] || spec.dtype != results[i]->dtype() ||
        !spec.shape.Covers(results[i]->shape())) {
      return node.op.Error("output ", i, " is not the ", spec, " that it was traced as");
    }
    Store(instruction.outputs[i].slot, std::move(results[i]));
  }
  return OkStatus();
}

Status Frame::RunWhile(Evaluator& evaluator, const Instruction& instruction, Outputs& variables) {
  const Lease condition(*instruction.first);
  const Lease body(*instruction.second);
  Outputs verdict;
  body->trips_ = instruction.trips ? instruction.trips->At(Borrow(variables)) : 0;
  for (;; --body->trips_) {
    if (evaluator.interruptible()) UG_RETURN_IF_ERROR(evaluator.Poll());
    if (!instruction.trips) {
      UG_RETURN_IF_ERROR(
          condition->Run(evaluator, absl::MakeSpan(variables), Arguments::kShare, verdict));
      if (verdict[0]->rank() != 0) return CheckPredicate("While", verdict[0].get());
    }
    if (instruction.trips ? body->trips_ == 0 : !*verdict[0]->data<bool>()) return OkStatus();
    UG_RETURN_IF_ERROR(
        body->Run(evaluator, absl::MakeSpan(variables), Arguments::kTake, variables));
  }
}

}  // namespace ug
