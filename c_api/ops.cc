// Generated from the op registry by `make generate`. Do not edit.

// clang-format off

#include "unigrad/ops.h"

#include "c_api/wrapper.h"

namespace ug::c {
extern "C" {

UG_Tensor* UG_Abs(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Abs">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Acos(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Acos">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Acosh(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Acosh">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_AddN(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                   UG_Status* status) {
  return RunForOne(ctx, {Def<"AddN">, {List("inputs", inputs, num_inputs)}, {}}, 0, status);
}

UG_Tensor* UG_AddV2(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"AddV2">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_All(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"All">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_Angle(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Angle">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_Any(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"Any">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_ApproximateEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, double tolerance,
                               UG_Status* status) {
  return RunForOne(ctx, {Def<"ApproximateEqual">, {One("x", x), One("y", y)},
                   {{"tolerance", tolerance}}}, 0, status);
}

UG_Tensor* UG_ArgMax(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_DataType output_type,
                     UG_Status* status) {
  return RunForOne(ctx, {Def<"ArgMax">, {One("x", x), Integer("axis", axis)},
                   {{"output_type", output_type}}}, 0, status);
}

UG_Tensor* UG_ArgMin(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_DataType output_type,
                     UG_Status* status) {
  return RunForOne(ctx, {Def<"ArgMin">, {One("x", x), Integer("axis", axis)},
                   {{"output_type", output_type}}}, 0, status);
}

UG_Tensor* UG_ArgSort(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"ArgSort">, {One("x", x)}, {{"axis", axis}}}, 0, status);
}

UG_Tensor* UG_Asin(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Asin">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Asinh(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Asinh">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Atan(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Atan">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Atan2(UG_Context* ctx, UG_Tensor* y, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Atan2">, {One("y", y), One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Atanh(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Atanh">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_AvgPool(UG_Context* ctx, UG_Tensor* value, const int64_t* ksize, int32_t num_ksize,
                      const int64_t* strides, int32_t num_strides, const char* padding,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"AvgPool">, {One("value", value)}, {{"ksize", ksize, num_ksize},
                   {"strides", strides, num_strides}, {"padding", padding}}}, 0, status);
}

UG_Tensor* UG_AvgPool3D(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"AvgPool3D">, {One("input", input)}, {{"ksize", ksize, num_ksize},
                   {"strides", strides, num_strides}, {"padding", padding}}}, 0, status);
}

UG_Tensor* UG_AvgPoolND(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"AvgPoolND">, {One("input", input)}, {{"ksize", ksize, num_ksize},
                   {"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings}}}, 0, status);
}

UG_Tensor* UG_BatchMatMulV2(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, int32_t adj_x,
                            int32_t adj_y, UG_Status* status) {
  return RunForOne(ctx, {Def<"BatchMatMulV2">, {One("x", x), One("y", y)}, {{"adj_x", adj_x},
                   {"adj_y", adj_y}}}, 0, status);
}

UG_Tensor* UG_BatchToSpaceND(UG_Context* ctx, UG_Tensor* input, const int64_t* block_shape,
                             int32_t num_block_shape, const int64_t* crops, int32_t num_crops,
                             UG_Status* status) {
  return RunForOne(ctx, {Def<"BatchToSpaceND">, {One("input", input),
                   Array("block_shape", block_shape, num_block_shape),
                   Pairs("crops", crops, num_crops)}, {}}, 0, status);
}

UG_Tensor* UG_BesselI0(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"BesselI0">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_BesselI0e(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"BesselI0e">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_BesselI1(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"BesselI1">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_BesselI1e(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"BesselI1e">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Betainc(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, UG_Tensor* x,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"Betainc">, {One("a", a), One("b", b), One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_BiasAdd(UG_Context* ctx, UG_Tensor* value, UG_Tensor* bias, const char* data_format,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"BiasAdd">, {One("value", value), One("bias", bias)},
                   {{"data_format", data_format}}}, 0, status);
}

UG_Tensor* UG_BitwiseAnd(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"BitwiseAnd">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_BitwiseOr(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"BitwiseOr">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_BitwiseXor(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"BitwiseXor">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Code UG_BlockLSTMV2(UG_Context* ctx, int64_t seq_len_max, UG_Tensor* x, UG_Tensor* cs_prev,
                       UG_Tensor* h_prev, UG_Tensor* w, UG_Tensor* wci, UG_Tensor* wcf,
                       UG_Tensor* wco, UG_Tensor* b, double cell_clip, int32_t use_peephole,
                       UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"BlockLSTMV2">, {Integer("seq_len_max", seq_len_max), One("x", x),
                   One("cs_prev", cs_prev), One("h_prev", h_prev), One("w", w), One("wci", wci),
                   One("wcf", wcf), One("wco", wco), One("b", b)}, {{"cell_clip", cell_clip},
                   {"use_peephole", use_peephole}}}, outputs, 7, status);
}

UG_Tensor* UG_BroadcastArgs(UG_Context* ctx, UG_Tensor* s0, UG_Tensor* s1, UG_Status* status) {
  return RunForOne(ctx, {Def<"BroadcastArgs">, {One("s0", s0), One("s1", s1)}, {}}, 0, status);
}

UG_Tensor* UG_BroadcastTo(UG_Context* ctx, UG_Tensor* input, const int64_t* shape,
                          int32_t num_shape, UG_Status* status) {
  return RunForOne(ctx, {Def<"BroadcastTo">, {One("input", input),
                   Array("shape", shape, num_shape)}, {}}, 0, status);
}

UG_Tensor* UG_Cast(UG_Context* ctx, UG_Tensor* x, UG_DataType dtype, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cast">, {One("x", x)}, {{"DstT", dtype}}}, 0, status);
}

UG_Tensor* UG_Ceil(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Ceil">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Cholesky(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cholesky">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_ClipByValue(UG_Context* ctx, UG_Tensor* t, UG_Tensor* clip_value_min,
                          UG_Tensor* clip_value_max, UG_Status* status) {
  return RunForOne(ctx, {Def<"ClipByValue">, {One("t", t), One("clip_value_min", clip_value_min),
                   One("clip_value_max", clip_value_max)}, {}}, 0, status);
}

UG_Code UG_CombinedNonMaxSuppression(UG_Context* ctx, UG_Tensor* boxes, UG_Tensor* scores,
                                     int64_t max_output_size_per_class, int64_t max_total_size,
                                     UG_Tensor* iou_threshold, UG_Tensor* score_threshold,
                                     int32_t pad_per_class, int32_t clip_boxes, UG_Tensor** outputs,
                                     UG_Status* status) {
  return RunForAll(ctx, {Def<"CombinedNonMaxSuppression">, {One("boxes", boxes),
                   One("scores", scores),
                   Integer("max_output_size_per_class", max_output_size_per_class),
                   Integer("max_total_size", max_total_size), One("iou_threshold", iou_threshold),
                   One("score_threshold", score_threshold)}, {{"pad_per_class", pad_per_class},
                   {"clip_boxes", clip_boxes}}}, outputs, 4, status);
}

UG_Tensor* UG_Complex(UG_Context* ctx, UG_Tensor* real, UG_Tensor* imag, UG_Status* status) {
  return RunForOne(ctx, {Def<"Complex">, {One("real", real), One("imag", imag)}, {}}, 0, status);
}

UG_Tensor* UG_ComplexAbs(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"ComplexAbs">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_ConcatV2(UG_Context* ctx, UG_Tensor* const* values, int32_t num_values, int64_t axis,
                       UG_Status* status) {
  return RunForOne(ctx, {Def<"ConcatV2">, {List("values", values, num_values),
                   Integer("axis", axis)}, {}}, 0, status);
}

UG_Tensor* UG_Conj(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Conj">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_Contract(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                       const char* equation, UG_Status* status) {
  return RunForOne(ctx, {Def<"Contract">, {List("inputs", inputs, num_inputs)},
                   {{"equation", equation}}}, 0, status);
}

UG_Tensor* UG_Conv2D(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter, const int64_t* strides,
                     int32_t num_strides, const char* padding, const int64_t* explicit_paddings,
                     int32_t num_explicit_paddings, const int64_t* dilations, int32_t num_dilations,
                     UG_Status* status) {
  return RunForOne(ctx, {Def<"Conv2D">, {One("input", input), One("filter", filter)},
                   {{"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings},
                   {"dilations", dilations, num_dilations}}}, 0, status);
}

UG_Tensor* UG_Conv2DBackpropInput(UG_Context* ctx, const int64_t* input_sizes,
                                  int32_t num_input_sizes, UG_Tensor* filter,
                                  UG_Tensor* out_backprop, const int64_t* strides,
                                  int32_t num_strides, const char* padding,
                                  const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                                  const int64_t* dilations, int32_t num_dilations,
                                  UG_Status* status) {
  return RunForOne(ctx, {Def<"Conv2DBackpropInput">,
                   {Array("input_sizes", input_sizes, num_input_sizes), One("filter", filter),
                   One("out_backprop", out_backprop)}, {{"strides", strides, num_strides},
                   {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings},
                   {"dilations", dilations, num_dilations}}}, 0, status);
}

UG_Tensor* UG_Conv3D(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter, const int64_t* strides,
                     int32_t num_strides, const char* padding, const int64_t* dilations,
                     int32_t num_dilations, UG_Status* status) {
  return RunForOne(ctx, {Def<"Conv3D">, {One("input", input), One("filter", filter)},
                   {{"strides", strides, num_strides}, {"padding", padding},
                   {"dilations", dilations, num_dilations}}}, 0, status);
}

UG_Tensor* UG_Conv3DBackpropInputV2(UG_Context* ctx, const int64_t* input_sizes,
                                    int32_t num_input_sizes, UG_Tensor* filter,
                                    UG_Tensor* out_backprop, const int64_t* strides,
                                    int32_t num_strides, const char* padding,
                                    const int64_t* dilations, int32_t num_dilations,
                                    UG_Status* status) {
  return RunForOne(ctx, {Def<"Conv3DBackpropInputV2">,
                   {Array("input_sizes", input_sizes, num_input_sizes), One("filter", filter),
                   One("out_backprop", out_backprop)}, {{"strides", strides, num_strides},
                   {"padding", padding}, {"dilations", dilations, num_dilations}}}, 0, status);
}

UG_Tensor* UG_ConvND(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter, const int64_t* strides,
                     int32_t num_strides, const char* padding, const int64_t* explicit_paddings,
                     int32_t num_explicit_paddings, const int64_t* dilations, int32_t num_dilations,
                     UG_Status* status) {
  return RunForOne(ctx, {Def<"ConvND">, {One("input", input), One("filter", filter)},
                   {{"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings},
                   {"dilations", dilations, num_dilations}}}, 0, status);
}

UG_Tensor* UG_ConvTransposeND(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter,
                              const int64_t* strides, int32_t num_strides, const char* padding,
                              const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                              const int64_t* dilations, int32_t num_dilations,
                              const int64_t* output_padding, int32_t num_output_padding,
                              int64_t groups, UG_Status* status) {
  return RunForOne(ctx, {Def<"ConvTransposeND">, {One("input", input), One("filter", filter)},
                   {{"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings},
                   {"dilations", dilations, num_dilations},
                   {"output_padding", output_padding, num_output_padding}, {"groups", groups}}},
                   0, status);
}

UG_Tensor* UG_Convolve(UG_Context* ctx, UG_Tensor* a, UG_Tensor* v, const char* mode,
                       UG_Status* status) {
  return RunForOne(ctx, {Def<"Convolve">, {One("a", a), One("v", v)}, {{"mode", mode}}}, 0, status);
}

UG_Tensor* UG_Cos(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cos">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Cosh(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cosh">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_CropAndResize(UG_Context* ctx, UG_Tensor* image, UG_Tensor* boxes, UG_Tensor* box_ind,
                            const int64_t* crop_size, int32_t num_crop_size, const char* method,
                            double extrapolation_value, UG_Status* status) {
  return RunForOne(ctx, {Def<"CropAndResize">, {One("image", image), One("boxes", boxes),
                   One("box_ind", box_ind), Array("crop_size", crop_size, num_crop_size)},
                   {{"method", method}, {"extrapolation_value", extrapolation_value}}}, 0, status);
}

UG_Tensor* UG_Cross(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cross">, {One("a", a), One("b", b)}, {}}, 0, status);
}

UG_Tensor* UG_Cumprod(UG_Context* ctx, UG_Tensor* x, int64_t axis, int32_t exclusive,
                      int32_t reverse, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cumprod">, {One("x", x), Integer("axis", axis)},
                   {{"exclusive", exclusive}, {"reverse", reverse}}}, 0, status);
}

UG_Tensor* UG_Cumsum(UG_Context* ctx, UG_Tensor* x, int64_t axis, int32_t exclusive,
                     int32_t reverse, UG_Status* status) {
  return RunForOne(ctx, {Def<"Cumsum">, {One("x", x), Integer("axis", axis)},
                   {{"exclusive", exclusive}, {"reverse", reverse}}}, 0, status);
}

UG_Tensor* UG_DepthToSpace(UG_Context* ctx, UG_Tensor* input, int64_t block_size,
                           const char* data_format, UG_Status* status) {
  return RunForOne(ctx, {Def<"DepthToSpace">, {One("input", input)}, {{"block_size", block_size},
                   {"data_format", data_format}}}, 0, status);
}

UG_Tensor* UG_DepthwiseConv2dNative(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter,
                                    const int64_t* strides, int32_t num_strides,
                                    const char* padding, const int64_t* explicit_paddings,
                                    int32_t num_explicit_paddings, const int64_t* dilations,
                                    int32_t num_dilations, UG_Status* status) {
  return RunForOne(ctx, {Def<"DepthwiseConv2dNative">, {One("input", input), One("filter", filter)},
                   {{"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings},
                   {"dilations", dilations, num_dilations}}}, 0, status);
}

UG_Tensor* UG_Diagonal(UG_Context* ctx, UG_Tensor* x, int64_t offset, int64_t axis1, int64_t axis2,
                       UG_Status* status) {
  return RunForOne(ctx, {Def<"Diagonal">, {One("x", x)}, {{"offset", offset}, {"axis1", axis1},
                   {"axis2", axis2}}}, 0, status);
}

UG_Tensor* UG_DiagonalMatrix(UG_Context* ctx, UG_Tensor* x, int64_t offset, UG_Status* status) {
  return RunForOne(ctx, {Def<"DiagonalMatrix">, {One("x", x)}, {{"offset", offset}}}, 0, status);
}

UG_Tensor* UG_Diff(UG_Context* ctx, UG_Tensor* x, int64_t n, int64_t axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"Diff">, {One("x", x)}, {{"n", n}, {"axis", axis}}}, 0, status);
}

UG_Tensor* UG_Digamma(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Digamma">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Div(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Div">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_DivNoNan(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"DivNoNan">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Dropout(UG_Context* ctx, UG_Tensor* x, UG_Tensor* seed, double rate,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"Dropout">, {One("x", x), One("seed", seed)}, {{"rate", rate}}},
                   0, status);
}

UG_Code UG_DynamicPartition(UG_Context* ctx, UG_Tensor* data, UG_Tensor* partitions,
                            int64_t num_partitions, UG_Tensor** outputs, int32_t num_outputs,
                            UG_Status* status) {
  return RunForAll(ctx, {Def<"DynamicPartition">, {One("data", data),
                   One("partitions", partitions)}, {{"num_partitions", num_partitions}}},
                   outputs, num_outputs, status);
}

UG_Tensor* UG_DynamicSlice(UG_Context* ctx, UG_Tensor* x, UG_Tensor* start, const int64_t* size,
                           int32_t num_size, UG_Status* status) {
  return RunForOne(ctx, {Def<"DynamicSlice">, {One("x", x), One("start", start),
                   Array("size", size, num_size)}, {}}, 0, status);
}

UG_Tensor* UG_DynamicStitch(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                            UG_Status* status) {
  return RunForOne(ctx, {Def<"DynamicStitch">, {List("inputs", inputs, num_inputs)}, {}},
                   0, status);
}

UG_Tensor* UG_DynamicUpdateSlice(UG_Context* ctx, UG_Tensor* x, UG_Tensor* update, UG_Tensor* start,
                                 UG_Status* status) {
  return RunForOne(ctx, {Def<"DynamicUpdateSlice">, {One("x", x), One("update", update),
                   One("start", start)}, {}}, 0, status);
}

UG_Tensor* UG_Einsum(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                     const char* equation, UG_Status* status) {
  return RunForOne(ctx, {Def<"Einsum">, {List("inputs", inputs, num_inputs)},
                   {{"equation", equation}}}, 0, status);
}

UG_Tensor* UG_Elu(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Elu">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_EmptyTensorList(UG_Context* ctx, UG_Tensor* element_shape,
                              UG_Tensor* max_num_elements, UG_DataType element_dtype,
                              UG_Status* status) {
  return RunForOne(ctx, {Def<"EmptyTensorList">, {One("element_shape", element_shape),
                   One("max_num_elements", max_num_elements)}, {{"element_dtype", element_dtype}}},
                   0, status);
}

UG_Tensor* UG_Equal(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Equal">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Erf(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Erf">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Erfc(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Erfc">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Erfinv(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Erfinv">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_EuclideanNorm(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                            int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"EuclideanNorm">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_ExactFloorDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"ExactFloorDiv">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Exp(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Exp">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_ExpandDims(UG_Context* ctx, UG_Tensor* input, int64_t axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"ExpandDims">, {One("input", input), Integer("axis", axis)}, {}},
                   0, status);
}

UG_Tensor* UG_Expm1(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Expm1">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_FFT(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"FFT">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_FFT2D(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"FFT2D">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_FFT3D(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"FFT3D">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_Fill(UG_Context* ctx, const int64_t* shape, int32_t num_shape, UG_Tensor* value,
                   UG_Status* status) {
  return RunForOne(ctx, {Def<"Fill">, {Array("shape", shape, num_shape), One("value", value)}, {}},
                   0, status);
}

UG_Tensor* UG_Floor(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Floor">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_FloorDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"FloorDiv">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_FloorMod(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"FloorMod">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Code UG_FusedBatchNormV3(UG_Context* ctx, UG_Tensor* x, UG_Tensor* scale, UG_Tensor* offset,
                            UG_Tensor* mean, UG_Tensor* variance, double epsilon,
                            double exponential_avg_factor, int32_t is_training, UG_Tensor** outputs,
                            UG_Status* status) {
  return RunForAll(ctx, {Def<"FusedBatchNormV3">, {One("x", x), One("scale", scale),
                   One("offset", offset), One("mean", mean), One("variance", variance)},
                   {{"epsilon", epsilon}, {"exponential_avg_factor", exponential_avg_factor},
                   {"is_training", is_training}}}, outputs, 6, status);
}

UG_Code UG_GRUBlockCell(UG_Context* ctx, UG_Tensor* x, UG_Tensor* h_prev, UG_Tensor* w_ru,
                        UG_Tensor* w_c, UG_Tensor* b_ru, UG_Tensor* b_c, UG_Tensor** outputs,
                        UG_Status* status) {
  return RunForAll(ctx, {Def<"GRUBlockCell">, {One("x", x), One("h_prev", h_prev),
                   One("w_ru", w_ru), One("w_c", w_c), One("b_ru", b_ru), One("b_c", b_c)}, {}},
                   outputs, 4, status);
}

UG_Tensor* UG_GatherNd(UG_Context* ctx, UG_Tensor* params, UG_Tensor* indices, UG_Status* status) {
  return RunForOne(ctx, {Def<"GatherNd">, {One("params", params), One("indices", indices)}, {}},
                   0, status);
}

UG_Tensor* UG_GatherV2(UG_Context* ctx, UG_Tensor* params, UG_Tensor* indices, int64_t axis,
                       int64_t batch_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"GatherV2">, {One("params", params), One("indices", indices),
                   Integer("axis", axis)}, {{"batch_dims", batch_dims}}}, 0, status);
}

UG_Tensor* UG_Gelu(UG_Context* ctx, UG_Tensor* x, int32_t approximate, UG_Status* status) {
  return RunForOne(ctx, {Def<"Gelu">, {One("x", x)}, {{"approximate", approximate}}}, 0, status);
}

UG_Tensor* UG_Greater(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Greater">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_GreaterEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"GreaterEqual">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Hypot(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Hypot">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_IFFT(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"IFFT">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_IFFT2D(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"IFFT2D">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_IFFT3D(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"IFFT3D">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_IRFFT(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                    int32_t num_fft_length, UG_Status* status) {
  return RunForOne(ctx, {Def<"IRFFT">, {One("input", input),
                   Array("fft_length", fft_length, num_fft_length)}, {}}, 0, status);
}

UG_Tensor* UG_IRFFT2D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                      int32_t num_fft_length, UG_Status* status) {
  return RunForOne(ctx, {Def<"IRFFT2D">, {One("input", input),
                   Array("fft_length", fft_length, num_fft_length)}, {}}, 0, status);
}

UG_Tensor* UG_IRFFT3D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                      int32_t num_fft_length, UG_Status* status) {
  return RunForOne(ctx, {Def<"IRFFT3D">, {One("input", input),
                   Array("fft_length", fft_length, num_fft_length)}, {}}, 0, status);
}

UG_Tensor* UG_Identity(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Identity">, {One("input", input)}, {}}, 0, status);
}

UG_Code UG_IdentityN(UG_Context* ctx, UG_Tensor* const* input, int32_t num_input,
                     UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"IdentityN">, {List("input", input, num_input)}, {}},
                   outputs, num_outputs, status);
}

UG_Tensor* UG_Igamma(UG_Context* ctx, UG_Tensor* a, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Igamma">, {One("a", a), One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Igammac(UG_Context* ctx, UG_Tensor* a, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Igammac">, {One("a", a), One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Imag(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Imag">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_InTopKV2(UG_Context* ctx, UG_Tensor* predictions, UG_Tensor* targets, int64_t k,
                       UG_Status* status) {
  return RunForOne(ctx, {Def<"InTopKV2">, {One("predictions", predictions), One("targets", targets),
                   Integer("k", k)}, {}}, 0, status);
}

UG_Tensor* UG_Interp(UG_Context* ctx, UG_Tensor* x, UG_Tensor* xp, UG_Tensor* fp,
                     UG_Status* status) {
  return RunForOne(ctx, {Def<"Interp">, {One("x", x), One("xp", xp), One("fp", fp)}, {}},
                   0, status);
}

UG_Tensor* UG_Invert(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Invert">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_InvertPermutation(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"InvertPermutation">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_IsClose(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Tensor* rtol, UG_Tensor* atol,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"IsClose">, {One("x", x), One("y", y), One("rtol", rtol),
                   One("atol", atol)}, {}}, 0, status);
}

UG_Tensor* UG_IsFinite(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"IsFinite">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_IsInf(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"IsInf">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_IsNan(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"IsNan">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Kron(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, UG_Status* status) {
  return RunForOne(ctx, {Def<"Kron">, {One("a", a), One("b", b)}, {}}, 0, status);
}

UG_Tensor* UG_L2Loss(UG_Context* ctx, UG_Tensor* t, UG_Status* status) {
  return RunForOne(ctx, {Def<"L2Loss">, {One("t", t)}, {}}, 0, status);
}

UG_Tensor* UG_LRN(UG_Context* ctx, UG_Tensor* input, int64_t depth_radius, double bias,
                  double alpha, double beta, UG_Status* status) {
  return RunForOne(ctx, {Def<"LRN">, {One("input", input)}, {{"depth_radius", depth_radius},
                   {"bias", bias}, {"alpha", alpha}, {"beta", beta}}}, 0, status);
}

UG_Code UG_LSTMBlockCell(UG_Context* ctx, UG_Tensor* x, UG_Tensor* cs_prev, UG_Tensor* h_prev,
                         UG_Tensor* w, UG_Tensor* wci, UG_Tensor* wcf, UG_Tensor* wco, UG_Tensor* b,
                         double forget_bias, double cell_clip, int32_t use_peephole,
                         UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"LSTMBlockCell">, {One("x", x), One("cs_prev", cs_prev),
                   One("h_prev", h_prev), One("w", w), One("wci", wci), One("wcf", wcf),
                   One("wco", wco), One("b", b)}, {{"forget_bias", forget_bias},
                   {"cell_clip", cell_clip}, {"use_peephole", use_peephole}}}, outputs, 7, status);
}

UG_Tensor* UG_LayerNorm(UG_Context* ctx, UG_Tensor* x, UG_Tensor* scale, UG_Tensor* offset,
                        double epsilon, UG_Status* status) {
  return RunForOne(ctx, {Def<"LayerNorm">, {One("x", x), One("scale", scale),
                   One("offset", offset)}, {{"epsilon", epsilon}}}, 0, status);
}

UG_Tensor* UG_LeakyRelu(UG_Context* ctx, UG_Tensor* x, double alpha, UG_Status* status) {
  return RunForOne(ctx, {Def<"LeakyRelu">, {One("x", x)}, {{"alpha", alpha}}}, 0, status);
}

UG_Code UG_LeastSquares(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs, double rcond,
                        UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"LeastSquares">, {One("matrix", matrix), One("rhs", rhs)},
                   {{"rcond", rcond}}}, outputs, 4, status);
}

UG_Tensor* UG_LeftShift(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"LeftShift">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Less(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Less">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_LessEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"LessEqual">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Lgamma(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Lgamma">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_LinSpace(UG_Context* ctx, UG_Tensor* start, UG_Tensor* stop, int64_t num,
                       UG_Status* status) {
  return RunForOne(ctx, {Def<"LinSpace">, {One("start", start), One("stop", stop),
                   Integer("num", num)}, {}}, 0, status);
}

UG_Code UG_ListDiff(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Tensor** outputs,
                    UG_Status* status) {
  return RunForAll(ctx, {Def<"ListDiff">, {One("x", x), One("y", y)}, {}}, outputs, 2, status);
}

UG_Tensor* UG_Log(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Log">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Log10(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Log10">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Log1p(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Log1p">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Log2(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Log2">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_LogAddExp(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogAddExp">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Code UG_LogMatrixDeterminant(UG_Context* ctx, UG_Tensor* input, UG_Tensor** outputs,
                                UG_Status* status) {
  return RunForAll(ctx, {Def<"LogMatrixDeterminant">, {One("input", input)}, {}},
                   outputs, 2, status);
}

UG_Tensor* UG_LogNdtr(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogNdtr">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_LogSigmoid(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogSigmoid">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_LogSoftmax(UG_Context* ctx, UG_Tensor* logits, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogSoftmax">, {One("logits", logits)}, {}}, 0, status);
}

UG_Tensor* UG_LogSumExp(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                        int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogSumExp">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_LogicalAnd(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogicalAnd">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_LogicalNot(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogicalNot">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_LogicalOr(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"LogicalOr">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_LowerBound(UG_Context* ctx, UG_Tensor* sorted_inputs, UG_Tensor* values,
                         UG_DataType out_type, UG_Status* status) {
  return RunForOne(ctx, {Def<"LowerBound">, {One("sorted_inputs", sorted_inputs),
                   One("values", values)}, {{"out_type", out_type}}}, 0, status);
}

UG_Code UG_Lu(UG_Context* ctx, UG_Tensor* input, UG_DataType output_idx_type, UG_Tensor** outputs,
              UG_Status* status) {
  return RunForAll(ctx, {Def<"Lu">, {One("input", input)}, {{"output_idx_type", output_idx_type}}},
                   outputs, 2, status);
}

UG_Code UG_LuFactors(UG_Context* ctx, UG_Tensor* input, UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"LuFactors">, {One("input", input)}, {}}, outputs, 3, status);
}

UG_Tensor* UG_MatMul(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, int32_t transpose_a,
                     int32_t transpose_b, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatMul">, {One("a", a), One("b", b)}, {{"transpose_a", transpose_a},
                   {"transpose_b", transpose_b}}}, 0, status);
}

UG_Tensor* UG_MatrixBandPart(UG_Context* ctx, UG_Tensor* input, int64_t num_lower,
                             int64_t num_upper, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixBandPart">, {One("input", input),
                   Integer("num_lower", num_lower), Integer("num_upper", num_upper)}, {}},
                   0, status);
}

UG_Tensor* UG_MatrixDeterminant(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixDeterminant">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_MatrixExponential(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixExponential">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_MatrixInverse(UG_Context* ctx, UG_Tensor* input, int32_t adjoint, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixInverse">, {One("input", input)}, {{"adjoint", adjoint}}},
                   0, status);
}

UG_Tensor* UG_MatrixSolve(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs, int32_t adjoint,
                          UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixSolve">, {One("matrix", matrix), One("rhs", rhs)},
                   {{"adjoint", adjoint}}}, 0, status);
}

UG_Tensor* UG_MatrixSolveLs(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs,
                            UG_Tensor* l2_regularizer, int32_t fast, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixSolveLs">, {One("matrix", matrix), One("rhs", rhs),
                   One("l2_regularizer", l2_regularizer)}, {{"fast", fast}}}, 0, status);
}

UG_Tensor* UG_MatrixTrace(UG_Context* ctx, UG_Tensor* x, int64_t offset, int64_t axis1,
                          int64_t axis2, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixTrace">, {One("x", x)}, {{"offset", offset}, {"axis1", axis1},
                   {"axis2", axis2}}}, 0, status);
}

