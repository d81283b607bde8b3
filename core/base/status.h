// Making and propagating absl::Status.

#ifndef UNIGRAD_CORE_BASE_STATUS_H_
#define UNIGRAD_CORE_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/base/dims.h"

namespace ug {

using absl::OkStatus;
using absl::Status;
using absl::StatusOr;

// A piece of a message: whatever StrCat takes, or a type with a ToString overload.
template <typename T>
decltype(auto) MessagePart(const T& part) {
  if constexpr (requires { ToString(part); }) {
    return ToString(part);
  } else {
    return part;
  }
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] std::string Message(const Parts&... parts) {
  return absl::StrCat(MessagePart(parts)...);
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] Status InvalidArgument(const Parts&... parts) {
  return absl::InvalidArgumentError(Message(parts...));
}

}  // namespace ug

#define UG_RETURN_IF_ERROR(...)                                               \
  do {                                                                        \
    if (::ug::Status ug_status = (__VA_ARGS__); !ug_status.ok()) [[unlikely]] \
      return ug_status;                                                       \
  } while (false)

#define UG_JOIN_TOKENS(a, b) a##b
#define UG_JOIN(a, b) UG_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define UG_ASSIGN_OR_RETURN(target, ...)                                                \
  auto UG_JOIN(ug_result, __LINE__) = (__VA_ARGS__);                                    \
  if (!UG_JOIN(ug_result, __LINE__).ok()) return UG_JOIN(ug_result, __LINE__).status(); \
  target = *std::move(UG_JOIN(ug_result, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // UNIGRAD_CORE_BASE_STATUS_H_
