#include "backends/cpu/routines/elementwise.h"

#include <algorithm>
#include <string>

namespace ug::cpu {
namespace {

// Wider elements and narrower vectors both take longer than the tables say.
int ScaleCost(int cost, size_t element_size) {
  return cost * (element_size == 8 ? 2 : 1) * (ActiveIsa() == Isa::kBaseline ? 2 : 1);
}

}  // namespace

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
            .micro_op = row->traits.micro_op,
            .function32 = dtype == DType::kFloat32 ? row->traits.function32 : nullptr,
            .function64 = dtype == DType::kFloat64 ? row->traits.function64 : nullptr,
            .slope_of = FindPrimitive(row->slope_of, dtype).loop,
            .pair = row->pairs[column]};
  }
  return {};
}

Primitive FindCast(DType from, DType to) {
  if (!kDense.contains(from) || !kDense.contains(to)) return {};
  return {.loop = UG_ACTIVE_TABLE(kCasts).from[ColumnOf(from)].to[ColumnOf(to)],
          .name = "Cast",
          .operand = from,
          .result = to,
          .arity = 1,
          .cost = ScaleCost(3, std::max(SizeOf(from), SizeOf(to))),
          .micro_op = MicroOp::kCast};
}

Primitive FindCombiner(Reduction reduction, DType dtype) {
  constexpr const char* kNames[] = {"AddV2", "Mul", "Maximum", "Minimum"};
  const DType number = dtype == DType::kBool ? DType::kUint8 : dtype;
  return FindPrimitive(kNames[static_cast<int>(reduction)], number);
}

}  // namespace ug::cpu