UG_Tensor* UG_MatrixTriangularSolve(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs,
                                    int32_t lower, int32_t adjoint, UG_Status* status) {
  return RunForOne(ctx, {Def<"MatrixTriangularSolve">, {One("matrix", matrix), One("rhs", rhs)},
                   {{"lower", lower}, {"adjoint", adjoint}}}, 0, status);
}

UG_Tensor* UG_Max(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"Max">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_MaxPool(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                      const int64_t* strides, int32_t num_strides, const char* padding,
                      const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"MaxPool">, {One("input", input)}, {{"ksize", ksize, num_ksize},
                   {"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings}}}, 0, status);
}

UG_Tensor* UG_MaxPool3D(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"MaxPool3D">, {One("input", input)}, {{"ksize", ksize, num_ksize},
                   {"strides", strides, num_strides}, {"padding", padding}}}, 0, status);
}

UG_Tensor* UG_MaxPoolND(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"MaxPoolND">, {One("input", input)}, {{"ksize", ksize, num_ksize},
                   {"strides", strides, num_strides}, {"padding", padding},
                   {"explicit_paddings", explicit_paddings, num_explicit_paddings}}}, 0, status);
}

UG_Tensor* UG_Maximum(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Maximum">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Mean(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                   int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"Mean">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_Min(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"Min">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_Minimum(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Minimum">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_MirrorPad(UG_Context* ctx, UG_Tensor* input, const int64_t* paddings,
                        int32_t num_paddings, const char* mode, UG_Status* status) {
  return RunForOne(ctx, {Def<"MirrorPad">, {One("input", input),
                   Pairs("paddings", paddings, num_paddings)}, {{"mode", mode}}}, 0, status);
}

UG_Tensor* UG_Mul(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Mul">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_MulNoNan(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"MulNoNan">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_NanToNum(UG_Context* ctx, UG_Tensor* x, UG_Tensor* for_nan, UG_Tensor* for_posinf,
                       UG_Tensor* for_neginf, UG_Status* status) {
  return RunForOne(ctx, {Def<"NanToNum">, {One("x", x), One("for_nan", for_nan),
                   One("for_posinf", for_posinf), One("for_neginf", for_neginf)}, {}}, 0, status);
}

UG_Tensor* UG_Ndtr(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Ndtr">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Ndtri(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Ndtri">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Neg(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Neg">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_NonMaxSuppressionV3(UG_Context* ctx, UG_Tensor* boxes, UG_Tensor* scores,
                                  int64_t max_output_size, UG_Tensor* iou_threshold,
                                  UG_Tensor* score_threshold, UG_Status* status) {
  return RunForOne(ctx, {Def<"NonMaxSuppressionV3">, {One("boxes", boxes), One("scores", scores),
                   Integer("max_output_size", max_output_size), One("iou_threshold", iou_threshold),
                   One("score_threshold", score_threshold)}, {}}, 0, status);
}

UG_Code UG_NonMaxSuppressionV5(UG_Context* ctx, UG_Tensor* boxes, UG_Tensor* scores,
                               int64_t max_output_size, UG_Tensor* iou_threshold,
                               UG_Tensor* score_threshold, UG_Tensor* soft_nms_sigma,
                               int32_t pad_to_max_output_size, UG_Tensor** outputs,
                               UG_Status* status) {
  return RunForAll(ctx, {Def<"NonMaxSuppressionV5">, {One("boxes", boxes), One("scores", scores),
                   Integer("max_output_size", max_output_size), One("iou_threshold", iou_threshold),
                   One("score_threshold", score_threshold), One("soft_nms_sigma", soft_nms_sigma)},
                   {{"pad_to_max_output_size", pad_to_max_output_size}}}, outputs, 3, status);
}

UG_Tensor* UG_NotEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"NotEqual">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_OneHot(UG_Context* ctx, UG_Tensor* indices, int64_t depth, UG_Tensor* on_value,
                     UG_Tensor* off_value, int64_t axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"OneHot">, {One("indices", indices), Integer("depth", depth),
                   One("on_value", on_value), One("off_value", off_value)}, {{"axis", axis}}},
                   0, status);
}

