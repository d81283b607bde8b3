// The nodes of a model's graph, or of one of its functions, with their inputs looked up and their
// control flow in functional form.

#ifndef UNIGRAD_FORMATS_IMPORT_BLOCK_H_
#define UNIGRAD_FORMATS_IMPORT_BLOCK_H_

#include <compare>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "formats/import/node_def.h"

namespace ug::importer {

struct Block;

struct Port {
  int vertex = 0;
  int output = 0;

  friend auto operator<=>(const Port&, const Port&) = default;
};

// A function, a branch, or a loop's condition or body: what lies between some ports of a block.
struct Region {
  const Block* block = nullptr;
  std::vector<Port> parameters;
  std::vector<Port> results;
  // Vertices that run although no result needs them.
  std::vector<int> checks;
  std::vector<int> writes;
};

struct Vertex {
  const NodeDef* def = nullptr;
  // That of `def`, or what it amounts to.
  std::string_view op;
  std::vector<Port> inputs;
  std::vector<int> controls;
  // "While": the condition and the body. "If": then and else. "Case": the branches.
  // "PartitionedCall": the function.
  std::vector<Region> regions;
  // What the file names as its gradient, in place of the op's own; or empty. If that is a function
  // of the library, it is a call's second region.
  std::string gradient;
  // For each output up to the last that is read: the dtype that a reader expects, if one says.
  std::vector<DType> expected;

  Status problem;            // Why it cannot be imported.
  bool inner = false;        // Whether it is inside a loop or branch of its own block.
  bool synthetic = false;    // Whether it is such a loop or branch. `def` is then one of its nodes.
  bool checks = false;       // Whether it is, holds or depends on a check, such as an Assert.
  bool writes = false;       // Whether it is or holds a write to a variable.
  bool after_write = false;  // Whether it is, holds or depends on one.
};

struct Block {
  std::string place;  // Goes in front of errors: empty, or "function 'f', ".
  std::vector<Vertex> vertices;
  std::deque<NodeDef> arguments;  // What the vertices of a function's parameters point to.

  template <typename... Parts>
  Status Error(int vertex, const Parts&... parts) const {
    return InvalidArgument(place, "node '", vertices[vertex].def->name, "' ", parts...);
  }
};

// Where the tensor at `port` comes from, looking through Identity that has its own gradient.
Port Source(const Block& block, Port port);

// The vertices, each after its inputs except along an edge that `closes_loop`. Any other cycle is
// an error.
using EdgeTest = absl::FunctionRef<bool(const Vertex& input, const Vertex& reader)>;
StatusOr<std::vector<int>> SortVertices(const Block& block, EdgeTest closes_loop);

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_BLOCK_H_
