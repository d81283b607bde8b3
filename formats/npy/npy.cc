#include "formats/npy/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "absl/strings/ascii.h"
#include "formats/io/atomic_write.h"
#include "formats/io/elements.h"

namespace ug::files {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionEnd = kMagic.size() + 2;
constexpr size_t kHeaderAlignment = 64;
constexpr uint32_t kLongestHeader = 1 << 20;

std::string Spell(const DTypeInfo& info) {
  switch (info.kind) {
    case DTypeClass::kBool:
      return "b1";
    case DTypeClass::kUnsigned:
      return Message("u", info.size);
    case DTypeClass::kSigned:
      return Message("i", info.size);
    case DTypeClass::kFloat:
      return Message("f", info.size);
    case DTypeClass::kComplex:
      return Message("c", info.size);
    case DTypeClass::kBrain:
    case DTypeClass::kList:
    case DTypeClass::kInvalid:
      break;
  }
  return "";
}

struct Description {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<Dims> shape;
};

// Reads {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } however Python would allow it
// to be spaced, quoted and ordered.
class HeaderParser {
 public:
  HeaderParser(const InputFile& file, size_t start, std::string_view text)
      : file_(file), end_(start + text.size()), rest_(text) {}

  StatusOr<Description> Parse() {
    if (!Take("{")) return Expected("'{'");
    while (!Take("}")) {
      UG_RETURN_IF_ERROR(ParseEntry());
      if (!Take(",") && !rest_.starts_with('}')) return Expected("',' or '}'");
    }
    SkipSpace();
    if (!rest_.empty()) return Expected("only spaces after the '}'");
    if (found_.descr && found_.fortran_order && found_.shape) return found_;
    return file_.Corrupt("the header lacks one of 'descr', 'fortran_order' and 'shape'");
  }

 private:
  Status ParseEntry() {
    UG_ASSIGN_OR_RETURN(const std::string_view key, ParseString());
    if (!Take(":")) return Expected("':'");
    if (key == "descr" && !found_.descr) {
      if (Take("[")) {
        return absl::UnimplementedError(
            Message(file_.path(), ": holds a structured array; save each field by itself"));
      }
      UG_ASSIGN_OR_RETURN(found_.descr, ParseString());
    } else if (key == "fortran_order" && !found_.fortran_order) {
      found_.fortran_order = Take("True");
      if (!*found_.fortran_order && !Take("False")) return Expected("True or False");
    } else if (key == "shape" && !found_.shape) {
      UG_ASSIGN_OR_RETURN(found_.shape, ParseSizes());
    } else {
      return file_.Corrupt("the header has the unknown or repeated key ", Quoted(key));
    }
    return OkStatus();
  }

  StatusOr<std::string_view> ParseString() {
    SkipSpace();
    const bool quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const size_t close = quoted ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (close == std::string_view::npos) return Expected("a string");
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return text;
  }

  StatusOr<Dims> ParseSizes() {
    if (!Take("(")) return Expected("a tuple");
    Dims sizes;
    while (!Take(")")) {
      if (sizes.size() == kMaxRank) return Expected(Message("at most ", kMaxRank, " sizes"));
      int64_t size = 0;
      const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (parsed.ec != std::errc() || size < 0) return Expected("a size");
      rest_.remove_prefix(parsed.ptr - rest_.data());
      sizes.push_back(size);
      Take("L");  // Python 2 marked its long integers.
      if (!Take(",") && !rest_.starts_with(')')) return Expected("',' or ')'");
    }
    return sizes;
  }

  void SkipSpace() {
    while (!rest_.empty() && absl::ascii_isspace(rest_[0])) rest_.remove_prefix(1);
  }

  bool Take(std::string_view token) {
    SkipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Status Expected(const std::string& what) const {
    return file_.Corrupt("byte ", end_ - rest_.size(), ", in the header: expected ", what);
  }

  const InputFile& file_;
  const size_t end_;
  std::string_view rest_;
  Description found_;
};

size_t LengthBytes(int major) { return major == 1 ? 2 : 4; }

// Sets `end` to where the elements start.
StatusOr<std::string> ReadHeader(const InputFile& file, size_t& end) {
  const StatusOr<std::string> magic = file.ReadText(0, kMagic.size(), "the magic string");
  if (!magic.ok() || *magic != kMagic) return file.WrongFormat("a whole .npy file");
  uint8_t major = 0;
  UG_RETURN_IF_ERROR(file.Read(kMagic.size(), 1, "the version", &major));
  if (major < 1 || major > 3) {
    return absl::UnimplementedError(Message(file.path(), ": has version ", int{major},
                                            " of the .npy format; 1 to 3 are known"));
  }
  uint32_t length = 0;
  const size_t length_bytes = LengthBytes(major);
  UG_RETURN_IF_ERROR(file.Read(kVersionEnd, length_bytes, "the header's length", &length));
  if (length > kLongestHeader) {
    return file.Corrupt("byte ", kVersionEnd, " claims a header of ", length, " bytes");
  }
  end = kVersionEnd + length_bytes + length;
  return file.ReadText(kVersionEnd + length_bytes, length, "the header");
}

class NpyFile final : public TensorFile {
 public:
  NpyFile(InputFile file, StoredArray array)
      : TensorFile(file.path()), file_(std::move(file)), array_(std::move(array)) {
    array_.file = &file_;
    Add("arr_0");
  }

