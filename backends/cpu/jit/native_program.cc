// A program of the register machine as machine code: its calls, jumps and stacks.

#include <cstddef>
#include <deque>
#include <functional>
#include <utility>

#include "backends/cpu/jit/native_packets.h"
#include "backends/cpu/scalar/machine.h"

namespace ug::cpu::jit {
namespace {

using scalar::Machine;

class ProgramGenerator final : public PacketEmitter {
 public:
  explicit ProgramGenerator(const scalar::Program& program)
      : PacketEmitter(program, MostBytes(program)), labels_(program.labels.size()) {
    StartFunction();
    // With the return address, five pushes keep the stack aligned for calls.
    for (const Xbyak::Reg64& saved : {rbx, r12, r13, r14, r15}) push(saved);
    mov(machine_, rdi);
    mov(pointers_, rsi);
    mov(scratch_, PointerAt(scalar::kScratchPointer));
    mov(constants_, PointerAt(scalar::kConstantsPointer));
    xor_(trips_, trips_);
    for (int i = 0; i < program.ops.size(); ++i) {
      BeginOp(i);
      Emit(program.ops[i], i > 0 && program.ops[i - 1].code == Code::kJump);
      EndOp();
    }
    L(leave_);
    for (const Xbyak::Reg64& saved : {r15, r14, r13, r12, rbx}) pop(saved);
    vzeroupper();
    ret();
    for (Detour& detour : detours_) {
      L(detour.start);
      detour.emit(detour);
    }
    EmitTables();
  }

 private:
  using Code = PacketOp::Code;

  // The rare way through an op, which is placed after the program.
  struct Detour {
    std::function<void(Detour&)> emit;
    Holdings holdings;
    Xbyak::Label start, end;
  };

  static size_t MostBytes(const scalar::Program& program) {
    size_t bytes = 512;
    for (const PacketOp& op : program.ops) {
      // All but the plain ones may save and restore every register.
      const bool plain = op.code <= Code::kStore && op.primitive.function32 == nullptr &&
                         op.primitive.function64 == nullptr;
      bytes += plain || op.code == Code::kMove ? 192 : 1280;
    }
    return bytes;
  }

  Xbyak::Address PointerAt(int pointer) const { return ptr[pointers_ + pointer * sizeof(void*)]; }

  template <typename Function>
  void CallAt(Function* function) {
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call(rax);
  }

  Detour& Rarely(std::function<void(Detour&)> emit) {
    return detours_.emplace_back(Detour{std::move(emit), holdings(), {}, {}});
  }

  // A detour on which the machine does the op's work, with any index in rdx.
  Detour& Assisted(const PacketOp& op, bool returns) {
    if (returns) pointer_in_r11_ = -1;
    return Rarely([this, &op, returns](Detour& detour) {
      if (returns) Preserve(detour.holdings, /*restore=*/false);
      vzeroupper();
      mov(rdi, machine_);
      mov(rsi, reinterpret_cast<uintptr_t>(&op));
      CallAt(&Machine::Assist);
      if (!returns) return jmp(leave_, T_NEAR);
      test(al, al);
      jz(leave_, T_NEAR);
      Preserve(detour.holdings, /*restore=*/true);
      jmp(detour.end, T_NEAR);
    });
  }

  void Emit(const PacketOp& op, bool after_jump) {
    switch (op.code) {
      case Code::kPrimitive:
        if (op.primitive.function32 == nullptr && op.primitive.function64 == nullptr) {
          return EmitPrimitive(op);
        }
        return op.primitive.micro_op == MicroOp::kNone ? EmitFunction(op) : EmitSine(op);
      case Code::kMulAdd:
        return EmitMulAdd(op);
      case Code::kAnd:
      case Code::kOr:
      case Code::kXor:
        return EmitBitwise(op);
      case Code::kSelect:
        return EmitSelect(op);
      case Code::kShuffle:
        return EmitShuffle(op);
      case Code::kLoad:
        return EmitLoad(op);
      case Code::kStore:
        return EmitStore(op);
      case Code::kRow:
        return EmitRow(op);
      case Code::kPush:
      case Code::kPop:
        return EmitStack(op);
      case Code::kMove:
        return EmitMove(op);
      case Code::kCall:
        return EmitCall(op);
      case Code::kPoll:
        return EmitPoll(op);
      case Code::kLabel:
        if (!after_jump) PrepareFor(op.target);
        L(labels_[op.target]);
        return Resume(op.target);
      case Code::kJump:
        PrepareFor(op.target);
        return jmp(labels_[op.target], T_NEAR);
      case Code::kJumpUnless:
        vmovd(eax, InRegister(op.in[0], 1));
        PrepareFor(op.target);
        test(eax, eax);
        return jz(labels_[op.target], T_NEAR);
    }
  }

