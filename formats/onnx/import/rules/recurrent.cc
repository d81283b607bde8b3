// RNN, GRU and LSTM. The input's part in every gate is one product for all steps, and a Scan then
// adds that of the state.

#include <algorithm>

#include "absl/strings/match.h"
#include "formats/io/input_file.h"
#include "formats/onnx/import/activations.h"
#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

enum RecurrentInput { kX, kW, kR, kB, kLengths, kInitialState, kPeepholes = 7 };

// One direction of a layer.
class Cell {
 public:
  Cell(Translation& t, int direction, absl::Span<const Activation> activations)
      : activations_(activations),
        clip_(t.HasAttr("clip") ? std::optional(t.FloatAttr("clip")) : std::nullopt),
        resets_last_(t.Flag("linear_before_reset")),
        couples_gates_(t.Flag("input_forget")),
        recurrence_(At(t.input(kR), 0, direction)) {
    if (t.has(kPeepholes)) peepholes_ = SplitEqually(At(t.input(kPeepholes), 0, direction), 0, 3);
    Exprs biases;
    if (t.has(kB)) biases = SplitEqually(At(t.input(kB), 0, direction), 0, 2);
    if (t.op() == "GRU" && resets_last_ && t.has(kB)) {
      bias_ = biases[0];
      state_bias_ = biases[1];
    } else if (t.has(kB)) {
      bias_ = biases[0] + biases[1];
    }
    if (t.op() == "GRU" && !resets_last_) {
      const Expr gates = 2 * SizeAt(recurrence_, 1);
      candidate_ = Part(recurrence_, 0, gates, t.Int(INT64_MAX));
      recurrence_ = Part(recurrence_, 0, t.Int(0), gates);
    }
  }

  // What is added to the input's product. It may be absent.
  const Expr& bias() const { return bias_; }

  // Each takes that sum for one step and the states, and returns the next states.
  Exprs Simple(const Expr& x, const Exprs& states) const { return {Gate(0, x + Recur(states[0]))}; }

  Exprs Gru(const Expr& x, const Exprs& states) const {
    const Expr& h = states[0];
    const Exprs given = SplitEqually(x, 1, 3),
                own = SplitEqually(Recur(h), 1, resets_last_ ? 3 : 2);
    const Expr update = Gate(0, given[0] + own[0]), reset = Gate(0, given[1] + own[1]);
    const Expr past = resets_last_ ? reset * own[2] : Times(reset * h, candidate_, true);
    return {(1 - update) * Gate(1, given[2] + past) + update * h};
  }

  Exprs Lstm(const Expr& x, const Exprs& states) const {
    const Exprs sums = SplitEqually(x + Recur(states[0]), 1, 4);
    const auto gate = [&](int i, const Expr& c) {
      return Gate(0, peepholes_.empty() ? sums[i] : sums[i] + c * peepholes_[i]);
    };
    const Expr in = gate(0, states[1]), forget = couples_gates_ ? 1 - in : gate(2, states[1]);
    const Expr c = forget * states[1] + in * Gate(1, sums[3]);
    return {gate(1, c) * activations_[2](c), c};
  }

 private:
  Expr Gate(int i, const Expr& x) const {
    return activations_[i](clip_ ? Clamp(x, -*clip_, *clip_) : x);
  }

  Expr Recur(const Expr& h) const {
    const Expr product = Times(h, recurrence_, /*transpose_b=*/true);
    return state_bias_ ? product + state_bias_ : product;
  }

  const absl::Span<const Activation> activations_;
  const std::optional<double> clip_;
  const bool resets_last_, couples_gates_;
  Expr recurrence_, candidate_, bias_, state_bias_;
  Exprs peepholes_;
};

struct CellKind {
  Exprs (Cell::*step)(const Expr&, const Exprs&) const;
  int num_states;
  std::vector<std::string> activations;
};

// An activation that has parameters takes the next of each list.
std::vector<Activation> ActivationsOf(Translation& t, const CellKind& kind, int directions) {
  std::vector<std::string> names = t.StringsAttr("activations");
  for (int d = 0; d < directions && !t.HasAttr("activations"); ++d)
    names.insert(names.end(), kind.activations.begin(), kind.activations.end());
  if (names.size() < directions * kind.activations.size())
    t.Reject("it names ", names.size(), " activations, for ", directions, " directions");
  const absl::Span<const Activation> known = Activations();
  std::vector<Activation> chosen;
  for (const std::string& name : names) {
    const auto* const found = std::ranges::find_if(
        known, [&](const Activation& a) { return absl::EqualsIgnoreCase(a.name, name); });
    if (found == known.end()) t.Reject("there is no activation ", files::Quoted(name));
    chosen.push_back(*found);
  }
  const auto assign = [&](const char* list, std::optional<double> Activation::*parameter) {
    const Expr values = t.TensorAttr(list);
    int64_t next = 0;
    for (Activation& activation : chosen) {
      if (values && IsFloat(values.dtype()) && activation.*parameter &&
          next < values.shape().size())
        activation.*parameter = values.tensor()->FloatAt(next++);
    }
  };
  assign("activation_alpha", &Activation::alpha);
  assign("activation_beta", &Activation::beta);
  return chosen;
}

