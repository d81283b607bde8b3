#include "formats/graphdef/format/other_formats.h"

namespace ug::graphdef {
namespace {

using enum files::FileFormat;

const char* Advice(files::FileFormat format) {
  switch (format) {
    case kSavedModel:
    case kOnnx:
      return ". UG_LoadModel reads it";
    case kCheckpoint:
      return ". It has tensors and no graph; UG_OpenTensorFile reads them";
    case kTensorFlowLite:
      return ". Use the SavedModel that it was converted from";
    case kHdf5:
    case kZip:
      return ". To get a SavedModel, load a Keras model with keras.models.load_model and call its "
             "export method";
    case kMetaGraph:
      return ". To get a frozen graph, restore it with tf.compat.v1.train.import_meta_graph and "
             "call tf.compat.v1.graph_util.convert_variables_to_constants";
    case kUtf16:
      return ". Save it as UTF-8";
    default:
      return "";
  }
}

}  // namespace

Status RefuseOther(files::FileFormat format) {
  return InvalidArgument("this is ", Describe(format), ", not a GraphDef", Advice(format));
}

Status RefuseFolder() {
  return InvalidArgument("this is a folder, not a GraphDef. UG_LoadModel reads a SavedModel");
}

}  // namespace ug::graphdef
