// Other versions of ops that we have, which take their operands in another form.

#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

// Our pools take their window as attributes, so these two inputs are the exception: they are read
// now.
Expr MaxPoolV2(Translation& t) {
  const auto known = [&](int i) {
    return t.input(i).dtype() == DType::kInt32 ? t.input(i).Ints() : std::nullopt;
  };
  const std::optional<Dims> window = known(1);
  const std::optional<Dims> strides = known(2);
  if (!window || !strides) return t.Refuse("ksize and strides must be constants");
  const Expr x = t.RequireUnchanged(t.RequireUnchanged(t.input(0), 1, "ksize"), 2, "strides");
  return t.Apply(t.OpLikeNode(Def<"MaxPool">()).Set("ksize", *window).Set("strides", *strides),
                 {x});
}

template <OpName name>
Expr InSquareBlocks(Translation& t) {
  return Apply<name>({t.input(0), t.Ints(Dims(2, t.IntAttr("block_size", 0))), t.input(1)});
}

}  // namespace

void AddVersionRules(Rules& rules) {
  rules.Add("Concat", [](Translation& t) {
    std::vector<Expr> operands = t.inputs(1);
    operands.push_back(t.input(0));
    return Apply<"ConcatV2">(operands);
  });
  rules.Add("Gather", [](Translation& t) { return GatherV2(t.input(0), t.input(1), t.I32(0)); });
  rules.Add("Reverse", [](Translation& t) {
    return Apply<"ReverseV2">({t.input(0), Reshape(Apply<"Where">({t.input(1)}), t.I32s({-1}))});
  });
  rules.Add("Empty",
            [](Translation& t) { return Fill(t.input(), t.Scalar(0, t.TypeAttr("dtype"))); });
  rules.Add("TopK", "values indices", [](Translation& t) {
    t.OutputAll(ApplyN<"TopKV2">(2, {t.input(), t.I32(t.IntAttr("k", 1))}));
  });
  rules.Add("InTopK", [](Translation& t) {
    return Apply<"InTopKV2">(
        {t.input(0), Cast(t.input(1), DType::kInt64), t.Int(t.IntAttr("k", 1))});
  });
  // The operands are widened before they are multiplied.
  rules.Add("BatchMatMulV3", [](Translation& t) {
    const auto dtype = static_cast<DType>(t.IntAttr("Tout", static_cast<int>(t.input().dtype())));
    return t.Apply(t.OpLikeNode(Def<"BatchMatMulV2">()),
                   {Cast(t.input(0), dtype), Cast(t.input(1), dtype)});
  });
  rules.Add("SpaceToBatch", InSquareBlocks<"SpaceToBatchND">);
  rules.Add("BatchToSpace", InSquareBlocks<"BatchToSpaceND">);
  rules.Add("MaxPoolV2", MaxPoolV2);
  rules.Add("BatchNormWithGlobalNormalization", [](Translation& t) {
    const Expr inverse = Rsqrt(t.input(2) + t.FloatAttr("variance_epsilon", 0));
    const bool scaled = t.IntAttr("scale_after_normalization", 0) != 0;
    return (t.input(0) - t.input(1)) * (scaled ? inverse * t.input(4) : inverse) + t.input(3);
  });
  rules.Add(
      "FusedBatchNormGrad FusedBatchNormGradV2",
      "x_backprop scale_backprop offset_backprop reserve_space_3 reserve_space_4",
      [](Translation& t) {
        std::vector<Expr> operands = t.inputs();
        operands.push_back(t.input(4));  // For one that is never read.
        t.OutputAll(t.ApplyN(t.OpLikeNode(Def<"FusedBatchNormGradV3">()), OperandsOf(operands), 5));
      });
}

}  // namespace ug::graphdef
