#include "backends/cpu/scalar/assembler.h"

#include <algorithm>
#include <bit>

#include "backends/cpu/scalar/schedule.h"

namespace ug::scalar {

Assembler::Assembler() {
  Open(Scope::kBranch);
  NewPointer();
  NewPointer();
  // The first lane of the first packet is the zero of every dtype.
  Constant({});
}

bool Assembler::in_loop() const {
  return std::ranges::count(open_, Scope::kLoop, &Block::scope) > 0;
}

const Packet* Assembler::known(int packet) const {
  return values_[packet] < 0 ? nullptr : &program_.constants[values_[packet]];
}

int Assembler::NewPacket(int lanes, int depth) {
  program_.lanes.push_back(lanes);
  blocks_.push_back(open_[depth].id);
  values_.push_back(-1);
  return static_cast<int>(values_.size()) - 1;
}

int Assembler::DepthOf(int packet) const {
  int block = blocks_[packet];
  while (!IsOpen(block)) block = parents_[block];
  return depths_[block];
}

int Assembler::Constant(const Packet& value) {
  if (value == Packet() && !values_.empty()) return 0;
  int& packet = constants_[value];
  if (packet == 0) {
    const auto position = static_cast<int>(program_.constants.size());
    program_.constants.push_back(value);
    packet = NewPacket(kMostLanes, 0);
    values_[packet] = position;
    open_[0].ops.push_back({.code = PacketOp::Code::kLoad,
                            .out = packet,
                            .lanes = kMostLanes,
                            .address = {kConstantsPointer, position * int64_t{sizeof(Packet)}}});
  }
  return packet;
}

int Assembler::Compute(PacketOp op) {
  const Key key = {static_cast<int>(op.code) << 16 | static_cast<int>(op.dtype) << 8 | op.lanes,
                   op.in[0],
                   op.in[1],
                   op.in[2],
                   std::bit_cast<int64_t>(op.picks),
                   reinterpret_cast<intptr_t>(op.primitive.loop)};
  int& packet = computed_[key];
  if (packet != 0 && IsOpen(blocks_[packet])) return packet;
  // What a branch computes stays inside it.
  int depth = static_cast<int>(open_.size()) - 1;
  int needed = 0;
  for (const int operand : op.in) {
    if (operand != kNoPacket) needed = std::max(needed, DepthOf(operand));
  }
  while (depth > needed && open_[depth].scope == Scope::kLoop) --depth;
  packet = op.out = NewPacket(op.lanes, depth);
  open_[depth].ops.push_back(op);
  ++size_;
  return packet;
}

int Assembler::Append(PacketOp op) {
  if (op.code == PacketOp::Code::kLoad) op.out = NewVariable(op.lanes);
  open_.back().ops.push_back(op);
  ++size_;
  return op.out;
}

int Assembler::NewVariable(int lanes) {
  return NewPacket(lanes, static_cast<int>(open_.size()) - 1);
}

int Assembler::NewPointer(int source) {
  const auto pointer = static_cast<int>(sources_.size());
  sources_.push_back(source < 0 ? pointer : sources_[source]);
  return pointer;
}

Address Assembler::NewScratch(int64_t bytes) {
  constexpr int64_t kUnit = sizeof(Packet);
  const Address address = {kScratchPointer, program_.scratch_bytes};
  program_.scratch_bytes += (bytes + kUnit - 1) / kUnit * kUnit;
  return address;
}

void Assembler::Open(Scope scope, absl::Span<const int> written) {
  const auto id = static_cast<int>(depths_.size());
  parents_.push_back(open_.empty() ? 0 : open_.back().id);
  depths_.push_back(static_cast<int>(open_.size()));
  open_.push_back({id, scope});
  for (const int variable : written) blocks_[variable] = id;
}

void Assembler::Close() {
  const Block inner = std::move(open_.back());
  open_.pop_back();
  depths_[inner.id] = -1;
  open_.back().ops.insert(open_.back().ops.end(), inner.ops.begin(), inner.ops.end());
}

Program Assembler::Finish() && {
  program_.ops = std::move(open_[0].ops);
  std::vector<bool> written(sources_.size());
  for (const PacketOp& op : program_.ops) {
    if (op.code == PacketOp::Code::kStore) written[sources_[op.address.pointer]] = true;
  }
  for (const int source : sources_) program_.read_only.push_back(!written[source]);
  Schedule(program_);
  program_.labels.resize(num_labels_);
  for (int i = 0; i < program_.ops.size(); ++i) {
    if (program_.ops[i].code == PacketOp::Code::kLabel) program_.labels[program_.ops[i].target] = i;
  }
  return std::move(program_);
}

}  // namespace ug::scalar
