// The elements of a constant, in each of the ways that TensorFlow stores them.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CONSTANTS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CONSTANTS_H_

#include <string_view>

#include "core/base/status.h"
#include "formats/graphdef/format/definition.h"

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
  absl::Span<const uint32_t> unsigned_ints;
  absl::Span<const uint64_t> unsigned_longs;
  absl::Span<const float> float_pairs;  // The parts of complex numbers.
  absl::Span<const double> double_pairs;
};

// A literal, or null for a dtype that we lack.
StatusOr<TensorRef> ReadConstant(const StoredTensor& stored);

// Whether the op takes any dtype in the place of the one that its attributes name, and hands it on.
bool PassesOn(std::string_view op);

// Widens the graph's own constants of 16-bit floats and narrow integers as a load does, unless an
// op other than Cast needs them as they are.
void WidenConstants(GraphDef& graph);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_CONSTANTS_H_
