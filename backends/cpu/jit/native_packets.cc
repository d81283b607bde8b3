#include "backends/cpu/jit/native_packets.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ug::cpu::jit {
namespace {

using scalar::kMostLanes, scalar::kNoPacket, scalar::Packet;

const Xbyak::Ymm& AsYmm(const Xbyak::Xmm& vector) { return static_cast<const Xbyak::Ymm&>(vector); }

// The register of half the width, or an xmm.
Xbyak::Xmm LowerHalf(const Xbyak::Xmm& vector) {
  return vector.isZMM() ? Xbyak::Xmm(Xbyak::Ymm(vector.getIdx())) : Xbyak::Xmm(vector.getIdx());
}

}  // namespace

Xbyak::Address PacketEmitter::Tabled(const Packet& value) { return ptr[rip + tables_[value]]; }

void PacketEmitter::EmitTables() {
  align(kCacheLine);
  for (auto& [value, label] : tables_) {
    L(label);
    for (const int64_t lane : value) dq(lane);
  }
}

template <typename Emit>
void PacketEmitter::WithOperand(const PacketOp& op, int j, Emit emit) {
  if (const std::optional<Xbyak::Address> memory = InMemory(op.in[j], op.lanes)) {
    return emit(*memory, Result());
  }
  const Xmm operand = InRegister(op.in[j], op.lanes);
  emit(operand, Result());
}

void PacketEmitter::EmitPrimitive(const PacketOp& op) {
  using enum MicroOp;
  const MicroOp micro_op = op.primitive.micro_op;
  precision_ = PrecisionOf(op.primitive.operand);
  if (micro_op == kCast) return EmitCast(op);
  if (precision_ == Precision::kNone) return EmitInteger(op);
  if (micro_op <= kDiv) {
    const bool commutes = micro_op == kAdd || micro_op == kMul;
    const int first = commutes && InMemory(op.in[0], op.lanes) ? 1 : 0;
    const Xmm a = InRegister(op.in[first], op.lanes);
    return WithOperand(op, 1 - first, [&](const Xbyak::Operand& b, const Xmm& out) {
      Arithmetic(micro_op, out, a, b);
    });
  }
  const Xmm a = InRegister(op.in[0], op.lanes);
  const Xmm b = op.in[1] == kNoPacket ? a : InRegister(op.in[1], op.lanes);
  const Xmm out = Result();
  if (IsArithmetic(micro_op)) return Arithmetic(micro_op, out, a, b);
  if (micro_op == kMaximum || micro_op == kMinimum) return Extreme(micro_op, out, a, b);
  Comparison(micro_op, out, a, b);
  if (precision_ == Precision::kSingle) vmovsldup(out, out);
}

void PacketEmitter::EmitInteger(const PacketOp& op) {
  const MicroOp micro_op = op.primitive.micro_op;
  const Xmm a = InRegister(op.in[0], op.lanes), b = InRegister(op.in[1], op.lanes);
  const Xmm out = Result();
  if (micro_op == MicroOp::kMul) {
    vmovq(rax, a);
    vmovq(rcx, b);
    imul(rax, rcx);
    return vmovq(out, rax);
  }
  // The bytes of a lane beyond its element's are of no account, so arithmetic takes all eight.
  const bool narrow = op.primitive.operand == DType::kInt32 && !IsArithmetic(micro_op);
  precision_ = narrow ? Precision::kSingle : Precision::kDouble;
  OnIntegers(micro_op, out, a, b);
  if (narrow) vmovsldup(out, out);
}

void PacketEmitter::EmitCast(const PacketOp& op) {
  const DType from = op.primitive.operand;
  const Xmm a = InRegister(op.in[0], op.lanes);
  const Xmm out = Result();
  const Precision source = std::exchange(precision_, PrecisionOf(op.primitive.result));
  if (precision_ == Precision::kNone) {  // From int32 to int64.
    vpmuldq(out, a, Tabled({1, 1, 1, 1, 1, 1, 1, 1}));
  } else if (source == Precision::kNone) {
    vmovq(rax, a);
    if (from == DType::kInt32) movsxd(rax, eax);
    vxorps(out, out, out);
    UG_FLOAT(vcvtsi2s, out, out, rax);
  } else if (op.lanes == 1) {
    source == Precision::kSingle ? vcvtss2sd(out, a, a) : vcvtsd2ss(out, a, a);
  } else if (source == Precision::kSingle) {
    vcvtps2pd(out, Compressed(a));
  } else {
    vcvtpd2ps(LowerHalf(out), a);
    vpmovzxdq(out, LowerHalf(out));
  }
}

