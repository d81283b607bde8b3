// Sequences, as tensor lists.

#include <algorithm>

#include "core/ops/geometry/list_shape.h"
#include "core/tensor/list.h"
#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

// An op that is written out for each element takes at most so many.
constexpr int64_t kMostItems = 65536;

// A list that is still empty in the first trace of a loop does not say.
DType ItemType(const Expr& list) {
  const Shared<TensorSpec>& element = list.spec().element;
  return element && kDense.contains(element->value.dtype) ? element->value.dtype : DType::kFloat32;
}

Expr LengthOf(const Expr& list) { return AsIndex(Apply<"TensorListLength">({list})); }

Expr ItemAt(const Expr& list, const Expr& position) {
  return Apply<"TensorListGetItem">(
      {list, Cast(position, DType::kInt32), list.emitter().Int(-1, DType::kInt32)},
      {{"element_dtype", ItemType(list)}});
}

Expr ListOf(Translation& t, DType dtype, const Exprs& items) {
  Expr list = Apply<"TensorListReserve">({t.Int(-1), t.Int(std::ssize(items), DType::kInt32)},
                                         {{"element_dtype", dtype}});
  for (int i = 0; i < items.size(); ++i)
    list = Apply<"TensorListSetItem">({std::move(list), t.Int(i, DType::kInt32), items[i]});
  return list;
}

int CheckedCount(Translation& t, int64_t count) {
  if (count > kMostItems) t.Reject("it has ", count, " elements, and the limit is ", kMostItems);
  return static_cast<int>(count);
}

Exprs ItemsOf(Translation& t, const Expr& list) {
  if (list.dtype() != DType::kVariant) t.Reject("its input is ", list.spec(), ", not a sequence");
  const int64_t known = list.spec().length;
  const int count =
      CheckedCount(t, known != kUnknown ? known : TensorList::Of(t.Elements(list)).size());
  Exprs items;
  for (int i = 0; i < count; ++i) items.push_back(ItemAt(list, t.Int(i)));
  return items;
}

// Inserts input 1 or erases, at the position in input `i`.
Expr Edited(Translation& t, int i, bool inserts) {
  const DType dtype = inserts ? t.input(1).dtype() : ItemType(t.input());
  t.Expect(TensorSpec::ListOf({dtype, Shape::Unknown()}));
  const int64_t given = t.Value(t.input(i));
  Exprs items = ItemsOf(t, t.input());
  const int count = static_cast<int>(items.size());
  const auto place = items.begin() + (inserts && given == count ? count : t.Axis(given, count));
  inserts ? items.insert(place, t.input(1)) : items.erase(place);
  return ListOf(t, dtype, items);
}

Expr SplitToSequenceRule(Translation& t) {
  const Expr x = t.input();
  const int64_t axis = t.IntAttr("axis", 0);
  const bool keeps = t.has(1) || t.Flag("keepdims", true);
  t.Expect(TensorSpec::ListOf({x.dtype(), Shape::Unknown(keeps ? x.rank() : kUnknown)}));
  if (!t.has(1)) {
    const Expr parts = keeps ? ExpandDims(x, t.Int(t.Axis(axis, x) + 1)) : x;
    return Apply<"TensorListFromTensor">({Moved(t, parts, t.Axis(axis, x), 0), t.Int(-1)});
  }
  Expr sizes = t.input(1);
  if (t.Rank(sizes) == 0) {
    const int64_t size = t.Size(x, axis), each = t.Value(sizes);
    if (each < 1) t.Reject("split is ", each);
    Dims parts(CheckedCount(t, size / each), each);
    if (size % each != 0) parts.push_back(size % each);
    sizes = t.Ints(parts);
  }
  const int count = CheckedCount(t, t.Size(sizes, 0));
  const Expr along = t.Int(t.Axis(axis, x), DType::kInt32);
  return ListOf(
      t, x.dtype(),
      count == 0 ? Exprs() : ApplyN<"SplitV">(count, {x, sizes, along}, {{"num_split", count}}));
}

