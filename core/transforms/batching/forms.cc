#include "core/transforms/batching/forms.h"

#include <algorithm>

#include "core/graph/control_flow.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/list_shape.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

bool HoldsNothing(const TensorSpec& list) {
  return list.element && list.element->value.dtype == DType::kInvalid;
}

Expr UnknownElements(Emitter& e) {
  return e.Fail(absl::UnimplementedError("vmap: the dtype of a list's elements is not known"));
}

Expr StatedShape(Emitter& e, const TensorSpec& item) {
  const bool stated = item.dtype != DType::kVariant && item.shape.ranked();
  return stated ? e.Ints(item.shape.dims(), DType::kInt32) : e.Int(-1, DType::kInt32);
}

Expr ItemAt(const Expr& list, const Expr& index, const TensorSpec& item) {
  return Apply<"TensorListGetItem">(
      {list, Cast(index, DType::kInt32), StatedShape(list.emitter(), item)},
      {{"element_dtype", item.dtype}});
}

// The list of change(element), for elements that `from` covers and results that `to` does.
Expr MapList(const Expr& list, const TensorSpec& from, const TensorSpec& to,
             absl::FunctionRef<Expr(const Expr&)> change) {
  Emitter& e = list.emitter();
  const Expr empty = EmptyList(e, to), positions = Iota(Apply<"TensorListLength">({list}));
  const auto step = [&](Context& inner, Inputs given, Outputs& results) {
    Emitter trip(inner);
    const Expr item = change(ItemAt({trip, list.tensor()}, {trip, given[1]}, from));
    results.push_back(Apply<"TensorListPushBack">({Expr(trip, given[0]), item}).ref());
    return trip.status();
  };
  Outputs outputs;
  if (e.ok())
    e.Check(Scan(e.context(), step, {empty.tensor(), positions.tensor()}, 1, {}, outputs));
  return e.ok() ? Expr(e, outputs[0]) : e.Fail(e.status());
}

Expr Repeated(Emitter& e, const Batch& batch, const Batched& value, const TensorSpec& example) {
  Expr x(e, value.tensor);
  if (x.dtype() != DType::kVariant) return BroadcastTo(x, batch.InFront(ShapeOf(x)));
  const TensorSpec list = Relax(value.example, example);
  if (!list.element) return UnknownElements(e);
  if (HoldsNothing(list)) return x;
  const TensorSpec& item = list.element->value;
  const TensorSpec stacked = batch.SpecOf(item, Form::kStacked);
  if (value.empty) return EmptyList(e, stacked);
  if (HoldsNothing(value.example)) {
    return Apply<"TensorListReserve">({StatedShape(e, stacked), Apply<"TensorListLength">({x})},
                                      {{"element_dtype", item.dtype}});
  }
  return MapList(x, value.example.element->value, stacked, [&](const Expr& element) {
    return Repeated(element.emitter(), batch, SharedValue(element.ref()), item);
  });
}

Expr ExampleAt(const Batch& batch, const Batched& value, const Expr& index) {
  Emitter& e = index.emitter();
  Expr x(e, value.tensor);
  if (value.shared()) return x;
  if (value.places) {
    const Expr place = GatherV2(Expr(e, value.places), index, e.Int(0));
    const Expr rows = Element(place, 0) + Iota(Element(place, 1)) * Expr(e, batch.size);
    return Apply<"TensorListFromTensor">(
        {GatherV2(x, rows, e.Int(0)), StatedShape(e, value.example.element->value)});
  }
  if (value.form == Form::kApart) return ItemAt(x, index, value.example);
  if (x.dtype() != DType::kVariant) return GatherV2(x, index, e.Int(0));
  if (!value.example.element) return UnknownElements(e);
  if (HoldsNothing(value.example)) return x;
  const TensorSpec& item = value.example.element->value;
  return MapList(x, batch.SpecOf(item, Form::kStacked), item, [&](const Expr& element) {
    return ExampleAt(batch, {element.ref(), Form::kStacked, item},
                     {element.emitter(), index.tensor()});
  });
}

