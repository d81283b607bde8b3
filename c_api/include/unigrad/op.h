/* Running any op by name, and asking the registry what ops there are. ops.h has a typed wrapper for
 * each built-in op. */

#ifndef UNIGRAD_OP_H_
#define UNIGRAD_OP_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An op type with attribute values, reusable in any context. The caller deletes it. For one thread
 * at a time while it is being set up. An unknown type is NOT_FOUND. */
UG_Op* UG_NewOp(const char* type, UG_Status* status);
void UG_DeleteOp(UG_Op* op);

/* Each copies its value, and fails for an attribute that the op lacks or that is of another kind. A
 * custom op keeps a float as the double that it is, and a built-in op as float32, as a GraphDef
 * does. Attributes such as T and N are inferred from the inputs; where one is set all the same,
 * UG_Execute checks it. */
UG_Code UG_SetAttrBool(UG_Op* op, const char* name, int32_t value, UG_Status* status);
UG_Code UG_SetAttrInt(UG_Op* op, const char* name, int64_t value, UG_Status* status);
UG_Code UG_SetAttrFloat(UG_Op* op, const char* name, double value, UG_Status* status);
UG_Code UG_SetAttrString(UG_Op* op, const char* name, const char* value, UG_Status* status);
UG_Code UG_SetAttrType(UG_Op* op, const char* name, UG_DataType value, UG_Status* status);
UG_Code UG_SetAttrIntList(UG_Op* op, const char* name, const int64_t* values, int32_t count,
                          UG_Status* status);

/* Sets an attribute such as a Const's "value", and shares the tensor's elements. The tensor must be
 * neither traced nor a list, and no gradient flows to it. */
UG_Code UG_SetAttrTensor(UG_Op* op, const char* name, const UG_Tensor* value, UG_Status* status);

/* Each reads an attribute, and gives 0, NaN or NULL on failure. One that has not been set reads as
 * its default, so a new op tells the defaults. A string or list belongs to the op, until that is
 * changed or deleted or the callback that was handed it returns. */
int32_t UG_GetAttrBool(const UG_Op* op, const char* name, UG_Status* status);
int64_t UG_GetAttrInt(const UG_Op* op, const char* name, UG_Status* status);
double UG_GetAttrFloat(const UG_Op* op, const char* name, UG_Status* status);
const char* UG_GetAttrString(const UG_Op* op, const char* name, UG_Status* status);
UG_DataType UG_GetAttrType(const UG_Op* op, const char* name, UG_Status* status);
/* Returns the length, or -1, and points `*values` at the elements. */
int32_t UG_GetAttrIntList(const UG_Op* op, const char* name, const int64_t** values,
                          UG_Status* status);

/* The tensor in an attribute, such as a Const's "value". It belongs to the op, as a string does. */
UG_Tensor* UG_GetAttrTensor(const UG_Op* op, const char* name, UG_Status* status);

/* The op's type, which is static, and whether the op or any op in its bodies is stateful. */
const char* UG_OpType(const UG_Op* op);
int32_t UG_OpIsStateful(const UG_Op* op);

/* Names the node that a trace makes of the op. A name that is taken gets "_1", "_2", ... added. */
UG_Code UG_SetOpName(UG_Op* op, const char* name, UG_Status* status);

/* The capacity that UG_Execute needs for the op as it is set up, on that many flattened inputs; or
 * -1. Fails for a loop, branch or call: ask its node, with UG_NodeNumOutputs. */
int32_t UG_OpNumOutputs(const UG_Op* op, int32_t num_inputs, UG_Status* status);

/* Runs the op, with list inputs flattened, and returns the number of outputs, or -1. Too small a
 * capacity is an error; the rest of `outputs` is set to NULL. The context's scope owns the outputs,
 * or else the caller. */
int32_t UG_Execute(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, int32_t num_inputs,
                   UG_Tensor** outputs, int32_t capacity, UG_Status* status);

/* An op's record in the registry. Records and their strings are never freed, and any thread may
 * ask. */
typedef struct UG_OpInfo UG_OpInfo;

/* The registry only grows, so an index keeps its op for the life of the process. */
int32_t UG_NumOps(void);
const UG_OpInfo* UG_GetOpInfo(int32_t index);
/* NULL if there is no such op. */
const UG_OpInfo* UG_FindOpInfo(const char* type);
/* The record of an op, which lists its attributes. */
const UG_OpInfo* UG_OpInfoOf(const UG_Op* op);

const char* UG_OpInfoName(const UG_OpInfo* info);
const char* UG_OpInfoSummary(const UG_OpInfo* info);

enum {
  /* It has a gradient, by a rule or as a composite. */
  UG_OP_DIFFERENTIABLE = 1,
  /* It is never folded, merged, hoisted, reordered, recomputed or dropped from a function. */
  UG_OP_STATEFUL = 2,
  /* It is defined by the ops that it expands to. */
  UG_OP_COMPOSITE = 4,
  /* A user registered it. */
  UG_OP_CUSTOM = 8
};
uint32_t UG_OpInfoFlags(const UG_OpInfo* info);

/* A list counts as one input or output. */
int32_t UG_OpInfoNumInputs(const UG_OpInfo* info);
const char* UG_OpInfoInputName(const UG_OpInfo* info, int32_t index);
int32_t UG_OpInfoInputIsList(const UG_OpInfo* info, int32_t index);
/* 1 if the input may have that dtype. */
int32_t UG_OpInfoInputAccepts(const UG_OpInfo* info, int32_t index, UG_DataType dtype);
int32_t UG_OpInfoNumOutputs(const UG_OpInfo* info);
const char* UG_OpInfoOutputName(const UG_OpInfo* info, int32_t index);
int32_t UG_OpInfoOutputIsList(const UG_OpInfo* info, int32_t index);

typedef int32_t UG_AttrKind;
enum {
  UG_ATTR_BOOL = 1,
  UG_ATTR_INT = 2,
  UG_ATTR_FLOAT = 3,
  UG_ATTR_STRING = 4,
  UG_ATTR_TYPE = 5,
  UG_ATTR_INT_LIST = 6,
  UG_ATTR_TENSOR = 7,
  UG_ATTR_FUNCTION = 8
};
int32_t UG_OpInfoNumAttrs(const UG_OpInfo* info);
const char* UG_OpInfoAttrName(const UG_OpInfo* info, int32_t index);
UG_AttrKind UG_OpInfoAttrKind(const UG_OpInfo* info, int32_t index);
/* 1 if the attribute has no default. */
int32_t UG_OpInfoAttrIsRequired(const UG_OpInfo* info, int32_t index);
/* The values that a string attribute may have; it has none if any will do. */
int32_t UG_OpInfoAttrNumChoices(const UG_OpInfo* info, int32_t index);
const char* UG_OpInfoAttrChoice(const UG_OpInfo* info, int32_t index, int32_t choice);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_OP_H_ */
