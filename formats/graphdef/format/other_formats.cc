#include "formats/graphdef/format/other_formats.h"

#include <unistd.h>

#include "absl/strings/ascii.h"

namespace ug::graphdef {
namespace {

constexpr char kFreezeFunction[] =
    ", pass a concrete function of it to convert_variables_to_constants_v2 (in "
    "tensorflow.python.framework.convert_to_constants), and write the result's "
    "graph.as_graph_def() with tf.io.write_graph";

Status Refuse(const char* what, const std::string& advice) {
  return InvalidArgument("this is ", what, ", not a GraphDef. To get a frozen graph, ", advice);
}

Status RefuseSavedModel() {
  return Refuse("a SavedModel", Message("load it with tf.saved_model.load", kFreezeFunction));
}

Status RefuseCheckpoint() {
  return Refuse("part of a checkpoint",
                Message("build the model, restore the checkpoint into it", kFreezeFunction));
}

}  // namespace

Status RefuseMetaGraph() {
  return Refuse("the MetaGraph of a checkpoint",
                "restore it with tf.compat.v1.train.import_meta_graph and call "
                "tf.compat.v1.graph_util.convert_variables_to_constants");
}

Status RefuseOtherContent(std::string_view bytes) {
  const absl::string_view stripped =
      absl::StripLeadingAsciiWhitespace({bytes.data(), bytes.size()});
  const std::string_view text(stripped.data(), stripped.size());
  // Both begin with a version number in field 1, where a GraphDef has its nodes.
  if (bytes.starts_with("\x08\x01\x12") || text.starts_with("saved_model_schema_version") ||
      text.starts_with("meta_graphs")) {
    return RefuseSavedModel();
  }
  constexpr char kNewestOnnxVersion = 31;
  if ((bytes.size() > 2 && bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] <= kNewestOnnxVersion &&
       (bytes[2] & 7) == 2) ||
      text.starts_with("ir_version")) {
    return Refuse("an ONNX model",
                  Message("convert it to TensorFlow (onnx2tf does), load it", kFreezeFunction));
  }
  if (bytes.ends_with("\x57\xfb\x80\x8b\x24\x75\x47\xdb") ||
      text.starts_with("model_checkpoint_path")) {
    return RefuseCheckpoint();
  }
  if (text.starts_with("meta_info_def")) return RefuseMetaGraph();
  if (bytes.starts_with("\x89HDF") || bytes.starts_with("PK\x03\x04")) {
    return Refuse("an HDF5 or zip file, such as Keras saves",
                  Message("load it with keras.models.load_model", kFreezeFunction));
  }
  if (bytes.size() > 4 && bytes.substr(4).starts_with("TFL3")) {
    return Refuse("a TensorFlow Lite model",
                  Message("load the model that it was converted from", kFreezeFunction));
  }
  return OkStatus();
}

Status RefuseOtherPath(const std::string& path) {
  const auto exists = [&](const char* suffix) {
    return access((path + suffix).c_str(), F_OK) == 0;
  };
  if (exists("/saved_model.pb") || exists("/saved_model.pbtxt")) return RefuseSavedModel();
  if (exists("/checkpoint") || exists(".index") || path.find(".data-0") != std::string::npos) {
    return RefuseCheckpoint();
  }
  return OkStatus();
}

}  // namespace ug::graphdef
