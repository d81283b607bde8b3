/* The devices of a PJRT plug-in, such as XLA's for a GPU. Functions of the "mlir" tracing
 * implementation run on them, and leave their results there. So does any op, and any other traced
 * function, that UG_WithDevice places on one or that has an input on one. docs/gpu.md has the rest.
 */

#ifndef UNIGRAD_DEVICES_H_
#define UNIGRAD_DEVICES_H_

#include "unigrad/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The plug-in's shared library, which is loaded when it is first needed and stays for the life of
 * the process. Without this option the environment variable UNIGRAD_PJRT_PLUGIN names it. */
UG_Code UG_SetPjrtPlugin(UG_ContextOptions* options, const char* path, UG_Status* status);

/* A folder in which the plug-in's compiled programs are kept for later processes, or "" for none.
 * It is made if it is missing. Its entries are machine code, so only those whom you trust may be
 * able to write there. Without this option UNIGRAD_PROGRAM_CACHE names it. */
UG_Code UG_SetProgramCache(UG_ContextOptions* options, const char* folder, UG_Status* status);

/* If nonzero, a GPU may round the operands of float32 products and convolutions to the 11 digits of
 * TensorFloat-32, which is faster. Off by default, and always off in the gradient checker. */
UG_Code UG_SetTensorFloat32(UG_ContextOptions* options, int32_t enabled, UG_Status* status);

/* A line for each device of the context: its name, a tab, and what it is. The host's come first,
 * and then those of the plug-in, if one is named: "/gpu:0" and up for a GPU's, and "/xla:0" and up
 * for any other's. "/xla:0" names the first in either case. The caller deletes the buffer. */
UG_Buffer* UG_ListDevices(const UG_Context* ctx, UG_Status* status);

/* The name of the device that holds the elements: "/cpu:0" for host memory. NULL for NULL or a
 * traced tensor. The string is static. */
const char* UG_TensorDevice(const UG_Tensor* tensor);

/* The bytes of tensors that the process has copied to plug-ins' devices, and from them. Any thread.
 */
int64_t UG_BytesToDevices(void);
int64_t UG_BytesFromDevices(void);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_DEVICES_H_ */
