// An array that a few elementwise ops make of much smaller ones, such as the identity matrix that
// a Jacobian starts from, is a formula. A slice of one, or one put into another, is a formula too:
// that of the slices or the paddings of the small arrays. So none of them has to be written out.

#include <algorithm>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/passes/patterns.h"
#include "backends/cpu/kernels/elementwise.h"
#include "core/context/algebra.h"
#include "core/ops/geometry/strided_slice.h"

namespace ug {
namespace {

// An array is worth the trouble from this size on, and counts as small at this fraction of another.
constexpr int64_t kLeastFormulaSize = 1 << 14, kSmallFraction = 16;
constexpr int kMostFormulaOps = 48;

// Where a view of consecutive indices begins along each axis of `whole`; nothing for any other.
std::optional<Dims> CornerOf(const Layout& layout, const Shape& part, const Shape& whole) {
  if (part.rank() != whole.rank() || part.size() * 2 < whole.size()) return std::nullopt;
  Dims corner = StridesOf(whole.dims());
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (part[axis] != 1 && layout.strides[axis] != corner[axis]) return std::nullopt;
    corner[axis] = layout.offset / corner[axis] % whole[axis];
  }
  return corner;
}

class Formulas : public Emitter {
 public:
  Formulas(GraphBuilder& builder, const Shape& whole, const Shape& part, Dims corner)
      : Emitter(builder),
        builder_(builder),
        whole_(whole),
        part_(part),
        corner_(std::move(corner)) {}

  bool Is(const Tensor& x) const {
    int ops = kMostFormulaOps;
    return Fits(x, ops);
  }

  // The part of a formula for the whole.
  Expr Sliced(Tensor& x) {
    return Rebuilt(x, [&](const Expr& small, const Dims& dims) {
      Dims begin = corner_, size = part_.dims();
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] == 1) begin[axis] = 0, size[axis] = 1;
      }
      return Slice(small, Ints(begin), Ints(size));
    });
  }

  // A formula for the part, and `otherwise` around it.
  Expr Placed(Tensor& x, const Expr& otherwise) {
    const auto padded = [&](const Expr& small, const Dims& dims, int only_axis) {
      Dims widths(2 * dims.size());
      for (int axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] == 1 && axis != only_axis) continue;
        widths[2 * axis] = corner_[axis];
        widths[2 * axis + 1] = whole_[axis] - part_[axis] - corner_[axis];
      }
      return Pad(small, Ints(widths, {whole_.rank(), 2}));
    };
    Expr placed =
        Rebuilt(x, [&](const Expr& small, const Dims& dims) { return padded(small, dims, -1); });
    for (int axis = 0; axis < whole_.rank(); ++axis) {
      if (part_[axis] == whole_[axis]) continue;
      Dims dims(whole_.rank(), 1);
      dims[axis] = part_[axis];
      const Expr inside = BroadcastTo(Scalar(1, DType::kBool), Ints(dims));
      placed = Select(padded(inside, dims, axis), placed, otherwise);
    }
    return placed;
  }

 private:
  bool IsSmall(const Tensor& x) const {
    return x.size() * kSmallFraction <= whole_.size() && x.rank() <= whole_.rank();
  }

  bool Fits(const Tensor& x, int& ops) const {
    if (IsSmall(x)) return true;
    const Graph& graph = builder_.graph();
    const Node* node = ProducerIn(builder_, x);
    if (node == nullptr || --ops < 0 || !CannotFail(graph, *node)) return false;
    if (node->op.Is("BroadcastTo")) return Fits(*graph.values[node->inputs[0]], ops);
    const cpu::MicroOp op = PrimitiveOf(graph, *node).micro_op;
    return op != cpu::MicroOp::kNone && op <= cpu::MicroOp::kCast &&
           std::ranges::all_of(node->inputs, [&](int id) { return Fits(*graph.values[id], ops); });
  }

  // The formula with `change` applied to its small arrays, which it gets at the full rank.
  Expr Rebuilt(Tensor& x, absl::FunctionRef<Expr(const Expr&, const Dims&)> change) {
    if (x.size() == 1) return {*this, &x};
    if (IsSmall(x)) {
      Dims dims = x.dims();
      dims.insert(dims.begin(), whole_.rank() - x.rank(), 1);
      return change(Reshape(Expr(*this, &x), Ints(dims)), dims);
    }
    const Node node = *ProducerIn(builder_, x);
    const auto input = [&](int i) {
      const TensorRef value = builder_.graph().values[node.inputs[i]];
      return Rebuilt(*value, change);
    };
    if (node.op.Is("BroadcastTo")) return input(0);
    std::vector<Expr> operands;
    operands.reserve(node.inputs.size());
    for (int i = 0; i < node.inputs.size(); ++i) operands.push_back(input(i));
    return Apply(node.op, OperandsOf(operands));
  }

  GraphBuilder& builder_;
  const Shape& whole_;
  const Shape& part_;
  const Dims corner_;
};

