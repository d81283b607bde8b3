#include "tools/command/tune/inputs.h"

#include <algorithm>

namespace ug::command {
namespace {

bool Fits(const Sizes& wanted, const Sizes& shape) {
  return std::ranges::equal(wanted, shape, [](int64_t a, int64_t b) { return a < 0 || a == b; });
}

// The shape in which `tensor` takes the column's rows, if it does. Axes of size 1 may differ.
std::optional<Sizes> RowShapeFor(const UG_Tensor* tensor, const Column& column) {
  Sizes wanted = SizesOf(tensor, 1);
  if (UG_TensorRank(tensor) == 0) return std::nullopt;
  if (UG_TensorRank(tensor) < 0 || Fits(wanted, column.row_shape())) return column.row_shape();
  const Sizes sizes = WithoutOnes(column.row_shape());
  if (!Fits(WithoutOnes(wanted), sizes)) return std::nullopt;
  auto next = sizes.begin();
  for (int64_t& size : wanted) size = size == 1 ? 1 : *next++;
  return wanted;
}

}  // namespace

Inputs::Inputs(UG_Context* ctx, const ModelGraph& graph, const std::vector<Binding>& bindings,
               const Column& target, UG_Status* status) {
  for (const Binding& binding : bindings) Add(ctx, graph, binding, target, status);
  if (batched_.empty()) {
    Fail(status, "no --feed has a row for each of the " + std::to_string(target.num_rows()) +
                     " of " + target.place());
  }
}

void Inputs::Add(UG_Context* ctx, const ModelGraph& graph, const Binding& binding,
                 const Column& target, UG_Status* status) {
  UG_Tensor* const tensor = graph.Find(binding.name, ModelGraph::kInput, status);
  Column column(ctx, binding, status);
  if (!Ok(status)) return;
  const std::string mismatch = "--feed: '" + binding.name + "' is " + SpecOf(tensor) + ", but " +
                               column.place() + " holds " + SpecOf(column.spec());
  const bool has_rows =
      UG_TensorRank(column.spec()) > 0 &&
      UG_NodeOpType(graph.nodes()[graph.ProducerOf(tensor)].get()) != std::string_view("Const");
  if (has_rows && column.num_rows() == target.num_rows()) {
    const std::optional<Sizes> row_shape = RowShapeFor(tensor, column);
    if (!row_shape) return Fail(status, mismatch + ", whose first axis is for the examples");
    fixed_rows_ = std::max(fixed_rows_, UG_TensorDim(tensor, 0));
    batched_.push_back(tensor);
    row_shapes_.push_back(*row_shape);
    columns_.push_back(std::move(column));
  } else if (SizesOf(tensor) == SizesOf(column.spec())) {
    constants_.tensors.push_back(tensor);
    constants_.values.push_back(
        column.Convert(ctx, column.ReadWhole(ctx, status), {}, UG_TensorType(tensor), status));
  } else if (has_rows) {
    Fail(status, column.place() + " has " + std::to_string(column.num_rows()) + " rows, but " +
                     target.place() + " has " + std::to_string(target.num_rows()));
  } else {
    Fail(status, mismatch);
  }
}

Tensors Inputs::Read(UG_Context* ctx, const Rows& rows, UG_Status* status) const {
  Tensors values;
  for (size_t i = 0; i < columns_.size(); ++i) {
    UG_Tensor* const converted = columns_[i].Convert(ctx, columns_[i].Read(ctx, rows, status), rows,
                                                     UG_TensorType(batched_[i]), status);
    values.push_back(AsRows(ctx, converted, Count(rows), row_shapes_[i], status));
  }
  return values;
}

void Inputs::RequireFinite(UG_Context* ctx, const Rows& rows, UG_Status* status) const {
  const Tensors values = Read(ctx, rows, status);
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (UG_DataTypeIsFloat(UG_TensorType(values[i])) == 0) continue;
    columns_[i].Require(ctx, UG_IsFinite(ctx, values[i], status), values[i], rows, "", status);
  }
}

}  // namespace ug::command
