// Recognises the model files that get mistaken for a frozen graph.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_OTHER_FORMATS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_OTHER_FORMATS_H_

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace ug::graphdef {

// Each fails for such a file, saying what it is and how to get a frozen graph from it.
Status RefuseOtherContent(std::string_view bytes);
Status RefuseOtherPath(const std::string& path);

// The same for the graph of a checkpoint, which only parsing tells from a GraphDef.
Status RefuseMetaGraph();

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_OTHER_FORMATS_H_
