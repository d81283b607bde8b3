#include "core/tensor/dtype.h"

#include <stdexcept>
#include <string>

namespace ug {

double RoundTo(DType dtype, double value) {
  return VisitDType<kFloats>(
      dtype, [&]<typename T>(T /*type*/) -> double { return static_cast<T>(value); });
}

void ThrowUnhandled(DType dtype) {
  throw std::logic_error(std::string("a routine was given ") + NameOf(dtype) + ", which it lacks");
}

}  // namespace ug
