/* Sessions: running parts of a graph, with feeds and fetches by name. */

#ifndef UNIGRAD_SESSION_H_
#define UNIGRAD_SESSION_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A session holds the graph as it is now: it does not see nodes that are added later, and it may
 * outlive the graph. `graph` is a context from UG_NewTracingContext or a child of one. The caller
 * deletes the session; any number of threads may run it at once. */
typedef struct UG_Session UG_Session;
UG_Session* UG_NewSession(const UG_Context* graph, UG_Status* status);
void UG_DeleteSession(UG_Session* session);

/* Sets outputs[j] to the tensor named fetch_names[j], with feeds[i] in place of the tensor named
 * feed_names[i]. Only the nodes that the fetches need run, stateful ones too. Any tensor can be
 * fed, with a value of its dtype and shape, except one that a needed gradient has read as a
 * constant, such as the axes of a sum. A fetch of "^node" runs the node for its effect, and its
 * output is NULL.
 *
 * The run is a function call in `ctx`, which supplies the threads, devices and deadline, and may
 * be a tape or a trace. Its scope owns the outputs, or else the caller. The session keeps the plans
 * of the last 64 lists of names. */
UG_Code UG_RunSession(UG_Context* ctx, UG_Session* session, const char* const* feed_names,
                      UG_Tensor* const* feeds, int32_t num_feeds, const char* const* fetch_names,
                      UG_Tensor** outputs, int32_t num_fetches, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_SESSION_H_ */
