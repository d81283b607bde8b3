// Between protobuf's messages and the plain data of a GraphDef.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_MESSAGES_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_MESSAGES_H_

#include <unigrad_graphdef.pb.h>

#include "core/base/status.h"
#include "formats/graphdef/format/definition.h"

namespace ug::graphdef {

namespace pb = ::unigrad::graphdef;
namespace protobuf = ::google::protobuf;

StatusOr<GraphDef> ReadGraph(const pb::GraphDef& message);
StatusOr<Shape> ReadShape(const pb::TensorShape& from);
// DT_FLOAT for DT_FLOAT_REF too.
int WithoutReference(int dtype);
Status CheckNodeCount(int64_t count);

void WriteGraph(const GraphDef& graph, pb::GraphDef& message);
void WriteShape(const Shape& from, pb::TensorShape& to);
void WriteTensor(const Tensor& from, pb::Tensor& to);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_MESSAGES_H_
