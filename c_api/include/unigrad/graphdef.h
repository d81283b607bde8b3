/* TensorFlow's GraphDef, in both directions. docs/tensorflow.md says which ops are read. */

#ifndef UNIGRAD_GRAPHDEF_H_
#define UNIGRAD_GRAPHDEF_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Flags for export. */
enum {
  UG_EXPORT_TEXT = 1 /* Protobuf's text format, as in a .pbtxt file, in place of binary. */
};

/* The function as a GraphDef of stock ops that TensorFlow runs on a CPU. The caller deletes the
 * buffer. Any thread.
 *
 * Only the dtypes and shapes of `inputs` count. They may be tensors of any trace, whose unknown
 * sizes stay unknown. For a function that was traced by hand or extracted, none stands for its
 * parameters.
 *
 * Input i is the placeholder "input_i", unless its parameter has a name. Output i is the node
 * "output_i"; a NULL output has no node. Outer tensors that the function uses become constants.
 *
 * Custom ops are UNIMPLEMENTED, and the message names them. A function with a custom gradient is
 * exported without it: it runs, and a gradient through it is an error, both in TensorFlow and after
 * an import. Unless it is NULL, `notes_or_null` gets a buffer, for the caller to delete, with a
 * line for each such function. */
UG_Buffer* UG_ExportFunction(UG_Function* function, UG_Tensor* const* inputs, int32_t num_inputs,
                             uint32_t flags, UG_Buffer** notes_or_null, UG_Status* status);

/* The same for every node of a graph, under its name and on its device. `graph` is a context from
 * UG_NewTracingContext or a child of one, and its trace may go on. */
UG_Buffer* UG_ExportGraph(const UG_Context* graph, uint32_t flags, UG_Buffer** notes_or_null,
                          UG_Status* status);

/* Reads a frozen GraphDef, binary or text, into a context like one from UG_NewTracingContext, which
 * the caller deletes. Nodes keep their names and output numbers, except inside loops and branches,
 * and the placeholders are its parameters. Devices are ignored. `data` is not kept.
 *
 * A file that is not well formed is INVALID_ARGUMENT, and the message names the place. An op or
 * dtype that unigrad lacks is an error only for what needs it, and its outputs can be fed. */
UG_Context* UG_ImportGraph(const void* data, size_t bytes, UG_Status* status);

/* The same for the contents of a file. */
UG_Context* UG_ImportGraphFile(const char* path, UG_Status* status);

/* The same two with 0 or UG_LOAD_AS_STORED. Without that flag, a constant that only Cast and
 * Identity read is widened: float16 and bfloat16 to float32, and int8, int16 and uint16 to int32.
 */
UG_Context* UG_ImportGraphWithFlags(const void* data, size_t bytes, uint32_t flags,
                                    UG_Status* status);
UG_Context* UG_ImportGraphFileWithFlags(const char* path, uint32_t flags, UG_Status* status);

/* A line for each node of an imported graph that cannot run, those in loops and branches too: its
 * op, its name and the reason, with tabs between them. The caller deletes the buffer. */
UG_Buffer* UG_ListUnsupported(const UG_Context* graph, UG_Status* status);

/* The name of each Const of a frozen graph that can be trained, one a line. Those are the floats
 * other than scalars, without the stored means and variances of batch norms and other
 * normalisations, which are known by the ops that read them. The caller deletes the buffer. */
UG_Buffer* UG_ListWeights(const UG_Context* graph, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_GRAPHDEF_H_ */
