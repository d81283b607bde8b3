// The library computes in IEEE 754's default mode, whatever the caller's thread is in: rounding to
// nearest, subnormals kept, no traps. Its routines rely on that, and a result then depends neither
// on the thread that made it nor on who first compiled the plan.

#ifndef UNIGRAD_CORE_PLATFORM_FLOAT_MODE_H_
#define UNIGRAD_CORE_PLATFORM_FLOAT_MODE_H_

#include <cfenv>
#include <cstdint>

namespace ug {

// The control registers of a thread.
struct FloatMode {
#ifdef __x86_64__
  static constexpr uint32_t kFlags = 0x3f;  // Of exceptions that have been raised.

  // One instruction. The C library keeps the x87 unit in step with this register.
  static bool IsDefault() { return (__builtin_ia32_stmxcsr() & ~kFlags) == FloatMode().sse; }

  uint32_t sse = 0x1f80;
  uint16_t x87 = 0x37f;  // strtod and printf round by this one.
#else
  static bool IsDefault() { return false; }

  std::fenv_t environment;
#endif
};

// Sets the default mode for as long as it lives.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : changed_(!FloatMode::IsDefault()) {
    if (changed_) [[unlikely]]
      Enter();
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (changed_) [[unlikely]]
      Leave();
  }

 private:
  void Enter();
  void Leave();

  const bool changed_;
  FloatMode callers_;
  const FloatMode* outer_;
};

// Gives a callback the mode that its thread called in with. What it changes ends with it.
class CallersFloatMode {
 public:
  CallersFloatMode();
  CallersFloatMode(const CallersFloatMode&) = delete;
  CallersFloatMode& operator=(const CallersFloatMode&) = delete;
  ~CallersFloatMode();

 private:
  const FloatMode* const callers_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_FLOAT_MODE_H_
