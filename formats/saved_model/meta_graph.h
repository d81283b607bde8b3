// One of the graphs in a saved_model.pb or .pbtxt, as plain data.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_META_GRAPH_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_META_GRAPH_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/graphdef/format/definition.h"
#include "formats/import/model_file.h"

namespace ug::saved_model {

struct MetaGraph {
  graphdef::GraphDef graph;
  std::vector<importer::Signature> signatures;
  // What runs as the model is loaded. Either may be empty.
  std::string restore_op;
  std::string init_op;
  std::map<std::string, std::string> assets;  // The file for each tensor that is fed its path.

  // TensorFlow 1 lists the trainable variables by their tensors, and TensorFlow 2 as objects.
  std::optional<std::set<std::string>> trainable_tensors;
  std::optional<std::set<int>> trainable_objects;
  // For each node that calls a signature: the objects that its last inputs stand for.
  std::map<std::string, std::vector<int>> captured_objects;
};

// See UG_LoadModel for the `tags`.
StatusOr<MetaGraph> DecodeMetaGraph(std::string_view bytes, absl::Span<const std::string> tags);

// The key in a checkpoint of each object that has one, by the description of them that it holds.
std::map<int, std::string> KeysOfObjects(const std::string& description);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_META_GRAPH_H_
