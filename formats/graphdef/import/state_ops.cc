#include "formats/graphdef/import/state_ops.h"

#include <map>

#include "absl/strings/str_split.h"
#include "core/context/algebra.h"

namespace ug::graphdef {
namespace {

using importer::NodeReader;
using Values = StateOp::Values;

// An update must not broadcast the variable, nor be broadcast to it.
Expr Fitted(NodeReader& t, const Expr& update, const Expr& variable) {
  if (update.shape().known() && update.shape() == variable.shape()) return update;
  if (Unify(update.shape(), variable.shape())) return ReshapeLike(update, variable);
  return t.Fail(
      InvalidArgument("the variable is ", variable.spec(), ", but its update is ", update.spec()));
}

template <OpName name>
Values Accumulate(NodeReader& t) {
  return {Apply<name>({t.input(0), Fitted(t, t.input(1), t.input(0))})};
}

template <OpName name>
Values ScatterAtPoints(NodeReader& t) {
  return {Apply<name>(t.inputs())};
}

// The indices choose rows, and a scalar updates all of those alike.
template <OpName name>
Values ScatterRows(NodeReader& t) {
  const Expr x = t.input(0), indices = t.input(1);
  const Expr updates = BroadcastTo(t.input(2), ShapeOf(GatherV2(x, indices, t.Int(0))));
  return {Apply<name>({x, ExpandDims(indices, t.Int(-1)), updates})};
}

// `average`, moved toward `x` by 1 - decay.
Expr Decayed(const Expr& average, const Expr& x, const Expr& decay) {
  return average + (x - average) * (1 - decay);
}

Values Momentum(NodeReader& t) {
  const Expr rate = t.input(2), gradient = t.input(3), momentum = t.input(4);
  const Expr sum = t.input(1) * momentum + gradient;
  const bool ahead = t.IntAttr("use_nesterov", 0) != 0;
  return {t.input(0) - rate * (ahead ? gradient + sum * momentum : sum), sum};
}

Values KerasMomentum(NodeReader& t) {
  const Expr step = t.input(2) * t.input(3), momentum = t.input(4);
  const Expr velocity = t.input(1) * momentum - step;
  const bool ahead = t.IntAttr("use_nesterov", 0) != 0;
  return {t.input(0) + (ahead ? velocity * momentum - step : velocity), velocity};
}

// With `amsgrad` a fourth variable keeps the largest second moment.
template <bool amsgrad>
Values Adam(NodeReader& t) {
  const auto scalar = [&](int i) { return t.input(i + (amsgrad ? 4 : 3)); };
  const Expr beta1 = scalar(3), gradient = scalar(6);
  const Expr rate = scalar(2) * Sqrt(1 - scalar(1)) / (1 - scalar(0));
  Values updated = {Expr(), Decayed(t.input(1), gradient, beta1),
                    Decayed(t.input(2), Square(gradient), scalar(4))};
  if (amsgrad) updated.push_back(Maximum(t.input(3), updated[2]));
  const bool ahead = t.IntAttr("use_nesterov", 0) != 0;
  const Expr direction = ahead ? Decayed(updated[1], gradient, beta1) : updated[1];
  updated[0] = t.input(0) - direction * rate / (Sqrt(updated.back()) + scalar(5));
  return updated;
}

Values AdaMax(NodeReader& t) {
  const Expr gradient = t.input(8);
  const Expr mean = Decayed(t.input(1), gradient, t.input(5));
  const Expr peak = Maximum(t.input(6) * t.input(2), Abs(gradient));
  return {t.input(0) - t.input(4) / (1 - t.input(3)) * (mean / (peak + t.input(7))), mean, peak};
}

// The second version has an epsilon in front of the gradient.
Values Adagrad(NodeReader& t) {
  const Expr gradient = t.input(t.num_inputs() - 1);
  const Expr sum = t.IntAttr("update_slots", 1) != 0 ? t.input(1) + Square(gradient) : t.input(1);
  const Expr root = t.num_inputs() > 4 ? Sqrt(sum) + t.input(3) : Sqrt(sum);
  return {t.input(0) - t.input(2) * gradient / root, sum};
}

Values Adadelta(NodeReader& t) {
  const Expr decay = t.input(4), epsilon = t.input(5), gradient = t.input(6);
  const Expr squares = Decayed(t.input(1), Square(gradient), decay);
  const Expr step = Sqrt(t.input(2) + epsilon) * Rsqrt(squares + epsilon) * gradient;
  return {t.input(0) - t.input(3) * step, squares, Decayed(t.input(2), Square(step), decay)};
}

// With `centered` the second variable is the gradient's mean.
template <bool centered>
Values RmsProp(NodeReader& t) {
  const auto input = [&](int i) { return t.input(i + (centered ? 1 : 0)); };
  const Expr decay = input(4), gradient = input(7);
  const Expr squares = Decayed(input(1), Square(gradient), decay);
  const Expr mean = centered ? Decayed(t.input(1), gradient, decay) : Expr();
  const Expr variance = centered ? squares - Square(mean) : squares;
  const Expr step = input(2) * input(5) + input(3) * gradient * Rsqrt(variance + input(6));
  Values updated = {t.input(0) - step, squares, step};
  if (centered) updated.insert(updated.begin() + 1, mean);
  return updated;
}

Expr NumEntries(const Expr& keys) { return SizeOf(keys) - 1; }

Values Find(NodeReader& t) {
  const Expr keys = t.input(0), values = t.input(1), wanted = t.input(2);
  const Expr at = Cast(Apply<"SearchSorted">({keys, wanted}), DType::kInt64);
  Expr found = LogicalAnd(Less(at, NumEntries(keys)), Equal(GatherV2(keys, at, t.Int(0)), wanted));
  for (int axis = 1; axis < values.rank(); ++axis) found = ExpandDims(found, t.Int(-1));
  return {Select(found, GatherV2(values, at, t.Int(0)), t.input(3))};
}

class StateOps {
 public:
  StateOps() {
    Add("ReadVariableOp", {.rule = [](NodeReader& t) { return Values{t.input()}; }});
    Add("DisableCopyOnRead", {.rule = [](NodeReader& /*t*/) { return Values(); }});
    Add("VariableShape", {.rule = [](NodeReader& t) {
          return Values{t.Apply(t.OpLikeNode(Def<"Shape">()), {t.input()})};
        }});
    Add("ResourceGather", {.rule = [](NodeReader& t) {
          const Expr axis = t.Int(t.IntAttr("batch_dims", 0));
          return Values{t.Apply(t.OpLikeNode(Def<"GatherV2">()), {t.input(0), t.input(1), axis})};
        }});
    Add("ResourceGatherNd",
        {.rule = [](NodeReader& t) { return Values{GatherNd(t.input(0), t.input(1))}; }});
    Add("VarIsInitializedOp IsVariableInitialized", {});

    Add("Assign AssignVariableOp", {1, true, [](NodeReader& t) { return Values{t.input(1)}; }});
    Add("AssignAdd AssignAddVariableOp", {1, true, Accumulate<"AddV2">});
    Add("AssignSub AssignSubVariableOp", {1, true, Accumulate<"Sub">});
    AddWrite("StridedSliceAssign", 1, [](NodeReader& t) {
      return Values{
          t.Apply(t.OpLikeNode(Def<"TensorStridedSliceUpdate">()), OperandsOf(t.inputs()))};
    });
    AddScatters<"TensorScatterUpdate">("Update");
    AddScatters<"TensorScatterAdd">("Add");
    AddScatters<"TensorScatterSub">("Sub");
    AddScatters<"TensorScatterMul">("Mul");
    AddScatters<"TensorScatterMin">("Min");
    AddScatters<"TensorScatterMax">("Max");

    AddWrite("ApplyGradientDescent", 1,
             [](NodeReader& t) { return Values{t.input(0) - t.input(1) * t.input(2)}; });
    AddWrite("ApplyMomentum", 2, Momentum);
    AddWrite("ApplyKerasMomentum", 2, KerasMomentum);
    AddWrite("ApplyAdam", 3, Adam<false>);
    AddWrite("ApplyAdamWithAmsgrad", 4, Adam<true>);
    AddWrite("ApplyAdaMax", 3, AdaMax);
    AddWrite("ApplyAdagrad", 2, Adagrad);
    AddWrite("ApplyAdagradV2", 2, Adagrad);
    AddWrite("ApplyAdadelta", 3, Adadelta);
    AddWrite("ApplyRMSProp", 3, RmsProp<false>);
    AddWrite("ApplyCenteredRMSProp", 4, RmsProp<true>);

    Add("LookupTableFind LookupTableFindV2", {1, false, Find, true});
    Add("LookupTableSize LookupTableSizeV2",
        {1, false, [](NodeReader& t) { return Values{NumEntries(t.input())}; }, true});
    Add("InitializeTable InitializeTableV2 LookupTableImport LookupTableImportV2",
        {1, true, [](NodeReader& t) { return TableOf(t.input(2), t.input(3)); }, true});
    Add("InitializeTableFromTextFile InitializeTableFromTextFileV2", {1, true, nullptr, true});
  }

