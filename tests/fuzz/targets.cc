#include "tests/fuzz/targets.h"

#include <fstream>
#include <sstream>

#include "tests/support/folder.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

constexpr size_t kMemoryLimit = size_t{4} << 20;
constexpr double kSeconds = 2;

}  // namespace

Trial::Trial() : status_(UG_NewStatus()) {
  UG_SetMemoryLimit(kMemoryLimit, status());
  const harness::Owned<UG_Context> eager(UG_NewEagerContext(nullptr, status()));
  const harness::Owned<UG_Context> timed(UG_WithDeadline(eager.get(), kSeconds, status()));
  scope_.reset(UG_NewScope(timed.get(), status()));
  if (!Succeeded()) Complain("there is no context to run in");
}

Trial::~Trial() { UG_SetMemoryLimit(0, nullptr); }

bool Trial::Succeeded() {
  const UG_Code code = UG_GetCode(status());
  if (code == UG_INTERNAL) Complain(UG_GetMessage(status()));
  UG_ResetStatus(status());
  return code == UG_OK;
}

void Trial::Complain(const std::string& what) {
  if (complaint_.empty()) complaint_ = what;
}

std::string TestFile(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(test::FixturePath("../" + path), std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace ug::fuzz
