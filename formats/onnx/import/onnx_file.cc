#include "formats/onnx/import/onnx_file.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "formats/import/importer.h"
#include "formats/import/weights.h"
#include "formats/onnx/import/linker.h"

namespace ug::onnx::reader {
namespace {

using importer::Vertex;
using NameSet = std::set<std::string_view>;

// Emits into a builder, and keeps what the rules assume, which that does only once it has names.
class AssumptionRecorder final : public Context, public AssumptionKeeper {
 public:
  explicit AssumptionRecorder(GraphBuilder& builder) : builder_(builder) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    return op.def().infer ? builder_.Execute(op, inputs, outputs)
                          : Expand(*this, op, inputs, outputs);
  }
  const Trace* trace() const override { return builder_.trace(); }
  Evaluator& evaluator() override { return builder_.evaluator(); }
  Assumptions* assumptions() override { return &assumptions_; }

 private:
  GraphBuilder& builder_;
  Assumptions assumptions_;
};

// PyTorch writes a group normalisation as a Reshape, an InstanceNormalization whose scale and bias
// are ones and zeros, and then its own scale and bias.
bool NormalisesGroups(const importer::Block& block, const Vertex& vertex, Inputs inputs) {
  const auto is_all = [](const Tensor* tensor, double value) {
    if (tensor == nullptr || !IsFloat(tensor->dtype())) return false;
    for (int64_t i = 0; i < tensor->size(); ++i) {
      if (tensor->FloatAt(i) != value) return false;
    }
    return true;
  };
  return OperationOf(vertex).op == "InstanceNormalization" && inputs.size() == 3 &&
         vertex.inputs[0].vertex >= 0 && block.vertices[vertex.inputs[0].vertex].op == "Reshape" &&
         is_all(inputs[1]->value(), 1) && is_all(inputs[2]->value(), 0);
}

class ProgramImporter final : public importer::Importer {
 public:
  // No rule gets to see the elements of the values that are `fed`.
  ProgramImporter(GraphBuilder& builder, Inputs weights, NameSet fed)
      : Importer(builder),
        recorder_(New<AssumptionRecorder>(builder)),
        weights_(weights),
        fed_(std::move(fed)) {}

  Status ImportAll(const Program& program) {
    std::vector<int> all(program.blocks.front().vertices.size());
    std::iota(all.begin(), all.end(), 0);
    UG_RETURN_IF_ERROR(Import(program.blocks, all));
    *builder().assumptions() = std::move(*recorder_->assumptions());
    return OkStatus();
  }

  // The values that a rule has taken as an input that is not for training.
  const std::vector<int>& fixed() const { return fixed_; }

 private:
  Status EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs,
                Outputs& outputs) override {
    const Operation& operation = OperationOf(vertex);
    Emitter e(scope.context);
    switch (operation.role) {
      case Operation::Role::kInput:
        outputs.push_back(builder().AddParameter(operation.declared[0]));
        break;
      case Operation::Role::kInitializer: {
        const TensorRef value =
            operation.weight >= 0 ? TensorRef(weights_[operation.weight]) : operation.value;
        outputs.push_back(e.Apply(Op(Def<"Const">(), {{"value", value}}), {}).ref());
        break;
      }
      case Operation::Role::kOutput:
        outputs.emplace_back(inputs[0]);
        break;
      case Operation::Role::kOp:
        UG_RETURN_IF_ERROR(EmitByRule(scope, vertex, inputs, outputs));
    }
    UG_RETURN_IF_ERROR(e.status());
    const Tensor& first = *outputs[0];
    if (scope.depth == 0 && fed_.contains(operation.name) && first.dtype() != DType::kVariant &&
        (first.value() != nullptr || first.partial_value() != nullptr)) {
      const TensorSpec& declared = operation.declared[0];
      const Shape& shape = declared.dtype == first.dtype() ? declared.shape : first.shape();
      outputs[0] = Apply<"_Default">({Expr(e, outputs[0])}, {{"shape", Share(shape)}}).ref();
    }
    return e.status();
  }

