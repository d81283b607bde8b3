// A model of any format, with the values that its weights have now. Safe to share between threads.

#ifndef UNIGRAD_FORMATS_MODEL_MODEL_H_
#define UNIGRAD_FORMATS_MODEL_MODEL_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/function/recent.h"
#include "core/function/session.h"
#include "formats/import/model_file.h"

namespace ug::model {

// `user`, the caller's name, goes in front of an error.
class Model {
 public:
  using Names = Session::Names;

  Model(std::unique_ptr<const importer::ModelFile> file, Evaluator& evaluator);
  ~Model();

  const importer::ModelFile& file() const { return *file_; }
  int num_weights() const { return static_cast<int>(file_->weights.size()) - file_->num_transient; }

  // Null stands for the default.
  StatusOr<int> FindSignature(const char* user, const char* name) const;

  StatusOr<TensorRef> Get(const char* user, std::string_view name) const;
  // `value` is on the host.
  Status Set(const char* user, std::string_view name, const Tensor& value);

  // See UG_RunModel. A `runtime` runs the graph in place of the evaluator's.
  Status Run(const char* user, Context& context, const Runtime* runtime, int signature,
             Names feed_names, Inputs feeds, Names fetch_names, Outputs& outputs);
  // See UG_ModelFunction.
  StatusOr<Closure> Function(const char* user, int signature, Names feed_names,
                             Names fetch_names) const;
  // See UG_ModelGraph.
  StatusOr<Ref<GraphBuilder>> Graph(int signature, Names names) const;

  Status Save(const std::string& path) const;

 private:
  struct State {
    Outputs values;
    // Which weights have been set or written. A run is fed those, and holds the rest as constants.
    std::vector<bool> varying;
    // Goes up when `varying` or a value's shape changes, which outdates every Part.
    int64_t generation = 0;
  };
  struct Part;

  StatusOr<int> FindWeight(const char* user, std::string_view name) const;
  // A copy in which each value is a literal.
  StatusOr<State> Snapshot() const;
  // Under the lock.
  void Store(int weight, TensorRef value);
  // For a run, or with no `runs` for a pure function.
  StatusOr<Ref<Part>> NewPart(const char* user, int signature, Names feed_names, Names fetch_names,
                              bool runs) const;

  const std::unique_ptr<const importer::ModelFile> file_;
  const Ref<Evaluator> evaluator_;
  HashMap<std::string_view, int> weights_by_name_;

  mutable Mutex mutex_;
  State state_;
  Recent<Part, Session::kMaxParts> parts_;
};

}  // namespace ug::model

#endif  // UNIGRAD_FORMATS_MODEL_MODEL_H_
