// Softmax, the cross-entropies built on it, and the logarithm of a sum of exponentials.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"

namespace ug {
namespace {

Expr SumsOver(const Expr& x, const Expr& axes) { return Sum(x, axes, /*keep_dims=*/true); }
Expr RowSums(const Expr& x) { return SumsOver(x, x.emitter().Int(-1)); }

// g - p * sum(g) for probabilities p. Where one p is nearly 1, its own term cancels. Each row of
// the result should sum to 0, so its sum is what was lost, and a second round puts that back.
Expr Balanced(const Expr& gradient, const Expr& probabilities, const Expr& axes) {
  return gradient - Chain(SumsOver(gradient, axes), probabilities);
}

// p * (g - <g, p>), which is a first round of Balanced(p * g).
Expr SoftmaxGradient(const Expr& upstream, const Expr& probabilities, const Expr& axes) {
  const Expr centred = upstream - SumsOver(Chain(upstream, probabilities), axes);
  return Balanced(Chain(centred, probabilities), probabilities, axes);
}

Expr WholeRows(Backward& b, int /*i*/) {
  return b.reach() ? Indicator(RowSums(b.reach())) : Expr();
}

Status InferSoftmax(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  return SameAsInput(s);
}

Status OutputLossAndBackprop(Inference& s, int64_t batch, int64_t classes) {
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), {batch}));
  return s.Output(s.dtype(0), {batch, classes});
}

Status InferCrossEntropy(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape shape, BroadcastInputs(s));
  if (!shape.MayHaveRank(2)) {
    return s.Error("features and labels must broadcast to [batch, classes], but are ", s.shape(0),
                   " and ", s.shape(1));
  }
  return OutputLossAndBackprop(s, shape[0], shape[1]);
}

void CrossEntropy(Expansion& e) {
  Expr logits = e.input(0);
  const Expr labels = e.input(1);
  if (logits.rank() != 2 || logits.shape()[1] <= 1) logits = logits + ZerosLike(labels);
  const Expr log_probabilities = Apply<"LogSoftmax">({logits});
  e.Output(0 - Sum(MulNoNan(log_probabilities, labels), e.Int(-1)));
  // Where the label and the probability are both near 1, their distances from 1 keep more digits.
  e.Output(Select(Above(labels, 0.5), Apply<"Expm1">({log_probabilities}) + (1 - labels),
                  Exp(log_probabilities) - labels));
}

Status InferSparseCrossEntropy(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 2));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 1));
  const std::optional<int64_t> batch = Unify(s.shape(0)[0], s.shape(1)[0]);
  if (!batch) {
    return s.Error("batch sizes differ: features is ", s.shape(0), ", labels is ", s.shape(1));
  }
  return OutputLossAndBackprop(s, *batch, s.shape(0)[1]);
}

void SparseCrossEntropyGradients(Backward& b) {
  if (const Expr of_loss = b.upstream(0)) {
    b.Add(0, Chain(Reshape(of_loss, b.Ints({of_loss.shape()[0], 1})), b.output(1)));
  }
  if (const Expr of_backprop = b.upstream(1)) {
    b.Add(0, SoftmaxGradient(of_backprop, Apply<"Softmax">({b.input(0)}), b.Int(-1)));
  }
}

Expr SparseCrossEntropyReach(Backward& b, int /*i*/) {
  if (b.upstream(0) && !b.reach(0)) return {};
  const Expr rows = ExpandDims(b.ReachInFull(0), b.Int(-1));
  return b.upstream(1) ? rows + RowSums(b.ReachInFull(1)) : rows;
}

Expr LogSumExp(Expansion& e) {
  const Expr x = e.input(0), axes = e.input(1);
  const Expr peak = Apply<"Max">({StopGradient(x), axes}, {{"keep_dims", true}});
  const Expr result = Apply<"_LogSumExp">({x, axes, peak});
  return e.op().Bool("keep_dims") ? result : Sum(result, axes);
}