  std::map<std::string, StateOp, std::less<>> by_name;

 private:
  void Add(const std::string& names, const StateOp& op) {
    for (const absl::string_view name : absl::StrSplit(names, ' ')) by_name[std::string(name)] = op;
  }

  // For both kinds of variable.
  void AddWrite(const std::string& name, int handles, Values (*rule)(NodeReader&)) {
    Add(Message(name, " Resource", name), {handles, true, rule});
  }

  template <OpName name>
  void AddScatters(const char* suffix) {
    AddWrite(Message("Scatter", suffix), 1, ScatterRows<name>);
    AddWrite(Message("ScatterNd", suffix), 1, ScatterAtPoints<name>);
  }
};

}  // namespace

bool IsVariable(std::string_view op) {
  return op == "VarHandleOp" || op == "VariableV2" || op == "Variable";
}

bool IsTable(std::string_view op) {
  return op.starts_with("HashTable") || op.starts_with("MutableHashTable");
}

const StateOp* FindStateOp(std::string_view op) {
  static const StateOps& all = *new StateOps;
  const auto found = all.by_name.find(op);
  return found != all.by_name.end() ? &found->second : nullptr;
}

StateOp::Values TableOf(const Expr& keys, const Expr& values) {
  Emitter& e = keys.emitter();
  const bool wide = keys.dtype() == DType::kInt64;
  if ((!wide && keys.dtype() != DType::kInt32) || keys.rank() != 1 || values.rank() < 1)
    return {e.Fail(absl::UnimplementedError("a table's keys must be a vector of integers")), keys};
  const Expr order = Apply<"ArgSort">({keys});
  const auto with_last = [&](const Expr& entries, const Expr& last) {
    Dims paddings(2 * entries.rank());
    paddings[1] = 1;
    return Apply<"PadV2">(
        {GatherV2(entries, order, e.Int(0)), e.Ints(paddings, {entries.rank(), 2}), last});
  };
  return {with_last(keys, e.Int(wide ? INT64_MAX : INT32_MAX, keys.dtype())),
          with_last(values, ScalarLike(values, 0))};
}

}  // namespace ug::graphdef
