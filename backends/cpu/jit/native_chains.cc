#include "backends/cpu/jit/native_chains.h"

#ifdef __x86_64__

#include <xbyak/xbyak.h>

#include <algorithm>
#include <array>

namespace ug::cpu {
namespace {

using Step = NativeChain::Step;
using Xbyak::Reg64;
using Xbyak::Xmm;

constexpr int kCacheLine = 64;
// Predicates of vcmpps. "Not equal" holds for NaN, and "greater" does not.
constexpr uint8_t kNotEqual = 0x04, kGreater = 0x1e;

// What lies `n` bytes before the middle is the mask of the first `n` bytes of a block.
constexpr int kMostBlockBytes = 128;
constexpr auto kMasks = [] {
  std::array<int8_t, 2 * kMostBlockBytes> masks = {};
  std::fill_n(masks.begin(), kMostBlockBytes, -1);
  return masks;
}();
constexpr float kFloatSign = -0.0F;
constexpr double kDoubleSign = -0.0;

// The instruction for the element type: vaddps or vaddpd.
#define UG_FLOAT(name, ...) (single_ ? name##s(__VA_ARGS__) : name##d(__VA_ARGS__))

// Each trip of a loop works on a block: one AVX2 vector, or two of AVX-512, which hides their
// latency. Either way there are 16 registers of a block each.
class Generator final : public NativeChains, private Xbyak::CodeGenerator {
 public:
  explicit Generator(absl::Span<const NativeChain> chains)
      : CodeGenerator(MostBytes(chains), Xbyak::DontSetProtectRWE) {
    for (const NativeChain& chain : chains) {
      align(kCacheLine);
      loops.push_back(getCurr<ChainLoop>());
      EmitFunction(chain);
    }
    setProtectModeRE();
  }

 private:
  static constexpr int kValues = 13, kTailMask = 13, kSpare = 14, kZero = 15;
  static constexpr int kFirstCalleeSaved = 4;

  struct Held {
    int32_t slot = kNoSlot;
    bool scalar = false;
    bool unsaved = false;  // The slot's memory does not have it.
  };

  static size_t MostBytes(absl::Span<const NativeChain> chains) {
    size_t bytes = 0;
    for (const NativeChain& chain : chains) {
      bytes += 512 + 400 * chain.steps.size() + 32 * chain.prefetched.size();
    }
    return bytes;
  }

  Xmm Vector(int reg, int part) const {
    return wide_ ? Xmm(Xbyak::Zmm(2 * reg + part)) : Xmm(Xbyak::Ymm(reg));
  }
  static Xbyak::Opmask TailMask(int part) { return Xbyak::Opmask(2 + part); }

  void EmitFunction(const NativeChain& chain) {
    steps_ = chain.steps;
    single_ = chain.element_bytes == sizeof(float);
    PinSlots();
    for (int i = kFirstCalleeSaved; i < pinned_.size(); ++i) push(pointers_[i]);
    for (int i = 0; i < pinned_.size(); ++i) mov(pointers_[i], SlotAt(pinned_[i]));
    const Xmm zero = Vector(kZero, 0);
    vxorps(zero, zero, zero);
    xor_(offset_, offset_);
    const int block = parts_ * vector_bytes_;
    lea(last_, ptr[last_ * chain.element_bytes - block]);
    Xbyak::Label whole, tail, done;
    test(last_, last_);
    js(tail, T_NEAR);
    L(whole);
    for (const int32_t slot : chain.prefetched) {
      const Xbyak::RegExp next = Pointer(slot) + offset_ + chain.ahead;
      for (int line = 0; line < block; line += kCacheLine) prefetcht1(ptr[next + line]);
    }
    EmitBlock(/*partial=*/false);
    add(offset_, block);
    cmp(offset_, last_);
    jle(whole, T_NEAR);
    L(tail);
    add(last_, block);
    sub(last_, offset_);
    jz(done, T_NEAR);
    EmitTailMasks();
    EmitBlock(/*partial=*/true);
    L(done);
    for (auto i = std::ssize(pinned_) - 1; i >= kFirstCalleeSaved; --i) pop(pointers_[i]);
    vzeroupper();
    ret();
  }

