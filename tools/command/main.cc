// The `unigrad` command: inspects, runs, differentiates, checks, times, exports and tunes a model.

#include <cstdio>
#include <string_view>

#include "tools/command/commands.h"
#include "tools/command/printable.h"
#include "tools/command/request.h"

namespace ug::command {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;
constexpr int kInterrupted = 130;

void Perform(Options options, UG_Status* status) {
  const Owned<UG_ContextOptions> settings(UG_NewContextOptions(status));
  UG_SetThreadCount(settings.get(), options.threads, status);
  const Owned<UG_Context> eager(UG_NewEagerContext(settings.get(), status));
  const Owned<UG_Context> scope(UG_NewScope(eager.get(), status));
  if (options.action == Action::kDevices) {
    std::fputs(Contents(UG_ListDevices(eager.get(), status)).c_str(), stdout);
    return;
  }
  UG_SetTracingImplementation(options.mode.c_str(), status);  // An import reads it.
  if (options.action == Action::kInspect) return Inspect(scope.get(), options, status);
  const Owned<UG_LoadedModel> model = LoadModel(options, status);
  const ModelGraph graph = Resolve(model.get(), options, status);
  if (!Ok(status)) return;
  switch (options.action) {
    case Action::kTune:
      return Tune(PlacedOn(options.device, scope.get(), status).get(), model.get(), graph, options,
                  status);
    case Action::kCheck:
      return Check(PlacedOn(options.device, scope.get(), status).get(), graph, options, status);
    case Action::kBench:
      return Bench(scope.get(), graph, options, status);
    case Action::kExport:
      return Export(scope.get(), graph, options, status);
    default:
      return Evaluate(PlacedOn(options.device, scope.get(), status).get(), graph, options, status);
  }
}

// Without the name of the C function that it came from, which the user has not called.
const char* MessageOf(const UG_Status* status) {
  const std::string_view message = UG_GetMessage(status);
  const size_t space = message.find(' ');
  const bool prefixed = message.starts_with("UG_") && message.find(": ") + 1 == space;
  return UG_GetMessage(status) + (prefixed ? space + 1 : 0);
}

int Main(int argc, char** argv) {
  const Owned<UG_Status> owned(UG_NewStatus());
  UG_Status* const status = owned.get();
  const Options options = ParseOptions(argc, argv, status);
  if (!Ok(status)) {
    std::fprintf(stderr, "unigrad: %s\nSee 'unigrad --help'.\n", UG_GetMessage(status));
    return kBadUsage;
  }
  if (options.action != Action::kNone) Perform(options, status);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    Fail(status, "the output cannot be written");
  if (Ok(status)) return 0;
  std::fprintf(stderr, "unigrad: %s\n", Printable(MessageOf(status)).c_str());
  return UG_GetCode(status) == UG_CANCELLED ? kInterrupted : kFailed;
}

}  // namespace
}  // namespace ug::command

int main(int argc, char** argv) { return ug::command::Main(argc, argv); }
