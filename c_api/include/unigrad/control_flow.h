/* Loops and branches that work alike eagerly and traced, with gradients of any order.
 *
 * The functions may use outer tensors. In each call the context's scope owns the outputs, or else
 * the caller. */

#ifndef UNIGRAD_CONTROL_FLOW_H_
#define UNIGRAD_CONTROL_FLOW_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Options for a loop, which copies them. For one thread at a time. */
typedef struct UG_LoopOptions UG_LoopOptions;
UG_LoopOptions* UG_NewLoopOptions(UG_Status* status);
void UG_DeleteLoopOptions(UG_LoopOptions* options);

/* The loop ends, without an error, after `count` trips. The default, -1, sets no limit. */
UG_Code UG_SetMaxTrips(UG_LoopOptions* options, int64_t count, UG_Status* status);

/* For its gradient the loop keeps its variables only every `trips` trips, and recomputes those in
 * between. Memory is least near the square root of the trip count. The loop is traced even in an
 * eager context, and may hold no stateful op. The default, 0, keeps all that each trip needs. */
UG_Code UG_SetCheckpointInterval(UG_LoopOptions* options, int64_t trips, UG_Status* status);

/* while (condition(variables)) variables = body(variables);
 *
 * `condition` returns one boolean scalar. `body` returns each variable in its dtype; shapes may
 * change. `outputs` gets the final `num_variables` variables. */
UG_Code UG_While(UG_Context* ctx, UG_Function* condition, UG_Function* body,
                 UG_Tensor* const* variables, int32_t num_variables, UG_Tensor** outputs,
                 const UG_LoopOptions* options_or_null, UG_Status* status);

/* outputs = condition ? then_branch(inputs) : else_branch(inputs);
 *
 * `condition` is a boolean scalar. Only the branch that is taken runs, forward and backward. Both
 * return `num_outputs` tensors, of matching dtypes. */
UG_Code UG_If(UG_Context* ctx, UG_Tensor* condition, UG_Function* then_branch,
              UG_Function* else_branch, UG_Tensor* const* inputs, int32_t num_inputs,
              UG_Tensor** outputs, int32_t num_outputs, UG_Status* status);

/* for (i = 0; i < length; ++i) (carries, ys[i]) = body(carries, sequences[i]);
 *
 * Loops over the first axis of one or more sequences. `outputs` gets the final carries, then each
 * of the body's further outputs stacked along a new first axis; `num_outputs` is the body's. */
UG_Code UG_Scan(UG_Context* ctx, UG_Function* body, UG_Tensor* const* carries, int32_t num_carries,
                UG_Tensor* const* sequences, int32_t num_sequences, UG_Tensor** outputs,
                int32_t num_outputs, const UG_LoopOptions* options_or_null, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_CONTROL_FLOW_H_ */