// The outputs for which `apart` holds come first, as lists, and then the others, stacked.
Status ScanExamples(Context& context, const Batch& batch, Body body,
                    absl::Span<const Batched> inputs, absl::Span<const TensorSpec> specs,
                    const std::vector<bool>& apart, Outputs& outputs) {
  Emitter e(context);
  Outputs operands;
  for (size_t k = 0; k < specs.size(); ++k) {
    if (apart[k]) operands.push_back(EmptyList(e, specs[k]).ref());
  }
  const int num_lists = static_cast<int>(operands.size());
  operands.push_back(Iota({e, batch.size}).ref());
  UG_RETURN_IF_ERROR(e.status());
  const auto step = [&](Context& inner, Inputs given, Outputs& results) -> Status {
    Emitter trip(inner);
    Outputs arguments, values;
    for (const Batched& input : inputs) {
      arguments.push_back(ExampleAt(batch, input, {trip, given.back()}).ref());
    }
    UG_RETURN_IF_ERROR(trip.status());
    UG_RETURN_IF_ERROR(body(inner, Borrow(arguments), values));
    results.resize(num_lists);
    for (size_t k = 0, next = 0; k < specs.size(); ++k) {
      if (!apart[k]) {
        results.push_back(values[k]);
        continue;
      }
      results[next] =
          Apply<"TensorListPushBack">({Expr(trip, given[next]), Expr(trip, values[k])}).ref();
      ++next;
    }
    return trip.status();
  };
  return Scan(context, step, Borrow(operands), num_lists, {}, outputs);
}

}  // namespace

Expr InForm(Emitter& e, const Batch& batch, const Batched& value, Form form,
            const TensorSpec& example) {
  if (value.form == form && !value.places) return {e, value.tensor};
  if (form == Form::kApart) {
    const auto same = [](Context& /*inner*/, Inputs inputs, Outputs& outputs) {
      outputs.emplace_back(inputs[0]);
      return OkStatus();
    };
    Outputs list;
    if (e.ok()) e.Check(ScanExamples(e.context(), batch, same, {value}, {example}, {true}, list));
    return e.ok() ? Expr(e, list[0]) : e.Fail(e.status());
  }
  if (value.shared()) return Repeated(e, batch, value, example);
  return Apply<"TensorListStack">(
      {Expr(e, value.tensor), StatedShape(e, value.example)},
      {{"element_dtype", value.example.dtype}, {"num_elements", batch.known_size()}});
}

bool CanPool(const TensorSpec& list) {
  return list.element && !HoldsNothing(list) && list.element->value.is_static() &&
         list.element->value.shape.size() > 0;
}

Batched Pooled(const Batch& batch, const Batched& list, const TensorSpec& example,
               const Expr& surplus) {
  Emitter& e = surplus.emitter();
  const TensorSpec& item = example.element->value;
  const Expr stacked = InForm(e, batch, list, Form::kStacked, example), size(e, batch.size);
  const Expr all = Apply<"TensorListStack">(
      {stacked, IntsAs(batch.InFront(e.Ints(item.shape.dims())), DType::kInt32)},
      {{"element_dtype", item.dtype}});
  const Expr lengths = BroadcastTo(SizeAt(all, 0) - surplus, Vector({size}));
  return {.tensor = Reshape(all, e.Ints(Join({-1}, item.shape.dims()))).ref(),
          .form = Form::kApart,
          .example = example,
          .places = Apply<"Pack">({Iota(size), lengths}, {{"axis", 1}}).ref()};
}

Batched Unpooled(Emitter& e, const Batch& batch, const Batched& value) {
  if (!value.places) return value;
  return {InForm(e, batch, value, Form::kApart, value.example).ref(), Form::kApart, value.example};
}

std::vector<Batched> PopPooled(Emitter& e, const Batch& batch, const Batched& lists) {
  const Expr places = Expr(e, lists.places) - e.Ints({0, 1}), across = e.Int(1);
  const Expr first = GatherV2(places, e.Int(0), across), last = GatherV2(places, e.Int(1), across);
  // An empty list has no row, and the gather fails.
  const Expr rows = Select(Below(last, 0), last, first + last * Expr(e, batch.size));
  Batched rest = lists;
  rest.places = places.ref();
  rest.example.length = kUnknown;
  return {std::move(rest),
          {GatherV2(Expr(e, lists.tensor), rows, e.Int(0)).ref(), Form::kStacked,
           lists.example.element->value}};
}

Status LoopOverExamples(Context& context, const Batch& batch, Body body,
                        absl::Span<const Batched> inputs, absl::Span<const TensorSpec> specs,
                        std::vector<Batched>& results) {
  std::vector<bool> apart;
  for (const TensorSpec& spec : specs) apart.push_back(!spec.is_static());
  Outputs outputs;
  UG_RETURN_IF_ERROR(ScanExamples(context, batch, body, inputs, specs, apart, outputs));
  size_t next_list = 0, next_stack = std::ranges::count(apart, true);
  for (size_t k = 0; k < specs.size(); ++k) {
    results.push_back({std::move(outputs[apart[k] ? next_list++ : next_stack++]),
                       apart[k] ? Form::kApart : Form::kStacked, specs[k]});
  }
  return OkStatus();
}

std::vector<Form> FormsOf(absl::Span<const Batched> values) {
  std::vector<Form> forms;
  for (const Batched& value : values) forms.push_back(value.form);
  return forms;
}

}  // namespace ug
