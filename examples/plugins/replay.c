/* A tracer as a plug-in. It logs each op of a trace, and runs the trace by replaying it on the
 * library's kernels. A tracer for another runtime would emit its IR where this one logs.
 *
 * The log is appended to the file that REPLAY_LOG names, such as /dev/stderr. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unigrad/unigrad.h>

static int is(const UG_Op* op, const char* type) { return strcmp(UG_OpType(op), type) == 0; }

static void log_values(FILE* log, const UG_Trace* trace, const int32_t* values, int32_t count) {
  fputc('(', log);
  for (int32_t i = 0; i < count; ++i) {
    const UG_Tensor* value = UG_TraceValue(trace, values[i]);
    fputs(i > 0 ? ", " : "", log);
    if (value == NULL) {
      fputs("NULL", log);
      continue;
    }
    fprintf(log, "%%%d: %s", (int)values[i], UG_DataTypeName(UG_TensorType(value)));
    for (int32_t axis = 0; axis < UG_TensorRank(value); ++axis) {
      fprintf(log, "[%lld]", (long long)UG_TensorDim(value, axis));
    }
  }
  fputc(')', log);
}

static void log_attribute(FILE* log, const UG_Op* op, const char* name, UG_AttrKind kind,
                          UG_Status* s) {
  if (kind == UG_ATTR_FUNCTION) return;
  fprintf(log, " %s=", name);
  if (kind == UG_ATTR_BOOL) fputs(UG_GetAttrBool(op, name, s) ? "true" : "false", log);
  if (kind == UG_ATTR_INT) fprintf(log, "%lld", (long long)UG_GetAttrInt(op, name, s));
  if (kind == UG_ATTR_FLOAT) fprintf(log, "%g", UG_GetAttrFloat(op, name, s));
  if (kind == UG_ATTR_STRING) fprintf(log, "\"%s\"", UG_GetAttrString(op, name, s));
  if (kind == UG_ATTR_TYPE) fputs(UG_DataTypeName(UG_GetAttrType(op, name, s)), log);
  if (kind == UG_ATTR_INT_LIST) {
    const int64_t* list = NULL;
    const int32_t count = UG_GetAttrIntList(op, name, &list, s);
    for (int32_t i = 0; i < count; ++i) fprintf(log, "%s%lld", i ? "," : "", (long long)list[i]);
  }
  if (kind == UG_ATTR_TENSOR) {
    const UG_Tensor* tensor = UG_GetAttrTensor(op, name, s);
    if (UG_TensorSize(tensor) == 1) fprintf(log, "%g", UG_ReadScalar(tensor, s));
    if (UG_TensorSize(tensor) != 1) fputs("...", log);
  }
}

static void log_trace(FILE* log, const UG_Trace* trace, int indent, UG_Status* s) {
  const int32_t* values = NULL;
  int32_t count = UG_TraceParameters(trace, &values);
  fprintf(log, "%*s%s", indent, "", UG_TraceName(trace));
  log_values(log, trace, values, count);
  fputc('\n', log);
  for (int32_t n = 0; n < UG_TraceNumOps(trace); ++n) {
    const UG_Op* op = UG_TraceOp(trace, n);
    const UG_OpInfo* record = UG_OpInfoOf(op);
    fprintf(log, "%*s%s%s", indent + 2, "", UG_OpIsStateful(op) ? "stateful " : "", UG_OpType(op));
    count = UG_TraceOpInputs(trace, n, &values);
    log_values(log, trace, values, count);
    for (int32_t i = 0; i < UG_OpInfoNumAttrs(record); ++i) {
      log_attribute(log, op, UG_OpInfoAttrName(record, i), UG_OpInfoAttrKind(record, i), s);
    }
    fputs(" -> ", log);
    count = UG_TraceOpOutputs(trace, n, &values);
    log_values(log, trace, values, count);
    fputc('\n', log);
    for (int32_t i = 0; i < UG_OpInfoNumAttrs(record); ++i) {
      const UG_Trace* body = UG_TraceOpBody(trace, n, UG_OpInfoAttrName(record, i));
      if (body != NULL) log_trace(log, body, indent + 4, s);
    }
  }
  fprintf(log, "%*sreturn ", indent + 2, "");
  count = UG_TraceResults(trace, &values);
  log_values(log, trace, values, count);
  fputc('\n', log);
}

/* The trace lasts as long as the program, so it can serve as one. */
static void* compile(const UG_Trace* trace, void* user, UG_Status* s) {
  const char* path = getenv("REPLAY_LOG");
  FILE* log = path != NULL ? fopen(path, "a") : NULL;
  if (log != NULL) {
    log_trace(log, trace, 0, s);
    fclose(log);
  } else if (path != NULL) {
    UG_SetStatus(s, UG_UNAVAILABLE, "replay: cannot open the file that REPLAY_LOG names");
  }
  return (void*)trace;
}

