// The ops that TensorFlow's own gradients are made of. Our rules need none of them, so they have no
// typed wrappers.

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/ops/geometry/window.h"
#include "core/ops/selu.h"

namespace ug {
namespace {

// factor * dy * y^power, but 0 wherever dy is 0. One y at a time, since the power may overflow.
Expr TimesPowerOfOutput(Expansion& e, double factor, int power) {
  const Expr dy = e.input(1), zero = ScalarLike(dy, 0);
  const Expr unbounded = LogicalNot(IsFinite(e.input(0)));
  const Expr y = Select(LogicalAnd(Equal(dy, zero), unbounded), zero, e.input(0));
  Expr product = factor * dy;
  for (int i = 0; i < power; ++i) product = product * y;
  return product;
}

OpBuilder Unbroadcast(OpBuilder op) {
  return op.Wrapper("-").Infer([](Inference& s) { return s.Output(s.dtype(0), CommonShape(s)); });
}

void AddSlopesAtOutputs(OpList& ops) {
  const auto add = [&](const char* name, const char* summary, Expr (*expand)(Expansion&)) {
    Unbroadcast(ops.Binary(name, kFloats, summary, "y", "dy")).Composite(expand);
  };
  add("TanhGrad", "dy times the slope of Tanh where that is y.",
      [](Expansion& e) { return e.input(1) * (1 - e.input(0)) * (1 + e.input(0)); });
  add("SigmoidGrad", "dy times the slope of Sigmoid where that is y.",
      [](Expansion& e) { return e.input(1) * e.input(0) * (1 - e.input(0)); });
  add("SqrtGrad", "dy times the slope of Sqrt where that is y.", [](Expansion& e) {
    return Apply<"Xdivy">({0.5 * e.input(1), e.input(0)});
  });
  add("RsqrtGrad", "dy times the slope of Rsqrt where that is y.",
      [](Expansion& e) { return TimesPowerOfOutput(e, -0.5, 3); });
  add("ReciprocalGrad", "dy times the slope of Reciprocal where that is y.",
      [](Expansion& e) { return TimesPowerOfOutput(e, -1, 2); });
}

void AddActivationSlopes(OpList& ops) {
  const auto add = [&](const char* name, const char* at, Expr (*expand)(Expansion&),
                       DTypeSet dtypes = kFloats) {
    const std::string_view forward(name, std::string_view(name).rfind("Grad"));
    const std::string summary =
        Message("The gradients times the slope of ", std::string(forward), " at its ", at, ".");
    return Unbroadcast(ops.Binary(name, dtypes, summary.c_str(), "gradients", at, "backprops"))
        .Composite(expand);
  };
  add("EluGrad", "outputs", [](Expansion& e) {
    return Select(Below(e.input(1), 0), e.input(0) * (e.input(1) + 1), e.input(0));
  });
  add("SeluGrad", "outputs", [](Expansion& e) {
    const Expr y = e.input(1);
    return e.input(0) * Select(Below(y, 0), y + kSeluScale * kSeluAlpha, ScalarLike(y, kSeluScale));
  });
  add(
      "Relu6Grad", "features",
      [](Expansion& e) {
        const Expr x = e.input(1), zero = ScalarLike(x, 0);
        return Select(LogicalAnd(Greater(x, zero), Below(x, 6)), e.input(0), zero);
      },
      kNumbers);
  add("LeakyReluGrad", "features", [](Expansion& e) {
    return Select(Below(-e.input(1), 0), e.input(0), e.input(0) * e.op().Float("alpha"));
  }).Attribute("alpha", 0.2);
  add("SoftplusGrad", "features", [](Expansion& e) { return e.input(0) * Sigmoid(e.input(1)); });
  add("SoftsignGrad", "features", [](Expansion& e) {
    const Expr divisor = 1 + Abs(e.input(1));
    return e.input(0) / divisor / divisor;
  });
}

int BiasAxis(const Op& op) { return ChannelsFirst(op) ? 1 : -1; }

Status InferBatchNormGrad(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape images, CommonShape(s));
  UG_ASSIGN_OR_RETURN(const int64_t length, CommonLength(s, 2, 4));
  UG_RETURN_IF_ERROR(s.RequireRank(1, static_cast<int>(s.op().String("data_format").size())));
  const std::optional<int64_t> channels = Unify(s.shape(1)[BiasAxis(s.op())], length);
  if (!channels) return s.Error("scale is ", s.shape(2), ", but x is ", images);
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), images));
  UG_RETURN_IF_ERROR(s.OutputCopies(2, {s.dtype(2), {*channels}}));
  return s.OutputCopies(2, {s.dtype(2), {0}});
}

