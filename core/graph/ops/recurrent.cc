// Fused LSTM and GRU cells. They are here because a block of steps is a loop.

#include "core/context/op_builder.h"
#include "core/graph/control_flow.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::recurrent {
namespace {

constexpr Callable<"MatMul"> MatMul;
constexpr Callable<"Tanh"> Tanh;

// The operands of an LSTM, after any seq_len_max, and its results.
enum LstmInput { kX, kCsPrev, kHPrev, kW, kWci, kWcf, kWco, kB };
enum LstmOutput { kI, kCs, kF, kO, kCi, kCo, kH, kLstmOutputs };

// Input i takes a row of x and one of h to so many gates for each cell.
Status RequireWeights(const Inference& s, int i, const NamedSizes& size, int64_t gates) {
  const Shape wanted = {AddSizes(size['x'], size['c']), MultiplySizes(gates, size['c'])};
  if (Unify(s.shape(i), wanted)) return OkStatus();
  return s.Error(s.name(i), " is ", s.shape(i), ", but must be ", wanted, " for ", size['x'],
                 " inputs and ", size['c'], " cells");
}

Expr SideBySide(const Expr& a, const Expr& b) {
  return Apply<"ConcatV2">({a, b, a.emitter().Int(1)});
}

std::vector<Expr> Columns(const Expr& gates, int count) {
  return ApplyN<"Split">(count, {gates.emitter().Int(1, DType::kInt32), gates},
                         {{"num_split", count}});
}

// One step of the LSTM that `e` expands, from the linear parts of its gates and its cell state.
std::vector<Expr> LstmStep(Expansion& e, const Expr& linear, const Expr& cs_prev) {
  const Op& op = e.op();
  const auto peeping = [&](const Expr& gate, const Expr& state, LstmInput weights) {
    if (!op.Bool("use_peephole")) return gate;
    return gate + state * e.input(e.num_inputs() - 1 - kB + weights);
  };
  std::vector<Expr> gates = Columns(linear, 4);  // Input, cell, forget, output.
  if (op.Is("BlockLSTMV2")) {
    std::swap(gates[1], gates[2]);
  } else {
    gates[2] = gates[2] + op.Float("forget_bias");
  }
  const Expr i = Sigmoid(peeping(gates[0], cs_prev, kWci)), ci = Tanh(gates[1]);
  const Expr f = Sigmoid(peeping(gates[2], cs_prev, kWcf));
  Expr cs = ci * i + cs_prev * f;
  if (const double limit = op.Float("cell_clip"); limit > 0)
    cs = Apply<"ClipByValue">({cs, ScalarLike(cs, -limit), ScalarLike(cs, limit)});
  const Expr o = Sigmoid(peeping(gates[3], cs, kWco)), co = Tanh(cs);
  return {i, cs, f, o, ci, co, o * co};
}

Status InferLstmCell(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size,
                      MatchShapes(s, {"bx", "bc", "bc", "rg", "c", "c", "c", "g"}));
  UG_RETURN_IF_ERROR(RequireWeights(s, kW, size, 4));
  return s.OutputCopies(kLstmOutputs, {s.dtype(0), {size['b'], size['c']}});
}

void LstmCell(Expansion& e) {
  const Expr linear = MatMul(SideBySide(e.input(kX), e.input(kHPrev)), e.input(kW)) + e.input(kB);
  for (const Expr& result : LstmStep(e, linear, e.input(kCsPrev))) e.Output(result);
}

Status InferLstmBlock(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size,
                      MatchShapes(s, {"", "tbx", "bc", "bc", "rg", "c", "c", "c", "g"}));
  UG_RETURN_IF_ERROR(RequireWeights(s, 1 + kW, size, 4));
  return s.OutputCopies(kLstmOutputs, {s.dtype(1), {size['t'], size['b'], size['c']}});
}

