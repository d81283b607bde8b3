#include "core/tensor/dtype.h"

namespace ug {

const char* NameOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return "float32";
    case DType::kFloat64:
      return "float64";
    case DType::kInt32:
      return "int32";
    case DType::kUint8:
      return "uint8";
    case DType::kInt64:
      return "int64";
    case DType::kBool:
      return "bool";
    case DType::kVariant:
      return "variant";
    default:
      return "invalid";
  }
}

}  // namespace ug
