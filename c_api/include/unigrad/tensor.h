/* Tensors: immutable, dense, row-major and counted by reference. Any thread may use one. */

#ifndef UNIGRAD_TENSOR_H_
#define UNIGRAD_TENSOR_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Copies `bytes` bytes, which must be exactly those of the shape. `dims` may be NULL for rank 0.
 * In a tracing context the result is a constant of the graph. The context's scope owns it, or else
 * the caller. */
UG_Tensor* UG_NewTensor(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                        const void* data, size_t bytes, UG_Status* status);

/* A scalar that holds `value`, which a dtype of integers or bools must hold exactly. Owned as by
 * UG_NewTensor. */
UG_Tensor* UG_NewScalar(UG_Context* ctx, UG_DataType dtype, double value, UG_Status* status);

/* 0 for NULL. */
UG_DataType UG_TensorType(const UG_Tensor* tensor);
/* -1 for NULL, or if the rank is unknown. */
int32_t UG_TensorRank(const UG_Tensor* tensor);
/* -1 for NULL, for an axis outside [0, rank), or if the size is unknown. */
int64_t UG_TensorDim(const UG_Tensor* tensor, int32_t axis);
/* Borrows the UG_TensorRank sizes for as long as the tensor lives. NULL unless the rank is above 0.
 */
const int64_t* UG_TensorDims(const UG_Tensor* tensor);
/* The number of elements. -1 for NULL, or if it is unknown. */
int64_t UG_TensorSize(const UG_Tensor* tensor);
/* The bytes that the elements take. 0 for NULL, for a list, or if their number is unknown. */
size_t UG_TensorByteSize(const UG_Tensor* tensor);
/* 1 for a tensor that stands for a value in a trace, and so has no elements to read; else 0. */
int32_t UG_TensorIsTraced(const UG_Tensor* tensor);

/* The bytes that one element takes; 0 for a variant or an unknown dtype. */
size_t UG_DataTypeSize(UG_DataType dtype);
/* "float32" and so on; "invalid" for an unknown dtype. The string is static. */
const char* UG_DataTypeName(UG_DataType dtype);
/* 1 for float16, bfloat16, float32 and float64; else 0. */
int32_t UG_DataTypeIsFloat(UG_DataType dtype);
/* 1 for complex64 and complex128; else 0. */
int32_t UG_DataTypeIsComplex(UG_DataType dtype);
/* The dtype that elements of `dtype` load as, without UG_LOAD_AS_STORED; 0 for an unknown dtype. */
UG_DataType UG_DataTypeWidened(UG_DataType dtype);

/* Copies the elements to `out`, which has room for `bytes` bytes. Too little is an error. */
UG_Code UG_ReadTensor(const UG_Tensor* tensor, void* out, size_t bytes, UG_Status* status);

/* The one element of a tensor of any real dtype. NaN on failure. */
double UG_ReadScalar(const UG_Tensor* tensor, UG_Status* status);

/* Borrows the elements, which must not be changed, for as long as the tensor lives. */
const void* UG_TensorData(const UG_Tensor* tensor, UG_Status* status);

/* The dtype, shape and elements as text, such as "float32[2] [1, 2.5]". Of a large tensor it shows
 * the ends of each axis. The caller deletes the buffer. */
UG_Buffer* UG_TensorToString(const UG_Tensor* tensor, UG_Status* status);

/* Adds a reference that is the caller's to release, and returns `tensor`. */
UG_Tensor* UG_RetainTensor(UG_Tensor* tensor);

/* Adds a reference that belongs to the nearest scope around `ctx`, even past UG_NewUnscoped. Fails
 * if there is none. */
UG_Code UG_AddToScope(UG_Context* ctx, UG_Tensor* tensor, UG_Status* status);

/* Gives up a reference that the caller owns. */
void UG_ReleaseTensor(UG_Tensor* tensor);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_TENSOR_H_ */
