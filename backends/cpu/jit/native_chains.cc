// Chains as machine code, which keeps every value that no later op reads in a vector register.

#include <algorithm>
#include <array>
#include <optional>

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
    bool bools = false;    // Memory has a byte for each element, which is all ones or zero here.
    bool unsaved = false;  // The slot's memory does not have it.
  };

  // What a pair of mask registers has, and the last link that reads it.
  struct Masked {
    int32_t slot = -1;
    int last = -1;
  };

  static size_t MostBytes(std::span<const NativeChain> chains) {
    size_t bytes = 0;
    for (const NativeChain& chain : chains) {
      bytes += 512 + 800 * chain.links.size() + 32 * chain.prefetched.size();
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
    width_ = static_cast<int>(SizeOf(chain.dtype));
    StartFunction();
    PinSlots();
    for (int i = kFirstCalleeSaved; i < pinned_.size(); ++i) push(pointers_[i]);
    for (int i = 0; i < pinned_.size(); ++i) mov(pointers_[i], SlotAt(pinned_[i]));
    xor_(offset_, offset_);
    const int block = parts_ * vector_bytes_;
    sub(last_, block / width_);
    Xbyak::Label whole, tail, done;
    test(last_, last_);
    js(tail, T_NEAR);
    L(whole);
    for (const int32_t slot : chain.prefetched) {
      const Xbyak::RegExp next = Pointer(slot) + offset_ * width_ + chain.ahead;
      for (int line = 0; line < block; line += kCacheLine) prefetcht1(ptr[next + line]);
    }
    EmitBlock(/*partial=*/false);
    add(offset_, block / width_);
    cmp(offset_, last_);
    jle(whole, T_NEAR);
    L(tail);
    add(last_, block / width_);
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

  // `last_` has the number of elements that are left.
  void EmitTailMasks() {
    mov(rax, reinterpret_cast<uintptr_t>(&kMasks[kMostBlockBytes]));
    imul(rsi, last_, width_);
    sub(rax, rsi);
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
      const Xbyak::Address at = ptr[array + offset_ * width_ + part * vector_bytes_];
      const Xmm vector = Vector(reg, part), mask = Vector(kTailMask, 0);
      if (held_[reg].bools) {
        TransferBools(vector, array + offset_ + part * vector_bytes_ / width_, part, store);
      } else if (!partial_) {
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

  void TransferBools(const Xmm& vector, Xbyak::RegExp at, int part, bool store) {
    const Xmm whole = Scratch(vector), bytes(whole.getIdx()), upper(Scratch(vector, 1).getIdx());
    const bool single = precision_ == Precision::kSingle;
    // AVX2 has no masks for bytes, so the last few go through the red zone of the stack.
    const Xbyak::RegExp given = at, staged = rsp - 16;
    const auto copy = [&](bool outwards) {
      lea(rax, ptr[given]);
      mov(rsi, last_);
      Xbyak::Label next;
      L(next);
      vpinsrb(upper, upper, ptr[(outwards ? staged : Xbyak::RegExp(rax)) + rsi - 1], 0);
      vpextrb(ptr[(outwards ? Xbyak::RegExp(rax) : staged) + rsi - 1], upper, 0);
      dec(rsi);
      jnz(next);
    };
    const bool stages = partial_ && !wide_;
    if (stages) at = staged;
    if (!store) {
      if (stages) copy(/*outwards=*/false);
      const Xmm to = partial_ && wide_ ? vector | TailMask(part) | T_z : vector;
      single ? vpmovzxbd(to, ptr[at]) : vpmovzxbq(to, ptr[at]);
      vxorps(whole, whole, whole);
      return OnIntegers(MicroOp::kSub, vector, whole, vector);
    }
    if (wide_) {
      single ? vpsrld(whole, vector, 31) : vpsrlq(whole, vector, 63);
      single ? vpmovdb(bytes, whole) : vpmovqb(bytes, whole);
      if (partial_) return vmovdqu8(ptr[at] | TailMask(part), bytes);
      return single ? vmovups(ptr[at], bytes) : vmovq(ptr[at], bytes);
    }
    vextractf128(upper, static_cast<const Xbyak::Ymm&>(vector), 1);
    vpackssdw(bytes, Xmm(vector.getIdx()), upper);
    if (!single) vpackssdw(bytes, bytes, bytes);
    vpacksswb(bytes, bytes, bytes);
    vpabsb(bytes, bytes);
    single ? vmovq(ptr[at], bytes) : vmovd(ptr[at], bytes);
    if (stages) copy(/*outwards=*/true);
  }

  void Splat(const Xmm& vector, const Reg64& address, bool bools) {
    if (bools) {
      movzx(eax, byte[address]);
      neg(eax);
      vmovd(Xmm(vector.getIdx()), eax);
      vpbroadcastd(vector, Xmm(vector.getIdx()));
    } else if (precision_ == Precision::kSingle) {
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
    const bool bools = links_[link].dtype == DType::kBool || (links_[link].arity == 3 && i == 0);
    held_[reg] = {slot, (links_[link].scalars >> i & 1) != 0, bools};
    held_[reg].scalar ? Splat(Vector(reg, 0), Pointer(slot), bools)
                      : Transfer(reg, /*store=*/false);
    return reg;
  }

  void EmitLink(const Link& link, const Xmm& out, const Xmm& a, const Xmm& b, const Xmm& c) {
    using enum MicroOp;
    if (link.op == kSelect) return Select(out, a, b, c);
    if (link.op == kCast) return OneWhere(out, a);
    if (link.op == kAnd) return vandps(out, a, b);
    if (link.op == kOr) return vorps(out, a, b);
    if (link.op == kNot) {
      vxorps(Scratch(out), Scratch(out), Scratch(out));
      return OnIntegers(kEqual, out, a, Scratch(out));
    }
    if (kIndices.contains(link.dtype)) {
      return link.op == kLess ? OnIntegers(kGreater, out, b, a) : OnIntegers(link.op, out, a, b);
    }
    if (IsArithmetic(link.op)) return Arithmetic(link.op, out, a, b);
    link.op >= kEqual ? Comparison(link.op, out, a, b) : Extreme(link.op, out, a, b);
  }

  static bool TakesCondition(const Link& link) {
    return link.op == MicroOp::kSelect || link.op == MicroOp::kCast;
  }
  static Xbyak::Opmask Condition(int pair, int part) { return Xbyak::Opmask(4 + 2 * pair + part); }

  // On AVX-512, a comparison that serves only as a condition stays in mask registers, if two are
  // free.
  bool TryCompareIntoMasks(int i) {
    const Link& link = links_[i];
    if (!wide_ || link.op < MicroOp::kEqual || link.op > MicroOp::kGreaterEqual) return false;
    int conditions = 0, last = i;
    for (int j = i + 1; j < links_.size() && conditions < link.reads; ++j) {
      if (TakesCondition(links_[j]) && links_[j].in[0] == link.out) ++conditions, last = j;
      if (links_[j].out == link.out) break;
    }
    auto* const free =
        std::ranges::find_if(masks_, [&](const Masked& held) { return held.last < i; });
    if (conditions != link.reads || free == masks_.end()) return false;
    const bool integers = kIndices.contains(link.dtype),
               swaps = integers && link.op == MicroOp::kLess;
    const int in[] = {Fetch(i, 0), Fetch(i, 1)};
    for (int part = 0; part < parts_; ++part) {
      const auto operand = [&](int j) { return Vector(in[j], held_[in[j]].scalar ? 0 : part); };
      CompareInto(Condition(static_cast<int>(free - masks_.begin()), part),
                  swaps ? MicroOp::kGreater : link.op, integers, operand(swaps), operand(!swaps));
    }
    std::ranges::replace(held_, link.out, Held(), &Held::slot);
    *free = {link.out, last};
    return true;
  }

  // The pair of mask registers that has the link's condition, if it can be had in one.
  std::optional<int> ConditionOf(int i) {
    const Link& link = links_[i];
    if (!wide_ || !TakesCondition(link)) return std::nullopt;
    for (int pair = 0; pair < masks_.size(); ++pair) {
      if (masks_[pair].slot == link.in[0] && masks_[pair].last >= i) return pair;
    }
    const auto* const free =
        std::ranges::find_if(masks_, [&](const Masked& held) { return held.last < i; });
    if (partial_ || free == masks_.end() || (link.scalars & 1) != 0 ||
        std::ranges::count(held_, link.in[0], &Held::slot) > 0) {
      return std::nullopt;
    }
    const auto pair = static_cast<int>(free - masks_.begin());
    const Xmm bytes = width_ == 8 ? xmm31 : Xmm(ymm31);
    vmovups(bytes, ptr[Pointer(link.in[0]) + offset_]);
    vptestmb(Condition(pair, 0), bytes, bytes);
    kshiftrd(Condition(pair, 1), Condition(pair, 0), vector_bytes_ / width_);
    return pair;
  }

  void EmitBlock(bool partial) {
    partial_ = partial;
    held_.fill({});
    masks_.fill({});
    for (int i = 0; i < links_.size(); ++i) {
      if (TryCompareIntoMasks(i)) continue;
      const Link& link = links_[i];
      const std::optional<int> pair = ConditionOf(i);
      int in[3] = {};
      bool scalar[3] = {};
      for (int j = pair ? 1 : 0; j < link.arity; ++j) {
        in[j] = Fetch(i, j);
        scalar[j] = held_[in[j]].scalar;
      }
      std::ranges::replace(held_, link.out, Held(), &Held::slot);
      const int out = Take(i + 1);
      // Backwards, because `out` may be a scalar's register, whose first part serves for all.
      for (int part = parts_ - 1; part >= 0; --part) {
        const auto operand = [&](int j) { return Vector(in[j], scalar[j] ? 0 : part); };
        if (!pair) {
          EmitLink(link, Vector(out, part), operand(0), operand(1), operand(2));
        } else if (link.op == MicroOp::kCast) {
          OneWhere(Vector(out, part), Condition(*pair, part));
        } else {
          UG_FLOAT(vblendmp, Vector(out, part) | Condition(*pair, part), operand(2), operand(1));
        }
      }
      const bool bools = link.op == MicroOp::kSelect
                             ? link.dtype == DType::kBool
                             : link.op >= MicroOp::kEqual && link.op != MicroOp::kCast;
      held_[out] = {.slot = link.out, .bools = bools, .unsaved = true};
      if (ReadsOf(link.out, i + 1).count != link.reads) Transfer(out, /*store=*/true);
    }
  }

  const int parts_ = wide_ ? 2 : 1, vector_bytes_ = wide_ ? 64 : 32;
  // `last_` arrives as the number of elements, and becomes the first of the last whole block.
  const Reg64 last_ = rdi, slots_ = rdx, offset_ = rcx;
  const std::array<Reg64, 10> pointers_ = {r8, r9, r10, r11, rbx, rbp, r12, r13, r14, r15};

  std::span<const Link> links_;
  int width_ = 0;  // Of an element, in bytes.
  bool partial_ = false;
  std::vector<int32_t> pinned_;
  std::array<Held, kValues> held_;
  std::array<Masked, 2> masks_;
};

}  // namespace

std::unique_ptr<const MachineCode> CompileChains(std::span<const NativeChain> chains) {
  return Emitter::Map<ChainGenerator>(chains);
}

}  // namespace ug::cpu::jit
