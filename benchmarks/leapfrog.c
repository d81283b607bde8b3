/* A leapfrog step of the eight schools model, called from C and inside a compiled loop, beside the
 * same step with a gradient that is written by hand. */

#define _POSIX_C_SOURCE 199309L

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unigrad/unigrad.h>

enum { kSchools = 8, kSize = kSchools + 2, kSteps = 1000, kRounds = 50 };

static const double kEffects[kSchools] = {28, 8, -3, 7, -1, 1, 18, 12};
static const double kErrors[kSchools] = {15, 10, 16, 11, 9, 11, 10, 18};
static const double kStepSize = 0.005;

/* The position is mu, log tau, and a standard score for each school. */
static __attribute__((noinline)) void StepByHand(double* q, double* p) {
  const double mu = q[0], tau = exp(q[1]), ratio = tau * tau / 25;
  double slope[kSize] = {-mu / 25, 1 - 2 * ratio / (1 + ratio)};
  for (int i = 0; i < kSchools; ++i) {
    const double z = q[2 + i], miss = (mu + tau * z - kEffects[i]) / (kErrors[i] * kErrors[i]);
    slope[0] -= miss;
    slope[1] -= miss * tau * z;
    slope[2 + i] = -z - miss * tau;
  }
  for (int i = 0; i < kSize; ++i) {
    p[i] += kStepSize * slope[i];
    q[i] += kStepSize * p[i];
  }
}

static UG_Tensor* Vector(UG_Context* c, const double* values, int64_t size, UG_Status* s) {
  return UG_NewTensor(c, UG_FLOAT64, &size, 1, values, size * sizeof(double), s);
}

static UG_Tensor* Times(UG_Context* c, double factor, UG_Tensor* x, UG_Status* s) {
  return UG_Mul(c, UG_NewScalar(c, UG_FLOAT64, factor, s), x, s);
}

static UG_Tensor* Part(UG_Context* c, UG_Tensor* x, int64_t first, int64_t size, UG_Status* s) {
  return UG_Slice(c, x, &first, 1, &size, 1, s);
}

/* The logarithm of the standard normal density at the elements, but for a constant. */
static UG_Tensor* Normal(UG_Context* c, UG_Tensor* x, UG_Status* s) {
  const int64_t axis = 0;
  return Times(c, -0.5, UG_Sum(c, UG_Square(c, x, s), &axis, 1, 1, s), s);
}

static UG_Tensor* LogDensity(UG_Context* c, UG_Tensor* q, UG_Status* s) {
  UG_Tensor *mu = Part(c, q, 0, 1, s), *log_tau = Part(c, q, 1, 1, s);
  UG_Tensor *tau = UG_Exp(c, log_tau, s), *z = Part(c, q, 2, kSchools, s);
  UG_Tensor* means = UG_AddV2(c, mu, UG_Mul(c, tau, z, s), s);
  UG_Tensor* misses = UG_Sub(c, means, Vector(c, kEffects, kSchools, s), s);
  UG_Tensor* terms[] = {
      Normal(c, Times(c, 0.2, mu, s), s),
      UG_Sub(c, log_tau, UG_Log1p(c, UG_Square(c, Times(c, 0.2, tau, s), s), s), s),
      Normal(c, z, s), Normal(c, UG_RealDiv(c, misses, Vector(c, kErrors, kSchools, s), s), s)};
  return UG_AddN(c, terms, 4, s);
}

/* (q, p) -> (q, p) */
static void Step(UG_Context* c, UG_Tensor* const* in, int32_t num_inputs, UG_Tensor** out,
                 int32_t num_outputs, void* user, UG_Status* s) {
  (void)num_inputs, (void)num_outputs, (void)user;
  UG_Context* tape = UG_NewTape(c, 0, s);
  UG_Watch(tape, in[0], s);
  UG_Tensor *density = LogDensity(tape, in[0], s), *slope = NULL;
  UG_Gradient(tape, &density, NULL, 1, in, 1, &slope, s);
  out[1] = UG_AddV2(c, in[1], Times(c, kStepSize, slope, s), s);
  out[0] = UG_AddV2(c, in[0], Times(c, kStepSize, out[1], s), s);
  UG_DeleteContext(tape);
}

static double Nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void Always(UG_Context* c, UG_Tensor* const* in, int32_t num_inputs, UG_Tensor** out,
                   int32_t num_outputs, void* user, UG_Status* s) {
  (void)in, (void)num_inputs, (void)num_outputs, (void)user;
  out[0] = UG_NewScalar(c, UG_BOOL, 1, s);
}

/* All steps as one loop. `user` is the step. */
static void Trajectory(UG_Context* c, UG_Tensor* const* in, int32_t num_inputs, UG_Tensor** out,
                       int32_t num_outputs, void* user, UG_Status* s) {
  (void)num_outputs;
  UG_Function* always = UG_NewFunction("always", Always, 1, NULL, NULL, s);
  UG_LoopOptions* options = UG_NewLoopOptions(s);
  UG_SetMaxTrips(options, kSteps, s);
  UG_While(c, always, user, in, num_inputs, out, options, s);
  UG_DeleteLoopOptions(options);
  UG_DeleteFunction(always);
}

/* The least time of a step. Without a function it is taken by hand. Leaves the last position. */
static double Time(UG_Context* c, UG_Function* function, int calls, double* q, UG_Status* s) {
  double least = INFINITY, p[kSize];
  for (int round = 0; round < kRounds; ++round) {
    for (int i = 0; i < kSize; ++i) q[i] = sin(i), p[i] = cos(i);
    UG_Tensor *now[] = {Vector(c, q, kSize, s), Vector(c, p, kSize, s)}, *next[2];
    const double start = Nanoseconds();
    for (int i = 0; function == NULL && i < calls; ++i) StepByHand(q, p);
    for (int i = 0; function != NULL && i < calls; ++i) {
      UG_Call(c, function, now, 2, next, 2, s);
      for (int j = 0; j < 2; ++j) UG_ReleaseTensor(now[j]), now[j] = next[j];
    }
    least = fmin(least, (Nanoseconds() - start) / kSteps);
    if (function != NULL) UG_ReadTensor(now[0], q, kSize * sizeof(double), s);
    for (int j = 0; j < 2; ++j) UG_ReleaseTensor(now[j]);
  }
  return least;
}

int main(void) {
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Function* step = UG_NewFunction("step", Step, 2, NULL, NULL, s);
  UG_Function* trajectory = UG_NewFunction("trajectory", Trajectory, 2, step, NULL, s);
  double q[3][kSize];
  const double by_hand = Time(eager, NULL, kSteps, q[0], s);
  const double called = Time(eager, step, kSteps, q[1], s);
  const double looped = Time(eager, trajectory, 1, q[2], s);
  printf("A leapfrog step takes %.0f ns by hand, %.0f ns as a call and %.0f ns in a loop.\n",
         by_hand, called, looped);

  int failed = UG_GetCode(s) != UG_OK;
  for (int i = 0; i < kSize; ++i)
    failed |= !(fabs(q[1][i] - q[0][i]) + fabs(q[2][i] - q[0][i]) < 1e-9);
  if (failed) fprintf(stderr, "The steps do not agree. %s\n", UG_GetMessage(s));
  UG_DeleteFunction(trajectory);
  UG_DeleteFunction(step);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return failed;
}
