// The contents of a variant tensor: a list of tensors whose versions share structure.

#ifndef UNIGRAD_CORE_TENSOR_LIST_H_
#define UNIGRAD_CORE_TENSOR_LIST_H_

#include "core/tensor/tensor.h"

namespace ug {

class TensorList;

// What a concrete variant tensor points to. A runtime may derive a form of its own, whose elements
// become tensors only if something else reads them.
class ListStorage : public Storage {
 public:
  // Lasts as long as this does. Any thread may call it.
  virtual const TensorList& Read() const = 0;

  // `spec` must cover the list.
  static TensorRef ToTensor(Ref<ListStorage> list, const TensorSpec& spec);

 protected:
  using Storage::Storage;
};

// A radix tree. A change copies the path to one leaf, and nothing where the path is unshared, so
// push, pop and set stay cheap whoever holds an older version.
class TensorList final : public ListStorage {
 public:
  TensorList(DType element_dtype, Shape element_shape)
      : ListStorage(true),
        element_dtype_(element_dtype),
        element_shape_(std::move(element_shape)) {}

  // The list in a concrete variant tensor.
  static const TensorList& Of(const Tensor& tensor) { return tensor.data<ListStorage>()->Read(); }
  // A version of it to change: the list itself, if the tensor was donated.
  static Ref<TensorList> Edit(Tensor& tensor);

  // Another version, which shares the structure.
  Ref<TensorList> Copy() const;

  const TensorList& Read() const override { return *this; }
  DType element_dtype() const { return element_dtype_; }
  // What was declared of every element's shape.
  const Shape& element_shape() const { return element_shape_; }
  int64_t size() const { return size_; }
  // How deep lists go in it, or once did: 1 for a list of dense tensors.
  int nesting() const { return nesting_; }

  // Null for an element that was never set, which stands for zeros.
  Tensor* Get(int64_t i) const;
  // The first element from `i` on that is set, or else the size. It skips a run of unset ones
  // whole.
  int64_t NextSet(int64_t i) const;
  void Set(int64_t i, TensorRef element);
  // Drops elements, or adds unset ones.
  void Resize(int64_t size);
  void Push(TensorRef element);
  void Pop();

 private:
  struct Branch;

  const DType element_dtype_;
  const Shape element_shape_;
  int64_t size_ = 0;
  int nesting_ = 1;
  int shift_ = 0;  // The bits of an index below the root's digit.
  Ref<Object> root_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_LIST_H_
