#include "backends/stablehlo/item.h"

#include <algorithm>

#include "backends/stablehlo/arithmetic.h"
#include "backends/stablehlo/movement.h"
#include "core/ops/geometry/sizes.h"

namespace ug::hlo {

Values Flatten(const Items& items) {
  Values values;
  for (const Item& item : items) {
    values.push_back(item.value);
    for (Value& inner : Flatten(item.rows)) values.push_back(std::move(inner));
  }
  return values;
}

Item Map(Item item, absl::FunctionRef<Value(const Value&)> change) {
  item.value = change(item.value);
  for (Item& rows : item.rows) rows = Map(std::move(rows), change);
  return item;
}

Items Refill(const Items& items, const Values& values, size_t first) {
  Items filled;
  for (const Item& item : items) {
    filled.push_back(Map(item, [&](const Value& /*old*/) { return values[first++]; }));
  }
  return filled;
}

bool SameForm(const Item& a, const Item& b) {
  return a.value.dtype == b.value.dtype && a.value.dims == b.value.dims && a.list == b.list &&
         std::ranges::equal(a.rows, b.rows, SameForm);
}

Item Reserve(Item list, int64_t capacity) {
  if (capacity <= list.list->capacity) return list;
  list.list->capacity = capacity;
  const int axis = list.value.rank();
  for (Item& rows : list.rows) {
    rows = Map(rows, [&](const Value& x) { return Fitted(x, With(x.dims, axis, capacity)); });
  }
  return list;
}

std::optional<Item> Widen(Item item, const Item& other, int item_axes, int other_axes) {
  const auto own = [](const Value& x, int axes) { return SizesOf(x, axes, x.rank()); };
  if (item.value.dtype != other.value.dtype || item.list.has_value() != other.list.has_value() ||
      own(item.value, item_axes) != own(other.value, other_axes)) {
    return std::nullopt;
  }
  if (!item.list) return item;
  if (item.list->dtype != other.list->dtype) return std::nullopt;
  item = Reserve(std::move(item), other.list->capacity);
  item.list->shape = Relax(item.list->shape, other.list->shape);
  if (other.rows.empty()) return item;
  if (item.rows.empty()) {
    item.rows = {Map(other.rows[0], [&](const Value& x) {
      const Dims dims = Join(item.value.dims, {item.list->capacity}, own(x, other_axes + 1));
      return Filled(*item.value.builder, x.dtype, dims, 0);
    })};
  }
  std::optional<Item> rows = Widen(item.rows[0], other.rows[0], item_axes + 1, other_axes + 1);
  if (!rows) return std::nullopt;
  item.rows = {*std::move(rows)};
  return item;
}

}  // namespace ug::hlo