Expr ConcatFromSequenceRule(Translation& t) {
  const Expr list = t.input();
  const Shared<TensorSpec>& element = list.spec().element;
  const int64_t axis = t.IntAttr("axis");
  const bool stacks = t.Flag("new_axis");
  const int rank =
      element && element->value.dtype != DType::kInvalid ? element->value.shape.rank() : kUnknown;
  t.Expect(ItemType(list), rank != kUnknown && stacks ? rank + 1 : rank);
  if (stacks && (axis == 0 || rank != kUnknown)) {
    const Expr stacked = Apply<"TensorListStack">({list, t.Int(-1, DType::kInt32)},
                                                  {{"element_dtype", ItemType(list)}});
    return Moved(t, stacked, 0, axis);
  }
  const Exprs items = ItemsOf(t, list);
  if (items.empty()) t.Reject("the sequence is empty");
  return stacks ? Stack(items, axis) : Concat(items, axis);
}

// The body gets an element of each sequence, and any other input whole.
void SequenceMapRule(Translation& t) {
  const Operation::Subgraph& body = t.RequireSubgraph("body", t.num_inputs(), t.num_outputs());
  const Exprs inputs = t.inputs();
  const Expr length = LengthOf(inputs[0]);
  const auto map = [&](Emitter& e, const Exprs& v) {
    Exprs arguments;
    for (const Expr& x : inputs)
      arguments.push_back(x.dtype() == DType::kVariant ? ItemAt({e, x.tensor()}, v[0]) : x);
    return t.Call(body, e, arguments);
  };
  Exprs variables = {t.Int(0)};
  for (const TensorSpec& spec : Rehearse(t, {{DType::kInt64}}, map))
    variables.push_back(EmptyList(t, {spec.dtype, Shape::Unknown()}));
  const auto more = [&](Emitter&, const Exprs& v) -> Exprs { return {Less(v[0], length)}; };
  const Exprs last = LoopWhile(t, variables, more, [&](Emitter& e, const Exprs& v) {
    Exprs next = {v[0] + 1};
    for (const Expr& item : map(e, v))
      next.push_back(Apply<"TensorListPushBack">({v[next.size()], item}));
    return next;
  });
  t.OutputAll({last.begin() + 1, last.end()});
}

Expr SequenceAtRule(Translation& t) {
  return ItemAt(t.input(), Wrapped(t.scalar(1), LengthOf(t.input())));
}

Expr SequenceInsertRule(Translation& t) {
  if (t.input(1).dtype() == DType::kVariant) t.Reject("a sequence cannot hold a sequence");
  return t.has(2) ? Edited(t, 2, true) : Apply<"TensorListPushBack">({t.input(0), t.input(1)});
}

Expr SequenceEraseRule(Translation& t) {
  return t.has(1) ? Edited(t, 1, false) : PopBack(t.input(), ItemType(t.input()))[0];
}

}  // namespace

void AddSequenceRules(Rules& rules) {
  rules.Add("SequenceEmpty", [](Translation& t) {
    return EmptyList(t, {t.TypeAttr("dtype", DType::kFloat32), Shape::Unknown()});
  });
  rules.Add("SequenceConstruct",
            [](Translation& t) { return ListOf(t, t.input().dtype(), t.inputs()); });
  rules.Add("SplitToSequence", SplitToSequenceRule);
  rules.Add("SequenceLength", [](Translation& t) { return LengthOf(t.input()); }).OnSequences();
  rules.Add("SequenceAt", SequenceAtRule).OnSequences();
  rules.Add("SequenceInsert", SequenceInsertRule).OnSequences();
  rules.Add("SequenceErase", SequenceEraseRule).OnSequences();
  rules.Add("ConcatFromSequence", ConcatFromSequenceRule).OnSequences();
  rules.Add("SequenceMap", SequenceMapRule).OnSequences();
}

}  // namespace ug::onnx::reader
