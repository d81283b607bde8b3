/* The processes that train together: the ranks of an MPI job, or this process alone if no MPI
 * launcher started it. */

#ifndef UNIGRAD_EXAMPLES_CLUSTER_CLUSTER_H_
#define UNIGRAD_EXAMPLES_CLUSTER_CLUSTER_H_

#include <unigrad/unigrad.h>

typedef struct {
  int32_t rank, size;
} Cluster;

Cluster join_cluster(UG_Status* status);

/* This rank's part of a vector. Parts differ in length by one at most, and may be empty. */
UG_Tensor* own_part(UG_Context* ctx, Cluster cluster, UG_Tensor* vector, UG_Status* status);

/* Each replaces the tensors, with their sums over the ranks or with those of rank 0. */
void sum_over_ranks(UG_Context* ctx, Cluster cluster, UG_Tensor** tensors, int32_t count,
                    UG_Status* status);
void copy_from_first_rank(UG_Context* ctx, Cluster cluster, UG_Tensor** tensors, int32_t count,
                          UG_Status* status);

/* The seconds spent in those two so far. */
double seconds_communicating(void);

#endif /* UNIGRAD_EXAMPLES_CLUSTER_CLUSTER_H_ */
