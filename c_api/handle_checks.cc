#include "unigrad/handle_checks.h"

#include "c_api/boundary.h"

namespace ug::c {

extern "C" {

UG_Code UG_EnableHandleChecks(UG_Status* status) {
  return Guard(status, [] {
    ledger::Enable();
    return OkStatus();
  });
}

UG_Code UG_TakeHandleError(UG_Status* status) {
  return Guard(status, [] { return ledger::Enabled() ? ledger::TakeMistake() : OkStatus(); });
}

int64_t UG_NumLiveHandles(void) { return ledger::Enabled() ? ledger::NumLive() : -1; }

UG_Buffer* UG_DescribeLiveHandles(UG_Status* status) {
  return GuardNew<UG_Buffer>(status, []() -> StatusOr<UG_Buffer*> {
    if (ledger::Enabled()) return new UG_Buffer{ledger::DescribeLive()};
    return absl::FailedPreconditionError("UG_DescribeLiveHandles: handle checking is off");
  });
}

}  // extern "C"
}  // namespace ug::c
