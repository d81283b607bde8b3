// Lets one op update in place the operands that their holder has no more use for.

#ifndef UNIGRAD_CORE_TENSOR_DONATION_H_
#define UNIGRAD_CORE_TENSOR_DONATION_H_

#include "core/tensor/tensor.h"

namespace ug {

// The tensors stay donated for as long as this lives, and must outlive it.
class Donation {
 public:
  Donation() = default;
  Donation(const Donation&) = delete;
  Donation& operator=(const Donation&) = delete;
  ~Donation() {
    for (Tensor* tensor : tensors_) {
      // An op that shares a tensor with another thread has cleared the mark first.
      if (tensor->donated()) tensor->set_donated(false);
    }
  }

  // `tensor` is null or is just one of the op's operands. It is donated unless it is shared.
  void Offer(Tensor* tensor) {
    if (tensor == nullptr || !tensor->unique()) return;
    tensors_.push_back(tensor);
    tensor->set_donated(true);
  }

 private:
  TensorPointers tensors_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_DONATION_H_
