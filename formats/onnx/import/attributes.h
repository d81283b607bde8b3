// The attributes and declared types of an ONNX file as plain data.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_ATTRIBUTES_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_ATTRIBUTES_H_

#include <map>
#include <string_view>

#include "formats/import/node_def.h"
#include "formats/onnx/import/contents.h"

namespace ug::onnx::reader {

using AttributeMap = std::map<std::string_view, const pb::Attribute*>;

// One that refers to an attribute of the function around it is looked up in `arguments`, and is
// left out if it is not there.
AttributeMap AttributesOf(const pb::Node& node, const AttributeMap* arguments);

// Floats, one or a list, are in `tensor`, and so is a sparse tensor. A graph is of no kind.
StatusOr<importer::AttrValue> ValueOf(const pb::Attribute& attribute, const Contents& contents);

// A sequence is a list. UNIMPLEMENTED for any other type that is no tensor's, such as a map.
StatusOr<TensorSpec> DeclaredSpec(const pb::Type& type);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_ATTRIBUTES_H_
