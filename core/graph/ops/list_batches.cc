// Composites that read or write many elements of a list at once. Some are loops, since the elements
// may differ in shape. None has a shape rule, so none relies on a size or value that a trace knows:
// an imported graph may be fed others.

#include "core/context/op_builder.h"
#include "core/graph/control_flow.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/list_shape.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

constexpr DType kInt32 = DType::kInt32;

using State = std::vector<Expr>;

Expr NumRows(const Expr& x) { return Element(Apply<"Shape">({x}), 0); }

Expr Row(const Expr& x, const Expr& index) { return GatherV2(x, index, x.emitter().Int(0)); }

// for (i = first; i < limit; ++i) state = step(i, state). What `step` uses from outside it must
// move to its own emitter with `Into`.
State Loop(Expansion& outer, int first, const Expr& limit, const State& state,
           absl::FunctionRef<State(const Expr&, const State&)> step) {
  const auto test = [&](Context& inner, Inputs variables, Outputs& results) {
    Emitter e(inner);
    results.push_back(Less(Expr(e, variables[0]), limit).ref());
    return e.status();
  };
  const auto body = [&](Context& inner, Inputs variables, Outputs& results) {
    Emitter e(inner);
    State current;
    for (Tensor* variable : variables.subspan(1)) current.emplace_back(e, variable);
    results.push_back((Expr(e, variables[0]) + 1).ref());
    for (const Expr& next : step({e, variables[0]}, current)) results.push_back(next.ref());
    return e.status();
  };
  Outputs initial = {outer.Int(first, kInt32).ref()};
  for (const Expr& value : state) initial.push_back(value.ref());
  Outputs final;
  if (!outer.ok() || !outer.Check(EmitWhile(outer.context(), test, body, Borrow(initial), final)))
    return state;
  State results;
  for (int i = 1; i < final.size(); ++i) results.emplace_back(outer, final[i]);
  return results;
}

Expr Into(const Expr& inner, const Expr& outer) { return {inner.emitter(), outer.ref()}; }

Expr ScatterAnew(Expansion& e) {
  const Expr rows = e.input(0), indices = e.input(1), stated = e.input(3), zero = e.Int(0, kInt32);
  const Expr least = Maximum(Apply<"Max">({indices, zero}) + 1, zero);
  const Expr sizes =
      Joined({Select(Less(stated, zero), least, stated), From(Apply<"Shape">({rows}), e.Int(1))});
  const Expr stacked = Apply<"TensorScatterUpdate">(
      {Fill(sizes, ScalarLike(rows, 0)), ExpandDims(indices, e.Int(1)), rows});
  return Apply<"TensorListFromTensor">({stacked, e.Int(-1, kInt32)});
}

Expr ScatterInto(Expansion& e) {
  const Op set = Op(Def<"TensorListSetItem">()).CopyAttrs(e.op());
  return Loop(e, 0, NumRows(e.input(2)), {e.input(0)}, [&](const Expr& i, const State& state) {
    return State{i.emitter().Apply(
        set, {state[0], Row(Into(i, e.input(2)), i), Row(Into(i, e.input(1)), i)})};
  })[0];
}

// The shape of element i if it was never set.
Expr UnsetShape(Expansion& e, const Expr& i) {
  if (e.input(1).rank() != 1) return i.emitter().Int(-1, kInt32);
  const Expr stated = Into(i, e.input(1));
  const Expr lengths = Joined({Into(i, e.input(2)), Element(stated, 0)});
  const Expr length = Row(lengths, Minimum(i, NumRows(lengths) - 1));
  return Cast(Joined({length, From(stated, i.emitter().Int(1))}), kInt32);
}

void Concatenate(Expansion& e) {
  const Expr list = e.input(0);
  const auto item_at = [&](const Expr& i) {
    return Apply<"TensorListGetItem">({Into(i, list), i, UnsetShape(e, i)},
                                      {{"element_dtype", e.op().Type("element_dtype")}});
  };
  const auto length = [](const Expr& item) { return Joined({NumRows(item)}); };
  const auto append = [&](const Expr& i, const State& state) {
    const Expr item = item_at(i), axis = i.emitter().Int(0);
    return State{Apply<"ConcatV2">({state[0], item, axis}),
                 Apply<"ConcatV2">({state[1], length(item), axis})};
  };
  const Expr first = item_at(e.Int(0, kInt32)), count = Apply<"TensorListLength">({list});
  for (const Expr& output : Loop(e, 1, count, {first, length(first)}, append)) e.Output(output);
}

Expr SplitUp(Expansion& e) {
  const Expr x = e.input(0), given = e.input(2), total = Cast(NumRows(x), given.dtype());
  const Expr lengths = Require(
      e, given, Equal(Sum(given, e.Int(0)), total),
      "lengths must add up to the number of rows, but they and that number are", {given, total});
  const Expr ends = Apply<"Cumsum">({lengths, e.Int(0)});
  const Expr empty = EmptyList(e, {x.dtype(), Shape::Unknown()});
  return Loop(e, 0, NumRows(lengths), {empty}, [&](const Expr& i, const State& state) {
    const Expr count = Row(Into(i, lengths), i);
    const Expr piece = Row(Into(i, x), Iota(count) + (Row(Into(i, ends), i) - count));
    return State{Apply<"TensorListPushBack">({state[0], piece})};
  })[0];
}

}  // namespace

void AddListBatchesOps(OpList& ops) {
  ops.Add("TensorListGather", "The elements at `indices` along a new first axis.")
      .Input("input_handle", DType::kVariant, "")
      .Index("indices", "", kInt32)
      .Index("element_shape", "", kInt32)
      .Output("values")
      .Attribute("element_dtype", AttrKind::kType)
      .Composite([](Expansion& e) {
        const Op stack = Op(Def<"TensorListStack">()).CopyAttrs(e.op());
        return Row(e.Apply(stack, {e.input(0), e.input(2)}), e.input(1));
      });

  ops.Add("TensorListScatterV2",
          "A list with row i of `tensor` at indices[i], and zeros elsewhere. If `num_elements` is "
          "-1, it ends at the largest index. `element_shape` is not enforced.")
      .Input("tensor", kDense, "element_dtype")
      .Index("indices", "", kInt32)
      .Index("element_shape", "shape_type")
      .Index("num_elements", "", kInt32)
      .Output("output_handle")
      .Composite(ScatterAnew);

  ops.Add("TensorListScatterIntoExistingList", "The list with row i of `tensor` at indices[i].")
      .Input("input_handle", DType::kVariant, "")
      .Input("tensor", kDense, "element_dtype")
      .Index("indices", "", kInt32)
      .Output("output_handle")
      .Attribute("resize_if_index_out_of_bounds", true)
      .Wrapper("input_handle, tensor, indices")
      .Composite(ScatterInto);

  ops.Add("TensorListConcatV2",
          "The one or more elements of a list joined along their first axis, and the length of "
          "each. An unset element i is zeros of `element_shape`, with leading_dims[i] rows.")
      .Input("input_handle", DType::kVariant, "")
      .Index("element_shape", "shape_type")
      .Index("leading_dims", "")
      .Output("tensor")
      .Output("lengths")
      .Attribute("element_dtype", AttrKind::kType)
      .Composite(Concatenate);

  ops.Add("TensorListSplit",
          "A list of the pieces that `tensor` is cut into along its first axis, with the given "
          "lengths. `element_shape` is not enforced.")
      .Input("tensor", kDense, "element_dtype")
      .Index("element_shape", "shape_type")
      .Index("lengths", "")
      .Output("output_handle")
      .Composite(SplitUp);
}

}  // namespace ug
