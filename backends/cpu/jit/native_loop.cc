// A program of the register machine as machine code. The floats that change stay in registers, as
// far as those last; all other cells are in memory. Whatever has no code of its own here is left to
// the interpreter.

#include <cstddef>
#include <deque>
#include <functional>
#include <utility>

#include "backends/cpu/jit/emitter.h"
#include "backends/cpu/jit/registers.h"
#include "backends/cpu/scalar/machine.h"

namespace ug::cpu::jit {
namespace {

using enum MicroOp;
using scalar::Cell, scalar::CellMachine, scalar::CellOp, scalar::CellProgram, scalar::StackPointers;
using Code = CellOp::Code;

class LoopGenerator final : public Emitter {
 public:
  explicit LoopGenerator(const CellProgram& program)
      : Emitter(kBytesPerOp * (program.ops.size() + 1)),
        labels_(program.ops.size() + 2),
        homes_(AssignRegisters(program, kRegisters)) {
    const int end = static_cast<int>(program.ops.size());
    for (int cell = 0; cell < homes_.size(); ++cell) {
      if (homes_[cell].reg != kInMemory) in_registers_.push_back(cell);
    }
    StartFunction();
    // With the return address, five pushes keep the stack aligned for calls.
    for (const Xbyak::Reg64& saved : {rbx, r12, r13, r14, r15}) push(saved);
    mov(machine_, rdi);
    mov(cells_, rsi);
    mov(stacks_, rdx);
    mov(until_poll_, CellMachine::kPollInterval);
    LoadRegistersAfter(-1);
    for (int i = 0; i < end; ++i) {
      L(labels_[i]);
      Emit(program.ops[i], i);
    }
    L(labels_[end]);
    SaveRegistersBefore(end);
    L(labels_.back());  // Where a failure leaves.
    for (const Xbyak::Reg64& saved : {r15, r14, r13, r12, rbx}) pop(saved);
    ret();
    for (Detour& detour : detours_) {
      L(detour.start);
      detour.emit();
      jmp(labels_[detour.op + 1], T_NEAR);
    }
  }

 private:
  static constexpr size_t kBytesPerOp = 640;
  static constexpr int kRegisters = kFirstSineScratch - 1;  // The others are scratch.

  // The rare way through an op, which is placed after the program.
  struct Detour {
    int op;
    std::function<void()> emit;
    Xbyak::Label start;
  };

  static bool IsWide(const CellOp& op) { return SizeOf(op.primitive.operand) == sizeof(Cell); }
  Xbyak::RegExp At(int cell) const { return cells_ + cell * sizeof(Cell); }
  bool InRegister(int cell) const { return homes_[cell].reg != kInMemory; }

  // A call overwrites every vector register, and the interpreter works on memory.
  void SaveRegistersBefore(int i) {
    for (const int cell : in_registers_) {
      const Home& home = homes_[cell];
      if (home.first < i && i <= home.last) vmovq(ptr[At(cell)], Xmm(home.reg));
    }
  }
  void LoadRegistersAfter(int i, int narrow_cell = scalar::kZeroCell) {
    for (const int cell : in_registers_) {
      const Home& home = homes_[cell];
      if (home.first <= i && i < home.last) Load(Xmm(home.reg), cell, cell != narrow_cell);
    }
  }

  // A load no wider than the store before it is served from the store buffer.
  void Load(const Xmm& value, int cell, bool wide) {
    wide ? vmovq(value, ptr[At(cell)]) : vmovd(value, ptr[At(cell)]);
  }
  Xmm Read(int cell, bool wide, const Xmm& scratch) {
    if (InRegister(cell)) return Xmm(homes_[cell].reg);
    Load(scratch, cell, wide);
    return scratch;
  }

  // Where to compute a cell, which Commit then completes.
  Xmm Target(int cell) const { return Xmm(InRegister(cell) ? homes_[cell].reg : kRegisters); }
  // Cells are always stored whole, so that a load of any width follows quickly.
  void Commit(int cell, const Xmm& value) {
    if (!InRegister(cell)) return vmovq(ptr[At(cell)], value);
    if (value.getIdx() != homes_[cell].reg) vmovaps(Target(cell), value);
  }

