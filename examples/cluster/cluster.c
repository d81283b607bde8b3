#include "cluster.h"

#include <stdlib.h>

/* Open MPI's launcher sets the first, and others one of the rest. */
static int is_launched(void) {
  return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE") || getenv("PMIX_RANK");
}

UG_Tensor* own_part(UG_Context* ctx, Cluster cluster, UG_Tensor* vector, UG_Status* status) {
  const int64_t length = UG_TensorDim(vector, 0);
  const int64_t begin = length * cluster.rank / cluster.size;
  const int64_t size = length * (cluster.rank + 1) / cluster.size - begin;
  return UG_Slice(ctx, vector, &begin, 1, &size, 1, status);
}

#ifdef WITH_MPI

#include <unigrad/mpi.h>

Cluster join_cluster(UG_Status* status) {
  Cluster cluster = {0, 1};
  if (is_launched()) {
    cluster.rank = UG_MpiRank(status);
    cluster.size = UG_MpiSize(status);
  }
  return cluster;
}

static void exchange(UG_Context* ctx, int sum, UG_Tensor** tensors, int32_t count, UG_Status* s) {
  UG_Tensor* own[count];
  for (int32_t i = 0; i < count; ++i) own[i] = tensors[i];
  if (sum) UG_MpiAllReduce(ctx, own, count, "sum", tensors, s);
  if (!sum) UG_MpiBroadcast(ctx, own, count, 0, tensors, s);
}

double seconds_communicating(void) { return UG_MpiSeconds(); }

#else

Cluster join_cluster(UG_Status* status) {
  const Cluster alone = {0, 1};
  if (is_launched()) UG_SetStatus(status, UG_UNIMPLEMENTED, "this program was built without MPI");
  return alone;
}

/* A process that is alone never gets here. */
static void exchange(UG_Context* ctx, int sum, UG_Tensor** tensors, int32_t count, UG_Status* s) {}

double seconds_communicating(void) { return 0; }

#endif

void sum_over_ranks(UG_Context* ctx, Cluster cluster, UG_Tensor** tensors, int32_t count,
                    UG_Status* status) {
  if (cluster.size > 1) exchange(ctx, 1, tensors, count, status);
}

void copy_from_first_rank(UG_Context* ctx, Cluster cluster, UG_Tensor** tensors, int32_t count,
                          UG_Status* status) {
  if (cluster.size > 1) exchange(ctx, 0, tensors, count, status);
}
