#include "formats/graphdef/import/linker.h"

#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/limits.h"
#include "core/graph/trace.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/import/effects.h"
#include "formats/graphdef/import/gradient_override.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

// How many inputs the ops of TensorFlow 1's control flow take; -1 for any other op.
int FlowInputs(std::string_view op) {
  if (op == "Switch" || op == "_SwitchN") return 2;
  return op == "Enter" || op == "Exit" || op == "NextIteration" || op == "LoopCond" ? 1 : -1;
}

// The attributes that name an op's functions, in the order of its regions.
std::vector<const char*> FunctionAttributes(std::string_view op) {
  if (op == "While") return {"cond", "body"};
  if (op == "If") return {"then_branch", "else_branch"};
  if (op == "Case") return {"branches"};
  if (op == "PartitionedCall") return {"f"};
  return {};
}

// The dtype that the attributes of `reader` state for its input i.
DType ExpectedDType(const Vertex& reader, int i) {
  const auto stated = [&](std::string_view name, int position) {
    const AttrValue* types = reader.def->Find(name, Kind::kType);
    if (types == nullptr) return DType::kInvalid;
    if (!types->list) return static_cast<DType>(types->ints[0]);
    return position >= 0 && position < types->ints.size()
               ? static_cast<DType>(types->ints[position])
               : DType::kInvalid;
  };
  const int count = static_cast<int>(reader.inputs.size());
  if (!reader.regions.empty()) {
    const Region& region = reader.regions[0];
    const int position = i - (count - static_cast<int>(region.parameters.size()));
    if (position < 0) return reader.op == "If" ? DType::kBool : DType::kInt32;
    const AttrValue* type = region.block->arguments[position].Find("T", Kind::kType);
    return static_cast<DType>(type->ints[0]);
  }
  const OpDef* def = RecordOf(reader.op);
  if (def == nullptr ||
      (def->list_input < 0 ? count != def->inputs.size() : count < def->inputs.size())) {
    return i == 0 || reader.op == "Merge" ? stated("T", i) : DType::kInvalid;
  }
  const InputDef& input = def->InputFor(i, count);
  if (const DType dtype = stated(input.type_attr, i); dtype != DType::kInvalid) return dtype;
  if (input.dtypes.contains(DType::kFloat32)) return DType::kInvalid;
  return *std::ranges::find_if(kDTypes, [&](DType dtype) { return input.dtypes.contains(dtype); });
}

// Looks up the inputs of one block's vertices.
class Resolver {
 public:
  // A direct call is to a function with these results; they are null for any other vertex.
  Resolver(Block& block, std::vector<const FunctionDef*> callees, bool in_function)
      : block_(block), callees_(std::move(callees)), in_function_(in_function) {}

  Status ResolveInputs() {
    for (int v = 0; v < block_.vertices.size(); ++v) {
      if (!by_name_.try_emplace(block_.vertices[v].def->name, v).second)
        return block_.Error(v, "is defined twice");
    }
    for (int v = 0; v < block_.vertices.size(); ++v) {
      Vertex& vertex = block_.vertices[v];
      if (vertex.def->name.empty() || vertex.def->op.empty()) {
        return block_.Error(v, "(number ", v, ") lacks a name or an op");
      }
      for (const std::string& input : vertex.def->inputs) {
        const bool control = input.starts_with('^');
        const std::optional<Port> port = Find(control ? input.substr(1) : input);
        if (!port) return block_.Error(v, "has the input '", input, "', which does not exist");
        if (control) {
          vertex.controls.push_back(port->vertex);
        } else {
          vertex.inputs.push_back(*port);
        }
      }
      if (const int count = FlowInputs(vertex.op); count >= 0 && vertex.inputs.size() != count) {
        return block_.Error(v, "has ", vertex.inputs.size(), " inputs, but ", vertex.def->op,
                            " takes ", count);
      }
      for (int i = 0; i < vertex.inputs.size(); ++i) {
        Expect(vertex.inputs[i], ExpectedDType(vertex, i));
        if (num_outputs_ > kMaxGraphNodes) {
          return block_.Error(v, "takes the graph past ", kMaxGraphNodes, " outputs");
        }
      }
    }
    return OkStatus();
  }