bool IsLargeSlicing(const Graph& graph, const Node& node) {
  return (node.op.Is(OpKind::kView) || node.op.Is("TensorStridedSliceUpdate")) &&
         IsStatic(graph, node) && graph.values[node.inputs[0]]->size() >= kLeastFormulaSize &&
         HasConstantIndices(graph, node);
}

}  // namespace

StatusOr<GraphRef> SliceFormulas(const Graph& graph, Evaluator& evaluator) {
  const auto is_candidate = [&](const Node& node) { return IsLargeSlicing(graph, node); };
  if (std::ranges::none_of(graph.nodes, is_candidate)) return GraphRef(&graph);
  std::vector<TensorRef> made(graph.values.size());

  // Null unless the node gives a formula.
  const auto formula_for = [&](GraphBuilder& builder, const Node& node,
                               Inputs inputs) -> StatusOr<TensorRef> {
    const Shape &whole = inputs[0]->shape(), &result = graph.spec(node.outputs[0]).shape;
    SliceView view = {result};
    if (node.op.def().updates()) {
      UG_ASSIGN_OR_RETURN(view, ResolveStridedSlice(node.op, whole, inputs, inputs[1]->size()));
    } else if (const std::optional<Layout> layout = StaticLayout(graph, node)) {
      view = {result, layout->offset, layout->strides};
    }
    if (view.strides.empty()) return TensorRef();
    const std::optional<Dims> corner = CornerOf({view.offset, view.strides}, view.shape, whole);
    if (!corner) return TensorRef();
    Formulas f(builder, whole, view.shape, *corner);
    if (!f.Is(*inputs[0])) return TensorRef();
    const Expr base(f, inputs[0]);
    Expr formula;
    if (!node.op.def().updates()) {
      formula = f.Sliced(*inputs[0]);
    } else if (const int addend = AddendTo(graph, node.inputs[4], node.inputs[0], view);
               addend != kNoValue && made[addend] && f.Is(*made[addend])) {
      formula = base + f.Placed(*made[addend], ScalarLike(base, -0.0));
    } else if (f.Is(*inputs[4])) {
      formula = f.Placed(*inputs[4], base);
    } else {
      return TensorRef();
    }
    if (f.ok() && formula.shape() != result) formula = BroadcastTo(formula, f.Ints(result.dims()));
    UG_RETURN_IF_ERROR(f.status());
    return std::move(formula).ref();
  };

  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    if (is_candidate(node)) {
      UG_ASSIGN_OR_RETURN(TensorRef formula, formula_for(builder, node, inputs));
      if (formula) outputs.push_back(std::move(formula));
    }
    if (outputs.empty()) UG_RETURN_IF_ERROR(builder.Execute(node.op, inputs, outputs));
    for (int i = 0; i < node.outputs.size(); ++i) made[node.outputs[i]] = outputs[i];
    return OkStatus();
  };
  return Rewrite(graph, evaluator, rewrite);
}

}  // namespace ug
