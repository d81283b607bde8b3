#include "formats/graphdef/import/effects.h"

#include <algorithm>

#include "formats/graphdef/import/state_ops.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

// Whether the op runs in a function although no result needs it.
bool HasEffect(std::string_view op) {
  const OpDef* def = RecordOf(op);
  return op == "Assert" || op == "CheckNumerics" || (def != nullptr && def->stateful);
}

bool IsHandle(const Block& block, Port port) {
  constexpr int kResource = 20;
  const Vertex& source = block.vertices[Source(block, port).vertex];
  const AttrValue* type = source.def->Find("T", AttrValue::Kind::kType);
  if (type != nullptr && !type->list && type->ints[0] == kResource) return true;
  // Identity reads a variable of TensorFlow 1, and passes any other on.
  const Vertex& direct = block.vertices[port.vertex];
  return direct.def->op.starts_with("Ref") ||
         HoldsState(source.op.starts_with("Variable") ? direct.op : source.op);
}

// An op that we lack may write to any variable that it is handed.
bool MayWrite(const Block& block, const Vertex& vertex) {
  if (const StateOp* known = FindStateOp(vertex.op)) return known->writes;
  const auto has_writes = [](const Region& region) { return !region.writes.empty(); };
  if (!vertex.regions.empty()) return std::ranges::any_of(vertex.regions, has_writes);
  const bool flow =
      vertex.op.ends_with("Switch") || vertex.op == "_SwitchN" || vertex.op == "Merge";
  return std::ranges::any_of(vertex.inputs, [&](Port port) { return IsHandle(block, port); }) &&
         !flow && RecordOf(vertex.op) == nullptr && Rules::Get().Find(vertex.op) == nullptr;
}

// Sets `flag` on the vertices in `stack` and on all that depend on them.
void MarkDependents(Block& block, std::vector<int> stack, bool Vertex::*flag) {
  if (stack.empty()) return;
  std::vector<std::vector<int>> readers(block.vertices.size());
  for (int v = 0; v < block.vertices.size(); ++v) {
    const Vertex& vertex = block.vertices[v];
    for (const Port& input : vertex.inputs) readers[input.vertex].push_back(v);
    for (const int control : vertex.controls) readers[control].push_back(v);
    for (const Region& region : vertex.regions) {
      if (!vertex.synthetic) break;
      for (const Port& result : region.results) readers[result.vertex].push_back(v);
    }
  }
  while (!stack.empty()) {
    const int v = stack.back();
    stack.pop_back();
    if (!std::exchange(block.vertices[v].*flag, true))
      stack.insert(stack.end(), readers[v].begin(), readers[v].end());
  }
}

}  // namespace

std::vector<int> MarkChecks(Block& block) {
  std::vector<int> own;
  std::vector<int> sources;
  for (int v = 0; v < block.vertices.size(); ++v) {
    const Vertex& vertex = block.vertices[v];
    const auto has_checks = [](const Region& region) { return !region.checks.empty(); };
    const bool runs = HasEffect(vertex.op) || std::ranges::any_of(vertex.regions, has_checks);
    if (runs) own.push_back(v);
    if (runs || vertex.op == "EnsureShape") sources.push_back(v);
  }
  MarkDependents(block, std::move(sources), &Vertex::checks);
  return own;
}

std::vector<int> MarkWrites(Block& block) {
  std::vector<int> sources;
  for (int v = 0; v < block.vertices.size(); ++v) {
    block.vertices[v].writes = MayWrite(block, block.vertices[v]);
    if (block.vertices[v].writes) sources.push_back(v);
  }
  MarkDependents(block, std::move(sources), &Vertex::after_write);
  std::vector<int> own;
  for (int v = 0; v < block.vertices.size(); ++v) {
    Vertex& vertex = block.vertices[v];
    // That includes a loop or branch that only comes after a write, which does no harm.
    if (vertex.synthetic) vertex.writes = vertex.after_write;
    if (vertex.writes && !vertex.inner) own.push_back(v);
  }
  return own;
}

}  // namespace ug::graphdef
