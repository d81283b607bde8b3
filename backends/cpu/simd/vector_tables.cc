#include "backends/cpu/simd/vector_tables.h"

namespace ug::cpu {

int ColumnOf(DType dtype) {
  static constexpr auto kByNumber = [] {
    std::array<int8_t, DTypeSet::kCapacity> columns{};
    columns.fill(-1);
    for (int8_t i = 0; i < kNumColumns; ++i) columns[static_cast<int>(DTypeAt(i))] = i;
    return columns;
  }();
  return kByNumber[static_cast<int>(dtype)];
}

const Reducer& FindReducer(Reduction reduction, DType dtype) {
  static const ReducerTable& table = UG_ACTIVE_TABLE(kReducers);
  return table.reductions[static_cast<int>(reduction)].of[ColumnOf(dtype)];
}

MatrixCopy FindMatrixCopy(size_t element_size) {
  static const CopyTable& table = UG_ACTIVE_TABLE(kCopies);
  return table.of_size[__builtin_ctzll(element_size)];
}

}  // namespace ug::cpu
