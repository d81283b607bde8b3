#include "formats/npz/archive.h"

#include <algorithm>
#include <utility>

namespace ug::files {
namespace {

// Deflate spends at least two bits on 258 bytes.
constexpr uint64_t kGreatestRatio = 1032;
constexpr uint64_t kZipChunk = 1 << 16;

}  // namespace

ZipArchive::~ZipArchive() { zip_discard(handle_); }

zip_int64_t ZipArchive::Serve(void* archive, void* data, zip_uint64_t bytes,
                              zip_source_cmd_t command) noexcept {
  ZipArchive& self = *static_cast<ZipArchive*>(archive);
  const uint64_t size = self.file_.size();
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_STAT:
      static_cast<zip_stat_t*>(data)->size = size;
      static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    case ZIP_SOURCE_TELL:
      return static_cast<zip_int64_t>(self.position_);
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t position =
          zip_source_seek_compute_offset(self.position_, size, data, bytes, &self.source_error_);
      if (position < 0) return -1;
      self.position_ = position;
      return 0;
    }
    case ZIP_SOURCE_READ:
      bytes = std::min(bytes, size - self.position_);
      try {
        self.file_error_ = self.file_.Read(self.position_, bytes, "the archive", data);
      } catch (const std::bad_alloc&) {
        zip_error_set(&self.source_error_, ZIP_ER_MEMORY, 0);
        return -1;
      }
      self.position_ += bytes;
      return self.file_error_.ok() ? static_cast<zip_int64_t>(bytes) : -1;
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data(&self.source_error_, data, bytes);
    default:
      return 0;
  }
}

Status ZipArchive::Refuse(const std::string& reason, zip_error_t* error) {
  if (!file_error_.ok()) return std::exchange(file_error_, OkStatus());
  if (zip_error_code_zip(error) == ZIP_ER_MEMORY) throw std::bad_alloc();
  if (zip_error_code_zip(error) == ZIP_ER_OK) return file_.Corrupt(reason);
  return file_.Corrupt(reason, " (", zip_error_strerror(error), ")");
}

StatusOr<std::vector<ZipMember>> ZipArchive::List() {
  zip_error_t error{};
  const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> owner(&error, zip_error_fini);
  zip_source_t* const source = zip_source_function_create(Serve, this, &error);
  if (source != nullptr) handle_ = zip_open_from_source(source, ZIP_RDONLY, &error);
  if (handle_ == nullptr) {
    zip_source_free(source);
    return Refuse(Message("is cut off at byte ", file_.size(),
                          ", or the zip directory at its end is corrupt"),
                  &error);
  }
  std::vector<ZipMember> members;
  for (zip_int64_t i = 0; i < zip_get_num_entries(handle_, 0); ++i) {
    zip_stat_t entry{};
    if (zip_stat_index(handle_, i, 0, &entry) != 0) {
      return Refuse(Message("entry ", i, " of the zip directory is corrupt"),
                    zip_get_error(handle_));
    }
    members.push_back({entry.index, entry.name, entry.size, entry.comp_size, entry.comp_method,
                       entry.encryption_method != ZIP_EM_NONE});
  }
  return members;
}

Status ZipReader::Open() {
  const InputFile& file = archive_.file_;
  const std::string name = Quoted(member_.name);
  if (member_.encrypted || (member_.compressed() && member_.method != ZIP_CM_DEFLATE)) {
    return absl::UnimplementedError(Message(
        file.path(), ": ", name,
        member_.encrypted ? " is encrypted" : " is compressed by another method than deflate"));
  }
  if (member_.packed_size > file.size() ||
      (member_.compressed() ? member_.size / kGreatestRatio > member_.packed_size
                            : member_.size != member_.packed_size)) {
    return file.Corrupt(name, " claims to be ", member_.size, " bytes, stored in ",
                        member_.packed_size, " of the file's ", file.size());
  }
  handle_.reset(zip_fopen_index(archive_.handle_, member_.index, 0));
  if (handle_) return OkStatus();
  return archive_.Refuse(name + " cannot be opened", zip_get_error(archive_.handle_));
}

Status ZipReader::Read(uint64_t bytes, void* out) {
  bool sound = true;
  for (char* next = static_cast<char*>(out); sound && bytes > 0;) {
    const zip_int64_t count = zip_fread(handle_.get(), next, std::min(bytes, kZipChunk));
    sound = count > 0;
    if (!sound) break;
    next += count;
    bytes -= count;
    done_ += count;
    // Asking for one byte too many makes libzip compare the checksum.
    char beyond = 0;
    if (done_ == member_.size) sound = zip_fread(handle_.get(), &beyond, 1) == 0;
  }
  if (sound) return OkStatus();
  return archive_.Refuse(Message(Quoted(member_.name), " is corrupt, as shows after ", done_,
                                 " of its ", member_.size, " bytes"),
                         zip_file_get_error(handle_.get()));
}

StatusOr<uint64_t> ZipReader::SkipToEnd() {
  std::string chunk(kZipChunk, '\0');
  while (done_ < member_.size) {
    UG_RETURN_IF_ERROR(Read(std::min(member_.size - done_, kZipChunk), chunk.data()));
  }
  return archive_.position_;
}

}  // namespace ug::files
