// Every result is stored to its cell at once and also stays in a register, where later instructions
// find it. So there is nothing to spill: a call or a jump's target only forgets the registers.
// Whatever has no code of its own here is left to Machine::Step.

#include "backends/executor/scalar/native.h"

#ifdef __x86_64__

#include <xbyak/xbyak.h>

#include <array>
#include <cstddef>

namespace ug::scalar {
namespace {

using Code = Instruction::Code;
using Xbyak::Xmm;

// Predicates of vcmpss: ordered and quiet, except that "not equal" holds for NaN.
constexpr uint8_t kEqual = 0x00, kNotEqual = 0x04, kLess = 0x11, kLessEqual = 0x12,
                  kGreaterEqual = 0x1d, kGreater = 0x1e;

class Generator final : public NativeCode, private Xbyak::CodeGenerator {
 public:
  explicit Generator(const Program& program)
      : CodeGenerator(kBytesPerInstruction * (program.instructions.size() + 1),
                      Xbyak::DontSetProtectRWE),
        labels_(program.instructions.size() + 1) {
    Forget();
    std::vector<bool> is_target(labels_.size());
    for (const Instruction& instruction : program.instructions) {
      if (instruction.code == Code::kJump || instruction.code == Code::kJumpUnless)
        is_target[instruction.target] = true;
    }
    // With the return address, five pushes keep the stack aligned for calls.
    for (const Xbyak::Reg64& saved : {rbx, r12, r13, r14, r15}) push(saved);
    mov(machine_, rdi);
    mov(cells_, rsi);
    mov(stacks_, rdx);
    mov(until_poll_, Machine::kPollInterval);
    for (size_t i = 0; i < program.instructions.size(); ++i) {
      if (is_target[i]) Forget();
      L(labels_[i]);
      Emit(program.instructions[i]);
    }
    L(labels_.back());
    for (const Xbyak::Reg64& saved : {r15, r14, r13, r12, rbx}) pop(saved);
    ret();
    setProtectModeRE();
  }

  void Run(Machine& machine) const override {
    getCode<void (*)(Machine*, Cell*, StackPointers*)>()(&machine, machine.cells.data(),
                                                         machine.stacks.data());
  }

 private:
  static constexpr size_t kBytesPerInstruction = 160;
  static constexpr int kNoCell = -1;
  static constexpr int kRegisters = 14;  // xmm14 and xmm15 are scratch.

  Xbyak::RegExp At(int cell) const { return cells_ + cell * sizeof(Cell); }

  void Forget() { held_.fill(kNoCell); }
  void Forget(int cell) { std::ranges::replace(held_, cell, kNoCell); }

  // The register that was used longest ago.
  Xmm Take(int cell) {
    const auto oldest = static_cast<int>(std::ranges::min_element(used_) - used_.begin());
    Forget(cell);
    held_[oldest] = cell;
    used_[oldest] = ++clock_;
    return Xmm(oldest);
  }

  // A load no wider than the store before it is served from the store buffer.
  Xmm Load(int cell, size_t width) {
    if (const auto* found = std::ranges::find(held_, cell); found != held_.end()) {
      used_[found - held_.begin()] = ++clock_;
      return Xmm(static_cast<int>(found - held_.begin()));
    }
    const Xmm value = Take(cell);
    width == 8 ? vmovq(value, ptr[At(cell)]) : vmovd(value, ptr[At(cell)]);
    return value;
  }

  // Cells are always stored whole, so that a load of any width follows quickly.
  void Store(int cell, const Xmm& value) { vmovq(ptr[At(cell)], value); }
  void StoreInteger(int cell) {
    Forget(cell);
    mov(ptr[At(cell)], rax);
  }

  void CallStep(const Instruction& instruction) {
    mov(rdi, machine_);
    mov(rsi, reinterpret_cast<uintptr_t>(&instruction));
    mov(rax, reinterpret_cast<uintptr_t>(&Machine::Step));
    call(rax);
    test(al, al);
    jz(labels_.back(), T_NEAR);
    Forget();
  }

  void Emit(const Instruction& instruction) {
    switch (instruction.code) {
      case Code::kPrimitive:
        if (IsFloat(instruction.primitive.operand) ? EmitFloat(instruction)
                                                   : EmitInteger(instruction))
          return;
        return CallStep(instruction);
      case Code::kCall:
        vmovaps(xmm0, Load(instruction.a, SizeOf(instruction.primitive.operand)));
        mov(rax, instruction.function32 != nullptr
                     ? reinterpret_cast<uintptr_t>(instruction.function32)
                     : reinterpret_cast<uintptr_t>(instruction.function64));
        call(rax);
        Forget();
        held_[0] = instruction.out;
        used_[0] = ++clock_;
        return Store(instruction.out, xmm0);
      case Code::kMove:
        Store(instruction.out, Load(instruction.a, sizeof(Cell)));
        return Forget(instruction.out);
      case Code::kJump:
        return jmp(labels_[instruction.target], T_NEAR);
      case Code::kJumpUnless:
        cmp(byte[At(instruction.a)], 0);
        return jz(labels_[instruction.target], T_NEAR);
      case Code::kPoll:
        dec(until_poll_);
        return Usually(
            instruction, [&] { mov(until_poll_, Machine::kPollInterval); }, [] {});
      case Code::kPush:
      case Code::kPop:
        return EmitStack(instruction);
      default:
        return CallStep(instruction);
    }
  }

