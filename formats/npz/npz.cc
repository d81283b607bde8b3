#include "formats/npz/npz.h"

#include <algorithm>

#include "formats/npy/npy.h"
#include "formats/npz/archive.h"

namespace ug::files {
namespace {

constexpr std::string_view kArraySuffix = ".npy";

class NpzFile final : public TensorFile {
 public:
  explicit NpzFile(InputFile file) : TensorFile(file.path()), file_(std::move(file)) {}

  Status ListArrays() {
    UG_ASSIGN_OR_RETURN(const std::vector<ZipMember> members, archive_.List());
    for (const ZipMember& member : members) {
      if (!member.name.ends_with(kArraySuffix)) continue;
      if (!Add(member.name.substr(0, member.name.size() - kArraySuffix.size())))
        return file_.Corrupt("has two arrays called ", Quoted(member.name));
      arrays_.push_back(member);
    }
    if (members.empty() || !arrays_.empty()) return OkStatus();
    return InvalidArgument(file_.path(), ": is not a .npz file: it is a zip archive that holds ",
                           Quoted(members[0].name),
                           " and no arrays, such as a PyTorch or Keras checkpoint");
  }

 private:
  // Leaves `zip` at the elements. The array's offset counts from the start of the member.
  StatusOr<StoredArray> ReadHeader(ZipReader& zip, size_t index) const {
    const ZipMember& member = arrays_[index];
    UG_RETURN_IF_ERROR(zip.Open());
    std::string header;
    while (const uint64_t more = std::min(NpyHeaderBytes(header), member.size) - header.size()) {
      header.resize(header.size() + more);
      UG_RETURN_IF_ERROR(zip.Read(more, &header[header.size() - more]));
    }
    const std::string place = Message(file_.path(), ", in ", Quoted(member.name));
    UG_ASSIGN_OR_RETURN(StoredArray array,
                        ParseNpy(InputFile::InMemory(place, std::move(header)), member.size));
    array.file = &file_;
    array.what = Quoted(member.name);
    return array;
  }

  StatusOr<TensorSpec> SpecAt(size_t index) const override {
    ZipReader zip(archive_, arrays_[index]);
    UG_ASSIGN_OR_RETURN(const StoredArray array, ReadHeader(zip, index));
    return array.spec;
  }

  StatusOr<TensorRef> Read(size_t index, bool widen) const override {
    ZipReader zip(archive_, arrays_[index]);
    UG_ASSIGN_OR_RETURN(const StoredArray array, ReadHeader(zip, index));
    TensorRef raw = Tensor::New(array.spec.dtype, array.spec.shape);
    UG_RETURN_IF_ERROR(zip.Read(array.bytes(), raw->mutable_data()));
    return array.Decode(std::move(raw), widen);
  }

  StatusOr<std::optional<StoredArray>> Locate(size_t index) const override {
    if (arrays_[index].compressed()) return std::nullopt;
    ZipReader zip(archive_, arrays_[index]);
    UG_ASSIGN_OR_RETURN(StoredArray array, ReadHeader(zip, index));
    UG_ASSIGN_OR_RETURN(const uint64_t end, zip.SkipToEnd());
    array.offset = end - array.bytes();
    return array;
  }

  const InputFile file_;
  mutable ZipArchive archive_{file_};
  std::vector<ZipMember> arrays_;
};

}  // namespace

StatusOr<std::unique_ptr<TensorFile>> OpenNpz(InputFile input) {
  auto file = std::make_unique<NpzFile>(std::move(input));
  UG_RETURN_IF_ERROR(file->ListArrays());
  return file;
}

}  // namespace ug::files
