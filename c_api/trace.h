// A graph as a tracer in C reads it.

#ifndef UNIGRAD_C_API_TRACE_H_
#define UNIGRAD_C_API_TRACE_H_

#include <string>
#include <vector>

#include "c_api/handles.h"
#include "core/graph/graph.h"

// Leaves out Placeholders and the nodes that nothing needs, and numbers the remaining values anew.
struct UG_Trace {
  struct Value {
    ug::TensorRef tensor;
    int32_t element = -1;
  };
  struct Entry {
    UG_Op handle;
    std::vector<int32_t> inputs;
    std::vector<int32_t> outputs;
    std::vector<UG_Trace> bodies;  // One for each attribute, if those are graphs.
  };

  explicit UG_Trace(const ug::Graph& graph);

  std::string name;
  std::vector<Value> values;
  std::vector<Entry> entries;
  std::vector<int32_t> parameters;
  std::vector<int32_t> results;
};

#endif  // UNIGRAD_C_API_TRACE_H_
