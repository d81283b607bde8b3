#include "idx.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { kMaxRank = 4, kMaxPath = 4096, kUnsignedBytes = 0x800 };

static UG_Tensor* fail(UG_Status* status, UG_Code code, const char* path, const char* problem) {
  char message[2 * kMaxPath];
  snprintf(message, sizeof message, "%s: %s", path, problem);
  UG_SetStatus(status, code, message);
  return NULL;
}

/* A big-endian word of 32 bits, or -1 at the end of the file. */
static int64_t read_word(gzFile file) {
  unsigned char b[4];
  if (gzread(file, b, sizeof b) != sizeof b) return -1;
  return (int64_t)b[0] << 24 | b[1] << 16 | b[2] << 8 | b[3];
}

/* Asking for one byte too many makes zlib read on to its checksum. */
static int read_to_end(gzFile file, void* bytes, int64_t size) {
  int error = Z_OK;
  const int count = gzread(file, bytes, (unsigned)size + 1);
  gzerror(file, &error);
  return count == size && error == Z_OK;
}

static UG_Tensor* read_array(UG_Context* ctx, gzFile file, const char* path, int32_t rank,
                             UG_Status* status) {
  if (rank > kMaxRank || read_word(file) != kUnsignedBytes + rank) {
    return fail(status, UG_DATA_LOSS, path, "not an IDX file of bytes with the expected rank");
  }
  int64_t dims[kMaxRank];
  int64_t size = 1;
  for (int32_t i = 0; i < rank; ++i) {
    dims[i] = read_word(file);
    if (dims[i] < 0) return fail(status, UG_DATA_LOSS, path, "the file is cut off in its header");
    size *= dims[i];
    if (size == 0 || size >= INT_MAX) {
      return fail(status, UG_DATA_LOSS, path, "the array is empty or larger than 2 GB");
    }
  }
  void* bytes = malloc((size_t)size + 1);
  if (bytes == NULL) return fail(status, UG_RESOURCE_EXHAUSTED, path, "out of memory");
  UG_Tensor* tensor = read_to_end(file, bytes, size)
                          ? UG_NewTensor(ctx, UG_UINT8, dims, rank, bytes, (size_t)size, status)
                          : fail(status, UG_DATA_LOSS, path, "the file is cut off or damaged");
  free(bytes);
  return tensor;
}

UG_Tensor* read_idx(UG_Context* ctx, const char* folder, const char* name, int32_t rank,
                    UG_Status* status) {
  if (UG_GetCode(status) != UG_OK) return NULL;
  char path[kMaxPath];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  gzFile file = gzopen(path, "rb"); /* zlib reads plain files too. */
  if (file == NULL && errno == ENOENT) {
    snprintf(path, sizeof path, "%s/%s.gz", folder, name);
    file = gzopen(path, "rb");
  }
  if (file == NULL) {
    const char* problem = errno == ENOENT ? "no such file, with or without .gz" : strerror(errno);
    return fail(status, UG_NOT_FOUND, path, problem);
  }
  UG_Tensor* tensor = read_array(ctx, file, path, rank, status);
  gzclose(file);
  return tensor;
}
