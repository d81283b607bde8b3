// NumPy's format for many arrays: a zip archive with a member NAME.npy for each.

#ifndef UNIGRAD_FORMATS_NPZ_NPZ_H_
#define UNIGRAD_FORMATS_NPZ_NPZ_H_

#include <memory>

#include "formats/io/input_file.h"
#include "formats/io/tensor_file.h"

namespace ug::files {

// Reads the archive's directory. An array is checked when it is read.
StatusOr<std::unique_ptr<TensorFile>> OpenNpz(InputFile input);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_NPZ_NPZ_H_
