// Turns a function of vectors, or of single elements, into a Loop.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_MAP_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_MAP_H_

#include "backends/cpu/simd/per_isa/lanes.h"
#include "backends/cpu/simd/vector_tables.h"

namespace ug::cpu::UG_ISA::lanes {

// How many vectors a loop handles between two branches.
inline constexpr int kUnroll = 4;

// Reads an operand of type T, N lanes at a time.
template <typename T, int N>
class LaneReader {
 public:
  using V = Vec<T, N>;

  UG_LANEWISE LaneReader(const void* data, bool scalar)
      : at_(static_cast<const T*>(data)), step_(scalar ? 0 : N) {}

  // Lets Whole read a scalar as it reads an array, which saves a loop for each kind of operand.
  UG_LANEWISE void Spread(V (&copies)[kUnroll]) {
    if (step_ != 0) return;
    const V value = Splat<V>(*at_);
#pragma GCC unroll 4
    for (V& copy : copies) copy = value;
    at_ = reinterpret_cast<const T*>(copies);
  }
  UG_LANEWISE V Whole(int vector) const { return Load<V>(at_ + vector * N); }
  UG_LANEWISE V UpTo(int64_t left) const {
    return step_ == 0 ? Splat<V>(*at_) : LoadUpTo<V>(at_, left);
  }
  UG_LANEWISE void Skip(int vectors) { at_ += vectors * step_; }

 private:
  const T* at_;
  int64_t step_;
};

// The Loop for F, which takes vectors of In... and gives a vector of Out. A cheap F must take
// vectors of any length. The tail goes through the same F, padded with zeros.
template <typename F, bool kCheap, typename Out, typename... In>
class VectorMap {
 public:
  static bool Run(int64_t n, void* out, const void* a, const void* b, const void* c,
                  unsigned scalars) {
    return Start(n, static_cast<Out*>(out), a, b, c, scalars, std::index_sequence_for<In...>());
  }

 private:
  static constexpr int kWidest = [] {
    size_t widest = sizeof(Out);
    ((widest = sizeof(In) > widest ? sizeof(In) : widest), ...);
    return widest;
  }();
  static constexpr int N = kBytes / kWidest;

  template <size_t... I>
  UG_LANEWISE static bool Start(int64_t n, Out* out, const void* a, const void* b, const void* c,
                                unsigned scalars, std::index_sequence<I...> indices) {
    if (n != 1) return Many(n, out, a, b, c, scalars, indices);
    // A masked store would stall the load that usually follows a scalar op.
    constexpr int kFew = kCheap ? 16 / kWidest : N;
    *out = F()(Splat<Vec<In, kFew>>(*static_cast<const In*>(I == 0 ? a : I == 1 ? b : c))...)[0];
    return true;
  }

  template <size_t... I>
  [[gnu::noinline]] static bool Many(int64_t n, Out* out, const void* a, const void* b,
                                     const void* c, unsigned scalars,
                                     std::index_sequence<I...> /*indices*/) {
    Stream(n, out, LaneReader<In, N>(I == 0 ? a : I == 1 ? b : c, (scalars >> I & 1) != 0)...);
    return true;
  }

  UG_LANEWISE static void Stream(int64_t n, Out* out, LaneReader<In, N>... in) {
    Vec<uint8_t> copies[sizeof...(In)][kUnroll];
    if (n >= kUnroll * N) {
      int index = 0;
      (in.Spread(reinterpret_cast<Vec<In, N>(&)[kUnroll]>(copies[index++])), ...);
      for (; n >= kUnroll * N; n -= kUnroll * N, out += kUnroll * N, (in.Skip(kUnroll), ...)) {
        // With every load ahead of every store, the four computations can be interleaved.
        decltype(F()(in.Whole(0)...)) results[kUnroll];
#pragma GCC unroll 4
        for (int i = 0; i < kUnroll; ++i) results[i] = F()(in.Whole(i)...);
#pragma GCC unroll 4
        for (int i = 0; i < kUnroll; ++i) Store(out + i * N, results[i]);
      }
    }
    for (int64_t i = 0; i < n; i += N) {
      StoreUpTo(out + i, BitCast<Vec<Out, N>>(F()(in.UpTo(n - i)...)), n - i);
      if (i + N < n) (in.Skip(1), ...);
    }
  }
};

// The PairLoop for F, which gives a value and a slope.
template <typename F, typename T>
void PairMap(int64_t n, void* values, void* slopes, const void* x) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  const T* const in = static_cast<const T*>(x);
  T* const first = static_cast<T*>(values);
  T* const second = static_cast<T*>(slopes);
  int64_t at = 0;
  for (; at + kUnroll * N <= n; at += kUnroll * N) {
    decltype(F()(V())) results[kUnroll];
#pragma GCC unroll 4
    for (int i = 0; i < kUnroll; ++i) results[i] = F()(Load<V>(in + at + i * N));
#pragma GCC unroll 4
    for (int i = 0; i < kUnroll; ++i) {
      Store(first + at + i * N, results[i].value);
      Store(second + at + i * N, results[i].slope);
    }
  }
  for (; at < n; at += N) {
    const auto result = F()(LoadUpTo<V>(in + at, n - at));
    StoreUpTo(first + at, result.value, n - at);
    StoreUpTo(second + at, result.slope, n - at);
  }
}

// The Loop for F, which takes one or two elements of T. Given a third argument, F may fail by
// setting it to false.
template <typename F, typename T>
bool ElementMap(int64_t n, void* out, const void* a, const void* b, const void* /*c*/,
                unsigned scalars) {
  bool ok = true;
  const auto at = [scalars](const void* operand, unsigned bit, int64_t i) {
    return static_cast<const T*>(operand)[(scalars & bit) != 0 ? 0 : i];
  };
  for (int64_t i = 0; i < n; ++i) {
    T& result = static_cast<T*>(out)[i];
    if constexpr (std::is_invocable_v<F, T>) {
      result = F()(at(a, kScalarA, i));
    } else if constexpr (std::is_invocable_v<F, T, T>) {
      result = F()(at(a, kScalarA, i), at(b, kScalarB, i));
    } else {
      result = F()(at(a, kScalarA, i), at(b, kScalarB, i), ok);
    }
  }
  return ok;
}

// The type in which a dtype is computed, and that of a table's column.
template <DType kDType>
using LaneOf = std::conditional_t<kDType == DType::kBool, uint8_t, ElementOf<kDType>>;
template <int kColumn>
using ColumnType = LaneOf<DTypeAt(kColumn)>;

// Where the sign makes no difference, the integers of one size share their code.
template <typename T>
using Signless = std::conditional_t<std::is_integral_v<T>, UnsignedOfSize<sizeof(T)>, T>;

inline constexpr auto kColumns = std::make_integer_sequence<int, kNumColumns>();

}  // namespace ug::cpu::UG_ISA::lanes

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_MAP_H_
