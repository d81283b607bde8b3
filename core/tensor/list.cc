#include "core/tensor/list.h"

#include <algorithm>
#include <array>

namespace ug {
namespace {

constexpr int kDigitBits = 4;
constexpr int64_t kFanOut = 1 << kDigitBits;

}  // namespace

// Holds branches, or at the lowest level tensors.
struct TensorList::Branch final : Object {
  std::array<Ref<Object>, kFanOut> children;
};

Ref<TensorList> TensorList::Edit(Tensor& tensor) {
  if (const TensorRef stolen = tensor.Steal()) {
    return Ref<TensorList>(static_cast<TensorList*>(stolen->mutable_data<ListStorage>()));
  }
  return Of(tensor).Copy();
}

Ref<TensorList> TensorList::Copy() const {
  Ref<TensorList> copy = New<TensorList>(element_dtype_, element_shape_);
  copy->size_ = size_;
  copy->nesting_ = nesting_;
  copy->shift_ = shift_;
  copy->root_ = root_;
  return copy;
}

TensorRef ListStorage::ToTensor(Ref<ListStorage> list, const TensorSpec& spec) {
  ListStorage* data = list.get();
  return Tensor::Over(spec, data, std::move(list));
}

Tensor* TensorList::Get(int64_t i) const {
  Object* node = root_.get();
  for (int shift = shift_; shift >= 0 && node != nullptr; shift -= kDigitBits) {
    node = static_cast<Branch*>(node)->children[i >> shift & (kFanOut - 1)].get();
  }
  return static_cast<Tensor*>(node);
}

int64_t TensorList::NextSet(int64_t i) const {
  while (i < size_) {
    const Object* node = root_.get();
    int shift = shift_ + kDigitBits;  // A node spans 2^shift elements.
    while (node != nullptr && shift > 0) {
      shift -= kDigitBits;
      node = static_cast<const Branch*>(node)->children[i >> shift & (kFanOut - 1)].get();
    }
    if (node != nullptr) return i;
    i = ((i >> shift) + 1) << shift;
  }
  return size_;
}

void TensorList::Set(int64_t i, TensorRef element) {
  if (element && element_dtype_ == DType::kVariant) {
    nesting_ = std::max(nesting_, Of(*element).nesting_ + 1);
  }
  Ref<Object>* link = &root_;
  for (int shift = shift_; shift >= 0; shift -= kDigitBits) {
    if (!*link || !(*link)->unique()) {
      Ref<Branch> copy = New<Branch>();
      if (*link) copy->children = static_cast<Branch&>(**link).children;
      *link = std::move(copy);
    }
    link = &static_cast<Branch&>(**link).children[i >> shift & (kFanOut - 1)];
  }
  *link = std::move(element);
}

void TensorList::Resize(int64_t size) {
  for (int64_t i = NextSet(size); i < size_; i = NextSet(i + 1)) Set(i, nullptr);
  for (; size > kFanOut << shift_; shift_ += kDigitBits) {
    Ref<Branch> taller = New<Branch>();
    taller->children[0] = std::move(root_);
    root_ = std::move(taller);
  }
  size_ = size;
}

void TensorList::Push(TensorRef element) {
  Resize(size_ + 1);
  Set(size_ - 1, std::move(element));
}

void TensorList::Pop() {
  Set(size_ - 1, nullptr);
  --size_;
}

}  // namespace ug