UG_Tensor* UG_OnesLike(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"OnesLike">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_PNorm(UG_Context* ctx, UG_Tensor* x, UG_Tensor* p, const int64_t* axes,
                    int32_t num_axes, int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"PNorm">, {One("x", x), Array("axes", axes, num_axes), One("p", p)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_PRelu(UG_Context* ctx, UG_Tensor* x, UG_Tensor* slope, UG_Status* status) {
  return RunForOne(ctx, {Def<"PRelu">, {One("x", x), One("slope", slope)}, {}}, 0, status);
}

UG_Tensor* UG_Pack(UG_Context* ctx, UG_Tensor* const* values, int32_t num_values, int64_t axis,
                   UG_Status* status) {
  return RunForOne(ctx, {Def<"Pack">, {List("values", values, num_values)}, {{"axis", axis}}},
                   0, status);
}

UG_Tensor* UG_Pad(UG_Context* ctx, UG_Tensor* input, const int64_t* paddings, int32_t num_paddings,
                  UG_Status* status) {
  return RunForOne(ctx, {Def<"Pad">, {One("input", input),
                   Pairs("paddings", paddings, num_paddings)}, {}}, 0, status);
}

UG_Tensor* UG_PadEdges(UG_Context* ctx, UG_Tensor* x, const int64_t* paddings, int32_t num_paddings,
                       const char* mode, UG_Status* status) {
  return RunForOne(ctx, {Def<"PadEdges">, {One("x", x)}, {{"paddings", paddings, num_paddings},
                   {"mode", mode}}}, 0, status);
}

UG_Tensor* UG_PadV2(UG_Context* ctx, UG_Tensor* input, const int64_t* paddings,
                    int32_t num_paddings, UG_Tensor* value, UG_Status* status) {
  return RunForOne(ctx, {Def<"PadV2">, {One("input", input),
                   Pairs("paddings", paddings, num_paddings), One("value", value)}, {}}, 0, status);
}

UG_Tensor* UG_Polygamma(UG_Context* ctx, UG_Tensor* a, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Polygamma">, {One("a", a), One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Pow(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Pow">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Prod(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                   int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"Prod">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Tensor* UG_PseudoInverse(UG_Context* ctx, UG_Tensor* input, double rcond, UG_Status* status) {
  return RunForOne(ctx, {Def<"PseudoInverse">, {One("input", input)}, {{"rcond", rcond}}},
                   0, status);
}

UG_Code UG_Qr(UG_Context* ctx, UG_Tensor* input, int32_t full_matrices, UG_Tensor** outputs,
              UG_Status* status) {
  return RunForAll(ctx, {Def<"Qr">, {One("input", input)}, {{"full_matrices", full_matrices}}},
                   outputs, 2, status);
}

UG_Tensor* UG_RFFT(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                   int32_t num_fft_length, UG_Status* status) {
  return RunForOne(ctx, {Def<"RFFT">, {One("input", input),
                   Array("fft_length", fft_length, num_fft_length)}, {}}, 0, status);
}

UG_Tensor* UG_RFFT2D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                     int32_t num_fft_length, UG_Status* status) {
  return RunForOne(ctx, {Def<"RFFT2D">, {One("input", input),
                   Array("fft_length", fft_length, num_fft_length)}, {}}, 0, status);
}

UG_Tensor* UG_RFFT3D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                     int32_t num_fft_length, UG_Status* status) {
  return RunForOne(ctx, {Def<"RFFT3D">, {One("input", input),
                   Array("fft_length", fft_length, num_fft_length)}, {}}, 0, status);
}

UG_Tensor* UG_Range(UG_Context* ctx, UG_Tensor* start, UG_Tensor* limit, UG_Tensor* delta,
                    UG_Status* status) {
  return RunForOne(ctx, {Def<"Range">, {One("start", start), One("limit", limit),
                   One("delta", delta)}, {}}, 0, status);
}

UG_Tensor* UG_Rank(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Rank">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_Real(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Real">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_RealDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"RealDiv">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Reciprocal(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Reciprocal">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Relu(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Relu">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Relu6(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Relu6">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Repeat(UG_Context* ctx, UG_Tensor* x, const int64_t* repeats, int32_t num_repeats,
                     int64_t axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"Repeat">, {One("x", x), Array("repeats", repeats, num_repeats)},
                   {{"axis", axis}}}, 0, status);
}

UG_Tensor* UG_Reshape(UG_Context* ctx, UG_Tensor* tensor, const int64_t* shape, int32_t num_shape,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"Reshape">, {One("tensor", tensor), Array("shape", shape, num_shape)},
                   {}}, 0, status);
}

UG_Tensor* UG_ResizeBilinear(UG_Context* ctx, UG_Tensor* images, const int64_t* size,
                             int32_t num_size, int32_t align_corners, int32_t half_pixel_centers,
                             UG_Status* status) {
  return RunForOne(ctx, {Def<"ResizeBilinear">, {One("images", images),
                   Array("size", size, num_size)}, {{"align_corners", align_corners},
                   {"half_pixel_centers", half_pixel_centers}}}, 0, status);
}

UG_Tensor* UG_ResizeNearestNeighbor(UG_Context* ctx, UG_Tensor* images, const int64_t* size,
                                    int32_t num_size, int32_t align_corners,
                                    int32_t half_pixel_centers, UG_Status* status) {
  return RunForOne(ctx, {Def<"ResizeNearestNeighbor">, {One("images", images),
                   Array("size", size, num_size)}, {{"align_corners", align_corners},
                   {"half_pixel_centers", half_pixel_centers}}}, 0, status);
}

UG_Tensor* UG_ReverseSequence(UG_Context* ctx, UG_Tensor* input, UG_Tensor* seq_lengths,
                              int64_t seq_dim, int64_t batch_dim, UG_Status* status) {
  return RunForOne(ctx, {Def<"ReverseSequence">, {One("input", input),
                   One("seq_lengths", seq_lengths)}, {{"seq_dim", seq_dim},
                   {"batch_dim", batch_dim}}}, 0, status);
}

UG_Tensor* UG_ReverseV2(UG_Context* ctx, UG_Tensor* tensor, const int64_t* axes, int32_t num_axes,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"ReverseV2">, {One("tensor", tensor), Array("axes", axes, num_axes)},
                   {}}, 0, status);
}