  std::optional<Port> Find(const std::string& reference) {
    const std::vector<std::string> parts = absl::StrSplit(reference, ':');
    const auto found = by_name_.find(parts[0]);
    if (found == by_name_.end() || parts.size() > (in_function_ ? 3 : 2)) return std::nullopt;
    Port port{found->second};
    const bool numbered = parts.size() > 1 && absl::SimpleAtoi(parts.back(), &port.output);
    if (!numbered) port.output = 0;
    if (port.output < 0 || port.output >= kMaxOutputs) return std::nullopt;
    if (parts.size() == (numbered ? 3 : 2)) {
      const int position = in_function_ ? PositionOf(port.vertex, parts[1]) : -1;
      if (position < 0) return std::nullopt;
      port.output += position;
    }
    return port;
  }

  void Expect(Port port, DType dtype) {
    std::vector<DType>& expected = block_.vertices[port.vertex].expected;
    if (expected.size() <= port.output) {
      num_outputs_ += port.output + 1 - expected.size();
      expected.resize(port.output + 1, DType::kInvalid);
    }
    if (kAnyDType.contains(dtype)) expected[port.output] = dtype;
  }

 private:
  // Of a named output. None of our ops has a list beside other outputs.
  int PositionOf(int v, const std::string& output) {
    std::vector<std::string> names = OutputNames(block_.vertices[v].op);
    if (callees_[v] != nullptr) {
      names.clear();
      for (const Argument& result : callees_[v]->results) names.push_back(result.name);
    }
    if (names.size() == 1) return 0;
    if (names.empty()) {
      // The op is unknown, so any numbering will do.
      std::map<std::string, int>& seen = unknown_outputs_[v];
      return seen.try_emplace(output, seen.size()).first->second;
    }
    const auto found = std::ranges::find(names, output);
    return found == names.end() ? -1 : static_cast<int>(found - names.begin());
  }

  Block& block_;
  const std::vector<const FunctionDef*> callees_;
  const bool in_function_;
  size_t num_outputs_ = 0;  // Of all vertices, up to the last of each that is read.
  HashMap<std::string_view, int> by_name_;
  std::map<int, std::map<std::string, int>> unknown_outputs_;
};

class Linker {
 public:
  explicit Linker(const GraphDef& graph) {
    for (const FunctionDef& function : graph.functions) library_[function.name].def = &function;
    gradients_.insert(graph.gradients.begin(), graph.gradients.end());
  }

  std::deque<Block> TakeBlocks() && { return std::move(blocks_); }

