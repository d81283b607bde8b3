// Runs a folder of conformance cases through the public C API.

#include <algorithm>
#include <exception>
#include <iostream>

#include "tests/conformance/case.h"
#include "unigrad/context.h"

namespace ug::conformance {
namespace {

int Run(const std::string& folder, const std::vector<std::string>& filters) {
  std::vector<Case> cases;
  for (const auto add : {AddOpCases, AddEdgeCases, AddGraphCases}) add(folder, cases);
  std::erase_if(cases, [&](const Case& c) {
    return !filters.empty() && std::ranges::count(filters, c.id) == 0 &&
           std::ranges::count(filters, c.op) == 0;
  });
  if (cases.empty()) {
    std::cerr << "no case matches\n";
    return 2;
  }

  const harness::Owned<UG_Context> eager(UG_NewEagerContext(nullptr, nullptr));
  size_t failed = 0;
  for (const Case& c : cases) {
    const std::string fault = c.check(eager.get());
    if (fault.empty()) continue;
    std::cout << "FAIL " << c.id << ": " << fault << std::endl;
    ++failed;
  }
  std::cout << cases.size() - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace ug::conformance

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::cerr << "usage: unigrad_conformance FOLDER [OP_OR_CASE_ID...]\n";
    return 2;
  }
  try {
    return ug::conformance::Run(argv[1], {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
