// What a fused loop is compiled to: see fused_loop.h.
//
// The iteration space is a [rows, cols] matrix. A tile is a band of whole rows, or a segment of one
// row, so its elements are always consecutive. Ops name slots, each of which points at the
// current tile's part of an input or an output, or at a register in scratch memory.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_TILE_PROGRAM_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_TILE_PROGRAM_H_

#include <cstdint>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "backends/cpu/fusion/tiling.h"
#include "backends/cpu/jit/jit.h"
#include "backends/cpu/routines/elementwise.h"
#include "backends/cpu/routines/reduce.h"
#include "backends/cpu/simd/chain.h"
#include "core/tensor/allocator.h"

namespace ug::cpu::tiles {

// Holds the program of a single op without allocating.
template <typename T>
using List = absl::InlinedVector<T, 6, PoolAllocator<T>>;

// How many elements a value has in a tile.
enum class Extent : uint8_t { kOne, kRows, kTile };

// An axis of a strided input.
struct StridedAxis {
  int64_t size;
  int64_t stride;

  friend bool operator==(const StridedAxis&, const StridedAxis&) = default;
};

// Adds an outermost axis to a list that has the innermost first, as part of the last if it can be.
template <typename Axes>
void AppendAxis(Axes& axes, StridedAxis axis) {
  if (axis.size == 1) return;
  if (!axes.empty() && axis.stride == axes.back().stride * axes.back().size) {
    axes.back().size *= axis.size;
  } else {
    axes.push_back(axis);
  }
}

struct Slot {
  enum class Base : uint8_t { kInput, kOutput, kScratch, kPartials, kConstants } base;
  int64_t at;  // The number of an input or output; otherwise an offset in bytes.
  // Bytes that it moves from one to the next.
  int64_t per_band = 0;
  int64_t per_segment = 0;
  int64_t per_group = 0;
  int64_t skipped = 0;  // Bytes of an input that come before the first tile.
};

struct TileOp {
  enum class Kind : uint8_t {
    kLoop,        // out = loop(in...).
    kChain,       // Runs `chain`, whose `links` are those from `first` on.
    kPair,        // out, second = pair(in[0]).
    kGather,      // out = the tile's elements of in[0], which has the `axes` from `first` on.
    kSpread,      // out = in[0], which has an element for each row, repeated along the rows.
    kReduceRows,  // out = the reduction of each row of in[0].
    kReduceTile,  // out = the reduction of in[0].
    kAccumulate,  // out = loop(out, in[0]), or just in[0] in the first band of a group.
  } kind;
  Extent extent;
  uint8_t scalars = 0;
  uint8_t bytes = 0;  // Of an element of out.
  int32_t out = 0;
  int32_t in[3] = {};
  int32_t second = 0;
  int32_t reads = -1;  // How often out is read, if it is a temporary.
  int32_t first = 0;
  int32_t num_axes = 0;
  // Of a primitive.
  uint8_t arity = 0;
  MicroOp micro_op = MicroOp::kNone;
  DType dtype = DType::kInvalid, result = DType::kInvalid;
  Loop loop = nullptr;
  ChainLoop chain = nullptr;
  PairLoop pair = nullptr;
  const Reducer* reducer = nullptr;
};

// Reduces the partial results that the tiles have left, into an output.
struct Finish {
  Reduction reduction;
  DType dtype;
  AxisSplit split;
  int64_t offset;
  int output;
};

// Immutable once built, so any number of threads may run it at once.
struct TileProgram {
  // Takes a pointer for each input and output, in the order of their declaration. Fails only if a
  // primitive does, which leaves the outputs undefined.
  absl::Status Run(ThreadPool& pool, const void* const* inputs, void* const* outputs) const;

  Tiling tiling;
  List<Slot> slots;
  List<int32_t> moving_slots;
  List<TileOp> prologue;  // What is the same for every tile.
  List<TileOp> body;
  List<Finish> finishes;
  List<StridedAxis> axes;  // Innermost first.
  List<Link> links;
  std::unique_ptr<const jit::MachineCode> code;  // Of the chains, unless they are interpreted.
  List<int64_t> constants;
  List<Primitive> fallible;
  int64_t scratch_bytes = 0;
  int64_t partial_bytes = 0;
  int64_t tile_cycles = 0;
};

// Adds a slot for `bytes` of scratch memory.
int32_t AddScratch(TileProgram& program, int64_t bytes);

// Until this is called, the body names temporary i, for i < `temporaries`, as the slot ~i. Replaces
// each with a register for elements of up to `element_bytes`, reusing the one that was freed last
// and is warmest. Chains rely on values of different extents, or single bytes and wider elements,
// never sharing one.
void AssignRegisters(TileProgram& program, int temporaries, int64_t element_bytes);

// Then merges the runs of float arithmetic into chains. Where the arrays are too large for the
// cache, the machine code of the longest also fetches the next tile, so that waiting for memory
// overlaps with arithmetic.
void FormChains(TileProgram& program);

}  // namespace ug::cpu::tiles

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_TILE_PROGRAM_H_