 private:
  StatusOr<TensorRef> Read(size_t /*index*/, bool widen) const override {
    return array_.Read(widen);
  }
  StatusOr<std::optional<StoredArray>> Locate(size_t /*index*/) const override { return array_; }

  const InputFile file_;
  StoredArray array_;
};

}  // namespace

Status SaveNpy(const std::string& path, const Tensor& tensor) {
  const DTypeInfo& info = InfoOf(tensor.dtype());
  if (Spell(info).empty()) {
    return absl::UnimplementedError(Message(path, ": the .npy format has no ", info.dtype,
                                            "; cast it to ", info.loads_as,
                                            ", or save it as safetensors"));
  }
  std::string sizes;
  for (const int64_t size : tensor.dims()) absl::StrAppend(&sizes, sizes.empty() ? "" : ", ", size);
  std::string header = Message("{'descr': '", info.size == 1 ? "|" : "<", Spell(info),
                               "', 'fortran_order': False, 'shape': (", sizes,
                               tensor.rank() == 1 ? "," : "", "), }");
  // Version 1.0 has two bytes for the length, which is ample for kMaxRank sizes.
  while ((kVersionEnd + 2 + header.size() + 1) % kHeaderAlignment != 0) header += ' ';
  header += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(header.size()),
                                     static_cast<char>(header.size() >> 8)};
  return WriteAtomically(path, {kMagic, {version_and_length, 4}, header, BytesOf(tensor)});
}

uint64_t NpyHeaderBytes(std::string_view start) {
  if (start.size() < kVersionEnd) return kVersionEnd;
  const size_t length_end = kVersionEnd + LengthBytes(start[kMagic.size()]);
  if (start.size() < length_end) return length_end;
  uint32_t length = 0;
  std::memcpy(&length, start.data() + kVersionEnd, length_end - kVersionEnd);
  return length_end + (length > kLongestHeader ? 0 : length);
}

StatusOr<StoredArray> ParseNpy(const InputFile& file, uint64_t size) {
  size_t offset = 0;
  UG_ASSIGN_OR_RETURN(const std::string header, ReadHeader(file, offset));
  UG_ASSIGN_OR_RETURN(const Description array,
                      HeaderParser(file, offset - header.size(), header).Parse());

  const Shape shape = *array.shape;
  if (!shape.WithinLimits()) return file.Corrupt("the shape ", shape, " has too many elements");
  const std::string what = Message("the array of shape ", shape);
  const std::string_view descr = *array.descr;
  const DType dtype = FindDType(Spell, descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0));
  if (dtype == DType::kInvalid) return RefuseDType(file, what, Spell, descr);
  const uint64_t bytes = shape.size() * SizeOf(dtype);
  if (offset + bytes < size) {
    return file.Corrupt(what, " ends at byte ", offset + bytes, ", but the file has ", size,
                        " bytes");
  }
  if (offset + bytes > size) {
    return file.Corrupt("is cut off at byte ", size, ": ", what, " takes ", bytes,
                        " bytes from byte ", offset);
  }
  const std::endian order = descr.starts_with('>') ? std::endian::big : std::endian::little;
  const bool column_major = *array.fortran_order && shape.rank() > 1;
  return StoredArray{&file, offset, what, {dtype, shape}, order, column_major};
}

StatusOr<TensorRef> LoadNpy(const std::string& path, bool widen) {
  UG_ASSIGN_OR_RETURN(const InputFile file, InputFile::Open(path));
  UG_ASSIGN_OR_RETURN(const StoredArray array, ParseNpy(file, file.size()));
  return array.Read(widen);
}

StatusOr<std::unique_ptr<TensorFile>> OpenNpy(InputFile input) {
  UG_ASSIGN_OR_RETURN(StoredArray array, ParseNpy(input, input.size()));
  return std::make_unique<NpyFile>(std::move(input), std::move(array));
}

}  // namespace ug::files
