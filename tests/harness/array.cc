#include "tests/harness/array.h"

#include <Eigen/Core>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "unigrad/status.h"
#include "unigrad/tensor.h"

namespace ug::harness {
namespace {

// Calls `visit` with a value of the type that holds an element of `dtype`, or a part of one.
template <typename Visitor>
auto Visit(UG_DataType dtype, Visitor visit) {
  if (dtype == UG_FLOAT32 || dtype == UG_COMPLEX64) return visit(float{});
  if (dtype == UG_FLOAT64 || dtype == UG_COMPLEX128) return visit(double{});
  if (dtype == UG_FLOAT16) return visit(Eigen::half{});
  if (dtype == UG_BFLOAT16) return visit(Eigen::bfloat16{});
  if (dtype == UG_INT8) return visit(int8_t{});
  if (dtype == UG_INT16) return visit(int16_t{});
  if (dtype == UG_INT32) return visit(int32_t{});
  if (dtype == UG_INT64) return visit(int64_t{});
  if (dtype == UG_UINT8 || dtype == UG_BOOL) return visit(uint8_t{});
  if (dtype == UG_UINT16) return visit(uint16_t{});
  if (dtype == UG_UINT32) return visit(uint32_t{});
  if (dtype == UG_UINT64) return visit(uint64_t{});
  throw std::invalid_argument(std::string("an array cannot hold ") + UG_DataTypeName(dtype));
}

int PartsOf(UG_DataType dtype) { return dtype == UG_COMPLEX64 || dtype == UG_COMPLEX128 ? 2 : 1; }

std::string Describe(const Array& array) {
  return array.present() ? UG_DataTypeName(array.dtype) + ToString(array.shape) : "NULL";
}

bool Agree(double actual, double expected, Tolerance tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <=
         tolerance.absolute + tolerance.relative * std::abs(expected);
}

}  // namespace

bool Array::is_float() const { return UG_DataTypeIsFloat(dtype) != 0 || PartsOf(dtype) == 2; }

int64_t CountOf(const Sizes& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

std::string ToString(const Sizes& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ",") + std::to_string(size);
  return '[' + text + ']';
}

Array Filled(UG_DataType dtype, const Sizes& shape, double value) {
  return {dtype, shape, std::vector<double>(CountOf(shape) * PartsOf(dtype), value)};
}

UG_Tensor* NewTensor(UG_Context* ctx, const Array& array, UG_Status* status) {
  if (!array.present()) return nullptr;
  return Visit(array.dtype, [&]<typename T>(T) {
    const std::vector<T> elements(array.values.begin(), array.values.end());
    return UG_NewTensor(ctx, array.dtype, array.shape.data(), array.shape.size(), elements.data(),
                        elements.size() * sizeof(T), status);
  });
}

Array ReadArray(const UG_Tensor* tensor, UG_Status* status) {
  if (tensor == nullptr) return {};
  const void* data = UG_TensorData(tensor, status);
  if (UG_GetCode(status) != UG_OK) return {};
  Array array{.dtype = UG_TensorType(tensor)};
  for (int i = 0; i < UG_TensorRank(tensor); ++i) array.shape.push_back(UG_TensorDim(tensor, i));
  Visit(array.dtype, [&]<typename T>(T) {
    const auto* elements = static_cast<const T*>(data);
    array.values.assign(elements, elements + CountOf(array.shape) * PartsOf(array.dtype));
  });
  return array;
}

std::string Difference(const Array& actual, const Array& expected, Tolerance tolerance) {
  if (actual.dtype != expected.dtype || actual.shape != expected.shape) {
    return "is " + Describe(actual) + ", expected " + Describe(expected);
  }
  if (actual.values.size() != expected.values.size()) {
    return "has " + std::to_string(actual.values.size()) + " elements, expected " +
           std::to_string(expected.values.size());
  }
  if (!expected.is_float()) tolerance = {};
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double wanted =
        expected.dtype == UG_FLOAT32 ? static_cast<float>(expected.values[i]) : expected.values[i];
    if (Agree(actual.values[i], wanted, tolerance)) continue;
    char text[128];
    std::snprintf(text, sizeof text, " has %.17g at element %zu, expected %.17g", actual.values[i],
                  i, wanted);
    return Describe(actual) + text;
  }
  return "";
}

}  // namespace ug::harness
