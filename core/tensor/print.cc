#include "core/tensor/print.h"

#include <charconv>
#include <cmath>

namespace ug {
namespace {

constexpr int64_t kMostInFull = 1000;
constexpr int64_t kShownAtEachEnd = 3;
// Even the ends of each axis are too many at a high rank.
constexpr size_t kLongestText = 1 << 16;

// The number with the fewest digits that rounds to `value` in a narrow float.
double Shortest(DType dtype, double value) {
  for (int precision = 1; std::isfinite(value); ++precision) {
    char digits[32];
    double near = 0;
    const auto written =
        std::to_chars(digits, std::end(digits), value, std::chars_format::general, precision);
    std::from_chars(digits, written.ptr, near);
    if (RoundTo(dtype, near) == value) return near;
  }
  return value;
}

template <typename T>
T Printable(T element) {
  return element;
}

template <DType kDType>
double Printable(NarrowFloat<kDType> element) {
  return Shortest(kDType, element);
}

// Number `i` in the tensor's memory, where a complex element counts as two.
void AppendReal(const Tensor& tensor, int64_t i, std::string& text) {
  VisitDType(PartOf(tensor.dtype()), [&]<typename T>(T) {
    const auto value = Printable(tensor.data<T>()[i]);
    if constexpr (std::is_same_v<T, bool>) {
      text += value ? "true" : "false";
    } else {
      char digits[32];
      const std::string_view number(digits, std::to_chars(digits, std::end(digits), value).ptr);
      text += number == "-nan" ? "nan" : number;
    }
  });
}

void AppendElement(const Tensor& tensor, int64_t i, std::string& text) {
  if (!IsComplex(tensor.dtype())) return AppendReal(tensor, i, text);
  AppendReal(tensor, 2 * i, text);
  std::string imaginary;
  AppendReal(tensor, 2 * i + 1, imaginary);
  text += (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
}

void AppendAxis(const Tensor& tensor, int axis, int64_t outer, bool one_line, std::string& text) {
  if (axis == tensor.rank()) return AppendElement(tensor, outer, text);
  const int64_t size = tensor.shape()[axis];
  const bool elide = tensor.size() > kMostInFull && size > 2 * kShownAtEachEnd;
  const std::string separator =
      one_line || axis + 1 == tensor.rank() ? ", " : ",\n" + std::string(axis + 1, ' ');
  text += '[';
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0) text += separator;
    if (text.size() > kLongestText) {
      text += "...";
      break;
    }
    if (elide && i == kShownAtEachEnd) {
      text += "..." + separator;
      i = size - kShownAtEachEnd;
    }
    AppendAxis(tensor, axis + 1, outer * size + i, one_line, text);
  }
  text += ']';
}

}  // namespace

std::string FormatElements(const Tensor& tensor, bool one_line) {
  if (tensor.size() == 0 || tensor.dtype() == DType::kVariant) return "[]";
  std::string text;
  AppendAxis(tensor, 0, 0, one_line, text);
  return text;
}

std::string ToString(const Tensor& tensor) {
  std::string spec = ToString(tensor.spec());
  if (tensor.trace() != nullptr) return spec + " traced in '" + tensor.trace()->name + "'";
  if (tensor.dtype() == DType::kVariant) return spec;
  return spec + (tensor.rank() > 1 ? "\n" : " ") + FormatElements(tensor, false);
}

}  // namespace ug
