#include "formats/io/tensor_file.h"

#include <algorithm>

#include "core/base/nearest_names.h"
#include "formats/io/elements.h"

namespace ug::files {
namespace {

// A row in column-major order takes a read for each element, which only a larger array is worth.
constexpr uint64_t kMostBytesTransposed = uint64_t{256} << 20;

}  // namespace

TensorFile::TensorFile(std::string path, Metadata metadata)
    : path_(std::move(path)), metadata_(std::move(metadata)) {
  for (const auto& [key, value] : metadata_) values_[key] = value.c_str();
}

bool TensorFile::Add(const std::string& name) {
  if (!positions_.try_emplace(name, names_.size()).second) return false;
  names_.push_back(name);
  return true;
}

const char* TensorFile::FindValue(const char* key) const {
  const auto found = values_.find(key);
  return found != values_.end() ? found->second : nullptr;
}

StatusOr<size_t> TensorFile::IndexOf(const std::string& name) const {
  const auto found = positions_.find(name);
  if (found != positions_.end()) return found->second;
  const std::vector<std::string_view> all(names_.begin(), names_.end());
  return absl::NotFoundError(
      Message(path_, ": has no tensor ", Quoted(name), NearestNames(all, name)));
}

StatusOr<TensorRef> TensorFile::Load(const std::string& name, bool widen) const {
  UG_ASSIGN_OR_RETURN(const size_t index, IndexOf(name));
  return Read(index, widen);
}

StatusOr<TensorSpec> TensorFile::SpecOf(const std::string& name) const {
  UG_ASSIGN_OR_RETURN(const size_t index, IndexOf(name));
  return SpecAt(index);
}

StatusOr<std::optional<StoredArray>> TensorFile::Locate(size_t /*index*/) const {
  return std::nullopt;
}

StatusOr<TensorSpec> TensorFile::SpecAt(size_t index) const {
  UG_ASSIGN_OR_RETURN(const std::optional<StoredArray> stored, Locate(index));
  if (stored) return stored->spec;
  UG_ASSIGN_OR_RETURN(const TensorRef tensor, Read(index, false));
  return tensor->spec();
}

StatusOr<TensorFile::RowSource> TensorFile::RowSourceOf(size_t index) const {
  std::unique_lock lock(mutex_);
  if (const auto kept = row_sources_.find(index); kept != row_sources_.end()) return kept->second;
  lock.unlock();
  RowSource source;
  UG_ASSIGN_OR_RETURN(source.stored, Locate(index));
  if (!source.stored ||
      (source.stored->column_major && source.stored->bytes() <= kMostBytesTransposed)) {
    UG_ASSIGN_OR_RETURN(source.whole, Read(index, false));
  }
  lock.lock();
  return row_sources_.try_emplace(index, std::move(source)).first->second;
}

StatusOr<TensorRef> TensorFile::LoadRows(const std::string& name, DimSpan rows, bool widen) const {
  UG_ASSIGN_OR_RETURN(const size_t index, IndexOf(name));
  UG_ASSIGN_OR_RETURN(const RowSource source, RowSourceOf(index));
  const TensorSpec& spec = source.whole ? source.whole->spec() : source.stored->spec;
  const auto described = [&] { return Message(path_, ": ", Quoted(name), " is ", spec); };
  Dims dims = spec.shape.dims();
  if (dims.empty()) return InvalidArgument(described(), ", which has no rows");
  for (const int64_t row : rows) {
    if (row < 0 || row >= dims[0]) return InvalidArgument(described(), ", with no row ", row);
  }
  dims[0] = std::ssize(rows);
  if (!Shape(dims).WithinLimits()) {
    return InvalidArgument(described(), ", and ", rows.size(), " rows have too many elements");
  }
  TensorRef result = Tensor::New(spec.dtype, dims);
  if (!source.whole) return source.stored->ReadRows(rows, std::move(result), widen);

  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t bytes = result->bytes() / rows.size();
    std::copy_n(source.whole->data() + rows[i] * bytes, bytes, result->mutable_data() + i * bytes);
  }
  return AsLoaded(std::move(result), widen, Message(path_, ": ", Quoted(name)));
}

}  // namespace ug::files
