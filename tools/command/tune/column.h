// An array of the training data, which has a row for each example and is read a batch at a time.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_COLUMN_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_COLUMN_H_

#include <optional>
#include <string>

#include "tools/command/file_array.h"

namespace ug::command {

// Indices of rows.
using Rows = std::vector<int64_t>;

// `ctx` is a scope, here and in the rest of this folder, and owns the tensors that are made.
class Column {
 public:
  Column(UG_Context* ctx, const Binding& binding, UG_Status* status);

  const std::string& place() const { return array_.place; }
  // The dtype and shape in the file.
  const UG_Tensor* spec() const { return spec_; }
  int64_t num_rows() const { return UG_TensorDim(spec_, 0); }
  Sizes row_shape() const { return SizesOf(spec_, 1); }

  // As they are stored.
  UG_Tensor* Read(UG_Context* ctx, const Rows& rows, UG_Status* status) const;
  UG_Tensor* ReadWhole(UG_Context* ctx, UG_Status* status) const;

  // `values` are those of `rows`, or with none the whole array. It fails unless `dtype` is for
  // floats or holds each value exactly.
  UG_Tensor* Convert(UG_Context* ctx, UG_Tensor* values, const Rows& rows, UG_DataType dtype,
                     UG_Status* status) const;
  // Fails with the first value for which `fits` is false: "y.npy has 7 in row 3", and `complaint`.
  void Require(UG_Context* ctx, UG_Tensor* fits, UG_Tensor* values, const Rows& rows,
               const std::string& complaint, UG_Status* status, const char* verb = "has") const;

 private:
  FileArray array_;
  const UG_Tensor* spec_;
};

// A shape that holds the same elements in the same order, whatever axes of size 1 it had.
Sizes WithoutOnes(Sizes shape);
int64_t Product(const Sizes& shape);
// `tensor` as so many rows of that shape.
UG_Tensor* AsRows(UG_Context* ctx, UG_Tensor* tensor, int64_t count, Sizes row_shape,
                  UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_COLUMN_H_
