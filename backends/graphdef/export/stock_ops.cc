#include "backends/graphdef/export/stock_ops.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/graph/function.h"
#include "core/ops/geometry/list_shape.h"
#include "core/tensor/list.h"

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

// The op's one result by other ops, or absent if it stays.
Expr Rewrite(Expansion& e, Emitter& as_is) {
  const Op& op = e.op();
  if (op.attr("padding").kind() == AttrKind::kString) return RewriteWindowOp(e, as_is);
  if (op.Is("Const") && op.attr("value").As<Tensor>().dtype() == DType::kVariant) {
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

bool MustExpand(const Op& op) {
  // TensorFlow's batch normalisation lacks float64 and leaves its last outputs undefined, its
  // cross-entropy is NaN for a logit of minus infinity, and its NCHW wants a rank of 3 or more.
  if (op.Is("FusedBatchNormV3") || op.Is("SoftmaxCrossEntropyWithLogits")) return true;
  if (op.Is("BiasAdd")) return op.String("data_format") == "NCHW";
  const OpDef& def = op.def();
  return def.expand && !op.Is("_After") && (def.name.starts_with('_') || def.custom || !def.infer);
}

class StockOps final : public Wrapper {
 public:
  StockOps(Context& parent, Losses& losses) : Wrapper(parent), losses_(losses) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    if (op.Is("_CustomGradient"))
      losses_.custom_gradients.insert(op.attr("backward").As<Function>().name());
    if (op.def().custom && op.def().expand && op.def().gradient) {
      losses_.custom_gradients.insert(op.type());
    }
    if (op.Is("_Hyperparameters")) return Freeze(op, outputs);
    if (MustExpand(op)) return Expand(*this, op, inputs, outputs);
    if (op.def().custom) {
      losses_.custom_ops.insert(op.type());
      return parent().Execute(op, inputs, outputs);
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
    UG_RETURN_IF_ERROR(op.def().evaluate(host(), op, {}, values));
    Emitter e(parent());
    for (const TensorRef& value : values) {
      outputs.push_back(e.Apply(Op(Def<"Const">(), {{"value", value}}), {}).ref());
    }
    return e.status();
  }

  Losses& losses_;
};

}  // namespace

Ref<Context> WithStockOps(Context& parent, Losses& losses) { return New<StockOps>(parent, losses); }

}  // namespace ug::graphdef