void BatchNormGrad(Expansion& e) {
  const DType dtype = e.input(2).dtype();
  const Expr dy = Cast(e.input(0), dtype), x = Cast(e.input(1), dtype);
  const Expr axes = AllButChannels(e.op(), x);
  const auto per_channel = [&](const Expr& vector) {
    return ChannelsFirst(e.op()) ? AlignAt(vector, x, 1) : vector;
  };
  const auto average = [&](const Expr& images) {
    return Apply<"Mean">({images, axes}, {{"keep_dims", true}});
  };
  const Expr inverse = per_channel(Rsqrt(e.input(4) + e.op().Float("epsilon")));
  const Expr normal = (x - per_channel(e.input(3))) * inverse;
  const Expr centred =
      e.op().Bool("is_training") ? dy - average(dy) - normal * average(dy * normal) : dy;
  e.Output(Cast(centred * (per_channel(e.input(2)) * inverse), e.input(0).dtype()));
  e.Output(Sum(dy * normal, axes));
  e.Output(Sum(dy, axes));
  for (int i = 0; i < 2; ++i) e.Output(Cast(e.Ints({}), dtype));
}

Status InferConcatOffset(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 0));
  UG_ASSIGN_OR_RETURN(const int64_t rank, CommonLength(s, 1, s.num_inputs() - 1));
  if (rank != kUnknown && s.Int(0))
    UG_RETURN_IF_ERROR(s.Axis(*s.Int(0), static_cast<int>(rank)).status());
  const int count = s.num_inputs() - 1;
  if (s.op().Int("N") != count)
    return s.Error("N is ", s.op().Int("N"), ", but there are ", count, " shapes");
  return s.OutputCopies(count, {s.dtype(1), {rank}});
}

void ConcatOffset(Expansion& e) {
  const Expr rank = SizeOf(e.input(1)), given = Cast(e.input(0), DType::kInt64);
  const Expr axis = Require(e, FloorMod(given, rank), Within(given + rank, 0, 2 * rank - 1),
                            "concat_dim must be an axis, but it and the rank are", {given, rank});
  const Expr on_axis = Cast(Equal(Iota(rank), axis), e.input(1).dtype());
  Expr offset = on_axis * 0;
  for (int i = 1; i < e.num_inputs(); ++i) {
    e.Output(offset);
    offset = offset + e.input(i) * on_axis;
  }
}

}  // namespace

void AddBackpropOps(OpList& ops) {
  AddSlopesAtOutputs(ops);
  AddActivationSlopes(ops);

  ops.Add("BiasAddGrad", "The sum over every axis but the last (NHWC) or the second (NCHW).")
      .Input("out_backprop", kNumbers)
      .Output("output")
      .Attribute("data_format", "NHWC")
      .OneOf({"NHWC", "NCHW"})
      .Wrapper("-")
      .Infer([](Inference& s) -> Status {
        UG_RETURN_IF_ERROR(s.RequireRank(0, 2, kMaxRank));
        return s.Output(s.dtype(0), {s.shape(0)[BiasAxis(s.op())]});
      })
      .Composite([](Expansion& e) { return Sum(e.input(0), AllButChannels(e.op(), e.input(0))); });

  OpBuilder batch_norm =
      ops.Add("FusedBatchNormGradV3",
              "The gradients of FusedBatchNormV3 for x, scale and offset. reserve_space_1 and "
              "reserve_space_2 are the mean and the variance that it used.");
  batch_norm.Input("y_backprop", kFloats).Input("x", kFloats);
  for (const char* name : {"scale", "reserve_space_1", "reserve_space_2", "reserve_space_3"}) {
    batch_norm.Input(name, kFloats, "U");
  }
  for (const char* name :
       {"x_backprop", "scale_backprop", "offset_backprop", "reserve_space_4", "reserve_space_5"}) {
    batch_norm.Output(name);
  }
  batch_norm.Attribute("epsilon", 1e-4)
      .Attribute("data_format", "NHWC")
      .OneOf({"NHWC", "NCHW", "NDHWC", "NCDHW"})
      .Attribute("is_training", true)
      .Wrapper("-")
      .Infer(InferBatchNormGrad)
      .Composite(BatchNormGrad);

  ops.Add("ConcatOffset", "For each of some shapes, where ConcatV2 puts a tensor that has it.")
      .Index("concat_dim", "", DType::kInt32)
      .InputList("shape", kIndices, "shape_type")
      .OutputList("offset", "N")
      .Wrapper("-")
      .Infer(InferConcatOffset)
      .NotDifferentiable()
      .Composite(ConcatOffset);
}

}  // namespace ug
