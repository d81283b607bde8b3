#include "formats/graphdef/export/stock_ops.h"

#include <algorithm>
#include <cmath>

#include "core/context/algebra.h"
#include "core/context/narrow.h"
#include "core/function/function.h"
#include "core/graph/control_flow.h"
#include "core/graph/ops/imported.h"
#include "core/ops/geometry/list_shape.h"
#include "core/ops/geometry/spectrum.h"
#include "core/ops/geometry/vectors.h"
#include "core/tensor/list.h"
#include "formats/graphdef/export/node_writer.h"
#include "formats/graphdef/export/stock_linalg.h"
#include "formats/graphdef/export/stock_ranks.h"
#include "formats/graphdef/export/stock_searches.h"
#include "formats/import/prevent_gradient.h"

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
Expr SaturatingCast(Rewriting& e) {
  const DType to = e.op().Type("DstT");
  if (!kIntegers.contains(to)) return {};
  const Expr x = Cast(e.input(0), ComputesIn(e.input(0).dtype()));
  const DTypeInfo& info = InfoOf(to);
  const Expr beyond = ScalarLike(x, info.beyond()), lowest = ScalarLike(x, info.lowest());
  const auto highest = static_cast<int64_t>(UINT64_MAX >> (64 - info.digits));
  const Expr held = Select(Less(x, beyond), Maximum(x, lowest), ScalarLike(x, 0));
  return Select(GreaterEqual(x, beyond), e.Int(highest, to),
                e.as_is().Apply(Op(Def<"Cast">(), {{"DstT", to}}), {held}));
}

// In ArgMax and ArgMin the first NaN wins, which TensorFlow's kernels pass over.
Expr ArgExtremeWithNan(Rewriting& e) {
  const Expr x = e.input(0), axis = e.input(1), is_nan = Apply<"IsNan">({x});
  const Expr first_nan = e.Apply(Op(Def<"ArgMax">()).CopyAttrs(e.op()), {is_nan, axis});
  return Select(Apply<"Any">({is_nan, axis}), first_nan, e.as_is().Apply(e.Unnamed(), {x, axis}));
}

// In TopKV2 NaN is the largest. So a row that has one is ranked with infinity in its place, and the
// largest finite number in place of infinity. Outputs the values, and returns the indices.
Expr TopKWithNan(Rewriting& e) {
  const Expr x = e.input(0), last = e.Int(-1), is_nan = Apply<"IsNan">({x});
  const Expr infinity = ScalarLike(x, INFINITY);
  const Expr finite = ScalarLike(x, InfoOf(x.dtype()).largest());
  const Expr most = Select(Apply<"Any">({is_nan, last}, {{"keep_dims", true}}), finite, infinity);
  const Expr keys = Select(is_nan, infinity, Minimum(x, most));
  Expr indices = e.as_is().ApplyN(e.Unnamed(), {keys, e.input(1)}, 2)[1];
  e.Output(Apply<"GatherV2">({x, indices, last}, {{"batch_dims", -1}}));
  return indices;
}

// TensorFlow refuses a scatter, convolution or pool whose result has no elements.
Expr EmptyResult(Rewriting& e) {
  const TensorSpec result = e.Result();
  if (result.shape.size() != 0) return {};
  return Fill(e.Ints(result.shape.dims()), e.Scalar(0, result.dtype));
}

Expr Scatter(Rewriting& e) {
  Expr empty = EmptyResult(e);
  return empty ? std::move(empty) : IndexRows(e);
}

// TensorFlow does not count a permutation's axes from the end.
Expr TransposeFromFront(Rewriting& e) {
  const std::optional<Dims> order = e.input(1).Ints();
  if (order && std::ranges::all_of(*order, [](int64_t axis) { return axis >= 0; })) return {};
  const Expr rank = Cast(SizeOf(e.input(1)), e.input(1).dtype());
  return e.as_is().Apply(e.Unnamed(), {e.input(0), FloorMod(e.input(1), rank)});
}

