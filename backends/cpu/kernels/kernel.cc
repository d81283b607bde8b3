#include "backends/cpu/kernels/kernel.h"

#include "backends/cpu/routines/copy.h"
#include "core/context/registry.h"

namespace ug {
namespace {

// A view this much smaller than its source is copied, so that it does not pin a large buffer.
constexpr int64_t kLargestPinnedRatio = 1024;

TensorRef Select(const Op& op, Inputs inputs, const TensorSpec& spec, ThreadPool& pool) {
  const Tensor& source = *inputs[0];
  const int64_t size = spec.shape.size();
  if (size == 0) return Tensor::New(spec.dtype, spec.shape);
  const Layout layout = op.def().locate(op, inputs, spec.shape);
  if (IsContiguous(layout, spec.shape) && size >= source.size() / kLargestPinnedRatio) {
    return source.Alias(spec.shape, layout.offset);
  }
  TensorRef result = Tensor::New(spec.dtype, spec.shape);
  CopyOut(source, layout, *result, pool);
  return result;
}

TensorRef Writable(Tensor& source, ThreadPool& pool) {
  if (TensorRef stolen = source.Steal()) return stolen;
  TensorRef copy = Tensor::New(source.dtype(), source.shape());
  CopyOut(source, {0, StridesOf(source.dims())}, *copy, pool);
  return copy;
}

}  // namespace

const KernelTable& KernelTable::Get() {
  static const KernelTable& table = *new KernelTable;
  return table;
}

Kernel& KernelTable::At(const char* op) {
  const size_t index = FindOp(op)->index;
  if (index >= kernels_.size()) {
    kernels_.resize(index + 1);
    present_.resize(index + 1);
  }
  present_[index] = true;
  return kernels_[index];
}

void CopyOut(const Tensor& source, const Layout& layout, Tensor& destination, ThreadPool& pool) {
  const size_t bytes = SizeOf(source.dtype());
  cpu::StridedCopy(pool, bytes, destination.dims(), destination.mutable_data(),
                   StridesOf(destination.dims()), source.data() + layout.offset * bytes,
                   layout.strides);
}

Status RunKernel(const Kernel& kernel, const Op& op, Inputs inputs, const InferredOutputs& inferred,
                 ThreadPool& pool, Outputs& outputs) {
  if (kernel.produce != nullptr &&
      (kernel.compute == nullptr || inferred[0].spec.dtype == DType::kVariant)) {
    return kernel.produce(op, inputs, inferred, pool, outputs);
  }
  if (op.def().reshapes()) {
    outputs.push_back(inputs[0]->Alias(inferred[0].spec.shape));
    return OkStatus();
  }
  if (op.Is(OpKind::kView)) {
    outputs.push_back(Select(op, inputs, inferred[0].spec, pool));
    return OkStatus();
  }
  TensorPointers results;
  for (const InferredOutput& output : inferred) {
    outputs.push_back(op.def().updates() && results.empty()
                          ? Writable(*inputs[0], pool)
                          : Tensor::New(output.spec.dtype, output.spec.shape));
    results.push_back(outputs.back().get());
  }
  return HasWork(op.def(), inputs, results) ? kernel.compute({op, inputs, results, pool})
                                            : OkStatus();
}

}  // namespace ug
