/* Graphs. A context from UG_NewTracingContext is a graph, in which every node has a unique name. An
 * output is named "node:1"; "node" is short for "node:0".
 *
 * `graph` is such a context or a child of one, and is for one thread at a time. An outer tensor
 * that the graph has used stands for the placeholder that captures it. A graph that has been
 * finalised can still be inspected and extracted from. */

#ifndef UNIGRAD_GRAPH_H_
#define UNIGRAD_GRAPH_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The tensor of that full name, whatever name scope `graph` is. An unknown name is NOT_FOUND, with
 * the nearest ones in the message. The context's scope owns the result, or else the caller. */
UG_Tensor* UG_FindTensor(UG_Context* graph, const char* name, UG_Status* status);

/* The name of a tensor of the graph, such as "layer/MatMul:0". The caller deletes the buffer. */
UG_Buffer* UG_TensorName(const UG_Context* graph, const UG_Tensor* tensor, UG_Status* status);

/* Adds an Identity of `tensor` that is called `name`, inside the context's name scope, and returns
 * its output. The name must not be taken. The context's scope owns the result, or else the caller.
 */
UG_Tensor* UG_NameTensor(UG_Context* graph, UG_Tensor* tensor, const char* name, UG_Status* status);

/* Adds nodes that compute, as gradients[j], the gradient of the sum of all ys[i] * seeds[i] with
 * respect to xs[j]. A missing seed is ones. An x may be any tensor of the graph, a constant too; an
 * unconnected one gets NULL. No tape is needed, and a gradient can be a y of the next call.
 *
 * A loop or branch on the way is replaced by one that also keeps what its gradient reads, under the
 * same name and with more inputs and outputs. Tensors and names stay valid, but the indices of
 * nodes may change. A device or name scope over the graph applies to the backward nodes; without a
 * device each runs where its forward node does. The context's scope owns the gradients, or else the
 * caller.
 */
UG_Code UG_AddGradients(UG_Context* graph, UG_Tensor* const* ys, UG_Tensor* const* seeds_or_null,
                        int32_t num_ys, UG_Tensor* const* xs, int32_t num_xs, UG_Tensor** gradients,
                        UG_Status* status);

/* A function that computes `fetches` from `feeds`, with only the nodes that those need. Any tensor
 * can be a feed, and its node then does not run for it. A fetch may be NULL. A placeholder that is
 * needed and not fed is an error, and so is a feed that a needed gradient has read as a constant,
 * such as the axes of a sum. The trace goes on. The caller deletes the function. */
UG_Function* UG_ExtractFunction(UG_Context* graph, UG_Tensor* const* feeds, int32_t num_feeds,
                                UG_Tensor* const* fetches, int32_t num_fetches, UG_Status* status);

/* The graph, one node a line, with bodies and branches indented below theirs. The text is for
 * people and may change. The caller deletes the buffer. */
UG_Buffer* UG_DescribeGraph(const UG_Context* graph, UG_Status* status);

/* A node as it was when it was asked for. The caller deletes it; it may outlive its graph, and any
 * thread may use it. Nodes are numbered in an order in which they can run. */
typedef struct UG_Node UG_Node;
int32_t UG_NumNodes(const UG_Context* graph, UG_Status* status);
UG_Node* UG_GetNode(const UG_Context* graph, int32_t index, UG_Status* status);
/* An unknown name is NOT_FOUND, with the nearest ones in the message. */
UG_Node* UG_FindNode(const UG_Context* graph, const char* name, UG_Status* status);
void UG_DeleteNode(UG_Node* node);

/* The node owns what these return: retain a tensor to keep it longer. */
const char* UG_NodeName(const UG_Node* node);
const char* UG_NodeOpType(const UG_Node* node);
/* The op with the node's attribute values, for UG_GetAttrInt and its kin. */
const UG_Op* UG_NodeOp(const UG_Node* node);
/* "/cpu:1", or "" for a node that has not been placed. */
const char* UG_NodeDevice(const UG_Node* node);
/* Lists are flattened. */
int32_t UG_NodeNumInputs(const UG_Node* node);
UG_Tensor* UG_NodeInput(const UG_Node* node, int32_t index);
int32_t UG_NodeNumOutputs(const UG_Node* node);
UG_Tensor* UG_NodeOutput(const UG_Node* node, int32_t index);

/* The tensor in an attribute, such as a Const's "value". The node owns it. */
UG_Tensor* UG_NodeAttrTensor(const UG_Node* node, const char* name, UG_Status* status);

/* The names of the node's attributes that hold a graph, such as a loop's "cond" and "body". The
 * strings are static. */
int32_t UG_NodeNumSubgraphs(const UG_Node* node);
const char* UG_NodeSubgraphName(const UG_Node* node, int32_t index);

/* As UG_NumNodes, UG_GetNode and UG_DescribeGraph, for the graph in the attribute `name`. The nodes
 * of such a graph may have empty names. */
int32_t UG_NumSubgraphNodes(const UG_Node* node, const char* name, UG_Status* status);
UG_Node* UG_GetSubgraphNode(const UG_Node* node, const char* name, int32_t index,
                            UG_Status* status);
UG_Buffer* UG_DescribeSubgraph(const UG_Node* node, const char* name, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_GRAPH_H_ */
