// A loop of TensorFlow 1 is a frame. Tensors come in through Enter. A variable is a Merge of its
// Enter and its NextIteration, which a Switch on the LoopCond sends into the body or to an Exit.

#include <algorithm>
#include <map>

#include "formats/graphdef/import/raise.h"

namespace ug::graphdef {
namespace {

struct Frame {
  int parent = 0;
  int depth = 0;
  std::vector<int> enters;
  std::vector<int> merges;
  std::vector<int> conditions;
  std::vector<int> exits;
};

// Which of a vertex's inputs is a NextIteration; -1 unless it is a loop's Merge.
int BackEdge(const Block& block, const Vertex& vertex) {
  if (vertex.op != "Merge" || vertex.inputs.size() != 2) return -1;
  for (int i = 0; i < 2; ++i) {
    if (block.vertices[vertex.inputs[i].vertex].op == "NextIteration") return i;
  }
  return -1;
}

// Frame 0 is the block itself. Marks the vertices of the others as inner.
std::vector<Frame> FindFrames(Block& block, const std::vector<int>& order) {
  std::vector<Frame> frames(1);
  std::map<std::pair<int, std::string>, int> children;
  std::vector<int> frame_of(block.vertices.size());
  for (const int v : order) {
    Vertex& vertex = block.vertices[v];
    int f = 0;
    const auto deepen = [&](int from) {
      if (frames[frame_of[from]].depth > frames[f].depth) f = frame_of[from];
    };
    for (const Port& input : vertex.inputs) deepen(input.vertex);
    std::ranges::for_each(vertex.controls, deepen);
    if (vertex.op == "Enter") {
      const AttrValue* name = vertex.def->Find("frame_name", AttrValue::Kind::kString);
      const auto child =
          children.try_emplace({f, name != nullptr ? name->strings[0] : ""}, frames.size());
      if (child.second) frames.push_back({f, frames[f].depth + 1});
      f = child.first->second;
      frames[f].enters.push_back(v);
    } else if (vertex.op == "Exit") {
      frames[f].exits.push_back(v);
      f = frames[f].parent;
    } else if (vertex.op == "LoopCond") {
      frames[f].conditions.push_back(v);
    } else if (BackEdge(block, vertex) >= 0) {
      frames[f].merges.push_back(v);
    }
    frame_of[v] = f;
    vertex.inner = f != 0;
  }
  return frames;
}

// The While for a frame. Its variables are the Merges, and then the other Enters unchanged.
StatusOr<Vertex> LoopOf(const Block& block, const Frame& frame) {
  if (frame.conditions.size() != 1) {
    return InvalidArgument("its loop has ", frame.conditions.size(), " LoopCond nodes");
  }
  Vertex loop{.def = block.vertices[frame.conditions[0]].def,
              .op = "While",
              .inner = frame.parent != 0,
              .synthetic = true};
  Region body{&block};
  std::map<int, bool> starts_a_variable;
  for (const int enter : frame.enters) starts_a_variable[enter] = false;
  for (const int v : frame.merges) {
    const Vertex& merge = block.vertices[v];
    const int back = BackEdge(block, merge);
    const int enter = Source(block, merge.inputs[1 - back]).vertex;
    if (!starts_a_variable.contains(enter)) return block.Error(v, "does not start from an Enter");
    starts_a_variable[enter] = true;
    loop.inputs.push_back(block.vertices[enter].inputs[0]);
    body.parameters.push_back({v});
    body.results.push_back(merge.inputs[back]);
  }
  for (const int v : frame.enters) {
    const Vertex& enter = block.vertices[v];
    loop.controls.insert(loop.controls.end(), enter.controls.begin(), enter.controls.end());
    if (starts_a_variable[v]) continue;
    loop.inputs.push_back(enter.inputs[0]);
    body.parameters.push_back({v});
    body.results.push_back({v});
  }
  loop.regions = {{&block, body.parameters, {{frame.conditions[0]}}}, body};
  return loop;
}

// Inside the body a loop's Switch passes its input on, whichever output is read.
void RemoveLoopSwitches(Block& block) {
  std::vector<bool> removed(block.vertices.size());
  for (int v = 0; v < block.vertices.size(); ++v) {
    Vertex& vertex = block.vertices[v];
    removed[v] = vertex.op == "Switch" &&
                 block.vertices[Source(block, vertex.inputs[1]).vertex].op == "LoopCond";
    if (!removed[v]) continue;
    vertex.op = "Identity";
    vertex.inputs.pop_back();
    vertex.expected.clear();
  }
  for (Vertex& vertex : block.vertices) {
    for (Port& input : vertex.inputs) {
      if (removed[input.vertex]) input.output = 0;
    }
  }
}

void ReplaceExits(Block& block, const Frame& frame, StatusOr<Vertex> loop) {
  std::map<Port, int> variables;
  if (loop.ok()) {
    for (const Port& parameter : loop->regions[0].parameters)
      variables.emplace(parameter, variables.size());
    block.vertices.push_back(*loop);
  }
  for (const int v : frame.exits) {
    Vertex& exit = block.vertices[v];
    const auto found = variables.find(Source(block, exit.inputs[0]));
    exit.inputs.clear();
    exit.controls.clear();
    if (found == variables.end()) {
      exit.problem =
          loop.ok() ? InvalidArgument("it is not the exit of a loop variable") : loop.status();
      continue;
    }
    exit.op = "Identity";
    exit.inputs.push_back({static_cast<int>(block.vertices.size()) - 1, found->second});
  }
}

}  // namespace

Status RaiseLoops(Block& block) {
  UG_ASSIGN_OR_RETURN(const std::vector<int> order, SortVertices(block, ClosesLoop));
  const std::vector<Frame> frames = FindFrames(block, order);
  RemoveLoopSwitches(block);
  for (const Frame& frame : frames) {
    if (!frame.exits.empty()) ReplaceExits(block, frame, LoopOf(block, frame));
  }
  // What is left of the frames are regions, which begin at vertices with no inputs.
  for (Vertex& vertex : block.vertices) {
    if (vertex.op != "Enter" && BackEdge(block, vertex) < 0) continue;
    vertex.op = "NoOp";
    vertex.inputs.clear();
    vertex.controls.clear();
  }
  for (Vertex& vertex : block.vertices) {
    if (vertex.op == "NextIteration" || vertex.op == "LoopCond") vertex.op = "Identity";
  }
  return OkStatus();
}

}  // namespace ug::graphdef