  void CallFunction(const Primitive& primitive, const Xmm& x) {
    vmovaps(xmm0, x);
    vzeroupper();
    primitive.function64 != nullptr ? CallAt(primitive.function64) : CallAt(primitive.function32);
  }

  void EmitFunction(const PacketOp& op) {
    const Xmm x = InRegister(op.in[0], 1);
    EmptyRegisters();
    CallFunction(op.primitive, x);
    const Xmm out = Result();
    vmovaps(out, xmm0);
  }

  void EmitSine(const PacketOp& op) {
    precision_ = PrecisionOf(op.primitive.operand);
    const Xmm x = InRegister(op.in[0], 1);
    const Xmm out = Result();
    pointer_in_r11_ = -1;
    Detour& detour = Rarely([this, &op, x, out](Detour& rare) {
      rare.holdings[out.getIdx()] = {};
      Preserve(rare.holdings, /*restore=*/false);
      CallFunction(op.primitive, x);
      vmovaps(out, xmm0);
      Preserve(rare.holdings, /*restore=*/true);
      jmp(rare.end, T_NEAR);
    });
    Sine(op.primitive.micro_op, out, x, detour.start);
    L(detour.end);
  }

  void EmitCall(const PacketOp& op) {
    const scalar::LoopCall& loop = program_.calls[op.detail];
    EmptyRegisters();
    const auto pass = [&](const Xbyak::Reg64& argument, int64_t offset) {
      lea(argument, ptr[scratch_ + offset]);
    };
    mov(rdi, loop.count);
    pass(rsi, loop.out);
    if (loop.slopes >= 0) {
      pass(rdx, loop.slopes);
      pass(rcx, loop.in[0]);
      return CallAt(loop.primitive.pair);
    }
    pass(rdx, loop.in[0]);
    pass(rcx, loop.in[1]);
    pass(r8, loop.in[2]);
    mov(r9d, loop.scalars);
    // A loop of single elements may be compiled for the baseline, or call what is.
    if (loop.count == 1 || loop.primitive.micro_op == MicroOp::kCast) vzeroupper();
    CallAt(loop.primitive.loop);
    if (loop.primitive.failure == nullptr) return;
    test(al, al);
    jz(Assisted(op, /*returns=*/false).start, T_NEAR);
  }

  void EmitPoll(const PacketOp& op) {
    Detour& detour = Assisted(op, /*returns=*/true);
    inc(trips_);
    test(trips_, Machine::kPollInterval - 1);
    jz(detour.start, T_NEAR);
    L(detour.end);
  }

  void EmitRow(const PacketOp& op) {
    vmovq(rdx, InRegister(op.in[0], 1));
    mov(rax, program_.bounds[op.detail].rows);
    cmp(rdx, rax);
    jae(Assisted(op, /*returns=*/false).start, T_NEAR);
    mov(rax, op.stride);
    imul(rax, rdx);
    lea(r11, ptr[At(op.address) + rax]);
    mov(PointerAt(op.target), r11);
    pointer_in_r11_ = op.target;
  }

  void EmitStack(const PacketOp& op) {
    using Cursor = RowList::Cursor;
    const bool pushes = op.code == Code::kPush;
    const auto stride = static_cast<int32_t>(op.stride);
    Detour& detour = Assisted(op, /*returns=*/true);
    mov(rax, PointerAt(op.address.pointer));
    mov(rcx, ptr[rax + offsetof(Cursor, top)]);
    cmp(rcx, ptr[rax + (pushes ? offsetof(Cursor, limit) : offsetof(Cursor, bottom))]);
    jz(detour.start, T_NEAR);
    if (pushes) mov(PointerAt(op.target), rcx);
    pushes ? add(rcx, stride) : sub(rcx, stride);
    if (!pushes) mov(PointerAt(op.target), rcx);
    mov(ptr[rax + offsetof(Cursor, top)], rcx);
    L(detour.end);
  }

  const Xbyak::Reg64 trips_ = r14;
  std::vector<Xbyak::Label> labels_;
  Xbyak::Label leave_;
  std::deque<Detour> detours_;
};

}  // namespace

std::unique_ptr<const MachineCode> CompileProgram(const scalar::Program& program) {
  return Emitter::Map<ProgramGenerator>(program);
}

}  // namespace ug::cpu::jit
