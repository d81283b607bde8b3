/* Derivatives of functions, as functions. They compose, and a tape differentiates through them.
 *
 * `arguments` holds the positions of one or more distinct inputs to differentiate by, which must be
 * floats in each call. Where an output does not depend on an argument the derivative is
 * zeros; an output that is NULL or not a float has NULL.
 *
 * The caller deletes each result, which keeps its own reference to `function` and is traced if that
 * is. Any thread may make or call one. */

#ifndef UNIGRAD_TRANSFORMS_H_
#define UNIGRAD_TRANSFORMS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* inputs -> for each argument, the gradient of the sum of the first output. */
UG_Function* UG_NewGradientFunction(UG_Function* function, const int32_t* arguments, int32_t count,
                                    UG_Status* status);

/* inputs -> all outputs of `function`, then those gradients. */
UG_Function* UG_NewValueAndGradient(UG_Function* function, const int32_t* arguments, int32_t count,
                                    UG_Status* status);

/* The Jacobian-vector product: inputs, then a tangent like each argument -> all outputs of
 * `function`, then a tangent like each. It differentiates the backward pass, so a custom gradient
 * must itself be differentiable in its upstream gradient. */
UG_Function* UG_NewJvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status);

/* inputs -> at position i * count + j, the derivative of output i by argument j, whose shape is the
 * output's followed by the argument's. It costs one backward pass for each element of the outputs,
 * in a loop. The Jacobian of a gradient function is the Hessian. */
UG_Function* UG_NewJacobian(UG_Function* function, const int32_t* arguments, int32_t count,
                            UG_Status* status);

/* The Hessian-vector product: inputs, then a vector like each argument -> for each argument, its
 * part of the Hessian of the sum of the first output times the vectors. */
UG_Function* UG_NewHvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_TRANSFORMS_H_ */
