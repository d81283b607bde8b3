// How an ONNX node becomes our ops: the table of rules, and what a rule works with.
//
// A rule takes sizes as expressions where it can. Where it needs a rank, a size or an input's
// elements as numbers it asks the Translation. If the trace does not know them, the rule ends there
// and the node is deferred: see core/transforms/deferred.h. A rule also ends at any error that a
// Translation finds, so it may rely on every answer.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_TRANSLATION_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_TRANSLATION_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/context/algebra.h"
#include "core/graph/ops/imported.h"
#include "formats/import/block.h"

namespace ug::onnx::reader {

class Translation;

struct Rule {
  // It computes with float32 in the place of 16-bit floats, and each result is rounded once.
  Rule& Widens() {
    widens = true;
    return *this;
  }
  // These inputs are statistics, masks, tables or scales, which training leaves alone.
  Rule& Fixed(std::vector<int> inputs) {
    fixed = std::move(inputs);
    return *this;
  }

  // It takes seeds from the operation's stream.
  Rule& Draws() {
    draws = true;
    return *this;
  }

  // Its inputs may be sequences.
  Rule& OnSequences() {
    on_sequences = true;
    return *this;
  }

  std::function<void(Translation&)> apply;
  bool widens = false;
  bool draws = false;
  bool on_sequences = false;
  std::vector<int> fixed;
};

class Rules {
 public:
  // A rule returns the one output, or declares all through Translation::Output.
  Rule& Add(const char* op, Expr (*rule)(Translation&)) { return AddBound(op, rule); }
  Rule& Add(const char* op, void (*rule)(Translation&)) { return rules_[op] = {rule}; }
  // One that is made from a row of a table.
  Rule& AddBound(const char* op, std::function<Expr(Translation&)> rule);

  const Rule* Find(const std::string& op) const;

 private:
  std::map<std::string, Rule> rules_;
};

// Null if there is none. Outside the standard domain `op` has the domain and a dot in front.
const Rule* FindRule(const std::string& op);

// One for each file in rules/.
void AddAttentionRules(Rules& rules);
void AddControlRules(Rules& rules);
void AddConvolutionRules(Rules& rules);
void AddDetectionRules(Rules& rules);
void AddElementwiseRules(Rules& rules);
void AddIndexingRules(Rules& rules);
void AddLayoutRules(Rules& rules);
void AddNormalisationRules(Rules& rules);
void AddPoolingRules(Rules& rules);
void AddProductRules(Rules& rules);
void AddRandomRules(Rules& rules);
void AddRecurrentRules(Rules& rules);
void AddReductionRules(Rules& rules);
void AddResamplingRules(Rules& rules);
void AddSequenceRules(Rules& rules);
void AddSignalRules(Rules& rules);

// What a vertex stands for. It is named after its first output. A deferred node keeps it.
struct Operation final : Object, importer::NodeDef {
  enum class Role {
    kOp,
    kInput,
    kInitializer,
    kOutput  // One of several of an op, or that of a call.
  };
  struct Subgraph {
    std::string attribute;
    int num_inputs = 0;
    int num_outputs = 0;
  };

  Role role = Role::kOp;
  // What the file says of each output. The dtype is kInvalid where that is nothing.
  std::vector<TensorSpec> declared;

  const Rule* rule = nullptr;
  int64_t opset = 0;
  bool from_pytorch = false;
  std::vector<int> positions;       // Of each input among the vertex's; -1 if it is left out.
  std::vector<Subgraph> subgraphs;  // One for each of the vertex's regions.

  Ref<SeedStream> stream;  // All the functions of a model share it.

  TensorRef value;  // Of an initializer, and its number among the model's weights.
  int weight = -1;
};

inline const Operation& OperationOf(const importer::Vertex& vertex) {
  return static_cast<const Operation&>(*vertex.def);
}

using SubgraphEmitter = absl::FunctionRef<Status(int subgraph, Context&, Inputs, Outputs&)>;

// Applies the operation's rule, or defers it.
Status Translate(Context& context, const Operation& operation, Inputs inputs, SubgraphEmitter emit,
                 Outputs& outputs);

class Translation : public Emitter {
 public:
  using Exprs = std::vector<Expr>;

  Translation(Context& context, const Operation& operation, Inputs inputs, SubgraphEmitter emit)
      : Emitter(context), operation_(operation), inputs_(inputs), emit_(emit) {}

