// Chains as machine code, which keeps every value that no later op reads in a vector register.

#include <algorithm>
#include <array>

#include "backends/cpu/jit/emitter.h"

namespace ug::cpu::jit {
namespace {

using Xbyak::Reg64;

// What lies `n` bytes before the middle is the mask of the first `n` bytes of a block.
constexpr int kMostBlockBytes = 128;
constexpr auto kMasks = [] {
  std::array<int8_t, 2 * kMostBlockBytes> masks = {};
  std::fill_n(masks.begin(), kMostBlockBytes, -1);
  return masks;
}();

// Each trip of a loop works on a block: one AVX2 vector, or two of AVX-512, which hides their
// latency. Either way there are 16 registers of a block each.
class ChainGenerator final : public Emitter {
 public:
  explicit ChainGenerator(std::span<const NativeChain> chains) : Emitter(MostBytes(chains)) {
    for (const NativeChain& chain : chains) EmitFunction(chain);
  }

 private:
  static constexpr int kValues = 13, kTailMask = 13;  // The emitter has the others.
  static constexpr int kFirstCalleeSaved = 4;

  struct Held {
    int32_t slot = -1;
    bool scalar = false;
    bool unsaved = false;  // The slot's memory does not have it.
  };

  static size_t MostBytes(std::span<const NativeChain> chains) {
    size_t bytes = 0;
    for (const NativeChain& chain : chains) {
      bytes += 512 + 400 * chain.links.size() + 32 * chain.prefetched.size();
    }
    return bytes;
  }

  Xmm Vector(int reg, int part) const {
    return wide_ ? Xmm(Xbyak::Zmm(2 * reg + part)) : Xmm(Xbyak::Ymm(reg));
  }
  static Xbyak::Opmask TailMask(int part) { return Xbyak::Opmask(2 + part); }

  void EmitFunction(const NativeChain& chain) {
    links_ = chain.links;
    precision_ = PrecisionOf(chain.dtype);
    StartFunction();
    PinSlots();
    for (int i = kFirstCalleeSaved; i < pinned_.size(); ++i) push(pointers_[i]);
    for (int i = 0; i < pinned_.size(); ++i) mov(pointers_[i], SlotAt(pinned_[i]));
    xor_(offset_, offset_);
    const int block = parts_ * vector_bytes_;
    lea(last_, ptr[last_ * static_cast<int>(SizeOf(chain.dtype)) - block]);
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
    for (int i = 0; i < links_.size(); ++i) {
      for (const int32_t slot : links_[i].in) {
        const bool computed = std::ranges::count(links_.first(i), slot, &Link::out) > 0;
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
      if (wide_)
        precision_ == Precision::kSingle ? vpmovd2m(TailMask(part), mask)
                                         : vpmovq2m(TailMask(part), mask);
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
    if (precision_ == Precision::kSingle) {
      vbroadcastss(vector, ptr[address]);
    } else {
      vbroadcastsd(static_cast<const Xbyak::Ymm&>(vector), ptr[address]);
    }
  }

  // The links from `first` on that read what `slot` has then: the next one, and how many reads.
  struct Reads {
    int next = INT32_MAX;
    int count = 0;
  };
  Reads ReadsOf(int32_t slot, int first) const {
    Reads reads;
    for (int i = first; i < links_.size(); ++i) {
      for (int j = 0; j < links_[i].arity; ++j) {
        if (links_[i].in[j] == slot && reads.count++ == 0) reads.next = i;
      }
      if (links_[i].out == slot) break;
    }
    return reads;
  }

  // Frees the register whose value is needed last by the links from `first` on.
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

  int Fetch(int link, int i) {
    const int32_t slot = links_[link].in[i];
    const auto* const found = std::ranges::find(held_, slot, &Held::slot);
    if (found != held_.end()) return static_cast<int>(found - held_.begin());
    const int reg = Take(link);
    held_[reg] = {slot, (links_[link].scalars >> i & 1) != 0};
    held_[reg].scalar ? Splat(Vector(reg, 0), Pointer(slot)) : Transfer(reg, /*store=*/false);
    return reg;
  }

  void EmitBlock(bool partial) {
    partial_ = partial;
    held_.fill({});
    for (int i = 0; i < links_.size(); ++i) {
      const Link& link = links_[i];
      const int a = Fetch(i, 0), b = Fetch(i, 1);
      const bool a_scalar = held_[a].scalar, b_scalar = held_[b].scalar;
      std::ranges::replace(held_, link.out, Held(), &Held::slot);
      const int out = Take(i + 1);
      // Backwards, because `out` may be a scalar's register, whose first part serves for all.
      for (int part = parts_ - 1; part >= 0; --part) {
        Arithmetic(link.op, Vector(out, part), Vector(a, a_scalar ? 0 : part),
                   Vector(b, b_scalar ? 0 : part));
      }
      held_[out] = {.slot = link.out, .unsaved = true};
      if (ReadsOf(link.out, i + 1).count != link.reads) Transfer(out, /*store=*/true);
    }
  }

  const int parts_ = wide_ ? 2 : 1, vector_bytes_ = wide_ ? 64 : 32;
  // `last_` arrives as the number of elements, and becomes the offset of the last whole block.
  const Reg64 last_ = rdi, slots_ = rdx, offset_ = rcx;
  const std::array<Reg64, 10> pointers_ = {r8, r9, r10, r11, rbx, rbp, r12, r13, r14, r15};

  std::span<const Link> links_;
  bool partial_ = false;
  std::vector<int32_t> pinned_;
  std::array<Held, kValues> held_;
};

}  // namespace

std::unique_ptr<const MachineCode> CompileChains(std::span<const NativeChain> chains) {
  return Emitter::Map<ChainGenerator>(chains);
}

}  // namespace ug::cpu::jit
