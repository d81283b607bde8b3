// Tells a file's format from its content. Its name plays no part.

#ifndef UNIGRAD_FORMATS_IO_FILE_FORMAT_H_
#define UNIGRAD_FORMATS_IO_FILE_FORMAT_H_

#include <string_view>

namespace ug::files {

enum class FileFormat {
  // With no mark of any format below. A GraphDef has none.
  kBinary,
  kText,

  kNpy,
  kSafetensors,
  kSavedModel,
  kMetaGraph,
  kCheckpoint,
  kOnnx,
  kTensorFlowLite,
  kHdf5,
  kZip,
  kGzip,
  kLfsPointer,
  kUtf16,
};

// `bytes` are the file, or its start. A mark can occur by chance, so a reader refuses a file only
// once it has failed to read it.
FileFormat FormatOf(std::string_view bytes);

// Whether the start has no control characters but those of white space.
bool IsText(std::string_view bytes);

// What completes "this is": "an HDF5 file". Null for kBinary and kText.
const char* Describe(FileFormat format);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_FILE_FORMAT_H_
