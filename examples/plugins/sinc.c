/* An op as a plug-in: Sinc(x) = sin(x) / x for float64, which is 1 at 0.
 *
 * With the attribute `order` it is that derivative of the function, so the op is its own gradient
 * rule, to any order, and is right at 0, where the quotient rule gives NaN. */

#include <math.h>
#include <stdlib.h>
#include <unigrad/unigrad.h>

enum { kMaxOrder = 8, kSeriesTerms = 60 };

static double sinc(double x, int order) {
  const double cosines[] = {1, 0, -1, 0}; /* cos(k pi / 2) */
  if (isinf(x)) return 0;
  if (fabs(x) < 4) { /* The series of the integral of t^n cos(x t + n pi / 2) over [0, 1]. */
    double sum = 0, term = 1;
    for (int k = 0; k < kSeriesTerms; ++k) {
      sum += cosines[(order + k) % 4] * term / (order + k + 1);
      term *= x / (k + 1);
    }
    return sum;
  }
  double value = 0; /* Differentiating x f = sin x gives x f(n) + n f(n - 1) = sin(x + n pi / 2). */
  for (int n = 0; n <= order; ++n) {
    value = (cosines[n % 4] * sin(x) + cosines[(n + 3) % 4] * cos(x) - n * value) / x;
  }
  return value;
}

static void shape(UG_Inference* inference, const UG_Op* op, int32_t num_in, void* user,
                  UG_Status* s) {
  const int64_t order = UG_GetAttrInt(op, "order", s);
  if (UG_InferenceInputType(inference, 0) != UG_FLOAT64 || order < 0 || order > kMaxOrder) {
    UG_SetStatus(s, UG_INVALID_ARGUMENT, "Sinc: x must be float64, and order from 0 to 8");
  }
  UG_InferOutputLike(inference, 0, 0, s);
}

static void kernel(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* in, int32_t num_in,
                   UG_Tensor** out, int32_t num_out, void* user, UG_Status* s) {
  const int order = (int)UG_GetAttrInt(op, "order", s);
  const int64_t size = UG_TensorSize(in[0]);
  const double* x = UG_TensorData(in[0], s);
  double* y = calloc((size_t)size + 1, sizeof *y);
  if (y == NULL) UG_SetStatus(s, UG_RESOURCE_EXHAUSTED, "Sinc: out of memory");
  for (int64_t i = 0; x != NULL && y != NULL && i < size; ++i) y[i] = sinc(x[i], order);
  out[0] = UG_AdoptTensor(ctx, UG_FLOAT64, UG_TensorDims(in[0]), UG_TensorRank(in[0]), y,
                          UG_TensorByteSize(in[0]), y, free, s);
}

static void gradient(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* in, const int32_t* wanted,
                     int32_t num_in, UG_Tensor* const* out, UG_Tensor* const* upstream,
                     int32_t num_out, UG_Tensor** gradients, void* user, UG_Status* s) {
  UG_Op* derivative = UG_NewOp("Sinc", s);
  UG_SetAttrInt(derivative, "order", UG_GetAttrInt(op, "order", s) + 1, s);
  UG_Tensor* slope = NULL;
  UG_Execute(ctx, derivative, in, 1, &slope, 1, s);
  gradients[0] = UG_MulNoNan(ctx, slope, upstream[0], s);
  UG_DeleteOp(derivative);
}

void unigrad_plugin_init(UG_Status* s) {
  UG_OpDefinition* definition = UG_NewOpDefinition("Sinc", 1, 1, NULL, NULL, s);
  UG_SetOpSummary(definition, "sin(x) / x, or its derivative of the given order.", s);
  UG_DeclareAttrInt(definition, "order", 0, s);
  UG_SetShapeRule(definition, shape, s);
  UG_SetKernel(definition, kernel, s);
  UG_SetGradientRule(definition, gradient, s);
  UG_RegisterOp(definition, s);
  UG_DeleteOpDefinition(definition);
}
