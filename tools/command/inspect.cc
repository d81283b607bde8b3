#include <algorithm>
#include <cstdio>
#include <map>
#include <string_view>
#include <unordered_set>

#include "tools/command/commands.h"
#include "tools/command/printable.h"
#include "unigrad/tensor.h"

namespace ug::command {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

bool Is(const UG_Node* node, std::string_view op) { return UG_NodeOpType(node) == op; }

// An unsupported node goes by the op that it has in the file.
std::vector<std::string> OpsOf(const GraphFile& graph, const std::vector<Owned<UG_Node>>& nodes) {
  std::map<std::string, std::string> originals;
  for (const GraphFile::Unsupported& node : graph.unsupported()) {
    originals[Printable(node.name)] = node.op;
  }
  std::vector<std::string> ops;
  for (const Owned<UG_Node>& node : nodes) {
    const std::string type = UG_NodeOpType(node.get());
    const auto original = originals.find(Printable(UG_NodeName(node.get())));
    // A name is unique only within its own body, and what stands in for a node is an internal op.
    ops.push_back(original != originals.end() && type.starts_with('_') ? original->second : type);
  }
  return ops;
}

Table Tally(const std::vector<std::string>& ops) {
  std::map<std::string, int> counts;
  for (const std::string& op : ops) ++counts[op];
  Table rows;
  for (const auto& entry : counts) rows.emplace_back(entry.first, std::to_string(entry.second));
  return rows;
}

void Print(const std::string& title, const Table& rows) {
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::printf("%s:%s\n", title.c_str(), rows.empty() ? " none" : "");
  for (const auto& row : rows) {
    std::printf("  %-*s  %s\n", static_cast<int>(width), Printable(row.first).c_str(),
                Printable(row.second).c_str());
  }
}

void AddOutputs(const UG_Node* node, Table& rows) {
  for (int i = 0; i < UG_NodeNumOutputs(node); ++i) {
    const std::string suffix = UG_NodeNumOutputs(node) > 1 ? ":" + std::to_string(i) : "";
    rows.emplace_back(UG_NodeName(node) + suffix, SpecOf(UG_NodeOutput(node, i)));
  }
}

// The inside of a quoted Graphviz string that shows `text` as it is. There a backslash starts an
// escape such as \N, and an ampersand an entity.
std::string DotText(const std::string& text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace

void Summarize(const GraphFile& graph) {
  std::unordered_set<int> read;
  for (const Owned<UG_Node>& node : graph.nodes()) {
    for (int i = 0; i < UG_NodeNumInputs(node.get()); ++i) {
      read.insert(graph.ProducerOf(UG_NodeInput(node.get(), i)));
    }
  }
  Table inputs;
  Table outputs;
  Table weights;
  int64_t constants = 0;
  for (int n = 0; n < graph.nodes().size(); ++n) {
    const UG_Node* node = graph.nodes()[n].get();
    if (Is(node, "Placeholder")) {
      AddOutputs(node, inputs);
      if (!read.contains(n)) inputs.back().second += ", unused";
    } else if (Is(node, "Const")) {
      constants += UG_TensorSize(UG_NodeOutput(node, 0));
      if (graph.weights().contains(UG_NodeName(node))) AddOutputs(node, weights);
    } else if (!read.contains(n)) {
      AddOutputs(node, outputs);
    }
  }
  Table unsupported;
  for (const GraphFile::Unsupported& node : graph.unsupported()) {
    unsupported.emplace_back(node.name, node.op + ": " + node.reason);
  }
  Print("inputs", inputs);
  Print("outputs", outputs);
  if (!weights.empty()) Print("weights", weights);
  Print("ops (" + std::to_string(graph.nodes().size()) + " nodes, " + std::to_string(constants) +
            " elements in constants)",
        Tally(OpsOf(graph, graph.nodes())));
  if (const auto& inner = graph.inner_nodes(); !inner.empty()) {
    Print("ops inside loops and branches (" + std::to_string(inner.size()) + " nodes)",
          Tally(OpsOf(graph, inner)));
  }
  Print("unsupported", unsupported);
}

void Draw(const GraphFile& graph) {
  const std::vector<std::string> ops = OpsOf(graph, graph.nodes());
  std::puts("digraph {\n  node [shape=box];");
  for (int n = 0; n < graph.nodes().size(); ++n) {
    const UG_Node* node = graph.nodes()[n].get();
    const char* style = !Is(node, ops[n])         ? ", color=red"
                        : Is(node, "Placeholder") ? ", shape=ellipse"
                        : Is(node, "Const")       ? ", color=gray"
                                                  : "";
    std::printf("  n%d [label=\"%s\\n%s\"%s];\n", n, DotText(UG_NodeName(node)).c_str(),
                DotText(ops[n]).c_str(), style);
    for (int i = 0; i < UG_NodeNumInputs(node); ++i) {
      const UG_Tensor* input = UG_NodeInput(node, i);
      std::printf("  n%d -> n%d [label=\"%s\"];\n", graph.ProducerOf(input), n,
                  SpecOf(input).c_str());
    }
  }
  std::puts("}");
}

}  // namespace ug::command
