// Matrix products and convolutions. Narrow floats go in as they are, and are summed in float32.

#include "backends/stablehlo/lowering.h"
#include "core/ops/geometry/window.h"

namespace ug::hlo {
namespace {

// By default a GPU rounds float32 operands to TensorFloat-32.
Value EmitProduct(Lowering& l, const char* op, const Value& a, const Value& b, const Dims& dims,
                  const std::string& attributes) {
  const bool full = !l.writer().options().tensor_float_32 && !kNarrowFloats.contains(a.dtype);
  const std::string precision = Message("#stablehlo<precision ", full ? "HIGHEST" : "DEFAULT", ">");
  return l.builder().Emit(
      op, {a, b}, IsFloat(a.dtype) ? ComputesIn(a.dtype) : a.dtype, dims,
      Message(attributes, ", precision_config = [", precision, ", ", precision, "]"));
}

Item MatrixProduct(Lowering& l, bool transpose_a, bool transpose_b) {
  Value a = l.input(0), b = l.input(1);
  if (a.size() == 0 || b.size() == 0) return l.Zeros();
  // One matrix on the right serves the rows of the whole stack.
  const bool shared = b.rank() == 2;
  const Dims batch(l.dims().begin(), shared ? l.dims().begin() : l.dims().end() - 2);
  for (Value* x : {&a, &b}) {
    if (!shared) *x = BroadcastTo(*x, Join(batch, SizesOf(*x, x->rank() - 2, x->rank())));
  }
  const std::string axes = ListOf(Axes(0, std::ssize(batch)));
  return EmitProduct(
      l, "dot_general", a, b, l.dims(),
      Message("dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = ", axes,
              ", rhs_batching_dimensions = ", axes, ", lhs_contracting_dimensions = [",
              a.rank() - (transpose_a ? 2 : 1), "], rhs_contracting_dimensions = [",
              b.rank() - (transpose_b ? 1 : 2), "]>"));
}

// The filter of the transposed convolution: reversed, and with its groups on the other axis.
Value TurnedFilter(const Value& filter, int64_t groups) {
  const int n = filter.rank() - 2;
  const Dims taps = SizesOf(filter, 0, n);
  const int64_t in = filter.dims[n], out = filter.dims[n + 1] / groups;
  Value turned = Reverse(filter, Axes(0, n));
  if (groups == 1) return turned;
  turned = Transpose(Reshape(turned, Join(taps, {in, groups, out})),
                     Join(Axes(0, n), {n + 1, n, n + 2}));
  return Reshape(turned, Join(taps, {groups * in, out}));
}

// Each of the three parts is one convolution of the other two.
Item Convolution(Lowering& l) {
  Value a = l.input(0), b = l.input(1);
  if (a.size() == 0 || b.size() == 0 || Shape(l.dims()).size() == 0) return l.Zeros();
  const Window window = GeneralWindow(l.op(), a.dims, b.dims, l.dims()).value();
  const ConvolutionPart part = ComputedPart(l.op());
  if (part == kInputPart) a = std::exchange(b, TurnedFilter(a, window.groups));

  Dims strides, low, high, spread, dilations;
  std::string taps;
  for (int i = 0; i < window.spatial_rank; ++i) {
    const WindowAxis& axis = window.axis(i);
    strides.push_back(part == kInputPart ? 1 : part == kFilterPart ? axis.dilation : axis.stride);
    spread.push_back(part == kInputPart ? axis.stride : 1);
    dilations.push_back(part == kFilterPart ? axis.stride : axis.dilation);
    const int64_t reach = (b.dims[part == kFilterPart ? i + 1 : i] - 1) * dilations[i];
    const int64_t size = l.dims()[part == kFilterPart ? i : i + 1];
    low.push_back(part == kInputPart ? reach - axis.pad : axis.pad);
    high.push_back((size - 1) * strides[i] + reach - (a.dims[i + 1] - 1) * spread[i] - low[i]);
    absl::StrAppend(&taps, i, ", ");
  }
  const std::string images = "[b, " + taps + "f]";
  const std::string layout = part == kFilterPart
                                 ? Message("[f, ", taps, "b]x[i, ", taps, "o]->[", taps, "b, f]")
                             : part == kInputPart ? Message(images, "x[", taps, "o, i]->", images)
                                                  : Message(images, "x[", taps, "i, o]->", images);
  return EmitProduct(
      l, "convolution", a, b, l.dims(),
      Message("dimension_numbers = #stablehlo.conv<", layout,
              ">, window_strides = ", ArrayOf(strides), ", padding = ", PairsOf(low, high),
              ", lhs_dilation = ", ArrayOf(spread), ", rhs_dilation = ", ArrayOf(dilations),
              ", feature_group_count = ", part == kFilterPart ? 1 : window.groups,
              " : i64, batch_group_count = ", part == kFilterPart ? window.groups : 1, " : i64"));
}

}  // namespace

void AddProductsRules(RuleTable& rules) {
  const auto matrices = [](Lowering& l) {
    return MatrixProduct(l, l.op().Bool("transpose_a"), l.op().Bool("transpose_b"));
  };
  const auto stacks = [](Lowering& l) {
    return MatrixProduct(l, l.op().Bool("adj_x"), l.op().Bool("adj_y"));
  };
  rules.Add("MatMul", matrices).AsTheyAre();
  rules.Add("BatchMatMulV2", stacks).AsTheyAre();
  rules.Add("ConvGeneral", Convolution).AsTheyAre();
}

}  // namespace ug::hlo