  // `function` is null for the graph itself.
  StatusOr<Region> LinkBlock(const std::vector<NodeDef>& nodes, const FunctionDef* function,
                             int depth) {
    static const FunctionDef& no_function = *new FunctionDef;
    const FunctionDef& signature = function != nullptr ? *function : no_function;
    Block& block = blocks_.emplace_back();
    if (function != nullptr) block.place = Message("function '", function->name, "', ");
    Region region{&block};
    for (const Argument& parameter : signature.parameters) {
      region.parameters.push_back({static_cast<int>(block.vertices.size())});
      const AttrValue type{.kind = Kind::kType, .ints = {static_cast<int>(parameter.dtype)}};
      block.arguments.push_back({.name = parameter.name, .op = "_Arg", .attrs = {{"T", type}}});
      block.vertices.push_back({&block.arguments.back(), "Placeholder"});
    }
    std::vector<const FunctionDef*> callees(block.vertices.size());
    for (const NodeDef& node : nodes) {
      const auto called = library_.find(node.op);
      callees.push_back(called != library_.end() ? called->second.def : nullptr);
      block.vertices.push_back(
          {&node, callees.back() != nullptr ? "PartitionedCall" : CurrentName(node.op)});
      block.vertices.back().gradient = OverridingGradient(node);
      UG_RETURN_IF_ERROR(AddRegions(block, callees.back(), depth));
    }

    Resolver resolver(block, std::move(callees), function != nullptr);
    UG_RETURN_IF_ERROR(resolver.ResolveInputs());
    for (const Argument& result : signature.results) {
      const std::optional<Port> port = resolver.Find(result.source);
      if (!port) {
        return InvalidArgument(block.place, "result '", result.name, "' is '", result.source,
                               "', which does not exist");
      }
      resolver.Expect(*port, result.dtype);
      region.results.push_back(*port);
    }
    region.checks = MarkChecks(block);
    UG_RETURN_IF_ERROR(RaiseLoops(block));
    UG_RETURN_IF_ERROR(RaiseBranches(block));
    std::erase_if(region.checks, [&](int v) { return block.vertices[v].inner; });
    region.writes = MarkWrites(block);
    return region;
  }

 private:
  struct Function {
    const FunctionDef* def = nullptr;
    bool begun = false;
    std::optional<Region> region;
  };

  // Links the functions that the block's last vertex uses.
  Status AddRegions(Block& block, const FunctionDef* callee, int depth) {
    const int v = static_cast<int>(block.vertices.size()) - 1;
    Vertex& vertex = block.vertices[v];
    std::vector<std::string> names;
    for (const char* attribute : FunctionAttributes(vertex.op)) {
      const AttrValue* value = vertex.def->Find(attribute, Kind::kFunction);
      if (value == nullptr && callee == nullptr)
        return block.Error(v, "lacks the attribute '", attribute, "'");
      names.push_back(callee != nullptr ? callee->name : value->strings[0]);
      if (vertex.op == "Case") names = value->strings;
    }
    for (const std::string& name : names) {
      const auto found = library_.find(name);
      if (found == library_.end())
        return block.Error(v, "uses the function '", name, "', which does not exist");
      Function& function = found->second;
      if (!function.region) {
        if (std::exchange(function.begun, true))
          return block.Error(v, "makes the function '", name, "' recursive");
        if (depth == kMaxNesting)
          return block.Error(v, "is inside ", kMaxNesting, " functions, which is the limit");
        UG_ASSIGN_OR_RETURN(function.region,
                            LinkBlock(function.def->nodes, function.def, depth + 1));
      }
      vertex.regions.push_back(*function.region);
    }
    if (vertex.op == "PartitionedCall") AddGradientFunction(vertex, names[0], depth);
    return OkStatus();
  }

  // A gradient function that is absent or faulty leaves the call without a gradient, and no more.
  void AddGradientFunction(Vertex& call, const std::string& callee, int depth) {
    const auto named = gradients_.find(callee);
    if (named == gradients_.end() || !call.gradient.empty()) return;
    call.gradient = named->second;
    const auto found = library_.find(call.gradient);
    if (found == library_.end() || depth == kMaxNesting) return;
    Function& function = found->second;
    if (!std::exchange(function.begun, true)) {
      StatusOr<Region> region = LinkBlock(function.def->nodes, function.def, depth + 1);
      if (region.ok()) function.region = *std::move(region);
    }
    if (function.region) call.regions.push_back(*function.region);
  }

  std::map<std::string, Function> library_;
  std::map<std::string, std::string> gradients_;
  std::deque<Block> blocks_;
};

}  // namespace

StatusOr<std::deque<Block>> Link(const GraphDef& graph) {
  Linker linker(graph);
  UG_RETURN_IF_ERROR(linker.LinkBlock(graph.nodes, nullptr, 0).status());
  return std::move(linker).TakeBlocks();
}

}  // namespace ug::graphdef
