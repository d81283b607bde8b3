/* Statuses, buffers and the library's version. */

#ifndef UNIGRAD_STATUS_H_
#define UNIGRAD_STATUS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* "MAJOR.MINOR.PATCH". The string is static. Any thread. */
const char* UG_Version(void);

/* MAJOR * 1000000 + MINOR * 1000 + PATCH: of these headers, and of the library that is loaded. A
 * library serves a program if their MAJORs are equal and its number is not less. Any thread. */
#define UG_VERSION_NUMBER 1000000
int32_t UG_VersionNumber(void);

/* "OK", "INVALID_ARGUMENT" and so on; "UNKNOWN" for a number that is no code. The string is static.
 * Any thread. */
const char* UG_CodeName(UG_Code code);

/* A status that is OK, for the caller to delete and for one thread at a time. NULL if there is no
 * memory for it. */
UG_Status* UG_NewStatus(void);
void UG_DeleteStatus(UG_Status* status);

/* Makes the status OK again. */
void UG_ResetStatus(UG_Status* status);

/* Fails the status with a copy of `message`, as a callback does to report an error. A status that
 * has failed already keeps its first error, and UG_OK changes nothing. A number that is no code
 * becomes UG_UNKNOWN, and a NULL message an empty one. */
void UG_SetStatus(UG_Status* status, UG_Code code, const char* message);

/* UG_OK for NULL. */
UG_Code UG_GetCode(const UG_Status* status);

/* Never NULL, and empty while the status is OK. The status owns the string, until it next changes.
 */
const char* UG_GetMessage(const UG_Status* status);

/* The errno of a failure to read or write a file, such as ENOSPC for a full disk, whose code is
 * also that for no memory. 0 for any other status, and for NULL. */
int32_t UG_GetErrno(const UG_Status* status);

/* A buffer is immutable bytes or text that the library returns, for the caller to delete. Its data
 * lives as long as it does, and is followed by a NUL that its size does not count. For NULL these
 * give "" and 0. Any thread. */
const char* UG_BufferData(const UG_Buffer* buffer);
size_t UG_BufferSize(const UG_Buffer* buffer);
void UG_DeleteBuffer(UG_Buffer* buffer);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_STATUS_H_ */
