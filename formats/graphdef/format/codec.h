// Between the bytes of a GraphDef, binary or text, and its definition.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CODEC_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CODEC_H_

#include <map>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "formats/graphdef/format/definition.h"

namespace ug::graphdef {

enum class Encoding { kBinary, kText };

// Fails for more bytes than protobuf can read.
Status CheckFileSize(uint64_t bytes);

// Tells the encodings apart by content. An error names the place, or what the file is instead.
StatusOr<GraphDef> Decode(std::string_view bytes);

StatusOr<std::string> Encode(const GraphDef& graph, Encoding encoding);

// The file `bytes`, in which the Const at each position among the graph's nodes has a new value.
// All else stays as it is, the fields that Decode passes over too.
StatusOr<std::string> ReplaceConstants(std::string_view bytes,
                                       const std::map<int, const Tensor*>& values);

// "DT_STRING".
std::string TensorFlowName(int64_t dtype);
// The error for one that we lack.
Status RefuseDType(int64_t dtype);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CODEC_H_
