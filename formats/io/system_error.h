// Statuses that carry the errno that they stand for.

#ifndef UNIGRAD_FORMATS_IO_SYSTEM_ERROR_H_
#define UNIGRAD_FORMATS_IO_SYSTEM_ERROR_H_

#include <string>

#include "core/base/status.h"

namespace ug::files {

// `context`, then what errno `number` means, with the code that fits it.
Status SystemError(int number, const std::string& context);
// The same for an error with a code and a message of its own.
Status WithErrno(Status error, int number);
// 0 for any other status.
int ErrnoOf(const Status& status);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_SYSTEM_ERROR_H_
