#include "formats/io/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/escaping.h"
#include "core/base/limits.h"
#include "formats/io/file_format.h"
#include "formats/io/system_error.h"

namespace ug::files {

StatusOr<InputFile> InputFile::Open(std::string path) {
  InputFile file;
  file.path_ = std::move(path);
  file.descriptor_ = Descriptor(open(file.path_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat info {};
  if (!file.descriptor_.valid() || fstat(file.descriptor_.get(), &info) != 0) {
    return SystemError(errno, file.path_);
  }
  file.size_ = info.st_size;
  if (S_ISFIFO(info.st_mode)) {
    UG_RETURN_IF_ERROR(file.Drain());
  } else if (S_ISDIR(info.st_mode)) {
    return WithErrno(InvalidArgument(file.path_, ": is a folder, not a file"), EISDIR);
  } else if (!S_ISREG(info.st_mode)) {
    return InvalidArgument(file.path_, ": is a device, not a file");
  }
  return file;
}

InputFile InputFile::InMemory(std::string place, std::string bytes) {
  InputFile file;
  file.path_ = std::move(place);
  file.size_ = bytes.size();
  file.drained_ = std::move(bytes);
  return file;
}

Status InputFile::Drain() {
  char chunk[16384];
  for (ssize_t count = 0; (count = read(descriptor_.get(), chunk, sizeof chunk)) != 0;) {
    if (count < 0 && errno != EINTR) return SystemError(errno, path_);
    if (count < 0) continue;
    if (drained_.size() + count > kMaxPipeBytes) {
      return absl::ResourceExhaustedError(
          Message(path_, ": a pipe may hold up to ", kMaxPipeBytes, " bytes; use a file for more"));
    }
    drained_.append(chunk, count);
  }
  descriptor_ = Descriptor();
  size_ = drained_.size();
  return OkStatus();
}

Status InputFile::Has(uint64_t offset, uint64_t bytes, std::string_view what) const {
  if (offset <= size_ && bytes <= size_ - offset) return OkStatus();
  return Corrupt("is cut off at byte ", size_, ": ", std::string(what), " takes ", bytes,
                 " bytes from byte ", offset);
}

Status InputFile::Read(uint64_t offset, size_t bytes, std::string_view what, void* out) const {
  UG_RETURN_IF_ERROR(Has(offset, bytes, what));
  auto* next = static_cast<char*>(out);
  if (!descriptor_.valid()) {
    drained_.copy(next, bytes, offset);
    return OkStatus();
  }
  for (size_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(descriptor_.get(), next + done, bytes - done, static_cast<off_t>(offset + done));
    if (count == 0)
      return Corrupt("has shrunk since it was opened, to before byte ", offset + done);
    if (count < 0 && errno != EINTR) return SystemError(errno, path_);
    if (count > 0) done += count;
  }
  return OkStatus();
}

StatusOr<std::string> InputFile::ReadText(uint64_t offset, uint64_t bytes,
                                          std::string_view what) const {
  UG_RETURN_IF_ERROR(Has(offset, bytes, what));
  std::string text(bytes, '\0');
  UG_RETURN_IF_ERROR(Read(offset, bytes, what, text.data()));
  return text;
}

StatusOr<std::string> InputFile::ReadMessage() const {
  if (size_ <= kMaxGraphBytes) return ReadText(0, size_, "the model");
  return InvalidArgument(path_, ": a model's file cannot be over 2 GiB, and this is ", size_,
                         " bytes");
}

Status InputFile::WrongFormat(std::string_view expected) const {
  UG_ASSIGN_OR_RETURN(const std::string start, ReadText(0, std::min<uint64_t>(size_, 24), ""));
  const std::string refusal = "is not " + std::string(expected) + ": it ";
  if (start.empty()) return Corrupt(refusal, "is empty");
  if (const char* other = Describe(FormatOf(start))) {
    return InvalidArgument(path_, ": ", refusal, "is ", other);
  }
  return Corrupt(refusal, "starts with '", absl::CHexEscape(start), "'");
}

Status Within(const std::string& place, const Status& error) {
  return {error.code(), Message(place, ": ", error.message())};
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 200;
  const absl::string_view shown(text.data(), std::min(text.size(), kLongest));
  return absl::StrCat("'", absl::Utf8SafeCHexEscape(shown), text.size() > kLongest ? "...'" : "'");
}

}  // namespace ug::files
