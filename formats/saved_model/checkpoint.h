// TensorFlow's checkpoints: PREFIX.index says where each tensor is in PREFIX.data-00000-of-00001
// and its like.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_CHECKPOINT_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_CHECKPOINT_H_

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/io/input_file.h"
#include "formats/io/tensor_file.h"
#include "formats/saved_model/slice.h"

namespace ug::saved_model {

// An entry of a checkpoint in memory, of any dtype.
struct Record {
  static Record Of(TensorRef tensor);

  std::string description;  // As the index has it. Where the bytes were plays no part.
  TensorRef bytes;
};
using Records = std::map<std::string, Record>;

// Lists the tensors of the dtypes that we have. Each is checked as it is read.
class Checkpoint final : public files::TensorFile {
 public:
  // The prefix that a user means by `path`: the prefix itself, one of its files, a SavedModel, or a
  // folder whose file "checkpoint" names the latest. Nothing if it is none of those.
  static std::optional<std::string> FindPrefix(const std::string& path);
  // Fails unless the index agrees with itself and with the sizes of the other files.
  static StatusOr<std::unique_ptr<Checkpoint>> Open(const std::string& prefix);

  const std::string& index_path() const { return index_path_; }
  bool Has(const std::string& key) const { return entries_.contains(key); }
  // A scalar of DT_STRING.
  StatusOr<std::string> ReadText(const std::string& key) const;
  // All entries but those of these tensors.
  StatusOr<Records> ReadOthers(const std::set<std::string>& keys) const;

 private:
  struct Entry {
    std::string description;
    TensorSpec spec;
    int shard = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
    uint32_t checksum = 0;
    std::vector<Box> slices;  // If there are any, they have the bytes.
  };

  explicit Checkpoint(const std::string& prefix);

  Status AddEntry(const std::string& key, const std::string& description, int num_shards);
  Status CheckSlices(const std::string& key, const Entry& entry) const;
  StatusOr<TensorRef> Read(size_t index, bool widen) const override;
  // The bytes of an entry with no slices, as a tensor of `spec`. `name` is for an error.
  StatusOr<TensorRef> ReadBytes(const std::string& name, const Entry& entry,
                                const TensorSpec& spec) const;
  Status Mismatch(const std::string& name, const Entry& entry) const;

  template <typename... Parts>
  Status Corrupt(const std::string& key, const Parts&... parts) const {
    return absl::DataLossError(
        Message(index_path_, ": tensor ", files::Quoted(key), " ", parts...));
  }

  const std::string prefix_;
  const std::string index_path_;
  std::map<std::string, Entry> entries_;
  std::map<int, files::InputFile> shards_;
  std::map<int, uint64_t> claimed_;  // The bytes of each shard's entries.
};

// Whatever interrupts it, `prefix` is either the old checkpoint or the new one.
Status WriteCheckpoint(const std::string& prefix, const Records& records);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_CHECKPOINT_H_
