#include "core/tensor/tensor.h"

#include <algorithm>

namespace ug {
namespace {

constexpr size_t kInlineBytes = 1024;
constexpr size_t kHeaderBytes = (sizeof(Tensor) + 15) / 16 * 16;

// A negative value wraps in an unsigned dtype. One that no integer holds saturates, and NaN is 0.
uint64_t WrappedBits(double value) {
  if (value >= 0x1p64) return UINT64_MAX;
  if (value >= 0) return static_cast<uint64_t>(value);
  return value < 0 ? static_cast<int64_t>(std::max(value, -0x1p63)) : 0;
}

struct Buffer final : Storage {
  explicit Buffer(size_t bytes) : Storage(true), block(bytes) {}
  Block block;
};

}  // namespace

TensorPointers Borrow(absl::Span<const TensorRef> tensors) {
  TensorPointers pointers;
  for (const TensorRef& tensor : tensors) pointers.push_back(tensor.get());
  return pointers;
}

bool Trace::Encloses(const Trace* inner) const {
  while (inner != nullptr && inner != this) inner = inner->outer.get();
  return inner == this;
}

TensorRef Tensor::New(DType dtype, const Shape& shape) {
  const int64_t size = shape.size();
  const size_t bytes = size * SizeOf(dtype);
  if (bytes > kInlineBytes) {
    Ref<Buffer> buffer = ug::New<Buffer>(bytes);
    void* data = buffer->block.data();
    return Over({dtype, shape}, data, std::move(buffer));
  }
  auto* block = static_cast<std::byte*>(Allocate(kHeaderBytes + bytes));
  auto* tensor = new (block) Tensor(dtype, shape, size, kHeaderBytes + bytes);
  tensor->data_ = block + kHeaderBytes;
  return TensorRef::Adopt(tensor);
}

TensorRef Tensor::Over(const TensorSpec& spec, void* data, Ref<const Storage> storage) {
  auto* tensor =
      new (Allocate(kHeaderBytes)) Tensor(spec.dtype, spec.shape, spec.shape.size(), kHeaderBytes);
  tensor->spec_.element = spec.element;
  tensor->spec_.length = spec.length;
  tensor->data_ = data;
  tensor->storage_ = std::move(storage);
  return TensorRef::Adopt(tensor);
}

TensorRef Tensor::OnDevice(const TensorSpec& spec, Ref<const DeviceBuffer> buffer) {
  return Over(spec, nullptr, std::move(buffer));
}

StatusOr<TensorRef> Tensor::OnHost() const {
  if (on_host() || !storage_) return TensorRef(const_cast<Tensor*>(this));
  UG_ASSIGN_OR_RETURN(const std::byte* const copy, storage_->Fetch());
  return Over(spec_, const_cast<std::byte*>(copy),
              ug::New<ForeignMemory<Ref<const Storage>>>(storage_));
}

TensorRef Tensor::Traced(const TensorSpec& spec, Ref<const Trace> trace, int index, TensorRef known,
                         bool partly) {
  TensorRef tensor = Over(spec, nullptr, nullptr);
  tensor->trace_ = std::move(trace);
  tensor->index_ = index;
  tensor->holder_ = std::move(known);
  tensor->partly_known_ = partly;
  return tensor;
}

TensorRef Tensor::Literal(DType dtype, double value) {
  TensorRef tensor = New(dtype, {});
  tensor->literal_ = true;
  VisitDType(PartOf(dtype), [&]<typename T>(T) {
    if (IsComplex(dtype)) tensor->mutable_data<T>()[1] = T{};
    *tensor->mutable_data<T>() =
        IsInexact(dtype) ? static_cast<T>(value) : static_cast<T>(WrappedBits(value));
  });
  return tensor;
}

TensorRef Tensor::Literal(DType dtype, const Shape& shape, DimSpan values) {
  TensorRef tensor = New(dtype, shape);
  tensor->literal_ = true;
  VisitDType(dtype, [&]<typename T>(T) {
    for (size_t i = 0; i < values.size(); ++i) {
      tensor->mutable_data<T>()[i] = static_cast<T>(values[i]);
    }
  });
  return tensor;
}

TensorRef Tensor::AsLiteral(const Tensor& tensor) {
  TensorRef alias = tensor.Alias();
  alias->literal_ = true;
  return alias;
}

TensorRef Tensor::Alias() const {
  TensorRef alias = Over(spec_, data_, storage_);
  if (!storage_) alias->holder_ = holder_ ? holder_ : Ref<const Tensor>(this);
  return alias;
}

TensorRef Tensor::Alias(const Shape& shape, int64_t offset) const {
  TensorRef alias = Over({dtype(), shape, spec_.element, spec_.length},
                         static_cast<std::byte*>(data_) + offset * SizeOf(dtype()), storage_);
  if (!storage_) alias->holder_ = holder_ ? holder_ : Ref<const Tensor>(this);
  return alias;
}

int64_t Tensor::IntAt(int64_t i) const {
  return VisitDType(dtype(), [&]<typename T>(T) { return static_cast<int64_t>(data<T>()[i]); });
}

double Tensor::FloatAt(int64_t i) const {
  return VisitDType(dtype(), [&]<typename T>(T) { return static_cast<double>(data<T>()[i]); });
}

Dims Tensor::Ints() const {
  Dims values(size_);
  for (int64_t i = 0; i < size_; ++i) values[i] = IntAt(i);
  return values;
}

bool Tensor::Exclusive() const {
  if (!unique()) return false;
  return storage_ ? storage_->writable() && storage_->unique() : block_bytes_ > kHeaderBytes;
}

TensorRef Tensor::Steal() {
  if (!donated_ || !storage_ || !Exclusive()) return nullptr;
  TensorRef thief = Over(spec_, data_, nullptr);
  thief->storage_ = std::move(storage_);
  data_ = nullptr;
  return thief;
}

[[gnu::flatten]] void Tensor::Destroy() const {
  const size_t bytes = block_bytes_;
  this->~Tensor();
  Deallocate(const_cast<Tensor*>(this), bytes);
}

}  // namespace ug
