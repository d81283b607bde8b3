// The data of each --feed, made to fit the tensor that it replaces.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_INPUTS_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_INPUTS_H_

#include "tools/command/computation.h"
#include "tools/command/tune/column.h"

namespace ug::command {

class Inputs {
 public:
  // An array has as many rows as `target`, or is the same for every batch.
  Inputs(UG_Context* ctx, const ModelGraph& graph, const std::vector<Binding>& bindings,
         const Column& target, UG_Status* status);

  // The tensors that take rows, and the others.
  const Tensors& batched() const { return batched_; }
  const Feeds& constants() const { return constants_; }
  // The one number of rows that the model takes; 0 if it takes any.
  int64_t fixed_rows() const { return fixed_rows_; }

  // A value for each of batched().
  Tensors Read(UG_Context* ctx, const Rows& rows, UG_Status* status) const;
  // Fails with the place of a value that is NaN or infinite.
  void RequireFinite(UG_Context* ctx, const Rows& rows, UG_Status* status) const;

 private:
  void Add(UG_Context* ctx, const ModelGraph& graph, const Binding& binding, const Column& target,
           UG_Status* status);

  std::vector<Column> columns_;
  std::vector<Sizes> row_shapes_;
  Tensors batched_;
  Feeds constants_;
  int64_t fixed_rows_ = 0;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_INPUTS_H_
