#include "formats/onnx/import/external_data.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "core/base/limits.h"
#include "formats/io/atomic_write.h"
#include "formats/io/elements.h"
#include "formats/io/file_format.h"
#include "formats/io/system_error.h"

namespace ug::onnx::reader {
namespace {

namespace fs = std::filesystem;

struct DataRange {
  std::string location;
  uint64_t offset = 0;
  std::optional<uint64_t> length;
};

StatusOr<DataRange> RangeOf(const pb::Tensor& tensor) {
  DataRange range;
  for (const pb::Tensor::Entry& entry : tensor.external_data()) {
    if (entry.key() == "location") range.location = entry.value();
    uint64_t* const number = entry.key() == "offset"   ? &range.offset
                             : entry.key() == "length" ? &range.length.emplace()
                                                       : nullptr;
    if (number != nullptr && !absl::SimpleAtoi(entry.value(), number)) {
      return InvalidArgument("the ", entry.key(), " of its external data, ",
                             files::Quoted(entry.value()), ", is not a count of bytes");
    }
  }
  return range;
}

fs::path FolderOf(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : fs::path(".");
}

fs::path PastLinks(const fs::path& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file, error);
  return !error && fs::is_symlink(file, error) ? real : file;
}

// Both have no links in them. An empty path stands for one that could not be found.
bool IsWithin(const fs::path& file, const fs::path& folder) {
  return !folder.empty() &&
         std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
             folder.end();
}

std::string DataName(const fs::path& model, int serial) {
  return Message(model.filename().string(), serial > 0 ? Message(".", serial) : "", ".data");
}

// Whether `file` is an ONNX model in which `name` occurs, or cannot be read.
bool MayReferTo(const fs::path& file, const std::string& name) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return false;
  const StatusOr<files::InputFile> opened = files::InputFile::Open(file);
  if (!opened.ok()) return true;
  const StatusOr<std::string> start =
      opened->ReadText(0, std::min<uint64_t>(opened->size(), 16), "");
  if (opened->size() > kMaxGraphBytes ||
      (start.ok() && files::FormatOf(*start) != files::FileFormat::kOnnx)) {
    return false;
  }
  const StatusOr<std::string> whole = opened->ReadText(0, opened->size(), "");
  return !whole.ok() || whole->find(name) != std::string::npos;
}

// The files that are named as we name the data of `model`, and that it refers to now.
std::vector<std::string> OwnData(const fs::path& model) {
  const std::string stem = model.filename().string() + ".";
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(FolderOf(model), error), end; entry != end;
       entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name.starts_with(stem) && name.ends_with(".data") && MayReferTo(model, name))
      names.push_back(std::move(name));
  }
  return names;
}

// Another model in the folder, such as a copy of the one that was replaced, may still need it.
void RemoveUnlessNeeded(const fs::path& folder, const std::string& name) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (MayReferTo(entry->path(), name)) return;
  }
  if (!error) fs::remove(folder / name, error);
}

// Makes an empty file under a name that was free.
StatusOr<fs::path> ReserveDataFile(const fs::path& model) {
  for (int serial = 0;; ++serial) {
    fs::path path = FolderOf(model) / DataName(model, serial);
    if (files::Descriptor(open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666))
            .valid())
      return path;
    if (const int cause = errno; cause != EEXIST)
      return files::SystemError(cause, path.string() + ": cannot be written");
  }
}

void PointAt(pb::Tensor& tensor, const DataRange& range) {
  tensor.clear_external_data();
  const auto add = [&](const char* key, const std::string& value) {
    pb::Tensor::Entry& entry = *tensor.add_external_data();
    entry.set_key(key);
    entry.set_value(value);
  };
  add("location", range.location);
  add("offset", Message(range.offset));
  add("length", Message(range.length.value_or(0)));
}

Status WriteMessage(const std::string& path, const pb::Model& model) {
  if (model.ByteSizeLong() > kMaxGraphBytes) {
    return InvalidArgument(path, ": a model's file cannot be over 2 GiB, and this would be ",
                           model.ByteSizeLong(), " bytes");
  }
  return files::WriteAtomically(path, {model.SerializeAsString()});
}

}  // namespace

