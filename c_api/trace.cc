#include "c_api/trace.h"

#include <algorithm>

#include "c_api/lists.h"
#include "core/graph/replay.h"
#include "unigrad/plugin.h"

namespace ug::c {
namespace {

// Appends the value, and for a list one that describes its elements. Returns its number.
int32_t AddValue(UG_Trace& trace, const TensorRef& tensor) {
  const auto number = static_cast<int32_t>(trace.values.size());
  trace.values.push_back({tensor});
  if (const Shared<TensorSpec>& element = tensor->spec().element;
      element && element->value.dtype != DType::kInvalid) {
    const int32_t described =
        AddValue(trace, Tensor::Traced(element->value, Ref<const Trace>(tensor->trace()),
                                       tensor->index(), nullptr, false));
    trace.values[number].element = described;
  }
  return number;
}

template <typename Owner>
int32_t Lend(const Owner* owner, std::vector<int32_t> Owner::*list, const int32_t** values) {
  if (values != nullptr) *values = owner != nullptr ? (owner->*list).data() : nullptr;
  return Count(owner, list);
}

}  // namespace
}  // namespace ug::c

UG_Trace::UG_Trace(const ug::Graph& graph) : name(graph.name) {
  std::vector<int32_t> numbers(graph.values.size(), -1);
  const auto renumber = [&](absl::Span<const int> ids) {
    std::vector<int32_t> list;
    for (const int id : ids) {
      if (id != ug::kNoValue && numbers[id] < 0) {
        numbers[id] = ug::c::AddValue(*this, graph.values[id]);
      }
      list.push_back(id != ug::kNoValue ? numbers[id] : -1);
    }
    return list;
  };
  parameters = renumber(graph.parameters);
  const std::vector<bool> needed = ug::NeededNodes(graph, graph.parameters, graph.results, true);
  for (int n = 0; n < graph.nodes.size(); ++n) {
    if (!needed[n]) continue;
    const ug::Node& node = graph.nodes[n];
    entries.push_back({{node.op}, renumber(node.inputs), renumber(node.outputs)});
    for (int i = 0; i < node.op.def().attrs.size(); ++i) {
      if (const ug::Graph* body = SubgraphAt(node.op, i)) entries.back().bodies.emplace_back(*body);
    }
  }
  results = renumber(graph.results);
}

namespace ug::c {

extern "C" {

const char* UG_TraceName(const UG_Trace* trace) {
  return trace != nullptr ? trace->name.c_str() : nullptr;
}

int32_t UG_TraceParameters(const UG_Trace* trace, const int32_t** values) {
  return Lend(trace, &UG_Trace::parameters, values);
}

int32_t UG_TraceResults(const UG_Trace* trace, const int32_t** values) {
  return Lend(trace, &UG_Trace::results, values);
}

int32_t UG_TraceNumValues(const UG_Trace* trace) { return Count(trace, &UG_Trace::values); }

const UG_Tensor* UG_TraceValue(const UG_Trace* trace, int32_t value) {
  const UG_Trace::Value* found = At(trace, &UG_Trace::values, value);
  return found != nullptr ? Wrap(found->tensor.get()) : nullptr;
}

int32_t UG_TraceListElement(const UG_Trace* trace, int32_t value) {
  const UG_Trace::Value* found = At(trace, &UG_Trace::values, value);
  return found != nullptr ? found->element : -1;
}

int64_t UG_TraceListLength(const UG_Trace* trace, int32_t value) {
  const UG_Trace::Value* found = At(trace, &UG_Trace::values, value);
  return found != nullptr ? found->tensor->spec().length : -1;
}

int32_t UG_TraceNumOps(const UG_Trace* trace) { return Count(trace, &UG_Trace::entries); }

const UG_Op* UG_TraceOp(const UG_Trace* trace, int32_t op) {
  const UG_Trace::Entry* entry = At(trace, &UG_Trace::entries, op);
  return entry != nullptr ? &entry->handle : nullptr;
}

int32_t UG_TraceOpInputs(const UG_Trace* trace, int32_t op, const int32_t** values) {
  return Lend(At(trace, &UG_Trace::entries, op), &UG_Trace::Entry::inputs, values);
}

int32_t UG_TraceOpOutputs(const UG_Trace* trace, int32_t op, const int32_t** values) {
  return Lend(At(trace, &UG_Trace::entries, op), &UG_Trace::Entry::outputs, values);
}

const UG_Trace* UG_TraceOpBody(const UG_Trace* trace, int32_t op, const char* attribute) {
  const UG_Trace::Entry* entry = At(trace, &UG_Trace::entries, op);
  if (entry == nullptr || attribute == nullptr) return nullptr;
  const std::vector<AttrDef>& attrs = entry->handle.op.def().attrs;
  const size_t i = std::ranges::find(attrs, attribute, &AttrDef::name) - attrs.begin();
  return i < entry->bodies.size() ? &entry->bodies[i] : nullptr;
}

}  // extern "C"
}  // namespace ug::c
