// The errors for what gets mistaken for a frozen graph, which say what to do with it.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_OTHER_FORMATS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_OTHER_FORMATS_H_

#include "core/base/status.h"
#include "formats/io/file_format.h"

namespace ug::graphdef {

// For a format that has a description.
Status RefuseOther(files::FileFormat format);
Status RefuseFolder();

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_OTHER_FORMATS_H_