  void GetBits(const Xbyak::Reg64& bits, int cell) {
    InRegister(cell) ? vmovq(bits, Target(cell)) : mov(bits, ptr[At(cell)]);
  }
  // From rax.
  void SetBits(int cell) { InRegister(cell) ? vmovq(Target(cell), rax) : mov(ptr[At(cell)], rax); }

  void CallInterpreter(const CellOp& op, int i) {
    SaveRegistersBefore(i);
    mov(rdi, machine_);
    mov(rsi, reinterpret_cast<uintptr_t>(&op));
    mov(rax, reinterpret_cast<uintptr_t>(&CellMachine::Interpret));
    call(rax);
    test(al, al);
    jz(labels_.back(), T_NEAR);
    const bool narrow = op.primitive.result == DType::kFloat32;
    LoadRegistersAfter(i, narrow ? op.out : scalar::kZeroCell);
  }

  void CallFunction(const CellOp& op, int i) {
    const Primitive& primitive = op.primitive;
    SaveRegistersBefore(i);
    vmovaps(xmm0, Read(op.a, IsWide(op), xmm0));
    mov(rax, primitive.function64 != nullptr ? reinterpret_cast<uintptr_t>(primitive.function64)
                                             : reinterpret_cast<uintptr_t>(primitive.function32));
    call(rax);
    vmovaps(xmm15, xmm0);
    LoadRegistersAfter(i);
    Commit(op.out, xmm15);
  }

  const Xbyak::Label& Rarely(int i, std::function<void()> emit) {
    return detours_.emplace_back(Detour{i, std::move(emit), {}}).start;
  }

  void Emit(const CellOp& op, int i) {
    switch (op.code) {
      case Code::kPrimitive:
        return EmitPrimitive(op, i);
      case Code::kMove:
        return Commit(op.out, Read(op.a, true, Target(op.out)));
      case Code::kJump:
        return jmp(labels_[op.target], T_NEAR);
      case Code::kJumpUnless:
        cmp(byte[At(op.a)], 0);
        return jz(labels_[op.target], T_NEAR);
      case Code::kPoll:
        dec(until_poll_);
        return jz(Rarely(i,
                         [this, &op, i] {
                           mov(until_poll_, CellMachine::kPollInterval);
                           CallInterpreter(op, i);
                         }),
                  T_NEAR);
      case Code::kPush:
      case Code::kPop:
        return EmitStack(op, i);
      default:
        return CallInterpreter(op, i);
    }
  }

  void EmitStack(const CellOp& op, int i) {
    const Xbyak::RegExp stack = stacks_ + op.target * sizeof(StackPointers);
    const Xbyak::Address top = ptr[stack + offsetof(StackPointers, top)];
    const bool pushes = op.code == Code::kPush;
    mov(rcx, top);
    cmp(rcx,
        ptr[stack + (pushes ? offsetof(StackPointers, limit) : offsetof(StackPointers, bottom))]);
    jz(Rarely(i, [this, &op, i] { CallInterpreter(op, i); }), T_NEAR);
    if (pushes) {
      vmovq(ptr[rcx], Read(op.a, true, xmm15));
      add(rcx, sizeof(Cell));
    } else {
      sub(rcx, sizeof(Cell));
      vmovq(Target(op.out), ptr[rcx]);
      Commit(op.out, Target(op.out));
    }
    mov(top, rcx);
  }

  void EmitPrimitive(const CellOp& op, int i) {
    precision_ = PrecisionOf(op.primitive.operand);
    const bool emitted = op.primitive.micro_op == kSelect ? EmitSelect(op)
                         : op.primitive.micro_op == kCast ? EmitCast(op)
                         : precision_ == Precision::kNone ? EmitInteger(op)
                                                          : EmitFloat(op, i);
    if (!emitted) CallInterpreter(op, i);
  }

