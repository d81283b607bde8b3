/* Functions as ONNX, for ONNX Runtime and other readers. model.h opens ONNX files. */

#ifndef UNIGRAD_ONNX_H_
#define UNIGRAD_ONNX_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The function as the bytes of an ONNX file that ONNX Runtime runs on a CPU. The caller deletes the
 * buffer. Any thread.
 *
 * Only the dtypes and shapes of `inputs` count. They may be tensors of any trace, whose unknown
 * sizes stay open, but their ranks must be known. For a function that was traced by hand or
 * extracted, none stands for its parameters.
 *
 * Input i is "input_i", unless its parameter has a name. Output i is "output_i"; a NULL output is
 * left out. Outer tensors that the function uses become initializers.
 *
 * The gradients that the function takes are ordinary ops in the file. ONNX has no place for a
 * custom gradient or a stopped one, so a gradient that is taken of the file is that of its values.
 * What cannot be written is UNIMPLEMENTED, and one message names all such ops. */
UG_Buffer* UG_ExportOnnx(UG_Function* function, UG_Tensor* const* inputs, int32_t num_inputs,
                         UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_ONNX_H_ */
