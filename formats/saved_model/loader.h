// Gives a SavedModel's variables and tables their values as TensorFlow does: by its restore op and
// then its init op. That also shows which tensor of the checkpoint each variable is.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_LOADER_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_LOADER_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/graphdef/import/stateful.h"
#include "formats/saved_model/checkpoint.h"
#include "formats/saved_model/meta_graph.h"

namespace ug::saved_model {

// Where a variable is in the checkpoint.
struct Stored {
  std::string key;
  Box box;
};

struct Loaded {
  struct State {
    StatusOr<TensorRef> value;  // A literal, or why there is none.
    std::optional<Stored> stored;
  };

  std::vector<State> slots;
  std::map<int, std::string> object_keys;    // See KeysOfObjects.
  std::map<std::string, TensorRef> tensors;  // Those of the checkpoint that were restored, whole.
};

// `checkpoint` is null if the folder has none.
StatusOr<Loaded> RunLoadOps(const std::string& folder, const MetaGraph& meta,
                            const graphdef::StatefulGraph& graph, const Checkpoint* checkpoint,
                            Evaluator& evaluator);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_LOADER_H_
