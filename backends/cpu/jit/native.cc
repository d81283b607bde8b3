// The floats that change stay in registers, as far as those last; all other cells are in memory.
// Whatever has no code of its own here is left to Machine::Step.

#include "backends/cpu/jit/native.h"

#ifdef __x86_64__

#include <xbyak/xbyak.h>

#include <bit>
#include <cstddef>
#include <deque>
#include <functional>

#include "backends/cpu/jit/native_sine.h"
#include "backends/cpu/jit/registers.h"

namespace ug::scalar {
namespace {

using Code = Instruction::Code;
using Xbyak::Xmm;

// Predicates of vcmpss: ordered and quiet, except that "not equal" holds for NaN.
constexpr uint8_t kEqual = 0x00, kNotEqual = 0x04, kLess = 0x11, kLessEqual = 0x12,
                  kGreaterEqual = 0x1d, kGreater = 0x1e;
constexpr uint8_t kDiffers = 0x0c;  // As kNotEqual, but false for NaN.

// The instruction for the operands' dtype: vaddss or vaddsd.
#define UG_SCALAR(name, ...) (wide ? name##d(__VA_ARGS__) : name##s(__VA_ARGS__))

class Generator final : public NativeCode, private Xbyak::CodeGenerator {
 public:
  explicit Generator(const Program& program)
      : CodeGenerator(kBytesPerInstruction * (program.instructions.size() + 1),
                      Xbyak::DontSetProtectRWE),
        labels_(program.instructions.size() + 2),
        homes_(AssignRegisters(program, kRegisters)) {
    const int end = static_cast<int>(program.instructions.size());
    for (int cell = 0; cell < homes_.size(); ++cell) {
      if (homes_[cell].reg != kInMemory) in_registers_.push_back(cell);
    }
    // With the return address, five pushes keep the stack aligned for calls.
    for (const Xbyak::Reg64& saved : {rbx, r12, r13, r14, r15}) push(saved);
    mov(machine_, rdi);
    mov(cells_, rsi);
    mov(stacks_, rdx);
    mov(until_poll_, Machine::kPollInterval);
    LoadRegistersAfter(-1);
    for (int i = 0; i < end; ++i) {
      L(labels_[i]);
      Emit(program.instructions[i], i);
    }
    L(labels_[end]);
    SaveRegistersBefore(end);
    L(labels_.back());  // Where a failure leaves.
    for (const Xbyak::Reg64& saved : {r15, r14, r13, r12, rbx}) pop(saved);
    ret();
    for (Detour& detour : detours_) {
      L(detour.start);
      detour.emit();
      jmp(labels_[detour.instruction + 1], T_NEAR);
    }
    setProtectModeRE();
  }

  void Run(Machine& machine) const override {
    getCode<void (*)(Machine*, Cell*, StackPointers*)>()(&machine, machine.cells.data(),
                                                         machine.stacks.data());
  }

 private:
  static constexpr size_t kBytesPerInstruction = 640;
  static constexpr int kRegisters = kFirstSineScratch - 1;  // The others are scratch.

  // The rare way through an instruction, which is placed after the program.
  struct Detour {
    int instruction;
    std::function<void()> emit;
    Xbyak::Label start;
  };

  Xbyak::RegExp At(int cell) const { return cells_ + cell * sizeof(Cell); }
  bool InRegister(int cell) const { return homes_[cell].reg != kInMemory; }

