// Tensor lists, in the buffers of item.h. What would be an error whatever the values is left to the
// host, whose kernels report it.

#include <algorithm>

#include "backends/stablehlo/shields.h"
#include "core/base/limits.h"
#include "core/ops/geometry/list_shape.h"

namespace ug::hlo {
namespace {

constexpr char kMisfit[] = "the list's elements differ in dtype or shape";

int64_t Clamped(Wide count) {
  return static_cast<int64_t>(std::clamp<Wide>(count, 0, kMaxListLength));
}

Item EmptyLike(Lowering& l, DType dtype, int shape_input) {
  Item list = Integer(l.builder(), DType::kInt32, 0);
  list.list = {dtype, ReadElementShape(l.op(), l.traced(shape_input)).value(), 0};
  if (const Shape& shape = list.list->shape; dtype != DType::kVariant && shape.known()) {
    list.rows = {Filled(l.builder(), dtype, Join({0}, shape.dims()), 0)};
  }
  return list;
}

// Rows past the length may hold anything, so those that come into the list are cleared.
Item Resized(Lowering& l, Item list, const Value& length) {
  if (list.list->dtype == DType::kVariant) return l.Refuse("it would hold lists that are unset");
  // Room for the worst case is cheap only while that is small.
  constexpr int64_t kMostSpeculativeLength = 1 << 12;
  const Range& range = length.fact.range;
  if (range.high >= (range.exact() ? kMaxListLength
                                   : std::max(kMostSpeculativeLength, list.list->capacity + 1))) {
    return l.Refuse("nothing bounds the list's length closely");
  }
  l.Require(length >= 0, "the length is negative");
  const Value before = std::exchange(list.value, length);
  list = Reserve(std::move(list), Clamped(length.fact.range.high));
  for (Item& rows : list.rows) {
    const Value place = Iota(l.builder(), DType::kInt32, rows.value.dims, 0);
    rows.value = Select(place < before, rows.value, 0);
  }
  return list;
}

Item WithElement(Lowering& l, Item list, const Value& index, const Item& element) {
  const DType dtype = element.list ? DType::kVariant : element.value.dtype;
  if (dtype != list.list->dtype || !list.list->shape.Covers(element.value.dims)) {
    return l.Refuse(kMisfit);
  }
  Item one = list;
  one.list->capacity = 1;
  one.rows = {Map(element, [](const Value& x) { return Reshape(x, Join({1}, x.dims)); })};
  const std::optional<Item> wider = Widen(std::move(list), one);
  if (!wider) return l.Refuse(kMisfit);
  const Values row = Flatten({*Widen(one.rows[0], wider->rows[0], 1, 1)});
  list = *wider;
  size_t next = 0;
  list.rows = {
      Map(list.rows[0], [&](const Value& x) { return WriteBlock(x, {index}, row[next++]); })};
  return list;
}

// As output i.
Item ElementAt(Lowering& l, const Item& list, const Value& index, int i) {
  const TensorSpec& spec = l.spec(i);
  if (spec.dtype != list.list->dtype ||
      (spec.is_static() && !list.list->shape.Covers(spec.shape))) {
    return l.Refuse(kMisfit);
  }
  if (list.rows.empty()) return spec.is_static() ? l.Zeros(i) : l.Refuse("the list is empty");
  Item element = Map(list.rows[0], [&](const Value& x) { return Gather(x, index, 0); });
  if (!element.list && element.value.dims != l.dims(i)) return l.Refuse(kMisfit);
  element.value.fact = {element.list ? Range{0, element.list->capacity} : RangeOf(spec.dtype)};
  return element;
}

Value IndexInto(Lowering& l, const Item& list) {
  Value index = l.input(1);
  const Value past_start = index >= 0;
  l.Require(past_start & (index < list.value), "the index is outside the list");
  return index;
}

Item PushBack(Lowering& l) {
  Item list = l.item(0);
  const Value end = list.value;
  list = Reserve(list, std::min(Clamped(end.fact.range.high), list.list->capacity) + 1);
  list.value = end + 1;
  return WithElement(l, list, end, l.item(1));
}

void PopBack(Lowering& l) {
  Item list = l.item(0);
  l.Require(list.value > 0, "the list is empty");
  list.value = list.value - 1;
  l.Output(list);
  l.Output(ElementAt(l, list, list.value, 1));
}

Item SetItem(Lowering& l) {
  Item list = l.item(0);
  if (l.op().Bool("resize_if_index_out_of_bounds")) {
    list = Resized(l, list, Maximum(list.value, l.input(1) + 1));
    if (!l.status().ok()) return {};
  }
  const Value index = IndexInto(l, list);
  const Item element = l.item(2);
  return WithElement(l, list, index, element.list ? element : Finished(l, 2, element.value));
}

Item StackList(Lowering& l) {
  const Item list = l.item(0);
  const Shape element(DimSpan(l.dims()).subspan(1));
  if (l.dtype() != list.list->dtype || !list.list->shape.Covers(element)) return l.Refuse(kMisfit);
  l.Require(Equal(list.value, static_cast<double>(l.dims()[0])),
            Message("the list does not have ", l.dims()[0], " elements"));
  if (list.rows.empty()) return l.Zeros();
  const Value& rows = list.rows[0].value;
  if (With(rows.dims, 0, l.dims()[0]) != l.dims()) return l.Refuse(kMisfit);
  return Fitted(rows, l.dims());
}

Item FromTensor(Lowering& l) {
  const Value x = l.input(0);
  if (x.dims[0] >= kMaxListLength) return l.Refuse("the list is too long");
  Item list = EmptyLike(l, x.dtype, 1);
  list.value = Integer(l.builder(), DType::kInt32, x.dims[0]);
  list.list->capacity = x.dims[0];
  list.rows = {x};
  return list;
}

// For items of one form. The lengths of lists stay as they are.
Item Combined(Item a, const Item& b, Combiner combine) {
  if (!a.list) return combine(a.value, b.value);
  if (!a.rows.empty()) a.rows = {Combined(a.rows[0], b.rows[0], combine)};
  return a;
}

Item ZerosLike(Lowering& l) {
  const Item x = l.item(0);
  return Combined(x, x, [](const Value& a, const Value& /*same*/) {
    return Filled(*a.builder, a.dtype, a.dims, 0);
  });
}

Item SumOfAll(Lowering& l) {
  const auto term = [&](int i) { return l.spec().is_static() ? Item(l.input(i)) : l.item(i); };
  Item sum = term(0);
  for (int i = 1; i < l.num_inputs(); ++i) {
    const std::optional<Item> next = Widen(term(i), sum);
    if (!next) return l.Refuse(kMisfit);
    if (sum.list) l.Require(Equal(sum.value, next->value), "the lists differ in length");
    sum = Combined(*Widen(sum, *next), *next, [](const Value& a, const Value& b) { return a + b; });
  }
  return sum;
}

}  // namespace

void AddListRules(RuleTable& rules) {
  const auto empty = [](Lowering& l) { return EmptyLike(l, l.op().Type("element_dtype"), 0); };
  const auto reserve = [empty](Lowering& l) {
    const Item list = empty(l);
    return Resized(l, list, l.input(1));
  };
  const auto resize = [](Lowering& l) {
    const Item list = l.item(0);
    return Resized(l, list, l.input(1));
  };
  const auto get = [](Lowering& l) {
    const Item list = l.item(0);
    return ElementAt(l, list, IndexInto(l, list), 0);
  };
  rules.Add("EmptyTensorList", empty).Variable({1});
  rules.Add("TensorListReserve", reserve).Variable({1});
  rules.Add("TensorListResize", resize).Variable({1});
  rules.Add("TensorListFromTensor", FromTensor).AsTheyAre();
  rules.Add("TensorListPushBack", PushBack);
  rules.AddMany("TensorListPopBack", PopBack).AsTheyAre();
  rules.Add("TensorListGetItem", get).Variable({1}).AsTheyAre();
  rules.Add("TensorListSetItem", SetItem).Variable({1});
  rules.Add("TensorListLength", [](Lowering& l) { return l.item(0).value; });
  rules.Add("TensorListStack", StackList).AsTheyAre();
  rules.Add("ZerosLike", ZerosLike);
  rules.Add("AddN", SumOfAll);
}

}  // namespace ug::hlo
