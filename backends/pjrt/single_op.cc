#include "backends/pjrt/single_op.h"

#include <algorithm>

#include "backends/pjrt/runtime.h"
#include "core/context/expr.h"
#include "core/context/narrow.h"
#include "core/function/compilation.h"

namespace ug::pjrt {
namespace {

struct CompiledOp final : Object {
  CompiledOp(const Runtime& on, Op compiled) : runtime(on), op(std::move(compiled)) {}

  const Runtime& runtime;
  const Op op;
  // An outline for each input, or the value that the program has as a constant.
  Outputs signature;
  Ref<const Executable> executable;
};

// Whether input i may be an axis, a size or the like, which a program needs to know.
bool MayBeStructural(const Op& op, Inputs inputs, int i) {
  return kIndices.contains(inputs[i]->dtype()) && inputs[i]->size() <= 2 * kMaxRank &&
         i != op.def().indices &&
         !op.def().InputFor(i, static_cast<int>(inputs.size())).differentiable;
}

bool Matches(const TensorRef& expected, const Tensor* input) {
  if (expected->spec() != input->spec()) return false;
  if (!expected->on_host()) return true;
  const StatusOr<TensorRef> given = input->OnHost();
  return given.ok() && (*given)->Ints() == expected->Ints();
}

StatusOr<Ref<const Executable>> CompileFor(const CompiledOp& wanted, Evaluator& evaluator) {
  const auto emit = [&](Context& builder, Inputs parameters, Outputs& results) {
    TensorPointers operands = Borrow(wanted.signature);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i]->on_host()) operands[i] = parameters[i];
    }
    return builder.Execute(wanted.op, operands, results);
  };
  const std::vector<TensorSpec> specs = SpecsOf(Borrow(wanted.signature));
  UG_ASSIGN_OR_RETURN(const Closure closure, TraceBody(evaluator, wanted.op.type(), specs, emit));
  UG_ASSIGN_OR_RETURN(const Ref<const Compilation> compilation,
                      Compile(wanted.runtime, evaluator, *closure.graph, Borrow(wanted.signature)));
  return compilation->executable();
}

// Such an input is a constant only if more would otherwise be left to the host, so that a new seed
// or a new start of a slice needs no new program. No program is made before the first run.
StatusOr<Ref<const CompiledOp>> Prepare(const Runtime& runtime, Evaluator& evaluator, const Op& op,
                                        Inputs inputs) {
  const Ref<CompiledOp> compiled = New<CompiledOp>(runtime, op);
  Outputs& signature = compiled->signature;
  for (int i = 0; i < inputs.size(); ++i) {
    signature.push_back(inputs[i]->Outline());
    if (!MayBeStructural(op, inputs, i)) continue;
    UG_ASSIGN_OR_RETURN(const TensorRef value, inputs[i]->OnHost());
    signature[i] = Tensor::Literal(value->dtype(), value->shape(), value->Ints());
  }
  UG_ASSIGN_OR_RETURN(compiled->executable, CompileFor(*compiled, evaluator));
  for (TensorRef& entry : signature) {
    if (!entry->on_host()) continue;
    const TensorRef value = std::exchange(entry, entry->Outline());
    const StatusOr<Ref<const Executable>> trial = CompileFor(*compiled, evaluator);
    if (trial.ok() && CountHostNodes(**trial) <= CountHostNodes(*compiled->executable)) {
      compiled->executable = *trial;
    } else {
      entry = value;
    }
  }
  return Ref<const CompiledOp>(compiled);
}

}  // namespace

Status ExecuteOn(Device& device, Evaluator& evaluator, const Op& op, Inputs inputs,
                 Outputs& outputs) {
  const OpDef& def = op.def();
  if (def.evaluate || HasAny(inputs, DType::kVariant))
    return ExecuteOnHost(evaluator, op, inputs, outputs);
  if (def.expand && (op.CallsOut() || def.stateful)) return Expand(evaluator, op, inputs, outputs);
  UG_RETURN_IF_ERROR(CheckSignature(op, inputs));
  if (op.Is(OpKind::kIdentity)) {
    UG_ASSIGN_OR_RETURN(outputs.emplace_back(), device.Hold(*inputs[0]));
    return OkStatus();
  }
  if (def.source()) return ExecuteOnHost(evaluator, op, inputs, outputs);
  static auto& recent = *new Recent<CompiledOp, 1024>;
  const Runtime& runtime = RuntimeOn(device, evaluator.options());
  const auto serves = [&](const CompiledOp& known) {
    return &known.runtime == &runtime && known.op.SameAs(op) &&
           std::ranges::equal(known.signature, inputs, Matches);
  };
  // Serves runs under a lock, so what it may read is fetched before.
  for (int i = 0; i < inputs.size(); ++i) {
    if (MayBeStructural(op, inputs, i)) UG_RETURN_IF_ERROR(inputs[i]->OnHost().status());
  }
  UG_ASSIGN_OR_RETURN(const Ref<const CompiledOp> compiled, recent.FindOrMake(serves, [&] {
    return Prepare(runtime, evaluator, op, inputs);
  }));
  return compiled->executable->Run(evaluator, inputs, outputs);
}

}  // namespace ug::pjrt
