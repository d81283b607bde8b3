// The elements that files hold: how a format spells their dtype, and what they are loaded as.

#ifndef UNIGRAD_FORMATS_IO_ELEMENTS_H_
#define UNIGRAD_FORMATS_IO_ELEMENTS_H_

#include <bit>
#include <string>
#include <string_view>

#include "core/tensor/tensor.h"
#include "formats/io/input_file.h"

namespace ug::files {

static_assert(std::endian::native == std::endian::little, "files are written as memory holds them");

// A format's name for a dense dtype; empty if it has none.
using Spelling = std::string (*)(const DTypeInfo&);

// The dtype that is spelt `name`, or kInvalid.
DType FindDType(Spelling spell, std::string_view name);
// The error for a name that is no dtype's. `what` names the tensor.
Status RefuseDType(const InputFile& file, const std::string& what, Spelling spell,
                   std::string_view name);

// The same elements in memory of their own. `tensor` is on the host.
TensorRef CopyOf(const Tensor& tensor);
// Makes any byte but zero true, in a tensor that is being filled. Leaves other dtypes alone.
void NormaliseBools(Tensor& tensor);

// The same values in the dtype that the table's `loads_as` names. Null if one does not fit.
TensorRef Widened(TensorRef tensor);

// A tensor with a file's bytes, as a load gives it: any bool but zero is true, and with `widen` it
// is as from Widened. `what` goes in front of an error.
StatusOr<TensorRef> AsLoaded(TensorRef tensor, bool widen, const std::string& what);

inline std::string_view BytesOf(const Tensor& tensor) {
  return {tensor.data<char>(), tensor.bytes()};
}

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_ELEMENTS_H_