UG_Tensor* UG_RightShift(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"RightShift">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Roll(UG_Context* ctx, UG_Tensor* input, const int64_t* shift, int32_t num_shift,
                   const int64_t* axis, int32_t num_axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"Roll">, {One("input", input), Array("shift", shift, num_shift),
                   Array("axis", axis, num_axis)}, {}}, 0, status);
}

UG_Tensor* UG_Round(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Round">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_RoundDecimals(UG_Context* ctx, UG_Tensor* x, int64_t decimals, UG_Status* status) {
  return RunForOne(ctx, {Def<"RoundDecimals">, {One("x", x)}, {{"decimals", decimals}}}, 0, status);
}

UG_Tensor* UG_Rsqrt(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Rsqrt">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_ScatterNd(UG_Context* ctx, UG_Tensor* indices, UG_Tensor* updates,
                        const int64_t* shape, int32_t num_shape, UG_Status* status) {
  return RunForOne(ctx, {Def<"ScatterNd">, {One("indices", indices), One("updates", updates),
                   Array("shape", shape, num_shape)}, {}}, 0, status);
}

UG_Tensor* UG_SearchSorted(UG_Context* ctx, UG_Tensor* sorted, UG_Tensor* values, const char* side,
                           UG_Status* status) {
  return RunForOne(ctx, {Def<"SearchSorted">, {One("sorted", sorted), One("values", values)},
                   {{"side", side}}}, 0, status);
}

