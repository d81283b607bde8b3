// Replaces loops over scalars and tiny tensors with programs for the register machine.

#include <cstring>

#include "backends/executor/passes/passes.h"
#include "backends/executor/prepared_op.h"
#include "backends/executor/scalar/native.h"
#include "backends/executor/scalar/translate.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"
#include "core/tensor/list.h"

namespace ug {
namespace {

using scalar::Cell;
using scalar::Machine;
using scalar::Variable;

void ToCells(const Tensor* tensor, const TensorSpec& spec, Cell* cells) {
  const size_t bytes = SizeOf(spec.dtype);
  for (int64_t i = 0; i < spec.shape.size(); ++i) {
    cells[i] = 0;
    if (tensor != nullptr) std::memcpy(&cells[i], tensor->data() + i * bytes, bytes);
  }
}

TensorRef FromCells(const Cell* cells, const TensorSpec& spec) {
  TensorRef tensor = Tensor::New(spec.dtype, spec.shape);
  const size_t bytes = SizeOf(spec.dtype);
  for (int64_t i = 0; i < tensor->size(); ++i)
    std::memcpy(tensor->mutable_data() + i * bytes, &cells[i], bytes);
  return tensor;
}

// A list that goes from one of these loops to another, as a forward loop's does to its backward
// loop, travels packed: as the int64 vector of its cells.
class ScalarLoop final : public Object {
 public:
  ScalarLoop(scalar::Program program, std::vector<TensorSpec> specs)
      : outputs(std::move(specs)),
        program_(std::move(program)),
        native_(scalar::NativeCode::Generate(program_)) {}

  Status Run(Context& host, Inputs inputs, Outputs& results) const {
    Machine machine(program_, host);
    for (int i = 0; i < inputs.size(); ++i) {
      UG_RETURN_IF_ERROR(CheckList(program_.variables[i], *inputs[i]));
      Load(program_.variables[i], *inputs[i], machine);
    }
    native_ ? native_->Run(machine) : machine.Run();
    if (absl::IsResourceExhausted(machine.status)) throw std::bad_alloc();
    UG_RETURN_IF_ERROR(machine.status);
    for (int i = 0; i < inputs.size(); ++i) {
      results.push_back(Unload(program_.variables[i], outputs[i], machine));
    }
    return OkStatus();
  }

  const std::vector<TensorSpec> outputs;

 private:
  // What an empty list was declared to hold is not known until the run.
  static Status CheckList(const Variable& variable, const Tensor& input) {
    if (input.dtype() != DType::kVariant) return OkStatus();
    const TensorList& list = TensorList::Of(input);
    const TensorSpec declared{list.element_dtype(), list.element_shape()};
    if (!variable.written || declared.Covers(variable.spec)) return OkStatus();
    return InvalidArgument("TensorListPushBack: the item is ", variable.spec,
                           ", but the list is of ", declared);
  }

  static void Load(const Variable& variable, Tensor& input, Machine& machine) {
    if (variable.kind == Variable::Kind::kCells) {
      return ToCells(&input, variable.spec, machine.cells.data() + variable.first);
    }
    if (variable.kind == Variable::Kind::kArray) {
      TensorRef& array = machine.arrays[variable.first];
      array = variable.written ? input.Steal() : input.Alias();
      if (array) return;
      array = Tensor::New(input.dtype(), input.shape());
      std::memcpy(array->mutable_data(), input.data(), input.bytes());
      return;
    }
    scalar::StackPointers& stack = machine.stacks[variable.first];
    if (input.dtype() != DType::kVariant) {
      Cell* bottom = input.mutable_data<Cell>();
      stack = {bottom, bottom + input.size(), bottom + input.size()};
      machine.stack_buffers[variable.first] = TensorRef(&input);
      if (variable.written) machine.Grow(variable.first, 0);
      return;
    }
    const TensorList& list = TensorList::Of(input);
    const int64_t width = variable.spec.shape.size();
    machine.Grow(variable.first, list.size() * width);
    for (int64_t i = 0; i < list.size(); ++i, stack.top += width)
      ToCells(list.Get(i), variable.spec, stack.top);
  }

  static TensorRef Unload(const Variable& variable, const TensorSpec& spec, Machine& machine) {
    if (variable.kind == Variable::Kind::kCells)
      return FromCells(machine.cells.data() + variable.first, variable.spec);
    if (variable.kind == Variable::Kind::kArray) return std::move(machine.arrays[variable.first]);
    const scalar::StackPointers& stack = machine.stacks[variable.first];
    if (spec.dtype != DType::kVariant)
      return machine.stack_buffers[variable.first]->Alias({stack.top - stack.bottom});
    Ref<TensorList> list = New<TensorList>(variable.spec.dtype, Shape::Unknown());
    for (const Cell* cell = stack.bottom; cell != stack.top; cell += variable.spec.shape.size()) {
      list->Push(FromCells(cell, variable.spec));
    }
    return TensorList::ToTensor(std::move(list), spec);
  }

  const scalar::Program program_;
  const std::unique_ptr<scalar::NativeCode> native_;
};

const OpDef& ScalarLoopDef() {
  static const OpDef& def = []() -> const OpDef& {
    OpDef record =
        PreparedOp<ScalarLoop>("_ScalarLoop", "A loop on the register machine.", kAnyDType);
    record.evaluate = [](Context& host, const Op& op, Inputs inputs, Outputs& outputs) {
      return op.attr("work").As<ScalarLoop>().Run(host, inputs, outputs);
    };
    return **RegisterOp(std::move(record));
  }();
  return def;
}

}  // namespace

StatusOr<GraphRef> CompileScalarLoops(const Graph& graph, Context& host) {
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
  std::vector<std::optional<scalar::Program>> programs(graph.nodes.size());
  std::vector<bool> stays_list(graph.values.size());
  for (int n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (needed[n] && node.op.Is("While")) programs[n] = scalar::Translate(node.op, host);
    for (const int id : node.inputs) stays_list[id] = stays_list[id] || (needed[n] && !programs[n]);
  }
  for (const int id : graph.results) {
    if (id != kNoValue) stays_list[id] = true;
  }
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    std::optional<scalar::Program>& program = programs[&node - graph.nodes.data()];
    if (!program) {
      // An outer loop that stays may hold inner ones that need not.
      UG_ASSIGN_OR_RETURN(const Op op, MapSubgraphs(node.op, host, CompileScalarLoops));
      return builder.Execute(op, inputs, outputs);
    }
    std::vector<TensorSpec> specs;
    for (const int id : node.outputs) {
      const bool packed = graph.spec(id).dtype == DType::kVariant && !stays_list[id];
      specs.push_back(packed ? TensorSpec{DType::kInt64, Shape::Unknown(1)} : graph.spec(id));
    }
    const auto loop = New<ScalarLoop>(*std::move(program), std::move(specs));
    return builder.Execute(Op(ScalarLoopDef(), {{"work", loop}}), inputs, outputs);
  };
  return Rewrite(graph, host, rewrite);
}

}  // namespace ug
