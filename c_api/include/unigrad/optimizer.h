/* Optimizers, with the formulas and defaults of PyTorch. An optimizer holds only hyperparameters:
 * its state goes in and out as tensors and its update is made of ops, so a whole training step can
 * be one function. */

#ifndef UNIGRAD_OPTIMIZER_H_
#define UNIGRAD_OPTIMIZER_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The caller deletes an optimizer. Any number of threads may use one while none is changing it. A
 * function or graph that applies it reads its hyperparameters in each run, on any thread, so a
 * setter needs no new trace. An export holds the values that they have then. */
typedef struct UG_Optimizer UG_Optimizer;

/* Gradient descent, at first with no momentum and no weight decay. */
UG_Optimizer* UG_NewSgd(double learning_rate, UG_Status* status);
/* Adam, at first with betas 0.9 and 0.999, epsilon 1e-8 and no weight decay. */
UG_Optimizer* UG_NewAdam(double learning_rate, UG_Status* status);
/* Adam whose weight decay, at first 0.01, shrinks the parameters and bypasses the moments. */
UG_Optimizer* UG_NewAdamW(double learning_rate, UG_Status* status);
void UG_DeleteOptimizer(UG_Optimizer* optimizer);

/* For any optimizer. Each value must be finite and not negative. SGD and Adam add `decay` times a
 * parameter to its gradient; AdamW multiplies the parameter by 1 - learning_rate * decay. */
UG_Code UG_SetLearningRate(UG_Optimizer* optimizer, double learning_rate, UG_Status* status);
UG_Code UG_SetWeightDecay(UG_Optimizer* optimizer, double decay, UG_Status* status);

/* For SGD: velocity = momentum * velocity + gradient. The step follows the velocity, or if
 * `nesterov` is nonzero, gradient + momentum * velocity. With a momentum of 0 there is no state,
 * so a step that was traced then fails with FAILED_PRECONDITION while there is a momentum. */
UG_Code UG_SetMomentum(UG_Optimizer* optimizer, double momentum, int32_t nesterov,
                       UG_Status* status);

/* For Adam and AdamW. The betas are in [0, 1), and epsilon is finite and not negative. */
UG_Code UG_SetAdamBetas(UG_Optimizer* optimizer, double beta1, double beta2, UG_Status* status);
UG_Code UG_SetAdamEpsilon(UG_Optimizer* optimizer, double epsilon, UG_Status* status);

/* How many tensors the state for `num_parameters` parameters has; -1 for NULL or a bad count.
 *   SGD              none
 *   with momentum    a velocity for each parameter
 *   Adam, AdamW      an int64 scalar that counts the steps, then two moments for each parameter */
int32_t UG_OptimizerStateSize(const UG_Optimizer* optimizer, int32_t num_parameters);

/* Sets `state` to the state before the first step, which is zeros. `state_size` must be
 * UG_OptimizerStateSize. The context's scope owns the tensors, or else the caller. */
UG_Code UG_InitOptimizerState(UG_Context* ctx, const UG_Optimizer* optimizer,
                              UG_Tensor* const* parameters, int32_t num_parameters,
                              UG_Tensor** state, int32_t state_size, UG_Status* status);

/* Takes one step. Parameters are floats, and a gradient has its parameter's dtype and
 * shape or is NULL, for zeros. `learning_rate_or_null` is a float scalar that replaces the
 * optimizer's own: a schedule that is made of ops, or one to differentiate by.
 *
 * The context's scope owns `new_parameters` and `new_state`, or else the caller. */
UG_Code UG_ApplyGradients(UG_Context* ctx, const UG_Optimizer* optimizer,
                          UG_Tensor* learning_rate_or_null, UG_Tensor* const* parameters,
                          UG_Tensor* const* gradients, int32_t num_parameters,
                          UG_Tensor* const* state, int32_t state_size, UG_Tensor** new_parameters,
                          UG_Tensor** new_state, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_OPTIMIZER_H_ */
