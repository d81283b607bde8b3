// Tensor lists, in the leaves of item.h.

#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

Item Live(const Item& list) { return Sublist(list, ScalarLike(list.length(), 0), list.length()); }

// The same header for each of `count` elements.
Value Headers(const Value& count, const Value& flag, const Value& sizes) {
  const Value header = Joined({flag, sizes});
  return Broadcasted(header, Joined({count, CountOf(header)}));
}

// The elements are unset, but their headers keep what is declared of their shape.
void Reserve(Lowering& l) {
  const Value count = l.indices(1);
  const DType dtype = l.op().Type("element_dtype");
  l.Require(count >= 0.0, "num_elements is negative");
  Item list({count}, 1);
  if (dtype != DType::kVariant && l.input(0).shape.rank() == 1) {
    list = Conformed(list, FormOf(TensorSpec::ListOf({dtype})));
    list.leaves[1] = Headers(count, l.Int(0), Maximum(l.indices(0), 0.0));
  }
  l.Output(list);
}

void FromTensor(Lowering& l) {
  const Value &x = l.input(0), count = SizeAt(x, 0), sizes = SizesOf(x, 1);
  const Value width = Extent(x, 1, l.Rank(0));
  Item list({count, Headers(count, CountOf(sizes) + 1, sizes)}, 1);
  for (const Value& part : l.item(0).leaves) {
    list.leaves.push_back(Reshape(part, Joined({count, width})));
  }
  l.Output(list);
}

Item Resized(const Item& list, const Value& length) {
  Item resized = Sublist(list, ScalarLike(length, 0), Minimum(list.length(), length));
  for (size_t i = 1; i < resized.leaves.size(); ++i) {
    resized.leaves[i] = Grown(resized.leaves[i], Joined({length, SizesOf(list.leaves[i], 1)}));
  }
  resized.leaves[0] = length;
  return resized;
}

// The list of input 0 with the leaves that elements like `element` need.
Item Holding(Lowering& l, const TensorSpec& element) {
  const Item form = FormOf(TensorSpec::ListOf(element));
  return Conformed(l.item(0), Fuller(l.item(0), form));
}

// The header for an element that is unset: what the others and the input `stated` say together.
Value CommonHeader(Lowering& l, const Item& list, int stated, const Value& width) {
  const Value headers = Convert(Live(list).leaves[1], DType::kFloat64);
  const Value largest = Emit("ReduceMax", {headers, l.builder().Ints({0})}, {{"keepdims", 0}});
  Value common = Fitted(Convert(Maximum(largest, 0.0), DType::kInt64), width);
  if (l.input(stated).shape.rank() != 1) return common;
  return Maximum(common, Fitted(Joined({CountOf(l.input(stated)) + 1, l.input(stated)}), width));
}

// The sizes of the element at `index`, or with none of all elements.
Value ElementSizes(Lowering& l, const Item& list, const Shape& shape, int stated,
                   const Value* index) {
  if (shape.known()) return l.builder().Ints(shape.dims());
  const Value width = l.builder().Ints({1 + (shape.ranked() ? shape.rank() : kMaxRank)});
  const Value own = index != nullptr ? Fitted(Gather(list.leaves[1], *index), width) : Value();
  const auto header_if = [&](bool set) {
    return Values{set ? own : CommonHeader(l, list, stated, width)};
  };
  const Value header =
      index != nullptr ? l.builder().If(Entry(own, 0) > 0.0, header_if)[0] : header_if(false)[0];
  const Value end = shape.ranked() ? Entry(width, 0) : Entry(header, 0);
  return Shaped(SliceAlong(header, 0, l.Int(1), end), {shape.rank()});
}

Value VolumeOf(const Value& sizes) {
  if (sizes.known) return sizes.builder->Int(Shape(sizes.known->Ints()).size());
  return Reduce(Reduction::kProd, sizes, 0);
}

// Output i, of which input `stated` says the shape.
Item ElementAt(Lowering& l, const Value& index, int stated, int i) {
  const Item list = Holding(l, l.spec(i));
  Item element({}, list.depth - 1);
  for (size_t k = 1; k < list.leaves.size(); ++k) {
    element.leaves.push_back(Gather(list.leaves[k], index));
  }
  if (element.depth > 0) return element;
  const Value sizes = ElementSizes(l, list, l.spec(i).shape, stated, &index);
  element.leaves.erase(element.leaves.begin());
  for (Value& part : element.leaves) part = Reshape(Fitted(part, Flat(VolumeOf(sizes))), sizes);
  return element;
}

