#include "backends/cpu/simd/chain.h"

// This file is compiled once, for the baseline.
#define UG_ISA interpreter
#include "backends/cpu/simd/per_isa/lanes.h"

namespace ug::cpu {
namespace {

using namespace interpreter::lanes;  // NOLINT(google-build-using-namespace)
using enum MicroOp;

// With `swapped` the accumulator holds the second operand.
constexpr uint8_t CodeOf(MicroOp op, bool swapped = false, bool scalar = false) {
  return 4 * static_cast<int>(op) + (swapped ? 2 : 0) + (scalar ? 1 : 0);
}

// K vectors that live in registers. With kPartial, only the first `count` elements are in use.
template <typename T, int K, bool kPartial>
class Accumulator {
 public:
  // Runs the chain on the elements that start `offset` bytes into each array.
  UG_LANEWISE void Run(const Link* link, std::byte* const* slots, int64_t offset, int count) {
    count_ = count;
    for (;; ++link) {
      if (link->load >= 0) Apply<false>(slots[link->load], offset, [](V /*a*/, V b) { return b; });
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` has its own.
#define UG_CASE(op, swapped, scalar, parameters, formula)                         \
  case CodeOf(op, swapped, scalar):                                               \
    Apply<scalar>(slots[link->other], offset, [] parameters { return formula; }); \
    break;
// NOLINTEND(bugprone-macro-parentheses)
#define UG_COMMUTATIVE(op, formula) \
  UG_CASE(op, false, false, (V a, V b), formula) UG_CASE(op, false, true, (V a, V b), formula)
#define UG_BINARY(op, formula) \
  UG_COMMUTATIVE(op, formula)  \
  UG_CASE(op, true, false, (V b, V a), formula) UG_CASE(op, true, true, (V b, V a), formula)
#define UG_UNARY(op, formula)                       \
  case CodeOf(op):                                  \
    Update([](V a, int /*i*/) { return formula; }); \
    break;
      switch (link->code) {
        UG_COMMUTATIVE(kAdd, a + b)
        UG_COMMUTATIVE(kMul, a * b)
        UG_COMMUTATIVE(kMulAbsorbing, MulAbsorbing(a, b))
        UG_BINARY(kSub, a - b)
        UG_BINARY(kDiv, a / b)
        UG_BINARY(kMulNoNan, MulNoNan(a, b))
        UG_BINARY(kReluGrad, ReluGrad(a, b))
        UG_UNARY(kNeg, -a)
        UG_UNARY(kAbs, Abs(a))
        UG_UNARY(kSign, Sign(a))
        UG_UNARY(kSquare, a * a)
        UG_UNARY(kRelu, a < 0 ? V{} : a)
        UG_UNARY(kSqrt, Sqrt(a))
        UG_UNARY(kReciprocal, 1 / a)
        case CodeOf(kNone):
          return;
        default:
          __builtin_unreachable();
      }
#undef UG_CASE
#undef UG_COMMUTATIVE
#undef UG_BINARY
#undef UG_UNARY
      if (link->stores) Write(reinterpret_cast<T*>(slots[link->out] + offset));
    }
  }

 private:
  using V = Vec<T>;

  template <typename F>
  UG_LANEWISE void Update(F f) {
#pragma GCC unroll 8
    for (int i = 0; i < K; ++i) vectors_[i] = f(vectors_[i], i);
  }

  template <bool kScalar, typename F>
  UG_LANEWISE void Apply(const std::byte* operand, int64_t offset, F f) {
    if constexpr (kScalar) {
      const V b = Splat<V>(Load<T>(operand));
      Update([&](V a, int /*i*/) { return f(a, b); });
    } else {
      const T* const b = reinterpret_cast<const T*>(operand + offset);
      Update([&](V a, int i) {
        return f(a, kPartial ? LoadPart<V>(b, count_) : Load<V>(b + i * kLanes<T>));
      });
    }
  }

  UG_LANEWISE void Write(T* out) {
    Update([&](V a, int i) {
      kPartial ? StorePart(out, a, count_) : Store(out + i * kLanes<T>, a);
      return a;
    });
  }

  V vectors_[K] = {};
  int count_ = 0;
};

// Runs the chain on as many blocks as fit from element `done` on, and returns where it stopped.
template <typename T, int K, bool kPartial = false>
[[gnu::noinline, gnu::flatten]] int64_t RunBlocks(int64_t done, int64_t n, const Link* chain,
                                                  std::byte* const* slots) {
  Accumulator<T, K, kPartial> accumulator;
  for (; kPartial ? done < n : done + K * kLanes<T> <= n; done += K * kLanes<T>) {
    accumulator.Run(chain, slots, done * sizeof(T), n - done);
  }
  return done;
}

template <typename T>
void RunChain(int64_t n, const Link* chain, std::byte* const* slots) {
  constexpr int kMost = 8;  // Half of the registers.
  int64_t done = 0;
  if (n >= kMost * kLanes<T>) done = RunBlocks<T, kMost>(done, n, chain, slots);
  if (n - done >= 4 * kLanes<T>) done = RunBlocks<T, 4>(done, n, chain, slots);
  if (n - done >= kLanes<T>) done = RunBlocks<T, 1>(done, n, chain, slots);
  if (done < n) RunBlocks<T, 1, true>(done, n, chain, slots);
}

}  // namespace

ChainLoop PrepareToInterpret(std::span<Link> links, Precision precision) {
  Link* last = nullptr;
  for (Link& link : links) {
    const bool first = last != nullptr && link.in[0] == last->out;
    const bool second = last != nullptr && link.in[1] == last->out;
    const int own = !first && (second || (link.scalars & 1) != 0) ? 1 : 0;
    const bool squares = link.op == kMul && link.in[0] == link.in[1];
    const bool commutes = link.op == kAdd || link.op == kMul || link.op == kMulAbsorbing;
    link.code = CodeOf(squares ? kSquare : link.op, own == 1 && !commutes, link.scalars != 0);
    link.other = link.in[1 - own];
    if (!first && !second) {
      link.load = link.in[own];
    } else if (last->reads == (squares ? 2 : 1)) {
      last->stores = false;
    }
    last = &link;
  }
  switch (precision) {
    case Precision::kSingle:
      return RunChain<float>;
    case Precision::kDouble:
      return RunChain<double>;
    case Precision::kNone:
      break;
  }
  return nullptr;
}

}  // namespace ug::cpu