/* Below, contexts are unscoped and each slot of an array owns its tensor. */
static UG_Tensor** new_slots(int32_t count, UG_Status* s) {
  UG_Tensor** slots = calloc((size_t)count + 1, sizeof(UG_Tensor*));
  if (slots == NULL) UG_SetStatus(s, UG_RESOURCE_EXHAUSTED, "replay: out of memory");
  return slots;
}

static void delete_slots(UG_Tensor** slots, int32_t count) {
  for (int32_t i = 0; slots != NULL && i < count; ++i) UG_ReleaseTensor(slots[i]);
  free(slots);
}

static void set_slot(UG_Tensor** slot, UG_Tensor* tensor) {
  UG_RetainTensor(tensor);
  UG_ReleaseTensor(*slot);
  *slot = tensor;
}

static void replay(UG_Context* ctx, const UG_Trace* trace, UG_Tensor* const* in, UG_Tensor** out,
                   UG_Status* s);

static int holds(UG_Context* ctx, const UG_Trace* condition, UG_Tensor* const* in, UG_Status* s) {
  UG_Tensor* result = NULL;
  replay(ctx, condition, in, &result, s);
  /* Like any op, this fails once the run is cancelled, even in a loop that computes nothing. */
  UG_Tensor* checked = UG_Identity(ctx, result, s);
  const int go_on = UG_ReadScalar(checked, s) == 1;
  UG_ReleaseTensor(checked);
  UG_ReleaseTensor(result);
  return go_on;
}

static void run_op(UG_Context* ctx, const UG_Trace* trace, int32_t n, UG_Tensor* const* in,
                   int32_t num_in, UG_Tensor** out, int32_t num_out, UG_Status* s) {
  const UG_Op* op = UG_TraceOp(trace, n);
  if (is(op, "While")) {
    for (int32_t i = 0; i < num_in; ++i) set_slot(&out[i], in[i]);
    while (holds(ctx, UG_TraceOpBody(trace, n, "cond"), out, s)) {
      replay(ctx, UG_TraceOpBody(trace, n, "body"), out, out, s);
    }
  } else if (is(op, "If")) {
    const char* branch = UG_ReadScalar(in[0], s) == 1 ? "then_branch" : "else_branch";
    replay(ctx, UG_TraceOpBody(trace, n, branch), in + 1, out, s);
  } else {
    UG_Execute(ctx, op, in, num_in, out, num_out, s);
  }
}

static void step(UG_Context* ctx, const UG_Trace* trace, int32_t n, UG_Tensor** values,
                 UG_Status* s) {
  const int32_t *inputs = NULL, *outputs = NULL;
  const int32_t num_in = UG_TraceOpInputs(trace, n, &inputs);
  const int32_t num_out = UG_TraceOpOutputs(trace, n, &outputs);
  UG_Tensor** slots = new_slots(num_in + num_out, s);
  if (slots == NULL) return;
  for (int32_t i = 0; i < num_in; ++i) set_slot(&slots[i], values[inputs[i]]);
  run_op(ctx, trace, n, slots, num_in, slots + num_in, num_out, s);
  for (int32_t i = 0; i < num_out; ++i) set_slot(&values[outputs[i]], slots[num_in + i]);
  delete_slots(slots, num_in + num_out);
}

/* `in` and `out` may be the same slots. */
static void replay(UG_Context* ctx, const UG_Trace* trace, UG_Tensor* const* in, UG_Tensor** out,
                   UG_Status* s) {
  UG_Tensor** values = new_slots(UG_TraceNumValues(trace), s);
  if (values == NULL) return;
  const int32_t *parameters = NULL, *results = NULL;
  const int32_t num_in = UG_TraceParameters(trace, &parameters);
  const int32_t num_out = UG_TraceResults(trace, &results);
  for (int32_t i = 0; i < num_in; ++i) set_slot(&values[parameters[i]], in[i]);
  for (int32_t n = 0; n < UG_TraceNumOps(trace) && UG_GetCode(s) == UG_OK; ++n) {
    step(ctx, trace, n, values, s);
  }
  for (int32_t i = 0; i < num_out; ++i) {
    set_slot(&out[i], results[i] >= 0 ? values[results[i]] : NULL);
  }
  delete_slots(values, UG_TraceNumValues(trace));
}

static void run(UG_Context* scope, void* program, UG_Tensor* const* in, int32_t num_in,
                UG_Tensor** out, int32_t num_out, void* user, UG_Status* s) {
  UG_Context* ctx = UG_NewUnscoped(scope, s);
  replay(ctx, program, in, out, s);
  for (int32_t i = 0; i < num_out; ++i) {
    if (out[i] != NULL) UG_AddToScope(scope, out[i], s);
    UG_ReleaseTensor(out[i]);
  }
  UG_DeleteContext(ctx);
}

void unigrad_plugin_init(UG_Status* s) {
  /* Without `keeps`, every composite arrives as the ops that it expands to. */
  const UG_Tracer tracer = {.struct_size = sizeof tracer, .compile = compile, .run = run};
  UG_RegisterTracer("replay", &tracer, NULL, NULL, s);
}
