/* Models from files: frozen GraphDefs, SavedModels and ONNX. docs/models.md shows their use.
 *
 * A model has weights, and signatures, each of which computes outputs from inputs. A GraphDef or an
 * ONNX file has the one signature "serving_default". Any number of threads may use a model. */

#ifndef UNIGRAD_MODEL_H_
#define UNIGRAD_MODEL_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a model, and tells its format from its content. `path` is a file, or a SavedModel's folder.
 * The `tags` choose among a SavedModel's graphs; with none it is the only one, or else the one
 * tagged "serve". The caller deletes the model, which does not depend on its files except to save.
 *
 * A file that is cut off or corrupt is DATA_LOSS or INVALID_ARGUMENT, and the message names the
 * place. An op or dtype that unigrad lacks is an error only for what needs it. */
typedef struct UG_LoadedModel UG_LoadedModel;
UG_LoadedModel* UG_LoadModel(const char* path, const char* const* tags, int32_t num_tags,
                             UG_Status* status);
void UG_DeleteLoadedModel(UG_LoadedModel* model);

/* "GraphDef", "SavedModel" or "ONNX". The string is static. */
const char* UG_ModelFormat(const UG_LoadedModel* model);

/* Signatures are numbered from 0. The model owns the strings and tensors that it lists. */
int32_t UG_ModelNumSignatures(const UG_LoadedModel* model);
const char* UG_ModelSignatureName(const UG_LoadedModel* model, int32_t signature);
/* NULL stands for "serving_default", or else the only one. An unknown name is NOT_FOUND, with the
 * model's signatures in the message. */
int32_t UG_FindSignature(const UG_LoadedModel* model, const char* name_or_null, UG_Status* status);

/* The inputs and outputs of a signature. Each has a name, and that of its tensor in UG_ModelGraph.
 * The spec is a tensor with no elements, for UG_TensorType, UG_TensorRank and UG_TensorDims, in
 * which an open size is -1. It is NULL for a dtype that unigrad lacks, such as strings. */
int32_t UG_ModelNumInputs(const UG_LoadedModel* model, int32_t signature);
const char* UG_ModelInputName(const UG_LoadedModel* model, int32_t signature, int32_t index);
const char* UG_ModelInputTensorName(const UG_LoadedModel* model, int32_t signature, int32_t index);
const UG_Tensor* UG_ModelInputSpec(const UG_LoadedModel* model, int32_t signature, int32_t index);
int32_t UG_ModelNumOutputs(const UG_LoadedModel* model, int32_t signature);
const char* UG_ModelOutputName(const UG_LoadedModel* model, int32_t signature, int32_t index);
const char* UG_ModelOutputTensorName(const UG_LoadedModel* model, int32_t signature, int32_t index);
const UG_Tensor* UG_ModelOutputSpec(const UG_LoadedModel* model, int32_t signature, int32_t index);

/* The weights are a SavedModel's variables, an ONNX file's initializers, or a GraphDef's constants
 * other than scalars. Statistics of normalisations, masks and shapes are not trainable. */
int32_t UG_ModelNumWeights(const UG_LoadedModel* model);
const char* UG_ModelWeightName(const UG_LoadedModel* model, int32_t index);
int32_t UG_ModelWeightIsTrainable(const UG_LoadedModel* model, int32_t index);

/* The value that a weight has now, in its stored dtype. An unknown name is NOT_FOUND, with the
 * nearest ones in the message. The context's scope owns the result, or else the caller. */
UG_Tensor* UG_GetModelWeight(UG_Context* ctx, const UG_LoadedModel* model, const char* name,
                             UG_Status* status);
/* `value` must have the weight's dtype and shape, and must not be traced. */
UG_Code UG_SetModelWeight(UG_LoadedModel* model, const char* name, const UG_Tensor* value,
                          UG_Status* status);

/* Sets outputs[j] to the tensor named fetch_names[j], with feeds[i] in place of the one named
 * feed_names[i]. A name is that of one of the signature's inputs, for a feed, or outputs, for a
 * fetch; or else that of any weight or tensor of the model.
 *
 * The model keeps what the signature writes to its variables, unless the run fails. Such runs take
 * turns, and cannot be traced. Otherwise it is as UG_RunSession. */
UG_Code UG_RunModel(UG_Context* ctx, UG_LoadedModel* model, int32_t signature,
                    const char* const* feed_names, UG_Tensor* const* feeds, int32_t num_feeds,
                    const char* const* fetch_names, UG_Tensor** outputs, int32_t num_fetches,
                    UG_Status* status);

/* A pure function from the feeds to the fetches, named as above, for any transform or runtime. To
 * train a weight, name it as a feed; the others are constants with the values that they have now.
 * The function writes nothing, but a fetch of "NAME:after" gives what the signature would leave in
 * the weight NAME. The caller deletes the function, which may outlive the model. */
UG_Function* UG_ModelFunction(const UG_LoadedModel* model, int32_t signature,
                              const char* const* feed_names, int32_t num_feeds,
                              const char* const* fetch_names, int32_t num_fetches,
                              UG_Status* status);

/* A signature as a graph, like one from UG_ImportGraph, which the caller deletes. Each weight is a
 * Const of its name. Of a SavedModel it holds only the nodes that the signature needs, and those
 * that the tensors in `names` need. A name that is no tensor's is passed over. */
UG_Context* UG_ModelGraph(const UG_LoadedModel* model, int32_t signature, const char* const* names,
                          int32_t num_names, UG_Status* status);

/* Writes the model in the format that it came in, with the weights as they are now and all else as
 * it was. It may be the model's own path. For a SavedModel it is a folder, which must hold no
 * model, or the same saved_model.pb. As with the saves of files.h, a failure leaves what was there.
 */
UG_Code UG_SaveModel(const UG_LoadedModel* model, const char* path, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_MODEL_H_ */
