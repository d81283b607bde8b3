#include "tests/harness/graphs.h"

#include "unigrad/graphdef.h"
#include "unigrad/session.h"
#include "unigrad/status.h"

namespace ug::harness {
namespace {

std::vector<const char*> Pointers(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace

std::string Contents(UG_Buffer* buffer) {
  std::string bytes(UG_BufferData(buffer), UG_BufferSize(buffer));
  UG_DeleteBuffer(buffer);
  return bytes;
}

Tensors RunGraph(UG_Context* ctx, UG_Context* graph, const std::vector<std::string>& feed_names,
                 const Tensors& feeds, const std::vector<std::string>& fetch_names,
                 UG_Status* status) {
  UG_Session* session = UG_NewSession(graph, status);
  Tensors results(fetch_names.size());
  UG_RunSession(ctx, session, Pointers(feed_names).data(), feeds.data(), feeds.size(),
                Pointers(fetch_names).data(), results.data(), results.size(), status);
  UG_DeleteSession(session);
  return results;
}

Tensors RunExport(UG_Context* ctx, const std::string& bytes, const Tensors& inputs,
                  const std::vector<bool>& present, UG_Status* status) {
  std::vector<std::string> feed_names;
  feed_names.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) feed_names.push_back("input_" + std::to_string(i));
  std::vector<std::string> fetch_names;
  for (size_t i = 0; i < present.size(); ++i) {
    if (present[i]) fetch_names.push_back("output_" + std::to_string(i));
  }
  const Owned<UG_Context> graph(
      UG_ImportGraphWithFlags(bytes.data(), bytes.size(), UG_LOAD_AS_STORED, status));
  return RunGraph(ctx, graph.get(), feed_names, inputs, fetch_names, status);
}

}  // namespace ug::harness
