/* Estimates how unsteady a moving body is, and how noisy the sensor of its position, by
 * differentiating the likelihood that a Kalman filter gives to the readings. */

#include <math.h>
#include <stdio.h>
#include <unigrad/unigrad.h>

enum { kSteps = 300 };
static const double kTruePush = 0.2, kTrueNoise = 0.5;

/* The state, a position and a velocity, goes to a * x plus noise of covariance q. A reading is h *
 * x plus noise of covariance r. */
typedef struct {
  UG_Tensor *a, *h, *q, *r;
} System;

static UG_Tensor* matrix(UG_Context* ctx, int64_t rows, int64_t columns, const double* elements,
                         UG_Status* s) {
  const int64_t shape[] = {rows, columns};
  return UG_NewTensor(ctx, UG_FLOAT64, shape, 2, elements, rows * columns * sizeof *elements, s);
}

/* m * p * m' + noise */
static UG_Tensor* spread(UG_Context* ctx, UG_Tensor* m, UG_Tensor* p, UG_Tensor* noise,
                         UG_Status* s) {
  return UG_AddV2(ctx, UG_MatMul(ctx, UG_MatMul(ctx, m, p, 0, 0, s), m, 0, 1, s), noise, s);
}

/* inputs: the state's mean and covariance, a reading. outputs: those two after it, and minus its
 * log likelihood, less a constant. */
static void update(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                   int32_t num_out, void* user, UG_Status* s) {
  const System* m = user;
  UG_Tensor *x = UG_MatMul(ctx, m->a, in[0], 0, 0, s), *p = spread(ctx, m->a, in[1], m->q, s);
  UG_Tensor* l = UG_Cholesky(ctx, spread(ctx, m->h, p, m->r, s), s);
  UG_Tensor* surprise = UG_Sub(ctx, in[2], UG_MatMul(ctx, m->h, x, 0, 0, s), s);
  UG_Tensor* z = UG_MatrixTriangularSolve(ctx, l, surprise, 1, 0, s);
  UG_Tensor* gain = UG_MatrixTriangularSolve(ctx, l, UG_MatMul(ctx, m->h, p, 0, 0, s), 1, 0, s);
  out[0] = UG_AddV2(ctx, x, UG_MatMul(ctx, gain, z, 1, 0, s), s);
  out[1] = UG_Sub(ctx, p, UG_MatMul(ctx, gain, gain, 1, 0, s), s);
  const int64_t axis = 0;
  UG_Tensor* logs = UG_Log(ctx, UG_Diagonal(ctx, l, 0, 0, 1, s), s);
  out[2] = UG_AddV2(ctx, UG_L2Loss(ctx, z, s), UG_Sum(ctx, logs, &axis, 1, 0, s), s);
}

/* inputs: the logarithms of the two variances, the readings. output: their mean loss. */
static void loss(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                 int32_t num_out, void* user, UG_Status* s) {
  const double motion[] = {1, 1, 0, 1}, position[] = {1, 0}, velocity[] = {0, 0, 0, 1};
  const double rest[] = {0, 0}, doubt[] = {1, 0, 0, 1};
  UG_Tensor *variances[2], *results[3];
  UG_Unpack(ctx, UG_Exp(ctx, in[0], s), 2, 0, variances, 2, s);
  System system = {matrix(ctx, 2, 2, motion, s), matrix(ctx, 1, 2, position, s),
                   UG_Mul(ctx, variances[0], matrix(ctx, 2, 2, velocity, s), s), variances[1]};
  UG_Tensor* start[] = {matrix(ctx, 2, 1, rest, s), matrix(ctx, 2, 2, doubt, s)};
  UG_Function* body = UG_NewFunction("update", update, 3, &system, NULL, s);
  UG_Scan(ctx, body, start, 2, in + 1, 1, results, 3, NULL, s);
  UG_DeleteFunction(body);
  const int64_t axis = 0;
  out[0] = UG_Mean(ctx, results[2], &axis, 1, 0, s);
}

int main(void) {
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* ctx = UG_NewScope(eager, s);
  const int64_t steps = kSteps, two = 2;
  UG_Tensor* pushes = UG_InitNormal(ctx, UG_FLOAT64, &steps, 1, 0, kTruePush, /*seed=*/1, s);
  UG_Tensor* errors = UG_InitNormal(ctx, UG_FLOAT64, &steps, 1, 0, kTrueNoise, /*seed=*/2, s);
  UG_Tensor* path = UG_Cumsum(ctx, UG_Cumsum(ctx, pushes, 0, 0, 0, s), 0, 0, 0, s);
  UG_Tensor *in[2], *out[2];
  in[0] = UG_Fill(ctx, &two, 1, UG_NewScalar(ctx, UG_FLOAT64, 0, s), s);
  in[1] = UG_AddV2(ctx, path, errors, s);

  const int32_t argument = 0;
  UG_Function* filter = UG_NewFunction("loss", loss, 1, NULL, NULL, s);
  UG_Function* step = UG_NewValueAndGradient(filter, &argument, 1, s);
  UG_Tensor* rate = UG_NewScalar(ctx, UG_FLOAT64, 3, s);
  for (int i = 0; i <= 15; ++i) {
    UG_Call(ctx, step, in, 2, out, 2, s);
    if (i % 5 == 0) printf("step %d: loss %.4f\n", i, UG_ReadScalar(out[0], s));
    in[0] = UG_Sub(ctx, in[0], UG_Mul(ctx, rate, out[1], s), s);
  }

  double logs[2] = {0};
  UG_ReadTensor(in[0], logs, sizeof logs, s);
  const double push = exp(logs[0] / 2), noise = exp(logs[1] / 2);
  printf("push %.3f, noise %.3f\n", push, noise);

  if (UG_GetCode(s) != UG_OK) fprintf(stderr, "kalman: %s\n", UG_GetMessage(s));
  UG_DeleteFunction(step);
  UG_DeleteFunction(filter);
  UG_DeleteContext(ctx);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return fabs(push / kTruePush - 1) < 0.2 && fabs(noise / kTrueNoise - 1) < 0.2 ? 0 : 1;
}
