// Running graphs by name, and GraphDefs that the library has exported.

#ifndef UNIGRAD_TESTS_HARNESS_GRAPHS_H_
#define UNIGRAD_TESTS_HARNESS_GRAPHS_H_

#include <string>
#include <vector>

#include "tests/harness/model.h"

namespace ug::harness {

// Takes the bytes out of a buffer, and deletes that.
std::string Contents(UG_Buffer* buffer);

// One run of a new session. All results are NULL on failure.
Tensors RunGraph(UG_Context* ctx, UG_Context* graph, const std::vector<std::string>& feed_names,
                 const Tensors& feeds, const std::vector<std::string>& fetch_names,
                 UG_Status* status);

// Imports what UG_ExportFunction gave, and returns those of the outputs that are `present`.
Tensors RunExport(UG_Context* ctx, const std::string& bytes, const Tensors& inputs,
                  const std::vector<bool>& present, UG_Status* status);

}  // namespace ug::harness

#endif  // UNIGRAD_TESTS_HARNESS_GRAPHS_H_
