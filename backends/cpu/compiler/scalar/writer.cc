#include "backends/cpu/compiler/scalar/writer.h"

#include <algorithm>
#include <numeric>

#include "backends/cpu/compiler/scalar/algebra.h"
#include "backends/cpu/compiler/scalar/factorisations.h"
#include "backends/cpu/kernels/elementwise.h"
#include "core/context/evaluator.h"
#include "core/context/registry.h"
#include "core/ops/geometry/reduced_axes.h"
#include "core/ops/geometry/sizes.h"
#include "core/passes/node_facts.h"

namespace ug::scalar {

TensorSpec Writer::InLanes(const TensorSpec& spec) const {
  if (!IsBatched(spec.shape, batch_)) return spec;
  Dims dims = spec.shape.dims();
  dims[0] = width();
  return {spec.dtype, dims};
}

bool Writer::Write(const Graph& graph, const Node& node, const Values& inputs, bool last,
                   Values& outputs) {
  Call call = {graph, node, inputs, last, outputs};
  for (const ValueIds* ids : {&node.inputs, &node.outputs}) {
    for (const int id : *ids) call.specs.push_back(InLanes(graph.spec(id)));
  }
  if (!inputs.empty() && inputs[0].array >= 0 && arrays[inputs[0].array].stack) {
    return PushOrPop(call);
  }
  const Form form = FormOf(graph, node, batch_);
  if (form == Form::kNone) return false;
  if (form == Form::kGatherRows) return GatherRows(call);
  if (form == Form::kScatterRows) return ScatterRows(call);
  if (const std::optional<Layout> layout = StaticLayout(graph, node)) return View(call, *layout);
  if (!std::ranges::all_of(call.specs, IsSmall)) return false;
  std::vector<Cells> operands;
  for (int i = 0; i < inputs.size(); ++i) {
    std::optional<Cells> cells = CellsOf(inputs[i], call.in(i));
    if (!cells) return false;
    operands.push_back(*std::move(cells));
  }
  std::optional<std::vector<Cells>> results = Compute(call, operands);
  if (!results) return false;
  for (Cells& cells : *results) outputs.push_back({std::move(cells)});
  return true;
}

std::optional<std::vector<Cells>> Writer::Compute(const Call& call,
                                                  const std::vector<Cells>& operands) {
  const Op& op = call.node.op;
  const TensorSpec& result = call.out();
  std::optional<Cells> cells;
  switch (FormOf(call.graph, call.node, batch_)) {
    case Form::kElementwise: {
      Cells spread[3];
      for (int i = 0; i < operands.size(); ++i) {
        spread[i] = Spread(operands[i], call.in(i).shape, result.shape);
      }
      cells = Map(PrimitiveOf(call.graph, call.node), spread[0], spread[1], spread[2]);
      break;
    }
    case Form::kReduction:
      cells = Reduce(call, operands[0]);
      break;
    case Form::kCumulative:
      cells = Cumulate(call, operands[0], op.Is("Cumsum") ? Reduction::kSum : Reduction::kProd);
      break;
    case Form::kPosition:
      cells =
          PositionOfExtreme(call, operands[0], op.Is("ArgMax") ? Reduction::kMax : Reduction::kMin);
      break;
    case Form::kProduct:
      cells = Product(*this, result.dtype,
                      {operands[0], call.in(0).shape, op.Bool("transpose_a") || op.Bool("adj_x")},
                      {operands[1], call.in(1).shape, op.Bool("transpose_b") || op.Bool("adj_y")},
                      result.shape);
      break;
    case Form::kFactorisation:
      return Factorise(call, operands);
    case Form::kScatterAdd: {
      const int indices = op.def().indices;
      cells = ScatterAdd(call, indices > 0 ? operands[0] : Cells(result.shape.size(), kZeroCell),
                         indices, operands[indices + 1]);
      break;
    }
    default:
      return Rearrange(call, operands);
  }
  if (!cells) return std::nullopt;
  return std::vector<Cells>{*std::move(cells)};
}

Cells Writer::Reduce(const Call& call, Cells cells) {
  const Reduction reduction = call.node.op.def().reduction;
  const DType dtype = call.in(0).dtype;
  const Shape& shape = call.in(0).shape;
  const AxisSet axes = AxisSetOf(call.graph.constant(call.node.inputs[1])->Ints(), shape.rank());
  // Neighbouring axes are reduced as one.
  Dims dims = shape.dims();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!axes[axis]) continue;
    if (axis + 1 < shape.rank() && axes[axis + 1]) {
      dims[axis + 1] *= dims[axis];
    } else {
      cells = ReduceAxis(*this, reduction, dtype, std::move(cells), dims, axis);
    }
    dims[axis] = 1;
  }
  // As in the kernel, a sum of several floats is never -0.
  if (reduction != Reduction::kSum || !IsFloat(dtype) || cells.size() == shape.size()) return cells;
  return Map("AddV2", dtype, cells, Cells(cells.size(), kZeroCell));
}

