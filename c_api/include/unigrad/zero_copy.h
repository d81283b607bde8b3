/* Sharing elements with other code without copying them. UG_TensorData borrows a tensor's. */

#ifndef UNIGRAD_ZERO_COPY_H_
#define UNIGRAD_ZERO_COPY_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A tensor over the caller's `bytes` bytes, which must be exactly those of the shape, and left
 * unchanged until `destroy(user)` runs. The library never writes to them. Elements that are not
 * aligned for the dtype, or bools other than 0 and 1, are copied, and `destroy` then runs at once.
 * The result is owned as by UG_NewTensor. */
UG_Tensor* UG_AdoptTensor(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                          const void* data, size_t bytes, void* user, void (*destroy)(void*),
                          UG_Status* status);

/* As declared by DLPack 1.x. Its header is needed only to look inside one. */
struct DLManagedTensorVersioned;

/* The tensor's own elements, shared and marked read-only. For a consumer that ignores the mark, as
 * PyTorch does, export a copy from UG_NewTensor. The caller, or whoever it passes the result to,
 * calls its deleter, on any thread. The tensor must be neither traced nor a list. */
struct DLManagedTensorVersioned* UG_TensorToDLPack(UG_Tensor* tensor, UG_Status* status);

/* A tensor over elements in CPU memory, which must be left unchanged until the library calls the
 * deleter of `managed`. It does so exactly once, on failure too. Elements that are not dense,
 * row-major and aligned are copied. The result is owned as by UG_NewTensor. */
UG_Tensor* UG_TensorFromDLPack(UG_Context* ctx, struct DLManagedTensorVersioned* managed,
                               UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_ZERO_COPY_H_ */
