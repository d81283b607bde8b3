#include "formats/io/system_error.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"

namespace ug::files {
namespace {

constexpr char kPayload[] = "unigrad/errno";

}  // namespace

Status SystemError(int number, const std::string& context) {
  return WithErrno(absl::ErrnoToStatus(number, context), number);
}

Status WithErrno(Status error, int number) {
  error.SetPayload(kPayload, absl::Cord(absl::StrCat(number)));
  return error;
}

int ErrnoOf(const Status& status) {
  const auto payload = status.GetPayload(kPayload);
  int number = 0;
  // So short a cord is in one piece, and reading it allocates nothing.
  return payload && absl::SimpleAtoi(payload->TryFlat().value_or(""), &number) ? number : 0;
}

}  // namespace ug::files
