#include "formats/graphdef/export/stock_ops.h"

#include <algorithm>
#include <cmath>

#include "core/context/algebra.h"
#include "core/context/inference.h"
#include "core/context/narrow.h"
#include "core/function/function.h"
#include "core/graph/ops/imported.h"
#include "core/ops/geometry/list_shape.h"
#include "core/tensor/list.h"
#include "formats/graphdef/prevent_gradient.h"

namespace ug::graphdef {
namespace {

// TensorFlow has no constant lists that we could write.
Expr BuildList(Emitter& e, const TensorList& list) {
  Expr built = Apply<"TensorListReserve">(
      {ElementShape(e, list.element_shape()), e.Int(list.size(), DType::kInt32)},
      {{"element_dtype", list.element_dtype()}});
  for (int64_t i = list.NextSet(0); i < list.size(); i = list.NextSet(i + 1)) {
    const Tensor* item = list.Get(i);
    const Expr value = item->dtype() == DType::kVariant ? BuildList(e, TensorList::Of(*item))
                                                        : Expr(e, Tensor::AsLiteral(*item));
    built = Apply<"TensorListSetItem">({built, e.Int(i, DType::kInt32), value});
  }
  return built;
}

// TensorFlow leaves it undefined what becomes of NaN, and of a float that the integer cannot hold.
Expr SaturatingCast(Expansion& e, Emitter& as_is) {
  const Expr x = Cast(e.input(0), ComputesIn(e.input(0).dtype()));
  const DType to = e.op().Type("DstT");
  const DTypeInfo& info = InfoOf(to);
  const Expr beyond = ScalarLike(x, info.beyond()), lowest = ScalarLike(x, info.lowest());
  const auto highest = static_cast<int64_t>(UINT64_MAX >> (64 - info.digits));
  const Expr held = Select(Less(x, beyond), Maximum(x, lowest), ScalarLike(x, 0));
  return Select(Apply<"GreaterEqual">({x, beyond}), e.Int(highest, to),
                as_is.Apply(Op(Def<"Cast">(), {{"DstT", to}}), {held}));
}

// In ArgMax and ArgMin the first NaN wins, which TensorFlow's kernels pass over.
Expr ArgExtremeWithNan(Expansion& e, Emitter& as_is) {
  const Expr x = e.input(0), axis = e.input(1), is_nan = Apply<"IsNan">({x});
  const Expr first_nan = e.Apply(Op(Def<"ArgMax">()).CopyAttrs(e.op()), {is_nan, axis});
  return Select(Apply<"Any">({is_nan, axis}), first_nan,
                as_is.Apply(Op(e.op().def()).CopyAttrs(e.op()), {x, axis}));
}

// In TopKV2 NaN is the largest. So a row that has one is ranked with infinity in its place, and the
// largest finite number in place of infinity. Outputs the values, and returns the indices.
Expr TopKWithNan(Expansion& e, Emitter& as_is) {
  const Expr x = e.input(0), last = e.Int(-1), is_nan = Apply<"IsNan">({x});
  const Expr infinity = ScalarLike(x, INFINITY);
  const Expr finite = ScalarLike(x, InfoOf(x.dtype()).largest());
  const Expr most = Select(Apply<"Any">({is_nan, last}, {{"keep_dims", true}}), finite, infinity);
  const Expr keys = Select(is_nan, infinity, Minimum(x, most));
  Expr indices = as_is.ApplyN(Op(e.op().def()).CopyAttrs(e.op()), {keys, e.input(1)}, 2)[1];
  e.Output(Apply<"GatherV2">({x, indices, last}, {{"batch_dims", -1}}));
  return indices;
}

// TensorFlow refuses a scatter, convolution or pool whose result has no elements.
Expr EmptyResult(Expansion& e) {
  InferredOutputs inferred;
  if (!e.Check(Infer(e.op(), e.inputs(), inferred))) return {};
  const TensorSpec& result = inferred[0].spec;
  if (result.shape.size() != 0) return {};
  return Apply<"Fill">({e.Ints(result.shape.dims()), e.Scalar(0, result.dtype)});
}

// The op's last result by other ops, or absent if it stays.
Expr Rewrite(Expansion& e, Emitter& as_is) {
  const Op& op = e.op();
  const bool has_window = op.attr("padding").kind() == AttrKind::kString;
  if (Expr empty = has_window || Scatters(op) ? EmptyResult(e) : Expr()) return empty;
  if (has_window) return RewriteWindowOp(e, as_is);
  if (Expr lower = RewriteHighRank(e)) return lower;
  if ((op.Is("ArgMax") || op.Is("ArgMin")) && IsFloat(e.input(0).dtype())) {
    return ArgExtremeWithNan(e, as_is);
  }
  if (op.Is("TopKV2") && IsFloat(e.input(0).dtype())) return TopKWithNan(e, as_is);
  // TensorFlow takes no scalar for a shape.
  if (op.Is("Reshape") && e.input(1).rank() == 0) {
    return Reshape(e.input(0), Reshape(e.input(1), e.Ints({1})));
  }
  if (op.Is("Cast") && IsFloat(e.input(0).dtype()) && !IsFloat(op.Type("DstT")) &&
      op.Type("DstT") != DType::kBool) {
    return SaturatingCast(e, as_is);
  }
  // TensorFlow's kernel rounds every integer to 0.
  if (op.Is("Round") && !IsFloat(e.input(0).dtype())) return Apply<"Identity">({e.input(0)});
  // TensorFlow's does not broadcast, and multiplies where ours selects.
  if (op.Is("ReluGrad")) {
    const Expr zero = ScalarLike(e.input(0), 0);
    return Select(Greater(e.input(1), zero), e.input(0), zero);
  }
  if (op.Is(OpKind::kConstant) && op.attr("value").As<Tensor>().dtype() == DType::kVariant) {
    return BuildList(e, TensorList::Of(op.attr("value").As<Tensor>()));
  }
  if (op.Is("Transpose")) {
    // TensorFlow does not count a permutation's axes from the end.
    const std::optional<Dims> order = e.input(1).Ints();
    if (order && std::ranges::all_of(*order, [](int64_t axis) { return axis >= 0; })) return {};
    const Expr rank = Cast(SizeOf(e.input(1)), e.input(1).dtype());
    return as_is.Apply(Op(op.def()), {e.input(0), Apply<"FloorMod">({e.input(1), rank})});
  }
  return {};
}

bool MustExpand(const Op& op, Inputs inputs) {
  // TensorFlow's batch normalisation lacks float64 and leaves its last outputs undefined, its
  // cross-entropy is NaN for a logit of minus infinity, and its NCHW wants a rank of 3 or more.
  if (op.Is("FusedBatchNormV3") || op.Is("SoftmaxCrossEntropyWithLogits")) return true;
  if (op.Is("BiasAdd")) return op.String("data_format") == "NCHW";
  // Its mean of integers wraps in the sum.
  if (op.Is("Mean")) return !IsFloat(inputs[0]->dtype());
  // Its Einsum takes diagonals of few axes only, and broadcasts no labelled axis.
  if (op.Is("Einsum")) {
    return std::ranges::all_of(inputs, [](const Tensor* x) { return x->shape().ranked(); });
  }
  const OpDef& def = op.def();
  if (!def.expand || op.Is("_After") || op.Is("_PreventGradient")) return false;
  return def.name.starts_with('_') || def.custom || !def.infer;
}

// TensorFlow lacks many kernels for narrow dtypes, and others sum in them. Between casts an op
// computes what it does here. A composite of integers, such as a shift, depends on their width.
DTypeSet WidenedFor(const Op& op) { return op.def().expand ? kNarrowFloats : kNarrow; }

// The name of the custom gradient that the op has and its expansion lacks, if there is one.
std::optional<std::string> CustomGradientOf(const Op& op) {
  if (op.Is("_CustomGradient")) return op.attr("backward").As<Function>().name();
  if (op.Is("_WithGradient")) return op.attr("override").As<Box<GradientOverride>>().value.name;
  if (op.def().custom && op.def().expand && op.def().gradient) return op.type();
  return std::nullopt;
}

class StockOps final : public Wrapper {
 public:
  StockOps(Context& parent, Losses& losses) : Wrapper(parent), losses_(losses) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    if (const std::optional<std::string> name = CustomGradientOf(op)) {
      return ExecuteWithoutGradient(op, *name, inputs, outputs);
    }
    if (op.Is("_Hyperparameters")) return Freeze(op, outputs);
    if (MustExpand(op, inputs)) return Expand(*this, op, inputs, outputs);
    if (op.def().custom) {
      losses_.custom_ops.insert(op.type());
      return parent().Execute(op, inputs, outputs);
    }
    if (const DTypeSet narrow = WidenedFor(op); DoesArithmeticOn(narrow, op, inputs)) {
      return ExecuteWidened(
          narrow, op, inputs, outputs,
          [&](const Op& step, Inputs in, Outputs& out) { return Execute(step, in, out); });
    }
    const Ref<Context> placed = WithDevice(*this, op.device());
    Expansion e(*placed, op, inputs, outputs);
    const Ref<Context> placed_parent = WithDevice(parent(), op.device());
    Emitter as_is(*placed_parent);
    Expr rewritten = Rewrite(e, as_is);
    UG_RETURN_IF_ERROR(as_is.status());
    UG_RETURN_IF_ERROR(e.status());
    if (!rewritten) return parent().Execute(op, inputs, outputs);
    e.Output(std::move(rewritten));
    return OkStatus();
  }

