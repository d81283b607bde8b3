#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/passes/patterns.h"
#include "backends/cpu/compiler/step.h"
#include "backends/cpu/fusion/fused_loop.h"
#include "backends/cpu/routines/casts.h"
#include "backends/cpu/routines/copy.h"
#include "core/context/evaluator.h"
#include "core/ops/geometry/strided_slice.h"
#include "core/passes/node_facts.h"

namespace ug {
namespace {

// Replaces a slice of input 0 by input 1, or adds input 1 to it. Either may be broadcast, input 0
// only from one element.
class SliceUpdate final : public Step {
 public:
  SliceUpdate(const Tensor& result, const SliceView& view, const Tensor& base, const Tensor& value,
              bool adds)
      : size_(result.size()),
        bytes_(SizeOf(result.dtype())),
        fills_(base.size() != size_),
        copy_(cpu::FindCast(result.dtype(), result.dtype())),
        add_(adds ? cpu::FindCombiner(Reduction::kSum, result.dtype()) : cpu::Primitive()),
        slice_(view.shape),
        layout_{view.offset, view.strides},
        contiguous_(IsContiguous(layout_, slice_)),
        flat_size_(contiguous_ && value.size() == slice_.size() ? value.size() : 0),
        dense_strides_(StridesOf(slice_.dims())),
        value_dims_(value.dims()),
        value_strides_(BroadcastStrides(value_dims_, slice_.rank())) {
    description = adds ? "AddToSlice" : "SetSlice";
    outputs = {result.spec()};
    updates = !fills_;
    if (updates) may_overwrite = {0};
  }

  Status Run(Evaluator& evaluator, Sources inputs, Targets results) const override {
    ThreadPool& pool = evaluator.pool();
    if (results[0] != inputs[0]) {
      const void* const base[3] = {inputs[0]};
      UG_RETURN_IF_ERROR(
          cpu::RunFlat(pool, copy_, size_, base, fills_ ? cpu::kScalarA : 0, results[0]));
    }
    const Dims& dims = slice_.dims();
    std::byte* const slice = static_cast<std::byte*>(results[0]) + layout_.offset * bytes_;
    const cpu::DenseOperand value = {inputs[1], value_dims_};
    if (flat_size_ > 0) {
      const void* const operands[3] = {add_ ? slice : inputs[1], inputs[1]};
      return cpu::RunFlat(pool, add_ ? add_ : copy_, flat_size_, operands, 0, slice);
    }
    if (contiguous_) {
      return add_ ? cpu::Broadcast(pool, add_, dims, {{slice, dims}, value}, slice)
                  : cpu::Broadcast(pool, copy_, dims, {value}, slice);
    }
    if (!add_) {
      cpu::StridedCopy(pool, bytes_, dims, slice, layout_.strides, inputs[1], value_strides_);
      return OkStatus();
    }
    if (layout_.strides.back() == 1 && value_strides_.back() == 1 && dims.back() >= kLongRow) {
      AddRowByRow(pool, slice, static_cast<const std::byte*>(inputs[1]));
      return OkStatus();
    }
    const Block sum(slice_.size() * bytes_);
    cpu::StridedCopy(pool, bytes_, dims, sum.data(), dense_strides_, slice, layout_.strides);
    UG_RETURN_IF_ERROR(cpu::Broadcast(pool, add_, dims, {{sum.data(), dims}, value}, sum.data()));
    cpu::StridedCopy(pool, bytes_, dims, slice, layout_.strides, sum.data(), dense_strides_);
    return OkStatus();
  }

 private:
  static constexpr int64_t kLongRow = 16;

  void AddRowByRow(ThreadPool& pool, std::byte* slice, const std::byte* value) const {
    const Dims& dims = slice_.dims();
    const int64_t width = dims.back();
    pool.For(slice_.size() / width, 20 + add_.Cycles(width), [&](int64_t first, int64_t last) {
      for (int64_t row = first; row < last; ++row) {
        int64_t to = 0, from = 0;
        for (int64_t axis = slice_.rank() - 2, rest = row; axis >= 0; --axis) {
          const int64_t index =
              axis > 0 ? std::exchange(rest, rest / dims[axis]) % dims[axis] : rest;
          to += index * layout_.strides[axis];
          from += index * value_strides_[axis];
        }
        std::byte* const sums = slice + to * static_cast<int64_t>(bytes_);
        add_.loop(width, sums, sums, value + from * bytes_, nullptr, 0);
      }
    });
  }

  const int64_t size_;
  const size_t bytes_;
  const bool fills_;
  const cpu::Primitive copy_, add_;
  const Shape slice_;
  const Layout layout_;
  const bool contiguous_;
  const int64_t flat_size_;  // Of a contiguous slice whose value needs no broadcasting; or 0.
  const Dims dense_strides_, value_dims_, value_strides_;
};

bool IsSliceUpdate(const Node& node) { return node.op.Is("TensorStridedSliceUpdate"); }

Status Prepare(GraphBuilder& builder, const Op& op, Inputs inputs, Outputs& outputs) {
  const auto is_constant = [](const Tensor* t) { return t->trace() == nullptr; };
  if (!std::ranges::all_of(inputs.subspan(1, 3), is_constant)) {
    return builder.Execute(op, inputs, outputs);
  }
  const Graph& graph = builder.graph();
  Tensor *base = inputs[0], *value = inputs[4];
  UG_ASSIGN_OR_RETURN(const SliceView view,
                      ResolveStridedSlice(op, base->shape(), inputs, inputs[1]->size()));
  if (view.shape.size() == 0) {
    outputs.emplace_back(base);
    return OkStatus();
  }
  const bool traced = value->trace() == builder.trace() && base->trace() == builder.trace();
  const int addend = traced ? AddendTo(graph, value->index(), base->index(), view) : kNoValue;
  if (addend != kNoValue) value = graph.values[addend].get();
  if (const Node* spread = ProducerIn(builder, *base);
      spread != nullptr && spread->op.Is("BroadcastTo") && StaticLayout(graph, *spread) &&
      graph.values[spread->inputs[0]]->size() == 1) {
    base = graph.values[spread->inputs[0]].get();
  }
  return EmitStep(builder, New<SliceUpdate>(*inputs[0], view, *base, *value, addend != kNoValue),
                  {base, value}, outputs);
}

}  // namespace

StatusOr<GraphRef> PrepareSliceUpdates(const Graph& graph, Evaluator& evaluator) {
  if (std::ranges::none_of(graph.nodes, IsSliceUpdate)) return GraphRef(&graph);
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) {
    const bool prepares =
        IsSliceUpdate(node) && IsStatic(graph, node) && !IsComplex(inputs[0]->dtype());
    return prepares ? Prepare(builder, node.op, inputs, outputs)
                    : builder.Execute(node.op, inputs, outputs);
  };
  return Rewrite(graph, evaluator, rewrite);
}

}  // namespace ug
