// The list ops that we lack, and the two things that become lists: TensorArrays and optionals.
//
// Every op on a TensorArray takes a "flow" that its last change returned, so the flow can be the
// list itself. The handle is then only a bool, which says whether the array grows.

#include "core/graph/control_flow.h"
#include "core/ops/geometry/list_shape.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

constexpr DType kInt32 = DType::kInt32;
constexpr Callable<"TensorListLength"> Length;

Expr AnyShape(Emitter& e) { return e.Int(-1, kInt32); }

Expr StatedShape(Translation& t) {
  return Cast(ElementShape(t, t.ShapeAttr("element_shape")), kInt32);
}

Expr Item(const Expr& list, const Expr& index, DType dtype) {
  return Apply<"TensorListGetItem">({list, index, AnyShape(list.emitter())},
                                    {{"element_dtype", dtype}});
}

Expr WithItem(const Expr& list, const Expr& index, const Expr& item, bool grows) {
  return Apply<"TensorListSetItem">({list, index, item},
                                    {{"resize_if_index_out_of_bounds", grows}});
}

Expr Row(const Expr& x, const Expr& index) {
  return Apply<"GatherV2">({x, index, x.emitter().Int(0)});
}

Expr Gathered(const Expr& list, const Expr& indices, const Expr& shape, DType dtype) {
  return Row(Apply<"TensorListStack">({list, shape}, {{"element_dtype", dtype}}), indices);
}

// for (i = first; i < limit; ++i) state = step(i, state). What `step` uses from outside it must
// move to its own emitter with `Into`.
std::vector<Expr> Loop(
    Translation& t, int first, const Expr& limit, const std::vector<Expr>& state,
    absl::FunctionRef<std::vector<Expr>(const Expr&, const std::vector<Expr>&)> step) {
  const auto test = [&](Context& inner, Inputs variables, Outputs& results) {
    Emitter e(inner);
    results.push_back(Less(Expr(e, variables[0]), limit).ref());
    return e.status();
  };
  const auto body = [&](Context& inner, Inputs variables, Outputs& results) {
    Emitter e(inner);
    std::vector<Expr> current;
    for (Tensor* variable : variables.subspan(1)) current.emplace_back(e, variable);
    results.push_back((Expr(e, variables[0]) + 1).ref());
    for (const Expr& next : step({e, variables[0]}, current)) results.push_back(next.ref());
    return e.status();
  };
  Outputs initial = {t.I32(first).ref()};
  for (const Expr& value : state) initial.push_back(value.ref());
  Outputs final;
  if (!t.ok() || !t.Check(EmitWhile(t.context(), test, body, Borrow(initial), final))) return state;
  std::vector<Expr> results;
  for (int i = 1; i < final.size(); ++i) results.emplace_back(t, final[i]);
  return results;
}

Expr Into(const Expr& inner, const Expr& outer) { return {inner.emitter(), outer.ref()}; }

Expr Scattered(Translation& t, const Expr& list, const Expr& indices, const Expr& rows,
               bool grows) {
  return Loop(t, 0, SizeAt(indices, 0), {list}, [&](const Expr& i, const std::vector<Expr>& state) {
    return std::vector{WithItem(state[0], Row(Into(i, indices), i), Row(Into(i, rows), i), grows)};
  })[0];
}

// The same without a loop, for a list of `length` unset elements.
Expr ScatteredAnew(const Expr& length, const Expr& indices, const Expr& rows) {
  Emitter& e = rows.emitter();
  const Expr zeros =
      Apply<"Fill">({Joined({length, From(Sizes(rows), e.Int(1))}), ScalarLike(rows, 0)});
  const Expr places = Apply<"ExpandDims">({indices, e.Int(1)});
  return Apply<"TensorListFromTensor">(
      {Apply<"TensorScatterUpdate">({zeros, places, rows}), AnyShape(e)});
}

Expr PastLast(const Expr& indices) {
  return Maximum(Apply<"Max">({indices, indices.emitter().Int(0)}) + 1, ScalarLike(indices, 0));
}

// The shape of element i if it was never set. TensorListConcatV2 may state the length of each.
Expr UnsetShape(Translation& t, const Expr& i) {
  if (t.node().op != "TensorListConcatV2" || t.input(1).rank() != 1) return AnyShape(i.emitter());
  const Expr stated = Into(i, t.input(1));
  const Expr lengths = Joined({Into(i, t.input(2)), Element(stated, 0)});
  const Expr length = Row(lengths, Minimum(i, SizeAt(lengths, 0) - 1));
  return Joined({length, From(stated, i.emitter().Int(1))});
}

// Outputs the elements joined along their first axis, and the length of each.
void Concatenate(Translation& t, const Expr& list, DType dtype) {
  const auto item_at = [&](const Expr& i) {
    return Apply<"TensorListGetItem">({Into(i, list), i, UnsetShape(t, i)},
                                      {{"element_dtype", dtype}});
  };
  const auto length = [](const Expr& item) {
    return Cast(Joined({SizeAt(item, 0)}), DType::kInt64);
  };
  const auto append = [&](const Expr& i, const std::vector<Expr>& state) {
    const Expr item = item_at(i);
    const Expr axis = i.emitter().Int(0);
    return std::vector{Apply<"ConcatV2">({state[0], item, axis}),
                       Apply<"ConcatV2">({state[1], length(item), axis})};
  };
  const Expr first = item_at(t.I32(0));
  for (const Expr& output : Loop(t, 1, Length(list), {first, length(first)}, append))
    t.Output(output);
}

