// The bytes of an ONNX file as a message, or an error that says where they go wrong.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_PARSE_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_PARSE_H_

#include <string_view>

#include "formats/onnx/format/tensors.h"

namespace ug::onnx::reader {

Status Parse(std::string_view bytes, pb::Model& model);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_PARSE_H_
