// A std::bad_alloc that says what ran out.

#ifndef UNIGRAD_CORE_BASE_EXHAUSTED_H_
#define UNIGRAD_CORE_BASE_EXHAUSTED_H_

#include <cstdio>
#include <new>

namespace ug {

// It holds its text in place, since there may be no memory for a string.
class Exhausted final : public std::bad_alloc {
 public:
  // As for printf, with a size_t for each conversion.
  template <typename... Sizes>
  Exhausted(const char* format, size_t first, Sizes... others) {
    std::snprintf(text_, sizeof text_, format, first, size_t{others}...);
  }

  const char* what() const noexcept override { return text_; }

 private:
  char text_[160];
};

}  // namespace ug

#endif  // UNIGRAD_CORE_BASE_EXHAUSTED_H_
