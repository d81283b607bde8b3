/* Functions whose outputs are counted by running or tracing them, and custom gradients with
 * residuals. They are what a binding needs to run a closure once, whatever that returns.
 *
 * A variadic function goes wherever a UG_Function does. UG_FunctionNumOutputs gives -1 for it and
 * for a transform that returns its outputs, and a call that states a count checks it afterwards. */

#ifndef UNIGRAD_VARIADIC_H_
#define UNIGRAD_VARIADIC_H_

#include "unigrad/control_flow.h"
#include "unigrad/function.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Any number of tensors, with a reference to each, and a note. For one thread at a time. */
typedef struct UG_Results UG_Results;

/* Emits ops into `ctx`, which is a scope, and must call UG_SetResults. `key` is that of UG_WithKey,
 * or empty. It and `results` are the library's, and last until the model returns. */
typedef void (*UG_VariadicModel)(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                                 const void* key, size_t key_bytes, UG_Results* results, void* user,
                                 UG_Status* status);

/* As UG_NewFunctionWithImplementation. The number of outputs may differ between signatures. */
UG_Function* UG_NewVariadicFunction(const char* name, const char* implementation_or_null,
                                    UG_VariadicModel model, void* user, void (*destroy)(void*),
                                    UG_Status* status);

/* The same for a model that also calls UG_SetResultsGradient. No output may be NULL. Outer tensors
 * that the model uses keep their ordinary gradient. */
UG_Function* UG_NewCustomGradientFunction(const char* name, const char* implementation_or_null,
                                          UG_VariadicModel model, void* user,
                                          void (*destroy)(void*), UG_Status* status);

/* `function`, with a copy of `key` as part of each signature: it says what the inputs alone do not,
 * such as how they nest. All keys of one function share its 64 traces, so the result need not be
 * kept between calls. The caller deletes it. */
UG_Function* UG_WithKey(UG_Function* function, const void* key, size_t key_bytes,
                        UG_Status* status);

/* Retains the outputs, which may be NULL, in place of any earlier ones. */
UG_Code UG_SetResults(UG_Results* results, UG_Tensor* const* tensors, int32_t count,
                      UG_Status* status);

/* Sets the note, such as how the outputs nest. A trace keeps it, and each call that runs the trace
 * hands it back. */
UG_Code UG_SetResultsNote(UG_Results* results, void* user, void (*destroy)(void*),
                          UG_Status* status);

/* Sets the gradient of this run or trace of a model from UG_NewCustomGradientFunction:
 *
 *   backward(inputs..., outputs..., upstreams...) -> a gradient like each input, or NULL
 *
 * There is an upstream gradient like each output, which is zeros for one that is not used.
 * `backward` may use residuals: tensors that the model has used or computed, and that `user`
 * retains. If the model was traced then so is `backward`, for each gradient that is asked for.
 * Higher derivatives are those of `backward`, in which a residual has its ordinary derivative and
 * an output the custom one. */
UG_Code UG_SetResultsGradient(UG_Results* results, UG_Model backward, void* user,
                              void (*destroy)(void*), UG_Status* status);

/* In place of that, sets a rule as UG_WithCustomJvp takes, which may use residuals too. */
UG_Code UG_SetResultsJvp(UG_Results* results, UG_Model rule, void* user, void (*destroy)(void*),
                         UG_Status* status);

/* UG_Call, UG_CallTaking, UG_If and UG_Scan for functions of any kind, with as many outputs as
 * there turn out to be. The caller deletes the results. Only those of the two calls have a note. */
UG_Results* UG_CallVariadic(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                            int32_t num_inputs, UG_Status* status);
UG_Results* UG_CallVariadicTaking(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                                  int32_t num_inputs, const int32_t* taken, int32_t num_taken,
                                  UG_Status* status);
UG_Results* UG_IfVariadic(UG_Context* ctx, UG_Tensor* condition, UG_Function* then_branch,
                          UG_Function* else_branch, UG_Tensor* const* inputs, int32_t num_inputs,
                          UG_Status* status);
UG_Results* UG_ScanVariadic(UG_Context* ctx, UG_Function* body, UG_Tensor* const* carries,
                            int32_t num_carries, UG_Tensor* const* sequences, int32_t num_sequences,
                            const UG_LoopOptions* options_or_null, UG_Status* status);

/* -1 for NULL. */
int32_t UG_NumResults(const UG_Results* results);

/* `num_outputs` must be their number. The context's scope owns the outputs, or else the caller. */
UG_Code UG_GetResults(UG_Context* ctx, const UG_Results* results, UG_Tensor** outputs,
                      int32_t num_outputs, UG_Status* status);

/* The `user` of UG_SetResultsNote, which lasts at least as long as the results; or NULL. */
void* UG_ResultsNote(const UG_Results* results);

void UG_DeleteResults(UG_Results* results);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_VARIADIC_H_ */