std::vector<Cells> Writer::Factorise(const Call& call, const std::vector<Cells>& operands) {
  const Op& op = call.node.op;
  const TensorSpec& result = call.out();
  const auto stack = [&](int i) {
    const Shape& own = call.in(i).shape;
    const Shape all =
        Join(DimSpan(result.shape.dims()).first(result.shape.rank() - 2), {own[-2], own[-1]});
    return Matrices{Spread(operands[i], own, all), own[-2], own[-1]};
  };
  if (op.Is("Lu")) return Lu(*this, result.dtype, stack(0), call.out(1).dtype);
  if (op.Is("Cholesky")) return {Cholesky(*this, result.dtype, stack(0))};
  return {SolveTriangular(*this, result.dtype, stack(0), stack(1), op.Bool("lower"),
                          op.Bool("adjoint"))};
}

// The first element that equals the extreme, or is the NaN that has become it.
Cells Writer::PositionOfExtreme(const Call& call, const Cells& cells, Reduction reduction) {
  const DType dtype = call.in(0).dtype, index = call.out().dtype;
  const Shape& shape = call.in(0).shape;
  const int axis = WrapAxis(call.graph.constant(call.node.inputs[1])->IntAt(0), shape.rank());
  Dims kept = shape.dims(), along(shape.rank(), 1), numbers(shape[axis]);
  std::swap(kept[axis], along[axis]);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Cells extremes = ReduceAxis(*this, reduction, dtype, cells, shape.dims(), axis);
  Cells found = Map("Equal", dtype, cells, Spread(extremes, kept, shape));
  if (IsFloat(dtype)) found = Map("LogicalOr", DType::kBool, found, Map("IsNan", dtype, cells));
  const Cells positions =
      Map("SelectV2", index, found,
          Spread(Constant(*Tensor::Literal(index, along, numbers)), along, shape),
          Constant(index, static_cast<double>(shape[axis]), cells.size()));
  return ReduceAxis(*this, Reduction::kMin, index, positions, shape.dims(), axis);
}

Cells Writer::Cumulate(const Call& call, Cells cells, Reduction reduction) {
  const Op& op = call.node.op;
  const DType dtype = call.in(0).dtype;
  const DimSpan dims = call.in(0).shape.dims();
  const int axis = WrapAxis(call.graph.constant(call.node.inputs[1])->IntAt(0), dims.size());
  const int64_t count = dims[axis], inner = ug::Product(dims.subspan(axis + 1));
  const Dims across = {ug::Product(dims.first(axis)), inner};
  Cells total = Constant(dtype, reduction == Reduction::kSum ? 0 : 1, ug::Product(across));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t step = op.Bool("reverse") ? count - 1 - i : i;
    const Dims positions = Positions({step * inner, {count * inner, 1}}, across);
    const Cells before = total;
    total = Map(cpu::FindCombiner(reduction, dtype), before, Picked(cells, positions));
    Put(cells, positions, op.Bool("exclusive") ? before : total);
  }
  return cells;
}

// An op that only moves elements costs nothing: running it on the numbers of the cells tells where
// each goes. Padding gives the zero cell.
std::optional<std::vector<Cells>> Writer::Rearrange(const Call& call,
                                                    const std::vector<Cells>& operands) {
  const Op& op = call.node.op;
  Outputs numbers;
  for (int i = 0; i < operands.size(); ++i) {
    const Tensor* constant = call.graph.constant(call.node.inputs[i]);
    if (op.def().InputFor(i, operands.size()).differentiable) {
      numbers.push_back(Tensor::Literal(DType::kInt64, call.in(i).shape, operands[i]));
    } else if (constant != nullptr) {
      numbers.push_back(constant->Alias());
    } else {
      return std::nullopt;
    }
  }
  Outputs moved;
  if (!evaluator_.Execute(op, Borrow(numbers), moved).ok()) return std::nullopt;
  std::vector<Cells> results;
  for (const TensorRef& cells : moved) results.push_back(cells->Ints());
  return results;
}

std::optional<Cells> Writer::ScatterAdd(const Call& call, Cells sums, int indices,
                                        CellSpan updates) {
  Dims all(sums.size());
  std::iota(all.begin(), all.end(), 0);
  const TensorRef numbers = Tensor::Literal(DType::kInt64, call.out().shape, all);
  const TensorRef where = call.graph.constant(call.node.inputs[indices])->Alias();
  Outputs gathered;
  if (!evaluator_.Execute(Op(Def<"GatherNd">()), {numbers.get(), where.get()}, gathered).ok()) {
    return std::nullopt;
  }
  const Dims positions = gathered[0]->Ints();
  // The updates are added together up to one that comes back to a position.
  for (size_t first = 0, end = 0; first < positions.size(); first = end) {
    for (std::vector<bool> seen(sums.size()); end < positions.size() && !seen[positions[end]];
         ++end) {
      seen[positions[end]] = true;
    }
    const DimSpan run = DimSpan(positions).subspan(first, end - first);
    const Cells added =
        Map("AddV2", call.out().dtype, Picked(sums, run), updates.subspan(first, run.size()));
    Put(sums, run, added);
  }
  return sums;
}

}  // namespace ug::scalar