// TensorFlow cuts a shift to 32 bits.
Expr RollWithinAxes(Rewriting& e) {
  const Expr x = e.input(0), shifts = e.input(1), axes = Cast(e.input(2), DType::kInt64);
  const std::optional<Dims> known = shifts.Ints();
  const auto fits = [](int64_t shift) { return shift == static_cast<int32_t>(shift); };
  if (shifts.dtype() == DType::kInt32 || (known && std::ranges::all_of(*known, fits))) return {};
  const Expr sizes = Apply<"GatherV2">({ShapeOf(x), FloorMod(axes, RankOf(x)), e.Int(0)});
  return e.as_is().Apply(e.Unnamed(), {x, FloorMod(shifts, Maximum(sizes, e.Int(1))), axes});
}

// TensorFlow fuses a Pad into a Conv3D that follows, and aborts if its widths are int64.
Expr PadUnfused(Rewriting& e) {
  if (!e.input(0).shape().MayHaveRank(5) || e.input(1).dtype() == DType::kInt32) return {};
  return Apply<"PadV2">({e.input(0), e.input(1), ScalarLike(e.input(0), 0)});
}

// TensorFlow cuts the input of a real Fourier transform, but does not pad it.
Expr FourierOfPadded(Rewriting& e) {
  const Expr x = e.input(0), lengths = e.input(1);
  const Expr padded = WithLastSizes(x, SizesRead(x, lengths, e.op().def().core_ranks[0]));
  if (padded.tensor() == x.tensor()) return {};
  return e.as_is().Apply(e.Unnamed(), {padded, lengths});
}

// An op of three inputs, with each in the shape of the result.
Expr BroadcastFirst(Rewriting& e) {
  const Expr shape = ShapeOf(e.input(0) + e.input(1) + e.input(2));
  const auto spread = [&](int i) { return BroadcastTo(e.input(i), shape); };
  return e.as_is().Apply(e.Unnamed(), {spread(0), spread(1), spread(2)});
}

// TensorFlow's random ops take one seed, so those that vmap emits for many become a loop.
Expr DrawSeedBySeed(Rewriting& e) {
  const Expr seeds = e.input(1), shape = e.input(0);
  const Expr axes = Plus(RankOf(seeds), -1), count = Extent(seeds, e.Int(0), axes);
  Outputs rows, drawn;
  for (int i = 1; i < e.num_inputs(); ++i) {
    rows.push_back(Reshape(e.input(i), Joined({count, From(ShapeOf(e.input(i)), axes)})).ref());
  }
  const Op one = Op(BuiltinOp(e.op().type().c_str() + 1)).CopyAttrs(e.op());
  const auto draw = [&](Context& inner, Inputs row, Outputs& results) {
    TensorPointers operands = {shape.tensor()};
    operands.insert(operands.end(), row.begin(), row.end());
    return inner.Execute(one, operands, results);
  };
  if (!e.ok() || !e.Check(Scan(e.context(), draw, Borrow(rows), 0, {}, drawn))) return e.input(1);
  return Reshape(Expr(e, drawn[0]),
                 Joined({Before(ShapeOf(seeds), axes), IntsAs(shape, DType::kInt64)}));
}

// Outputs all the results itself.
Expr Expanded(Rewriting& e) {
  e.Check(Expand(e.context(), e.op(), e.inputs(), e.outputs()));
  return {};
}

// The op in another integer dtype, which must give the same low bits.
template <DType kVia>
Expr Through(Rewriting& e) {
  const DType dtype = e.input(0).dtype();
  std::vector<Expr> operands(e.num_inputs());
  for (int i = 0; i < e.num_inputs(); ++i) {
    operands[i] = e.input(i).dtype() == dtype ? Cast(e.input(i), kVia) : e.input(i);
  }
  return Cast(e.Apply(e.Unnamed(), OperandsOf(operands)), dtype);
}

