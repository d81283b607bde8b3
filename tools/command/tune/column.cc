#include "tools/command/tune/column.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <sstream>

namespace ug::command {

Column::Column(UG_Context* ctx, const Binding& binding, UG_Status* status)
    : array_(binding, status),
      spec_(UG_LoadTensorSpec(ctx, array_.file.get(), array_.key.c_str(), status)) {}

UG_Tensor* Column::Read(UG_Context* ctx, const Rows& rows, UG_Status* status) const {
  return UG_LoadRows(ctx, array_.file.get(), array_.key.c_str(), rows.data(), Count(rows),
                     UG_LOAD_AS_STORED, status);
}

UG_Tensor* Column::ReadWhole(UG_Context* ctx, UG_Status* status) const {
  return UG_LoadTensorWithFlags(ctx, array_.file.get(), array_.key.c_str(), UG_LOAD_AS_STORED,
                                status);
}

UG_Tensor* Column::Convert(UG_Context* ctx, UG_Tensor* values, const Rows& rows, UG_DataType dtype,
                           UG_Status* status) const {
  if (UG_TensorType(values) == dtype) return values;
  UG_Tensor* const converted = UG_Cast(ctx, values, dtype, status);
  if (UG_DataTypeIsComplex(dtype) != 0) return converted;
  const std::string name = UG_DataTypeName(dtype);
  if (UG_DataTypeIsComplex(UG_TensorType(values)) != 0) {
    Fail(status, place() + " has complex numbers, but " + name + " is needed");
  }
  if (UG_DataTypeIsFloat(dtype) != 0) return converted;
  UG_Tensor* const kept = UG_Equal(ctx, UG_Cast(ctx, converted, UG_FLOAT64, status),
                                   UG_Cast(ctx, values, UG_FLOAT64, status), status);
  Require(ctx, kept, values, rows, ", but " + name + " is needed, which cannot hold that", status);
  return converted;
}

void Column::Require(UG_Context* ctx, UG_Tensor* fits, UG_Tensor* values, const Rows& rows,
                     const std::string& complaint, UG_Status* status, const char* verb) const {
  const auto* const first = static_cast<const bool*>(UG_TensorData(fits, status));
  if (!Ok(status)) return;
  const int64_t size = UG_TensorSize(fits);
  const int64_t index = std::find(first, first + size, false) - first;
  if (index == size) return;
  const void* const numbers = UG_TensorData(UG_Cast(ctx, values, UG_FLOAT64, status), status);
  if (!Ok(status)) return;
  std::ostringstream message;
  message.precision(10);
  message << place() << " " << verb << " " << static_cast<const double*>(numbers)[index];
  if (!rows.empty()) message << " in row " << rows[index / (size / Count(rows))];
  Fail(status, message.str() + complaint);
}

Sizes WithoutOnes(Sizes shape) {
  std::erase(shape, 1);
  return shape;
}

int64_t Product(const Sizes& shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

UG_Tensor* AsRows(UG_Context* ctx, UG_Tensor* tensor, int64_t count, Sizes row_shape,
                  UG_Status* status) {
  row_shape.insert(row_shape.begin(), count);
  return UG_Reshape(ctx, tensor, row_shape.data(), Count(row_shape), status);
}

}  // namespace ug::command
