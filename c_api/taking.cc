#include "c_api/taking.h"

#include <algorithm>

#include "unigrad/tensor.h"

namespace ug::c {

bool Taking::valid() const {
  if (num_taken_ < 0 || (num_taken_ > 0 && (taken_ == nullptr || inputs_ == nullptr))) return false;
  for (int32_t k = 0; k < num_taken_; ++k) {
    if (taken_[k] < (k == 0 ? 0 : taken_[k - 1] + 1) || taken_[k] >= num_inputs_) return false;
  }
  return true;
}

Taking::~Taking() {
  if (!valid()) return;
  for (int32_t k = 0; k < num_taken_; ++k) UG_ReleaseTensor(inputs_[taken_[k]]);
}

Status Taking::Offer(const char* function, Inputs arguments, Donation& donation) const {
  if (num_taken_ == 0) return OkStatus();
  UG_RETURN_IF_ERROR(CheckArray(function, "taken", taken_, num_taken_));
  if (!valid()) {
    return InvalidArgument(function, ": taken is ", Dims(taken_, taken_ + num_taken_),
                           ", but must ascend within [0, ", num_inputs_, ")");
  }
  // One reference may stand at several positions, and the call then reads it more than once.
  TensorPointers sorted(arguments.begin(), arguments.end());
  std::ranges::sort(sorted);
  for (int32_t k = 0; k < num_taken_; ++k) {
    Tensor* const tensor = arguments[taken_[k]];
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), tensor);
    if (last - first == 1) donation.Offer(tensor);
  }
  return OkStatus();
}

}  // namespace ug::c
