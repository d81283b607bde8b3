/* Tracing implementations written in C, and shared objects that register ops and tracers. */

#ifndef UNIGRAD_PLUGIN_H_
#define UNIGRAD_PLUGIN_H_

#include "unigrad/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A plug-in exports a function of this type as `unigrad_plugin_init`, which registers its ops and
 * tracers, and may load other plug-ins. */
typedef void (*UG_PluginInitializer)(UG_Status* status);

/* Loads the shared object at `path`, for the life of the process, and runs its initialiser, once:
 * a later call, from any thread, waits for that run and has its outcome. A path without a slash is
 * looked for as by dlopen. NOT_FOUND if there is no such file, and INVALID_ARGUMENT if the file is
 * no plug-in. */
UG_Code UG_LoadPlugin(const char* path, UG_Status* status);

/* One function for one signature, as a tracer is handed it: ops in an order in which they can run,
 * over values that are numbered from 0. Calls are inlined and gradients are ordinary ops. A value
 * that is known already, such as a shape or an axis, comes from a Const. The tensors that the
 * function captured are its last parameters.
 *
 * A trace, and all that it gives out, lasts until the program made from it has been deleted. Any
 * thread may read it. The functions with `values` point it, unless it is NULL, at an array of
 * value numbers, and return the length. */
typedef struct UG_Trace UG_Trace;

const char* UG_TraceName(const UG_Trace* trace);
int32_t UG_TraceParameters(const UG_Trace* trace, const int32_t** values);
/* -1 stands for a NULL result. A result may be a parameter, and may occur twice. */
int32_t UG_TraceResults(const UG_Trace* trace, const int32_t** values);

int32_t UG_TraceNumValues(const UG_Trace* trace);
/* A traced tensor with the value's dtype and shape. A size or rank is -1 where it depends on
 * elements, or changes from one trip of a loop to the next. */
const UG_Tensor* UG_TraceValue(const UG_Trace* trace, int32_t value);
/* For a list: a value that no op produces and that describes its elements, and its length. Each is
 * -1 if it is not known. */
int32_t UG_TraceListElement(const UG_Trace* trace, int32_t value);
int64_t UG_TraceListLength(const UG_Trace* trace, int32_t value);

int32_t UG_TraceNumOps(const UG_Trace* trace);
/* Stateful ops must all run, in this order. UG_Execute runs any op of a trace on the library's
 * kernels, which is how a tracer runs those that it does not know: custom ops, and the internal
 * ones of imported graphs and optimizers, whose types begin with '_' and may change. The result of
 * an internal op is not a constant, even if the op has no inputs. */
const UG_Op* UG_TraceOp(const UG_Trace* trace, int32_t op);
/* Lists of inputs and outputs are flattened. */
int32_t UG_TraceOpInputs(const UG_Trace* trace, int32_t op, const int32_t** values);
int32_t UG_TraceOpOutputs(const UG_Trace* trace, int32_t op, const int32_t** values);
/* The trace in a function attribute, which has values of its own. A While's "cond" and "body" take
 * its inputs; an If's "then_branch" and "else_branch" take all but the first. */
const UG_Trace* UG_TraceOpBody(const UG_Trace* trace, int32_t op, const char* attribute);

/* A tracer turns traces into programs of its own, and runs those. A function that is made while it
 * is the tracing implementation is compiled at its first call with each signature. Under a tape the
 * forward and the backward pass are a program each. */
typedef struct UG_Tracer {
  /* sizeof(UG_Tracer). Later versions add optional members at the end. */
  size_t struct_size;

  /* Optional. Whether a composite op may appear in a trace with these inputs, of which it can read
   * the dtypes and shapes. If not, or if this is NULL, the ops that it expands to appear instead,
   * provided that the inputs' ranks are known. It is not asked about While and If. */
  int32_t (*keeps)(const UG_Op* op, UG_Tensor* const* inputs, int32_t num_inputs, void* user,
                   UG_Status* status);

  /* Returns the program, which may be any pointer. If it fails, there is no program to delete. */
  void* (*compile)(const UG_Trace* trace, void* user, UG_Status* status);

  /* Sets an output for each result that is not NULL, from a concrete input for each parameter.
   * `ctx` is a scope over the caller's eager context. The library retains the outputs, checks them
   * against the trace, and then closes the scope. Several threads may run one program at once. */
  void (*run)(UG_Context* ctx, void* program, UG_Tensor* const* inputs, int32_t num_inputs,
              UG_Tensor** outputs, int32_t num_outputs, void* user, UG_Status* status);

  /* Optional. Runs exactly once for each program, on any thread, when no function or tape needs it
   * any more. */
  void (*delete_program)(void* program, void* user);
} UG_Tracer;

/* Copies the table, and makes it a tracing implementation for UG_SetTracingImplementation and
 * UG_NewTracingContext. A name that is taken is ALREADY_EXISTS. A tracer lasts as long as the
 * process, so `destroy` runs only on failure. */
UG_Code UG_RegisterTracer(const char* name, const UG_Tracer* tracer, void* user,
                          void (*destroy)(void*), UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_PLUGIN_H_ */
