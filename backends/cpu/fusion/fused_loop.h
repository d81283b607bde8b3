// The one broadcasting loop: a program of primitives, run over a shape in cache-sized tiles.
//
// The iteration shape is seen as a matrix, whose rows are numbered by its leading axes and whose
// columns by the rest. That matters only to programs that reduce rows or columns. This one
// normalises the rows of x, adds a bias, and also sums the result:
//
//   FusedLoopBuilder b({batch, width}, /*leading_axes=*/1);
//   Value x = b.Input(kFloat32, {width, 1}), bias = b.Input(kFloat32, {0, 1});
//   Value scale = b.Apply(rsqrt, b.ReduceRows(Reduction::kSum, b.Apply(square, x)));
//   Value y = b.Apply(add, b.Apply(mul, x, scale), bias);
//   b.Output(y);
//   b.ReducedOutput(Reduction::kSum, y, Over::kAll);
//   const TileProgram loop = b.Build();
//   loop.Run(pool, inputs, outputs);
//
// A term gives the same bits as its primitive alone. A term whose operands do not change along a
// row runs once a row, and one whose operands never change runs once. Reductions are blocked by the
// shape and the program alone, so the number of threads does not change them.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_FUSED_LOOP_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_FUSED_LOOP_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "backends/cpu/fusion/tile_program.h"
#include "backends/cpu/routines/elementwise.h"
#include "core/platform/thread_pool.h"

namespace ug::cpu {

using tiles::TileProgram;

// Records terms, which run in the order given. It trusts its caller: dtypes must match the
// primitives, and nothing is shared or dropped. Building takes time linear in the terms.
class FusedLoopBuilder {
 public:
  // An array over the iteration shape. It belongs to the builder that returned it.
  using Value = int32_t;
  static constexpr Value kNone = -1;

  enum class Over {
    kAll,       // Gives one element.
    kTrailing,  // Gives one for each row.
    kLeading,   // Gives one for each column, as the gradient of a bias does.
  };

  // For programs that reduce neither rows nor columns: the builder picks the fastest split.
  static constexpr int kAnySplit = -1;

  explicit FusedLoopBuilder(absl::Span<const int64_t> dims, int leading_axes = kAnySplit);

  // Element `index` is at input[offset + index . strides], with a stride for each axis. Zero
  // broadcasts, and others slice, reverse or transpose. A large transpose of the last axis is
  // faster done first, by StridedCopy.
  Value Input(DType dtype, absl::Span<const int64_t> strides, int64_t offset = 0);
  // Copies one element from `value`.
  Value Constant(DType dtype, const void* value);

  Value Apply(const Primitive& primitive, Value a, Value b = kNone, Value c = kNone);

  // The reduction of each row, broadcast back along it. Tiles then hold whole rows, so for a result
  // that no term reads ReducedOutput is better.
  Value ReduceRows(Reduction reduction, Value value);

  // Writes `value` densely over the iteration shape. No output may overlap an input, except that it
  // may be given the very buffer of the input `overwrites`. That must be dense over the iteration
  // shape, have elements of the same size, and overlap no other input.
  void Output(Value value, Value overwrites = kNone);
  // Writes one element for each row. `value` must be computed only from ReduceRows, constants and
  // inputs whose trailing strides are zero.
  void RowOutput(Value value);
  // Writes a reduction of `value`, with the rules of reduce.h.
  void ReducedOutput(Reduction reduction, Value value, Over over);

  // A loop that will run many times gets chains, whose code takes some microseconds to make.
  enum class Runs { kOnce, kOften };
  TileProgram Build(Runs runs = Runs::kOnce) const;

 private:
  class Compiler;

  struct Term {
    enum class Kind { kInput, kConstant, kApply, kReduceRows } kind;
    DType dtype;
    Value operands[3] = {kNone, kNone, kNone};
    Primitive primitive = {};
    Reduction reduction = Reduction::kSum;
    int64_t payload = 0;  // An input's number, or a constant's bytes.
  };

  struct Sink {
    enum class Kind { kElements, kRows, kReduced } kind;
    Value value;
    Value overwrites = kNone;
    Reduction reduction = Reduction::kSum;
    Over over = Over::kAll;
  };

  Value Add(const Term& term);

  int leading_axes_;
  int num_inputs_ = 0;
  tiles::List<int64_t> dims_;
  tiles::List<int64_t> strides_;  // Those of each input in turn.
  tiles::List<int64_t> offsets_;
  tiles::List<Term> terms_;
  tiles::List<Sink> sinks_;
};

// A dense operand of Broadcast.
struct DenseOperand {
  const void* data;
  absl::Span<const int64_t> dims;
};

// Applies one primitive to operands that broadcast to `dims`, the shape of `out`. `out` may be the
// buffer of an operand that has as many elements, of the same size.
absl::Status Broadcast(ThreadPool& pool, const Primitive& primitive, absl::Span<const int64_t> dims,
                       absl::Span<const DenseOperand> operands, void* out);
// The same for three operands, or nulls, that have `size` elements or are among the `scalars`.
absl::Status RunFlat(ThreadPool& pool, const Primitive& primitive, int64_t size,
                     const void* const* operands, unsigned scalars, void* out);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_FUSED_LOOP_H_
