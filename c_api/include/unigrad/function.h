/* Functions: a model that is written once, and then traced and compiled or run op by op. */

#ifndef UNIGRAD_FUNCTION_H_
#define UNIGRAD_FUNCTION_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the default that UG_NewFunction and UG_NewTracingContext read, once each. With "graphdef"
 * (the default; "graphdef-tracing" is an alias) a function is traced once for each signature and
 * its graph is run. With "mlir" that graph is lowered to StableHLO, and runs on a device of a PJRT
 * plug-in: see devices.h. With "eager" it runs op by op, which is how one debugs it. Where a graph
 * is required, "eager" falls back to "graphdef". UG_RegisterTracer adds others. An unknown name
 * fails and lists the known ones. Any thread. */
UG_Code UG_SetTracingImplementation(const char* name, UG_Status* status);

/* The name of the default. The string is static. Any thread. */
const char* UG_GetTracingImplementation(void);

/* Emits ops into `ctx`, which is a scope, and sets `outputs`, which arrive as NULL and may stay so.
 * `status` is never NULL. The library retains the outputs and then closes the scope. */
typedef void (*UG_Model)(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                         UG_Tensor** outputs, int32_t num_outputs, void* user, UG_Status* status);

/* A function of any number of inputs. The caller deletes it; any thread may call it.
 *
 * It is traced at the first call with each signature (dtypes and shapes, never values), and the
 * last 64 traces are kept. `user`, and any outer tensor that the model uses, are read when tracing.
 * Such a tensor is a hidden input of each call, so a tape that watches it differentiates through
 * it. */
UG_Function* UG_NewFunction(const char* name, UG_Model model, int32_t num_outputs, void* user,
                            void (*destroy)(void*), UG_Status* status);

/* The same, with a tracing implementation of its own. A binding asks for "eager" to have a loop's
 * body or a custom gradient emit its ops straight into the caller's context, eager or tracing. */
UG_Function* UG_NewFunctionWithImplementation(const char* name, const char* implementation_or_null,
                                              UG_Model model, int32_t num_outputs, void* user,
                                              void (*destroy)(void*), UG_Status* status);

/* `num_outputs` must be the function's. The context's scope owns the outputs, or else the caller.
 */
UG_Code UG_Call(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                int32_t num_inputs, UG_Tensor** outputs, int32_t num_outputs, UG_Status* status);

/* The same, but it takes the caller's references to the inputs at the positions `taken`, which
 * ascend. Where that was the only reference, an output may get the input's memory, as the new
 * parameters of a training step get that of the old. The references are gone afterwards even if the
 * call fails, unless `taken` itself is at fault. A scope's tensor is not the caller's to give.
 * `outputs` may overlap `inputs`. */
UG_Code UG_CallTaking(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                      int32_t num_inputs, const int32_t* taken, int32_t num_taken,
                      UG_Tensor** outputs, int32_t num_outputs, UG_Status* status);

/* The plan that UG_Call would run for these inputs, one instruction a line; or the graph, where the
 * context compiles none. The text is for people and may change. The caller deletes the buffer. */
UG_Buffer* UG_DescribePlan(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                           int32_t num_inputs, UG_Status* status);

/* The function owns the string. NULL for NULL. */
const char* UG_FunctionName(const UG_Function* function);
/* -1 for NULL, and where only a call can tell: see variadic.h. */
int32_t UG_FunctionNumOutputs(const UG_Function* function);

/* Adds a reference that is the caller's to delete, and returns `function`. */
UG_Function* UG_RetainFunction(UG_Function* function);

/* Gives up one reference of the caller's. Tapes, graphs and other functions keep their own. */
void UG_DeleteFunction(UG_Function* function);

/* Begins tracing by hand: add parameters, run ops in the context, then finalise. The caller deletes
 * the context. For one thread at a time. */
UG_Context* UG_NewTracingContext(const char* function_name, const char* implementation_or_null,
                                 UG_Status* status);

/* Adds the next input of the function, a placeholder of the graph. A size of -1 is unknown, and so
 * is a rank of -1. A name must not be taken. `ctx` is a context from UG_NewTracingContext or a
 * child of one; its scope owns the result, or else the caller. */
UG_Tensor* UG_AddParameter(UG_Context* ctx, const char* name_or_null, UG_DataType dtype,
                           const int64_t* dims, int32_t rank, UG_Status* status);

/* Ends the trace, and returns a function from its parameters to `outputs`, which may be NULL. The
 * caller deletes it. */
UG_Function* UG_FinalizeFunction(UG_Context* ctx, UG_Tensor* const* outputs, int32_t num_outputs,
                                 UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_FUNCTION_H_ */
