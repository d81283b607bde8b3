/* Extending the library: a custom gradient for a function, and new ops. Both work eagerly and
 * traced, and their callbacks may call back into the library. */

#ifndef UNIGRAD_EXTEND_H_
#define UNIGRAD_EXTEND_H_

#include "unigrad/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A function that computes what `forward` does, and whose gradient `backward` computes:
 *
 *   backward(inputs..., outputs..., upstreams...) -> a gradient like each input, or NULL
 *
 * There is an upstream gradient like each output, which is zeros for one that is not used. No
 * output may be NULL. Outer tensors that `forward` uses keep their ordinary gradient, and higher
 * derivatives are those of `backward`.
 *
 * The caller deletes the result, which keeps its own references to both functions and is traced if
 * `forward` is. Any thread may make or call it. */
UG_Function* UG_WithCustomGradient(UG_Function* forward, UG_Function* backward, UG_Status* status);

/* The same with the derivative given for forward mode:
 *
 *   rule(inputs..., outputs..., a tangent like each input...) -> each output's tangent, or NULL
 *
 * A tangent is zeros for an input that has none. Reverse mode transposes the rule, which must
 * therefore be made of ops and be linear in the tangents. `forward` must not be variadic. */
UG_Function* UG_WithCustomJvp(UG_Function* forward, UG_Function* rule, UG_Status* status);

/* A new op while it is being described. The caller deletes it, registered or not. For one thread at
 * a time. */
typedef struct UG_OpDefinition UG_OpDefinition;

/* `name` is a letter followed by letters, digits and underscores. `num_inputs` may be -1, for any
 * number, and `num_outputs` for one for each input. Inputs and outputs have any dtype but variant.
 * All the op's callbacks get `user`; a registered op lasts as long as the process, so `destroy`
 * runs only for one that never is. */
UG_OpDefinition* UG_NewOpDefinition(const char* name, int32_t num_inputs, int32_t num_outputs,
                                    void* user, void (*destroy)(void*), UG_Status* status);
void UG_DeleteOpDefinition(UG_OpDefinition* definition);

/* Adds the op to the registry, for UG_NewOp in any thread. It needs a shape rule and a kernel. A
 * name that is taken is ALREADY_EXISTS. Later changes to the definition do not reach the op. */
UG_Code UG_RegisterOp(const UG_OpDefinition* definition, UG_Status* status);

/* Copies a sentence for UG_OpInfoSummary. */
UG_Code UG_SetOpSummary(UG_OpDefinition* definition, const char* summary, UG_Status* status);

/* If nonzero, the op has effects or hidden state: it is never folded, merged, hoisted, reordered,
 * recomputed or dropped from a function. Otherwise any of these may happen. */
UG_Code UG_SetOpStateful(UG_OpDefinition* definition, int32_t stateful, UG_Status* status);

/* If nonzero, the op also takes stacks of its inputs, all with the same leading axes, and returns
 * stacks of its outputs. UG_NewVmap then runs it once, and otherwise once for each example. */
UG_Code UG_SetOpStacked(UG_OpDefinition* definition, int32_t stacked, UG_Status* status);

/* Each adds an attribute, named as an op is, and copies its default. */
UG_Code UG_DeclareAttrBool(UG_OpDefinition* definition, const char* name, int32_t value,
                           UG_Status* status);
UG_Code UG_DeclareAttrInt(UG_OpDefinition* definition, const char* name, int64_t value,
                          UG_Status* status);
UG_Code UG_DeclareAttrFloat(UG_OpDefinition* definition, const char* name, double value,
                            UG_Status* status);
UG_Code UG_DeclareAttrString(UG_OpDefinition* definition, const char* name, const char* value,
                             UG_Status* status);
UG_Code UG_DeclareAttrType(UG_OpDefinition* definition, const char* name, UG_DataType value,
                           UG_Status* status);
UG_Code UG_DeclareAttrIntList(UG_OpDefinition* definition, const char* name, const int64_t* values,
                              int32_t count, UG_Status* status);
/* An attribute of one of those six kinds that has no default. */
UG_Code UG_DeclareRequiredAttr(UG_OpDefinition* definition, const char* name, UG_AttrKind kind,
                               UG_Status* status);

/* What a shape rule reads and writes. It lasts until the rule returns. */
typedef struct UG_Inference UG_Inference;

/* Refuses bad inputs through `status`, and describes every output. It runs while tracing, when
 * sizes and ranks may be unknown, and before each run of the kernel. */
typedef void (*UG_ShapeRule)(UG_Inference* inference, const UG_Op* op, int32_t num_inputs,
                             void* user, UG_Status* status);
UG_Code UG_SetShapeRule(UG_OpDefinition* definition, UG_ShapeRule rule, UG_Status* status);

/* As UG_TensorType, UG_TensorRank and UG_TensorDim, where no such input counts as NULL. */
UG_DataType UG_InferenceInputType(const UG_Inference* inference, int32_t input);
int32_t UG_InferenceInputRank(const UG_Inference* inference, int32_t input);
int64_t UG_InferenceInputDim(const UG_Inference* inference, int32_t input, int32_t axis);

/* A size or rank of -1 is unknown, which also serves for one that depends on the inputs' values. */
UG_Code UG_InferOutput(UG_Inference* inference, int32_t output, UG_DataType dtype,
                       const int64_t* dims, int32_t rank, UG_Status* status);
/* Gives an output the dtype and shape of an input. */
UG_Code UG_InferOutputLike(UG_Inference* inference, int32_t output, int32_t input,
                           UG_Status* status);

/* Sets every output, with UG_NewTensor or with ops, in `ctx`, which is a scope over an eager
 * context. It may retain the inputs. The library retains the outputs, checks them against the shape
 * rule, and then closes the scope. */
typedef void (*UG_Kernel)(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs,
                          int32_t num_inputs, UG_Tensor** outputs, int32_t num_outputs, void* user,
                          UG_Status* status);
UG_Code UG_SetKernel(UG_OpDefinition* definition, UG_Kernel kernel, UG_Status* status);

/* Emits ops into `ctx`, a scope that may be tracing, and sets gradients[i] to a tensor like
 * inputs[i] or leaves it NULL. It need not compute those for which wanted[i] is 0. There is an
 * upstream gradient like each output, which is zeros for one that is not used. The library retains
 * the gradients and then closes the scope. */
typedef void (*UG_GradientRule)(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs,
                                const int32_t* wanted, int32_t num_inputs,
                                UG_Tensor* const* outputs, UG_Tensor* const* upstreams,
                                int32_t num_outputs, UG_Tensor** gradients, void* user,
                                UG_Status* status);
/* A NULL rule states that no gradient flows through the op. If this is never called, asking for a
 * gradient through the op is an error that names it. */
UG_Code UG_SetGradientRule(UG_OpDefinition* definition, UG_GradientRule rule_or_null,
                           UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_EXTEND_H_ */
