/* Linked into each program of the docs. Before `main` it sets the mode that DOCS_MODE names, and
 * after it fails the program if that misused a handle or left one behind. */

#include <stdio.h>
#include <stdlib.h>
#include <unigrad/unigrad.h>

void ExpectOk(const UG_Status* status, const char* place) {
  if (UG_GetCode(status) == UG_OK) return;
  printf("%s: %s: %s\n", place, UG_CodeName(UG_GetCode(status)), UG_GetMessage(status));
  _Exit(1);
}

static void CheckHandles(void) {
  if (UG_NumLiveHandles() > 0) {
    printf("left behind:\n%s", UG_BufferData(UG_DescribeLiveHandles(NULL)));
    _Exit(1);
  }
  UG_Status* status = UG_NewStatus();
  UG_TakeHandleError(status);
  ExpectOk(status, "at exit");
  UG_DeleteStatus(status);
}

__attribute__((constructor)) static void Start(void) {
  setvbuf(stdout, NULL, _IONBF, 0); /* It shares a pipe with stderr, and _Exit does not flush. */
  const char* mode = getenv("DOCS_MODE");
  if (mode == NULL) return;
  UG_Status* status = UG_NewStatus();
  UG_SetTracingImplementation(mode, status);
  ExpectOk(status, "DOCS_MODE");
  UG_DeleteStatus(status);
  atexit(CheckHandles);
}
