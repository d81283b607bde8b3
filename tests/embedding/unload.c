/* Loads the library at the path in argv[1], computes on its threads and unloads it, a hundred
 * times. Fails if a result is wrong, or if a thread or memory is left. */

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#include "unigrad/unigrad.h"

#define CALL(name) ((__typeof__(name)*)dlsym(library, #name))

static int CountThreads(void) {
  int count = 0;
  DIR* threads = opendir("/proc/self/task");
  for (const struct dirent* entry; (entry = readdir(threads)) != NULL;) {
    count += entry->d_name[0] != '.';
  }
  closedir(threads);
  return count;
}

/* A thread that has been joined is still listed for a moment. */
static int ThreadsFallTo(int count) {
  const struct timespec millisecond = {0, 1000000};
  for (int i = 0; i < 10000 && CountThreads() > count; ++i) nanosleep(&millisecond, NULL);
  return CountThreads() <= count;
}

/* Returns how many threads there were during the work, or 0 if the result is wrong. */
static int Compute(void* library) {
  const int64_t dims[] = {128, 128}, axes[] = {0, 1};
  UG_Status* s = CALL(UG_NewStatus)();
  UG_ContextOptions* options = CALL(UG_NewContextOptions)(s);
  CALL(UG_SetThreadCount)(options, 2, s);
  CALL(UG_SetDeviceCount)(options, 2, s);
  UG_Context* eager = CALL(UG_NewEagerContext)(options, s);
  UG_Context* scope = CALL(UG_NewScope)(eager, s);
  UG_Context* placed = CALL(UG_WithDevice)(scope, "/cpu:1", s);
  UG_Tensor* x = CALL(UG_Fill)(scope, dims, 2, CALL(UG_NewScalar)(scope, UG_FLOAT32, 1, s), s);
  UG_Tensor* product = CALL(UG_MatMul)(placed, x, x, 0, 0, s);
  const double sum = CALL(UG_ReadScalar)(CALL(UG_Sum)(scope, product, axes, 2, 0, s), s);
  const int threads = CountThreads();
  fputs(CALL(UG_GetMessage)(s), stderr);
  CALL(UG_DeleteContext)(placed);
  CALL(UG_DeleteContext)(scope);
  CALL(UG_DeleteContext)(eager);
  CALL(UG_DeleteContextOptions)(options);
  CALL(UG_DeleteStatus)(s);
  return sum == 128 * 128 * 128 ? threads : 0;
}

static int Fail(int round, const char* fault) {
  fprintf(stderr, "round %d: %s\n", round, fault);
  return 1;
}

int main(int argc, char** argv) {
  size_t tables = 0; /* What the library keeps for good. */
  for (int round = 0; round < 100; ++round) {
    void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (library == NULL) return Fail(round, "the library does not load");
    const int threads = Compute(library);
    if (threads < 3) return Fail(round, "the sum is wrong, or no thread was started");
    if (round == 0) tables = CALL(UG_MemoryInUse)();
    if (CALL(UG_MemoryInUse)() != tables) return Fail(round, "memory is left");
    if (dlclose(library) != 0) return Fail(round, dlerror());
    /* A sanitizer may have a thread of its own. */
    if (!ThreadsFallTo(threads - 2)) return Fail(round, "a thread is left");
  }
  return 0;
}