Expr SplitUp(Translation& t, const Expr& x, const Expr& given) {
  const Expr total = Cast(SizeAt(x, 0), given.dtype());
  const Expr lengths = t.Require(
      given, Equal(Sum(given, t.I32(0)), total),
      "lengths must add up to the number of rows, but they and that number are", {given, total});
  const Expr ends = Apply<"Cumsum">({lengths, t.I32(0)});
  const Expr empty = EmptyList(t, {x.dtype(), Shape::Unknown()});
  return Loop(t, 0, SizeAt(lengths, 0), {empty},
              [&](const Expr& i, const std::vector<Expr>& state) {
                const Expr count = Row(Into(i, lengths), i);
                const Expr piece = Row(Into(i, x), Count(count) + (Row(Into(i, ends), i) - count));
                return std::vector{Apply<"TensorListPushBack">({state[0], piece})};
              })[0];
}

bool Grows(const Expr& handle) {
  const Tensor* known = handle.tensor()->value();
  return known == nullptr || handle.dtype() != DType::kBool || known->size() != 1 ||
         *known->data<bool>();
}

void AddTensorArrayRules(Rules& rules) {
  rules.Add("TensorArrayV3", "handle flow", [](Translation& t) {
    t.Output(t.Scalar(static_cast<double>(t.IntAttr("dynamic_size", 0)), DType::kBool));
    t.Output(Apply<"TensorListReserve">({StatedShape(t), t.input()},
                                        {{"element_dtype", t.TypeAttr("dtype")}}));
  });
  rules.Add("TensorArraySizeV3", [](Translation& t) { return Length(t.input(1)); });
  rules.Add("TensorArrayReadV3",
            [](Translation& t) { return Item(t.input(2), t.input(1), t.TypeAttr("dtype")); });
  rules.Add("TensorArrayWriteV3", [](Translation& t) {
    return WithItem(t.input(3), t.input(1), t.input(2), Grows(t.input(0)));
  });
  rules.Add("TensorArrayGatherV3", [](Translation& t) {
    return Gathered(t.input(2), t.input(1), StatedShape(t), t.TypeAttr("dtype"));
  });
  rules.Add("TensorArrayScatterV3", [](Translation& t) {
    if (t.num_inputs() != 4 || t.Producers()[3]->op != "TensorArrayV3")
      return Scattered(t, t.input(3), t.input(1), t.input(2), Grows(t.input(0)));
    const Expr length = Length(t.input(3));
    return ScatteredAnew(Grows(t.input(0)) ? Maximum(length, PastLast(t.input(1))) : length,
                         t.input(1), t.input(2));
  });
  rules.Add("TensorArrayConcatV3", "value lengths",
            [](Translation& t) { Concatenate(t, t.input(1), t.TypeAttr("dtype")); });
  rules.Add("TensorArraySplitV3",
            [](Translation& t) { return SplitUp(t, t.input(1), t.input(2)); });
  rules.Add("TensorArrayCloseV3", [](Translation& t) { return t.input(); });
}

// An optional is empty, or has for each component a list of that one tensor.
void AddOptionalRules(Rules& rules) {
  rules.Add("OptionalNone", [](Translation& t) { return EmptyList(t, {DType::kVariant}); });
  rules.Add("OptionalFromValue", [](Translation& t) {
    Expr optional = EmptyList(t, {DType::kVariant});
    for (const Expr& component : t.inputs()) {
      const Expr boxed = Apply<"TensorListPushBack">(
          {EmptyList(t, {component.dtype(), Shape::Unknown()}), component});
      optional = Apply<"TensorListPushBack">({optional, boxed});
    }
    return optional;
  });
  rules.Add("OptionalHasValue",
            [](Translation& t) { return Cast(Length(t.input()), DType::kBool); });
  rules.Add("OptionalGetValue", "components", [](Translation& t) {
    const AttrValue* types = t.node().Find("output_types", AttrValue::Kind::kType);
    if (types == nullptr) return t.Output(t.Refuse("it has no output_types"));
    for (int i = 0; i < types->ints.size(); ++i) {
      t.Output(Item(Item(t.input(), t.I32(i), DType::kVariant), t.I32(0),
                    static_cast<DType>(types->ints[i])));
    }
  });
}

}  // namespace

void AddListRules(Rules& rules) {
  // "Unknown" is true of any list, and elements that were never set take their shape from a reader.
  rules.Add("TensorListElementShape",
            [](Translation& t) { return t.Int(-1, t.TypeAttr("shape_type")); });
  // Loop gradients keep those shapes in lists of int32, which must then not insist on a length.
  rules.Add("EmptyTensorList", [](Translation& t) {
    const Expr shape = t.TypeAttr("element_dtype") == kInt32 ? AnyShape(t) : t.input(0);
    return t.Apply(t.OpLikeNode(Def<"EmptyTensorList">()), {shape, t.input(1)});
  });
  rules.Add("TensorListGather", [](Translation& t) {
    return Gathered(t.input(0), t.input(1), t.input(2), t.TypeAttr("element_dtype"));
  });
  rules.Add("TensorListScatter TensorListScatterV2", [](Translation& t) {
    const Expr least = PastLast(t.input(1));
    const Expr stated = t.num_inputs() > 3 ? t.input(3) : t.I32(-1);
    return ScatteredAnew(Select(Less(stated, t.I32(0)), least, stated), t.input(1), t.input(0));
  });
  rules.Add("TensorListScatterIntoExistingList",
            [](Translation& t) { return Scattered(t, t.input(0), t.input(2), t.input(1), true); });
  rules.Add("TensorListConcat TensorListConcatV2", "tensor lengths",
            [](Translation& t) { Concatenate(t, t.input(0), t.TypeAttr("element_dtype")); });
  rules.Add("TensorListSplit", [](Translation& t) { return SplitUp(t, t.input(0), t.input(2)); });
  AddTensorArrayRules(rules);
  AddOptionalRules(rules);
}

}  // namespace ug::graphdef