  // Keeps the addresses of the first operands in registers.
  void PinSlots() {
    pinned_.clear();
    for (int i = 0; i < steps_.size(); ++i) {
      for (const int32_t slot : steps_[i].in) {
        const bool computed = std::ranges::count(steps_.first(i), slot, &Step::out) > 0;
        if (!computed && pinned_.size() < pointers_.size() &&
            std::ranges::count(pinned_, slot) == 0) {
          pinned_.push_back(slot);
        }
      }
    }
  }

  Xbyak::Address SlotAt(int32_t slot) const { return ptr[slots_ + slot * sizeof(void*)]; }

  Reg64 Pointer(int32_t slot) {
    const auto pinned = std::ranges::find(pinned_, slot);
    if (pinned != pinned_.end()) return pointers_[pinned - pinned_.begin()];
    mov(rax, SlotAt(slot));
    return rax;
  }

  // `last_` has the number of bytes that are left.
  void EmitTailMasks() {
    mov(rax, reinterpret_cast<uintptr_t>(&kMasks[kMostBlockBytes]));
    sub(rax, last_);
    for (int part = 0; part < parts_; ++part) {
      const Xmm mask = Vector(kTailMask, part);
      vmovups(mask, ptr[rax + part * vector_bytes_]);
      if (wide_) single_ ? vpmovd2m(TailMask(part), mask) : vpmovq2m(TailMask(part), mask);
    }
  }

  void Transfer(int reg, bool store) {
    const Reg64 array = Pointer(held_[reg].slot);
    for (int part = 0; part < parts_; ++part) {
      const Xbyak::Address at = ptr[array + offset_ + part * vector_bytes_];
      const Xmm vector = Vector(reg, part), mask = Vector(kTailMask, 0);
      if (!partial_) {
        store ? vmovups(at, vector) : vmovups(vector, at);
      } else if (wide_) {
        store ? UG_FLOAT(vmovup, at | TailMask(part), vector)
              : UG_FLOAT(vmovup, vector | TailMask(part) | T_z, at);
      } else {
        store ? vmaskmovps(at, mask, vector) : vmaskmovps(vector, mask, at);
      }
    }
    held_[reg].unsaved = false;
  }

  void Splat(const Xmm& vector, const Reg64& address) {
    if (single_) {
      vbroadcastss(vector, ptr[address]);
    } else {
      vbroadcastsd(static_cast<const Xbyak::Ymm&>(vector), ptr[address]);
    }
  }

  // The steps from `first` on that read what `slot` has then: the next one, and how many reads.
  struct Reads {
    int next = INT32_MAX;
    int count = 0;
  };
  Reads ReadsOf(int32_t slot, int first) const {
    Reads reads;
    for (int i = first; i < steps_.size(); ++i) {
      for (int j = 0; j < (steps_[i].op < LinkOp::kNeg ? 2 : 1); ++j) {
        if (steps_[i].in[j] == slot && reads.count++ == 0) reads.next = i;
      }
      if (steps_[i].out == slot) break;
    }
    return reads;
  }

  // Frees the register whose value is needed last by the steps from `first` on.
  int Take(int first) {
    int best = 0, farthest = -1;
    for (int reg = 0; reg < kValues && farthest != INT32_MAX; ++reg) {
      const int next = ReadsOf(held_[reg].slot, first).next;
      if (next <= farthest) continue;
      best = reg;
      farthest = next;
    }
    if (held_[best].unsaved && farthest != INT32_MAX) Transfer(best, /*store=*/true);
    return best;
  }

  int Operand(int step, int i) {
    const int32_t slot = steps_[step].in[i];
    const auto* const found = std::ranges::find(held_, slot, &Held::slot);
    if (found != held_.end()) return static_cast<int>(found - held_.begin());
    const int reg = Take(step);
    held_[reg] = {slot, (steps_[step].scalars >> i & 1) != 0};
    held_[reg].scalar ? Splat(Vector(reg, 0), Pointer(slot)) : Transfer(reg, /*store=*/false);
    return reg;
  }

  void EmitBlock(bool partial) {
    partial_ = partial;
    held_.fill({});
    for (int i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      const int a = Operand(i, 0), b = Operand(i, 1);
      const bool a_scalar = held_[a].scalar, b_scalar = held_[b].scalar;
      std::ranges::replace(held_, step.out, Held(), &Held::slot);
      const int out = Take(i + 1);
      // Backwards, because `out` may be a scalar's register, whose first part serves for all.
      for (int part = parts_ - 1; part >= 0; --part) {
        Compute(step.op, Vector(out, part), Vector(a, a_scalar ? 0 : part),
                Vector(b, b_scalar ? 0 : part));
      }
      held_[out] = {.slot = step.out, .unsaved = true};
      if (ReadsOf(step.out, i + 1).count != step.reads) Transfer(out, /*store=*/true);
    }
  }

