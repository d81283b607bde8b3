#include <algorithm>
#include <chrono>
#include <cstdio>

#include "tools/command/commands.h"
#include "tools/command/computation.h"
#include "unigrad/context.h"
#include "unigrad/files.h"
#include "unigrad/function.h"
#include "unigrad/metadata.h"
#include "unigrad/tensor.h"

namespace ug::command {
namespace {

constexpr size_t kFewestCalls = 5;
constexpr size_t kMostCalls = 1'000'000;
constexpr double kShareOfWarmUp = 0.2;

// The microseconds that each call takes, with the release of its results; sorted.
std::vector<double> TimeCalls(UG_Context* ctx, const Computation& computation, size_t fewest,
                              double seconds, UG_Status* status) {
  using Clock = std::chrono::steady_clock;
  const Owned<UG_Context> unscoped(UG_NewUnscoped(ctx, status));
  const Tensors& arguments = computation.arguments;
  Tensors results(std::max(UG_FunctionNumOutputs(computation.function.get()), 0));
  std::vector<double> times;
  double total = 0;
  while (Ok(status) && times.size() < kMostCalls &&
         (times.size() < fewest || total < seconds * 1e6)) {
    const Clock::time_point start = Clock::now();
    UG_Call(unscoped.get(), computation.function.get(), arguments.data(),
            static_cast<int32_t>(arguments.size()), results.data(),
            static_cast<int32_t>(results.size()), status);
    for (UG_Tensor* result : results) UG_ReleaseTensor(result);
    total +=
        times.emplace_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times;
}

void Profile(UG_Context* ctx, const Computation& computation, const Options& options,
             UG_Status* status) {
  const Owned<UG_RunMetadata> metadata(UG_NewRunMetadata(status));
  const Owned<UG_Context> recorded(UG_WithRunMetadata(ctx, metadata.get(), status));
  computation.Call(PlacedOn(options.device, recorded.get(), status).get(), status);
  const Owned<UG_Buffer> trace(UG_MetadataChromeTrace(metadata.get(), status));
  UG_SaveBuffer(options.profile.c_str(), trace.get(), status);
}

void PrintPlan(UG_Context* ctx, const Computation& computation, UG_Status* status) {
  const Tensors& arguments = computation.arguments;
  const Owned<UG_Buffer> plan(UG_DescribePlan(ctx, computation.function.get(), arguments.data(),
                                              static_cast<int32_t>(arguments.size()), status));
  std::fputs(UG_BufferData(plan.get()), stderr);
}

}  // namespace

void Bench(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status) {
  Computation computation = Prepare(ctx, graph, options, status);
  // The arguments go to the device first, so that no call is timed with their copies.
  const bool on_first_device = options.device.empty() && options.mode == "mlir";
  const Owned<UG_Context> placed =
      PlacedOn(on_first_device ? "/xla:0" : options.device, ctx, status);
  for (UG_Tensor*& argument : computation.arguments) {
    argument = UG_Identity(placed.get(), argument, status);
  }
  const std::vector<double> first = TimeCalls(placed.get(), computation, 1, 0, status);
  TimeCalls(placed.get(), computation, 1, kShareOfWarmUp * options.seconds, status);
  const std::vector<double> times =
      TimeCalls(placed.get(), computation, kFewestCalls, options.seconds, status);
  if (options.plan) PrintPlan(placed.get(), computation, status);
  if (!options.profile.empty()) Profile(ctx, computation, options, status);
  if (!Ok(status)) return;
  const size_t count = times.size();
  const double median = (times[(count - 1) / 2] + times[count / 2]) / 2;
  std::printf(options.json
                  ? "{\"us\": %.3f, \"calls\": %zu, \"min_us\": %.3f, \"p90_us\": %.3f, "
                    "\"first_us\": %.0f}\n"
                  : "%.3f us a call, the median of %zu (fastest %.3f, 90th percentile %.3f); "
                    "the first, which compiles, took %.0f us\n",
              median, count, times[0], times[count * 9 / 10], first[0]);
}

}  // namespace ug::command
