// Maxima and means over windows of one to three spatial axes. Each primitive is a linear map of
// `values` or the transpose of that map, so its gradient is that primitive again.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

Status InferPoolGeneral(Inference& s, const Shape& images) {
  UG_ASSIGN_OR_RETURN(const Window window, PoolWindow(s.op(), images));
  Shape from = window.InputShape(), to = window.OutputShape();
  if (s.op().Bool("transpose")) std::swap(from, to);
  UG_RETURN_IF_ERROR(RequireShape(s, 1, from));
  return s.Output(s.dtype(1), std::move(to));
}

Expr TransposedPool(Backward& b) {
  return b.Apply(WithWindowOf(b.op().def(), b.op()).Set("transpose", !b.op().Bool("transpose")),
                 {b.input(0), b.upstream()});
}

Expr ExpandPoolND(Expansion& e, const OpDef& general, const Expr& first) {
  if (!e.Check(PoolWindow(e.op(), e.input(0).shape()).status())) return {};
  return e.Apply(WithWindowOf(general, e.op()), {first, e.input(0)});
}

OpBuilder AddPool(OpList& ops, const char* name, const char* summary) {
  return ops.Add(name, summary)
      .Output("output")
      .Attribute("ksize", AttrKind::kInts)
      .Attribute("strides", AttrKind::kInts)
      .Attribute("padding", AttrKind::kString)
      .OneOf({"SAME", "VALID", "EXPLICIT"})
      .Attribute("explicit_paddings", Dims());
}

void DefinePoolGeneral(OpBuilder op) {
  op.Input("values", kFloats)
      .Attribute("transpose", false)
      .Wrapper("-")
      .Gradient(InputAt(0), TransposedPool)
      .Routes(Routing::kSelects)
      .Linear();
}

}  // namespace

void AddPoolingOps(OpList& ops) {
  // Where the maxima are does not change with a small change of the images.
  DefinePoolGeneral(
      AddPool(ops, "MaxPoolGeneral",
              "The primitive of all max pooling. For each of MaxPoolND's windows of `images` it "
              "reads `values` at the first NaN, or else at the first maximum. With `transpose` it "
              "adds each of the values there.")
          .Index("images", "T", kFloats)
          .BatchedBy(BatchIntoFirstAxis)
          .Infer([](Inference& s) { return InferPoolGeneral(s, s.shape(0)); }));

  DefinePoolGeneral(
      AddPool(ops, "AvgPoolGeneral",
              "The primitive of all average pooling: AvgPoolND of `values`, whose shape is "
              "`sizes`. With `transpose` it shares each of the values out over its window in "
              "images of that shape.")
          .Index("sizes", "Tshape")
          .BatchedBy(BatchAveragePool)
          .Infer([](Inference& s) -> Status {
            UG_ASSIGN_OR_RETURN(const Shape images, s.AsShape(0));
            return InferPoolGeneral(s, images);
          }));

  AddPool(
      ops, "MaxPoolND",
      "The largest element of each window of [batch, sizes..., channels] images. ksize and "
      "strides have an entry for each of the 1 to 3 spatial axes, and explicit_paddings a pair.")
      .Input("input", kFloats)
      .Composite([](Expansion& e) { return ExpandPoolND(e, Def<"MaxPoolGeneral">(), e.input(0)); });

  AddPool(ops, "AvgPoolND",
          "The mean of each window, in which padding does not count. The attributes are those of "
          "MaxPoolND.")
      .Input("input", kFloats)
      .Composite([](Expansion& e) {
        return ExpandPoolND(e, Def<"AvgPoolGeneral">(), ShapeOf(e.input(0)));
      });
}

}  // namespace ug
