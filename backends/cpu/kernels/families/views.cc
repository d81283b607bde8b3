// Ops whose result is their input seen through other strides, and the update of such a view.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/copy.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/strided_slice.h"

namespace ug {
namespace {

Layout Transpose(const Op& /*op*/, Inputs inputs, const Shape& output) {
  const Dims steps = StridesOf(inputs[0]->dims());
  Layout layout = {0, inputs[1]->Ints()};
  for (int64_t& axis : layout.strides) axis = steps[WrapAxis(axis, output.rank())];
  return layout;
}

Layout BroadcastTo(const Op& /*op*/, Inputs inputs, const Shape& output) {
  return {0, cpu::BroadcastStrides(inputs[0]->dims(), output.rank())};
}

Layout Reverse(const Op& /*op*/, Inputs inputs, const Shape& output) {
  Layout layout = {0, StridesOf(output.dims())};
  for (const int64_t axis : inputs[1]->Ints()) {
    int64_t& stride = layout.strides[WrapAxis(axis, output.rank())];
    layout.offset += (output[axis] - 1) * stride;
    stride = -stride;
  }
  return layout;
}

Layout Slice(const Op& /*op*/, Inputs inputs, const Shape& output) {
  Layout layout = {0, StridesOf(inputs[0]->dims())};
  for (int i = 0; i < output.rank(); ++i) layout.offset += inputs[1]->IntAt(i) * layout.strides[i];
  return layout;
}

// The shape rule has resolved the same operands without an error.
SliceView ViewOf(const Op& op, const Shape& source, Inputs inputs) {
  return *ResolveStridedSlice(op, source, inputs, inputs[1]->size());
}

Layout StridedSlice(const Op& op, Inputs inputs, const Shape& /*output*/) {
  SliceView view = ViewOf(op, inputs[0]->shape(), inputs);
  return {view.offset, std::move(view.strides)};
}

Status UpdateSlice(const KernelCall& call) {
  Tensor& out = call.out();
  const Tensor& value = call.in(4);
  const SliceView view = ViewOf(call.op, out.shape(), call.inputs);
  const size_t bytes = SizeOf(out.dtype());
  cpu::StridedCopy(call.pool, bytes, view.shape.dims(), out.mutable_data() + view.offset * bytes,
                   view.strides, value.data(),
                   cpu::BroadcastStrides(value.dims(), view.shape.rank()));
  return OkStatus();
}

}  // namespace

void AddViewsKernels(KernelTable& table) {
  table.Reshape("Reshape");
  table.Reshape("ExpandDims");
  table.Reshape("Squeeze");
  table.Locate("Transpose", Transpose);
  table.Locate("BroadcastTo", BroadcastTo);
  table.Locate("ReverseV2", Reverse);
  table.Locate("Slice", Slice);
  table.Locate("StridedSlice", StridedSlice);
  table.Update("TensorStridedSliceUpdate", UpdateSlice);
  table.Moves("TensorStridedSliceUpdate");
}

}  // namespace ug
