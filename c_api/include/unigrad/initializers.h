/* Initial weights. Each function draws a float tensor from a stateless random op with
 * the seed {seed, 0}, so the same arguments always give the same numbers: give each weight a seed
 * of its own. The scope of the context owns the result, or else the caller. */

#ifndef UNIGRAD_INITIALIZERS_H_
#define UNIGRAD_INITIALIZERS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Even between `low` and `high`. */
UG_Tensor* UG_InitUniform(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                          double low, double high, int64_t seed, UG_Status* status);
UG_Tensor* UG_InitNormal(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                         double mean, double stddev, int64_t seed, UG_Status* status);

/* The rest have mean 0, and are for weights of shape [..., inputs, outputs], such as a matrix or a
 * filter. fan_in and fan_out are `inputs` and `outputs` times the product of the leading sizes;
 * both are the length of a vector. The normal ones are not truncated. */

/* Variance 2 / (fan_in + fan_out), which suits Tanh and linear layers. */
UG_Tensor* UG_InitGlorotUniform(UG_Context* ctx, UG_DataType dtype, const int64_t* dims,
                                int32_t rank, int64_t seed, UG_Status* status);
UG_Tensor* UG_InitGlorotNormal(UG_Context* ctx, UG_DataType dtype, const int64_t* dims,
                               int32_t rank, int64_t seed, UG_Status* status);

/* Variance 2 / fan_in, which suits Relu. */
UG_Tensor* UG_InitHeUniform(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                            int64_t seed, UG_Status* status);
UG_Tensor* UG_InitHeNormal(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                           int64_t seed, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_INITIALIZERS_H_ */