// Modulo 2^64, the powers from the 64th on repeat every 2^62, so int64 can hold the exponent.
Expr UnsignedPower(Rewriting& e) {
  const Expr y = e.input(1), period = ScalarLike(y, 0x1p62);
  const Expr exponent = Minimum(y, FloorMod(y, period) + period);
  return Cast(Apply<"Pow">({Cast(e.input(0), DType::kInt64), Cast(exponent, DType::kInt64)}),
              y.dtype());
}

template <DType kDType>
bool Of(Rewriting& e) {
  return e.input(0).dtype() == kDType;
}
bool OfWideUnsigned(Rewriting& e) { return Of<DType::kUint32>(e) || Of<DType::kUint64>(e); }
bool Always(Rewriting& /*e*/) { return true; }
bool OfFloats(Rewriting& e) { return IsFloat(e.input(0).dtype()); }
bool OfComplexes(Rewriting& e) { return IsComplex(e.input(0).dtype()); }
bool OfIntegers(Rewriting& e) { return !IsInexact(e.input(0).dtype()); }
bool OfBools(Rewriting& e) { return e.input(0).dtype() == DType::kBool; }
bool NotFloat32(Rewriting& e) { return e.input(0).dtype() != DType::kFloat32; }
bool BeyondFloat32(Rewriting& e) { return NotFloat32(e) || HasAny(e.inputs(), DType::kFloat64); }
bool InNchw(Rewriting& e) { return e.op().String("data_format") == "NCHW"; }
bool UnusualBlocks(Rewriting& e) {
  const int64_t count = e.input(1).shape()[0];
  return OfBools(e) || count == kUnknown || count > 4;
}
template <int most>
bool RankAbove(Rewriting& e) {
  return e.input(0).rank() > most;
}

// Where TensorFlow's CPU kernel refuses the operands, or computes something else.
struct Workaround {
  Name op;
  bool (*applies)(Rewriting&);
  Expr (*rewrite)(Rewriting&);
};

