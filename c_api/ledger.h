// Who holds each handle, while handles are being checked. Until then nothing here is reached.
//
// A dead handle must never equal a live one. So a tensor or function, whose memory the core frees
// and reuses, goes out as a token: an odd number that is used once. Any other handle is the address
// of a struct of the C API, whose memory is kept for a while after it is deleted.
//
// An address that the ledger does not know passes every check. That covers handles made before
// checking began, and those that there was no memory to record.

#ifndef UNIGRAD_C_API_LEDGER_H_
#define UNIGRAD_C_API_LEDGER_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "core/base/status.h"

namespace ug::c::ledger {

[[gnu::visibility("hidden")]] extern std::atomic<bool> enabled;

inline bool Enabled() { return __builtin_expect(enabled.load(std::memory_order_relaxed), false); }
inline bool IsToken(const void* handle) {
  return __builtin_expect(reinterpret_cast<uintptr_t>(handle) % 2 == 1, false);
}

void Enable();

enum class Holder { kCaller, kScope, kCallback, kNode };

// Each adds one reference of `holder`'s. An object keeps its token for as long as it has any.
void* HoldToken(const void* object, const char* kind, Holder holder) noexcept;
void HoldAddress(const void* address, const char* kind, Holder holder) noexcept;

// Removes a reference that `holder` is known to have.
void Drop(const void* handle, Holder holder) noexcept;
// Removes one of the caller's and returns the object; null, and a mistake, if there is none.
void* Surrender(const char* function, const void* handle) noexcept;
// Frees the memory of a deleted struct, once many others have followed it.
void Bury(void* address, void (*free)(void*)) noexcept;

// Null if the token is dead.
void* ObjectOf(const void* token) noexcept;

// Each notes a mistake if the handle is dead. `name` is the argument's, or null for its kind.
Status Check(const char* function, const char* name, const void* handle);
bool IsLive(const char* function, const void* handle) noexcept;
// For a signal handler, which must not wait for the lock: true if that is taken.
bool MayBeLive(const char* function, const void* handle) noexcept;

// The first mistake since the last call.
Status TakeMistake();

int64_t NumLive() noexcept;
std::string DescribeLive();

}  // namespace ug::c::ledger

#endif  // UNIGRAD_C_API_LEDGER_H_
