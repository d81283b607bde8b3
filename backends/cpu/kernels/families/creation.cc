// Tensors made from a few numbers, random ones included.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/casts.h"
#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/random.h"
#include "core/ops/geometry/sizes.h"
#include "core/platform/interruption.h"

namespace ug {
namespace {

void FillWith(const KernelCall& call, const void* value) {
  Tensor& out = call.out();
  cpu::Fill(call.pool, SizeOf(out.dtype()), out.size(), out.mutable_data(), value);
}

template <int kValue>
Status FillLike(const KernelCall& call) {
  FillWith(call, Tensor::Literal(call.out().dtype(), kValue)->data());
  return OkStatus();
}

Status Range(const KernelCall& call) {
  VisitDType<kSigned - kNarrow>(call.out().dtype(), [&]<typename T>(T) {
    // Integers go through uint64: every element fits in T, but i * delta may not.
    using Wide = std::conditional_t<std::is_floating_point_v<T>, T, uint64_t>;
    const auto start = static_cast<Wide>(*call.in(0).data<T>());
    const auto delta = static_cast<Wide>(*call.in(2).data<T>());
    T* out = call.out().mutable_data<T>();
    const int64_t size = call.out().size();
    out[0] = static_cast<T>(start);
    for (int64_t i = 1; i < size; ++i)
      out[i] = static_cast<T>(start + static_cast<Wide>(i) * delta);
  });
  return OkStatus();
}

Status OneHot(const KernelCall& call) {
  const Tensor& indices = call.in(0);
  Tensor& out = call.out();
  const int axis = WrapAxis(call.op.Int("axis"), out.rank());
  const int64_t depth = out.dims()[axis];
  const int64_t inner = Product(DimSpan(out.dims()).subspan(axis + 1));
  const size_t bytes = SizeOf(out.dtype());
  FillWith(call, call.in(3).data());
  for (int64_t row = 0; row < indices.size(); row += inner) {
    for (int64_t i = 0; i < inner; ++i) {
      const int64_t hot = indices.IntAt(row + i);
      if (hot < 0 || hot >= depth) continue;
      std::memcpy(out.mutable_data() + (row * depth + hot * inner + i) * bytes, call.in(2).data(),
                  bytes);
    }
  }
  return OkStatus();
}

// Calls draw(k, seed, first, count) for seed k of input 1, and the part of the output that is its.
template <typename Draw>
void ForEachSeed(const KernelCall& call, Draw draw) {
  const Tensor& seeds = call.in(1);
  const int64_t many = seeds.size() / 2, count = call.out().size() / many;
  for (int64_t k = 0; k < many && !ShouldStop(1); ++k) {
    const cpu::Seed seed = {static_cast<uint64_t>(seeds.IntAt(2 * k)),
                            static_cast<uint64_t>(seeds.IntAt(2 * k + 1))};
    draw(k, seed, k * count, count);
  }
}

Status RandomBits(const KernelCall& call) {
  const int64_t bytes = SizeOf(call.out().dtype());
  ForEachSeed(call, [&](int64_t /*k*/, cpu::Seed seed, int64_t first, int64_t count) {
    cpu::FillRandomBits(call.pool, seed, count * bytes, call.out().mutable_data() + first * bytes);
  });
  return OkStatus();
}

// Unsigned, because the width of the range may not fit in the signed type.
template <typename Unsigned>
void FoldIntoRange(const KernelCall& call) {
  ForEachSeed(call, [&](int64_t k, cpu::Seed /*seed*/, int64_t first, int64_t count) {
    const auto low = static_cast<Unsigned>(call.in(2).IntAt(k));
    const Unsigned width = static_cast<Unsigned>(call.in(3).IntAt(k)) - low;
    Unsigned* out = call.out().mutable_data<Unsigned>() + first;
    constexpr int64_t kRun = 4096, kCyclesPerDivision = 20;
    for (int64_t begin = 0; begin < count; begin += kRun) {
      const int64_t end = std::min(begin + kRun, count);
      if (ShouldStop((end - begin) * kCyclesPerDivision)) return;
      for (int64_t i = begin; i < end; ++i) out[i] = low + out[i] % width;
    }
  });
}

Status RandomInts(const KernelCall& call) {
  for (int64_t k = 0; k < call.in(2).size(); ++k) {
    const int64_t low = call.in(2).IntAt(k), high = call.in(3).IntAt(k);
    if (low < high) continue;
    return call.op.Error("minval is ", low, ", but must be less than maxval, which is ", high);
  }
  UG_RETURN_IF_ERROR(RandomBits(call));
  VisitDType<kIndices>(call.out().dtype(), [&]<typename T>(T /*type*/) {
    FoldIntoRange<std::make_unsigned_t<T>>(call);
  });
  return OkStatus();
}

template <typename T>
void DrawFloats(const KernelCall& call, cpu::Distribution distribution, T* out) {
  ForEachSeed(call, [&](int64_t /*k*/, cpu::Seed seed, int64_t first, int64_t count) {
    cpu::FillRandom(call.pool, distribution, seed, count, out + first);
  });
}

// As in TensorFlow, a narrow float is the float32 draw rounded. But a uniform one, which must stay
// below 1, is made of that draw's last bits.
void DrawNarrow(const KernelCall& call, cpu::Distribution distribution) {
  Tensor& out = call.out();
  const Block block(out.size() * sizeof(float));
  auto* const draws = block.data<float>();
  DrawFloats(call, distribution, draws);
  const auto shift =
      static_cast<float>(InfoOf(out.dtype()).epsilon() / InfoOf(DType::kFloat32).epsilon());
  for (int64_t i = 0; distribution == cpu::Distribution::kUniform && i < out.size(); ++i) {
    draws[i] = draws[i] * shift - std::floor(draws[i] * shift);
  }
  cpu::Convert(DType::kFloat32, out.dtype(), out.size(), draws, out.mutable_data());
}

template <cpu::Distribution kDistribution>
Status Random(const KernelCall& call) {
  Tensor& out = call.out();
  if (kNarrow.contains(out.dtype())) {
    DrawNarrow(call, kDistribution);
    return OkStatus();
  }
  VisitFloat(out.dtype(), [&]<typename T>(T /*type*/) {
    DrawFloats(call, kDistribution, out.mutable_data<T>());
  });
  return OkStatus();
}

// Draws in float64, with the parameters of input 2.
void DrawByParameters(const KernelCall& call, decltype(cpu::FillGamma) fill) {
  const Tensor& given = call.in(2);
  Tensor& out = call.out();
  const Block parameters(given.size() * sizeof(double)), draws(out.size() * sizeof(double));
  cpu::Convert(given.dtype(), DType::kFloat64, given.size(), given.data(), parameters.data());
  const int64_t each = given.size() / (call.in(1).size() / 2);
  ForEachSeed(call, [&](int64_t k, cpu::Seed seed, int64_t first, int64_t count) {
    fill(call.pool, seed, absl::MakeConstSpan(parameters.data<double>() + k * each, each), count,
         draws.data<double>() + first);
  });
  cpu::Convert(DType::kFloat64, out.dtype(), out.size(), draws.data(), out.mutable_data());
}

Status RandomPoisson(const KernelCall& call) {
  const Tensor& means = call.in(2);
  for (int64_t i = 0; i < means.size(); ++i) {
    const double mean = IsFloat(means.dtype()) ? means.FloatAt(i) : means.IntAt(i);
    if (std::isfinite(mean) && mean >= 0) continue;
    return call.op.Error("lam holds ", mean, ", but must be finite and not negative");
  }
  DrawByParameters(call, cpu::FillPoisson);
  return OkStatus();
}

}  // namespace

void AddCreationKernels(KernelTable& table) {
  table.Compute(
      "Fill",
      [](const KernelCall& call) {
        FillWith(call, call.in(1).data());
        return OkStatus();
      },
      kDense);
  table.Compute("ZerosLike", FillLike<0>, kDense);
  table.Compute("OnesLike", FillLike<1>, kDense);
  table.Compute("Range", Range);
  table.Compute("OneHot", OneHot, kDense);
  const auto draws = [&](const std::string& op, Kernel::Compute compute) {
    table.Compute(op.c_str(), compute);
    table.Compute(("_" + op).c_str(), compute);
  };
  draws("StatelessRandomUniform", Random<cpu::Distribution::kUniform>);
  draws("StatelessRandomNormal", Random<cpu::Distribution::kNormal>);
  draws("StatelessTruncatedNormal", Random<cpu::Distribution::kTruncatedNormal>);
  draws("StatelessRandomGammaV2", [](const KernelCall& call) {
    DrawByParameters(call, cpu::FillGamma);
    return OkStatus();
  });
  draws("StatelessRandomPoisson", RandomPoisson);
  draws("StatelessRandomUniformInt", RandomInts);
  draws("StatelessRandomUniformFullInt", RandomBits);
}

}  // namespace ug