  bool EmitFloat(const CellOp& op, int i) {
    const Primitive& primitive = op.primitive;
    const MicroOp micro_op = primitive.micro_op;
    const Xmm out = Target(op.out);
    if (micro_op == kSin || micro_op == kCos) {
      Sine(micro_op, out, Read(op.a, IsWide(op), Xmm(kRegisters)),
           Rarely(i, [this, &op, i] { CallFunction(op, i); }));
      Commit(op.out, out);
    } else if (primitive.function32 != nullptr || primitive.function64 != nullptr) {
      CallFunction(op, i);
    } else if (IsArithmetic(micro_op) || (micro_op >= kEqual && micro_op <= kGreaterEqual)) {
      const Xmm a = Read(op.a, IsWide(op), xmm12);
      const Xmm b = primitive.arity == 1 ? a : Read(op.b, IsWide(op), xmm13);
      IsArithmetic(micro_op) ? Arithmetic(micro_op, out, a, b) : Comparison(micro_op, a, b);
      IsArithmetic(micro_op) ? Commit(op.out, out) : SetBits(op.out);
    } else {
      return false;
    }
    return true;
  }

  // Between the indices, from one precision to the other, or from a bool to either.
  bool EmitCast(const CellOp& op) {
    const DType from = op.primitive.operand, to = op.primitive.result;
    if (kIndices.contains(from) && kIndices.contains(to)) {
      from == DType::kInt32 ? movsxd(rax, dword[At(op.a)]) : mov(rax, ptr[At(op.a)]);
      SetBits(op.out);
      return true;
    }
    const Precision source = std::exchange(precision_, PrecisionOf(to));
    if (precision_ == Precision::kNone || precision_ == source ||
        (source == Precision::kNone && from != DType::kBool)) {
      return false;
    }
    const Xmm out = Target(op.out);
    vxorps(xmm14, xmm14, xmm14);
    if (from == DType::kBool) {
      movzx(eax, byte[At(op.a)]);
      UG_FLOAT(vcvtsi2s, out, xmm14, eax);
    } else {
      const Xmm a = Read(op.a, IsWide(op), xmm12);
      source == Precision::kSingle ? vcvtss2sd(out, xmm14, a) : vcvtsd2ss(out, xmm14, a);
    }
    Commit(op.out, out);
    return true;
  }

  bool EmitSelect(const CellOp& op) {
    GetBits(rax, op.c);
    GetBits(rcx, op.b);
    cmp(byte[At(op.a)], 0);
    cmovne(rax, rcx);
    SetBits(op.out);
    return true;
  }

  bool EmitInteger(const CellOp& op) {
    const DType dtype = op.primitive.operand;
    if (IsFloat(dtype)) return false;
    // The bytes of a cell beyond its element's are of no account, so arithmetic takes all eight.
    const Xbyak::Address b = ptr[At(op.b)];
    mov(rax, ptr[At(op.a)]);
    switch (op.primitive.micro_op) {
      case kAdd:
        add(rax, b);
        break;
      case kSub:
        sub(rax, b);
        break;
      case kMul:
        imul(rax, b);
        break;
      case kAnd:
        and_(rax, b);
        break;
      case kOr:
        or_(rax, b);
        break;
      case kLess:
      case kGreater:
        if (!kIndices.contains(dtype)) return false;
        IsWide(op) ? cmp(rax, b) : cmp(eax, b);
        op.primitive.micro_op == kLess ? setl(al) : setg(al);
        movzx(eax, al);
        break;
      default:
        return false;
    }
    SetBits(op.out);
    return true;
  }

  const Xbyak::Reg64 machine_ = rbx, cells_ = r12, stacks_ = r13, until_poll_ = r14;
  std::vector<Xbyak::Label> labels_;  // Of each op, the end, and the return.
  const std::vector<Home> homes_;
  std::vector<int> in_registers_;
  std::deque<Detour> detours_;
};

}  // namespace

std::unique_ptr<const MachineCode> CompileScalarLoop(const CellProgram& program) {
  return Emitter::Map<LoopGenerator>(program);
}

}  // namespace ug::cpu::jit
