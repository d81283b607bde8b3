/* Contexts. Every op runs in one, which decides what that means: an eager context computes, a
 * tracing context builds a graph, and the others wrap a parent and add one thing to it. They stack.
 *
 * The caller deletes each context that it makes, in any order: a child keeps what it needs of its
 * parent. A wrapper may be shared between threads if its parent may. */

#ifndef UNIGRAD_CONTEXT_H_
#define UNIGRAD_CONTEXT_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Options for an eager context, which copies them. For one thread at a time. */
typedef struct UG_ContextOptions UG_ContextOptions;
UG_ContextOptions* UG_NewContextOptions(UG_Status* status);
void UG_DeleteContextOptions(UG_ContextOptions* options);

/* How many threads one op may use, counting the caller's. With 1 no thread is ever started. The
 * default, 0, is the number of CPUs in the affinity mask, or the CPU quota of the process's cgroup,
 * rounded up, if that is less. Results repeat bit for bit at one count. */
UG_Code UG_SetThreadCount(UG_ContextOptions* options, int32_t count, UG_Status* status);

/* How many devices there are, "/cpu:0" and up. The default is 1. Device 0 is the calling thread;
 * each other one has a thread of its own, which starts when it is first used. */
UG_Code UG_SetDeviceCount(UG_ContextOptions* options, int32_t count, UG_Status* status);

/* If nonzero, the first op whose result holds a NaN or an infinity, forward or backward, fails with
 * INVALID_ARGUMENT and its name. Traced functions then run op by op. Off by default. */
UG_Code UG_SetCheckNumerics(UG_ContextOptions* options, int32_t enabled, UG_Status* status);

/* If zero, a traced function is not compiled: its graph runs op by op, as traced. On by default. */
UG_Code UG_SetOptimization(UG_ContextOptions* options, int32_t enabled, UG_Status* status);

/* A context that runs each op at once. It may be shared between threads. */
UG_Context* UG_NewEagerContext(const UG_ContextOptions* or_null, UG_Status* status);

/* A context that owns the tensors made through it, and through its children up to the next scope.
 * Deleting it releases them at once, and its children then fail. For one thread at a time. */
UG_Context* UG_NewScope(UG_Context* parent, UG_Status* status);

/* A context whose tensors belong to the caller, whatever scope is around it. */
UG_Context* UG_NewUnscoped(UG_Context* parent, UG_Status* status);

/* A context that places its ops, those in loop bodies and called functions too, on `device`:
 * "/cpu:1", TensorFlow's "/device:CPU:1", or a plug-in's "/gpu:0". The innermost placement wins. */
UG_Context* UG_WithDevice(UG_Context* parent, const char* device, UG_Status* status);

/* A context that puts "name/" in front of the names of the nodes traced through it. */
UG_Context* UG_WithNameScope(UG_Context* parent, const char* name, UG_Status* status);

/* A request to stop that any thread, or a signal handler, may make. The caller deletes it; a
 * context keeps a reference of its own. A request stays made. */
typedef struct UG_Cancellation UG_Cancellation;
UG_Cancellation* UG_NewCancellation(UG_Status* status);
void UG_Cancel(UG_Cancellation* cancellation);
void UG_DeleteCancellation(UG_Cancellation* cancellation);

/* Contexts in which ops fail with CANCELLED once UG_Cancel is called, or with DEADLINE_EXCEEDED
 * `seconds` from now. A run or compilation in progress stops at its next op or trip of a loop, or
 * within a long op. So does the trace of a function when it is cancelled; past a deadline that is
 * finished and kept, for the next call. `parent` is an eager context, a scope over one, or another
 * of these: tapes and devices go on top. */
UG_Context* UG_WithCancellation(UG_Context* parent, UG_Cancellation* cancellation,
                                UG_Status* status);
UG_Context* UG_WithDeadline(UG_Context* parent, double seconds, UG_Status* status);

/* A context that calls `poll` wherever a deadline could stop a run, on the thread that runs the
 * ops, once `seconds` have passed since it last succeeded; the clock ticks every few milliseconds.
 * If `poll` fails its status, the run stops with that. This is where an interpreter handles its
 * signals. It is not called again while it runs. `parent` is as for UG_WithCancellation. */
typedef void (*UG_Poll)(void* user, UG_Status* status);
UG_Context* UG_WithPolling(UG_Context* parent, double seconds, UG_Poll poll, void* user,
                           void (*destroy)(void*), UG_Status* status);

/* 1 if the context's ops go into a graph; 0 if they run at once, or for NULL. */
int32_t UG_IsTracing(const UG_Context* ctx);

/* Deletes a context of any kind. A tape drops its records, and a tracing context ends its trace.
 * The scope that a callback is handed is not the callback's to delete. */
void UG_DeleteContext(UG_Context* ctx);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_CONTEXT_H_ */
