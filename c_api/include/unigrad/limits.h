/* What the library refuses, so that no input can exhaust the process. */

#ifndef UNIGRAD_LIMITS_H_
#define UNIGRAD_LIMITS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most bytes that the library's buffers may take in this process, or 0, the default, for no
 * limit. What would pass it fails with RESOURCE_EXHAUSTED. Any thread. */
UG_Code UG_SetMemoryLimit(size_t bytes, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_LIMITS_H_ */
