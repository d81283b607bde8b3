// Other versions of our list ops, and the two things that become lists: TensorArrays and optionals.
//
// Every op on a TensorArray takes a "flow" that its last change returned, so the flow can be the
// list itself. The handle is then only a bool, which says whether the array grows.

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

// Outputs the elements joined along their first axis, and the length of each.
void Concatenate(Translation& t, const Expr& list, DType dtype) {
  t.OutputAll(
      ApplyN<"TensorListConcatV2">(2, {list, AnyShape(t), t.Ints({})}, {{"element_dtype", dtype}}));
}

bool Grows(const Expr& handle) {
  const Tensor* known = handle.tensor()->value();
  return known == nullptr || handle.dtype() != DType::kBool || known->size() != 1 ||
         *known->data<bool>();
}

// An array that nothing has written to is filled without a loop.
Expr ScatterIntoArray(Translation& t) {
  const Expr indices = t.input(1), rows = t.input(2), list = t.input(3);
  if (!t.ok() || t.Producers()[3]->op != "TensorArrayV3") {
    return Apply<"TensorListScatterIntoExistingList">(
        {list, rows, indices}, {{"resize_if_index_out_of_bounds", Grows(t.input(0))}});
  }
  Expr length = Length(list);
  if (Grows(t.input(0))) length = Maximum(length, Apply<"Max">({indices, t.Int(0)}) + 1);
  return Apply<"TensorListScatterV2">({rows, indices, AnyShape(t), length});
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
    return Apply<"TensorListSetItem">({t.input(3), t.input(1), t.input(2)},
                                      {{"resize_if_index_out_of_bounds", Grows(t.input(0))}});
  });
  rules.Add("TensorArrayGatherV3", [](Translation& t) {
    return Apply<"TensorListGather">({t.input(2), t.input(1), StatedShape(t)},
                                     {{"element_dtype", t.TypeAttr("dtype")}});
  });
  rules.Add("TensorArrayScatterV3", ScatterIntoArray);
  rules.Add("TensorArrayConcatV3", "value lengths",
            [](Translation& t) { Concatenate(t, t.input(1), t.TypeAttr("dtype")); });
  rules.Add("TensorArraySplitV3", [](Translation& t) {
    return Apply<"TensorListSplit">({t.input(1), AnyShape(t), t.input(2)});
  });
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
  rules.Add("TensorListScatter", [](Translation& t) {
    return Apply<"TensorListScatterV2">({t.input(0), t.input(1), t.input(2), t.I32(-1)});
  });
  rules.Add("TensorListConcat", "tensor lengths",
            [](Translation& t) { Concatenate(t, t.input(0), t.TypeAttr("element_dtype")); });
  AddTensorArrayRules(rules);
  AddOptionalRules(rules);
}

}  // namespace ug::graphdef
