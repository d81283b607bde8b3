// The inputs that a call takes from its caller.

#ifndef UNIGRAD_C_API_TAKING_H_
#define UNIGRAD_C_API_TAKING_H_

#include "c_api/boundary.h"
#include "core/tensor/donation.h"

namespace ug::c {

// Lives for the whole of an entry point, and releases the caller's references at its end whatever
// came of it. If the positions are not valid it takes nothing.
class Taking {
 public:
  Taking(UG_Tensor* const* inputs, int32_t num_inputs, const int32_t* taken, int32_t num_taken)
      : inputs_(inputs), num_inputs_(num_inputs), taken_(taken), num_taken_(num_taken) {}
  Taking(const Taking&) = delete;
  Taking& operator=(const Taking&) = delete;
  ~Taking();

  // Checks the positions, and offers those of `arguments`, which are the inputs, that only the
  // caller holds.
  Status Offer(const char* function, Inputs arguments, Donation& donation) const;

 private:
  bool valid() const;

  UG_Tensor* const* const inputs_;
  const int32_t num_inputs_;
  const int32_t* const taken_;
  const int32_t num_taken_;
};

}  // namespace ug::c

#endif  // UNIGRAD_C_API_TAKING_H_
