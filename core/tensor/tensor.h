// The immutable value that ops take and return: numbers, a list, or a stand-in inside a trace.

#ifndef UNIGRAD_CORE_TENSOR_TENSOR_H_
#define UNIGRAD_CORE_TENSOR_TENSOR_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/tensor/ref.h"
#include "core/tensor/shape.h"
#include "core/tensor/storage.h"

namespace ug {

class Tensor;
using TensorRef = Ref<Tensor>;

// Inputs are borrowed for the length of a call; outputs are owned.
using Inputs = absl::Span<Tensor* const>;
using Outputs = absl::InlinedVector<TensorRef, 4, PoolAllocator<TensorRef>>;
using TensorPointers = absl::InlinedVector<Tensor*, 8, PoolAllocator<Tensor*>>;

TensorPointers Borrow(absl::Span<const TensorRef> tensors);

// The identity of one trace, which its tensors keep after it has ended.
struct Trace final : Object {
  Trace(std::string trace_name, Ref<const Trace> enclosing)
      : name(std::move(trace_name)), outer(std::move(enclosing)) {}

  // Whether this trace is `inner` or one that `inner` is nested in.
  bool Encloses(const Trace* inner) const;

  const std::string name;
  const Ref<const Trace> outer;
  std::atomic<bool> open = true;
};

// Dense and row-major, over a storage. A small tensor and its elements are one allocation instead.
class Tensor final : public Object {
 public:
  // Uninitialised elements, for the creator to fill in. The shape must be known and within limits.
  static TensorRef New(DType dtype, const Shape& shape);
  // Elements in host memory that `storage` keeps alive, or that outlive the tensor if it is null.
  static TensorRef Over(const TensorSpec& spec, void* data, Ref<const Storage> storage);
  // All the bytes of `buffer`.
  static TensorRef OnDevice(const TensorSpec& spec, Ref<const DeviceBuffer> buffer);
  // Value number `index` of `trace`. `known` is what it will hold, where that is known already;
  // with `partly`, kUnknown stands for the elements that are not.
  static TensorRef Traced(const TensorSpec& spec, Ref<const Trace> trace, int index,
                          TensorRef known, bool partly);

  // A literal is a constant that the library made for itself. No tape can have watched it, so a
  // trace embeds it and does not capture it.
  static TensorRef Literal(DType dtype, double value);
  static TensorRef Literal(DType dtype, const Shape& shape, DimSpan values);
  static TensorRef AsLiteral(const Tensor& tensor);

  // A fresh identity for the same elements, or on the host for those of `shape` from `offset` on.
  TensorRef Alias() const;
  TensorRef Alias(const Shape& shape, int64_t offset = 0) const;
  // The spec without the elements, for a tape whose rule reads only that.
  TensorRef Outline() const { return Over(spec_, nullptr, nullptr); }

  const TensorSpec& spec() const { return spec_; }
  DType dtype() const { return spec_.dtype; }
  const Shape& shape() const { return spec_.shape; }
  const Dims& dims() const { return spec_.shape.dims(); }
  int rank() const { return spec_.shape.rank(); }
  int64_t size() const { return size_; }
  size_t bytes() const { return size_ * SizeOf(dtype()); }
  bool literal() const { return literal_; }

  // Null for a small tensor, a stand-in or an outline.
  const Storage* storage() const { return storage_.get(); }
  // Whether there are elements that the host can read, as all that follows does.
  bool on_host() const { return data_ != nullptr; }
  // The one step by which elements leave a device. The copy lasts as long as the storage.
  StatusOr<TensorRef> OnHost() const;

  template <typename T = std::byte>
  const T* data() const {
    return static_cast<const T*>(data_);
  }
  // Only for whoever is producing the tensor.
  template <typename T = std::byte>
  T* mutable_data() {
    return static_cast<T*>(data_);
  }
  // Points a tensor made by Over, with no storage, at other elements.
  void Rebind(void* data) { data_ = data; }
  // Element `i`, or all of them, of an integer or bool tensor.
  int64_t IntAt(int64_t i) const;
  Dims Ints() const;
  // Element `i` of any real tensor.
  double FloatAt(int64_t i) const;

  // The trace that a stand-in belongs to; null for a concrete tensor.
  const Trace* trace() const { return trace_.get(); }
  int index() const { return index_; }
  // The elements, where all of them are known and on the host: a concrete tensor's are its own.
  const Tensor* value() const {
    if (index_ < 0) return data_ != nullptr ? this : nullptr;
    return partly_known_ ? nullptr : holder_.get();
  }
  // The elements of an integer stand-in of which only some are known, kUnknown for the others.
  const Tensor* partial_value() const { return partly_known_ ? holder_.get() : nullptr; }

  // What tapes know the tensor by; 0 until one has seen it.
  std::atomic<uint64_t>& identity() const { return identity_; }

  // The sole holder of a tensor may donate it for one op, promising not to read it afterwards.
  // The op can then take the buffer and update it in place.
  void set_donated(bool donated) { donated_ = donated; }
  bool donated() const { return donated_; }
  // Whether nothing but the one reference to this tensor can see its elements.
  bool Exclusive() const;
  // If the tensor is donated and exclusive, moves its buffer to a new tensor. Otherwise null.
  TensorRef Steal();

 private:
  static void* operator new(size_t /*bytes*/, void* place) { return place; }
  Tensor(DType dtype, const Shape& shape, int64_t size, uint32_t block_bytes)
      : block_bytes_(block_bytes), spec_{dtype, shape}, size_(size) {}
  ~Tensor() override = default;
  void Destroy() const override;

  const uint32_t block_bytes_;
  TensorSpec spec_;
  const int64_t size_;
  void* data_ = nullptr;
  Ref<const Storage> storage_;
  // The small tensor that this is an alias of, or what is known of a stand-in.
  Ref<const Tensor> holder_;
  Ref<const Trace> trace_;
  mutable std::atomic<uint64_t> identity_ = 0;
  int32_t index_ = -1;
  bool partly_known_ = false;
  bool literal_ = false;
  bool donated_ = false;
};

// Replaces a tensor that is on a device with its copy on the host.
inline Status BringToHost(TensorRef& tensor) {
  if (!tensor || tensor->on_host() || tensor->storage() == nullptr) [[likely]]
    return OkStatus();
  UG_ASSIGN_OR_RETURN(tensor, tensor->OnHost());
  return OkStatus();
}

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_TENSOR_H_
