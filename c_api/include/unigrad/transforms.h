/* Derivatives and batches of functions, as functions. They compose, and a tape differentiates
 * through them.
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
 * `function`, then a tangent like each. This is forward mode, which keeps no tape. It transposes a
 * custom gradient, which must therefore be made of ops and be linear in its upstream gradient. */
UG_Function* UG_NewJvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status);

/* inputs -> at position i * count + j, the derivative of output i by argument j, whose shape is the
 * output's followed by the argument's. It has the argument's dtype, unless the output is complex;
 * the two cannot both be. The function runs once, under a tape. Then comes one batch of passes: a
 * backward one for each element of the outputs or, if that takes fewer, a forward one for each
 * element of the arguments. */
UG_Function* UG_NewJacobian(UG_Function* function, const int32_t* arguments, int32_t count,
                            UG_Status* status);

/* The same in forward mode, with no tape, and in the output's dtype. That of a gradient function is
 * the Hessian. */
UG_Function* UG_NewJacobianForward(UG_Function* function, const int32_t* arguments, int32_t count,
                                   UG_Status* status);

/* The same in reverse mode. */
UG_Function* UG_NewJacobianReverse(UG_Function* function, const int32_t* arguments, int32_t count,
                                   UG_Status* status);

/* The Hessian-vector product: inputs, then a vector like each argument -> for each argument, its
 * part of the Hessian of the sum of the first output times the vectors. */
UG_Function* UG_NewHvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status);

/* `function` for many examples at once. The inputs at `arguments`, of any dtype but variant, have
 * an example at each index of their first axis, and so have all outputs. The other inputs serve
 * every example. The model runs once, as in a trace: a tensor that differs by example has no
 * elements. */
UG_Function* UG_NewVmap(UG_Function* function, const int32_t* arguments, int32_t count,
                        UG_Status* status);

/* Sets `outputs` to tensors equal to the `count` floats of `solution`, at which `residual` returns
 * zeros, as many as there are unknowns. Their derivatives, by the outer tensors that `residual`
 * uses, follow from that equation and not from how the solution was found.
 *
 * A derivative solves a linear system with the Jacobian J of `residual`, which it factorises;
 * unless there is a linear solver, which maps (solution..., b like the residuals...) to the x with
 * Jx = b, with ops that are linear in b. Both functions are traced once, during this call. The
 * context's scope owns the outputs, or else the caller. */
UG_Code UG_ImplicitRoot(UG_Context* ctx, UG_Function* residual, UG_Function* linear_solver_or_null,
                        UG_Tensor* const* solution, int32_t count, UG_Tensor** outputs,
                        UG_Status* status);

/* Repeats x = step(x) from the `count` floats of `initial`, until no element moves by more than
 * `tolerance` times the largest, or than `tolerance` itself. A tolerance of 0 stands for about a
 * hundred rounding errors. The outputs are NaN if that takes more than `max_steps`.
 *
 * Their derivatives, by the outer tensors that `step` uses, are fixed points of its derivatives,
 * found within the same limits. They keep no history of the steps. `step` is traced once, during
 * this call. The context's scope owns the outputs, or else the caller. */
UG_Code UG_FixedPoint(UG_Context* ctx, UG_Function* step, UG_Tensor* const* initial, int32_t count,
                      UG_Tensor** outputs, double tolerance, int64_t max_steps, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_TRANSFORMS_H_ */
