#include "formats/graphdef/format/other_formats.h"

namespace ug::graphdef {
namespace {

using enum files::FileFormat;

std::string Freeze(const char* load) {
  return Message(". To get a frozen graph, ", load,
                 ", pass a concrete function of it to convert_variables_to_constants_v2 (in "
                 "tensorflow.python.framework.convert_to_constants), and write the result's "
                 "graph.as_graph_def() with tf.io.write_graph");
}

std::string Advice(files::FileFormat format) {
  switch (format) {
    case kSavedModel:
      return Freeze("load it with tf.saved_model.load");
    case kCheckpoint:
      return Freeze("build the model, restore the checkpoint into it");
    case kOnnx:
      return Freeze("convert it to TensorFlow (onnx2tf does), load it");
    case kTensorFlowLite:
      return Freeze("load the model that it was converted from");
    case kHdf5:
    case kZip:
      return Freeze("load a Keras model with keras.models.load_model");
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
  return InvalidArgument("this is a folder, not a GraphDef",
                         Freeze("load a SavedModel with tf.saved_model.load"));
}

}  // namespace ug::graphdef