UG_Tensor* UG_SegmentMax(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                         UG_Status* status) {
  return RunForOne(ctx, {Def<"SegmentMax">, {One("data", data), One("segment_ids", segment_ids)},
                   {}}, 0, status);
}

UG_Tensor* UG_SegmentMean(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                          UG_Status* status) {
  return RunForOne(ctx, {Def<"SegmentMean">, {One("data", data), One("segment_ids", segment_ids)},
                   {}}, 0, status);
}

UG_Tensor* UG_SegmentMin(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                         UG_Status* status) {
  return RunForOne(ctx, {Def<"SegmentMin">, {One("data", data), One("segment_ids", segment_ids)},
                   {}}, 0, status);
}

UG_Tensor* UG_SegmentProd(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                          UG_Status* status) {
  return RunForOne(ctx, {Def<"SegmentProd">, {One("data", data), One("segment_ids", segment_ids)},
                   {}}, 0, status);
}

UG_Tensor* UG_SegmentSum(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                         UG_Status* status) {
  return RunForOne(ctx, {Def<"SegmentSum">, {One("data", data), One("segment_ids", segment_ids)},
                   {}}, 0, status);
}

UG_Tensor* UG_SelectV2(UG_Context* ctx, UG_Tensor* condition, UG_Tensor* t, UG_Tensor* e,
                       UG_Status* status) {
  return RunForOne(ctx, {Def<"SelectV2">, {One("condition", condition), One("t", t), One("e", e)},
                   {}}, 0, status);
}

