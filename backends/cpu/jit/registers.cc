#include "backends/cpu/jit/registers.h"

#include <algorithm>

namespace ug::cpu::jit {

using scalar::kNoPacket, scalar::Packet, scalar::PacketOp, scalar::WholeLanes;

RegisterAllocator::RegisterAllocator(const scalar::Program& program, size_t most_bytes)
    : Emitter(most_bytes),
      program_(program),
      lives_(program),
      usable_(wide_ ? (1U << 30) - 1 : (1U << 14) - 1),
      registers_(program.lanes.size(), kNowhere),
      homes_(program.lanes.size()),
      borrowed_(program.lanes.size()),
      expected_(program.labels.size()) {
  const auto is_sine = [](const PacketOp& each) {
    return each.primitive.micro_op == MicroOp::kSin || each.primitive.micro_op == MicroOp::kCos;
  };
  if (std::ranges::any_of(program.ops, is_sine))
    usable_ &= ~((1U << 16) - (1U << kFirstSineScratch));
  spilled_packets_ = kMostRegisters;  // For Preserve.
}

Xbyak::Xmm RegisterAllocator::Vector(int index, int lanes) const {
  if (lanes == 1) return Xmm(index);
  return lanes > 4 && wide_ ? Xmm(Xbyak::Zmm(index)) : Xmm(Xbyak::Ymm(index));
}

Xbyak::RegExp RegisterAllocator::At(scalar::Address address) {
  if (address.offset > INT32_MAX / 2) throw Xbyak::Error(Xbyak::ERR_OFFSET_IS_TOO_BIG);
  if (address.pointer == scalar::kScratchPointer) return scratch_ + address.offset;
  if (address.pointer == scalar::kConstantsPointer) return constants_ + address.offset;
  if (std::exchange(pointer_in_r11_, address.pointer) != address.pointer) {
    mov(r11, ptr[pointers_ + address.pointer * sizeof(void*)]);
  }
  return r11 + address.offset;
}

Xbyak::RegExp RegisterAllocator::HomeOf(int packet) {
  std::optional<scalar::Address>& home = homes_[packet];
  if (!home && !vacant_.empty() && !lives_.IsLongLived(packet)) {
    home = vacant_.back();
    vacant_.pop_back();
  } else if (!home) {
    home = {scalar::kScratchPointer,
            program_.scratch_bytes + spilled_packets_++ * int64_t{sizeof(Packet)}};
  }
  return At(*home);
}

void RegisterAllocator::Transfer(int reg, const Xbyak::RegExp& memory, int packet, bool store) {
  const Xmm vector = Vector(reg, program_.lanes[packet]);
  if (vector.isXMM()) {
    store ? vmovsd(ptr[memory], vector) : vmovsd(vector, ptr[memory]);
  } else {
    store ? vmovups(ptr[memory], vector) : vmovups(vector, ptr[memory]);
  }
}

void RegisterAllocator::Hold(int reg, Held held) {
  if (held_[reg].packet != kNoPacket) registers_[held_[reg].packet] = kNowhere;
  if (held.packet != kNoPacket) registers_[held.packet] = reg;
  held_[reg] = held;
}

void RegisterAllocator::Save(int reg) {
  const int packet = held_[reg].packet;
  if (std::exchange(held_[reg].unsaved, false)) Transfer(reg, HomeOf(packet), packet, true);
}

void RegisterAllocator::Release(int packet) {
  if (registers_[packet] != kNowhere) Hold(registers_[packet], {});
  if (homes_[packet] && !borrowed_[packet] && !lives_.IsLongLived(packet)) {
    vacant_.push_back(*std::exchange(homes_[packet], std::nullopt));
  }
}

int RegisterAllocator::Take() {
  int best = kNowhere;
  int64_t farthest = -1;
  for (int reg = 0; reg < kMostRegisters; ++reg) {
    const int packet = held_[reg].packet;
    if ((usable_ >> reg & 1) == 0) continue;
    if (packet == kNoPacket) return reg;
    if (std::ranges::count(op().in, packet) > 0) continue;
    // One that is saved already goes for free.
    const int64_t distance =
        int64_t{lives_.NextRead(packet, position_) - position_} * (held_[reg].unsaved ? 1 : 2);
    if (distance <= farthest) continue;
    best = reg;
    farthest = distance;
  }
  Save(best);
  Hold(best, {});
  return best;
}

Xbyak::Xmm RegisterAllocator::InRegister(int packet, int lanes) {
  if (registers_[packet] == kNowhere) {
    const int reg = Take();
    Transfer(reg, HomeOf(packet), packet, false);
    Hold(reg, {packet});
  }
  return Vector(registers_[packet], lanes);
}

std::optional<Xbyak::Address> RegisterAllocator::InMemory(int packet, int lanes) {
  if (registers_[packet] != kNowhere || WholeLanes(program_.lanes[packet]) < WholeLanes(lanes)) {
    return std::nullopt;
  }
  return ptr[HomeOf(packet)];
}

std::optional<Xbyak::Address> RegisterAllocator::LaneInMemory(int packet, int lane) {
  if (registers_[packet] != kNowhere && held_[registers_[packet]].unsaved) return std::nullopt;
  return ptr[HomeOf(packet) + lane * sizeof(int64_t)];
}

bool RegisterAllocator::IsSpent(int packet) const {
  for (int j = 0; j < op().in.size(); ++j) {
    if (op().in[j] == packet && lives_.Ends(position_, j)) return true;
  }
  return false;
}

Xbyak::Xmm RegisterAllocator::Result(int preferred, bool apart) {
  int reg = kNowhere;
  const auto consider = [&](int packet) {
    if (reg == kNowhere && packet != kNoPacket && IsSpent(packet)) reg = registers_[packet];
  };
  consider(preferred);
  if (!apart) std::ranges::for_each(op().in, consider);
  if (reg == kNowhere) reg = Take();
  Hold(reg, {op().out, /*unsaved=*/true});
  return Vector(reg, op().lanes);
}

void RegisterAllocator::LeaveInMemory() {
  homes_[op().out] = op().address;
  borrowed_[op().out] = true;
}

void RegisterAllocator::EndOp() {
  for (int j = 0; j < op().in.size(); ++j) {
    if (op().in[j] != kNoPacket && lives_.Ends(position_, j)) Release(op().in[j]);
  }
  if (op().out != kNoPacket && !lives_.IsNeeded(position_)) Release(op().out);
}

void RegisterAllocator::EmptyRegisters() {
  for (int reg = 0; reg < kMostRegisters; ++reg) {
    if (held_[reg].packet != kNoPacket && !IsSpent(held_[reg].packet)) Save(reg);
    Hold(reg, {});
  }
  pointer_in_r11_ = -1;
}

void RegisterAllocator::Preserve(const Holdings& holdings, bool restore) {
  for (int reg = 0; reg < kMostRegisters; ++reg) {
    if (holdings[reg].packet == kNoPacket) continue;
    Transfer(reg, scratch_ + program_.scratch_bytes + reg * sizeof(Packet), holdings[reg].packet,
             !restore);
  }
}

void RegisterAllocator::PrepareFor(int label) {
  if (!expected_[label]) {
    Holdings& expected = expected_[label].emplace(held_);
    const int end = lives_.EndOfLoop(label);
    for (int reg = 0; reg < kMostRegisters; ++reg) {
      const int packet = expected[reg].packet;
      if (packet == kNoPacket) continue;
      if (!lives_.IsLiveAt(label, packet) ||
          (end >= 0 && lives_.NextRead(packet, position_) > end)) {
        expected[reg] = {};
      } else if (end >= 0) {
        // What a loop only reads is saved once, in front of it.
        expected[reg].unsaved = lives_.IsVariable(packet);
      }
    }
  }
  const Holdings& expected = *expected_[label];
  std::array<int, kMostRegisters> sources = {};
  for (int reg = 0; reg < kMostRegisters; ++reg) {
    const int packet = held_[reg].packet;
    const auto* const goal = std::ranges::find(expected, packet, &Held::packet);
    if (packet != kNoPacket && lives_.IsLiveAt(label, packet) &&
        (goal == expected.end() || !goal->unsaved)) {
      Save(reg);
    }
    sources[reg] = expected[reg].packet == kNoPacket ? kNowhere : registers_[expected[reg].packet];
  }

  // The moves between registers happen all at once. A cycle goes through the scratch register.
  const auto pending = [&](int reg) { return sources[reg] != reg && sources[reg] != kNowhere; };
  const auto is_read = [&](int reg) { return std::ranges::count(sources, reg) > 0; };
  while (true) {
    int waiting = kNowhere;
    bool moved = false;
    for (int reg = 0; reg < kMostRegisters; ++reg) {
      if (!pending(reg)) continue;
      if (is_read(reg)) {
        waiting = reg;
        continue;
      }
      const int lanes = program_.lanes[expected[reg].packet];
      vmovaps(Vector(reg, lanes), Vector(std::exchange(sources[reg], reg), lanes));
      moved = true;
    }
    if (waiting == kNowhere) break;
    if (moved) continue;
    const Xmm blocked = Vector(waiting, scalar::kMostLanes);
    vmovaps(Scratch(blocked), blocked);
    std::ranges::replace(sources, waiting, Scratch(blocked).getIdx());
  }
  for (int reg = 0; reg < kMostRegisters; ++reg) {
    const int packet = expected[reg].packet;
    if (packet != kNoPacket && sources[reg] == kNowhere)
      Transfer(reg, HomeOf(packet), packet, false);
  }
}

void RegisterAllocator::Resume(int label) {
  for (int reg = 0; reg < kMostRegisters; ++reg) Hold(reg, {});
  for (int reg = 0; reg < kMostRegisters; ++reg) Hold(reg, expected_[label].value()[reg]);
  pointer_in_r11_ = -1;
}

}  // namespace ug::cpu::jit
