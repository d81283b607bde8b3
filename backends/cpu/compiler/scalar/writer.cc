#include "backends/cpu/compiler/scalar/writer.h"

#include <cstring>
#include <numeric>

#include "backends/cpu/kernels/elementwise.h"
#include "backends/cpu/routines/casts.h"
#include "core/context/evaluator.h"

namespace ug::scalar {
namespace {

using Code = CellOp::Code;
using Kind = Variable::Kind;

// Beyond this, vector kernels are faster than one CellOp for each element.
constexpr int64_t kMostElements = 12;

// `items`, of shape `from`, broadcast to `to`.
Dims Spread(const Dims& items, const Shape& from, const Shape& to) {
  Dims spread;
  for (int64_t i = 0; i < to.size(); ++i) {
    int64_t source = 0;
    for (int64_t back = 1, rest = i, stride = 1; back <= from.rank(); ++back) {
      source += rest % to[-back] % from[-back] * stride;
      rest /= to[-back];
      stride *= from[-back];
    }
    spread.push_back(items[source]);
  }
  return spread;
}

}  // namespace

bool IsTiny(const TensorSpec& spec) {
  return spec.is_static() && spec.shape.size() <= kMostElements && !IsComplex(spec.dtype);
}

Writer::Writer(CellProgram& program, Evaluator& evaluator)
    : program_(program), evaluator_(evaluator) {
  program_.cells = {0};
}

Dims Writer::NewCells(int64_t count) {
  Dims cells(count);
  std::iota(cells.begin(), cells.end(), program_.cells.size());
  program_.cells.resize(program_.cells.size() + count);
  return cells;
}

int Writer::Add(CellOp op) {
  program_.ops.push_back(op);
  return static_cast<int>(program_.ops.size()) - 1;
}

int Writer::Compute(CellOp op) {
  op.out = static_cast<int>(NewCells(1)[0]);
  Add(op);
  return op.out;
}

int Writer::Apply(const cpu::Primitive& primitive, int a, int b, int c) {
  return Compute({.code = Code::kPrimitive, .a = a, .b = b, .c = c, .primitive = primitive});
}

bool Writer::Write(const Graph& graph, const Node& node, const Values& inputs, bool writable,
                   Values& outputs) {
  const Op& op = node.op;
  if (std::any_of(inputs.begin() + !inputs.empty(), inputs.end(),
                  [](const Value& v) { return v.variable >= 0; })) {
    return false;
  }
  if (!inputs.empty() && inputs[0].variable >= 0)
    return Access(graph, node, inputs, writable, outputs);
  if (op.Is(OpKind::kConstant) && !IsTiny(graph.spec(node.outputs[0]))) {
    return Table(*graph.constant(node.outputs[0]), outputs);
  }
  if (op.def().stateful || op.CallsOut() ||
      !std::ranges::all_of(node.outputs, [&](int id) { return IsTiny(graph.spec(id)); })) {
    return false;
  }
  if (op.Is(OpKind::kConstant)) return Constant(*graph.constant(node.outputs[0]), outputs);
  if (op.def().elementwise()) return Elementwise(graph, node, inputs, outputs);
  if (op.Is("MatMul")) return Product(graph, node, inputs, outputs);
  if (op.Is(OpKind::kReduction)) return Reduce(op.def().reduction, graph, node, inputs, outputs);
  return op.def().moves() && Rearrange(graph, node, inputs, outputs);
}

bool Writer::Constant(const Tensor& value, Values& outputs) {
  outputs.push_back({NewCells(value.size())});
  const size_t bytes = SizeOf(value.dtype());
  for (int64_t i = 0; i < value.size(); ++i) {
    std::memcpy(&program_.cells[outputs[0].cells[i]], value.data() + i * bytes, bytes);
  }
  return true;
}

bool Writer::Table(const Tensor& value, Values& outputs) {
  if (value.rank() == 0) return false;  // A list.
  outputs.push_back({{}, static_cast<int>(program_.variables.size())});
  program_.variables.push_back({.kind = Kind::kArray,
                                .spec = value.spec(),
                                .first = program_.num_arrays++,
                                .constant = value.Alias()});
  return true;
}

bool Writer::Elementwise(const Graph& graph, const Node& node, const Values& inputs,
                         Values& outputs) {
  const TensorSpec& result = graph.spec(node.outputs[0]);
  const cpu::Primitive primitive = PrimitiveOf(graph, node);
  if (!primitive) return false;
  std::vector<Dims> operands(3, Dims(result.shape.size()));
  for (int i = 0; i < inputs.size(); ++i) {
    operands[i] = Spread(inputs[i].cells, graph.spec(node.inputs[i]).shape, result.shape);
  }
  Dims& cells = outputs.emplace_back().cells;
  for (int64_t i = 0; i < result.shape.size(); ++i) {
    cells.push_back(Apply(primitive, operands[0][i], operands[1][i], operands[2][i]));
  }
  return true;
}

bool Writer::Reduce(Reduction reduction, const Graph& graph, const Node& node, const Values& inputs,
                    Values& outputs) {
  const TensorSpec& source = graph.spec(node.inputs[0]);
  const Tensor* axes = graph.constant(node.inputs[1]);
  const cpu::Primitive primitive = cpu::FindCombiner(reduction, source.dtype);
  if (axes == nullptr || source.shape.size() == 0 || !primitive) return false;
  Dims kept = source.shape.dims();
  for (const int64_t axis : axes->Ints()) kept[(axis + kept.size()) % kept.size()] = 1;
  Dims positions(Shape(kept).size());
  std::iota(positions.begin(), positions.end(), 0);
  const Dims destination = Spread(positions, kept, source.shape);
  // As in the kernel, a sum of several floats starts from +0, and so is never -0.
  const bool from_zero = reduction == Reduction::kSum && IsFloat(source.dtype) &&
                         destination.size() > positions.size();
  Dims& cells =
      outputs.emplace_back(Value{Dims(positions.size(), from_zero ? kZeroCell : -1)}).cells;
  for (size_t i = 0; i < destination.size(); ++i) {
    int64_t& sum = cells[destination[i]];
    sum = sum < 0 ? inputs[0].cells[i] : Apply(primitive, sum, inputs[0].cells[i]);
  }
  return true;
}

bool Writer::Product(const Graph& graph, const Node& node, const Values& inputs, Values& outputs) {
  const TensorSpec& result = graph.spec(node.outputs[0]);
  const bool flip_a = node.op.Bool("transpose_a");
  const bool flip_b = node.op.Bool("transpose_b");
  const int64_t m = result.shape[0], n = result.shape[1],
                k = graph.spec(node.inputs[0]).shape[flip_a ? 0 : 1];
  const cpu::Primitive multiply = cpu::FindCombiner(Reduction::kProd, result.dtype);
  const cpu::Primitive add = cpu::FindCombiner(Reduction::kSum, result.dtype);
  Dims& cells = outputs.emplace_back(Value{Dims(m * n, kZeroCell)}).cells;
  for (int64_t ij = 0; ij < m * n; ++ij) {
    for (int64_t p = 0, i = ij / n, j = ij % n; p < k; ++p) {
      const int term = Apply(multiply, inputs[0].cells[flip_a ? p * m + i : i * k + p],
                             inputs[1].cells[flip_b ? j * k + p : p * n + j]);
      cells[ij] = Apply(add, cells[ij], term);
    }
  }
  return true;
}

// An op that only moves elements costs nothing: running it on the numbers of the cells
// tells where each goes. Padding gives the zero cell.
bool Writer::Rearrange(const Graph& graph, const Node& node, const Values& inputs,
                       Values& outputs) {
  const Op& op = node.op;
  Outputs operands;
  for (int i = 0; i < inputs.size(); ++i) {
    const int id = node.inputs[i];
    if (op.def().InputFor(i, inputs.size()).differentiable) {
      operands.push_back(Tensor::Literal(DType::kInt64, graph.spec(id).shape, inputs[i].cells));
    } else if (graph.constant(id) != nullptr) {
      operands.push_back(graph.constant(id)->Alias());
    } else {
      return false;
    }
  }
  Outputs moved;
  if (!evaluator_.Execute(op, Borrow(operands), moved).ok()) return false;
  for (const TensorRef& cells : moved) outputs.push_back({cells->Ints()});
  return true;
}

// An op on a stack or an array, its first input.
bool Writer::Access(const Graph& graph, const Node& node, const Values& inputs, bool writable,
                    Values& outputs) {
  const Op& op = node.op;
  Variable& variable = program_.variables[inputs[0].variable];
  if (variable.kind == Kind::kStack) {
    outputs.push_back(inputs[0]);
    if (writable && op.Is("TensorListPushBack") && graph.spec(node.inputs[1]) == variable.spec) {
      variable.written = true;
      for (const int cell : inputs[1].cells)
        Add({.code = Code::kPush, .a = cell, .target = variable.first});
      return true;
    }
    if (!writable || !op.Is("TensorListPopBack")) return false;
    Dims& cells = outputs.emplace_back(Value{Dims(variable.spec.shape.size())}).cells;
    for (auto cell = cells.rbegin(); cell != cells.rend(); ++cell) {
      *cell = Compute({.code = Code::kPop, .target = variable.first});
    }
    return true;
  }
  const int64_t width = StridesOf(variable.spec.shape.dims())[0];
  if (inputs.size() != 3 || inputs[1].cells.size() != 1 || width > kMostElements || width == 0)
    return false;
  const Tensor* axis = graph.constant(node.inputs[2]);
  const bool reads =
      op.Is("GatherV2") && op.Int("batch_dims") == 0 && axis != nullptr && axis->IntAt(0) == 0;
  const bool adds = writable && !variable.constant && op.Is("TensorScatterAdd") &&
                    inputs[2].cells.size() == width && cpu::kNative.contains(variable.spec.dtype);
  if (!reads && !adds) return false;
  const int row =
      Apply(cpu::FindCast(graph.spec(node.inputs[1]).dtype, DType::kInt64), inputs[1].cells[0]);
  const int rank = graph.spec(node.inputs[1]).shape.rank();
  outputs.push_back(reads ? Value() : inputs[0]);
  variable.written = variable.written || !reads;
  for (int64_t column = 0; column < width; ++column) {
    if (reads) {
      outputs[0].cells.push_back(Compute({.code = Code::kLoad,
                                          .a = row,
                                          .target = variable.first,
                                          .index_rank = rank,
                                          .column = column}));
    } else {
      Add({.code = Code::kAddTo,
           .a = row,
           .b = static_cast<int>(inputs[2].cells[column]),
           .target = variable.first,
           .index_rank = rank,
           .column = column,
           .primitive = cpu::FindCombiner(Reduction::kSum, variable.spec.dtype)});
    }
  }
  return true;
}

}  // namespace ug::scalar
