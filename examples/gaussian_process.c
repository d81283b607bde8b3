/* Fits a Gaussian process to noisy samples of a sine, by maximising its marginal likelihood, and
 * predicts the curve between the samples. */

#include <math.h>
#include <stdio.h>
#include <unigrad/unigrad.h>

enum { kSamples = 60 };
/* The model's inputs. The parameters are the logarithms of a length, a variance and the noise's. */
enum { kParameters, kX, kY, kInputs };
static const double kTrueNoise = 0.1;

/* The signal's covariance between each of a column of points and each of a row. */
static UG_Tensor* covariance(UG_Context* ctx, UG_Tensor* const* p, UG_Tensor* column,
                             UG_Tensor* row, UG_Status* s) {
  UG_Tensor* apart = UG_RealDiv(ctx, UG_Sub(ctx, column, row, s), p[0], s);
  return UG_Mul(ctx, p[1], UG_Exp(ctx, UG_Neg(ctx, UG_Square(ctx, apart, s), s), s), s);
}

/* inputs: the model's. outputs: minus the log likelihood, less a constant; the posterior mean at 1.
 * With the samples' covariance L * L', all that is needed of its inverse are solves with L. */
static void model(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                  int32_t num_out, void* user, UG_Status* s) {
  const int64_t axis = 0, samples = kSamples;
  UG_Tensor* p[3];
  UG_Unpack(ctx, UG_Exp(ctx, in[kParameters], s), 3, 0, p, 3, s);
  UG_Tensor* x = UG_ExpandDims(ctx, in[kX], 1, s);
  UG_Tensor* noise = UG_DiagonalMatrix(ctx, UG_Fill(ctx, &samples, 1, p[2], s), 0, s);
  UG_Tensor* l = UG_Cholesky(ctx, UG_AddV2(ctx, covariance(ctx, p, x, in[kX], s), noise, s), s);
  UG_Tensor* z = UG_MatrixTriangularSolve(ctx, l, UG_ExpandDims(ctx, in[kY], 1, s), 1, 0, s);
  UG_Tensor* logs = UG_Log(ctx, UG_Diagonal(ctx, l, 0, 0, 1, s), s);
  out[0] = UG_AddV2(ctx, UG_L2Loss(ctx, z, s), UG_Sum(ctx, logs, &axis, 1, 0, s), s);

  UG_Tensor* with_new = covariance(ctx, p, x, UG_NewScalar(ctx, UG_FLOAT64, 1, s), s);
  out[1] = UG_MatMul(ctx, UG_MatrixTriangularSolve(ctx, l, with_new, 1, 0, s), z, 1, 0, s);
}

int main(void) {
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* ctx = UG_NewScope(eager, s);
  const int64_t samples = kSamples, three = 3;
  UG_Tensor *in[kInputs], *out[3];
  in[kParameters] = UG_Fill(ctx, &three, 1, UG_NewScalar(ctx, UG_FLOAT64, 0, s), s);
  in[kX] = UG_InitUniform(ctx, UG_FLOAT64, &samples, 1, -4, 4, /*seed=*/1, s);
  UG_Tensor* errors = UG_InitNormal(ctx, UG_FLOAT64, &samples, 1, 0, kTrueNoise, /*seed=*/2, s);
  in[kY] = UG_AddV2(ctx, UG_Sin(ctx, in[kX], s), errors, s);

  const int32_t argument = kParameters;
  UG_Function* fit = UG_NewFunction("model", model, 2, NULL, NULL, s);
  UG_Function* step = UG_NewValueAndGradient(fit, &argument, 1, s);
  UG_Tensor* rate = UG_NewScalar(ctx, UG_FLOAT64, 0.02, s);
  for (int i = 0; i <= 60; ++i) {
    UG_Call(ctx, step, in, kInputs, out, 3, s);
    if (i % 20 == 0) printf("step %d: loss %.3f\n", i, UG_ReadScalar(out[0], s));
    in[kParameters] = UG_Sub(ctx, in[kParameters], UG_Mul(ctx, rate, out[2], s), s);
  }

  double p[3] = {0};
  UG_ReadTensor(in[kParameters], p, sizeof p, s);
  const double noise = exp(p[2] / 2), mean = UG_ReadScalar(out[1], s);
  printf("length %.2f, noise %.3f; f(1) = %.3f, and sin(1) = %.3f\n", exp(p[0]), noise, mean,
         sin(1));

  if (UG_GetCode(s) != UG_OK) fprintf(stderr, "gaussian_process: %s\n", UG_GetMessage(s));
  UG_DeleteFunction(step);
  UG_DeleteFunction(fit);
  UG_DeleteContext(ctx);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return fabs(noise - kTrueNoise) < 0.03 && fabs(mean - sin(1)) < kTrueNoise ? 0 : 1;
}
