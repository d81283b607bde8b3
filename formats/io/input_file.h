// A file of known size that any thread can read anywhere. Readers compare what a header claims with
// that size before they allocate anything.

#ifndef UNIGRAD_FORMATS_IO_INPUT_FILE_H_
#define UNIGRAD_FORMATS_IO_INPUT_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "formats/io/descriptor.h"

namespace ug::files {

class InputFile {
 public:
  // A regular file, or a pipe, which is read to its end at once.
  static StatusOr<InputFile> Open(std::string path);
  // Bytes that stand for a file. `place` goes in front of an error.
  static InputFile InMemory(std::string place, std::string bytes);

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

  // Fails unless the file has `bytes` bytes at `offset`. `what` names them: "the header".
  Status Has(uint64_t offset, uint64_t bytes, std::string_view what) const;
  Status Read(uint64_t offset, size_t bytes, std::string_view what, void* out) const;
  StatusOr<std::string> ReadText(uint64_t offset, uint64_t bytes, std::string_view what) const;
  // All of the file, if that is no more than protobuf can read.
  StatusOr<std::string> ReadMessage() const;

  // The error for a file that is not `expected`, which says what it is instead if that is plain.
  Status WrongFormat(std::string_view expected) const;

  template <typename... Parts>
  Status Corrupt(const Parts&... parts) const {
    return absl::DataLossError(Message(path_, ": ", parts...));
  }

 private:
  InputFile() = default;

  Status Drain();

  std::string path_;
  Descriptor descriptor_;  // Closed once a pipe has been drained.
  std::string drained_;
  uint64_t size_ = 0;
};

// The same error with `place` in front.
Status Within(const std::string& place, const Status& error);

// Text from a file, made short and printable for a message, in quotes.
std::string Quoted(std::string_view text);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_INPUT_FILE_H_