  // UNAVAILABLE if it is too early. In that case `specs` cover the outputs to come.
  Status Run(Outputs& outputs, std::vector<TensorSpec>& specs);

  const std::string& op() const { return operation_.op; }
  const Ref<SeedStream>& stream() const { return operation_.stream; }
  int64_t opset() const { return operation_.opset; }
  bool from_pytorch() const { return operation_.from_pytorch; }

  int num_inputs() const { return static_cast<int>(operation_.positions.size()); }
  bool has(int i) const { return i < num_inputs() && operation_.positions[i] >= 0; }
  Expr input(int i = 0);
  // Absent if it is left out.
  Expr optional(int i) { return has(i) ? input(i) : Expr(); }
  // Those from `first` on, of which there are `least` or more.
  Exprs inputs(int first = 0, int least = 1);
  // An input of one element as a scalar. Writers often give it an axis.
  Expr scalar(int i);
  // An input of integers as a vector.
  Expr integers(int i);

  // A rule may declare more outputs than the node has.
  int num_outputs() const { return static_cast<int>(operation_.declared.size()); }
  void Output(Expr value) { outputs_.push_back(std::move(value)); }
  void OutputAll(const Exprs& values);
  // Says what the next output will be if the node is deferred. Without it, that has the dtype of
  // the first input and any shape.
  void Expect(DType dtype, int rank = kUnknown) {
    expected_.push_back({dtype, Shape::Unknown(rank)});
  }
  void ExpectLike(const Expr& x) { Expect(x.dtype(), x.rank()); }
  void Expect(TensorSpec spec) { expected_.push_back(std::move(spec)); }

  // An attribute that has no `otherwise` is required.
  bool HasAttr(std::string_view name) const;
  int64_t IntAttr(std::string_view name, std::optional<int64_t> otherwise = {});
  bool Flag(std::string_view name, bool otherwise = false) { return IntAttr(name, otherwise) != 0; }
  // From `least` to the largest int32.
  int64_t CountAttr(std::string_view name, std::optional<int64_t> otherwise = {},
                    int64_t least = 1);
  double FloatAttr(std::string_view name, std::optional<double> otherwise = {});
  DType TypeAttr(std::string_view name, DType otherwise = DType::kInvalid);
  // These two are empty if absent.
  Dims IntsAttr(std::string_view name);
  std::vector<std::string> StringsAttr(std::string_view name);
  // A tensor, or one or a list of floats. Absent if it is.
  Expr TensorAttr(std::string_view name);
  // The first choice is the default.
  std::string_view Choice(std::string_view name, std::initializer_list<std::string_view> choices);

  // Null if the node has no such subgraph.
  const Operation::Subgraph* FindSubgraph(std::string_view name) const;
  const Operation::Subgraph& RequireSubgraph(std::string_view name, int num_inputs,
                                             int num_outputs);
  // Emits into `e`, which may be the trace of a loop or branch, and leaves any error there.
  Exprs Call(const Operation::Subgraph& subgraph, Emitter& e, const Exprs& arguments);

  // Each of these may defer the node.
  int Rank(const Expr& x, int least = 0, int most = kMaxRank);
  int64_t Size(const Expr& x, int64_t axis);
  const Tensor& Elements(const Expr& x);
  Dims Values(const Expr& x);
  int64_t Value(const Expr& x);
  // An axis of `x`, or of a tensor of that rank, counted from the front.
  int Axis(int64_t axis, const Expr& x) { return Axis(axis, Rank(x)); }
  int Axis(int64_t axis, int rank);
  // The attribute "axis", by default 0, as it is. This needs no rank.
  int AxisAttr(const Expr& x);
  // The sizes of `x` as scalars.
  Exprs Sizes(const Expr& x);

  template <typename... Parts>
  [[noreturn]] void Reject(const Parts&... parts) {
    End(InvalidArgument(parts...));
  }
  [[noreturn]] void End(const Status& error);

 private:
  const importer::AttrValue* Find(std::string_view name, importer::AttrValue::Kind kind,
                                  bool required, bool one);
  [[noreturn]] void Wait(const char* what, const Expr& x);

  const Operation& operation_;
  const Inputs inputs_;
  const SubgraphEmitter emit_;
  std::map<int, Expr> widened_;
  Outputs fetched_;  // Copies on the host.
  Exprs outputs_;
  std::vector<TensorSpec> expected_;
};

using Exprs = Translation::Exprs;

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_TRANSLATION_H_
