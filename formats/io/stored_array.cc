#include "formats/io/stored_array.h"

#include <algorithm>

#include "backends/cpu/routines/copy.h"
#include "formats/io/elements.h"

namespace ug::files {
namespace {

TensorRef FromColumnMajor(const Tensor& stored) {
  Dims strides = StridesOf(Dims(stored.dims().rbegin(), stored.dims().rend()));
  std::reverse(strides.begin(), strides.end());
  TensorRef tensor = Tensor::New(stored.dtype(), stored.shape());
  ThreadPool this_thread(1);
  cpu::StridedCopy(this_thread, SizeOf(stored.dtype()), stored.dims(), tensor->mutable_data(),
                   StridesOf(stored.dims()), stored.data(), strides);
  return tensor;
}

}  // namespace

StatusOr<TensorRef> StoredArray::Read(bool widen) const {
  UG_RETURN_IF_ERROR(file->Has(offset, bytes(), what));
  TensorRef raw = Tensor::New(spec.dtype, spec.shape);
  UG_RETURN_IF_ERROR(file->Read(offset, bytes(), what, raw->mutable_data()));
  return Decode(std::move(raw), widen);
}

StatusOr<TensorRef> StoredArray::Decode(TensorRef raw, bool widen) const {
  const size_t size = SizeOf(PartOf(spec.dtype));
  std::byte* const data = raw->mutable_data();
  for (size_t i = 0; order != std::endian::native && i < raw->bytes(); i += size) {
    std::reverse(data + i, data + i + size);
  }
  UG_ASSIGN_OR_RETURN(TensorRef tensor,
                      AsLoaded(std::move(raw), widen, Message(file->path(), ": ", what)));
  return column_major && tensor->size() > 1 ? FromColumnMajor(*tensor) : tensor;
}

StatusOr<TensorRef> StoredArray::ReadRows(DimSpan rows, TensorRef raw, bool widen) const {
  // A row is one piece, or in column-major order has an element in each column.
  const uint64_t row_bytes = rows.empty() ? 0 : raw->bytes() / rows.size();
  const uint64_t piece = column_major ? SizeOf(spec.dtype) : row_bytes;
  std::byte* next = raw->mutable_data();
  for (uint64_t done = 0; done < row_bytes; done += piece) {
    for (const int64_t row : rows) {
      const uint64_t start = offset + done * spec.shape.dims()[0] + row * piece;
      UG_RETURN_IF_ERROR(file->Read(start, piece, what, next));
      next += piece;
    }
  }
  return Decode(std::move(raw), widen);
}

}  // namespace ug::files