  // A call overwrites every vector register, and the interpreter works on memory.
  void SaveRegistersBefore(int i) {
    for (const int cell : in_registers_) {
      const Home& home = homes_[cell];
      if (home.first < i && i <= home.last) vmovq(ptr[At(cell)], Xmm(home.reg));
    }
  }
  void LoadRegistersAfter(int i, int narrow_cell = kZeroCell) {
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

  void CallStep(const Instruction& instruction, int i) {
    SaveRegistersBefore(i);
    mov(rdi, machine_);
    mov(rsi, reinterpret_cast<uintptr_t>(&instruction));
    mov(rax, reinterpret_cast<uintptr_t>(&Machine::Step));
    call(rax);
    test(al, al);
    jz(labels_.back(), T_NEAR);
    const bool narrow = instruction.primitive.result == DType::kFloat32;
    LoadRegistersAfter(i, narrow ? instruction.out : kZeroCell);
  }

  void CallFunction(const Instruction& instruction, int i) {
    const bool wide = instruction.function64 != nullptr;
    SaveRegistersBefore(i);
    vmovaps(xmm0, Read(instruction.a, wide, xmm0));
    mov(rax, wide ? reinterpret_cast<uintptr_t>(instruction.function64)
                  : reinterpret_cast<uintptr_t>(instruction.function32));
    call(rax);
    vmovaps(xmm15, xmm0);
    LoadRegistersAfter(i);
    Commit(instruction.out, xmm15);
  }

  const Xbyak::Label& Rarely(int i, std::function<void()> emit) {
    return detours_.emplace_back(Detour{i, std::move(emit), {}}).start;
  }

  void Emit(const Instruction& instruction, int i) {
    switch (instruction.code) {
      case Code::kPrimitive:
        if (IsFloat(instruction.primitive.operand) ? EmitFloat(instruction)
                                                   : EmitInteger(instruction))
          return;
        return CallStep(instruction, i);
      case Code::kCall:
        return EmitFunction(instruction, i);
      case Code::kMove:
        return Commit(instruction.out, Read(instruction.a, true, Target(instruction.out)));
      case Code::kJump:
        return jmp(labels_[instruction.target], T_NEAR);
      case Code::kJumpUnless:
        cmp(byte[At(instruction.a)], 0);
        return jz(labels_[instruction.target], T_NEAR);
      case Code::kPoll:
        dec(until_poll_);
        return jz(Rarely(i,
                         [this, &instruction, i] {
                           mov(until_poll_, Machine::kPollInterval);
                           CallStep(instruction, i);
                         }),
                  T_NEAR);
      case Code::kPush:
      case Code::kPop:
        return EmitStack(instruction, i);
      default:
        return CallStep(instruction, i);
    }
  }

  void EmitFunction(const Instruction& instruction, int i) {
    const std::string_view name = instruction.primitive.name;
    if (name != "Sin" && name != "Cos") return CallFunction(instruction, i);
    const bool wide = instruction.function64 != nullptr;
    const Xmm out = Target(instruction.out);
    EmitSine(*this, name == "Cos", wide, out, Read(instruction.a, wide, Xmm(kRegisters)),
             Rarely(i, [this, &instruction, i] { CallFunction(instruction, i); }));
    Commit(instruction.out, out);
  }

  void EmitStack(const Instruction& instruction, int i) {
    const Xbyak::RegExp stack = stacks_ + instruction.target * sizeof(StackPointers);
    const Xbyak::Address top = ptr[stack + offsetof(StackPointers, top)];
    const bool pushes = instruction.code == Code::kPush;
    mov(rcx, top);
    cmp(rcx,
        ptr[stack + (pushes ? offsetof(StackPointers, limit) : offsetof(StackPointers, bottom))]);
    jz(Rarely(i, [this, &instruction, i] { CallStep(instruction, i); }), T_NEAR);
    if (pushes) {
      vmovq(ptr[rcx], Read(instruction.a, true, xmm15));
      add(rcx, sizeof(Cell));
    } else {
      sub(rcx, sizeof(Cell));
      vmovq(Target(instruction.out), ptr[rcx]);
      Commit(instruction.out, Target(instruction.out));
    }
    mov(top, rcx);
  }

  bool EmitFloat(const Instruction& instruction) {
    const std::string_view name = instruction.primitive.name;
    const bool wide = instruction.primitive.operand == DType::kFloat64;
    if (name == "SelectV2") return EmitSelect(instruction);
    if (name == "Cast") return EmitFloatCast(instruction);
    static constexpr std::pair<std::string_view, uint8_t> kComparisons[] = {
        {"Less", kLess},       {"LessEqual", kLessEqual},
        {"Greater", kGreater}, {"GreaterEqual", kGreaterEqual},
        {"Equal", kEqual},     {"NotEqual", kNotEqual}};
    for (const auto& [comparison, predicate] : kComparisons) {
      if (name != comparison) continue;
      const Xmm a = Read(instruction.a, wide, xmm12), b = Read(instruction.b, wide, xmm13);
      UG_SCALAR(vcmps, xmm15, a, b, predicate);
      vmovd(eax, xmm15);
      and_(eax, 1);
      SetBits(instruction.out);
      return true;
    }
    const bool unary = name == "Square" || name == "Sqrt" || name == "Neg" || name == "Abs" ||
                       name == "Sign" || name == "Reciprocal";
    const bool absorbs = name == "MulNoNan" || name == "_MulAbsorbing";
    if (!unary && !absorbs && name != "AddV2" && name != "Sub" && name != "Mul" &&
        name != "RealDiv")
      return false;
    const Xmm a = Read(instruction.a, wide, xmm12);
    const Xmm b = unary ? a : Read(instruction.b, wide, xmm13);
    const Xmm out = Target(instruction.out);
    if (name == "AddV2") {
      UG_SCALAR(vadds, out, a, b);
    } else if (name == "Sub") {
      UG_SCALAR(vsubs, out, a, b);
    } else if (name == "RealDiv") {
      UG_SCALAR(vdivs, out, a, b);
    } else if (name == "Sqrt") {
      UG_SCALAR(vsqrts, out, a, a);
    } else if (name == "Neg" || name == "Abs") {
      mov(rax, uint64_t{1} << (wide ? 63 : 31));
      vmovq(xmm15, rax);
      name == "Neg" ? vxorps(out, xmm15, a) : vandnps(out, xmm15, a);
    } else if (name == "Reciprocal") {
      UG_SCALAR(vdivs, out, One(wide), a);
    } else if (name == "Sign") {
      EmitSign(out, a, wide);
    } else if (absorbs) {
      vxorps(xmm14, xmm14, xmm14);
      UG_SCALAR(vcmps, xmm15, b, xmm14, kNotEqual);
      if (name == "_MulAbsorbing") {
        UG_SCALAR(vcmps, xmm14, a, xmm14, kNotEqual);
        vandps(xmm15, xmm15, xmm14);
      }
      UG_SCALAR(vmuls, out, a, b);
      vandps(out, out, xmm15);
    } else {
      UG_SCALAR(vmuls, out, a, b);
    }
    Commit(instruction.out, out);
    return true;
  }

  // In xmm15.
  Xmm One(bool wide) {
    mov(rax, wide ? std::bit_cast<uint64_t>(1.0) : std::bit_cast<uint32_t>(1.0F));
    vmovq(xmm15, rax);
    return xmm15;
  }

  // A zero and NaN stay as they are; otherwise all but the sign bit become those of 1.
  void EmitSign(const Xmm& out, const Xmm& a, bool wide) {
    mov(rax, uint64_t{1} << (wide ? 63 : 31));
    vmovq(xmm13, rax);
    vandps(xmm13, xmm13, a);
    vorps(xmm13, xmm13, One(wide));
    vxorps(xmm14, xmm14, xmm14);
    UG_SCALAR(vcmps, xmm14, a, xmm14, kDiffers);
    wide ? vblendvpd(out, a, xmm13, xmm14) : vblendvps(out, a, xmm13, xmm14);
  }

  // From one float to the other, or from a bool.
  bool EmitFloatCast(const Instruction& instruction) {
    const DType from = instruction.primitive.operand, to = instruction.primitive.result;
    if (!IsFloat(to) || from == to) return false;
    const bool wide = to == DType::kFloat64;
    const Xmm out = Target(instruction.out);
    vxorps(xmm14, xmm14, xmm14);
    if (from == DType::kBool) {
      movzx(eax, byte[At(instruction.a)]);
      wide ? vcvtsi2sd(out, xmm14, eax) : vcvtsi2ss(out, xmm14, eax);
    } else {
      const Xmm a = Read(instruction.a, !wide, xmm12);
      wide ? vcvtss2sd(out, xmm14, a) : vcvtsd2ss(out, xmm14, a);
    }
    Commit(instruction.out, out);
    return true;
  }

  bool EmitSelect(const Instruction& instruction) {
    GetBits(rax, instruction.c);
    GetBits(rcx, instruction.b);
    cmp(byte[At(instruction.a)], 0);
    cmovne(rax, rcx);
    SetBits(instruction.out);
    return true;
  }

  bool EmitInteger(const Instruction& instruction) {
    const std::string_view name = instruction.primitive.name;
    const DType dtype = instruction.primitive.operand;
    if (name == "SelectV2") return EmitSelect(instruction);
    if (name == "Cast" && dtype == DType::kBool) return EmitFloatCast(instruction);
    // The bytes of a cell beyond its element's are of no account, so arithmetic takes all eight.
    const Xbyak::Address b = ptr[At(instruction.b)];
    mov(rax, ptr[At(instruction.a)]);
    if (name == "Cast" && kIndices.contains(dtype) &&
        kIndices.contains(instruction.primitive.result)) {
      if (dtype == DType::kInt32) movsxd(rax, eax);
    } else if (name == "AddV2") {
      add(rax, b);
    } else if (name == "Sub") {
      sub(rax, b);
    } else if (name == "Mul") {
      imul(rax, b);
    } else if (name == "LogicalAnd") {
      and_(rax, b);
    } else if (name == "LogicalOr") {
      or_(rax, b);
    } else if (kIndices.contains(dtype) && (name == "Less" || name == "Greater")) {
      dtype == DType::kInt64 ? cmp(rax, b) : cmp(eax, b);
      name == "Less" ? setl(al) : setg(al);
      movzx(eax, al);
    } else {
      return false;
    }
    SetBits(instruction.out);
    return true;
  }

  const Xbyak::Reg64 machine_ = rbx, cells_ = r12, stacks_ = r13, until_poll_ = r14;
  std::vector<Xbyak::Label> labels_;  // Of each instruction, the end, and the return.
  const std::vector<Home> homes_;
  std::vector<int> in_registers_;
  std::deque<Detour> detours_;
};

#undef UG_SCALAR

}  // namespace

std::unique_ptr<NativeCode> NativeCode::Generate(const Program& program) {
  if (cpu::ActiveIsa() == cpu::Isa::kBaseline) return nullptr;
  try {
    return std::make_unique<Generator>(program);
  } catch (const Xbyak::Error&) {
    return nullptr;
  }
}

}  // namespace ug::scalar

#else

std::unique_ptr<ug::scalar::NativeCode> ug::scalar::NativeCode::Generate(
    const Program& /*program*/) {
  return nullptr;
}

#endif
