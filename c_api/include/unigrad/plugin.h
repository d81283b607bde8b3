/* Tracing implementations written in C, and shared objects that register ops and tracers. */

#ifndef UNIGRAD_PLUGIN_H_
#define UNIGRAD_PLUGIN_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Loads the shared object at `path`, for the life of the process, and runs its initialiser. */
UG_Code UG_LoadPlugin(const char* path, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_PLUGIN_H_ */
