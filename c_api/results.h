// The outputs of a call whose caller does not know their number, or of a model that states it late.

#ifndef UNIGRAD_C_API_RESULTS_H_
#define UNIGRAD_C_API_RESULTS_H_

#include "c_api/callback.h"
#include "unigrad/variadic.h"

struct UG_Results {
  ug::Outputs tensors;
  ug::Ref<const ug::Object> note;  // A Box<UserPointer>.

  // For those that a model is lent.
  bool lent = false;
  bool set = false;
  UG_Model backward = nullptr;
  ug::Shared<ug::c::UserPointer> backward_user;
  bool for_tangents = false;  // Whether `backward` is a rule for forward mode instead.
};
UG_TRACK_HANDLES(UG_Results);

namespace ug::c {

// As RunAndGive, for new results.
StatusOr<UG_Results*> RunForResults(const char* function, UG_Context* ctx,
                                    absl::FunctionRef<Status(Context&, UG_Results&)> run);

}  // namespace ug::c

#endif  // UNIGRAD_C_API_RESULTS_H_
