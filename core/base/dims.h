// Short lists of sizes, axes or strides.

#ifndef UNIGRAD_CORE_BASE_DIMS_H_
#define UNIGRAD_CORE_BASE_DIMS_H_

#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

namespace ug {

using Dims = absl::InlinedVector<int64_t, 6>;
using DimSpan = absl::Span<const int64_t>;

// "[0,-1]".
std::string ToString(const Dims& values);

}  // namespace ug

#endif  // UNIGRAD_CORE_BASE_DIMS_H_
