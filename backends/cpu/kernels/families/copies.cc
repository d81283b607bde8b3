// Ops that put their result together from blocks: joining, splitting, tiling and padding.

#include <algorithm>
#include <cstring>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/copy.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/strided_slice.h"

namespace ug {
namespace {

enum class Direction { kJoin, kSplit };

// With the axes before `axis` as rows, each part is a run of the whole's columns.
Status CopyParts(const KernelCall& call, Direction direction, Inputs parts, Tensor& whole,
                 int64_t axis) {
  const int64_t rows = Product(DimSpan(whole.dims()).first(WrapAxis(axis, whole.rank())));
  const int64_t stride = whole.size() / rows;
  const size_t bytes = SizeOf(whole.dtype());
  std::byte* run = whole.mutable_data();
  for (Tensor* part : parts) {
    const int64_t width = part->size() / rows;
    if (direction == Direction::kJoin) {
      cpu::StridedCopy(call.pool, bytes, {rows, width}, run, {stride, 1}, part->data(), {width, 1});
    } else {
      cpu::StridedCopy(call.pool, bytes, {rows, width}, part->mutable_data(), {width, 1}, run,
                       {stride, 1});
    }
    run += width * bytes;
  }
  return OkStatus();
}

Status Concat(const KernelCall& call) {
  return CopyParts(call, Direction::kJoin, call.inputs.first(call.inputs.size() - 1), call.out(),
                   call.inputs.back()->IntAt(0));
}

Status Pack(const KernelCall& call) {
  return CopyParts(call, Direction::kJoin, call.inputs, call.out(), call.op.Int("axis"));
}

Status Unpack(const KernelCall& call) {
  return CopyParts(call, Direction::kSplit, call.outputs, *call.inputs[0], call.op.Int("axis"));
}

template <int kValue, int kAxis>
Status Split(const KernelCall& call) {
  return CopyParts(call, Direction::kSplit, call.outputs, *call.inputs[kValue],
                   call.in(kAxis).IntAt(0));
}

// A broadcast, once each axis is split into (copy, place within the copy).
Status Tile(const KernelCall& call) {
  const Tensor& input = call.in(0);
  const Dims steps = StridesOf(input.dims());
  Dims dims;
  Dims strides;
  for (int i = 0; i < input.rank(); ++i) {
    dims.insert(dims.end(), {call.in(1).IntAt(i), input.dims()[i]});
    strides.insert(strides.end(), {0, steps[i]});
  }
  cpu::StridedCopy(call.pool, SizeOf(input.dtype()), dims, call.out().mutable_data(),
                   StridesOf(dims), input.data(), strides);
  return OkStatus();
}

// Fills the two borders of each axis in turn, which leaves a smaller block for the next.
Status Pad(const KernelCall& call) {
  const Tensor& input = call.in(0);
  const int64_t zero[2] = {};
  const void* value = call.inputs.size() > 2 ? call.in(2).data<void>() : zero;
  const size_t bytes = SizeOf(input.dtype());
  const Dims still(input.rank(), 0);
  Dims block = call.out().dims();
  const Dims strides = StridesOf(block);
  std::byte* corner = call.out().mutable_data();
  for (int i = 0; i < input.rank(); ++i) {
    const auto fill = [&](std::byte* at, int64_t size) {
      block[i] = size;
      cpu::StridedCopy(call.pool, bytes, block, at, strides, value, still);
    };
    fill(corner, call.in(1).IntAt(2 * i));
    corner += block[i] * strides[i] * bytes;
    fill(corner + input.dims()[i] * strides[i] * bytes, call.in(1).IntAt(2 * i + 1));
    block[i] = input.dims()[i];
    if (block[i] == 0) return OkStatus();
  }
  cpu::StridedCopy(call.pool, bytes, block, corner, strides, input.data(), StridesOf(block));
  return OkStatus();
}

Status BandPart(const KernelCall& call) {
  const Tensor& input = call.in(0);
  const int64_t height = input.shape()[-2];
  const int64_t width = input.shape()[-1];
  const int64_t lower = call.in(1).IntAt(0);
  const int64_t upper = call.in(2).IntAt(0);
  const size_t bytes = SizeOf(input.dtype());
  call.pool.For(input.size() / width, 20 + width / 2, [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) {
      const int64_t diagonal = row % height;
      const int64_t begin = lower < 0 ? 0 : std::clamp<int64_t>(diagonal - lower, 0, width);
      const int64_t end = upper < 0 ? width : std::min(diagonal + upper + 1, width);
      std::byte* to = call.out().mutable_data() + row * width * bytes;
      std::memset(to, 0, begin * bytes);
      std::memcpy(to + begin * bytes, input.data() + (row * width + begin) * bytes,
                  (end - begin) * bytes);
      std::memset(to + end * bytes, 0, (width - end) * bytes);
    }
  });
  return OkStatus();
}

Status UpdateSlice(const KernelCall& call) {
  Tensor& out = call.out();
  const Tensor& value = call.in(4);
  const SliceView view = *ResolveStridedSlice(call.op, out.shape(), call.inputs, call.in(1).size());
  const size_t bytes = SizeOf(out.dtype());
  cpu::StridedCopy(call.pool, bytes, view.shape.dims(), out.mutable_data() + view.offset * bytes,
                   view.strides, value.data(), BroadcastStrides(value.dims(), view.shape.rank()));
  return OkStatus();
}

}  // namespace

void AddCopiesKernels(KernelTable& table) {
  table.Compute("ConcatV2", Concat);
  table.Compute("Pack", Pack);
  table.Compute("Unpack", Unpack);
  table.Compute("Split", Split<1, 0>);
  table.Compute("SplitV", Split<0, 2>);
  table.Compute("Tile", Tile);
  table.Compute("Pad", Pad);
  table.Compute("PadV2", Pad);
  table.Compute("MatrixBandPart", BandPart);
  table.Compute("TensorStridedSliceUpdate", UpdateSlice);
}

}  // namespace ug
