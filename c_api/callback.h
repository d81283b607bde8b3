// Calling into a user's C code.

#ifndef UNIGRAD_C_API_CALLBACK_H_
#define UNIGRAD_C_API_CALLBACK_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "c_api/handles.h"
#include "unigrad/function.h"

namespace ug::c {

// Runs a user's code, in the floating-point mode that the user called the library in. A thread that
// exits in there sleeps for good instead, since unwinding it through the boundary would abort the
// process. Python ends its daemon threads that way.
void CallOut(absl::FunctionRef<void()> code);

// A callback's `user` pointer, destroyed when this is. Construct it first in an entry point,
// outside the guard, so that every failure runs the destructor too; Share it to keep it.
class UserPointer {
 public:
  UserPointer(void* user, void (*destroy)(void*)) noexcept : user_(user), destroy_(destroy) {}
  UserPointer(UserPointer&& other) noexcept
      : user_(other.user_), destroy_(std::exchange(other.destroy_, nullptr)) {}
  ~UserPointer() {
    if (destroy_ != nullptr) CallOut([this] { destroy_(user_); });
  }

  void* get() const { return user_; }

 private:
  void* user_;
  void (*destroy_)(void*);
};

// Handles of `tensors` that last as long as the lease.
std::vector<UG_Tensor*> Lend(Lease& lease, const Outputs& tensors);

// Hands `callback` a fresh scope over `context`, a status, and `num_outputs` NULL outputs. Appends
// those outputs to `outputs` before the scope closes.
Status RunInScope(Context& context, int num_outputs, Outputs& outputs,
                  absl::FunctionRef<void(UG_Context*, UG_Tensor**, UG_Status*)> callback);

Status RunModel(UG_Model model, void* user, Context& context, Inputs inputs, int num_outputs,
                Outputs& outputs);

}  // namespace ug::c

#endif  // UNIGRAD_C_API_CALLBACK_H_