  Status EmitByRule(const Scope& scope, const Vertex& vertex, Inputs inputs, Outputs& outputs) {
    const Operation& operation = OperationOf(vertex);
    const bool groups = NormalisesGroups(scope.block, vertex, inputs);
    for (const int i : groups ? std::vector<int>{1, 2} : operation.rule->fixed) {
      const int position = i < operation.positions.size() ? operation.positions[i] : -1;
      if (position < 0 || inputs[position]->trace() != builder().trace()) continue;
      fixed_.push_back(inputs[position]->index());
      if (scope.depth > 0) NoteValueRead(*recorder_, *inputs[position]);
    }
    // The captures of each subgraph follow those of the one before.
    std::vector<Inputs> captures;
    size_t next = std::ranges::count_if(operation.positions, [](int p) { return p >= 0; });
    for (int r = 0; r < vertex.regions.size(); ++r) {
      const size_t count = vertex.regions[r].parameters.size() - operation.subgraphs[r].num_inputs;
      captures.push_back(inputs.subspan(std::exchange(next, next + count), count));
      // A subgraph keeps no record of the axes and sizes that its rules have read.
      for (const Tensor* capture : captures.back()) {
        if (!IsInexact(capture->dtype())) NoteValueRead(*recorder_, *capture);
      }
    }
    const auto emit = [&](int r, Context& context, Inputs arguments, Outputs& results) {
      TensorPointers all(arguments.begin(), arguments.end());
      all.insert(all.end(), captures[r].begin(), captures[r].end());
      Scope inner{*vertex.regions[r].block, context, nullptr, scope.depth + 1};
      return EmitRegion(inner, vertex.regions[r], all, results);
    };
    return Translate(scope.depth == 0 ? *recorder_ : scope.context, operation, inputs, emit,
                     outputs);
  }

  TensorSpec GuessOutput(const Vertex& vertex, int k) const override {
    const TensorSpec& declared = OperationOf(vertex).declared[k];
    return declared.dtype != DType::kInvalid ? declared
                                             : TensorSpec{DType::kFloat32, Shape::Unknown()};
  }

  const Ref<AssumptionRecorder> recorder_;
  const Inputs weights_;
  const NameSet fed_;
  std::vector<int> fixed_;
};

class OnnxFile final : public importer::ModelFile {
 public:
  Status Read(const std::string& path, std::string bytes, Evaluator& evaluator) {
    name_ = path.substr(path.rfind('/') + 1);
    UG_RETURN_IF_ERROR(contents_.Read(path, std::move(bytes)));
    UG_RETURN_IF_ERROR(Link(contents_, program_));
    signatures = {program_.signature};
    weights = program_.weights;

    TensorPointers stored;
    for (const importer::Weight& weight : weights) stored.push_back(weight.stored.get());
    const Ref<GraphBuilder> builder = New<GraphBuilder>(name_, evaluator);
    ProgramImporter importer(*builder, stored, {});
    UG_RETURN_IF_ERROR(importer.ImportAll(program_));
    const Graph& graph = builder->graph();
    NameSet trainable;
    const std::vector<int> readers = CountUses(graph);
    for (const Node* node : importer::FindWeights(graph, importer.fixed())) {
      if (readers[node->outputs[0]] > 0) trainable.insert(node->op.name());
    }
    for (importer::Weight& weight : weights) weight.trainable = trainable.contains(weight.name);
    for (importer::Endpoint& output : signatures[0].outputs) {
      const StatusOr<int> id = builder->names().FindValue("", output.tensor);
      if (id.ok() && !graph.producer(*id).op.Is("_Unsupported"))
        Refine(graph.spec(*id), output.spec);
    }
    return OkStatus();
  }

  const char* format() const override { return "ONNX"; }

  StatusOr<importer::ModelGraph> Import(const importer::Wanted& wanted, Inputs values,
                                        Evaluator& evaluator) const override {
    NameSet fed(wanted.feeds.begin(), wanted.feeds.end());
    // A run is fed the weights that have been set, and a rule may read such a one as a shape.
    for (int w = 0; w < values.size(); ++w) {
      if (!weights[w].trainable && values[w] != weights[w].stored.get())
        fed.insert(weights[w].name);
    }
    Ref<GraphBuilder> builder = New<GraphBuilder>(name_, evaluator);
    UG_RETURN_IF_ERROR(ProgramImporter(*builder, values, std::move(fed)).ImportAll(program_));
    return importer::ModelGraph{std::move(builder)};
  }

  Status Save(const std::string& path, Inputs values) const override {
    std::map<std::string, const Tensor*> changed;
    for (int w = 0; w < values.size(); ++w) {
      if (values[w] != weights[w].stored.get()) changed[weights[w].name] = values[w];
    }
    return contents_.Save(path, changed);
  }

 private:
  // What a file declares is often out of date, so it only adds to what the ops tell.
  static void Refine(const TensorSpec& inferred, TensorSpec& declared) {
    const Shape shape = declared.dtype == inferred.dtype ? declared.shape : inferred.shape;
    declared = inferred;
    declared.shape = Unify(inferred.shape, shape).value_or(inferred.shape);
  }

  std::string name_;
  Contents contents_;
  Program program_;
};

}  // namespace
}  // namespace ug::onnx::reader

namespace ug::onnx {

StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string& path, std::string bytes,
                                                         Evaluator& evaluator) {
  auto file = std::make_unique<reader::OnnxFile>();
  UG_RETURN_IF_ERROR(file->Read(path, std::move(bytes), evaluator));
  return file;
}

}  // namespace ug::onnx
