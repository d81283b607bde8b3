// What stands for one of our tensors in a file. ONNX Runtime has no complex numbers, few kernels
// for narrow dtypes and no sequences of sequences, so each is held as some plain tensors:
//
//  - a real tensor as itself, in the dtype that it computes in;
//  - a complex one as its two parts;
//  - a list as its length, and then the leaves of its elements, each stacked along a new first axis
//    and padded to a common shape. There may be more rows than the length.
//
// In a list, a tensor is a header and then its parts as vectors. The header is 1 plus the rank, or
// 0 for an element that is unset, and then the sizes.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_ITEM_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_ITEM_H_

#include "formats/onnx/export/builder.h"

namespace ug::onnx::writing {

struct Item {
  Item() = default;
  Item(Value tensor) : leaves{std::move(tensor)} {}
  Item(Values all, int lists) : leaves(std::move(all)), depth(lists) {}

  // Of a list.
  const Value& length() const { return leaves[0]; }
  // False for a list in which no tensor was ever put, at any depth.
  bool has_tensors() const { return leaves.size() > depth; }

  Values leaves;
  int depth = 0;  // How many lists are around the tensors. So many leaves are lengths.
};
using Items = std::vector<Item>;

// An item of no values, with the dtypes and shapes of the leaves for a tensor of this spec.
Item FormOf(const TensorSpec& spec);
// Of two forms of one list, the one that says more.
const Item& Fuller(const Item& a, const Item& b);
// `item` with the leaves of `form`, and with what that knows of their shapes. A list gains or loses
// only leaves that hold nothing.
Item Conformed(Item item, const Item& form);

// For a tensor other than a list.
Item ConstantItem(Builder& builder, const Tensor& tensor);

Values Flatten(const Items& items);
// The way back, for items like `forms`.
Items Refill(Items forms, const Values& leaves);

// A list whose one element is `element`.
Item ListOfOne(const Item& element);
// The elements of a list from `first`, short of `end`, with no rows to spare.
Item Sublist(Item list, const Value& first, const Value& end);
// The elements of some such lists, one after another.
Item Chained(const Items& lists);

}  // namespace ug::onnx::writing

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_ITEM_H_
