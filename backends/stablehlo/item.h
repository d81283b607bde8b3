// What a value of a graph becomes in a program: a tensor, or a list in buffers of a fixed capacity.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_ITEM_H_
#define UNIGRAD_BACKENDS_STABLEHLO_ITEM_H_

#include <optional>

#include "backends/stablehlo/builder.h"

namespace ug::hlo {

struct Item {
  // What was declared of a list's elements, and how many there is room for.
  struct List {
    bool operator==(const List&) const = default;

    DType dtype;
    Shape shape;
    int64_t capacity;
  };

  Item() = default;  // Absent from the program.
  Item(Value tensor) : value(std::move(tensor)) {}

  // The tensor, or the int32 length of the list.
  Value value;
  std::optional<List> list;
  // The elements of a list as one item, each of whose values has a further first axis. It is absent
  // until their shape is known. Rows past the length hold anything, and unset ones zeros.
  std::vector<Item> rows;
};
using Items = std::vector<Item>;

// Their values in order: an item's own, and then those of its rows.
Values Flatten(const Items& items);
// The item with each of those replaced.
Item Map(Item item, absl::FunctionRef<Value(const Value&)> change);
// Items like these, of the values from `first` on.
Items Refill(const Items& items, const Values& values, size_t first = 0);

// Whether they have the same types and capacities.
bool SameForm(const Item& a, const Item& b);

// The list with room for at least `capacity` elements.
Item Reserve(Item list, int64_t capacity);
// `item` with room for all that `other` can hold. Nothing if their tensors differ in type. The
// counts say how many first axes of each are those of lists around it.
std::optional<Item> Widen(Item item, const Item& other, int item_axes = 0, int other_axes = 0);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_ITEM_H_
