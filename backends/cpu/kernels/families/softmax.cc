// Softmax and its relatives, over the last axis.

#include "backends/cpu/routines/softmax.h"

#include "backends/cpu/kernels/kernel.h"

namespace ug {
namespace {

template <auto kRoutine>
Status OverRows(const KernelCall& k) {
  const Tensor& logits = k.in(0);
  const int64_t classes = logits.shape()[-1];
  kRoutine(k.pool, logits.dtype(), logits.size() / classes, classes, logits.data(),
           k.out().mutable_data());
  return OkStatus();
}

Status SparseCrossEntropy(const KernelCall& k) {
  const Tensor &logits = k.in(0), &labels = k.in(1);
  const Status status = cpu::SparseSoftmaxCrossEntropy(
      k.pool, logits.dtype(), logits.dims()[0], logits.dims()[1], logits.data(), labels.dtype(),
      labels.data(), k.out(0).mutable_data(), k.out(1).mutable_data());
  return status.ok() ? status : k.op.Error(status.message());
}

}  // namespace

void AddSoftmaxKernels(KernelTable& kernels) {
  kernels.Compute("Softmax", OverRows<cpu::Softmax>);
  kernels.Compute("LogSoftmax", OverRows<cpu::LogSoftmax>);
  kernels.Compute("SparseSoftmaxCrossEntropyWithLogits", SparseCrossEntropy);
}

}  // namespace ug