  // Runs `fast` unless the zero flag is set, and otherwise `slow` and then the interpreter.
  template <typename Slow, typename Fast>
  void Usually(const Instruction& instruction, Slow slow, Fast fast) {
    Xbyak::Label usual;
    Xbyak::Label done;
    jnz(usual);
    slow();
    CallStep(instruction);
    jmp(done);
    L(usual);
    fast();
    L(done);
  }

  void EmitStack(const Instruction& instruction) {
    const Xbyak::RegExp stack = stacks_ + instruction.target * sizeof(StackPointers);
    const Xbyak::Address top = ptr[stack + offsetof(StackPointers, top)];
    const bool pushes = instruction.code == Code::kPush;
    mov(rcx, top);
    cmp(rcx,
        ptr[stack + (pushes ? offsetof(StackPointers, limit) : offsetof(StackPointers, bottom))]);
    Usually(
        instruction, [] {},
        [&] {
          if (pushes) {
            mov(rax, ptr[At(instruction.a)]);
            mov(ptr[rcx], rax);
            add(rcx, sizeof(Cell));
          } else {
            sub(rcx, sizeof(Cell));
            mov(rax, ptr[rcx]);
            StoreInteger(instruction.out);
          }
          mov(top, rcx);
        });
  }

  void Compare(const Xmm& mask, const Xmm& a, const Xmm& b, uint8_t predicate, bool wide) {
    wide ? vcmpsd(mask, a, b, predicate) : vcmpss(mask, a, b, predicate);
  }

  bool EmitFloat(const Instruction& instruction) {
    const std::string_view name = instruction.primitive.name;
    const size_t width = SizeOf(instruction.primitive.operand);
    const bool wide = width == 8;
    if (name == "SelectV2") return EmitSelect(instruction);
    static constexpr std::pair<std::string_view, uint8_t> kComparisons[] = {
        {"Less", kLess},       {"LessEqual", kLessEqual},
        {"Greater", kGreater}, {"GreaterEqual", kGreaterEqual},
        {"Equal", kEqual},     {"NotEqual", kNotEqual}};
    for (const auto& [comparison, predicate] : kComparisons) {
      if (name != comparison) continue;
      const Xmm a = Load(instruction.a, width);
      Compare(xmm15, a, Load(instruction.b, width), predicate, wide);
      vmovd(eax, xmm15);
      and_(eax, 1);
      StoreInteger(instruction.out);
      return true;
    }
    const bool unary = name == "Square" || name == "Sqrt" || name == "Neg" || name == "Abs";
    if (!unary && name != "AddV2" && name != "Sub" && name != "Mul" && name != "MulNoNan" &&
        name != "RealDiv")
      return false;
    const Xmm a = Load(instruction.a, width);
    const Xmm b = unary ? a : Load(instruction.b, width);
    const Xmm out = Take(instruction.out);
    if (name == "AddV2") {
      wide ? vaddsd(out, a, b) : vaddss(out, a, b);
    } else if (name == "Sub") {
      wide ? vsubsd(out, a, b) : vsubss(out, a, b);
    } else if (name == "RealDiv") {
      wide ? vdivsd(out, a, b) : vdivss(out, a, b);
    } else if (name == "Sqrt") {
      wide ? vsqrtsd(out, a, a) : vsqrtss(out, a, a);
    } else if (name == "Neg" || name == "Abs") {
      mov(rax, uint64_t{1} << (8 * width - 1));
      vmovq(xmm15, rax);
      name == "Neg" ? vxorps(out, xmm15, a) : vandnps(out, xmm15, a);
    } else {
      wide ? vmulsd(out, a, b) : vmulss(out, a, b);
    }
    if (name == "MulNoNan") {
      vxorps(xmm14, xmm14, xmm14);
      Compare(xmm15, b, xmm14, kNotEqual, wide);
      vandps(out, out, xmm15);
    }
    Store(instruction.out, out);
    return true;
  }

  bool EmitSelect(const Instruction& instruction) {
    mov(rax, ptr[At(instruction.c)]);
    cmp(byte[At(instruction.a)], 0);
    cmovne(rax, ptr[At(instruction.b)]);
    StoreInteger(instruction.out);
    return true;
  }

  bool EmitInteger(const Instruction& instruction) {
    const std::string_view name = instruction.primitive.name;
    const DType dtype = instruction.primitive.operand;
    if (name == "SelectV2") return EmitSelect(instruction);
    // The bytes of a cell beyond its element's are of no account, so arithmetic takes all eight.
    const Xbyak::Address b = ptr[At(instruction.b)];
    mov(rax, ptr[At(instruction.a)]);
    if (name == "AddV2") {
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
    StoreInteger(instruction.out);
    return true;
  }

  const Xbyak::Reg64 machine_ = rbx, cells_ = r12, stacks_ = r13, until_poll_ = r14;
  std::vector<Xbyak::Label> labels_;
  std::array<int, kRegisters> held_{};  // The cell that each register has a copy of.
  std::array<int64_t, kRegisters> used_{};
  int64_t clock_ = 0;
};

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