 private:
  // The values that the op has now, as constants.
  Status Freeze(const Op& op, Outputs& outputs) {
    Outputs values;
    UG_RETURN_IF_ERROR(op.def().evaluate(evaluator(), op, {}, values));
    Emitter e(parent());
    for (const TensorRef& value : values) {
      outputs.push_back(e.Apply(Op(Def<"Const">(), {{"value", value}}), {}).ref());
    }
    return e.status();
  }

  Status ExecuteWithoutGradient(const Op& op, const std::string& name, Inputs inputs,
                                Outputs& outputs) {
    losses_.custom_gradients.insert(name);
    UG_RETURN_IF_ERROR(Expand(*this, op, inputs, outputs));
    const Ref<Context> placed = WithDevice(parent(), op.device());
    const std::string message = Message("the custom gradient '", name, "' was not exported");
    UG_RETURN_IF_ERROR(PreventGradient(*placed, message, inputs, outputs));
    // In a file only a mark on one tensor keeps its message.
    for (TensorRef& output : outputs) {
      Outputs one = {std::move(output)};
      UG_RETURN_IF_ERROR(PreventGradient(*placed, message, {}, one));
      output = std::move(one[0]);
    }
    return OkStatus();
  }

  Losses& losses_;
};

}  // namespace

Ref<Context> WithStockOps(Context& parent, Losses& losses) { return New<StockOps>(parent, losses); }

}  // namespace ug::graphdef
