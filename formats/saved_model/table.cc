// A table is its blocks, and a footer that says where the index block is. That one's values say
// where the others are. A block is its entries, the offsets of those that share no prefix with the
// one before, and the count of those. After it come a byte for its compression, and a checksum.

#include "formats/saved_model/table.h"

#include <google/protobuf/io/coded_stream.h>
#include <snappy.h>

#include <cstring>

#include "core/base/limits.h"
#include "formats/saved_model/checksum.h"

namespace ug::saved_model {
namespace {

using google::protobuf::io::CodedInputStream;

constexpr std::string_view kTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
constexpr size_t kFooterBytes = 48;
constexpr size_t kTrailerBytes = 5;
enum Compression : char { kUncompressed, kSnappy };

uint32_t LastWord(std::string_view bytes) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[bytes.size() - sizeof word], sizeof word);
  return word;
}

CodedInputStream StreamOf(std::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

class TableReader {
 public:
  explicit TableReader(const files::InputFile& file) : file_(file) {}

  // Adds the entries of the block whose offset and size are next in `handle`.
  Status ReadBlock(CodedInputStream& handle, Table& entries) {
    uint64_t offset = 0, size = 0;
    if (!handle.ReadVarint64(&offset) || !handle.ReadVarint64(&size))
      return file_.Corrupt("the place of a block is corrupt");
    UG_RETURN_IF_ERROR(file_.Has(offset, size, "a block"));
    UG_ASSIGN_OR_RETURN(const std::string block, Unpack(offset, size));
    const uint64_t trailing = block.size() < 4 ? UINT64_MAX : 4 * (uint64_t{LastWord(block)} + 1);
    if (trailing > block.size()) return Corrupt(offset, "is corrupt");
    const std::string_view body(block.data(), block.size() - trailing);
    CodedInputStream stream = StreamOf(body);
    for (std::string key; stream.CurrentPosition() < body.size();) {
      int shared = 0, own = 0, length = 0;
      std::string suffix, value;
      if (!stream.ReadVarintSizeAsInt(&shared) || !stream.ReadVarintSizeAsInt(&own) ||
          !stream.ReadVarintSizeAsInt(&length) || shared > key.size() || own > body.size() ||
          length > body.size() || !stream.ReadString(&suffix, own) ||
          !stream.ReadString(&value, length)) {
        return Corrupt(offset, "is corrupt");
      }
      UG_RETURN_IF_ERROR(Spend(shared));
      key.replace(shared, key.size(), suffix);
      if (!entries.try_emplace(key, std::move(value)).second)
        return Corrupt(offset, "repeats the key " + files::Quoted(key));
    }
    return OkStatus();
  }

 private:
  Status Corrupt(uint64_t offset, const std::string& fault) const {
    return file_.Corrupt("the block at byte ", offset, " ", fault);
  }

  Status Spend(uint64_t bytes) {
    spent_ += bytes;
    if (spent_ <= kMaxHeaderBytes) return OkStatus();
    return file_.Corrupt("unpacks to more than ", kMaxHeaderBytes, " bytes, which is the limit");
  }

  StatusOr<std::string> Unpack(uint64_t offset, uint64_t size) {
    UG_RETURN_IF_ERROR(Spend(size + kTrailerBytes));
    UG_ASSIGN_OR_RETURN(std::string block, file_.ReadText(offset, size + kTrailerBytes, "a block"));
    if (Checksum({block.data(), size + 1}) != LastWord(block))
      return Corrupt(offset, "does not match its checksum");
    const char compression = block[size];
    block.resize(size);
    if (compression == kUncompressed) return block;
    size_t length = 0;
    if (compression != kSnappy || !snappy::GetUncompressedLength(block.data(), size, &length))
      return Corrupt(offset, "has an unknown compression");
    UG_RETURN_IF_ERROR(Spend(length));
    std::string unpacked;
    if (!snappy::Uncompress(block.data(), size, &unpacked)) return Corrupt(offset, "is corrupt");
    return unpacked;
  }

  const files::InputFile& file_;
  uint64_t spent_ = 0;
};

void AppendVarint(uint64_t number, std::string& bytes) {
  uint8_t buffer[10];
  bytes.append(buffer,
               google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(number, buffer));
}

void AppendWord(uint32_t word, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

// Returns the block's offset and size. No entry shares a prefix.
std::string AppendBlock(const Table& entries, std::string& file) {
  std::string block, offsets, handle;
  for (const auto& [key, value] : entries) {
    AppendWord(block.size(), offsets);
    for (const size_t length : {size_t{0}, key.size(), value.size()}) AppendVarint(length, block);
    block += key + value;
  }
  if (offsets.empty()) AppendWord(0, offsets);
  AppendWord(offsets.size() / 4, block += offsets);
  AppendVarint(file.size(), handle);
  AppendVarint(block.size(), handle);
  block.push_back(kUncompressed);
  AppendWord(Checksum(block), block);
  file += block;
  return handle;
}

}  // namespace

StatusOr<Table> ReadTable(const files::InputFile& file) {
  const uint64_t start = file.size() - std::min<uint64_t>(file.size(), kFooterBytes);
  UG_ASSIGN_OR_RETURN(const std::string footer, file.ReadText(start, kFooterBytes, "the footer"));
  if (!footer.ends_with(kTableMagic)) {
    return file.Corrupt("is cut off at byte ", file.size(),
                        ", or is not the index of a checkpoint: it does not end as one does");
  }
  CodedInputStream handles = StreamOf(footer);
  TableReader reader(file);
  Table filters, blocks, entries;
  UG_RETURN_IF_ERROR(reader.ReadBlock(handles, filters));
  UG_RETURN_IF_ERROR(reader.ReadBlock(handles, blocks));
  for (const auto& block : blocks) {
    CodedInputStream handle = StreamOf(block.second);
    UG_RETURN_IF_ERROR(reader.ReadBlock(handle, entries));
  }
  return entries;
}

std::string FormatTable(const Table& table) {
  std::string file;
  const Table blocks = {{table.rbegin()->first, AppendBlock(table, file)}};
  std::string footer = AppendBlock({}, file);
  footer += AppendBlock(blocks, file);
  footer.resize(kFooterBytes - kTableMagic.size());
  return file.append(footer).append(kTableMagic);
}

}  // namespace ug::saved_model