void PopBack(Lowering& l) {
  Item list = l.item(0);
  l.Require(list.length() > 0.0, "the list is empty");
  list.leaves[0] = list.length() - 1;
  l.Output(list);
  l.Output(ElementAt(l, list.length(), 1, 1));
}

Value IndexInto(Lowering& l, const Item& list) {
  const Value index = l.indices(1), after_start = index >= 0.0;
  l.Require(after_start & (index < list.length()), "the index is outside the list");
  return index;
}

void SetItem(Lowering& l) {
  Item list = l.item(0);
  if (l.op().Bool("resize_if_index_out_of_bounds")) {
    list = Resized(list, Maximum(list.length(), l.indices(1) + 1));
  }
  const Value index = IndexInto(l, list);
  l.Output(Chained({Sublist(list, l.Int(0), index), ListOfOne(l.item(2)),
                    Sublist(list, index + 1, list.length())}));
}

void Stack(Lowering& l) {
  const Shape& whole = l.spec().shape;
  const Shape shape = whole.ranked() ? Shape(DimSpan(whole.dims()).subspan(1)) : whole;
  const Item list = Holding(l, {l.spec().dtype, shape});
  const Value sizes = ElementSizes(l, list, shape, 1, nullptr);
  Item stacked({list.leaves.begin() + 2, list.leaves.end()}, 0);
  for (Value& part : stacked.leaves) {
    part = Reshape(Fitted(part, Joined({list.length(), VolumeOf(sizes)})),
                   Joined({list.length(), sizes}));
  }
  l.Output(stacked);
}

// The leaves before this one are lengths and headers.
size_t FirstPart(const Item& item) { return item.depth == 0 ? 0 : item.depth + 1; }

void ZerosLike(Lowering& l) {
  Item zeros = l.item(0);
  for (size_t i = FirstPart(zeros); i < zeros.leaves.size(); ++i) {
    zeros.leaves[i] = Broadcasted(ScalarLike(zeros.leaves[i], 0), SizesOf(zeros.leaves[i]));
  }
  l.Output(zeros);
}

void SumOfAll(Lowering& l) {
  Item form = FormOf(l.spec());
  for (int k = 0; k < l.num_inputs(); ++k) form = Fuller(form, l.item(k));
  for (Value& leaf : form.leaves) leaf.shape = Shape::Unknown();
  Item sum = Conformed(l.item(0), form);
  for (int k = 1; k < l.num_inputs(); ++k) {
    const Item term = Conformed(l.item(k), form);
    if (sum.depth > 0) l.Require(Equal(sum.length(), term.length()), "the lists differ in length");
    for (size_t i = sum.depth > 0 ? 1 : 0; i < sum.leaves.size(); ++i) {
      Value a = sum.leaves[i], b = term.leaves[i];
      if (sum.depth > 0) {
        const Value own = SizesOf(a), sizes = Maximum(own, SizesOf(b));
        a = Grown(a, sizes);
        b = Grown(b, sizes);
      }
      sum.leaves[i] = i < FirstPart(sum) ? Maximum(a, b) : a + b;
    }
  }
  l.Output(sum);
}

}  // namespace

void AddListRules(RuleTable& rules) {
  rules.AddWhole("EmptyTensorList", [](Lowering& l) { l.Output({{l.Int(0)}, 1}); });
  rules.AddWhole("TensorListReserve", Reserve);
  rules.AddWhole("TensorListFromTensor", FromTensor);
  rules.AddWhole("TensorListResize", [](Lowering& l) {
    l.Require(l.input(1) >= 0.0, "size is negative");
    l.Output(Resized(l.item(0), l.indices(1)));
  });
  rules.AddWhole("TensorListPushBack", [](Lowering& l) {
    l.Output(Chained({Live(l.item(0)), ListOfOne(l.item(1))}));
  });
  rules.AddWhole("TensorListPopBack", PopBack);
  rules.AddWhole("TensorListGetItem",
                 [](Lowering& l) { l.Output(ElementAt(l, IndexInto(l, l.item(0)), 2, 0)); });
  rules.AddWhole("TensorListSetItem", SetItem);
  rules.AddWhole("TensorListLength", [](Lowering& l) { l.Output(l.item(0).length()); });
  rules.AddWhole("TensorListStack", Stack);
  rules.AddWhole("ZerosLike", ZerosLike);
  rules.AddWhole("AddN", SumOfAll);
}

}  // namespace ug::onnx::writing
