// References for ops that move elements, written one position at a time.

#ifndef UNIGRAD_TESTS_CORE_OPS_POSITIONS_H_
#define UNIGRAD_TESTS_CORE_OPS_POSITIONS_H_

#include "tests/core/ops/rows.h"

namespace ug::test {

// The element at a position, or `outside` if there is none.
inline double At(const Array& array, const Sizes& position, double outside = 0) {
  int64_t offset = 0;
  for (size_t i = 0; i < position.size(); ++i) {
    if (position[i] < 0 || position[i] >= array.shape[i]) return outside;
    offset = offset * array.shape[i] + position[i];
  }
  return array.values[offset];
}

using ElementFunction = std::function<double(const Arrays& in, const Sizes& position)>;

// One result of `shape`, with the dtype of input `like`.
inline ReferenceFunction ByPosition(Sizes shape, ElementFunction element, int like = 0) {
  return [shape = std::move(shape), element = std::move(element), like](const Arrays& in) {
    Array result = Filled(in[like].dtype, shape, 0);
    Sizes position(shape.size(), 0);
    for (double& value : result.values) {
      value = element(in, position);
      for (size_t i = shape.size(); i-- > 0 && ++position[i] == shape[i];) position[i] = 0;
    }
    return Arrays{result};
  };
}

// 0, 1, 2, ... in float64.
inline Array Counting(const Sizes& shape) {
  Array array = Filled(UG_FLOAT64, shape, 0);
  for (size_t i = 0; i < array.values.size(); ++i) array.values[i] = static_cast<double>(i);
  return array;
}

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_CORE_OPS_POSITIONS_H_
