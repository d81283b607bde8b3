// Reads the members of a zip archive, with libzip.

#ifndef UNIGRAD_FORMATS_NPZ_ARCHIVE_H_
#define UNIGRAD_FORMATS_NPZ_ARCHIVE_H_

#include <zip.h>

#include <memory>
#include <string>
#include <vector>

#include "core/platform/fork.h"
#include "formats/io/input_file.h"

namespace ug::files {

struct ZipMember {
  uint64_t index = 0;
  std::string name;
  uint64_t size = 0;
  uint64_t packed_size = 0;
  int method = ZIP_CM_STORE;
  bool encrypted = false;

  bool compressed() const { return method != ZIP_CM_STORE; }
};

// `file` must outlive it.
class ZipArchive {
 public:
  explicit ZipArchive(const InputFile& file) : file_(file) {}
  ~ZipArchive();

  // Reads the directory. It is called once, first.
  StatusOr<std::vector<ZipMember>> List();

 private:
  friend class ZipReader;

  // libzip's way to the file.
  static zip_int64_t Serve(void* archive, void* data, zip_uint64_t bytes,
                           zip_source_cmd_t command) noexcept;
  // The file's own error, if that is what libzip failed on.
  Status Refuse(const std::string& reason, zip_error_t* error);

  const InputFile& file_;
  Mutex mutex_;
  zip_t* handle_ = nullptr;
  uint64_t position_ = 0;
  zip_error_t source_error_{};
  Status file_error_;
};

// Reads one member from its start. The readers of an archive take turns.
class ZipReader {
 public:
  ZipReader(ZipArchive& archive, const ZipMember& member)
      : lock_(archive.mutex_), archive_(archive), member_(member) {}

  // Fails if the member's size is more than the file can hold.
  Status Open();
  // No more than is left. With the last byte comes the check of the checksum.
  Status Read(uint64_t bytes, void* out);
  // Reads the rest, and returns where in the file the member ends.
  StatusOr<uint64_t> SkipToEnd();

 private:
  const std::lock_guard<Mutex> lock_;
  ZipArchive& archive_;
  const ZipMember& member_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> handle_{nullptr, zip_fclose};
  uint64_t done_ = 0;
};

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_NPZ_ARCHIVE_H_
