#include "formats/io/file_format.h"

#include <algorithm>

namespace ug::files {
namespace {

using enum FileFormat;

struct Mark {
  FileFormat format;
  std::string_view bytes;
  const char* description = nullptr;  // On the first mark of a format.
  size_t offset = 0;
};

// The first that fits wins. A safetensors file starts with a length, which may look like any other.
constexpr Mark kMarks[] = {
    {kSafetensors, {"\0\0\0\0{", 5}, "a safetensors file", 4},
    {kNpy, "\x93NUMPY", "a .npy file"},
    {kSavedModel, "\x08\x01\x12", "a SavedModel"},
    {kSavedModel, "saved_model_schema_version"},
    {kSavedModel, "meta_graphs"},
    {kMetaGraph, "meta_info_def", "the MetaGraph of a checkpoint"},
    {kCheckpoint, "model_checkpoint_path", "part of a checkpoint"},
    {kOnnx, "ir_version", "an ONNX model"},
    {kTensorFlowLite, {"\0\0TFL3", 6}, "a TensorFlow Lite model", 2},
    {kHdf5, "\x89HDF", "an HDF5 file"},
    {kZip, "PK\x03\x04", "a zip archive, such as a .npz file or a PyTorch or Keras checkpoint"},
    {kZip, "PK\x05\x06"},
    {kGzip, "\x1f\x8b\x08", "compressed with gzip"},
    {kLfsPointer, "version https://git-lfs",
     "a Git LFS pointer to a file that has not been fetched"},
    {kUtf16, "\xff\xfe", "text in UTF-16"},
};

}  // namespace

// A binary GraphDef has a control character, the tag of an op, right after its first node's name.
bool IsText(std::string_view bytes) {
  return std::ranges::none_of(bytes.substr(0, 4096),
                              [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); });
}

FileFormat FormatOf(std::string_view bytes) {
  const bool text = IsText(bytes);
  if (text) bytes.remove_prefix(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  for (const Mark& mark : kMarks) {
    if (bytes.substr(std::min(mark.offset, bytes.size())).starts_with(mark.bytes)) {
      return mark.format;
    }
  }
  // A small version number in field 1, and then a string or a message.
  if (bytes.size() > 2 && bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] < 32 &&
      (bytes[2] & 7) == 2) {
    return kOnnx;
  }
  // The index of a checkpoint is a LevelDB table.
  if (bytes.ends_with("\x57\xfb\x80\x8b\x24\x75\x47\xdb")) return kCheckpoint;
  return text ? kText : kBinary;
}

const char* Describe(FileFormat format) {
  const Mark* const mark = std::ranges::find(kMarks, format, &Mark::format);
  return mark != std::end(kMarks) ? mark->description : nullptr;
}

}  // namespace ug::files
