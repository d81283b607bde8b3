/* What the library refuses, so that no input can exhaust the process. Any thread may call these.
 * docs/embedding.md has the values, and the error past each. */

#ifndef UNIGRAD_LIMITS_H_
#define UNIGRAD_LIMITS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t UG_Limit;
enum {
  UG_LIMIT_RANK = 1,
  UG_LIMIT_ELEMENTS = 2,       /* Of one tensor. */
  UG_LIMIT_MEMORY = 3,         /* What UG_SetMemoryLimit has set; 0 for none. */
  UG_LIMIT_GRAPH_NODES = 4,    /* With those of its loops, branches and inlined calls. */
  UG_LIMIT_GRAPH_BYTES = 5,    /* Of a GraphDef, and of its constants once they are expanded. */
  UG_LIMIT_HEADER_BYTES = 6,   /* Of the header of a safetensors file. */
  UG_LIMIT_PIPE_BYTES = 7,     /* Of any file that is read from a pipe. */
  UG_LIMIT_NESTING = 8,        /* Of loops and branches in a graph, and of lists. */
  UG_LIMIT_CALL_DEPTH = 9,     /* Functions, callbacks or traces inside one another. */
  UG_LIMIT_CONTEXT_DEPTH = 10, /* Scopes, tapes and other contexts on top of one another. */
  UG_LIMIT_THREADS = 11,       /* Of one eager context. */
  UG_LIMIT_DEVICES = 12,
  UG_LIMIT_OUTPUTS = 13, /* That an attribute, such as Unpack's num, may ask for. */
  UG_LIMIT_LIST_LENGTH = 14
};

/* The largest value that is accepted; -1 for an unknown limit. A later release may raise one. */
int64_t UG_GetLimit(UG_Limit limit);

/* The most bytes that UG_MemoryInUse may come to, or 0, the default, for no limit. What would pass
 * it fails with RESOURCE_EXHAUSTED. Under a limit all threads share one set of free lists, which
 * slows small ops. */
UG_Code UG_SetMemoryLimit(size_t bytes, UG_Status* status);

/* The bytes that the library's allocator has handed out in this process and not got back: tensors,
 * lists, tapes, and the working memory of ops and plans. It leaves out the text and tables that
 * describe graphs, and memory that the caller lends. */
size_t UG_MemoryInUse(void);

/* For testing a program's handling of RESOURCE_EXHAUSTED. Of the allocator's next allocations, on
 * any thread, `skip` succeed and then `count` fail. This replaces an earlier request, so a count of
 * 0 cancels one. */
UG_Code UG_FailAllocations(int64_t skip, int64_t count, UG_Status* status);

/* How many allocations the allocator has refused in this process, for any reason. */
int64_t UG_NumFailedAllocations(void);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_LIMITS_H_ */
