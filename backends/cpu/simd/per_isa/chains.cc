// The accumulator machine that runs chains. See chain.h.

#include "backends/cpu/simd/chain.h"
#include "backends/cpu/simd/per_isa/lane_math.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

constexpr int kCacheLine = 64;

// K vectors that live in registers. With kPartial, only the first `count` elements are in use.
template <typename T, int K, bool kPartial>
class Accumulator {
 public:
  // Runs the chain on the elements that start `offset` bytes into each array.
  UG_LANEWISE void Run(const Link* link, std::byte* const* slots, int64_t offset, int count) {
    using enum LinkOp;
#pragma GCC unroll 4
    for (int i = 0; kPartial && i < K; ++i) {
      const int left = count - i * kLanes<T>;
      used_[i] = left < 0 ? 0 : left < kLanes<T> ? left : kLanes<T>;
    }
    for (;; ++link) {
      const auto array = [&](int32_t slot) { return reinterpret_cast<T*>(slots[slot] + offset); };
      if (link->load != kNoSlot) {
        const T* const in = array(link->load);
        Update([&](V /*a*/, int i) { return Read(in, i); });
      }
      const std::byte* const factor = slots[link->factor];
      const auto y = [&](int i) { return Read(reinterpret_cast<const T*>(factor + offset), i); };
// An op with an operand has a case for an array and one for a scalar.
#define UG_CASE(op, scalar, formula)                                          \
  case LinkCode(op, scalar):                                                  \
    Apply<scalar>(slots[link->operand], offset,                               \
                  [&](V a, V x, [[maybe_unused]] int i) { return formula; }); \
    break;
#define UG_BINARY(op, formula) UG_CASE(op, false, formula) UG_CASE(op, true, formula)

#define UG_UNARY(op, formula)                       \
  case LinkCode(op, false):                         \
    Update([](V a, int /*i*/) { return formula; }); \
    break;
      switch (link->code) {
        UG_BINARY(kAdd, a + x)
        UG_BINARY(kMul, a * x)
        UG_BINARY(kSub, a - x)
        UG_BINARY(kSubFrom, x - a)
        UG_BINARY(kDiv, a / x)
        UG_BINARY(kDivInto, x / a)
        UG_BINARY(kMulNoNan, MulNoNan(a, x))
        UG_BINARY(kMulNoNanSwapped, MulNoNan(x, a))
        UG_BINARY(kMulAbsorbing, MulAbsorbing(a, x))
        UG_BINARY(kReluGrad, ReluGrad(a, x))
        UG_BINARY(kReluGradSwapped, ReluGrad(x, a))
        UG_BINARY(kAddProduct, a + x * y(i))
        UG_BINARY(kAddMulNoNan, a + MulNoNan(x, y(i)))
        UG_BINARY(kAddMulNoNanSwapped, a + MulNoNan(y(i), x))
        UG_UNARY(kNeg, -a)
        UG_UNARY(kSquare, a * a)
        UG_UNARY(kRelu, AtLeast(a, 0))
        UG_UNARY(kSqrt, Sqrt(a))
        case LinkCode(kPrefetch, false):
          Prefetch(reinterpret_cast<uintptr_t>(array(link->operand)) + link->ahead);
          break;
        case LinkCode(kEnd, false):
          return;
        default:
          __builtin_unreachable();
      }
#undef UG_CASE
#undef UG_BINARY
#undef UG_UNARY
      if (link->store != kNoSlot) Write(array(link->store));
    }
  }

 private:
  using V = Vec<T>;

  template <typename F>
  UG_LANEWISE void Update(F f) {
#pragma GCC unroll 16
    for (int i = 0; i < K; ++i) vectors_[i] = f(vectors_[i], i);
  }

  UG_LANEWISE V Read(const T* in, int i) const {
    return kPartial ? LoadPart<V>(in + i * kLanes<T>, used_[i]) : Load<V>(in + i * kLanes<T>);
  }

  template <bool kScalar, typename F>
  UG_LANEWISE void Apply(const std::byte* operand, int64_t offset, F f) {
    if constexpr (kScalar) {
      const V x = Splat<V>(Load<T>(operand));
      Update([&](V a, int i) { return f(a, x, i); });
    } else {
      const T* const x = reinterpret_cast<const T*>(operand + offset);
      Update([&](V a, int i) { return f(a, Read(x, i), i); });
    }
  }

  UG_LANEWISE void Write(T* out) {
    Update([&](V a, int i) {
      kPartial ? StorePart(out + i * kLanes<T>, a, used_[i]) : Store(out + i * kLanes<T>, a);
      return a;
    });
  }

  // The address is an integer because it may lie beyond the array.
  UG_LANEWISE static void Prefetch(uintptr_t address) {
#pragma GCC unroll 16
    for (int i = 0; i < K * kBytes; i += kCacheLine) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<const void*>(address + i), /*rw=*/0, /*locality=*/2);
    }
  }

  V vectors_[K] = {};
  int used_[K] = {};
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
  constexpr int kMost = kBytes == 64 ? 16 : 8;  // Half of the registers.
  int64_t done = 0;
  if (n >= kMost * kLanes<T>) done = RunBlocks<T, kMost>(done, n, chain, slots);
  if (n - done >= 4 * kLanes<T>) done = RunBlocks<T, 4>(done, n, chain, slots);
  if constexpr (kBytes > 16) {  // The narrowest sets have no masked loads.
    if (n - done > kLanes<T>) done = RunBlocks<T, 4, true>(done, n, chain, slots);
  }
  if (n - done >= kLanes<T>) done = RunBlocks<T, 1>(done, n, chain, slots);
  if (done < n) RunBlocks<T, 1, true>(done, n, chain, slots);
}

}  // namespace
}  // namespace lanes

constinit const ChainTable kChains = {lanes::RunChain<float>, lanes::RunChain<double>};

}  // namespace ug::cpu::UG_ISA
