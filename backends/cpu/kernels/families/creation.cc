// Tensors made from a few numbers, random ones included.

#include <algorithm>
#include <cmath>
#include <cstring>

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

cpu::Seed SeedOf(const KernelCall& call) {
  return {static_cast<uint64_t>(call.in(1).IntAt(0)), static_cast<uint64_t>(call.in(1).IntAt(1))};
}

Status RandomBits(const KernelCall& call) {
  cpu::FillRandomBits(call.pool, SeedOf(call), call.out().bytes(), call.out().mutable_data());
  return OkStatus();
}

// Unsigned, because the width of the range may not fit in the signed type.
template <typename Unsigned>
void FoldIntoRange(const KernelCall& call) {
  const auto low = static_cast<Unsigned>(call.in(2).IntAt(0));
  const Unsigned width = static_cast<Unsigned>(call.in(3).IntAt(0)) - low;
  Unsigned* out = call.out().mutable_data<Unsigned>();
  constexpr int64_t kRun = 4096, kCyclesPerDivision = 20;
  const int64_t size = call.out().size();
  for (int64_t begin = 0; begin < size; begin += kRun) {
    const int64_t end = std::min(begin + kRun, size);
    if (ShouldStop((end - begin) * kCyclesPerDivision)) return;
    for (int64_t i = begin; i < end; ++i) out[i] = low + out[i] % width;
  }
}

Status RandomInts(const KernelCall& call) {
  UG_RETURN_IF_ERROR(RandomBits(call));
  VisitDType<kIndices>(call.out().dtype(), [&]<typename T>(T /*type*/) {
    FoldIntoRange<std::make_unsigned_t<T>>(call);
  });
  return OkStatus();
}

// As in TensorFlow, a narrow float is the float32 draw rounded. But a uniform one, which must stay
// below 1, is made of that draw's last bits.
void DrawNarrow(const KernelCall& call, cpu::Distribution distribution) {
  Tensor& out = call.out();
  const Block block(out.size() * sizeof(float));
  auto* const draws = block.data<float>();
  cpu::FillRandom(call.pool, distribution, SeedOf(call), out.size(), draws);
  const auto shift =
      static_cast<float>(InfoOf(out.dtype()).epsilon() / InfoOf(DType::kFloat32).epsilon());
  for (int64_t i = 0; distribution == cpu::Distribution::kUniform && i < out.size(); ++i) {
    draws[i] = draws[i] * shift - std::floor(draws[i] * shift);
  }
  cpu::Convert(DType::kFloat32, out.dtype(), out.size(), draws, out.mutable_data());
}

template <cpu::Distribution kDistribution>
Status Random(const KernelCall& call) {
  const cpu::Seed seed = SeedOf(call);
  Tensor& out = call.out();
  if (kNarrow.contains(out.dtype())) {
    DrawNarrow(call, kDistribution);
    return OkStatus();
  }
  VisitFloat(out.dtype(), [&]<typename T>(T /*type*/) {
    cpu::FillRandom(call.pool, kDistribution, seed, out.size(), out.mutable_data<T>());
  });
  return OkStatus();
}

// Draws in float64, with the parameters of input 2.
void DrawByParameters(const KernelCall& call, decltype(cpu::FillGamma) fill) {
  const Tensor& given = call.in(2);
  Tensor& out = call.out();
  const Block parameters(given.size() * sizeof(double)), draws(out.size() * sizeof(double));
  cpu::Convert(given.dtype(), DType::kFloat64, given.size(), given.data(), parameters.data());
  fill(call.pool, SeedOf(call), absl::MakeConstSpan(parameters.data<double>(), given.size()),
       out.size(), draws.data<double>());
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
  table.Compute("StatelessRandomUniform", Random<cpu::Distribution::kUniform>);
  table.Compute("StatelessRandomNormal", Random<cpu::Distribution::kNormal>);
  table.Compute("StatelessTruncatedNormal", Random<cpu::Distribution::kTruncatedNormal>);
  table.Compute("StatelessRandomGammaV2", [](const KernelCall& call) {
    DrawByParameters(call, cpu::FillGamma);
    return OkStatus();
  });
  table.Compute("StatelessRandomPoisson", RandomPoisson);
  table.Compute("StatelessRandomUniformInt", RandomInts);
  table.Compute("StatelessRandomUniformFullInt", RandomBits);
}

}  // namespace ug
