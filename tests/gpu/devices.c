/* Lists the devices of a new context, with those of the plug-in that UNIGRAD_PJRT_PLUGIN names. */

#include <stdio.h>

#include "unigrad/unigrad.h"

int main(void) {
  UG_Status* status = UG_NewStatus();
  UG_Context* ctx = UG_NewEagerContext(NULL, status);
  UG_Buffer* devices = UG_ListDevices(ctx, status);
  if (devices == NULL) {
    fprintf(stderr, "%s\n", UG_GetMessage(status));
    return 1;
  }
  fputs(UG_BufferData(devices), stdout);
  return 0;
}
