#include "formats/io/elements.h"

#include <algorithm>

#include "backends/cpu/routines/casts.h"

namespace ug::files {

DType FindDType(Spelling spell, std::string_view name) {
  for (const DTypeInfo& info : kDTypeTable) {
    if (!name.empty() && spell(info) == name) return info.dtype;
  }
  return DType::kInvalid;
}

Status RefuseDType(const InputFile& file, const std::string& what, Spelling spell,
                   std::string_view name) {
  std::string known;
  for (const DTypeInfo& info : kDTypeTable) {
    if (!spell(info).empty()) absl::StrAppend(&known, " ", spell(info));
  }
  return absl::UnimplementedError(Message(file.path(), ": ", what, " has elements of type ",
                                          Quoted(name), "; the types that load are", known));
}

TensorRef CopyOf(const Tensor& tensor) {
  TensorRef copy = Tensor::New(tensor.dtype(), tensor.shape());
  std::copy_n(tensor.data(), tensor.bytes(), copy->mutable_data());
  return copy;
}

void NormaliseBools(Tensor& tensor) {
  if (tensor.dtype() != DType::kBool) return;
  cpu::Convert(DType::kUint8, DType::kBool, tensor.size(), tensor.data(), tensor.mutable_data());
}

TensorRef Widened(TensorRef tensor) {
  const DType from = tensor->dtype(), to = InfoOf(from).loads_as;
  if (from == to) return tensor;
  TensorRef wide = Tensor::New(to, tensor->shape());
  cpu::Convert(from, to, wide->size(), tensor->data(), wide->mutable_data());
  for (int64_t i = 0; InfoOf(from).digits > InfoOf(to).digits && i < wide->size(); ++i) {
    if (wide->IntAt(i) < 0) return nullptr;
  }
  return wide;
}

StatusOr<TensorRef> AsLoaded(TensorRef tensor, bool widen, const std::string& what) {
  const DType stored = tensor->dtype();
  NormaliseBools(*tensor);
  if (widen) tensor = Widened(std::move(tensor));
  if (tensor) return tensor;
  return absl::OutOfRangeError(
      Message(what, " has an element that is too large for ", InfoOf(stored).loads_as));
}

}  // namespace ug::files
