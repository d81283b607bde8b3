#include "formats/saved_model/checkpoint.h"

#include <google/protobuf/io/coded_stream.h>
#include <unigrad_saved_model.pb.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "core/platform/fork.h"
#include "formats/graphdef/format/messages.h"
#include "formats/io/atomic_write.h"
#include "formats/io/elements.h"
#include "formats/saved_model/checksum.h"
#include "formats/saved_model/table.h"

namespace ug::saved_model {
namespace {

namespace fs = std::filesystem;
namespace pb = graphdef::pb;

constexpr int kBundleVersion = 1;

std::string ShardPath(const std::string& prefix, int shard, int count) {
  return absl::StrCat(prefix, ".data-", absl::Dec(shard, absl::kZeroPad5), "-of-",
                      absl::Dec(count, absl::kZeroPad5));
}

bool ParseLocked(const std::string& bytes, google::protobuf::Message& message) {
  const std::lock_guard hold(kForkGate);  // Protobuf has locks of its own.
  return message.ParseFromString(bytes);
}

// Takes the header out of the table.
StatusOr<Table> ReadIndex(const std::string& prefix, pb::BundleHeader& header) {
  UG_ASSIGN_OR_RETURN(const files::InputFile file, files::InputFile::Open(prefix + ".index"));
  UG_ASSIGN_OR_RETURN(Table table, ReadTable(file));
  const auto first = table.extract("");
  if (!first || !ParseLocked(first.mapped(), header) || header.num_shards() < 1)
    return file.Corrupt("has no valid header");
  if (header.endianness() != 0 || header.version().min_consumer() > kBundleVersion) {
    return absl::UnimplementedError(
        Message(file.path(), ": is big-endian, or of a later version of the format"));
  }
  return table;
}

// The first line of the file "checkpoint" is: model_checkpoint_path: "ckpt-7".
std::string LatestIn(const fs::path& folder) {
  const StatusOr<files::InputFile> file = files::InputFile::Open(folder / "checkpoint");
  if (!file.ok()) return "";
  const std::string text =
      file->ReadText(0, std::min<uint64_t>(file->size(), 8192), "").value_or("");
  const size_t start = text.find('"') + 1;
  std::string name;
  if (!absl::CUnescape(text.substr(start, text.find('"', start) - start), &name)) return "";
  // The folder may have moved since an absolute path was written.
  return folder / fs::path(name).filename();
}

}  // namespace

Record Record::Of(TensorRef tensor) {
  const std::lock_guard hold(kForkGate);
  pb::BundleEntry entry;
  entry.set_dtype(static_cast<pb::DataType>(tensor->dtype()));
  graphdef::WriteShape(tensor->shape(), *entry.mutable_shape());
  entry.set_crc32c(Checksum(files::BytesOf(*tensor)));
  return {entry.SerializeAsString(), std::move(tensor)};
}

std::optional<std::string> Checkpoint::FindPrefix(const std::string& path) {
  std::error_code ignored;
  std::vector<std::string> candidates;
  const std::string extension = fs::path(path).extension();
  if (fs::is_directory(path, ignored)) {
    candidates = {fs::path(path) / "variables/variables", fs::path(path) / "variables",
                  LatestIn(path)};
  } else if (extension == ".index" || extension.starts_with(".data-")) {
    candidates = {path.substr(0, path.size() - extension.size())};
  }
  if (!fs::is_regular_file(path, ignored)) candidates.push_back(path);
  for (const std::string& prefix : candidates) {
    if (!prefix.empty() && fs::exists(prefix + ".index", ignored)) return prefix;
  }
  return std::nullopt;
}

Checkpoint::Checkpoint(const std::string& prefix)
    : TensorFile(prefix + ".index"), prefix_(prefix), index_path_(prefix + ".index") {}

StatusOr<std::unique_ptr<Checkpoint>> Checkpoint::Open(const std::string& prefix) {
  pb::BundleHeader header;
  UG_ASSIGN_OR_RETURN(const Table table, ReadIndex(prefix, header));
  std::unique_ptr<Checkpoint> checkpoint(new Checkpoint(prefix));
  for (const auto& [key, description] : table)
    UG_RETURN_IF_ERROR(checkpoint->AddEntry(key, description, header.num_shards()));
  for (const auto& [key, entry] : checkpoint->entries_) {
    UG_RETURN_IF_ERROR(checkpoint->CheckSlices(key, entry));
    if (!key.starts_with('\0') && kDense.contains(entry.spec.dtype)) checkpoint->Add(key);
  }
  return checkpoint;
}

Status Checkpoint::AddEntry(const std::string& key, const std::string& description,
                            int num_shards) {
  pb::BundleEntry stored;
  const bool parsed = ParseLocked(description, stored);
  const Shape shape = graphdef::ReadShape(stored.shape()).value_or(Shape::Unknown());
  if (!parsed || !shape.known() || stored.shard_id() < 0 || stored.shard_id() >= num_shards)
    return Corrupt(key, "has a corrupt entry");
  Entry& entry = entries_[key] = {description,
                                  {static_cast<DType>(stored.dtype()), shape},
                                  stored.shard_id(),
                                  static_cast<uint64_t>(stored.offset()),
                                  static_cast<uint64_t>(stored.size()),
                                  stored.crc32c()};
  for (const pb::BundleEntry::Slice& slice : stored.slices()) {
    Box& box = entry.slices.emplace_back();
    for (const auto& extent : slice.extent()) {
      box.starts.push_back(extent.start());
      box.lengths.push_back(extent.has_length() ? extent.length() : -1);
    }
  }
  if (!entry.slices.empty()) return OkStatus();
  if (kDense.contains(entry.spec.dtype) && entry.size != shape.size() * SizeOf(entry.spec.dtype))
    return Corrupt(key, "is ", entry.spec, ", but is said to take ", entry.size, " bytes");
  if (!shards_.contains(entry.shard)) {
    UG_ASSIGN_OR_RETURN(files::InputFile file,
                        files::InputFile::Open(ShardPath(prefix_, entry.shard, num_shards)));
    shards_.emplace(entry.shard, std::move(file));
  }
  const files::InputFile& file = shards_.at(entry.shard);
  UG_RETURN_IF_ERROR(file.Has(entry.offset, entry.size, "tensor " + files::Quoted(key)));
  return (claimed_[entry.shard] += entry.size) <= file.size() ? OkStatus()
                                                              : Corrupt(key, "overlaps another");
}

Status Checkpoint::CheckSlices(const std::string& key, const Entry& entry) const {
  if (entry.slices.empty()) return OkStatus();
  std::set<std::string> seen;
  int64_t missing = entry.spec.shape.size();
  for (const Box& box : entry.slices) {
    const std::optional<Shape> shape = box.ShapeWithin(entry.spec.shape);
    const auto part = entries_.find(box.Key(key));
    if (!shape || part == entries_.end() || !seen.insert(part->first).second ||
        !part->second.slices.empty() || part->second.spec != TensorSpec{entry.spec.dtype, *shape}) {
      return Corrupt(key, "lacks its slice at ", box.starts);
    }
    missing -= shape->size();
  }
  return missing == 0 ? OkStatus() : Corrupt(key, "has slices that do not make up ", entry.spec);
}

Status Checkpoint::Mismatch(const std::string& name, const Entry& entry) const {
  return shards_.at(entry.shard)
      .Corrupt("tensor ", files::Quoted(name), ", at byte ", entry.offset,
               ", does not match its checksum");
}

StatusOr<TensorRef> Checkpoint::ReadBytes(const std::string& name, const Entry& entry,
                                          const TensorSpec& spec) const {
  TensorRef tensor = Tensor::New(spec.dtype, spec.shape);
  UG_RETURN_IF_ERROR(
      shards_.at(entry.shard).Read(entry.offset, entry.size, name, tensor->mutable_data()));
  // Strings and variants have checksums of another kind.
  if (kDense.contains(entry.spec.dtype) && Checksum(files::BytesOf(*tensor)) != entry.checksum)
    return Mismatch(name, entry);
  return tensor;
}

StatusOr<TensorRef> Checkpoint::Read(size_t index, bool widen) const {
  const std::string& key = names()[index];
  const Entry& entry = entries_.at(key);
  TensorRef tensor;
  if (entry.slices.empty()) {
    UG_ASSIGN_OR_RETURN(tensor, ReadBytes(key, entry, entry.spec));
  } else {
    const auto filled = [](const Shape& shape, uint8_t value) {
      TensorRef mask = Tensor::New(DType::kUint8, shape);
      std::fill_n(mask->mutable_data<uint8_t>(), mask->size(), value);
      return mask;
    };
    tensor = Tensor::New(entry.spec.dtype, entry.spec.shape);
    const TensorRef covered = filled(entry.spec.shape, 0);
    for (const Box& box : entry.slices) {
      const Entry& part = entries_.at(box.Key(key));
      UG_ASSIGN_OR_RETURN(const TensorRef elements, ReadBytes(key, part, part.spec));
      box.Paste(*elements, *tensor);
      box.Paste(*filled(part.spec.shape, 1), *covered);
    }
    if (files::BytesOf(*covered).find('\0') != std::string_view::npos)
      return Corrupt(key, "has slices that overlap");
  }
  return files::AsLoaded(std::move(tensor), widen,
                         Message(index_path_, ": tensor ", files::Quoted(key)));
}

// The length as a varint, a checksum of that, and the text. The whole checksum takes the length as
// four bytes.
StatusOr<std::string> Checkpoint::ReadText(const std::string& key) const {
  constexpr auto kString = static_cast<DType>(pb::DT_STRING);
  const Entry& entry = entries_.at(key);
  if (entry.spec != TensorSpec{kString} || !entry.slices.empty() || entry.size > INT32_MAX)
    return Corrupt(key, "is not a string");
  UG_ASSIGN_OR_RETURN(std::string bytes,
                      shards_.at(entry.shard).ReadText(entry.offset, entry.size, key));
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  uint32_t length = 0;
  if (!stream.ReadVarint32(&length)) return Mismatch(key, entry);
  bytes.replace(0, stream.CurrentPosition(), reinterpret_cast<const char*>(&length), sizeof length);
  if (bytes.size() != uint64_t{length} + 8 || Checksum(bytes) != entry.checksum)
    return Mismatch(key, entry);
  return bytes.substr(8);
}

StatusOr<Records> Checkpoint::ReadOthers(const std::set<std::string>& keys) const {
  std::set<std::string> left_out = keys;
  for (const std::string& key : keys) {
    for (const Box& box : entries_.at(key).slices) left_out.insert(box.Key(key));
  }
  Records records;
  for (const auto& [key, entry] : entries_) {
    if (left_out.contains(key)) continue;
    Record& record = records[key] = {entry.description};
    if (!entry.slices.empty()) continue;
    const TensorSpec bytes{DType::kUint8, {static_cast<int64_t>(entry.size)}};
    UG_ASSIGN_OR_RETURN(record.bytes, ReadBytes(key, entry, bytes));
  }
  return records;
}

// The names of the shards hold their number. With a number other than the old one's, the new shards
// disturb nothing until the new index takes the place of the old.
Status WriteCheckpoint(const std::string& prefix, const Records& records) {
  pb::BundleHeader header;
  const int old_shards = ReadIndex(prefix, header).ok() ? header.num_shards() : 0;
  const int num_shards = old_shards == 1 ? 2 : 1;
  Table table;
  std::vector<std::string_view> pieces;
  {
    const std::lock_guard hold(kForkGate);
    header.Clear();
    header.set_num_shards(num_shards);
    header.mutable_version()->set_producer(kBundleVersion);
    table[""] = header.SerializeAsString();
    int64_t offset = 0;
    for (const auto& [key, record] : records) {
      pb::BundleEntry entry;
      entry.ParseFromString(record.description);
      if (record.bytes) {
        entry.set_shard_id(0);
        entry.set_offset(offset);
        entry.set_size(
            static_cast<int64_t>(pieces.emplace_back(files::BytesOf(*record.bytes)).size()));
        offset += entry.size();
      }
      table[key] = entry.SerializeAsString();
    }
  }
  for (int shard = 0; shard < num_shards; ++shard) {
    UG_RETURN_IF_ERROR(
        files::WriteAtomically(ShardPath(prefix, shard, num_shards), std::exchange(pieces, {})));
  }
  UG_RETURN_IF_ERROR(files::WriteAtomically(prefix + ".index", {FormatTable(table)}));
  std::error_code ignored;
  int removed = 0;
  while (removed < old_shards && fs::remove(ShardPath(prefix, removed, old_shards), ignored))
    ++removed;
  return OkStatus();
}

}  // namespace ug::saved_model
