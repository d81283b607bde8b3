// A fixture for tests of graphs, sessions and devices.

#ifndef UNIGRAD_TESTS_SUPPORT_GRAPH_FIXTURE_H_
#define UNIGRAD_TESTS_SUPPORT_GRAPH_FIXTURE_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/graphs.h"
#include "tests/support/fixture.h"

namespace ug::test {

using harness::Contents;
using Feeds = std::vector<std::pair<std::string, UG_Tensor*>>;
using Names = std::vector<std::string>;
using Session = std::unique_ptr<UG_Session, void (*)(UG_Session*)>;

// Every result is NULL on failure.
Tensors RunSession(UG_Context* ctx, const Session& session, const Feeds& feeds,
                   const Names& fetches, UG_Status* status);
Tensors While(UG_Context* ctx, const Model& condition, const Model& body, const Tensors& variables,
              UG_Status* status, const UG_LoopOptions* options = nullptr);
Tensors If(UG_Context* ctx, UG_Tensor* condition, const Model& then_branch,
           const Model& else_branch, const Tensors& inputs, int num_outputs, UG_Status* status);

// Runs `model` with its ops on "/cpu:<device>", or unplaced for -1.
Tensors OnDevice(UG_Context* ctx, int device, const Model& model, const Tensors& inputs,
                 UG_Status* status);

// A stateful op that passes `x` on, and its gradient back, and calls `visit` each time that it
// runs. `visit` gets the kernel's context and status, and must outlive those runs.
using Visit = std::function<void(UG_Context*, UG_Status*)>;
UG_Tensor* Probe(UG_Context* ctx, UG_Tensor* x, const Visit& visit, UG_Status* status);

class GraphTest : public ApiTest {
 protected:
  GraphTest();

  UG_Tensor* Placeholder(const char* name, const Sizes& shape = {}, UG_DataType dtype = UG_FLOAT64);
  std::string NameOf(const UG_Tensor* tensor);
  Tensors Gradients(const Tensors& ys, const Tensors& xs, UG_Context* over_graph = nullptr);
  Session NewSession();
  // One run of a new session, in `ctx` unless another is given.
  Tensors Fetch(const Feeds& feeds, const Tensors& fetches, UG_Context* context = nullptr);
  // A scope over a new eager context.
  UG_Context* NewDevices(int count, bool optimize = true);

  UG_Context* const graph;  // A scope over a tracing context.
};

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_GRAPH_FIXTURE_H_
