// The target that reads a GraphDef, binary or text, and then extracts, runs, differentiates and
// exports what it holds.

#include <algorithm>
#include <string_view>

#include "tests/fuzz/seed_programs.h"
#include "tests/harness/graphs.h"
#include "tests/support/program.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

using harness::Owned;
using harness::Tensors;
using test::ParseProgram;

constexpr size_t kMaxFetches = 3;

bool IsFloat(const UG_Tensor* tensor) {
  return UG_TensorType(tensor) == UG_FLOAT32 || UG_TensorType(tensor) == UG_FLOAT64;
}

// Ones, with 2 for each unknown size. NULL for a list, or if they would be many.
UG_Tensor* ValueFor(const UG_Tensor* placeholder, Trial& trial) {
  harness::Sizes shape;
  double count = 1;
  for (int axis = 0; axis < UG_TensorRank(placeholder); ++axis) {
    const int64_t size = UG_TensorDim(placeholder, axis);
    count *= static_cast<double>(shape.emplace_back(size < 0 ? 2 : size));
  }
  if (count > 1e4 || UG_DataTypeSize(UG_TensorType(placeholder)) == 0) return nullptr;
  const harness::Array ones{UG_TensorType(placeholder), shape,
                            std::vector<double>(static_cast<size_t>(count), 1)};
  return NewTensor(trial.ctx(), ones, trial.status());
}

// The graph's placeholders, and the first outputs of its last nodes. Its scope owns them.
struct Ends {
  Ends(UG_Context* graph, Trial& trial) {
    for (int i = UG_NumNodes(graph, trial.status()) - 1; i >= 0; --i) {
      UG_Node* node = UG_GetNode(graph, i, trial.status());
      UG_Tensor* output = UG_NodeOutput(node, 0);
      if (output != nullptr && UG_AddToScope(graph, output, trial.status()) == UG_OK) {
        if (UG_NodeOpType(node) == std::string_view("Placeholder")) {
          feeds.push_back(output);
        } else if (fetches.size() < kMaxFetches) {
          fetches.push_back(output);
        }
      }
      UG_DeleteNode(node);
    }
  }

  Tensors feeds;
  Tensors fetches;
};

Owned<UG_Function> Extract(UG_Context* graph, const Ends& ends, Trial& trial) {
  return Owned<UG_Function>(UG_ExtractFunction(graph, ends.feeds.data(), ends.feeds.size(),
                                               ends.fetches.data(), ends.fetches.size(),
                                               trial.status()));
}

void RunOnTape(UG_Function* function, const Tensors& values, Trial& trial) {
  const Owned<UG_Context> tape(UG_NewTape(trial.ctx(), 0, trial.status()));
  for (UG_Tensor* value : values) UG_Watch(tape.get(), value, trial.status());
  Tensors results = harness::Call(tape.get(), function, values, trial.status());
  std::erase_if(results, [](const UG_Tensor* result) { return !IsFloat(result); });
  Tensors gradients(values.size());
  UG_Gradient(tape.get(), results.data(), nullptr, results.size(), values.data(), values.size(),
              gradients.data(), trial.status());
  trial.Succeeded();
}

// Makes the gradients of the fetches the new fetches.
bool Differentiate(UG_Context* graph, Ends& ends, Trial& trial) {
  std::erase_if(ends.fetches, [](const UG_Tensor* fetch) { return !IsFloat(fetch); });
  Tensors gradients(ends.feeds.size());
  UG_AddGradients(graph, ends.fetches.data(), nullptr, ends.fetches.size(), ends.feeds.data(),
                  ends.feeds.size(), gradients.data(), trial.status());
  ends.fetches = gradients;
  return trial.Succeeded();
}

Owned<UG_Context> Import(const std::string& bytes, Trial& trial) {
  const Owned<UG_Context> graph(UG_ImportGraph(bytes.data(), bytes.size(), trial.status()));
  return Owned<UG_Context>(UG_NewScope(graph.get(), trial.status()));
}

// In binary; empty on failure.
std::string Export(UG_Context* graph, Trial& trial) {
  UG_Buffer* bytes = UG_ExportGraph(graph, 0, nullptr, trial.status());
  return trial.Succeeded() ? harness::Contents(bytes) : "";
}

void Exercise(UG_Context* graph, Trial& trial) {
  UG_DeleteBuffer(UG_DescribeGraph(graph, trial.status()));
  UG_DeleteBuffer(UG_ListUnsupported(graph, trial.status()));
  Ends ends(graph, trial);
  Tensors values;
  for (const UG_Tensor* feed : ends.feeds) values.push_back(ValueFor(feed, trial));

  const Owned<UG_Function> function = Extract(graph, ends, trial);
  harness::Call(trial.ctx(), function.get(), values, trial.status());
  if (trial.Succeeded()) RunOnTape(function.get(), values, trial);
  if (Differentiate(graph, ends, trial)) {
    harness::Call(trial.ctx(), Extract(graph, ends, trial).get(), values, trial.status());
    trial.Succeeded();
  }
  Export(graph, trial);
}

std::string CheckGraph(const std::string& input) {
  Trial trial;
  const Owned<UG_Context> graph = Import(input, trial);
  if (trial.Succeeded()) Exercise(graph.get(), trial);
  return trial.complaint();
}

Texts GraphSeeds() {
  Texts programs = ProgramsOfFile("imported.txt");
  for (const std::string& program : ProgramsOfFile("calls.txt")) programs.push_back(program);
  // The ops target varies the operands of each op, so one row of each is enough here.
  for (const std::string& row : ProgramsOfOpTable()) {
    if (!programs.back().starts_with(row.substr(0, row.find(' ') + 1))) programs.push_back(row);
  }
  Texts seeds = {TestFile("fixtures/v1.pbtxt"), TestFile("fuzz/seeds/functions.pbtxt")};
  for (const std::string& program : programs) seeds.push_back(ParseProgram(program)->AsGraphDef());

  for (size_t i = 0, texts = seeds.size(); i < texts; i += 3) {
    Trial trial;
    seeds.push_back(Export(Import(seeds[i], trial).get(), trial));
  }
  seeds.push_back(TestFile("fixtures/v1.pb"));
  std::erase(seeds, "");
  return seeds;
}

}  // namespace

const Target kGraph{"graph", CheckGraph, GraphSeeds};

}  // namespace ug::fuzz