void LogSumExpAndShares(Expansion& e) {
  const Expr x = e.input(0), axes = e.input(1), peak = e.input(2), zero = ScalarLike(x, 0);
  const double largest = InfoOf(x.dtype()).largest();
  // With a finite shift, a term is 0 for every -inf and 1 for an inf.
  const Expr shift = Minimum(Maximum(peak, ScalarLike(x, -largest)), ScalarLike(x, largest));
  const Expr terms = Exp(Minimum(x - shift, zero));
  // The largest term is 1 and would round the others away, so it is left to Log1p.
  const Expr ones = Apply<"Floor">({terms});
  const Expr rest = SumsOver(terms - ones, axes) + Maximum(SumsOver(ones, axes) - 1, zero);
  e.Output(peak + Apply<"Log1p">({rest}));
  e.Output(terms * Reciprocal(1 + rest));
}

void LogSumExpGradients(Backward& b) {
  if (b.upstream(0)) b.Add(0, Chain(b.upstream(0), b.output(1)));
  if (b.upstream(1)) b.Add(0, SoftmaxGradient(b.upstream(1), b.output(1), b.input(1)));
}

Expr LogSumExpReach(Backward& b, int /*i*/) {
  if (b.upstream(0) && !b.reach(0)) return {};
  return b.upstream(1) ? b.ReachInFull(0) + SumsOver(b.ReachInFull(1), b.input(1)) : b.reach(0);
}

void AddLogSumExp(OpList& ops) {
  ops.OverAxes(
         "LogSumExp", kFloats,
         "log(sum(exp(input))) over the given axes, without overflow. Where every term is -inf "
         "it is -inf, with slope 0.")
      .Composite(LogSumExp);

  ops.Add("_LogSumExp", "LogSumExp in the shape of the maxima `peak`, and each term's share.")
      .Input("input", kFloats)
      .Index("reduction_indices", "Tidx")
      .Index("peak", "T", kFloats)
      .Output("output")
      .Output("shares")
      .Infer([](Inference& s) -> Status {
        UG_RETURN_IF_ERROR(s.Output(s.spec(2)));
        return s.Output(s.spec(0));
      })
      .Composite(LogSumExpAndShares)
      .Gradients(InputAt(1) | OutputAt(1), LogSumExpGradients)
      .Reach(LogSumExpReach)
      .BatchedBy(BatchAlongInput<1>);
}

}  // namespace

void AddSoftmaxOps(OpList& ops) {
  AddLogSumExp(ops);

  ops.Add("Softmax", "exp(logits), scaled to sum to 1 along the last axis.")
      .Input("logits", kFloats)
      .Output("softmax")
      .Infer(InferSoftmax)
      .Gradient(kOutputs,
                [](Backward& b) { return SoftmaxGradient(b.upstream(), b.output(), b.Int(-1)); })
      .Reach(WholeRows)
      .Stacked({1});

  ops.Add("LogSoftmax", "The logarithm of Softmax, without underflow.")
      .Input("logits", kFloats)
      .Output("logsoftmax")
      .Infer(InferSoftmax)
      .Gradient(kOutputs,
                [](Backward& b) {
                  const Expr probabilities = Exp(b.output()), last = b.Int(-1);
                  return Balanced(Balanced(b.upstream(), probabilities, last), probabilities, last);
                })
      .Reach(WholeRows)
      .Stacked({1});

  ops.Add("SoftmaxCrossEntropyWithLogits",
          "For each row of [batch, classes] logits, the loss -sum(labels * LogSoftmax(logits)), to "
          "which a label of 0 adds nothing. The second output is Softmax(logits) - labels.")
      .Input("features", kFloats)
      .Input("labels", kFloats)
      .Output("loss")
      .Output("backprop")
      .Wrapper("logits=features, labels -> loss")
      .Infer(InferCrossEntropy)
      .Composite(CrossEntropy);

  ops.Add("SparseSoftmaxCrossEntropyWithLogits",
          "For each row of [batch, classes] logits, the loss -LogSoftmax(logits)[label]; a label "
          "out of range is an error. The second output is the loss's gradient.")
      .Input("features", kFloats)
      .Index("labels", "Tlabels")
      .Output("loss")
      .Output("backprop")
      .Wrapper("logits=features, labels -> loss")
      .IndexedBy(1)
      .Infer(InferSparseCrossEntropy)
      .Gradients(InputAt(0) | OutputAt(1), SparseCrossEntropyGradients)
      .Reach(SparseCrossEntropyReach)
      .BatchedBy(BatchIntoFirstAxis);
}

}  // namespace ug