  // out = a * b where b != 0, or out = a where b > 0; and 0 elsewhere.
  void Masked(bool multiplies, const Xmm& out, const Xmm& a, const Xmm& b) {
    const Xmm zero = Vector(kZero, 0), mask = Vector(kSpare, 0);
    const uint8_t predicate = multiplies ? kNotEqual : kGreater;
    if (wide_) {
      UG_FLOAT(vcmpp, k1, b, zero, predicate);
      multiplies ? UG_FLOAT(vmulp, out | k1 | T_z, a, b) : UG_FLOAT(vmovap, out | k1 | T_z, a);
    } else {
      UG_FLOAT(vcmpp, mask, b, zero, predicate);
      if (multiplies) UG_FLOAT(vmulp, out, a, b);
      vandps(out, multiplies ? out : a, mask);
    }
  }

  // out = a * b where neither is 0, and 0 elsewhere.
  void Absorbing(const Xmm& out, const Xmm& a, const Xmm& b) {
    const Xmm zero = Vector(kZero, 0), spare = Vector(kSpare, 0);
    if (wide_) {
      UG_FLOAT(vcmpp, k1, a, zero, kNotEqual);
      UG_FLOAT(vmovap, spare | k1 | T_z, b);
      return Masked(/*multiplies=*/true, out, a, spare);
    }
    UG_FLOAT(vcmpp, spare, a, zero, kNotEqual);
    vandps(spare, spare, b);
    UG_FLOAT(vmulp, out, a, spare);
    UG_FLOAT(vcmpp, spare, spare, zero, kNotEqual);
    vandps(out, out, spare);
  }

  void Compute(LinkOp op, const Xmm& out, const Xmm& a, const Xmm& b) {
    switch (op) {
      case LinkOp::kAdd:
        return UG_FLOAT(vaddp, out, a, b);
      case LinkOp::kSub:
        return UG_FLOAT(vsubp, out, a, b);
      case LinkOp::kDiv:
        return UG_FLOAT(vdivp, out, a, b);
      case LinkOp::kMulNoNan:
      case LinkOp::kReluGrad:
        return Masked(op == LinkOp::kMulNoNan, out, a, b);
      case LinkOp::kMulAbsorbing:
        return Absorbing(out, a, b);
      case LinkOp::kRelu:  // The second operand is the result for NaN and for -0.
        return UG_FLOAT(vmaxp, out, Vector(kZero, 0), a);
      case LinkOp::kSqrt:
        return UG_FLOAT(vsqrtp, out, a);
      case LinkOp::kNeg:
        mov(rax, single_ ? reinterpret_cast<uintptr_t>(&kFloatSign)
                         : reinterpret_cast<uintptr_t>(&kDoubleSign));
        Splat(Vector(kSpare, 0), rax);
        return vxorps(out, a, Vector(kSpare, 0));
      default:  // kMul and kSquare.
        return UG_FLOAT(vmulp, out, a, b);
    }
  }

  const bool wide_ = ActiveIsa() == Isa::kAvx512;
  const int parts_ = wide_ ? 2 : 1, vector_bytes_ = wide_ ? 64 : 32;
  // `last_` arrives as the number of elements, and becomes the offset of the last whole block.
  const Reg64 last_ = rdi, slots_ = rdx, offset_ = rcx;
  const std::array<Reg64, 10> pointers_ = {r8, r9, r10, r11, rbx, rbp, r12, r13, r14, r15};

  absl::Span<const Step> steps_;
  bool single_ = true;
  bool partial_ = false;
  std::vector<int32_t> pinned_;
  std::array<Held, kValues> held_;
};

#undef UG_FLOAT

}  // namespace

std::shared_ptr<const NativeChains> NativeChains::Generate(absl::Span<const NativeChain> chains) {
  if (ActiveIsa() == Isa::kBaseline) return nullptr;
  try {
    return std::make_shared<Generator>(chains);
  } catch (const Xbyak::Error&) {
    return nullptr;
  }
}

}  // namespace ug::cpu

#else

std::shared_ptr<const ug::cpu::NativeChains> ug::cpu::NativeChains::Generate(
    absl::Span<const NativeChain> /*chains*/) {
  return nullptr;
}

#endif
