// Attention in its forms, and rotary embeddings. Inside, a tensor is [batch, heads, steps, size].

#include <cmath>

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

// [batch, steps, heads * size] as [batch, steps, heads, size].
Expr SplitHeads(const Expr& x, const Expr& heads) {
  return Shaped(x, {SizeAt(x, 0), SizeAt(x, 1), heads, SizeAt(x, 2) / heads});
}

Expr SwapHeadsAndSteps(const Expr& x) { return Reordered(x, {0, 2, 1, 3}); }

// Input i, which if it has three axes has its heads in the last.
Expr ByHeads(Translation& t, int i, const char* heads) {
  const Expr x = t.input(i);
  return t.Rank(x, 3, 4) == 4 ? x : SwapHeadsAndSteps(SplitHeads(x, t.Int(t.CountAttr(heads))));
}

Expr MergeHeads(const Expr& x) {
  return Shaped(SwapHeadsAndSteps(x), {SizeAt(x, 0), SizeAt(x, 2), SizeAt(x, 1) * SizeAt(x, 3)});
}

// Each head of `x` once for every head of the queries that shares it.
Expr SharedHeads(const Expr& x, const Expr& queries) {
  if (x.shape()[1] != kUnknown && x.shape()[1] == queries.shape()[1]) return x;
  const Expr heads = SizeAt(queries, 1);
  return GatherV2(x, Iota(heads) / (heads / SizeAt(x, 1)), x.emitter().Int(1));
}

Expr ScaleFor(Translation& t, const Expr& queries, bool given) {
  if (given) return ScalarLike(queries, t.FloatAttr("scale"));
  return Rsqrt(Cast(SizeAt(queries, -1), queries.dtype()));
}

Expr Scores(Translation& t, const Expr& queries, const Expr& keys) {
  return Times(queries, SharedHeads(keys, queries), /*transpose_b=*/true) *
         ScaleFor(t, queries, t.HasAttr("scale"));
}

// `past` is the number of keys in front of that of the first query.
Expr MaskedScores(Translation& t, Expr scores, const Expr& past) {
  enum { kMask = 3, kKeyCounts = 6 };
  const Expr hidden = ScalarLike(scores, -INFINITY), keys = Iota(SizeAt(scores, 3));
  if (t.has(kMask)) {
    Expr mask = t.input(kMask);
    const bool flags = mask.dtype() == DType::kBool;
    if (!flags) mask = Cast(mask, scores.dtype());
    // Since opset 24 a mask may stop short, and the other keys are then hidden.
    if (t.opset() >= 24) {
      Exprs pairs(size_t{2} * t.Rank(mask, 1), t.Int(0));
      pairs.back() = SizeAt(scores, 3) - SizeAt(mask, -1);
      mask = Apply<"PadV2">(
          {mask, Reshape(Vector(pairs), t.Ints({-1, 2})), flags ? ScalarLike(mask, 0) : hidden});
    }
    scores = flags ? Select(mask, scores, hidden) : scores + mask;
  }
  if (t.Flag("is_causal"))
    scores = Select(LessEqual(keys, Ramp(SizeAt(scores, 2), 1) + past), scores, hidden);
  if (t.has(kKeyCounts))
    scores = Select(Less(keys, Trailed(t.input(kKeyCounts), 3)), scores, hidden);
  return scores;
}

void AttentionRule(Translation& t) {
  for (const int i : {0, 1, 2, 0}) t.Expect(t.input(i).dtype());
  const Expr queries = ByHeads(t, 0, "q_num_heads");
  Expr keys = ByHeads(t, 1, "kv_num_heads"), values = ByHeads(t, 2, "kv_num_heads");
  if (t.has(4)) keys = Concat({t.input(4), keys}, 2);
  if (t.has(5)) values = Concat({t.input(5), values}, 2);

  Exprs stages = {Scores(t, queries, keys)};
  const double cap = t.FloatAttr("softcap", 0);
  stages.push_back(cap > 0 ? cap * Tanh(stages[0] / cap) : stages[0]);
  stages.push_back(MaskedScores(t, stages[1], t.has(4) ? SizeAt(t.input(4), 2) : t.Int(0)));
  const bool doubles = t.TypeAttr("softmax_precision", queries.dtype()) == DType::kFloat64;
  const Expr shares = Apply<"Softmax">({doubles ? Cast(stages[2], DType::kFloat64) : stages[2]});
  stages.push_back(Cast(shares, queries.dtype()));

  const Expr y = Times(stages[3], SharedHeads(Cast(values, queries.dtype()), queries));
  const int64_t shown = t.CountAttr("qk_matmul_output_mode", 0, 0);
  if (shown > 3) t.Reject("qk_matmul_output_mode is ", shown, ", not 0 to 3");
  t.OutputAll({t.input().rank() == 3 ? MergeHeads(y) : y, keys, values, stages[shown]});
}