UG_Code UG_SelfAdjointEigV2(UG_Context* ctx, UG_Tensor* input, int32_t compute_v,
                            UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"SelfAdjointEigV2">, {One("input", input)},
                   {{"compute_v", compute_v}}}, outputs, 2, status);
}

UG_Tensor* UG_Selu(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Selu">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Shape(UG_Context* ctx, UG_Tensor* input, UG_DataType out_type, UG_Status* status) {
  return RunForOne(ctx, {Def<"Shape">, {One("input", input)}, {{"out_type", out_type}}}, 0, status);
}

UG_Code UG_ShapeN(UG_Context* ctx, UG_Tensor* const* input, int32_t num_input, UG_DataType out_type,
                  UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"ShapeN">, {List("input", input, num_input)},
                   {{"out_type", out_type}}}, outputs, num_outputs, status);
}

UG_Tensor* UG_Sigmoid(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sigmoid">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_SigmoidCrossEntropyWithLogits(UG_Context* ctx, UG_Tensor* logits, UG_Tensor* labels,
                                            UG_Status* status) {
  return RunForOne(ctx, {Def<"SigmoidCrossEntropyWithLogits">, {One("logits", logits),
                   One("labels", labels)}, {}}, 0, status);
}

UG_Tensor* UG_Sign(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sign">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Silu(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Silu">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Sin(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sin">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Sinh(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sinh">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Size(UG_Context* ctx, UG_Tensor* input, UG_DataType out_type, UG_Status* status) {
  return RunForOne(ctx, {Def<"Size">, {One("input", input)}, {{"out_type", out_type}}}, 0, status);
}

UG_Tensor* UG_Slice(UG_Context* ctx, UG_Tensor* input, const int64_t* begin, int32_t num_begin,
                    const int64_t* size, int32_t num_size, UG_Status* status) {
  return RunForOne(ctx, {Def<"Slice">, {One("input", input), Array("begin", begin, num_begin),
                   Array("size", size, num_size)}, {}}, 0, status);
}

UG_Tensor* UG_Softmax(UG_Context* ctx, UG_Tensor* logits, UG_Status* status) {
  return RunForOne(ctx, {Def<"Softmax">, {One("logits", logits)}, {}}, 0, status);
}

UG_Tensor* UG_SoftmaxCrossEntropyWithLogits(UG_Context* ctx, UG_Tensor* logits, UG_Tensor* labels,
                                            UG_Status* status) {
  return RunForOne(ctx, {Def<"SoftmaxCrossEntropyWithLogits">, {One("logits", logits),
                   One("labels", labels)}, {}}, 0, status);
}

UG_Tensor* UG_Softplus(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Softplus">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Softsign(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Softsign">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Sort(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sort">, {One("x", x)}, {{"axis", axis}}}, 0, status);
}

UG_Tensor* UG_SpaceToBatchND(UG_Context* ctx, UG_Tensor* input, const int64_t* block_shape,
                             int32_t num_block_shape, const int64_t* paddings, int32_t num_paddings,
                             UG_Status* status) {
  return RunForOne(ctx, {Def<"SpaceToBatchND">, {One("input", input),
                   Array("block_shape", block_shape, num_block_shape),
                   Pairs("paddings", paddings, num_paddings)}, {}}, 0, status);
}

UG_Tensor* UG_SpaceToDepth(UG_Context* ctx, UG_Tensor* input, int64_t block_size,
                           const char* data_format, UG_Status* status) {
  return RunForOne(ctx, {Def<"SpaceToDepth">, {One("input", input)}, {{"block_size", block_size},
                   {"data_format", data_format}}}, 0, status);
}

UG_Tensor* UG_SparseSoftmaxCrossEntropyWithLogits(UG_Context* ctx, UG_Tensor* logits,
                                                  UG_Tensor* labels, UG_Status* status) {
  return RunForOne(ctx, {Def<"SparseSoftmaxCrossEntropyWithLogits">, {One("logits", logits),
                   One("labels", labels)}, {}}, 0, status);
}

UG_Code UG_Split(UG_Context* ctx, UG_Tensor* value, int64_t axis, int64_t num_split,
                 UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"Split">, {Integer("axis", axis), One("value", value)},
                   {{"num_split", num_split}}}, outputs, num_outputs, status);
}

UG_Code UG_SplitV(UG_Context* ctx, UG_Tensor* value, const int64_t* sizes, int32_t num_sizes,
                  int64_t axis, int64_t num_split, UG_Tensor** outputs, int32_t num_outputs,
                  UG_Status* status) {
  return RunForAll(ctx, {Def<"SplitV">, {One("value", value), Array("sizes", sizes, num_sizes),
                   Integer("axis", axis)}, {{"num_split", num_split}}},
                   outputs, num_outputs, status);
}

UG_Tensor* UG_Sqrt(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sqrt">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Square(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Square">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_SquaredDifference(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"SquaredDifference">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Squeeze(UG_Context* ctx, UG_Tensor* input, const int64_t* axes, int32_t num_axes,
                      UG_Status* status) {
  return RunForOne(ctx, {Def<"Squeeze">, {One("input", input)}, {{"squeeze_dims", axes, num_axes}}},
                   0, status);
}

UG_Tensor* UG_StandardDeviation(UG_Context* ctx, UG_Tensor* x, const int64_t* axes,
                                int32_t num_axes, int32_t keep_dims, double ddof,
                                UG_Status* status) {
  return RunForOne(ctx, {Def<"StandardDeviation">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}, {"ddof", ddof}}}, 0, status);
}

UG_Tensor* UG_StatelessRandomCategorical(UG_Context* ctx, UG_Tensor* logits, UG_Tensor* seed,
                                         int64_t num_samples, UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessRandomCategorical">, {One("logits", logits),
                   One("seed", seed)}, {{"num_samples", num_samples}}}, 0, status);
}

