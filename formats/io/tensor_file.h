// An open file of named tensors, whatever its format. Any thread may use it.

#ifndef UNIGRAD_FORMATS_IO_TENSOR_FILE_H_
#define UNIGRAD_FORMATS_IO_TENSOR_FILE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/platform/fork.h"
#include "core/tensor/hash_map.h"
#include "core/tensor/tensor.h"
#include "formats/io/stored_array.h"

namespace ug::files {

using Metadata = std::vector<std::pair<std::string, std::string>>;

class TensorFile {
 public:
  virtual ~TensorFile() = default;

  const std::vector<std::string>& names() const { return names_; }
  const Metadata& metadata() const { return metadata_; }
  // Of a key of the metadata; null if there is no such key.
  const char* FindValue(const char* key) const;
  // See AsLoaded for `widen`.
  StatusOr<TensorRef> Load(const std::string& name, bool widen) const;
  // As it is stored.
  StatusOr<TensorSpec> SpecOf(const std::string& name) const;
  // See UG_LoadRows.
  StatusOr<TensorRef> LoadRows(const std::string& name, DimSpan rows, bool widen) const;

 protected:
  explicit TensorFile(std::string path, Metadata metadata = {});

  // Lists the next tensor. False if the name is taken.
  bool Add(const std::string& name);
  virtual StatusOr<TensorRef> Read(size_t index, bool widen) const = 0;
  // Where the elements lie, once they are known to be sound; nothing if they can only be Read.
  virtual StatusOr<std::optional<StoredArray>> Locate(size_t index) const;
  virtual StatusOr<TensorSpec> SpecAt(size_t index) const;

 private:
  // Rows come from the first, or else from the second.
  struct RowSource {
    TensorRef whole;
    std::optional<StoredArray> stored;
  };

  StatusOr<size_t> IndexOf(const std::string& name) const;
  StatusOr<RowSource> RowSourceOf(size_t index) const;

  const std::string path_;
  const Metadata metadata_;
  std::vector<std::string> names_;
  HashMap<std::string, size_t> positions_;
  HashMap<std::string_view, const char*> values_;

  mutable Mutex mutex_;
  mutable HashMap<size_t, RowSource> row_sources_;
};

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_TENSOR_FILE_H_
