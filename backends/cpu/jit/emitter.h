// What the two generators share: memory for code, and the instructions of each micro-op on floats.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_EMITTER_H_
#define UNIGRAD_BACKENDS_CPU_JIT_EMITTER_H_

#include <xbyak/xbyak.h>

#include "backends/cpu/jit/jit.h"
#include "backends/cpu/simd/isa.h"

namespace ug::cpu::jit {

// Of two instructions, the one for the precision in use: UG_FLOAT(vaddp, ...) is vaddps or vaddpd.
#define UG_FLOAT(name, ...) \
  (precision_ == Precision::kSingle ? name##s(__VA_ARGS__) : name##d(__VA_ARGS__))

// The width of its registers tells what an instruction works on: the first element of an xmm, or
// every element of a ymm or a zmm. Any of the methods may overwrite rax and k1.
class Emitter : public MachineCode, protected Xbyak::CodeGenerator {
 public:
  ~Emitter() override;

  // Constructs a generator, which emits its functions, and makes them executable.
  template <typename Generator, typename Source>
  static std::unique_ptr<const MachineCode> Map(const Source& source) {
    if (ActiveIsa() == Isa::kBaseline) return nullptr;
    try {
      auto generator = std::make_unique<Generator>(source);
      generator->setProtectModeRE();
      return generator;
    } catch (const Xbyak::Error&) {
      return nullptr;
    }
  }

 protected:
  using Xmm = Xbyak::Xmm;

  static constexpr int kCacheLine = 64;
  // Sine overwrites rcx, and the xmm registers from this one up.
  static constexpr int kFirstSineScratch = 11;

  explicit Emitter(size_t most_bytes);

  void StartFunction();

  // The last register, or the one before it, as wide as `like`. Any method may overwrite these.
  Xmm Scratch(const Xmm& like, int before = 0) const {
    return like.copyAndSetIdx((wide_ ? 31 : 15) - before);
  }

  // out = op(a, b), where `out` may be an operand. Only up to kDiv may `b` be in memory.
  void Arithmetic(MicroOp op, const Xmm& out, const Xmm& a, const Xbyak::Operand& b);
  // kMaximum or kMinimum, in the same way.
  void Extreme(MicroOp op, const Xmm& out, const Xmm& a, const Xmm& b);
  // Each element of `out` is all ones where the comparison `op` holds, and otherwise zero.
  void Comparison(MicroOp op, const Xmm& out, const Xmm& a, const Xmm& b);
  // kAdd, kSub, kEqual or kGreater of integers that are as wide as the precision in use.
  void OnIntegers(MicroOp op, const Xmm& out, const Xmm& a, const Xmm& b);
  // On AVX-512, one of those comparisons with its result in a mask register.
  void CompareInto(const Xbyak::Opmask& mask, MicroOp op, bool integers, const Xmm& a,
                   const Xmm& b);
  // out = which ? yes : no, where `which` is what a comparison gives.
  void Select(const Xmm& out, const Xmm& which, const Xmm& yes, const Xmm& no);
  // out = 1 where `which` holds, and 0 elsewhere.
  void OneWhere(const Xmm& out, const Xmm& which);
  void OneWhere(const Xmm& out, const Xbyak::Opmask& which);
  // kSin or kCos of a scalar, within 3 ulp and with the least latency. For an argument that needs
  // reducing, a zero or a NaN it leaves `out` and `x` alone and jumps to `otherwise`.
  void Sine(MicroOp op, const Xmm& out, const Xmm& x, const Xbyak::Label& otherwise);

  const bool wide_ = ActiveIsa() == Isa::kAvx512;
  Precision precision_ = Precision::kNone;  // Of the operands. It must be set before each use.

 private:
  // Sets the condition to `x predicate 0`, or with `also` narrows it to that.
  void Test(const Xmm& x, uint8_t predicate, bool also = false);
  // out = x where the condition holds, and 0 elsewhere.
  void Keep(const Xmm& out, const Xmm& x);
};

}  // namespace ug::cpu::jit

#endif  // UNIGRAD_BACKENDS_CPU_JIT_EMITTER_H_