UG_Tensor* UG_StatelessRandomGammaV2(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                     UG_Tensor* seed, UG_Tensor* alpha, UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessRandomGammaV2">, {Array("shape", shape, num_shape),
                   One("seed", seed), One("alpha", alpha)}, {}}, 0, status);
}

UG_Tensor* UG_StatelessRandomIntegers(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                      UG_Tensor* seed, UG_Tensor* minval, UG_Tensor* maxval,
                                      UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessRandomIntegers">, {Array("shape", shape, num_shape),
                   One("seed", seed), One("minval", minval), One("maxval", maxval)}, {}},
                   0, status);
}

UG_Tensor* UG_StatelessRandomNormal(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                    UG_Tensor* seed, UG_DataType dtype, UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessRandomNormal">, {Array("shape", shape, num_shape),
                   One("seed", seed)}, {{"dtype", dtype}}}, 0, status);
}

UG_Tensor* UG_StatelessRandomPoisson(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                     UG_Tensor* seed, UG_Tensor* lam, UG_DataType dtype,
                                     UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessRandomPoisson">, {Array("shape", shape, num_shape),
                   One("seed", seed), One("lam", lam)}, {{"dtype", dtype}}}, 0, status);
}

UG_Tensor* UG_StatelessRandomUniform(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                     UG_Tensor* seed, UG_DataType dtype, UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessRandomUniform">, {Array("shape", shape, num_shape),
                   One("seed", seed)}, {{"dtype", dtype}}}, 0, status);
}

UG_Tensor* UG_StatelessTruncatedNormal(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                       UG_Tensor* seed, UG_DataType dtype, UG_Status* status) {
  return RunForOne(ctx, {Def<"StatelessTruncatedNormal">, {Array("shape", shape, num_shape),
                   One("seed", seed)}, {{"dtype", dtype}}}, 0, status);
}

UG_Tensor* UG_StopGradient(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"StopGradient">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_StridedSlice(UG_Context* ctx, UG_Tensor* input, const int64_t* begin,
                           int32_t num_begin, const int64_t* end, int32_t num_end,
                           const int64_t* strides, int32_t num_strides, int64_t begin_mask,
                           int64_t end_mask, int64_t ellipsis_mask, int64_t new_axis_mask,
                           int64_t shrink_axis_mask, UG_Status* status) {
  return RunForOne(ctx, {Def<"StridedSlice">, {One("input", input),
                   Array("begin", begin, num_begin), Array("end", end, num_end),
                   Array("strides", strides, num_strides)}, {{"begin_mask", begin_mask},
                   {"end_mask", end_mask}, {"ellipsis_mask", ellipsis_mask},
                   {"new_axis_mask", new_axis_mask}, {"shrink_axis_mask", shrink_axis_mask}}},
                   0, status);
}

UG_Tensor* UG_Sub(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sub">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Sum(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status) {
  return RunForOne(ctx, {Def<"Sum">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}}}, 0, status);
}

UG_Code UG_Svd(UG_Context* ctx, UG_Tensor* input, int32_t compute_uv, int32_t full_matrices,
               UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"Svd">, {One("input", input)}, {{"compute_uv", compute_uv},
                   {"full_matrices", full_matrices}}}, outputs, 3, status);
}

UG_Tensor* UG_Tan(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Tan">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_Tanh(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Tanh">, {One("x", x)}, {}}, 0, status);
}

UG_Code UG_TensorListConcatV2(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* element_shape,
                              UG_Tensor* leading_dims, UG_DataType element_dtype,
                              UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"TensorListConcatV2">, {One("input_handle", input_handle),
                   One("element_shape", element_shape), One("leading_dims", leading_dims)},
                   {{"element_dtype", element_dtype}}}, outputs, 2, status);
}

UG_Tensor* UG_TensorListFromTensor(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* element_shape,
                                   UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListFromTensor">, {One("tensor", tensor),
                   One("element_shape", element_shape)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListGather(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* indices,
                               UG_Tensor* element_shape, UG_DataType element_dtype,
                               UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListGather">, {One("input_handle", input_handle),
                   One("indices", indices), One("element_shape", element_shape)},
                   {{"element_dtype", element_dtype}}}, 0, status);
}

UG_Tensor* UG_TensorListGetItem(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* index,
                                UG_Tensor* element_shape, UG_DataType element_dtype,
                                UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListGetItem">, {One("input_handle", input_handle),
                   One("index", index), One("element_shape", element_shape)},
                   {{"element_dtype", element_dtype}}}, 0, status);
}

UG_Tensor* UG_TensorListLength(UG_Context* ctx, UG_Tensor* input_handle, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListLength">, {One("input_handle", input_handle)}, {}},
                   0, status);
}

UG_Code UG_TensorListPopBack(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* element_shape,
                             UG_DataType element_dtype, UG_Tensor** outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"TensorListPopBack">, {One("input_handle", input_handle),
                   One("element_shape", element_shape)}, {{"element_dtype", element_dtype}}},
                   outputs, 2, status);
}

UG_Tensor* UG_TensorListPushBack(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* tensor,
                                 UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListPushBack">, {One("input_handle", input_handle),
                   One("tensor", tensor)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListReserve(UG_Context* ctx, UG_Tensor* element_shape, UG_Tensor* num_elements,
                                UG_DataType element_dtype, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListReserve">, {One("element_shape", element_shape),
                   One("num_elements", num_elements)}, {{"element_dtype", element_dtype}}},
                   0, status);
}

UG_Tensor* UG_TensorListResize(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* size,
                               UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListResize">, {One("input_handle", input_handle),
                   One("size", size)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListScatterIntoExistingList(UG_Context* ctx, UG_Tensor* input_handle,
                                                UG_Tensor* tensor, UG_Tensor* indices,
                                                UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListScatterIntoExistingList">,
                   {One("input_handle", input_handle), One("tensor", tensor),
                   One("indices", indices)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListScatterV2(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                                  UG_Tensor* element_shape, UG_Tensor* num_elements,
                                  UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListScatterV2">, {One("tensor", tensor),
                   One("indices", indices), One("element_shape", element_shape),
                   One("num_elements", num_elements)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListSetItem(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* index,
                                UG_Tensor* item, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListSetItem">, {One("input_handle", input_handle),
                   One("index", index), One("item", item)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListSplit(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* element_shape,
                              UG_Tensor* lengths, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListSplit">, {One("tensor", tensor),
                   One("element_shape", element_shape), One("lengths", lengths)}, {}}, 0, status);
}

UG_Tensor* UG_TensorListStack(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* element_shape,
                              UG_DataType element_dtype, int64_t num_elements, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorListStack">, {One("input_handle", input_handle),
                   One("element_shape", element_shape)}, {{"element_dtype", element_dtype},
                   {"num_elements", num_elements}}}, 0, status);
}

