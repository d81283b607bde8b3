// What a model's format supplies: its signatures and weights, its graph, and a way to save it.

#ifndef UNIGRAD_FORMATS_IMPORT_MODEL_FILE_H_
#define UNIGRAD_FORMATS_IMPORT_MODEL_FILE_H_

#include <string>
#include <vector>

#include "core/graph/builder.h"

namespace ug::importer {

inline constexpr char kDefaultSignature[] = "serving_default";

// An input or output of a signature.
struct Endpoint {
  std::string name;
  std::string tensor;  // Its name in the graph, or "^node" for an output that is only an effect.
  TensorSpec spec;     // The dtype is kInvalid for one that we lack.
};

struct Signature {
  std::string name;
  std::vector<Endpoint> inputs;
  std::vector<Endpoint> outputs;
  std::string effect;  // For one with no outputs: the "^node" that runs it.
};

struct Weight {
  std::string name;
  TensorRef stored;  // A literal.
  bool trainable = false;
};

// The tensors, by name, that a graph is to hold. A name that the model lacks is no error.
struct Wanted {
  absl::Span<const std::string> fetches;  // With the writes that they depend on.
  absl::Span<const std::string> feeds;    // Without those.
};

struct ModelGraph {
  struct Write {
    int weight;
    TensorRef value;  // Of the builder's trace.
  };

  // An open trace with named nodes, in which the inputs are parameters and each weight is a Const
  // of its name. Any tensor of it may be fed, so it must not depend on the weights' values.
  Ref<GraphBuilder> builder;
  std::vector<Write> writes;
  std::vector<std::string> effects;  // The fetches "^node" that are carried out by those alone.
};

// Immutable once it has been read, so any thread may use it.
class ModelFile {
 public:
  virtual ~ModelFile() = default;

  // As UG_ModelFormat gives it.
  virtual const char* format() const = 0;

  // `values` has a literal for each weight, or null for one that has no value yet. The graph may
  // hold more than is wanted.
  virtual StatusOr<ModelGraph> Import(const Wanted& wanted, Inputs values,
                                      Evaluator& evaluator) const = 0;

  // A weight whose value is still `stored` itself has not changed.
  virtual Status Save(const std::string& path, Inputs values) const = 0;

  std::vector<Signature> signatures;
  std::vector<Weight> weights;
  // The last so many weights are state that no file keeps, such as a table, and are not listed.
  // Only these may start with no value.
  int num_transient = 0;
};

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_MODEL_FILE_H_
