#include "formats/safetensors/safetensors.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/strings/ascii.h"
#include "core/base/limits.h"
#include "formats/io/atomic_write.h"
#include "formats/io/elements.h"
#include "formats/safetensors/safetensors_header.h"

namespace ug::files {
namespace {

constexpr size_t kLengthBytes = sizeof(uint64_t);

std::string Spell(const DTypeInfo& info) {
  switch (info.kind) {
    case DTypeClass::kBool:
      return "BOOL";
    case DTypeClass::kUnsigned:
      return Message("U", 8 * info.size);
    case DTypeClass::kSigned:
      return Message("I", 8 * info.size);
    case DTypeClass::kFloat:
      return Message("F", 8 * info.size);
    case DTypeClass::kBrain:
      return Message("BF", 8 * info.size);
    case DTypeClass::kComplex:
      return info.dtype == DType::kComplex64 ? "C64" : "";
    case DTypeClass::kList:
    case DTypeClass::kInvalid:
      break;
  }
  return "";
}

std::string Describe(const StoredTensor& tensor) { return "tensor " + Quoted(tensor.name); }

StatusOr<std::string> ReadHeader(const InputFile& file) {
  uint64_t length = 0;
  char first = 0;
  if (!file.Read(kLengthBytes, 1, "the header", &first).ok() ||
      (first != '{' && !absl::ascii_isspace(first))) {
    return file.WrongFormat("a whole safetensors, .npy or .npz file");
  }
  UG_RETURN_IF_ERROR(file.Read(0, kLengthBytes, "the header's length", &length));
  if (length > kMaxHeaderBytes) {
    return file.Corrupt("byte 0 claims a header of ", length, " bytes; the limit is ",
                        kMaxHeaderBytes);
  }
  return file.ReadText(kLengthBytes, length, "the header");
}

class SafetensorsFile final : public TensorFile {
 public:
  SafetensorsFile(InputFile file, SafetensorsHeader header, uint64_t data_start)
      : TensorFile(file.path(), std::move(header.metadata)),
        file_(std::move(file)),
        tensors_(std::move(header.tensors)),
        data_start_(data_start) {
    for (const StoredTensor& tensor : tensors_) Add(tensor.name);
  }

  Status CheckLayout() const;

 private:
  StatusOr<TensorRef> Read(size_t index, bool widen) const override;
  StatusOr<std::optional<StoredArray>> Locate(size_t index) const override;
  Status CheckSize(const StoredTensor& tensor) const;

  const InputFile file_;
  const std::vector<StoredTensor> tensors_;
  const uint64_t data_start_;
};

}  // namespace

Status SaveSafetensors(const std::string& path, absl::Span<const std::string> names, Inputs tensors,
                       Metadata metadata) {
  // With the widest elements first and no gaps, each tensor is aligned for a reader that maps it.
  std::vector<size_t> order(tensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return SizeOf(tensors[a]->dtype()) > SizeOf(tensors[b]->dtype());
  });
  SafetensorsHeader header{std::vector<StoredTensor>(tensors.size()), std::move(metadata)};
  std::vector<std::string_view> pieces(2);
  uint64_t offset = 0;
  for (const size_t i : order) {
    const Tensor& tensor = *tensors[i];
    const std::string type = Spell(InfoOf(tensor.dtype()));
    if (type.empty()) {
      return absl::UnimplementedError(Message(path, ": tensor ", Quoted(names[i]), " is ",
                                              tensor.dtype(), ", which safetensors lacks"));
    }
    header.tensors[i] = {names[i], type, tensor.dims(), offset, offset + tensor.bytes()};
    offset += tensor.bytes();
    pieces.push_back(BytesOf(tensor));
  }

  StatusOr<std::string> json = FormatSafetensorsHeader(header);
  if (!json.ok()) return InvalidArgument(path, ": ", json.status().message());
  const uint64_t length = (json->size() + kLengthBytes - 1) / kLengthBytes * kLengthBytes;
  if (length > kMaxHeaderBytes) {
    return InvalidArgument(path, ": the names and metadata take ", length, " bytes; the limit is ",
                           kMaxHeaderBytes);
  }
  json->resize(length, ' ');
  pieces[0] = {reinterpret_cast<const char*>(&length), kLengthBytes};
  pieces[1] = *json;
  return WriteAtomically(path, pieces);
}

StatusOr<std::unique_ptr<TensorFile>> OpenSafetensors(InputFile input) {
  UG_ASSIGN_OR_RETURN(const std::string json, ReadHeader(input));
  StatusOr<SafetensorsHeader> header = ParseSafetensorsHeader(json);
  if (!header.ok()) return input.Corrupt("in the header, ", header.status().message());
  auto file = std::make_unique<SafetensorsFile>(std::move(input), *std::move(header),
                                                kLengthBytes + json.size());
  UG_RETURN_IF_ERROR(file->CheckLayout());
  return file;
}

Status SafetensorsFile::CheckSize(const StoredTensor& tensor) const {
  const Shape shape = tensor.dims;
  if (!shape.WithinLimits()) {
    return file_.Corrupt(Describe(tensor), " has too many elements: its shape is ", shape);
  }
  if (tensor.end < tensor.begin) return file_.Corrupt(Describe(tensor), " ends before it begins");
  // A type that cannot be loaded is refused only if it is asked for.
  const size_t size = SizeOf(FindDType(Spell, tensor.type));
  if (size != 0 && shape.size() * size != tensor.end - tensor.begin) {
    return file_.Corrupt(Describe(tensor), " is ", tensor.type, shape, " and takes ",
                         shape.size() * size, " bytes, but its data_offsets are [", tensor.begin,
                         ",", tensor.end, "]");
  }
  return file_.Has(data_start_ + tensor.begin, tensor.end - tensor.begin, Describe(tensor));
}

// The format has each byte after the header belong to exactly one tensor.
Status SafetensorsFile::CheckLayout() const {
  std::vector<const StoredTensor*> sorted;
  sorted.reserve(tensors_.size());
  for (const StoredTensor& tensor : tensors_) sorted.push_back(&tensor);
  std::sort(sorted.begin(), sorted.end(), [](const StoredTensor* a, const StoredTensor* b) {
    return std::tie(a->begin, a->end) < std::tie(b->begin, b->end);
  });
  uint64_t covered = 0;
  const auto gap = [&] {
    return file_.Corrupt("byte ", data_start_ + covered, " belongs to no tensor");
  };
  for (size_t i = 0; i < sorted.size(); ++i) {
    UG_RETURN_IF_ERROR(CheckSize(*sorted[i]));
    if (sorted[i]->begin > covered) return gap();
    if (sorted[i]->begin < covered) {
      return file_.Corrupt(Describe(*sorted[i]), " overlaps ", Describe(*sorted[i - 1]));
    }
    covered = sorted[i]->end;
  }
  return data_start_ + covered == file_.size() ? OkStatus() : gap();
}

StatusOr<std::optional<StoredArray>> SafetensorsFile::Locate(size_t index) const {
  const StoredTensor& tensor = tensors_[index];
  const DType dtype = FindDType(Spell, tensor.type);
  if (dtype == DType::kInvalid) return RefuseDType(file_, Describe(tensor), Spell, tensor.type);
  return StoredArray{&file_, data_start_ + tensor.begin, Describe(tensor), {dtype, tensor.dims}};
}

StatusOr<TensorRef> SafetensorsFile::Read(size_t index, bool widen) const {
  UG_ASSIGN_OR_RETURN(const std::optional<StoredArray> array, Locate(index));
  return array->Read(widen);
}

}  // namespace ug::files
