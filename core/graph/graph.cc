#include "core/graph/graph.h"

#include <memory>

#include "absl/strings/str_join.h"
#include "core/context/device.h"
#include "core/tensor/print.h"

namespace ug {
namespace {

std::string Values(absl::Span<const int> ids) {
  return absl::StrJoin(ids, ", ", [](std::string* text, int id) {
    text->append(id == kNoValue ? "null" : Message("%", id));
  });
}

std::string AttrText(const Attr& attr) {
  switch (attr.kind()) {
    case AttrKind::kFloat:
      return Message(attr.Float());
    case AttrKind::kString:
      return attr.String();
    case AttrKind::kType:
      return NameOf(attr.Type());
    case AttrKind::kInts:
      return ToString(attr.Ints());
    case AttrKind::kTensor:
      return attr.As<Tensor>().size() <= 8 ? FormatElements(attr.As<Tensor>(), true) : "...";
    default:
      return Message(attr.Int());
  }
}

void Print(const Graph& graph, const std::string& indent, std::string& text) {
  absl::StrAppend(&text, indent, graph.name, "(", Values(graph.parameters), ") -> (",
                  Values(graph.results), ")\n");
  for (const Node& node : graph.nodes) {
    const OpDef& def = node.op.def();
    absl::StrAppend(&text, indent, "  ", Values(node.outputs), " = ", def.name, "(",
                    Values(node.inputs), ")");
    for (int i = 0; i < def.attrs.size(); ++i) {
      const Attr& attr = node.op.attr_at(i);
      if (attr.kind() == AttrKind::kObject || attr == def.attrs[i].default_value) continue;
      absl::StrAppend(&text, " ", def.attrs[i].name, "=", AttrText(attr));
    }
    if (node.op.device() != kAnyDevice) absl::StrAppend(&text, " ", DeviceName(node.op.device()));
    for (const int output : node.outputs)
      absl::StrAppend(&text, " : ", ToString(graph.spec(output)));
    if (!node.op.name().empty()) absl::StrAppend(&text, "  # ", std::string(node.op.name()));
    text += '\n';
    for (const Graph* inner : Subgraphs(node.op)) Print(*inner, indent + "    ", text);
  }
}

}  // namespace

struct Graph::Attached {
  const void* key;
  Ref<Object> object;
  const Attached* next;
};

Graph::~Graph() {
  for (const Attached* link = attached_; link != nullptr;) delete std::exchange(link, link->next);
}

Object& Graph::FindOrAttach(const void* key, Ref<Object> (*make)()) const {
  const Attached* first = attached_.load(std::memory_order_acquire);
  while (true) {
    for (const Attached* link = first; link != nullptr; link = link->next) {
      if (link->key == key) return *link->object;
    }
    std::unique_ptr<Attached> fresh(new Attached{key, make(), first});
    if (attached_.compare_exchange_strong(first, fresh.get())) return *fresh.release()->object;
  }
}

const Tensor* Graph::constant(int value) const {
  const Op& op = producer(value).op;
  return op.Is(OpKind::kConstant) ? &op.attr("value").As<Tensor>() : nullptr;
}

Ref<Graph> Graph::WithoutNodes() const {
  Ref<Graph> copy = New<Graph>(name);
  copy->values = values;
  copy->producers = producers;
  copy->parameters = parameters;
  copy->results = results;
  copy->stateful = stateful;
  copy->nesting = nesting;
  copy->nested_nodes = nested_nodes;
  return copy;
}

TensorPointers Graph::Tensors(absl::Span<const int> ids) const {
  TensorPointers tensors;
  for (const int id : ids) tensors.push_back(id == kNoValue ? nullptr : values[id].get());
  return tensors;
}

TensorPointers WithCaptures(Inputs inputs, const Closure& closure) {
  TensorPointers operands(inputs.begin(), inputs.end());
  for (const TensorRef& capture : closure.captures) operands.push_back(capture.get());
  return operands;
}

const Graph* SubgraphAt(const Op& op, int i) {
  const Attr& attr = op.attr_at(i);
  return attr.kind() == AttrKind::kObject ? dynamic_cast<const Graph*>(attr.object()) : nullptr;
}

absl::InlinedVector<const Graph*, 2> Subgraphs(const Op& op) {
  absl::InlinedVector<const Graph*, 2> graphs;
  for (int i = 0; i < op.def().attrs.size(); ++i) {
    if (const Graph* inner = SubgraphAt(op, i)) graphs.push_back(inner);
  }
  return graphs;
}

bool IsStateful(const Op& op) {
  return op.def().stateful || std::ranges::any_of(Subgraphs(op), &Graph::stateful);
}

std::vector<int> CountUses(const Graph& graph) {
  std::vector<int> uses(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (const int input : node.inputs) ++uses[input];
  }
  for (const int result : graph.results) {
    if (result != kNoValue) ++uses[result];
  }
  return uses;
}

std::string ToString(const Graph& graph) {
  std::string text;
  Print(graph, "", text);
  return text;
}

}  // namespace ug
