#include "backends/cpu/routines/casts.h"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "absl/types/span.h"

namespace ug::cpu {
namespace {

constexpr int64_t kRows = kDTypes.size();
// A cast in steps takes this many elements through all of them.
constexpr int64_t kBlock = 256;

int64_t RowOf(DType dtype) { return std::ranges::find(kDTypes, dtype) - kDTypes.begin(); }

template <typename From, typename To>
bool EachElement(int64_t n, void* out, const void* a, const void* /*b*/, const void* /*c*/,
                 unsigned scalars) {
  const int64_t step = (scalars & kScalarA) != 0 ? 0 : 1;
  for (int64_t i = 0; i < n; ++i)
    static_cast<To*>(out)[i] = static_cast<To>(static_cast<const From*>(a)[i * step]);
  return true;
}

// The cast in one step, or null.
Loop DirectLoop(DType from, DType to) {
  if (const Loop loop = UG_ACTIVE_TABLE(kCasts).from[RowOf(from)].to[RowOf(to)]) return loop;
  const auto is = [&](DType a, DType b) { return from == a && to == b; };
  if (is(DType::kFloat16, DType::kFloat32)) return EachElement<Eigen::half, float>;
  if (is(DType::kFloat32, DType::kFloat16)) return EachElement<float, Eigen::half>;
  if (is(DType::kBfloat16, DType::kFloat32)) return EachElement<Eigen::bfloat16, float>;
  if (is(DType::kFloat32, DType::kBfloat16)) return EachElement<float, Eigen::bfloat16>;
  return nullptr;
}

// Rounds towards zero, and sets the last bit if anything is lost. Rounding that to a float with
// fewer digits gives what rounding `x` would, since it is a tie only if `x` is.
template <typename T>
float RoundToOdd(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto nearest = static_cast<float>(x);
    if (nearest == x) return nearest;
    return std::bit_cast<float>(
        (std::bit_cast<uint32_t>(nearest) - (std::abs(nearest) > std::abs(x))) | 1);
  } else {
    const bool negative = std::cmp_less(x, 0);
    const uint64_t magnitude = negative ? -static_cast<uint64_t>(x) : x;
    const int lost = std::max(
        static_cast<int>(std::bit_width(magnitude)) - std::numeric_limits<float>::digits, 0);
    const uint64_t kept = magnitude >> lost << lost;
    const auto odd = static_cast<float>(kept == magnitude ? kept : kept | uint64_t{1} << lost);
    return negative ? -odd : odd;
  }
}

// Converts to the dtype that `to` computes in, so that the step from there to `to` is right.
void Approach(DType from, DType to, int64_t n, const void* in, void* out) {
  const DType wide = ComputesIn(to);
  if (IsFloat(to) && InfoOf(from).digits > InfoOf(wide).digits) {
    return VisitDType<kNumbers - kNarrow>(from, [&]<typename T>(T /*type*/) {
      std::transform(static_cast<const T*>(in), static_cast<const T*>(in) + n,
                     static_cast<float*>(out), RoundToOdd<T>);
    });
  }
  DirectLoop(from, wide)(n, out, in, nullptr, nullptr, 0);
  if (!IsFloat(from) || IsFloat(to)) return;
  VisitDType<kIndices>(wide, [&]<typename T>(T /*type*/) {
    const auto lowest = static_cast<T>(InfoOf(to).lowest()),
               highest = static_cast<T>(InfoOf(to).beyond() - 1);
    for (T& x : absl::Span<T>(static_cast<T*>(out), n)) x = std::clamp(x, lowest, highest);
  });
}

// Through the dtypes that the two compute in. The first step is exact.
[[gnu::noinline]] bool CastInSteps(DType from, DType to, int64_t n, void* out, const void* in,
                                   unsigned scalars) {
  const DType source = kNative.contains(from) ? from : ComputesIn(from);
  const Loop first = DirectLoop(from, source),
             last = DirectLoop(kNative.contains(to) ? source : ComputesIn(to), to);
  const size_t step = (scalars & kScalarA) != 0 ? 0 : SizeOf(from);
  for (int64_t done = 0; done < n; done += kBlock) {
    const int64_t count = std::min(kBlock, n - done);
    alignas(int64_t) std::byte exact[kBlock * sizeof(int64_t)], near[kBlock * sizeof(int64_t)];
    first(count, exact, static_cast<const std::byte*>(in) + done * step, nullptr, nullptr, scalars);
    if (!kNative.contains(to)) Approach(source, to, count, exact, near);
    last(count, static_cast<std::byte*>(out) + done * SizeOf(to),
         kNative.contains(to) ? exact : near, nullptr, nullptr, 0);
  }
  return true;
}

// A Loop has no room for its dtypes, so each pair has a function that only names them.
template <size_t kPair>
bool InSteps(int64_t n, void* out, const void* a, const void* /*b*/, const void* /*c*/,
             unsigned scalars) {
  return CastInSteps(kDTypes[kPair / kRows], kDTypes[kPair % kRows], n, out, a, scalars);
}

constexpr auto kInSteps = []<size_t... kPair>(std::index_sequence<kPair...> /*pairs*/) {
  return std::array{Loop{InSteps<kPair>}...};
}
(std::make_index_sequence<kRows * kRows>());

}  // namespace

Primitive FindCast(DType from, DType to) {
  if (!kReals.contains(from) || !kReals.contains(to)) return {};
  const Loop direct = DirectLoop(from, to);
  return {.loop = direct != nullptr ? direct : kInSteps[RowOf(from) * kRows + RowOf(to)],
          .name = "Cast",
          .operand = from,
          .result = to,
          .arity = 1,
          .cost = ScaleCost(direct != nullptr ? 3 : 20, std::max(SizeOf(from), SizeOf(to))),
          .micro_op = MicroOp::kCast};
}

}  // namespace ug::cpu
