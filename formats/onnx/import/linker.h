// An ONNX model as the importer's blocks: names looked up, local functions inlined, and what a
// subgraph reads from outside made its further parameters.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_LINKER_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_LINKER_H_

#include <deque>
#include <vector>

#include "formats/import/block.h"
#include "formats/import/model_file.h"
#include "formats/onnx/import/contents.h"
#include "formats/onnx/import/translation.h"

namespace ug::onnx::reader {

struct Program {
  // The first is the main graph, in which each value is the one output of a vertex of its name. The
  // `def` of every vertex is one of the `operations`.
  std::deque<importer::Block> blocks;
  std::vector<Ref<Operation>> operations;
  importer::Signature signature;
  std::vector<importer::Weight> weights;
};

// A node that we cannot run becomes a vertex with a problem. An error means a malformed model.
Status Link(const Contents& contents, Program& program);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_LINKER_H_
