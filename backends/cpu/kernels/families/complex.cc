// The parts of complex numbers, and Fourier transforms.

#include <algorithm>
#include <cstring>
#include <string>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/fourier.h"
#include "backends/cpu/simd/fourier_routines.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

template <int kPart>
Status TakePart(const KernelCall& call) {
  VisitFloat(call.out().dtype(), [&]<typename T>(T /*type*/) {
    call.pool.For(call.out().size(), 1, [&](int64_t begin, int64_t end) {
      cpu::ActiveFourierRoutines<T>().take_part(end - begin, kPart,
                                                call.in(0).data<T>() + 2 * begin,
                                                call.out().mutable_data<T>() + begin);
    });
  });
  return OkStatus();
}

Status JoinParts(const KernelCall& call) {
  const Tensor &re = call.in(0), &im = call.in(1);
  Tensor& out = call.out();
  if (re.size() == out.size() && im.size() == out.size()) {
    VisitFloat(re.dtype(), [&]<typename T>(T /*type*/) {
      call.pool.For(out.size(), 1, [&](int64_t begin, int64_t end) {
        cpu::ActiveFourierRoutines<T>().join_parts(end - begin, re.data<T>() + begin,
                                                   im.data<T>() + begin,
                                                   out.mutable_data<T>() + 2 * begin);
      });
    });
    return OkStatus();
  }
  const size_t bytes = SizeOf(re.dtype());
  Dims strides = StridesOf(out.dims());
  for (int64_t& stride : strides) stride *= 2;
  for (const int i : {0, 1}) {
    cpu::StridedCopy(call.pool, bytes, out.dims(), out.mutable_data() + i * bytes, strides,
                     call.in(i).data(), BroadcastStrides(call.in(i).dims(), out.rank()));
  }
  return OkStatus();
}

// `input`, cut or padded with zeros to `dims`.
TensorRef CutOrPadded(ThreadPool& pool, const Tensor& input, const Dims& dims) {
  TensorRef result = Tensor::New(input.dtype(), dims);
  std::memset(result->mutable_data(), 0, result->bytes());
  Dims kept = dims;
  for (int i = 0; i < input.rank(); ++i) kept[i] = std::min(kept[i], input.dims()[i]);
  cpu::StridedCopy(pool, SizeOf(input.dtype()), kept, result->mutable_data(), StridesOf(dims),
                   input.data(), StridesOf(input.dims()));
  return result;
}

template <cpu::FourierKind kKind>
Status FourierKernel(const KernelCall& call) {
  const Tensor& input = call.in(0);
  const int rank = call.op.def().core_ranks[0];
  Dims read = input.dims();
  const Dims lengths =
      call.inputs.size() > 1 ? call.in(1).Ints() : Dims(read.end() - rank, read.end());
  std::ranges::copy(lengths, read.end() - rank);
  if (kKind == cpu::FourierKind::kToReals) read.back() = read.back() / 2 + 1;
  const TensorRef fitted = read == input.dims() ? nullptr : CutOrPadded(call.pool, input, read);
  cpu::Fourier(call.pool, kKind, PartOf(input.dtype()),
               Product(DimSpan(read).first(read.size() - rank)), lengths,
               fitted ? fitted->data() : input.data(), call.out().mutable_data());
  return OkStatus();
}

}  // namespace

void AddComplexKernels(KernelTable& table) {
  table.Compute("Complex", JoinParts);
  table.Compute("Real", TakePart<0>);
  table.Compute("Imag", TakePart<1>);
  for (const std::string name : {"FFT", "FFT2D", "FFT3D"}) {
    table.Compute(name.c_str(), FourierKernel<cpu::FourierKind::kForward>);
    table.Compute(("I" + name).c_str(), FourierKernel<cpu::FourierKind::kInverse>);
    table.Compute(("R" + name).c_str(), FourierKernel<cpu::FourierKind::kFromReals>);
    table.Compute(("IR" + name).c_str(), FourierKernel<cpu::FourierKind::kToReals>);
  }
}

}  // namespace ug
