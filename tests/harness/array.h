// A tensor's contents on the host, for programs that check the library through its public header.

#ifndef UNIGRAD_TESTS_HARNESS_ARRAY_H_
#define UNIGRAD_TESTS_HARNESS_ARRAY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "unigrad/types.h"

namespace ug::harness {

using Sizes = std::vector<int64_t>;

inline constexpr UG_DataType kDenseDTypes[] = {
    UG_FLOAT32, UG_FLOAT64, UG_FLOAT16, UG_BFLOAT16, UG_INT8,   UG_INT16, UG_INT32,
    UG_INT64,   UG_UINT8,   UG_UINT16,  UG_UINT32,   UG_UINT64, UG_BOOL};

// Elements of every dtype are doubles here, so an int64 is exact up to 2^53.
struct Array {
  UG_DataType dtype = 0;  // 0 stands for a NULL tensor, such as an absent gradient.
  Sizes shape;
  std::vector<double> values;  // Row-major. A complex element is two.

  bool present() const { return dtype != 0; }
  bool is_float() const;
};
using Arrays = std::vector<Array>;

int64_t CountOf(const Sizes& shape);
// "[2,3]".
std::string ToString(const Sizes& shape);

Array Filled(UG_DataType dtype, const Sizes& shape, double value);

UG_Tensor* NewTensor(UG_Context* ctx, const Array& array, UG_Status* status);
Array ReadArray(const UG_Tensor* tensor, UG_Status* status);

// A float passes within `absolute + relative * |expected|`. Other dtypes, NaN and infinities must
// match exactly.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

// Empty if dtypes, shapes and elements agree; otherwise the first difference, in words.
std::string Difference(const Array& actual, const Array& expected, Tolerance tolerance);

}  // namespace ug::harness

#endif  // UNIGRAD_TESTS_HARNESS_ARRAY_H_
