// Arithmetic on tensors that are lists of cells, a cell being one lane of one packet. It brings the
// cells of each op together in packets, by shuffles where they are not together yet.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_CELLS_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_CELLS_H_

#include <optional>
#include <utility>
#include <vector>

#include "backends/cpu/scalar/assembler.h"

namespace ug::scalar {

// Each is a packet's number times kMostLanes, plus a lane.
using Cells = Dims;
using CellSpan = DimSpan;

inline constexpr int64_t kZeroCell = 0;

inline int PacketOf(int64_t cell) { return static_cast<int>(cell / kMostLanes); }
inline int LaneOf(int64_t cell) { return static_cast<int>(cell % kMostLanes); }

class CellWriter {
 public:
  // If `batched`, each tensor has a first axis as long as a packet. Then an op takes one element of
  // each example into a packet, and needs no shuffles however the examples are laid out.
  explicit CellWriter(bool batched);

  Assembler& assembler() { return assembler_; }
  // The lanes that this CPU's registers have.
  int width() const { return width_; }
  bool batched() const { return batched_; }

  Cells Constant(const Tensor& value);
  // `count` times the same.
  Cells Constant(DType dtype, double value, size_t count);

  // An op of as many operands as `primitive` has. All have one length.
  Cells Map(const cpu::Primitive& primitive, CellSpan a, CellSpan b = {}, CellSpan c = {});
  // The same for the primitive of that name.
  Cells Map(const char* name, DType dtype, CellSpan a, CellSpan b = {}, CellSpan c = {}) {
    return Map(cpu::FindPrimitive(name, dtype), a, b, c);
  }
  Cells MulAdd(DType dtype, CellSpan a, CellSpan b, CellSpan c);

  // The elements at `positions` of the dense array at `address`, or its first `count`.
  Cells Load(Address address, DType dtype, DimSpan positions);
  Cells Load(Address address, DType dtype, int64_t count);
  // How far a store writes past the end: not at all, to the end of the narrowest register that
  // holds its last cells, or to that of the widest.
  enum class Padding { kNone, kRegister, kVector };
  void Store(Address address, DType dtype, CellSpan cells, Padding padding = Padding::kNone);

  // A packet that starts with `cells`.
  int Gather(CellSpan cells);

  // Cells for Assign to write, and their packets.
  Cells NewVariable(int64_t count);
  static std::vector<int> PacketsOf(CellSpan variable);
  // to = from, all at once: a source may be a destination too.
  void Assign(CellSpan to, CellSpan from);

 private:
  struct Called {
    int scope;
    int call;
    Cells values;
  };

  // How many cells of `count` go into one packet.
  int64_t RunOf(int64_t count) const;
  // The same for a load or a store.
  int64_t RunOf(int64_t count, DType dtype) const {
    return kQuickDTypes.contains(dtype) ? RunOf(count) : 1;
  }
  // The cells in the order in which they go into packets, or `back` from that.
  Cells Reordered(CellSpan cells, bool back = false) const;
  // Applies `op` to each packet's worth of the operands.
  Cells Each(PacketOp op, CellSpan a, CellSpan b = {}, CellSpan c = {});
  // A packet with the cells that lie in `sources` at their places. It takes no care of the others.
  int Merge(CellSpan cells, absl::Span<const int> sources);

  // Ops that are a few others, or nothing.
  std::optional<Cells> Compose(const cpu::Primitive& primitive, CellSpan a, CellSpan b, CellSpan c);
  bool HasInstructions(const cpu::Primitive& primitive, int64_t count) const;
  Cells Call(const cpu::Primitive& primitive, CellSpan a, CellSpan b, CellSpan c);
  Cells LoadResults(int64_t offset, DType dtype, int64_t count);

  Assembler assembler_;
  const int width_;
  const bool batched_;
  HashMap<std::pair<intptr_t, Cells>, Called> called_;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_CELLS_H_
