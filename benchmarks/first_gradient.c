/* From start to the first gradient. Prints it, and the peak resident size in kB. */

#include <stdio.h>
#include <unigrad/unigrad.h>

int main(void) {
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* scope = UG_NewScope(eager, s);
  UG_Context* tape = UG_NewTape(scope, 0, s);
  UG_Tensor* x = UG_NewScalar(scope, UG_FLOAT32, 3, s);
  UG_Watch(tape, x, s);
  UG_Tensor* y = UG_Mul(tape, x, x, s);
  UG_Tensor* slope = NULL;
  UG_Gradient(tape, &y, NULL, 1, &x, 1, &slope, s);
  const double value = UG_ReadScalar(slope, s);

  long kilobytes = 0;
  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  while (status != NULL && fgets(line, sizeof line, status) != NULL) {
    if (sscanf(line, "VmHWM: %ld", &kilobytes) == 1) break;
  }
  printf("%g %ld\n", value, kilobytes);
  return UG_GetCode(s) != UG_OK;
}
