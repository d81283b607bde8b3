// NumPy's format for one array: a magic string, a Python dictionary that describes the array, and
// its elements.

#ifndef UNIGRAD_FORMATS_NPY_NPY_H_
#define UNIGRAD_FORMATS_NPY_NPY_H_

#include <string>

#include "core/base/status.h"
#include "core/tensor/tensor.h"

namespace ug::files {

// The tensor must have its elements in memory.
Status SaveNpy(const std::string& path, const Tensor& tensor);

// See ReadElements for `widen`.
StatusOr<TensorRef> LoadNpy(const std::string& path, bool widen);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_NPY_NPY_H_
