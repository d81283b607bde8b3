/* libunigrad_mpi: differentiable collectives over the ranks of MPI_COMM_WORLD. The library is also
 * a plug-in: UG_LoadPlugin registers the ops AllReduce, Broadcast, MpiRank and MpiSize.
 *
 * MPI is started when it is first needed, unless the program has done so, and is then finalised
 * when the process exits with status 0. With any other status it is not, so the launcher ends the
 * job. Collectives use a communicator of their own, on which an error of MPI's is UNAVAILABLE. The
 * error handler of MPI_COMM_WORLD stays the program's.
 *
 * All ranks must run the same collectives in the same order, on the same dtypes and shapes. If they
 * do not, each gets INVALID_ARGUMENT. Any thread may call, one collective runs at a time, and one
 * that has begun cannot be cancelled. */

#ifndef UNIGRAD_MPI_H_
#define UNIGRAD_MPI_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This process's rank, and the number of ranks; or -1. */
int32_t UG_MpiRank(UG_Status* status);
int32_t UG_MpiSize(UG_Status* status);

/* outputs[i] is the "sum" or "mean" of inputs[i] over the ranks. A sum of integers wraps, and a
 * mean is rounded towards zero; for bools they say whether any is true, and whether all are. The
 * tensors of one dtype share messages. A NULL input, such as an absent gradient, gives NULL, and
 * must be NULL on all ranks.
 *
 * Gradients are those of the sum of all ranks' targets, so every rank must ask for them. The
 * context's scope owns the outputs, or else the caller. */
UG_Code UG_MpiAllReduce(UG_Context* ctx, UG_Tensor* const* inputs, int32_t count,
                        const char* reduction, UG_Tensor** outputs, UG_Status* status);

/* outputs[i] is inputs[i] of rank `root`; the other ranks' inputs give only dtypes and shapes, and
 * have a gradient of zeros. Otherwise as UG_MpiAllReduce. */
UG_Code UG_MpiBroadcast(UG_Context* ctx, UG_Tensor* const* inputs, int32_t count, int32_t root,
                        UG_Tensor** outputs, UG_Status* status);

/* The seconds that this rank has spent in collectives, waiting for slower ranks included. */
double UG_MpiSeconds(void);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_MPI_H_ */
