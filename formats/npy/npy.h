// NumPy's format for one array: a magic string, a Python dictionary that describes the array, and
// its elements.

#ifndef UNIGRAD_FORMATS_NPY_NPY_H_
#define UNIGRAD_FORMATS_NPY_NPY_H_

#include <memory>
#include <string>

#include "core/base/status.h"
#include "formats/io/tensor_file.h"

namespace ug::files {

// The tensor must have its elements in memory.
Status SaveNpy(const std::string& path, const Tensor& tensor);

// See AsLoaded for `widen`.
StatusOr<TensorRef> LoadNpy(const std::string& path, bool widen);

// As a file of one tensor, with the name that numpy.savez would give it.
StatusOr<std::unique_ptr<TensorFile>> OpenNpy(InputFile input);

// How many bytes come before the elements, as far as the first ones, `start`, can tell. It is
// start.size() once those are enough to parse or to refuse.
uint64_t NpyHeaderBytes(std::string_view start);
// The array in a file of `size` bytes, of which `file` has at least the header.
StatusOr<StoredArray> ParseNpy(const InputFile& file, uint64_t size);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_NPY_NPY_H_