// Of those for one op, the first that rewrites it counts.
constexpr Workaround kWorkarounds[] = {
    // Too many axes, or too few.
    {"ArgMax", RankAbove<7>, ArgExtremeInThreeAxes},
    {"ArgMin", RankAbove<7>, ArgExtremeInThreeAxes},
    {"BatchToSpaceND", UnusualBlocks, Expanded},
    {"BroadcastTo", Always, BroadcastByTiling},
    {"GatherNd", Always, IndexRows},
    {"LinSpace", [](Rewriting& e) { return e.Result().shape.rank() != 1; }, Expanded},
    {"LowerBound", Always, BoundOfMatrices},
    {"MirrorPad", RankAbove<5>, Expanded},
    {"Pad", RankAbove<6>, PadEachAxis},
    {"PadV2", RankAbove<6>, PadEachAxis},
    {"Reshape", [](Rewriting& e) { return e.input(1).rank() == 0; },
     [](Rewriting& e) { return Reshape(e.input(0), Reshape(e.input(1), e.Ints({1}))); }},
    {"ReverseSequence", RankAbove<5>, Expanded},
    {"ReverseV2", RankAbove<8>, ReverseEachAxis},
    {"ScatterNd", Always, Scatter},
    {"Slice", RankAbove<8>, SliceEachAxis},
    {"SpaceToBatchND", UnusualBlocks, Expanded},
    {"StridedSlice", Always, StridedSliceOfEachAxis},
    {"StridedSliceGrad", Always, UpdateByPositions},
    {"TensorScatterAdd", Always, Scatter},
    {"TensorScatterMax", Always, Expanded},
    {"TensorScatterMin", Always, Expanded},
    {"TensorScatterSub", Always, Scatter},
    {"TensorScatterUpdate", Always, Scatter},
    {"TensorStridedSliceUpdate", Always, UpdateByPositions},
    {"Transpose", Always, TransposeFromFront},
    {"UpperBound", Always, BoundOfMatrices},
    {"Where", [](Rewriting& e) { return e.input(0).rank() == 0 || RankAbove<8>(e); }, Expanded},
    // It takes diagonals of few axes only, and broadcasts no labelled axis.
    {"Einsum",
     [](Rewriting& e) { return std::ranges::all_of(e.inputs(), &Shape::ranked, &Tensor::shape); },
     Expanded},

    // A dtype or a layout that it lacks.
    {"Add", [](Rewriting& e) { return Of<DType::kUint16>(e) || OfWideUnsigned(e); }, Expanded},
    {"ApproximateEqual", OfIntegers, Expanded},
    {"BatchMatMulV2", Of<DType::kUint64>, Through<DType::kInt64>},
    {"BiasAdd", InNchw, Expanded},
    {"BiasAddGrad", InNchw, Expanded},
    {"Cast", OfComplexes, Expanded},
    {"ClipByValue", OfWideUnsigned, Expanded},
    {"DepthToSpace", InNchw, Expanded},
    {"FusedBatchNormGradV3", Always, Expanded},
    {"FusedBatchNormV3", Always, Expanded},
    {"InTopKV2", NotFloat32, Expanded},
    {"IsFinite", OfComplexes, Expanded},
    {"IsInf", OfComplexes, Expanded},
    {"IsNan", OfComplexes, Expanded},
    {"ListDiff", OfBools, Expanded},
    {"LRN", NotFloat32, Expanded},
    {"MatMul", Of<DType::kUint64>, Through<DType::kInt64>},
    {"Pow", Of<DType::kUint64>, UnsignedPower},
    {"ResizeBilinear", OfWideUnsigned, Expanded},
    {"ResizeNearestNeighbor", OfWideUnsigned, Expanded},
    {"SpaceToDepth", InNchw, Expanded},
    {"SquaredDifference", Of<DType::kUint64>, Through<DType::kInt64>},
    {"Tile", Of<DType::kUint16>, Through<DType::kInt32>},
    {"Where", Of<DType::kFloat16>, Expanded},
    {"TruncateMod",
     [](Rewriting& e) { return OfIntegers(e) && !kIndices.contains(e.input(0).dtype()); },
     Expanded},
    // It does not broadcast.
    {"Betainc", Always, BroadcastFirst},
    {"Cross", Always, Expanded},
    // It takes its indices and its data as two lists.
    {"DynamicStitch", Always, Expanded},

    // Linear algebra.
    {"Lu", Always, LuOfSquare},
    {"MatrixSolve", BatchesMayDiffer, Expanded},
    {"SelfAdjointEigV2", Always, OrientedEigenvectors},
    {"Svd", Always, OrientedSingularVectors},

    // Other results.
    {"ArgMax", OfFloats, ArgExtremeWithNan},
    {"ArgMin", OfFloats, ArgExtremeWithNan},
    {"Cast", OfFloats, SaturatingCast},
    {"Pad", OfFloats, PadUnfused},
    {"Roll", Always, RollWithinAxes},
    {"SegmentMax", OfFloats, Expanded},
    {"SegmentMin", OfFloats, Expanded},
    {"TopKV2", OfFloats, TopKWithNan},
    {"UnsortedSegmentMax", OfFloats, SegmentExtremeOfAnyFloats},
    {"UnsortedSegmentMin", OfFloats, SegmentExtremeOfAnyFloats},
    // Its squares overflow and vanish.
    {"EuclideanNorm", Always, Expanded},
    // The sum wraps.
    {"Mean", OfIntegers, Expanded},
    {"SegmentMean", OfIntegers, Expanded},
    // It does not broadcast, and multiplies where ours selects.
    {"ReluGrad", Always,
     [](Rewriting& e) {
       const Expr zero = ScalarLike(e.input(0), 0);
       return Select(Greater(e.input(1), zero), e.input(0), zero);
     }},
    // It rounds every integer to 0.
    {"Round", OfIntegers, [](Rewriting& e) { return Identity(e.input(0)); }},
    // It is NaN for a logit of minus infinity.
    {"SoftmaxCrossEntropyWithLogits", Always, Expanded},
};

