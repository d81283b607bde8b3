// Moving cells: between packets, and to and from memory. cell_arithmetic.cc has the rest.

#include "backends/cpu/scalar/cells.h"

#include <algorithm>
#include <numeric>

#include "backends/cpu/scalar/machine.h"

namespace ug::scalar {
namespace {

void AppendLanes(Cells& cells, int packet, int64_t count) {
  for (int lane = 0; lane < count; ++lane) cells.push_back(int64_t{packet} * kMostLanes + lane);
}

Address Advanced(Address address, DType dtype, int64_t elements) {
  return {address.pointer, address.offset + elements * static_cast<int64_t>(SizeOf(dtype))};
}

}  // namespace

CellWriter::CellWriter(bool batched)
    : width_(cpu::ActiveIsa() == cpu::Isa::kAvx512 ? kMostLanes : 4), batched_(batched) {}

int64_t CellWriter::RunOf(int64_t count) const {
  // So few are computed one by one sooner than they are shuffled.
  constexpr int64_t kMostScalars = 3;
  return count <= kMostScalars ? 1 : width_;
}

Cells CellWriter::Constant(const Tensor& value) {
  Cells cells;
  for (int64_t i = 0; i < value.size(); i += width_) {
    const auto count = static_cast<int>(std::min<int64_t>(width_, value.size() - i));
    Packet packet = {};
    ToLanes(value.dtype(), count, value.data() + i * SizeOf(value.dtype()), packet);
    AppendLanes(cells, assembler_.Constant(packet), count);
  }
  return cells;
}

Cells CellWriter::Constant(DType dtype, double value, size_t count) {
  return Cells(count, Constant(*Tensor::Literal(dtype, value))[0]);
}

int CellWriter::Gather(CellSpan cells) {
  // The constants among them come from one packet, in which they are at their places.
  Packet constants = {};
  Cells moved(cells.begin(), cells.end());
  for (int i = 0; i < cells.size(); ++i) {
    const Packet* known = assembler_.known(PacketOf(cells[i]));
    if (known == nullptr) continue;
    constants[i] = (*known)[LaneOf(cells[i])];
    moved[i] = -1;
  }
  absl::InlinedVector<int, kMostLanes> sources;
  for (int i = 0; i < cells.size(); ++i) {
    if (moved[i] < 0) moved[i] = int64_t{assembler_.Constant(constants)} * kMostLanes + i;
    if (std::ranges::count(sources, PacketOf(moved[i])) == 0) sources.push_back(PacketOf(moved[i]));
  }
  return Merge(moved, sources);
}

int CellWriter::Merge(CellSpan cells, absl::Span<const int> sources) {
  const size_t half = (sources.size() + 1) / 2;
  const absl::Span<const int> sides[] = {sources.first(half), sources.subspan(half)};
  PacketOp op = {.code = PacketOp::Code::kShuffle, .lanes = static_cast<int>(cells.size())};
  bool in_place = sources.size() == 1;
  for (int side = 0; side < 2 && !sides[side].empty(); ++side) {
    const bool merged = sides[side].size() > 1;
    op.in[side] = merged ? Merge(cells, sides[side]) : sides[side][0];
    for (int i = 0; i < op.lanes; ++i) {
      if (std::ranges::count(sides[side], PacketOf(cells[i])) == 0) continue;
      op.picks[i] = side * kMostLanes + (merged ? i : LaneOf(cells[i]));
      in_place = in_place && op.picks[i] == i;
    }
  }
  return in_place ? sources[0] : assembler_.Compute(op);
}

Cells CellWriter::Reordered(CellSpan cells, bool back) const {
  Cells ordered(cells.begin(), cells.end());
  if (!batched_ || cells.size() % width_ != 0) return ordered;
  const int64_t each = std::ssize(cells) / width_;
  for (int64_t i = 0; i < std::ssize(cells); ++i) {
    const int64_t packed = i % each * width_ + i / each;
    ordered[back ? i : packed] = cells[back ? packed : i];
  }
  return ordered;
}

Cells CellWriter::Each(PacketOp op, CellSpan a, CellSpan b, CellSpan c) {
  Cells cells;
  const auto count = static_cast<int64_t>(a.size());
  const Cells operands[] = {Reordered(a), Reordered(b), Reordered(c)};
  for (int64_t i = 0; i < count; i += op.lanes) {
    op.lanes = static_cast<int>(std::min(RunOf(count), count - i));
    int next = 0;
    for (const CellSpan operand : operands) {
      if (!operand.empty()) op.in[next++] = Gather(operand.subspan(i, op.lanes));
    }
    AppendLanes(cells, assembler_.Compute(op), op.lanes);
  }
  return Reordered(cells, /*back=*/true);
}

Cells CellWriter::Load(Address address, DType dtype, DimSpan positions) {
  Cells cells;
  const auto count = static_cast<int64_t>(positions.size());
  for (int64_t i = 0; i < count;) {
    int lanes = 1;
    while (lanes < RunOf(count, dtype) && i + lanes < count &&
           positions[i + lanes] == positions[i] + lanes)
      ++lanes;
    const int packet = assembler_.Append({.code = PacketOp::Code::kLoad,
                                          .lanes = lanes,
                                          .dtype = dtype,
                                          .address = Advanced(address, dtype, positions[i])});
    AppendLanes(cells, packet, lanes);
    i += lanes;
  }
  return cells;
}

Cells CellWriter::Load(Address address, DType dtype, int64_t count) {
  Dims positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return Load(address, dtype, positions);
}

Cells CellWriter::LoadResults(int64_t offset, DType dtype, int64_t count) {
  Cells cells;
  for (int64_t i = 0; i < count; i += RunOf(count, dtype)) {
    const auto lanes = static_cast<int>(std::min(RunOf(count, dtype), count - i));
    const int packet = assembler_.Append({.code = PacketOp::Code::kLoad,
                                          .lanes = WholeLanes(lanes),
                                          .dtype = dtype,
                                          .address = Advanced({kScratchPointer, offset}, dtype, i),
                                          .of_call = true});
    AppendLanes(cells, packet, lanes);
  }
  return cells;
}

void CellWriter::Store(Address address, DType dtype, CellSpan cells, Padding padding) {
  const auto count = static_cast<int64_t>(cells.size());
  for (int64_t i = 0; i < count; i += RunOf(count, dtype)) {
    const CellSpan run = cells.subspan(i, RunOf(count, dtype));
    auto lanes = static_cast<int>(run.size());
    if (padding != Padding::kNone) lanes = WholeLanes(lanes);
    if (padding == Padding::kVector) lanes = static_cast<int>(RunOf(count, dtype));
    assembler_.Append({.code = PacketOp::Code::kStore,
                       .in = {Gather(run), kNoPacket, kNoPacket},
                       .lanes = lanes,
                       .dtype = dtype,
                       .address = Advanced(address, dtype, i)});
  }
}

Cells CellWriter::NewVariable(int64_t count) {
  Cells cells;
  for (int64_t i = 0; i < count; i += RunOf(count)) {
    const auto lanes = static_cast<int>(std::min(RunOf(count), count - i));
    AppendLanes(cells, assembler_.NewVariable(lanes), lanes);
  }
  return cells;
}

std::vector<int> CellWriter::PacketsOf(CellSpan variable) {
  std::vector<int> packets;
  for (const int64_t cell : variable) {
    if (LaneOf(cell) == 0) packets.push_back(PacketOf(cell));
  }
  return packets;
}

void CellWriter::Assign(CellSpan to, CellSpan from) {
  const std::vector<int> targets = PacketsOf(to);
  std::vector<int> sources;
  for (const int target : targets) {
    const int lanes = assembler_.lanes(target);
    int source = Gather(from.first(lanes));
    from.remove_prefix(lanes);
    // Left alone, the spare lanes might drift into denormals, which some CPUs are slow at.
    if (lanes != WholeLanes(lanes) && source != target) {
      Packet mask = {};
      std::fill_n(mask.begin(), lanes, -1);
      source = assembler_.Compute({.code = PacketOp::Code::kAnd,
                                   .in = {source, assembler_.Constant(mask), kNoPacket},
                                   .lanes = lanes});
    }
    sources.push_back(source);
  }
  const auto move = [&](int target, int source) {
    if (target == source) return;
    assembler_.Append({.code = PacketOp::Code::kMove,
                       .out = target,
                       .in = {source, kNoPacket, kNoPacket},
                       .lanes = assembler_.lanes(target)});
  };
  for (size_t i = 0; i < targets.size(); ++i) {
    if (std::find(targets.begin(), targets.begin() + i, sources[i]) == targets.begin() + i)
      continue;
    const int copy = assembler_.NewVariable(assembler_.lanes(targets[i]));
    move(copy, std::exchange(sources[i], copy));
  }
  for (size_t i = 0; i < targets.size(); ++i) move(targets[i], sources[i]);
}

}  // namespace ug::scalar
