#include "c_api/ownership.h"

#include <new>

namespace ug::c {

void* Lease::Record(void* object, const char* kind, bool as_token) noexcept {
  try {
    handles_.push_back(object);
  } catch (const std::bad_alloc&) {
    return object;
  }
  if (!as_token) {
    ledger::HoldAddress(object, kind, holder_);
    return object;
  }
  void* const token = ledger::HoldToken(object, kind, holder_);
  handles_.back() = token;
  return token;
}

}  // namespace ug::c
