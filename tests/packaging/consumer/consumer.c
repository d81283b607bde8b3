/* A user's first program, built against an installed copy: the slope of x * x at 3. */

#include <stdio.h>
#include <unigrad/unigrad.h>

int main(void) {
  UG_Status* status = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, status);
  UG_Context* scope = UG_NewScope(eager, status);
  UG_Context* tape = UG_NewTape(scope, 0, status);

  UG_Tensor* x = UG_NewScalar(scope, UG_FLOAT32, 3, status);
  UG_Watch(tape, x, status);
  UG_Tensor* y = UG_Mul(tape, x, x, status);
  UG_Tensor* slope = NULL;
  UG_Gradient(tape, &y, NULL, 1, &x, 1, &slope, status);
  const double value = UG_ReadScalar(slope, status);
  printf("%g%s\n", value, UG_GetMessage(status));

  UG_DeleteContext(tape);
  UG_DeleteContext(scope);
  UG_DeleteContext(eager);
  UG_DeleteStatus(status);
  return value == 6 ? 0 : 1;
}