// clang-format off
// Composites whose kernels in TensorFlow take little but float32, ...
constexpr Name kStockInFloat32[] = {
    "CropAndResize", "FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars",
    "FakeQuantWithMinMaxVarsPerChannel", "GRUBlockCell", "HSVToRGB", "ImageProjectiveTransformV3",
    "LSTMBlockCell", "NonMaxSuppressionV3", "NonMaxSuppressionV4", "NonMaxSuppressionV5",
    "NonMaxSuppressionWithOverlaps", "RGBToHSV"};
// ... and those whose kernels refuse more, leave results undefined or treat NaN otherwise.
constexpr Name kNeverStock[] = {
    "AdjustContrastv2", "AdjustHue", "AdjustSaturation", "AudioSpectrogram", "BlockLSTM",
    "BlockLSTMV2", "CombinedNonMaxSuppression", "DenseBincount", "Dilation2D",
    "ExtractImagePatches", "MaxPoolWithArgmax", "Mfcc", "QuantizeAndDequantizeV2",
    "QuantizeAndDequantizeV4", "ResizeArea", "ResizeBicubic", "ScaleAndTranslate", "Unique",
    "UniqueWithCounts"};
// clang-format on

Expr Rewrite(Rewriting& e) {
  const Op& op = e.op();
  const auto is_op = [&](Name name) { return op.Is(name); };
  if (std::ranges::any_of(kNeverStock, is_op) ||
      (std::ranges::any_of(kStockInFloat32, is_op) && BeyondFloat32(e))) {
    return Expanded(e);
  }
  for (const Workaround& workaround : kWorkarounds) {
    if (!op.Is(workaround.op) || !workaround.applies(e)) continue;
    if (Expr result = workaround.rewrite(e); result || !e.outputs().empty()) return result;
  }
  if (op.type().starts_with("_Stateless")) return DrawSeedBySeed(e);
  if (op.attr("padding").kind() == AttrKind::kString) {
    Expr empty = EmptyResult(e);
    return empty ? std::move(empty) : RewriteWindowOp(e, e.as_is());
  }
  if (op.def().inputs.size() == 2 && op.def().inputs[1].name == "fft_length")
    return FourierOfPadded(e);
  if (op.Is(OpKind::kConstant) && op.attr("value").As<Tensor>().dtype() == DType::kVariant) {
    return BuildList(e, TensorList::Of(op.attr("value").As<Tensor>()));
  }
  return op.def().elementwise() ? FlatElementwise(e) : Expr();
}

// Whether it is a composite that TensorFlow lacks.
bool MustExpand(const Op& op) {
  const OpDef& def = op.def();
  return def.expand &&
         (def.custom || !def.infer || (def.name.starts_with('_') && !HasCounterpart(op)));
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
    if (MustExpand(op)) return Expand(*this, op, inputs, outputs);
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
    const Ref<Context> placed_parent = WithDevice(parent(), op.device());
    Rewriting e(*placed, *placed_parent, op, inputs, outputs);
    if (Expr rewritten = Rewrite(e)) e.Output(std::move(rewritten));
    UG_RETURN_IF_ERROR(e.as_is().status());
    UG_RETURN_IF_ERROR(e.status());
    if (outputs.empty()) return parent().Execute(op, inputs, outputs);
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
    UG_RETURN_IF_ERROR(importer::PreventGradient(*placed, message, inputs, outputs));
    // In a file only a mark on one tensor keeps its message.
    for (TensorRef& output : outputs) {
      Outputs one = {std::move(output)};
      UG_RETURN_IF_ERROR(importer::PreventGradient(*placed, message, {}, one));
      output = std::move(one[0]);
    }
    return OkStatus();
  }

  Losses& losses_;
};

}  // namespace

Ref<Context> WithStockOps(Context& parent, Losses& losses) { return New<StockOps>(parent, losses); }

}  // namespace ug::graphdef