StatusOr<std::string> ExternalReader::Resolve(const std::string& location) const {
  const std::string what = "its external data, " + files::Quoted(location);
  const fs::path relative(location);
  if (location.empty() || location.find('\0') != std::string::npos || relative.is_absolute() ||
      std::find(relative.begin(), relative.end(), "..") != relative.end()) {
    return InvalidArgument(what, ", must be a path within the model's folder");
  }
  std::error_code error;
  const fs::path beside =
      fs::exists(FolderOf(model_) / relative, error) ? fs::path(model_) : PastLinks(model_);
  const fs::path real = fs::canonical(FolderOf(beside) / relative, error);
  if (error) return files::SystemError(error.value(), what + ", cannot be opened");
  // A cache of downloads links both the model and its data into one other folder.
  if (!IsWithin(real, fs::canonical(FolderOf(model_), error)) &&
      !IsWithin(real, fs::canonical(model_, error).parent_path())) {
    return InvalidArgument(what, ", is a link that leads out of the model's folder");
  }
  if (!fs::is_regular_file(real, error)) return InvalidArgument(what, ", is not a regular file");
  return real.string();
}

StatusOr<TensorRef> ExternalReader::Read(const pb::Tensor& tensor) {
  UG_ASSIGN_OR_RETURN(const DataRange range, RangeOf(tensor));
  UG_ASSIGN_OR_RETURN(const std::string path, Resolve(range.location));
  UG_ASSIGN_OR_RETURN(const files::InputFile file, files::InputFile::Open(path));
  StatusOr<TensorSpec> spec = SpecOf(tensor);
  if (absl::IsUnimplemented(spec.status())) {
    const uint64_t length =
        range.length.value_or(file.size() - std::min(range.offset, file.size()));
    UG_RETURN_IF_ERROR(file.Has(range.offset, length, "the tensor"));
    spec = TensorSpec{DType::kUint8, {static_cast<int64_t>(length)}};
  }
  UG_RETURN_IF_ERROR(spec.status());
  const uint64_t bytes = spec->shape.size() * SizeOf(spec->dtype);
  if (range.length.value_or(bytes) != bytes) {
    return absl::DataLossError(Message("it is ", *spec, ", which takes ", bytes,
                                       " bytes, but its external data has the length ",
                                       range.length.value_or(0)));
  }
  UG_RETURN_IF_ERROR(file.Has(range.offset, bytes, "the tensor"));
  TensorRef& kept = tensors_[{path, range.offset, ToString(*spec)}];
  if (kept) return Tensor::AsLiteral(*kept);
  if ((bytes_read_[path] += bytes) > file.size()) {
    return file.Corrupt("has ", file.size(), " bytes, and the tensors in it overlap");
  }
  kept = Tensor::New(spec->dtype, spec->shape);
  UG_RETURN_IF_ERROR(file.Read(range.offset, bytes, "the tensor", kept->mutable_data()));
  files::NormaliseBools(*kept);
  return Tensor::AsLiteral(*kept);
}

Status WriteWithData(const std::string& name, const pb::Model& model,
                     const std::vector<ExternalTensor>& tensors) {
  if (tensors.empty()) return WriteMessage(name, model);
  const std::string path = PastLinks(name);  // The data belongs beside the file that is written.
  const std::vector<std::string> replaced = OwnData(path);
  UG_ASSIGN_OR_RETURN(const fs::path data, ReserveDataFile(path));
  absl::Cleanup undo = [&] { unlink(data.c_str()); };

  // A reader that maps the file gets each tensor aligned.
  static constexpr char kGap[64] = {};
  std::vector<std::string_view> pieces;
  uint64_t offset = 0;
  for (const ExternalTensor& tensor : tensors) {
    offset += pieces.emplace_back(kGap, -offset % sizeof kGap).size();
    PointAt(*tensor.message, {data.filename(), offset, tensor.value->bytes()});
    offset += pieces.emplace_back(files::BytesOf(*tensor.value)).size();
  }
  UG_RETURN_IF_ERROR(files::WriteAtomically(data, pieces));
  UG_RETURN_IF_ERROR(WriteMessage(path, model));
  std::move(undo).Cancel();
  for (const std::string& old : replaced) RemoveUnlessNeeded(FolderOf(path), old);
  return OkStatus();
}

}  // namespace ug::onnx::reader