void PacketEmitter::EmitMulAdd(const PacketOp& op) {
  precision_ = PrecisionOf(op.dtype);
  const int first = InMemory(op.in[0], op.lanes) ? 1 : 0;
  const Xmm a = InRegister(op.in[first], op.lanes), sum = InRegister(op.in[2], op.lanes);
  const auto emit = [&](const Xbyak::Operand& b) {
    const Xmm out = Result(op.in[2], /*apart=*/true);
    if (out.getIdx() != sum.getIdx()) vmovaps(out, sum);
    op.lanes == 1 ? UG_FLOAT(vfmadd231s, out, a, b) : UG_FLOAT(vfmadd231p, out, a, b);
  };
  const std::optional<Xbyak::Address> memory = InMemory(op.in[1 - first], op.lanes);
  memory ? emit(*memory) : emit(InRegister(op.in[1 - first], op.lanes));
}

void PacketEmitter::EmitBitwise(const PacketOp& op) {
  const Xmm a = InRegister(op.in[0], op.lanes), b = InRegister(op.in[1], op.lanes);
  const Xmm out = Result();
  if (op.code == PacketOp::Code::kAnd) return vandpd(out, a, b);
  op.code == PacketOp::Code::kOr ? vorpd(out, a, b) : vxorpd(out, a, b);
}

void PacketEmitter::EmitSelect(const PacketOp& op) {
  const Xmm which = InRegister(op.in[0], op.lanes), yes = InRegister(op.in[1], op.lanes),
            no = InRegister(op.in[2], op.lanes);
  Select(Result(), which, yes, no);
}

void PacketEmitter::EmitShuffle(const PacketOp& op) {
  const absl::Span<const uint8_t> picks(op.picks.data(), op.lanes);
  const bool two = op.in[1] != kNoPacket;
  const bool alike = !two && std::ranges::count(picks, picks[0]) == op.lanes;
  if (const auto lane = alike ? LaneInMemory(op.in[0], picks[0]) : std::nullopt) {
    const Xmm out = Result();
    return op.lanes == 1 ? vmovsd(out, *lane) : vbroadcastsd(AsYmm(out), *lane);
  }
  const bool upper = std::ranges::any_of(picks, [](int pick) { return pick % kMostLanes >= 4; });
  const int lanes = upper || op.lanes > 4 ? kMostLanes : 4;
  const Xmm a = InRegister(op.in[0], lanes), b = two ? InRegister(op.in[1], lanes) : a;
  const Xmm out = Vector(Result(kNoPacket, /*apart=*/two).getIdx(), lanes);
  if (alike && picks[0] == 0) return vbroadcastsd(AsYmm(out), Xmm(a.getIdx()));
  if (op.lanes == 1 && picks[0] == 1) return vpermilpd(Xmm(out.getIdx()), Xmm(a.getIdx()), 1);

  Packet indices = {};
  uint8_t order = 0, from_b = 0;
  for (int i = 0; i < op.lanes; ++i) {
    indices[i] = picks[i] % kMostLanes + picks[i] / kMostLanes * lanes;
    if (i < 4) order |= picks[i] % 4 << 2 * i;
    from_b |= picks[i] / kMostLanes << i;
  }
  if (!two && lanes == 4) return vpermpd(AsYmm(out), a, order);
  if (wide_) {
    const Xmm table = two ? out : Scratch(out);
    vmovups(table, Tabled(indices));
    return two ? vpermi2pd(out, a, b) : vpermpd(AsYmm(out), AsYmm(table), a);
  }
  // A side whose lanes are at their places already is blended as it is.
  const auto ordered = [&](const Xmm& source, int side) {
    for (int i = 0; i < op.lanes; ++i) {
      if (picks[i] / kMostLanes != side || picks[i] % kMostLanes == i) continue;
      vpermpd(AsYmm(Scratch(out, side)), source, order);
      return Scratch(out, side);
    }
    return source;
  };
  const Xmm first = ordered(a, 0);
  vblendpd(out, first, ordered(b, 1), from_b);
}

void PacketEmitter::EmitMove(const PacketOp& op) {
  const Xmm source = InRegister(op.in[0], op.lanes);
  const Xmm out = Result();
  if (out.getIdx() != source.getIdx()) vmovaps(out, source);
}

