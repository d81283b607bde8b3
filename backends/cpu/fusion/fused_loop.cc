#include "backends/cpu/fusion/fused_loop.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "backends/cpu/routines/casts.h"
#include "backends/cpu/routines/copy.h"
#include "core/platform/interruption.h"

namespace ug::cpu {
namespace {

using Value = FusedLoopBuilder::Value;

// Threads take whole multiples of this, so they share no cache line and split no vector.
constexpr int64_t kShare = 64;
// The elements between two chances to stop.
constexpr int64_t kStretch = 4096 * kShare;
// Up to this many elements, copying an operand out in full is quicker than building a program.
constexpr int64_t kOneTile = 2048;

int64_t ElementsIn(absl::Span<const int64_t> dims) {
  uint64_t elements = 1;  // The other dimensions of an empty array may overflow.
  for (const int64_t dim : dims) elements *= dim;
  return elements;
}

DType OperandType(const Primitive& primitive, int operand) {
  return primitive.arity == 3 && operand == 0 ? DType::kBool : primitive.operand;
}

// Copies operand `i` to the full shape, which for a few elements is quicker than building a loop.
[[gnu::noinline]] absl::Status SpreadFirst(ThreadPool& pool, const Primitive& primitive,
                                           DimSpan dims, absl::Span<const DenseOperand> operands,
                                           int i, void* out) {
  const size_t bytes = SizeOf(OperandType(primitive, i));
  const Block copy(ElementsIn(dims) * bytes);
  StridedCopy(pool, bytes, dims, copy.data(), BroadcastStrides(dims, dims.size()), operands[i].data,
              BroadcastStrides(operands[i].dims, dims.size()));
  DenseOperand spread[3];
  std::ranges::copy(operands, spread);
  spread[i] = {copy.data(), dims};
  return Broadcast(pool, primitive, dims, {spread, operands.size()}, out);
}

[[gnu::noinline]] absl::Status RunStrided(ThreadPool& pool, const Primitive& primitive,
                                          DimSpan dims, absl::Span<const DenseOperand> operands,
                                          void* out) {
  FusedLoopBuilder builder(dims);
  const void* inputs[3] = {};
  Value values[] = {FusedLoopBuilder::kNone, FusedLoopBuilder::kNone, FusedLoopBuilder::kNone};
  for (int i = 0; i < primitive.arity; ++i) {
    inputs[i] = operands[i].data;
    values[i] =
        builder.Input(OperandType(primitive, i), BroadcastStrides(operands[i].dims, dims.size()));
  }
  builder.Output(builder.Apply(primitive, values[0], values[1], values[2]));
  return builder.Build().Run(pool, inputs, &out);
}

}  // namespace

FusedLoopBuilder::FusedLoopBuilder(absl::Span<const int64_t> dims, int leading_axes)
    : leading_axes_(leading_axes), dims_(dims.begin(), dims.end()) {}

Value FusedLoopBuilder::Add(const Term& term) {
  terms_.push_back(term);
  return static_cast<Value>(terms_.size() - 1);
}

Value FusedLoopBuilder::Input(DType dtype, absl::Span<const int64_t> strides, int64_t offset) {
  for (const int64_t stride : strides) strides_.push_back(stride);
  offsets_.push_back(offset);
  return Add({.kind = Term::Kind::kInput, .dtype = dtype, .payload = num_inputs_++});
}

Value FusedLoopBuilder::Constant(DType dtype, const void* value) {
  Term term = {.kind = Term::Kind::kConstant, .dtype = dtype};
  std::memcpy(&term.payload, value, SizeOf(dtype));
  return Add(term);
}

Value FusedLoopBuilder::Apply(const Primitive& primitive, Value a, Value b, Value c) {
  return Add({Term::Kind::kApply, primitive.result, {a, b, c}, primitive});
}

Value FusedLoopBuilder::ReduceRows(Reduction reduction, Value value) {
  return Add({Term::Kind::kReduceRows, terms_[value].dtype, {value, kNone, kNone}, {}, reduction});
}

void FusedLoopBuilder::Output(Value value, Value overwrites) {
  // A write that has to wait must not read an input that another output has since replaced.
  if (overwrites != kNone && terms_[value].kind == Term::Kind::kInput) {
    value = Apply(FindCast(terms_[value].dtype, terms_[value].dtype), value);
  }
  sinks_.push_back({Sink::Kind::kElements, value, overwrites});
}

void FusedLoopBuilder::RowOutput(Value value) { sinks_.push_back({Sink::Kind::kRows, value}); }

void FusedLoopBuilder::ReducedOutput(Reduction reduction, Value value, Over over) {
  sinks_.push_back({Sink::Kind::kReduced, value, kNone, reduction, over});
}

absl::Status RunFlat(ThreadPool& pool, const Primitive& primitive, int64_t size,
                     const void* const* operands, unsigned scalars, void* out) {
  const int64_t cycles = primitive.Cycles(size);
  if (pool.ThreadsFor(cycles) == 1 && cycles < kCyclesBetweenPolls) {
    return primitive.loop(size, out, operands[0], operands[1], operands[2], scalars)
               ? absl::OkStatus()
               : primitive.Failure();
  }
  std::atomic<bool> ok = true;
  const auto run = [&](int64_t first, int64_t count) {
    const std::byte* at[3] = {};
    for (int i = 0; i < primitive.arity; ++i) {
      const int64_t skipped = (scalars >> i & 1) != 0 ? 0 : first;
      at[i] =
          static_cast<const std::byte*>(operands[i]) + skipped * SizeOf(OperandType(primitive, i));
    }
    if (!primitive.loop(count, static_cast<std::byte*>(out) + first * SizeOf(primitive.result),
                        at[0], at[1], at[2], scalars)) {
      ok.store(false, std::memory_order_relaxed);
    }
  };
  pool.For((size + kShare - 1) / kShare, primitive.Cycles(kShare), [&](int64_t begin, int64_t end) {
    const int64_t last = std::min(size, end * kShare);
    for (int64_t first = begin * kShare; first < last; first += kStretch) {
      const int64_t count = std::min(kStretch, last - first);
      if (ShouldStop(primitive.Cycles(count))) return;
      run(first, count);
    }
  });
  return ok ? absl::OkStatus() : primitive.Failure();
}

absl::Status Broadcast(ThreadPool& pool, const Primitive& primitive, absl::Span<const int64_t> dims,
                       absl::Span<const DenseOperand> operands, void* out) {
  const int64_t size = ElementsIn(dims);
  if (size == 0) return absl::OkStatus();
  unsigned scalars = 0;
  const void* inputs[3] = {};
  for (int i = 0; i < primitive.arity; ++i) {
    inputs[i] = operands[i].data;
    const int64_t elements = ElementsIn(operands[i].dims);
    if (elements == 1) {
      scalars |= 1 << i;
    } else if (elements != size) {
      return size <= kOneTile ? SpreadFirst(pool, primitive, dims, operands, i, out)
                              : RunStrided(pool, primitive, dims, operands, out);
    }
  }
  return RunFlat(pool, primitive, size, inputs, scalars, out);
}

}  // namespace ug::cpu
