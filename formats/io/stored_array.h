// A tensor whose elements lie in a file uncompressed, so that any of them can be read alone.

#ifndef UNIGRAD_FORMATS_IO_STORED_ARRAY_H_
#define UNIGRAD_FORMATS_IO_STORED_ARRAY_H_

#include <bit>
#include <string>

#include "core/tensor/tensor.h"
#include "formats/io/input_file.h"

namespace ug::files {

// See AsLoaded for `widen`.
struct StoredArray {
  const InputFile* file = nullptr;
  uint64_t offset = 0;
  std::string what;  // Names the tensor in a message.
  TensorSpec spec;
  std::endian order = std::endian::little;
  bool column_major = false;

  uint64_t bytes() const { return spec.shape.size() * SizeOf(spec.dtype); }

  StatusOr<TensorRef> Read(bool widen) const;
  // The tensor, from `raw`, which is new and holds the bytes as they are stored.
  StatusOr<TensorRef> Decode(TensorRef raw, bool widen) const;
  // Fills `raw` with the bytes of the rows, which are in range, and decodes that.
  StatusOr<TensorRef> ReadRows(DimSpan rows, TensorRef raw, bool widen) const;
};

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_STORED_ARRAY_H_