UG_Tensor* UG_TensorScatterAdd(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorScatterAdd">, {One("tensor", tensor), One("indices", indices),
                   One("updates", updates)}, {}}, 0, status);
}

UG_Tensor* UG_TensorScatterMax(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorScatterMax">, {One("tensor", tensor), One("indices", indices),
                   One("updates", updates)}, {}}, 0, status);
}

UG_Tensor* UG_TensorScatterMin(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorScatterMin">, {One("tensor", tensor), One("indices", indices),
                   One("updates", updates)}, {}}, 0, status);
}

UG_Tensor* UG_TensorScatterMul(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorScatterMul">, {One("tensor", tensor), One("indices", indices),
                   One("updates", updates)}, {}}, 0, status);
}

UG_Tensor* UG_TensorScatterSub(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorScatterSub">, {One("tensor", tensor), One("indices", indices),
                   One("updates", updates)}, {}}, 0, status);
}

UG_Tensor* UG_TensorScatterUpdate(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                                  UG_Tensor* updates, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorScatterUpdate">, {One("tensor", tensor),
                   One("indices", indices), One("updates", updates)}, {}}, 0, status);
}

UG_Tensor* UG_TensorStridedSliceUpdate(UG_Context* ctx, UG_Tensor* input, const int64_t* begin,
                                       int32_t num_begin, const int64_t* end, int32_t num_end,
                                       const int64_t* strides, int32_t num_strides,
                                       UG_Tensor* value, int64_t begin_mask, int64_t end_mask,
                                       int64_t ellipsis_mask, int64_t new_axis_mask,
                                       int64_t shrink_axis_mask, UG_Status* status) {
  return RunForOne(ctx, {Def<"TensorStridedSliceUpdate">, {One("input", input),
                   Array("begin", begin, num_begin), Array("end", end, num_end),
                   Array("strides", strides, num_strides), One("value", value)},
                   {{"begin_mask", begin_mask}, {"end_mask", end_mask},
                   {"ellipsis_mask", ellipsis_mask}, {"new_axis_mask", new_axis_mask},
                   {"shrink_axis_mask", shrink_axis_mask}}}, 0, status);
}

UG_Tensor* UG_Tensordot(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, const int64_t* axes_a,
                        int32_t num_axes_a, const int64_t* axes_b, int32_t num_axes_b,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"Tensordot">, {One("a", a), One("b", b)},
                   {{"axes_a", axes_a, num_axes_a}, {"axes_b", axes_b, num_axes_b}}}, 0, status);
}

UG_Tensor* UG_Tile(UG_Context* ctx, UG_Tensor* input, const int64_t* multiples,
                   int32_t num_multiples, UG_Status* status) {
  return RunForOne(ctx, {Def<"Tile">, {One("input", input),
                   Array("multiples", multiples, num_multiples)}, {}}, 0, status);
}

UG_Code UG_TopKV2(UG_Context* ctx, UG_Tensor* input, int64_t k, UG_Tensor** outputs,
                  UG_Status* status) {
  return RunForAll(ctx, {Def<"TopKV2">, {One("input", input), Integer("k", k)}, {}},
                   outputs, 2, status);
}

UG_Tensor* UG_Transpose(UG_Context* ctx, UG_Tensor* x, const int64_t* perm, int32_t num_perm,
                        UG_Status* status) {
  return RunForOne(ctx, {Def<"Transpose">, {One("x", x), Array("perm", perm, num_perm)}, {}},
                   0, status);
}

UG_Tensor* UG_Tril(UG_Context* ctx, UG_Tensor* x, int64_t offset, UG_Status* status) {
  return RunForOne(ctx, {Def<"Tril">, {One("x", x)}, {{"offset", offset}}}, 0, status);
}

UG_Tensor* UG_Triu(UG_Context* ctx, UG_Tensor* x, int64_t offset, UG_Status* status) {
  return RunForOne(ctx, {Def<"Triu">, {One("x", x)}, {{"offset", offset}}}, 0, status);
}

UG_Tensor* UG_Trunc(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"Trunc">, {One("x", x)}, {}}, 0, status);
}

UG_Tensor* UG_TruncateDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"TruncateDiv">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_TruncateMod(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"TruncateMod">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Code UG_UniqueWithCounts(UG_Context* ctx, UG_Tensor* x, UG_DataType out_idx, UG_Tensor** outputs,
                            UG_Status* status) {
  return RunForAll(ctx, {Def<"UniqueWithCounts">, {One("x", x)}, {{"out_idx", out_idx}}},
                   outputs, 3, status);
}

UG_Code UG_Unpack(UG_Context* ctx, UG_Tensor* value, int64_t num, int64_t axis, UG_Tensor** outputs,
                  int32_t num_outputs, UG_Status* status) {
  return RunForAll(ctx, {Def<"Unpack">, {One("value", value)}, {{"num", num}, {"axis", axis}}},
                   outputs, num_outputs, status);
}

UG_Tensor* UG_UnsortedSegmentMax(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                 int64_t num_segments, UG_Status* status) {
  return RunForOne(ctx, {Def<"UnsortedSegmentMax">, {One("data", data),
                   One("segment_ids", segment_ids), Integer("num_segments", num_segments)}, {}},
                   0, status);
}

UG_Tensor* UG_UnsortedSegmentMean(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                  int64_t num_segments, UG_Status* status) {
  return RunForOne(ctx, {Def<"UnsortedSegmentMean">, {One("data", data),
                   One("segment_ids", segment_ids), Integer("num_segments", num_segments)}, {}},
                   0, status);
}

UG_Tensor* UG_UnsortedSegmentMin(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                 int64_t num_segments, UG_Status* status) {
  return RunForOne(ctx, {Def<"UnsortedSegmentMin">, {One("data", data),
                   One("segment_ids", segment_ids), Integer("num_segments", num_segments)}, {}},
                   0, status);
}

UG_Tensor* UG_UnsortedSegmentProd(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                  int64_t num_segments, UG_Status* status) {
  return RunForOne(ctx, {Def<"UnsortedSegmentProd">, {One("data", data),
                   One("segment_ids", segment_ids), Integer("num_segments", num_segments)}, {}},
                   0, status);
}

UG_Tensor* UG_UnsortedSegmentSum(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                 int64_t num_segments, UG_Status* status) {
  return RunForOne(ctx, {Def<"UnsortedSegmentSum">, {One("data", data),
                   One("segment_ids", segment_ids), Integer("num_segments", num_segments)}, {}},
                   0, status);
}

UG_Tensor* UG_UpperBound(UG_Context* ctx, UG_Tensor* sorted_inputs, UG_Tensor* values,
                         UG_DataType out_type, UG_Status* status) {
  return RunForOne(ctx, {Def<"UpperBound">, {One("sorted_inputs", sorted_inputs),
                   One("values", values)}, {{"out_type", out_type}}}, 0, status);
}

UG_Tensor* UG_Variance(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                       int32_t keep_dims, double ddof, UG_Status* status) {
  return RunForOne(ctx, {Def<"Variance">, {One("x", x), Array("axes", axes, num_axes)},
                   {{"keep_dims", keep_dims}, {"ddof", ddof}}}, 0, status);
}

UG_Tensor* UG_Where(UG_Context* ctx, UG_Tensor* input, UG_Status* status) {
  return RunForOne(ctx, {Def<"Where">, {One("input", input)}, {}}, 0, status);
}

UG_Tensor* UG_Xdivy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Xdivy">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Xlog1py(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Xlog1py">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_Xlogy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) {
  return RunForOne(ctx, {Def<"Xlogy">, {One("x", x), One("y", y)}, {}}, 0, status);
}

UG_Tensor* UG_ZerosLike(UG_Context* ctx, UG_Tensor* x, UG_Status* status) {
  return RunForOne(ctx, {Def<"ZerosLike">, {One("x", x)}, {}}, 0, status);
}

}  // extern "C"
}  // namespace ug::c
