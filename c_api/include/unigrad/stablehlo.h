/* Functions as StableHLO, for XLA, IREE and other compilers. This needs no plug-in. */

#ifndef UNIGRAD_STABLEHLO_H_
#define UNIGRAD_STABLEHLO_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The function as the text of an MLIR module, whose @main takes its inputs and returns its outputs
 * other than NULL ones. The caller deletes the buffer. Any thread.
 *
 * Only the dtypes and shapes of `inputs` count, and these must be known in full. For a function
 * that was traced by hand or extracted, none stands for its parameters. Outer tensors that the
 * function uses become constants.
 *
 * An op that the "mlir" runtime leaves to the host is UNIMPLEMENTED, and the message gives the
 * reason. So is the gradient of a loop whose trips neither its condition nor max_trips bounds. A
 * module cannot fail: where a call would, as for an index out of range, every output that is a
 * float is NaN. */
UG_Buffer* UG_ExportStableHlo(UG_Function* function, UG_Tensor* const* inputs, int32_t num_inputs,
                              UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_STABLEHLO_H_ */
