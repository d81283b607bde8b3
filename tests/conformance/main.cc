// Runs a folder of conformance cases through the public C API.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>

#include "tests/conformance/case.h"
#include "unigrad/unigrad.h"

namespace ug::conformance {
namespace {

constexpr char kUsage[] =
    "usage: unigrad_conformance FOLDER [--mlir] [--sample COUNT] [OP_OR_CASE_ID...]\n"
    "--mlir runs the cases on the plug-in that UNIGRAD_PJRT_PLUGIN names.\n"
    "--sample runs only so many of them, the same each time.\n";

struct Options {
  bool mlir = false;
  size_t sample = SIZE_MAX;
  std::vector<std::string> filters;
};

Options ParseOptions(const std::vector<std::string>& arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "--mlir") {
      options.mlir = true;
    } else if (arguments[i] == "--sample" && i + 1 < arguments.size()) {
      options.sample = std::strtoul(arguments[++i].c_str(), nullptr, 10);
    } else if (arguments[i].starts_with('-')) {
      throw std::invalid_argument(kUsage);
    } else {
      options.filters.push_back(arguments[i]);
    }
  }
  return options;
}

std::vector<Case> ChooseCases(const std::string& folder, const Options& options) {
  const std::vector<std::string>& filters = options.filters;
  std::vector<Case> cases, chosen;
  for (const auto add : {AddOpCases, AddEdgeCases, AddGraphCases, AddModelCases, AddOnnxNodeCases})
    add(folder, cases);
  std::erase_if(cases, [&](const Case& c) {
    return !filters.empty() && std::ranges::count(filters, c.id) == 0 &&
           std::ranges::count(filters, c.op) == 0;
  });
  std::ranges::sample(cases, std::back_inserter(chosen),
                      static_cast<ptrdiff_t>(std::min(options.sample, cases.size())),
                      std::mt19937(0));
  return chosen;
}

int Run(const std::string& folder, const Options& options) {
  const std::vector<Case> cases = ChooseCases(folder, options);
  if (cases.empty()) {
    std::cerr << "no case matches\n";
    return 2;
  }

  const harness::Owned<UG_Context> eager(UG_NewEagerContext(nullptr, nullptr));
  if (options.mlir) UG_SetTracingImplementation("mlir", nullptr);
  size_t failed = 0, corrected = 0, on_device = 0;
  for (const Case& c : cases) {
    const int64_t copied = UG_BytesFromDevices();
    const std::string fault = c.check(eager.get());
    on_device += UG_BytesFromDevices() > copied ? 1 : 0;
    corrected += fault.empty() && c.corrected ? 1 : 0;
    if (fault.empty()) continue;
    std::cout << "FAIL " << c.id << ": " << fault << std::endl;
    ++failed;
  }
  std::cout << cases.size() - failed - corrected << " passed, " << failed << " failed\n";
  if (corrected > 0) std::cout << corrected << " more give the exact answer, and not the case's\n";
  if (options.mlir) std::cout << on_device << " had results from the plug-in's device\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace ug::conformance

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::cerr << ug::conformance::kUsage;
    return 2;
  }
  try {
    return ug::conformance::Run(argv[1], ug::conformance::ParseOptions({argv + 2, argv + argc}));
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
