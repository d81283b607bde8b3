#include "backends/cpu/simd/vector_tables.h"

namespace ug::cpu {

int ColumnOf(DType dtype) {
  for (int column = 0; column < kDenseDTypes; ++column) {
    if (kDTypes[column] == dtype) return column;
  }
  return -1;
}

const Reducer& FindReducer(Reduction reduction, DType dtype) {
  static const ReducerTable& table = UG_ACTIVE_TABLE(kReducers);
  return table.reductions[static_cast<int>(reduction)].of[ColumnOf(dtype)];
}

MatrixCopy FindMatrixCopy(size_t element_size) {
  static const CopyTable& table = UG_ACTIVE_TABLE(kCopies);
  return element_size == 4 ? table.bytes4 : element_size == 8 ? table.bytes8 : table.bytes1;
}

}  // namespace ug::cpu
