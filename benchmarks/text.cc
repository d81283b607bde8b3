// Times a workload as an "mlir" function beside another's StableHLO for it, on the plug-in that
// UNIGRAD_PJRT_PLUGIN names, and prints one JSON line. mlir.py gives it JAX's.

#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "backends/pjrt/plugin.h"
#include "benchmarks/timing.h"
#include "benchmarks/workloads.h"
#include "unigrad/unigrad.h"

namespace ug::bench {
namespace {

using harness::Owned;
using harness::Tensors;

// The text takes float32 and int32 inputs, and returns the loss and then the gradients.
class Rival {
 public:
  Status Load(const pjrt::Plugin& plugin, const char* path, const harness::Arrays& inputs) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    UG_ASSIGN_OR_RETURN(program_, plugin.Compile(0, text.str()));
    for (const harness::Array& input : inputs) {
      const TensorRef tensor =
          Tensor::New(input.is_float() ? DType::kFloat32 : DType::kInt32, Shape(input.shape));
      if (input.is_float()) {
        std::ranges::copy(input.values, tensor->mutable_data<float>());
      } else {
        std::ranges::copy(input.values, tensor->mutable_data<int32_t>());
      }
      UG_ASSIGN_OR_RETURN(inputs_.emplace_back(), plugin.Upload(0, *tensor));
      arguments_.push_back(inputs_.back().get());
    }
    return OkStatus();
  }

  StatusOr<pjrt::Buffers> Run(size_t num_results) const {
    return program_->Run(arguments_, num_results);
  }

  // The largest distance of a result from ours, relative to its norm.
  StatusOr<double> Distance(const harness::Arrays& ours) const {
    UG_ASSIGN_OR_RETURN(const pjrt::Buffers results, Run(ours.size()));
    double largest = 0;
    for (size_t i = 0; i < ours.size(); ++i) {
      std::vector<float> theirs(ours[i].values.size());
      UG_RETURN_IF_ERROR(results[i]->CopyToHost(reinterpret_cast<std::byte*>(theirs.data()),
                                                theirs.size() * sizeof(float)));
      double distance = 0, norm = 0;
      for (size_t k = 0; k < theirs.size(); ++k) {
        distance = std::hypot(distance, ours[i].values[k] - theirs[k]);
        norm = std::hypot(norm, theirs[k]);
      }
      if (!std::isfinite(distance / norm)) return InvalidArgument("result ", i, " is not finite");
      largest = std::max(largest, distance / norm);
    }
    return largest;
  }

 private:
  std::unique_ptr<pjrt::Program> program_;
  pjrt::Buffers inputs_;
  std::vector<const pjrt::Buffer*> arguments_;
};

harness::Arrays ReadAll(const Tensors& tensors, UG_Status* s) {
  harness::Arrays arrays;
  for (const UG_Tensor* tensor : tensors) arrays.push_back(harness::ReadArray(tensor, s));
  return arrays;
}

Status Compare(const Workload& workload, const char* path, int rounds, double seconds) {
  const Owned<UG_Status> status(UG_NewStatus());
  UG_Status* const s = status.get();
  const Owned<UG_Context> eager(UG_NewEagerContext(nullptr, s));
  const Owned<UG_Context> scope(UG_NewScope(eager.get(), s));
  UG_SetTracingImplementation("mlir", s);
  const auto n = static_cast<int>(workload.parameters.size());
  const auto step = harness::NewFunction("step", 1 + n, WithGradients(workload.loss, n), s);
  const Tensors on_host = NewInputs(scope.get(), workload, UG_FLOAT32, s);
  const Tensors inputs = OnDevice(scope.get(), on_host, s);
  const harness::Arrays results = ReadAll(harness::Call(scope.get(), step.get(), inputs, s), s);
  if (UG_GetCode(s) != UG_OK) return absl::UnknownError(UG_GetMessage(s));

  UG_ASSIGN_OR_RETURN(const pjrt::Plugin* plugin,
                      pjrt::LoadPlugin(std::getenv("UNIGRAD_PJRT_PLUGIN")));
  Rival rival;
  UG_RETURN_IF_ERROR(rival.Load(*plugin, path, ReadAll(on_host, s)));
  UG_ASSIGN_OR_RETURN(const double error, rival.Distance(results));

  Status ran;
  Tensors outputs(1 + n);
  std::printf(R"({"error": %g, "rounds": [)", error);
  for (int round = 0; round < rounds; ++round) {
    const std::vector<double> ours = SortedTimes(seconds, [&] {
      UG_Call(eager.get(), step.get(), inputs.data(), inputs.size(), outputs.data(), 1 + n, s);
      std::ranges::for_each(outputs, UG_ReleaseTensor);
    });
    const std::vector<double> theirs =
        SortedTimes(seconds, [&] { ran.Update(rival.Run(1 + n).status()); });
    std::printf("%s[%.3f, %.3f]", round > 0 ? ", " : "", ours[ours.size() / 2],
                theirs[theirs.size() / 2]);
  }
  std::puts("]}");
  return UG_GetCode(s) == UG_OK ? ran : absl::UnknownError(UG_GetMessage(s));
}

}  // namespace
}  // namespace ug::bench

int main(int argc, char** argv) {
  for (const ug::bench::Workload& workload : ug::bench::Workloads()) {
    if (argc != 5 || workload.name != argv[1]) continue;
    const ug::Status status =
        ug::bench::Compare(workload, argv[2], std::atoi(argv[3]), std::atof(argv[4]));
    if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
    return status.ok() ? 0 : 1;
  }
  std::fputs("usage: unigrad_bench_text WORKLOAD FILE ROUNDS SECONDS\n", stderr);
  return 2;
}
