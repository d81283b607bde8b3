// A frozen GraphDef as a model.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_GRAPHDEF_FILE_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_GRAPHDEF_FILE_H_

#include <memory>
#include <string>

#include "formats/import/model_file.h"

namespace ug::graphdef {

// The inputs are the placeholders, and the outputs are what no node reads. `bytes` are those of the
// file at `path`.
StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string& path, std::string bytes,
                                                         Evaluator& evaluator);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_GRAPHDEF_FILE_H_
