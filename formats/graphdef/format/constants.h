// The elements of a constant, in each of the ways that TensorFlow stores them.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CONSTANTS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CONSTANTS_H_

#include <string_view>

#include "core/base/status.h"
#include "core/tensor/tensor.h"

namespace ug::graphdef {

// Either `content` has the bytes of all elements, or the list for the dtype has the leading ones.
// The last of those repeats, and with none all are zero.
struct StoredTensor {
  int dtype = 0;
  Shape shape;
  std::string_view content;
  absl::Span<const float> floats;
  absl::Span<const double> doubles;
  absl::Span<const int32_t> ints;
  absl::Span<const int64_t> longs;
  absl::Span<const bool> bools;
  absl::Span<const int32_t> halves;  // The bits of 16-bit floats.
};

// A literal. Narrow dtypes are widened to float32 or int32, and others that we lack give null.
StatusOr<TensorRef> ReadConstant(const StoredTensor& stored);

// The bytes of one element as ReadConstant gives it; 0 for a dtype that we lack.
size_t WidenedSize(int dtype);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CONSTANTS_H_
