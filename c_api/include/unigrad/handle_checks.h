/* Handle checking: a mode for tests and debugging, in which a mistake in ownership is an error that
 * names it, and no longer undefined behaviour. It finds
 *
 *   - the use of a handle that was released or deleted, that went with its scope or node, or that
 *     was lent to a callback which has returned;
 *   - a second release or delete;
 *   - the release of a tensor that only a scope owns, or that is only lent.
 *
 * The call then does no work. If it takes a status, that fails with FAILED_PRECONDITION; if not, it
 * gives its neutral value. Any thread may call the functions here. */

#ifndef UNIGRAD_HANDLE_CHECKS_H_
#define UNIGRAD_HANDLE_CHECKS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Turns checking on for the rest of the process. Call it first: handles that exist already stay
 * valid, but are neither checked nor counted. The environment variable UNIGRAD_CHECK_HANDLES=1 does
 * the same when the library is loaded. */
UG_Code UG_EnableHandleChecks(UG_Status* status);

/* Fails with the first mistake that any thread has made since the last call, and forgets it. This
 * is how one learns of a mistake in a call that takes no status, such as UG_ReleaseTensor. */
UG_Code UG_TakeHandleError(UG_Status* status);

/* How many handles are valid now, those that scopes own too. A handle with several references
 * counts once. -1 while checking is off. */
int64_t UG_NumLiveHandles(void);

/* The same for each kind that has any, a line each: "UG_Tensor 3". The buffer does not count
 * itself, and the caller deletes it. FAILED_PRECONDITION while checking is off. */
UG_Buffer* UG_DescribeLiveHandles(UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_HANDLE_CHECKS_H_ */
