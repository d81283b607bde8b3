// An open file descriptor that closes itself.

#ifndef UNIGRAD_FORMATS_IO_DESCRIPTOR_H_
#define UNIGRAD_FORMATS_IO_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace ug::files {

class Descriptor {
 public:
  // Takes the result of open(), which is negative on failure.
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(number_);
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_DESCRIPTOR_H_