// Every step runs, so that no shape depends on seq_len_max. The products with x need no loop.
void LstmBlock(Expansion& e) {
  const Expr x = e.input(1 + kX), w = e.input(1 + kW), h_prev = e.input(1 + kHPrev);
  const Expr steps = SizeAt(x, 0), batch = SizeAt(x, 1), width = SizeAt(x, 2);
  const Expr given = AsScalar(e.input(0), DType::kInt64), zero = ScalarLike(x, 0);
  const Expr length =
      Require(e, given, Within(given, 0, steps),
              "seq_len_max must be from 0 to the length of x, but the two are", {given, steps});
  const Expr active = Reshape(Less(Iota(steps), length), e.Ints({-1, 1, 1}));
  const Expr rows = Reshape(Select(active, x, zero), Vector({steps * batch, width}));
  const Expr of_x = MatMul(rows, Slice(w, e.Ints({0, 0}), Vector({width, e.Int(-1)})));
  const Expr sequence = Reshape(of_x + e.input(1 + kB), Vector({steps, batch, SizeAt(w, 1)}));
  const Expr recurrent = Slice(w, Vector({width, e.Int(0)}), e.Ints({-1, -1}));

  // The carries are cs and h.
  const auto step = [&](Context& context, Inputs in, Outputs& results) {
    Emitter inner(context);
    const std::vector<Expr> next =
        LstmStep(e, Expr(inner, in[2]) + MatMul(Expr(inner, in[1]), recurrent), {inner, in[0]});
    results = {next[kCs].ref(), next[kH].ref()};
    for (const Expr& result : next) results.push_back(result.ref());
    return inner.status();
  };
  Outputs results;
  const TensorPointers operands = {e.inputs()[1 + kCsPrev], h_prev.tensor(), sequence.tensor()};
  if (!e.ok() || !e.Check(Scan(e.context(), step, operands, 2, {}, results))) return;
  for (int i = 0; i < kLstmOutputs; ++i) e.Output(Select(active, Expr(e, results[2 + i]), zero));
}

OpBuilder Lstm(OpBuilder op) {
  for (const char* name : {"x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b"})
    op.Input(name, kFloats);
  for (const char* name : {"i", "cs", "f", "o", "ci", "co", "h"}) op.Output(name);
  return op;
}

OpBuilder LstmOverSteps(OpBuilder op) {
  return Lstm(op.Index("seq_len_max", "", DType::kInt64))
      .Infer(InferLstmBlock)
      .Composite(LstmBlock);
}

Status InferGruCell(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"bx", "bc", "rg", "rc", "g", "c"}));
  UG_RETURN_IF_ERROR(RequireWeights(s, 2, size, 2));
  return s.OutputCopies(4, {s.dtype(0), {size['b'], size['c']}});
}

void GruCell(Expansion& e) {
  const Expr x = e.input(0), h = e.input(1);
  const std::vector<Expr> gates =
      Columns(Sigmoid(MatMul(SideBySide(x, h), e.input(2)) + e.input(4)), 2);
  const Expr &r = gates[0], &u = gates[1];
  const Expr c = Tanh(MatMul(SideBySide(x, h * r), e.input(3)) + e.input(5));
  for (const Expr& result : {r, u, c, u * (h - c) + c}) e.Output(result);
}

}  // namespace
}  // namespace ug::recurrent

namespace ug {

void AddRecurrentOps(OpList& ops) {
  recurrent::Lstm(
      ops.Add("LSTMBlockCell",
              "One step of an LSTM on a batch of rows. [x, h_prev] w + b has the input, cell, "
              "forget and output gates side by side. The vectors wci, wcf and wco weigh the cell "
              "state for the gates if use_peephole is set, and a positive cell_clip bounds it. cs "
              "and h are the new state."))
      .Attribute("forget_bias", 1.0)
      .Attribute("cell_clip", 3.0)
      .Attribute("use_peephole", false)
      .Infer(recurrent::InferLstmCell)
      .Composite(recurrent::LstmCell);

  recurrent::LstmOverSteps(
      ops.Add("BlockLSTM",
              "LSTMBlockCell for each step of x, which is [steps, batch, inputs]. The results are "
              "stacked, and are zeros from step seq_len_max on."))
      .Attribute("forget_bias", 1.0)
      .Attribute("cell_clip", 3.0)
      .Attribute("use_peephole", false)
      .Wrapper("-");

  recurrent::LstmOverSteps(
      ops.Add("BlockLSTMV2",
              "BlockLSTM with no forget_bias, and the gates in the order input, forget, cell, "
              "output."))
      .Attribute("cell_clip", 0.0)
      .Attribute("use_peephole", false)
      .Wrapper("seq_len_max:int, x, cs_prev, h_prev, w, wci, wcf, wco, b, cell_clip, use_peephole");

  OpBuilder gru = ops.Add(
      "GRUBlockCell",
      "One step of a GRU on a batch of rows: [r, u] = sigmoid([x, h_prev] w_ru + b_ru), c = "
      "tanh([x, r h_prev] w_c + b_c), and h = u h_prev + (1 - u) c.");
  for (const char* name : {"x", "h_prev", "w_ru", "w_c", "b_ru", "b_c"}) gru.Input(name, kFloats);
  for (const char* name : {"r", "u", "c", "h"}) gru.Output(name);
  gru.Infer(recurrent::InferGruCell).Composite(recurrent::GruCell);
}

}  // namespace ug
