#include "core/platform/float_mode.h"

#include <utility>

namespace ug {
namespace {

// What the innermost call on this thread replaced; null if that was the default mode.
constinit thread_local const FloatMode* replaced = nullptr;

#ifdef __x86_64__
void Save(FloatMode& mode) {
  mode.sse = __builtin_ia32_stmxcsr();
  asm volatile("fnstcw %0" : "=m"(mode.x87));
}

void Load(const FloatMode& mode) {
  __builtin_ia32_ldmxcsr(mode.sse);
  asm volatile("fldcw %0" : : "m"(mode.x87));
}

void LoadDefault() { Load({}); }
#else
void Save(FloatMode& mode) { std::fegetenv(&mode.environment); }
void Load(const FloatMode& mode) { std::fesetenv(&mode.environment); }
void LoadDefault() { std::fesetenv(FE_DFL_ENV); }
#endif

}  // namespace

void DefaultFloatMode::Enter() {
  Save(callers_);
  outer_ = std::exchange(replaced, &callers_);
  LoadDefault();
}

void DefaultFloatMode::Leave() {
  replaced = outer_;
  Load(callers_);
}

CallersFloatMode::CallersFloatMode() : callers_(std::exchange(replaced, nullptr)) {
  if (callers_ != nullptr) Load(*callers_);
}

CallersFloatMode::~CallersFloatMode() {
  replaced = callers_;
  if (!FloatMode::IsDefault()) LoadDefault();
}

}  // namespace ug
