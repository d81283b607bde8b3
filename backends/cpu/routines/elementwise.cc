#include "backends/cpu/routines/elementwise.h"

#include <string>

namespace ug::cpu {

int ScaleCost(int cost, size_t element_size) {
  return cost * (element_size == 8 ? 2 : 1) * (ActiveIsa() == Isa::kBaseline ? 2 : 1);
}

absl::Status Primitive::Failure() const {
  return absl::InvalidArgumentError(std::string(name) + ": " + failure);
}

Primitive FindPrimitive(std::string_view name, DType dtype) {
  const int column = ColumnOf(dtype);
  if (column < 0 || name.empty()) return {};
  const PrimitiveTable& table = UG_ACTIVE_TABLE(kPrimitives);
  for (const PrimitiveRow* row = table.rows; row != table.rows + table.size; ++row) {
    if (row->name[0] != name[0] || row->loops[column] == nullptr || row->name != name) continue;
    return {.loop = row->loops[column],
            .name = row->name,
            .operand = dtype,
            .result = row->predicate ? DType::kBool : dtype,
            .arity = row->arity,
            .cost = ScaleCost(row->cost, SizeOf(dtype)),
            .failure = row->traits.failure,
            // Generated code takes 64 bits for a signed number, which only a selection ignores.
            .micro_op = dtype == DType::kUint64 && row->traits.micro_op != MicroOp::kSelect
                            ? MicroOp::kNone
                            : row->traits.micro_op,
            .function32 = dtype == DType::kFloat32 ? row->traits.function32 : nullptr,
            .function64 = dtype == DType::kFloat64 ? row->traits.function64 : nullptr,
            .slope_of = FindPrimitive(row->slope_of, dtype).loop,
            .pair = row->pairs[column]};
  }
  return {};
}

Primitive FindCombiner(Reduction reduction, DType dtype) {
  constexpr const char* kNames[] = {"AddV2", "Mul", "Maximum", "Minimum"};
  const DType number = dtype == DType::kBool ? DType::kUint8 : dtype;
  return FindPrimitive(kNames[static_cast<int>(reduction)], number);
}

}  // namespace ug::cpu
