#include "formats/graphdef/format/constants.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "formats/graphdef/format/codec.h"
#include "formats/io/half_floats.h"

namespace ug::graphdef {
namespace {

static_assert(std::endian::native == std::endian::little, "constants are stored little-endian");

enum NarrowDType { kInt16 = 5, kInt8 = 6, kBfloat16 = 14, kUint16 = 17, kFloat16 = 19 };

template <typename Half>
float FromHalf(uint16_t bits) {
  return static_cast<float>(Half{bits});
}

template <typename Stored, typename T, typename Listed>
StatusOr<TensorRef> Read(
    const StoredTensor& stored, absl::Span<const Listed> listed,
    T (*widen)(Stored) = [](Stored x) -> T { return x; }) {
  const int64_t count = stored.shape.size();
  const int64_t bytes = count * static_cast<int64_t>(sizeof(Stored));
  if (!stored.content.empty() && stored.content.size() != bytes) {
    return InvalidArgument("a constant of shape ", stored.shape, " takes ", bytes,
                           " bytes, but holds ", stored.content.size());
  }
  if (listed.size() > count) {
    return InvalidArgument("a constant of shape ", stored.shape, " lists ", listed.size(),
                           " values");
  }
  const size_t in_all_lists = stored.floats.size() + stored.doubles.size() + stored.ints.size() +
                              stored.longs.size() + stored.bools.size() + stored.halves.size();
  if (stored.content.empty() && listed.empty() && in_all_lists > 0) {
    return InvalidArgument("a constant of ", TensorFlowName(stored.dtype),
                           " has its values in the field for another dtype");
  }
  const TensorRef tensor = Tensor::New(kDTypeOf<T>, stored.shape);
  T* const elements = tensor->mutable_data<T>();
  if (stored.content.empty()) {
    T* const rest = std::transform(listed.begin(), listed.end(), elements,
                                   [&](Listed x) { return widen(static_cast<Stored>(x)); });
    std::fill(rest, elements + count, listed.empty() ? T{} : rest[-1]);
  } else if constexpr (std::is_same_v<Stored, T>) {
    std::memcpy(elements, stored.content.data(), bytes);
  } else {
    for (int64_t i = 0; i < count; ++i) {
      Stored x;
      std::memcpy(&x, stored.content.data() + i * sizeof x, sizeof x);
      elements[i] = widen(x);
    }
  }
  return Tensor::AsLiteral(*tensor);
}

}  // namespace

StatusOr<TensorRef> ReadConstant(const StoredTensor& stored) {
  if (!stored.shape.known()) return InvalidArgument("a constant has the shape ", stored.shape);
  switch (stored.dtype) {
    case static_cast<int>(DType::kFloat32):
      return Read<float, float>(stored, stored.floats);
    case static_cast<int>(DType::kFloat64):
      return Read<double, double>(stored, stored.doubles);
    case static_cast<int>(DType::kInt32):
      return Read<int32_t, int32_t>(stored, stored.ints);
    case static_cast<int>(DType::kInt64):
      return Read<int64_t, int64_t>(stored, stored.longs);
    case static_cast<int>(DType::kUint8):
      return Read<uint8_t, uint8_t>(stored, stored.ints);
    case static_cast<int>(DType::kBool):
      return Read<uint8_t, bool>(stored, stored.bools);
    case kInt8:
      return Read<int8_t, int32_t>(stored, stored.ints);
    case kInt16:
      return Read<int16_t, int32_t>(stored, stored.ints);
    case kUint16:
      return Read<uint16_t, int32_t>(stored, stored.ints);
    case kFloat16:
      return Read(stored, stored.halves, FromHalf<files::Float16>);
    case kBfloat16:
      return Read(stored, stored.halves, FromHalf<files::BFloat16>);
    default:
      return TensorRef();
  }
}

size_t WidenedSize(int dtype) {
  for (const int narrow : {kInt8, kInt16, kUint16, kFloat16, kBfloat16}) {
    if (dtype == narrow) return sizeof(int32_t);
  }
  return kDense.contains(static_cast<DType>(dtype)) ? SizeOf(static_cast<DType>(dtype)) : 0;
}

}  // namespace ug::graphdef
