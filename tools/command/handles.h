// The C API's handles and statuses, as the command uses them. It has one sticky status throughout.

#ifndef UNIGRAD_TOOLS_COMMAND_HANDLES_H_
#define UNIGRAD_TOOLS_COMMAND_HANDLES_H_

#include <memory>
#include <string>

#include "unigrad/status.h"

namespace ug::command {

template <typename Handle>
using Held = std::unique_ptr<Handle, void (*)(Handle*)>;

inline bool Ok(const UG_Status* status) { return UG_GetCode(status) == UG_OK; }

inline void Fail(UG_Status* status, const std::string& message) {
  UG_SetStatus(status, UG_INVALID_ARGUMENT, message.c_str());
}

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_HANDLES_H_
