/* Finds a pendulum's damping from where it is after five seconds, by differentiating through an
 * adaptive ODE solver: a loop whose trip count depends on the damping. */

#include <math.h>
#include <stdio.h>
#include <unigrad/unigrad.h>

/* The loop's variables. The state is the vector (angle, angular velocity). */
enum { kTime, kStep, kState, kDamping, kVariables };
static const double kEnd = 5, kTolerance = 1e-5, kTrueDamping = 0.3;

static UG_Tensor* number(UG_Context* ctx, double value, UG_Status* s) {
  return UG_NewScalar(ctx, UG_FLOAT64, value, s);
}

static UG_Tensor* sum_of_squares(UG_Context* ctx, UG_Tensor* x, UG_Status* s) {
  const int64_t axis = 0;
  return UG_Sum(ctx, UG_Square(ctx, x, s), &axis, 1, 0, s);
}

/* The change of the state over one step, at the rate that it has at `state`. */
static UG_Tensor* change(UG_Context* ctx, UG_Tensor* state, UG_Tensor* const* v, UG_Status* s) {
  UG_Tensor* y[2];
  UG_Unpack(ctx, state, 2, 0, y, 2, s);
  UG_Tensor* gravity = UG_Mul(ctx, number(ctx, -9.81, s), UG_Sin(ctx, y[0], s), s);
  UG_Tensor* rate[] = {y[1], UG_Sub(ctx, gravity, UG_Mul(ctx, v[kDamping], y[1], s), s)};
  return UG_Mul(ctx, v[kStep], UG_Pack(ctx, rate, 2, 0, s), s);
}

static void unfinished(UG_Context* ctx, UG_Tensor* const* v, int32_t num_in, UG_Tensor** out,
                       int32_t num_out, void* user, UG_Status* s) {
  out[0] = UG_Less(ctx, v[kTime], number(ctx, kEnd, s), s);
}

/* One step of Heun's method. Its difference from Euler's estimates the error, which decides whether
 * the step counts and how long the next one is. */
static void attempt(UG_Context* ctx, UG_Tensor* const* v, int32_t num_in, UG_Tensor** out,
                    int32_t num_out, void* user, UG_Status* s) {
  UG_Tensor* euler = change(ctx, v[kState], v, s);
  UG_Tensor* guess = UG_AddV2(ctx, v[kState], euler, s);
  UG_Tensor* error =
      UG_Mul(ctx, number(ctx, 0.5, s), UG_Sub(ctx, change(ctx, guess, v, s), euler, s), s);
  UG_Tensor* size = UG_Sqrt(ctx, sum_of_squares(ctx, error, s), s);
  UG_Tensor* margin = UG_RealDiv(ctx, number(ctx, kTolerance, s), size, s);
  UG_Tensor* good = UG_GreaterEqual(ctx, margin, number(ctx, 1, s), s);
  out[kTime] = UG_SelectV2(ctx, good, UG_AddV2(ctx, v[kTime], v[kStep], s), v[kTime], s);
  out[kState] = UG_SelectV2(ctx, good, UG_AddV2(ctx, guess, error, s), v[kState], s);

  UG_Tensor* growth = UG_Mul(ctx, number(ctx, 0.9, s), UG_Sqrt(ctx, margin, s), s);
  UG_Tensor* left = UG_Sub(ctx, number(ctx, kEnd, s), out[kTime], s);
  /* The steps are the solver's choice, and no part of the physics. */
  out[kStep] = UG_StopGradient(ctx, UG_Minimum(ctx, UG_Mul(ctx, v[kStep], growth, s), left, s), s);
  out[kDamping] = v[kDamping];
}

static UG_Tensor* solve(UG_Context* ctx, UG_Tensor* damping, UG_Status* s) {
  const double start[] = {1, 0};
  const int64_t two = 2;
  UG_Tensor* v[] = {number(ctx, 0, s), number(ctx, 0.01, s),
                    UG_NewTensor(ctx, UG_FLOAT64, &two, 1, start, sizeof start, s), damping};
  UG_Tensor* final[kVariables];
  UG_Function* condition = UG_NewFunction("unfinished", unfinished, 1, NULL, NULL, s);
  UG_Function* body = UG_NewFunction("attempt", attempt, kVariables, NULL, NULL, s);
  UG_While(ctx, condition, body, v, kVariables, final, NULL, s);
  UG_DeleteFunction(condition);
  UG_DeleteFunction(body);
  return final[kState];
}

/* inputs: a damping, the observed state. output: the squared distance from it. */
static void misfit(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                   int32_t num_out, void* user, UG_Status* s) {
  out[0] = sum_of_squares(ctx, UG_Sub(ctx, solve(ctx, in[0], s), in[1], s), s);
}

int main(void) {
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* ctx = UG_NewScope(eager, s);
  UG_Tensor* observed = solve(ctx, number(ctx, kTrueDamping, s), s);

  const int32_t argument = 0;
  UG_Function* loss = UG_NewFunction("misfit", misfit, 1, NULL, NULL, s);
  UG_Function* step = UG_NewValueAndGradient(loss, &argument, 1, s);
  double damping = 0.1;
  for (int i = 0; i < 8; ++i) {
    UG_Tensor *in[] = {number(ctx, damping, s), observed}, *out[2];
    UG_Call(ctx, step, in, 2, out, 2, s);
    const double value = UG_ReadScalar(out[0], s), slope = UG_ReadScalar(out[1], s);
    printf("damping %.6f: misfit %.3g\n", damping, value);
    if (value < 1e-14) break;
    damping -= 2 * value / slope; /* Newton's method on the distance. */
  }

  if (UG_GetCode(s) != UG_OK) fprintf(stderr, "pendulum: %s\n", UG_GetMessage(s));
  UG_DeleteFunction(step);
  UG_DeleteFunction(loss);
  UG_DeleteContext(ctx);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return fabs(damping - kTrueDamping) < 1e-5 ? 0 : 1;
}
