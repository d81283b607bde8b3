// Moves the elements of concrete tensors between ranks.

#ifndef UNIGRAD_EXTENSIONS_MPI_COLLECTIVES_H_
#define UNIGRAD_EXTENSIONS_MPI_COLLECTIVES_H_

#include <cstdint>
#include <span>

#include "unigrad/types.h"

namespace ug::mpi {

using Tensors = std::span<UG_Tensor* const>;

// Each sets an output for each input, in `scope`, and may throw an Error.
void AllReduce(UG_Context* scope, Tensors inputs, bool mean, UG_Tensor** outputs,
               UG_Status* status);
void Broadcast(UG_Context* scope, Tensors inputs, int64_t root, UG_Tensor** outputs,
               UG_Status* status);

// The time spent in those two.
double SecondsInCollectives();

}  // namespace ug::mpi

#endif  // UNIGRAD_EXTENSIONS_MPI_COLLECTIVES_H_