Expr FlexAttentionRule(Translation& t) {
  // A node with subgraphs cannot wait for its ranks, so they are stated.
  const auto operand = [&](int i) {
    const Expr x = t.input(i);
    return x.rank() == 4 ? x : Reshape(x, Vector(Entries(ShapeOf(x), 4)));
  };
  const Expr queries = operand(0);
  const auto modified = [&](const char* name, const Expr& x) {
    return t.FindSubgraph(name) ? t.Call(t.RequireSubgraph(name, 1, 1), t, {x})[0] : x;
  };
  const Expr scores =
      Cast(Scores(t, queries, operand(1)), t.TypeAttr("softmax_precision", queries.dtype()));
  const Expr shares = modified("prob_mod", Apply<"Softmax">({modified("score_mod", scores)}));
  return Times(Cast(shares, queries.dtype()), SharedHeads(operand(2), queries));
}

// The state of a head is a matrix from keys to values, which each step decays, corrects and reads.
void LinearAttentionRule(Translation& t) {
  enum { kQuery, kKey, kValue, kState, kDecay, kRate };
  const std::string_view rule =
      t.Choice("update_rule", {"gated_delta", "linear", "gated", "delta"});
  const bool decays = rule.starts_with("gated"), corrects = rule.ends_with("delta");
  const Expr heads = t.Int(t.CountAttr("kv_num_heads")), one = t.Int(1);
  const Expr batch = SizeAt(t.input(), 0), steps = SizeAt(t.input(), 1);
  const Expr size = SizeAt(t.input(kKey), 2) / heads;
  const Expr sharers = t.Int(t.CountAttr("q_num_heads")) / heads;
  // [steps, batch, heads, rows, columns]
  const auto matrices = [&](int i, const Expr& count, const Expr& rows) {
    const Expr columns = SizeAt(t.input(i), 2) / (count * rows);
    return Reordered(Shaped(t.input(i), {batch, steps, count, rows, columns}), {1, 0, 2, 3, 4});
  };
  Exprs sequences = {matrices(kQuery, heads, sharers), matrices(kKey, heads, one),
                     matrices(kValue, heads, one)};
  if (decays) sequences.push_back(Exp(matrices(kDecay, heads, SizeAt(t.input(kDecay), 2) / heads)));
  if (corrects) sequences.push_back(matrices(kRate, SizeAt(t.input(kRate), 2), one));
  const Expr initial = t.has(kState) ? t.input(kState)
                                     : Fill(Vector({batch, heads, size, SizeAt(sequences[2], 4)}),
                                            ScalarLike(t.input(), 0));
  const Exprs results = ScanOver(t, {initial}, sequences, [&](Emitter&, const Exprs& v) -> Exprs {
    const Expr kept = decays ? v[0] * v[4] : v[0];
    const Expr value = corrects ? v.back() * (v[3] - Times(v[2], kept)) : v[3];
    const Expr state = kept + Reordered(v[2], {0, 1, 3, 2}) * value;
    return {state, Times(v[1], state)};
  });
  const Expr y = results[1] * ScaleFor(t, sequences[0], t.FloatAttr("scale", 0) != 0);
  t.OutputAll(
      {Shaped(Reordered(y, {1, 0, 2, 3, 4}), {batch, steps, heads * sharers * SizeAt(y, 4)}),
       results[0]});
}

Expr RotaryEmbeddingRule(Translation& t) {
  const Expr x = ByHeads(t, 0, "num_heads");
  const auto table = [&](int i) {
    return ExpandDims(t.has(3) ? GatherV2(t.input(i), t.input(3), t.Int(0)) : t.input(i),
                      t.Int(-3));
  };
  const int64_t given = t.CountAttr("rotary_embedding_dim", 0, 0);
  const Expr width = given > 0 ? t.Int(given) : SizeAt(x, 3), half = width / 2, zero = t.Int(0);
  const bool interleaved = t.Flag("interleaved");
  const Expr a = interleaved ? Part(x, 3, zero, width, 2) : Part(x, 3, zero, half);
  const Expr b = interleaved ? Part(x, 3, t.Int(1), width, 2) : Part(x, 3, half, width);
  const Expr cosines = table(1), sines = table(2);
  const Exprs turned = {a * cosines - b * sines, a * sines + b * cosines};
  Expr y = interleaved
               ? Shaped(Stack(turned, -1), {SizeAt(x, 0), SizeAt(x, 1), SizeAt(x, 2), width})
               : Concat(turned, 3);
  if (given > 0) y = Concat({y, Part(x, 3, given)}, 3);
  return t.input().rank() == 3 ? MergeHeads(y) : y;
}

}  // namespace

void AddAttentionRules(Rules& rules) {
  rules.Add("Attention", AttentionRule).Widens();
  rules.Add("ai.onnx.preview.FlexAttention", FlexAttentionRule).Widens();
  rules.Add("LinearAttention", LinearAttentionRule).Widens();
  rules.Add("RotaryEmbedding", RotaryEmbeddingRule).Widens().Fixed({1, 2});
}

}  // namespace ug::onnx::reader