Xbyak::Xmm PacketEmitter::Compressed(const Xmm& packet) {
  constexpr uint8_t kEvenFirst = 0x08;
  const Xmm whole = Scratch(packet), half = LowerHalf(whole);
  if (wide_) {
    vpmovqd(half, packet);
  } else {
    vshufps(whole, packet, packet, kEvenFirst);
    vpermpd(AsYmm(whole), whole, kEvenFirst);
  }
  return half;
}

void PacketEmitter::SetMask(int count) {
  mov(eax, (1 << count) - 1);
  kmovw(k1, eax);
}

void PacketEmitter::TransferPart(int reg, const Xbyak::RegExp& memory, int bytes, bool store) {
  const Xbyak::Address at = ptr[memory];
  const Xmm vector = bytes <= 16 ? Xmm(reg) : Vector(reg, (bytes + 7) / 8);
  if (bytes < 4 && store) return bytes == 1 ? vpextrb(at, vector, 0) : vpextrw(at, vector, 0);
  if (bytes < 4) {
    movzx(eax, bytes == 1 ? byte[memory] : word[memory]);
    return vmovd(vector, eax);
  }
  if (bytes == 4) return store ? vmovss(at, vector) : vmovss(vector, at);
  if (bytes == 8) return store ? vmovsd(at, vector) : vmovsd(vector, at);
  if (8 * bytes == vector.getBit()) return store ? vmovups(at, vector) : vmovups(vector, at);
  if (wide_) {
    SetMask(bytes / 4);
    return store ? vmovups(at | k1, vector) : vmovups(vector | k1 | T_z, at);
  }
  Packet bits = {};
  std::memset(bits.data(), 0xff, bytes);
  const Xmm mask = Scratch(vector, 1);
  vmovups(mask, Tabled(bits));
  store ? vmaskmovps(at, mask, vector) : vmaskmovps(vector, mask, at);
}

void PacketEmitter::LoadBools(const Xmm& out, const Xbyak::RegExp& memory, int count) {
  if (wide_ && count > 1) {
    SetMask(count);
    vpmovzxbq(out | k1 | T_z, ptr[memory]);
  } else {
    movzx(eax, byte[memory + (count - 1)]);
    for (int i = count - 2; i >= 0; --i) {
      shl(eax, 8);
      mov(al, byte[memory + i]);
    }
    vmovd(Xmm(out.getIdx()), eax);
    if (count > 1) vpmovzxbq(out, Xmm(out.getIdx()));
  }
  vxorps(Scratch(out), Scratch(out), Scratch(out));
  vpsubq(out, Scratch(out), out);
}

void PacketEmitter::StoreBools(const Xbyak::RegExp& memory, const Xmm& packet, int count) {
  const Xmm ones = Scratch(packet);
  if (wide_) {
    vpsrlq(ones, packet, 63);
    if (count == scalar::WholeLanes(count) && count > 1) return vpmovqb(ptr[memory], ones);
    vpmovqb(Xmm(ones.getIdx()), ones);
    vmovq(rax, Xmm(ones.getIdx()));
  } else {
    // The product has each of the four bits in a byte of its own.
    vmovmskpd(eax, packet);
    imul(eax, eax, 0x204081);
    and_(eax, 0x1010101);
  }
  for (int i = 0; i < count; ++i) {
    if (i > 0) shr(rax, 8);
    mov(byte[memory + i], al);
  }
}

void PacketEmitter::EmitLoad(const PacketOp& op) {
  const auto size = static_cast<int>(SizeOf(op.dtype));
  if (program_.IsLastingLoad(op) && size == 8 && op.lanes == scalar::WholeLanes(op.lanes)) {
    return LeaveInMemory();
  }
  const Xmm out = Result();
  const Xbyak::RegExp memory = At(op.address);
  if (op.dtype == DType::kBool) return LoadBools(out, memory, op.lanes);
  TransferPart(out.getIdx(), memory, op.lanes * size, /*store=*/false);
  if (size == 4 && op.lanes > 1) vpmovzxdq(out, LowerHalf(out));
}

void PacketEmitter::EmitStore(const PacketOp& op) {
  const auto size = static_cast<int>(SizeOf(op.dtype));
  const Xmm packet = InRegister(op.in[0], op.lanes);
  const Xbyak::RegExp memory = At(op.address);
  if (op.dtype == DType::kBool) return StoreBools(memory, packet, op.lanes);
  const Xmm dense = size == 4 && op.lanes > 1 ? Compressed(packet) : packet;
  TransferPart(dense.getIdx(), memory, op.lanes * size, /*store=*/true);
}

}  // namespace ug::cpu::jit
