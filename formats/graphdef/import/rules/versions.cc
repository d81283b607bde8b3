// Other versions of ops that we have, which take their operands in another form.

#include <cfloat>

#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

// Our pools take their window as attributes, so the two inputs after the first `count` are the
// exception: they are read now.
template <OpName name, int count>
Expr WithWindowInputs(Translation& t) {
  const auto known = [&](int i) {
    return t.input(i).dtype() == DType::kInt32 ? t.input(i).Ints() : std::nullopt;
  };
  const std::optional<Dims> window = known(count);
  const std::optional<Dims> strides = known(count + 1);
  if (!window || !strides) return t.Refuse("ksize and strides must be constants");
  std::vector<Expr> operands = t.inputs();
  operands.resize(count);
  operands[0] =
      t.RequireUnchanged(t.RequireUnchanged(operands[0], count, "ksize"), count + 1, "strides");
  return t.Apply(t.OpLikeNode(Def<name>()).Set("ksize", *window).Set("strides", *strides),
                 OperandsOf(operands));
}

Expr SuppressWhateverTheScore(Translation& t, const Expr& iou_threshold) {
  return Apply<"NonMaxSuppressionV3">({t.input(0), t.input(1), t.input(2),
                                       Cast(iou_threshold, DType::kFloat32),
                                       t.Scalar(-FLT_MAX, DType::kFloat32)});
}

// What optimize_for_inference makes of a MirrorPad and a Conv2D, which take the last two inputs.
Expr PadAndConvolve(Translation& t, const Expr& images) {
  const int last = t.num_inputs() - 1;
  const Expr padded = t.Apply(t.OpLikeNode(Def<"MirrorPad">()), {images, t.input(last - 1)});
  return t.Apply(t.OpLikeNode(Def<"Conv2D">()), {padded, t.input(last)});
}

// The inputs are a tensor, the positions of some of its rows, and values for those.
template <OpName scatter>
Expr OnRows(Translation& t) {
  return Apply<scatter>({t.input(0), ExpandDims(t.input(1), t.Int(-1)), t.input(2)});
}

// A scalar is true unless it is 0, and any other tensor unless it is empty.
Expr ToBool(Translation& t) {
  const Expr x = t.input();
  return Select(IsZero(RankOf(x)),
                Apply<"Any">({Reshape(Cast(x, DType::kBool), t.Ints({-1})), t.Int(0)}),
                Above(SizeOf(x), 0));
}

template <OpName name>
Expr InSquareBlocks(Translation& t) {
  return Apply<name>({t.input(0), t.Ints(Dims(2, t.IntAttr("block_size", 0))), t.input(1)});
}

// TensorFlow compares an integer with a boundary as a float32.
Expr Bucketize(Translation& t) {
  const AttrValue* boundaries = t.node().Find("boundaries", AttrValue::Kind::kFloat);
  const std::vector<float> edges = boundaries != nullptr ? boundaries->reals : std::vector<float>();
  if (!std::ranges::is_sorted(edges)) return t.Fail(InvalidArgument("boundaries must ascend"));
  const TensorRef sorted = Tensor::New(DType::kFloat64, {std::ssize(edges)});
  std::ranges::copy(edges, sorted->mutable_data<double>());
  const Expr x = IsFloat(t.input().dtype()) ? t.input() : Cast(t.input(), DType::kFloat32);
  const Expr at = Apply<"SearchSorted">(
      {Expr(t, Tensor::AsLiteral(*sorted)), Cast(x, DType::kFloat64)}, {{"side", "right"}});
  return Cast(at, DType::kInt32);
}

}  // namespace

void AddVersionRules(Rules& rules) {
  rules.Add("Bucketize", Bucketize);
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
  rules.Add("MaxPoolV2", WithWindowInputs<"MaxPool", 1>);
  rules.Add("MaxPoolGradV2", WithWindowInputs<"MaxPoolGrad", 3>);
  rules.Add("FusedPadConv2D", [](Translation& t) { return PadAndConvolve(t, t.input(0)); });
  rules.Add("FusedResizeAndPadConv2D", [](Translation& t) {
    const Expr resized = Apply<"ResizeBilinear">(
        {t.input(0), t.input(1)}, {{"align_corners", t.IntAttr("resize_align_corners", 0) != 0}});
    return PadAndConvolve(t, Cast(resized, t.input(0).dtype()));
  });
  rules.Add("NonMaxSuppression", [](Translation& t) {
    return SuppressWhateverTheScore(t,
                                    t.Scalar(t.FloatAttr("iou_threshold", 0.5), DType::kFloat32));
  });
  rules.Add("NonMaxSuppressionV2",
            [](Translation& t) { return SuppressWhateverTheScore(t, t.input(3)); });
  rules.Add("ImageProjectiveTransformV2", [](Translation& t) {
    return t.Apply(t.OpLikeNode(Def<"ImageProjectiveTransformV3">()),
                   {t.input(0), t.input(1), t.input(2), t.Scalar(0, DType::kFloat32)});
  });
  rules.Add("Bincount", [](Translation& t) {
    const Expr flat = t.Ints({-1});
    return Apply<"DenseBincount">(
        {Reshape(t.input(0), flat), t.input(1), Reshape(t.input(2), flat)});
  });
  rules.Add("InplaceUpdate", OnRows<"TensorScatterUpdate">);
  rules.Add("InplaceAdd", OnRows<"TensorScatterAdd">);
  rules.Add("InplaceSub", OnRows<"TensorScatterSub">);
  rules.Add("ToBool", ToBool);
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