// Returns the last states, and then the output of every step. After its length an example keeps its
// states, and its outputs are zeros.
Exprs Sweep(Translation& t, const CellKind& kind, const Cell& cell, const Expr& sums,
            const Exprs& initial, bool reverse) {
  const Expr lengths = t.has(kLengths) ? AsIndex(t.input(kLengths)) : Expr();
  const auto ordered = [&](const Expr& x) {
    if (!reverse) return x;
    return lengths ? Apply<"ReverseSequence">({x, lengths}, {{"seq_dim", 0}, {"batch_dim", 1}})
                   : Apply<"ReverseV2">({x, t.Ints({0})});
  };
  Exprs sequences = {ordered(sums)};
  if (lengths) sequences.push_back(Trailed(Less(Ramp(SizeAt(sums, 0), 1), lengths), 1));
  Exprs results = ScanOver(t, initial, sequences, [&](Emitter&, const Exprs& v) {
    Exprs states = (cell.*kind.step)(v[kind.num_states], v);
    Expr output = states[0];
    if (lengths) output = Select(v.back(), output, ScalarLike(output, 0));
    for (int i = 0; i < kind.num_states && lengths; ++i)
      states[i] = Select(v.back(), states[i], v[i]);
    states.push_back(output);
    return states;
  });
  results.back() = ordered(results.back());
  return results;
}

void Recurrent(Translation& t, const CellKind& kind) {
  for (const int rank : {4, 3, 3}) t.Expect(t.input().dtype(), rank);
  for (const int i : {kX, kW, kR}) t.Rank(t.input(i), 3, 3);
  // Opset 1 misspells its default.
  const std::string_view way =
      t.Choice("direction", {"forward", "reverse", "bidirectional", "foward"});
  const int directions = way == "bidirectional" ? 2 : 1;
  const std::vector<Activation> activations = ActivationsOf(t, kind, directions);
  const bool batch_first = t.Flag("layout");
  const auto swapped = [&](const Expr& x) { return batch_first ? Reordered(x, {1, 0, 2}) : x; };
  const Expr x = swapped(t.input(kX));
  const Expr zeros = Fill(Vector({SizeAt(x, 1), SizeAt(t.input(kR), 2)}), ScalarLike(x, 0));

  std::vector<Exprs> columns(kind.num_states + 1);
  for (int d = 0; d < directions; ++d) {
    const Cell cell(t, d, absl::MakeSpan(activations).subspan(d * kind.activations.size()));
    const Expr product = Times(x, At(t.input(kW), 0, d), /*transpose_b=*/true);
    Exprs initial;
    for (int i = kInitialState; i < kInitialState + kind.num_states; ++i)
      initial.push_back(t.has(i) ? At(swapped(t.input(i)), 0, d) : zeros);
    const Exprs results = Sweep(t, kind, cell, cell.bias() ? product + cell.bias() : product,
                                initial, d == 1 || way == "reverse");
    for (int i = 0; i < columns.size(); ++i) columns[i].push_back(results[i]);
  }
  const Expr outputs = Stack(columns.back(), 1);
  t.Output(batch_first ? Reordered(outputs, {2, 0, 1, 3}) : outputs);
  for (int i = 0; i < kind.num_states; ++i) t.Output(Stack(columns[i], batch_first ? 1 : 0));
}

}  // namespace

void AddRecurrentRules(Rules& rules) {
  rules.Add("RNN", [](Translation& t) { Recurrent(t, {&Cell::Simple, 1, {"Tanh"}}); }).Widens();
  rules.Add("GRU",
            [](Translation& t) {
              Recurrent(t, {&Cell::Gru, 1, {"Sigmoid", "Tanh"}});
            })
      .Widens();
  rules
      .Add("LSTM",
           [](Translation& t) {
             Recurrent(t, {&Cell::Lstm, 2, {"Sigmoid", "Tanh", "Tanh"}});
           })
      .Widens();
}

}  // namespace ug::onnx::reader
