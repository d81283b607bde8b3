// Work on scalars and small tensors as a program for a register machine, which keeps no tensors.
//
// A register holds a packet of a few lanes. A lane has 64 bits whatever its dtype: an element is in
// its first bytes, and a bool is all zeros or all ones. Each op on a tensor is written out for each
// of its packets, so an op that only moves elements is no op at all.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_PROGRAM_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_PROGRAM_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/cpu/routines/elementwise.h"
#include "core/tensor/tensor.h"

namespace ug::scalar {

inline constexpr int kMostLanes = 8;
using Packet = std::array<int64_t, kMostLanes>;

// The lanes of the narrowest register that holds so many.
constexpr int WholeLanes(int lanes) { return lanes == 1 ? 1 : lanes <= 4 ? 4 : kMostLanes; }

inline constexpr int kNoPacket = -1;
// The dtypes that lanes can hold, and those of them that have instructions of their own.
inline constexpr DTypeSet kLaneDTypes = kReals;
inline constexpr DTypeSet kQuickDTypes =
    kIndices | DType::kFloat32 | DType::kFloat64 | DType::kBool;

// The machine has a table of pointers. These two come first.
inline constexpr int kScratchPointer = 0, kConstantsPointer = 1;

// So many bytes after where a pointer points.
struct Address {
  int pointer = kScratchPointer;
  int64_t offset = 0;
};

struct PacketOp {
  enum class Code {
    // These only compute `out`.
    kPrimitive,  // primitive(a, b)
    kMulAdd,     // a * b + c, by a primitive's dtype. It may round once or twice.
    kAnd,        // These four work on the bits of whole lanes.
    kOr,
    kXor,
    kSelect,   // a ? b : c
    kShuffle,  // Lane i is lane picks[i] of `a` followed by `b`, each taken as kMostLanes long.
    kLoad,     // The dense elements at `address`.

    kStore,  // Writes `a` there.
    kRow,    // Pointer `target` = `address` + a * stride, unless `a` is out of `bounds[detail]`.
    kPush,   // Pointer `target` = a new row of the stack whose cursor is at `address`.
    kPop,    // The same for the row that it removes.
    kMove,   // out = a. No other op writes a packet twice.

    kCall,  // Runs `calls[detail]`.
    kPoll,  // Now and then asks whether the run has to stop.
    kLabel,
    kJump,        // Goes to label `target`.
    kJumpUnless,  // The same unless `a`. A label follows, and nothing else leads to either.
  };

  bool computes() const { return code <= Code::kLoad; }

  Code code;
  int out = kNoPacket;
  std::array<int, 3> in = {kNoPacket, kNoPacket, kNoPacket};
  int lanes = 1;
  DType dtype = DType::kInt64;  // Of the elements in memory, or of a kMulAdd.
  Address address;
  bool of_call = false;  // It loads what a call has left, which nothing else writes.
  int target = 0;
  int detail = 0;
  int64_t stride = 0;  // In bytes.
  std::array<uint8_t, kMostLanes> picks = {};
  cpu::Primitive primitive;
};

// A primitive's loop over dense elements in scratch memory, which these are offsets into.
struct LoopCall {
  cpu::Primitive primitive;
  int64_t count = 0;
  unsigned scalars = 0;
  std::array<int64_t, 3> in = {};
  int64_t out = 0;
  int64_t slopes = -1;  // If there is one, it calls the primitive's `pair`.
};

struct IndexBound {
  int64_t rows;
  std::string what;  // "GatherV2: indices[2]"
};

struct Program {
  std::vector<PacketOp> ops;
  std::vector<int> lanes;  // Of each packet. The lanes beyond those hold anything.
  std::vector<Packet, PoolAllocator<Packet>> constants;  // Which aligns them.
  std::vector<LoopCall> calls;
  std::vector<IndexBound> bounds;
  // For each pointer: whether nothing is stored through it, or through one that it comes from.
  std::vector<bool> read_only;
  std::vector<int> labels;  // Their positions among the ops.
  int64_t scratch_bytes = 0;

  // Whether the op reads memory that stays as it is for as long as its packet lives.
  bool IsLastingLoad(const PacketOp& op) const {
    return op.code == PacketOp::Code::kLoad && (op.of_call || read_only[op.address.pointer]);
  }
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_PROGRAM_H_
