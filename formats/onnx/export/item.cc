#include "formats/onnx/export/item.h"

#include <cstring>

#include "formats/onnx/export/movement.h"

namespace ug::onnx::writing {
namespace {

Value LeafLike(DType dtype, Shape shape) { return {nullptr, dtype, std::move(shape)}; }

// The sizes of the axes that the lists around the innermost elements of `list` need.
Value RoomFor(const Item& list) {
  const Value& lengths = list.leaves[list.depth - 1];
  if (list.depth == 1) return Flat(lengths);
  return Joined({SizesOf(lengths), Reduce(Reduction::kMax, Joined({lengths, list.length()}), 0)});
}

}  // namespace

Item FormOf(const TensorSpec& spec) {
  Item form;
  const TensorSpec* inner = &spec;
  for (; inner != nullptr && inner->dtype == DType::kVariant; ++form.depth) {
    form.leaves.push_back(LeafLike(DType::kInt64, Shape::Unknown(form.depth)));
    inner = inner->element ? &inner->element->value : nullptr;
  }
  if (inner == nullptr || inner->dtype == DType::kInvalid) return form;
  const Shape shape = form.depth == 0 ? spec.shape : Shape::Unknown(form.depth + 1);
  if (form.depth > 0) form.leaves.push_back(LeafLike(DType::kInt64, shape));
  form.leaves.insert(form.leaves.end(), IsComplex(inner->dtype) ? 2 : 1,
                     LeafLike(ComputesIn(PartOf(inner->dtype)), shape));
  return form;
}

const Item& Fuller(const Item& a, const Item& b) {
  return a.has_tensors() || (!b.has_tensors() && a.depth >= b.depth) ? a : b;
}

Item Conformed(Item item, const Item& form) {
  if (item.depth != form.depth || item.leaves.size() != form.leaves.size()) {
    item.depth = std::min(item.depth, form.depth);
    item.leaves.resize(item.depth);
  }
  while (item.leaves.size() < form.leaves.size()) {
    Builder& builder = *item.length().builder;
    const bool lengths = item.depth < form.depth;
    const Value sizes = lengths ? RoomFor(item) : Joined({RoomFor(item), builder.Int(0)});
    const Value zero = builder.Scalar(0, form.leaves[item.leaves.size()].dtype);
    item.leaves.push_back(Broadcasted(zero, sizes));
    item.depth += lengths;
  }
  for (size_t i = 0; i < form.leaves.size(); ++i) {
    Value& leaf = item.leaves[i] = Convert(item.leaves[i], form.leaves[i].dtype);
    if (!leaf.known) leaf.shape = Unify(leaf.shape, form.leaves[i].shape).value_or(leaf.shape);
  }
  return item;
}

Item ConstantItem(Builder& builder, const Tensor& tensor) {
  if (!IsComplex(tensor.dtype())) return builder.Constant(tensor);
  Item parts;
  for (size_t k = 0; k < 2; ++k) {
    const TensorRef part = Tensor::New(PartOf(tensor.dtype()), tensor.shape());
    const size_t bytes = SizeOf(part->dtype());
    for (size_t at = 0; at < part->bytes(); at += bytes) {
      std::memcpy(part->mutable_data() + at, tensor.data() + 2 * at + k * bytes, bytes);
    }
    parts.leaves.push_back(builder.Constant(*part));
  }
  return parts;
}

Values Flatten(const Items& items) {
  Values leaves;
  for (const Item& item : items)
    leaves.insert(leaves.end(), item.leaves.begin(), item.leaves.end());
  return leaves;
}

Items Refill(Items forms, const Values& leaves) {
  size_t next = 0;
  for (Item& form : forms) {
    for (Value& leaf : form.leaves) leaf = leaves[next++];
  }
  return forms;
}

Item ListOfOne(const Item& element) {
  const Value& first = element.leaves[0];
  const Value one = first.builder->Int(1);
  Item list({one}, element.depth + 1);
  if (element.depth > 0) {
    for (const Value& leaf : element.leaves) list.leaves.push_back(Unsqueeze(leaf, {0}));
    return list;
  }
  const auto row = [&](const Value& x) { return Reshape(x, Joined({one, CountOf(x)})); };
  const Value sizes = SizesOf(first);
  list.leaves.push_back(row(Joined({CountOf(sizes) + 1, sizes})));
  for (const Value& part : element.leaves) list.leaves.push_back(row(part));
  return list;
}

Item Sublist(Item list, const Value& first, const Value& end) {
  for (size_t i = 1; i < list.leaves.size(); ++i) {
    list.leaves[i] = SliceAlong(list.leaves[i], 0, first, end);
  }
  list.leaves[0] = end - first;
  return list;
}

Item Chained(const Items& lists) {
  Item form = lists[0];
  for (const Item& list : lists) form = Fuller(form, list);
  for (Value& leaf : form.leaves) leaf.shape = Shape::Unknown();
  Items pieces;
  for (const Item& list : lists) {
    const bool empty = list.length().known && list.length().known->IntAt(0) == 0;
    if (!empty) pieces.push_back(Conformed(list, form));
  }
  if (pieces.size() <= 1) return pieces.empty() ? lists[0] : pieces[0];

  Item whole = pieces[0];
  for (size_t k = 1; k < pieces.size(); ++k) whole.leaves[0] = whole.length() + pieces[k].length();
  for (size_t i = 1; i < whole.leaves.size(); ++i) {
    Value widths = SizesOf(pieces[0].leaves[i], 1);
    for (size_t k = 1; k < pieces.size(); ++k) {
      widths = Maximum(widths, SizesOf(pieces[k].leaves[i], 1));
    }
    Values rows;
    for (const Item& piece : pieces) {
      rows.push_back(Grown(piece.leaves[i], Joined({piece.length(), widths})));
    }
    whole.leaves[i] = Concatenate(rows, 0);
  }
  return whole;
}

}  // namespace ug::onnx::writing
