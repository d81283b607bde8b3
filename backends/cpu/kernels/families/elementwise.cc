// Every elementwise op that has a primitive of its name, and Cast and AddN, over the one
// broadcasting loop.

#include "backends/cpu/kernels/elementwise.h"

#include <array>

#include "backends/cpu/fusion/fused_loop.h"
#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/casts.h"
#include "core/context/registry.h"
#include "core/graph/graph.h"

namespace ug {
namespace {

using PrimitivesByDType = std::array<cpu::Primitive, cpu::kNumColumns>;

// By the op's index in the registry, so that a call searches for nothing. Filled once, while the
// kernel table is built.
std::vector<PrimitivesByDType>& Primitives() {
  static auto& primitives = *new std::vector<PrimitivesByDType>;
  return primitives;
}

const cpu::Primitive& PrimitiveOf(const OpDef& def, DType dtype) {
  return Primitives()[def.index][cpu::ColumnOf(dtype)];
}

Status Map(const cpu::Primitive& primitive, Inputs inputs, Tensor& out, ThreadPool& pool) {
  cpu::DenseOperand operands[3];
  for (size_t i = 0; i < inputs.size(); ++i) operands[i] = {inputs[i]->data(), inputs[i]->dims()};
  return cpu::Broadcast(pool, primitive, out.dims(), {operands, inputs.size()}, out.mutable_data());
}

Status Elementwise(const KernelCall& k) {
  // SelectV2's first input is its condition; the last always has the operands' dtype.
  return Map(PrimitiveOf(k.op.def(), k.inputs.back()->dtype()), k.inputs, k.out(), k.pool);
}

Status Cast(const KernelCall& k) {
  return Map(cpu::FindCast(k.in(0).dtype(), k.out().dtype()), k.inputs, k.out(), k.pool);
}

// The sum of `count` inputs of the loop. Pairwise, and each input is read once.
cpu::FusedLoopBuilder::Value PairwiseSum(cpu::FusedLoopBuilder& loop, const cpu::Primitive& add,
                                         size_t count) {
  if (count == 1) return loop.Input(add.operand, {1});
  const cpu::FusedLoopBuilder::Value first = PairwiseSum(loop, add, count / 2);
  return loop.Apply(add, first, PairwiseSum(loop, add, count - count / 2));
}

Status AddN(const KernelCall& k) {
  const cpu::Primitive& add = PrimitiveOf(Def<"AddV2">(), k.out().dtype());
  if (k.inputs.size() == 2) return Map(add, k.inputs, k.out(), k.pool);
  cpu::FusedLoopBuilder loop({k.out().size()});
  loop.Output(PairwiseSum(loop, add, k.inputs.size()));
  absl::InlinedVector<const void*, 8, PoolAllocator<const void*>> terms;
  for (const Tensor* input : k.inputs) terms.push_back(input->data());
  void* const sum = k.out().mutable_data();
  return loop.Build().Run(k.pool, terms.data(), &sum);
}

}  // namespace

TensorRef TrySmallElementwise(const OpDef& def, Inputs inputs) {
  constexpr int64_t kMostElements = 512;
  static const std::vector<PrimitivesByDType>& table = Primitives();
  if (def.index >= table.size() || inputs.empty() || inputs.size() > 2) return nullptr;
  const Tensor& a = *inputs.front();
  const Tensor& b = *inputs.back();
  const DType dtype = a.dtype();
  if (b.dtype() != dtype || !cpu::kNative.contains(dtype) || !def.inputs[0].dtypes.contains(dtype))
    return nullptr;
  const cpu::Primitive& primitive = table[def.index][cpu::ColumnOf(dtype)];
  const bool a_is_scalar = a.dims().empty();
  const bool b_is_scalar = b.dims().empty();
  const Tensor& whole = a_is_scalar ? b : a;
  if (primitive.arity != inputs.size() || primitive.failure != nullptr ||
      whole.size() > kMostElements || !(a_is_scalar || b_is_scalar || a.shape() == b.shape())) {
    return nullptr;
  }
  TensorRef result = Tensor::New(primitive.result, whole.shape());
  const unsigned scalars = a_is_scalar == b_is_scalar ? 0
                           : a_is_scalar              ? cpu::kScalarA
                                                      : cpu::kScalarB;
  primitive.loop(whole.size(), result->mutable_data(), a.data(), b.data(), nullptr, scalars);
  return result;
}

cpu::Primitive PrimitiveOf(const Graph& graph, const Node& node) {
  if (!node.op.def().elementwise()) return {};
  const DType dtype = graph.spec(node.inputs.back()).dtype;
  return node.op.Is("Cast") ? cpu::FindCast(dtype, graph.spec(node.outputs[0]).dtype)
                            : cpu::FindPrimitive(node.op.type(), dtype);
}

void AddElementwiseKernels(KernelTable& kernels) {
  for (const OpDef* def : AllOps()) {
    if (!def->elementwise() || def->custom) continue;
    for (int column = 0; column < cpu::kNumColumns; ++column) {
      const cpu::Primitive primitive = cpu::FindPrimitive(def->name, cpu::DTypeAt(column));
      if (!primitive) continue;
      Primitives().resize(def->index + 1);
      Primitives().back()[column] = primitive;
      kernels.Compute(def->name.c_str(), Elementwise);
    }
  }
  kernels.Compute("Cast", Cast, kDense);
  kernels.Compute("AddN", AddN);
}

}  // namespace ug
