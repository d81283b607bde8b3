/* Run metadata: how graphs were split between devices, and where and for how long each node ran. */

#ifndef UNIGRAD_METADATA_H_
#define UNIGRAD_METADATA_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A record that starts empty and only grows. The caller deletes it; a context keeps a reference of
 * its own. Any thread may use it, during a run too. */
typedef struct UG_RunMetadata UG_RunMetadata;
UG_RunMetadata* UG_NewRunMetadata(UG_Status* status);
void UG_DeleteRunMetadata(UG_RunMetadata* metadata);

/* A context that adds all that runs in it to `metadata`, in place of any that `parent` adds to. So
 * that each node can be timed, graphs run op by op. `parent` is as for UG_WithCancellation. */
UG_Context* UG_WithRunMetadata(UG_Context* parent, UG_RunMetadata* metadata, UG_Status* status);

/* The metadata owns the strings below. */

/* A session's run or a traced call has one partition graph for each device that it uses. One that
 * runs again is not listed again. */
int32_t UG_MetadataNumPartitions(const UG_RunMetadata* metadata);
const char* UG_MetadataPartitionDevice(const UG_RunMetadata* metadata, int32_t index);
/* Not counting the nodes in its loops' bodies and its branches. */
int32_t UG_MetadataPartitionNumNodes(const UG_RunMetadata* metadata, int32_t index);
/* As UG_DescribeGraph shows a graph. The caller deletes the buffer. */
UG_Buffer* UG_DescribePartition(const UG_RunMetadata* metadata, int32_t index, UG_Status* status);

/* The nodes that have run, in the order in which they first finished. Executions with the same
 * name, op type and device make one entry; an op with no name goes by its type. */
int32_t UG_MetadataNumNodes(const UG_RunMetadata* metadata);
const char* UG_MetadataNodeName(const UG_RunMetadata* metadata, int32_t index);
const char* UG_MetadataNodeOpType(const UG_RunMetadata* metadata, int32_t index);
const char* UG_MetadataNodeDevice(const UG_RunMetadata* metadata, int32_t index);
int64_t UG_MetadataNodeExecutions(const UG_RunMetadata* metadata, int32_t index);
/* Of all its executions. The time of a loop, branch or composite includes the ops inside it. */
double UG_MetadataNodeSeconds(const UG_RunMetadata* metadata, int32_t index);

/* A timeline as JSON, for chrome://tracing or Perfetto. It has each node's first 1,000 executions,
 * and at most 200,000 in all. The caller deletes the buffer. */
UG_Buffer* UG_MetadataChromeTrace(const UG_RunMetadata* metadata, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_METADATA_H_ */
