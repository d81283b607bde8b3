#include "checkpoint.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { kLongestName = 64 };

const char* weight_name(int32_t index) {
  static const char* const names[kMaxWeights] = {"layer1/kernel", "layer1/bias",   "layer2/kernel",
                                                 "layer2/bias",   "layer3/kernel", "layer3/bias"};
  return names[index];
}

/* Adam's state is a count of steps, and then two moments for each weight. */
static const char* tensor_name(const Checkpoint* checkpoint, int32_t index, char* buffer) {
  const int32_t moment = index - checkpoint->num_weights - 1;
  if (index < checkpoint->num_weights) return weight_name(index);
  if (moment < 0) return "adam/steps";
  snprintf(buffer, kLongestName, "adam/%s/moment%d", weight_name(moment / 2), moment % 2 + 1);
  return buffer;
}

void save_checkpoint(const Checkpoint* checkpoint, const char* path, UG_Status* status) {
  const int32_t count = checkpoint->num_weights + checkpoint->state_size;
  char buffers[kMaxCarried][kLongestName], epoch[16];
  const char *names[kMaxCarried] = {NULL}, *key = "epoch", *value = epoch;
  for (int32_t i = 0; i < count; ++i) names[i] = tensor_name(checkpoint, i, buffers[i]);
  snprintf(epoch, sizeof epoch, "%d", checkpoint->epoch);
  UG_SaveTensors(path, names, checkpoint->tensors, count, &key, &value, 1, status);
}

static int alike(const UG_Tensor* a, const UG_Tensor* b) {
  int same = UG_TensorType(a) == UG_TensorType(b) && UG_TensorRank(a) == UG_TensorRank(b);
  for (int32_t axis = 0; same && axis < UG_TensorRank(a); ++axis) {
    same = UG_TensorDim(a, axis) == UG_TensorDim(b, axis);
  }
  return same;
}

static void refuse(const char* path, const char* name, UG_Status* status) {
  char message[1024];
  snprintf(message, sizeof message, "%s: its %s does not fit this model and data", path, name);
  UG_SetStatus(status, UG_INVALID_ARGUMENT, message);
}

void load_checkpoint(UG_Context* scope, Checkpoint* checkpoint, const char* path,
                     UG_Status* status) {
  UG_TensorFile* file = UG_OpenTensorFile(path, status);
  for (int32_t i = 0; i < checkpoint->num_weights + checkpoint->state_size; ++i) {
    char buffer[kLongestName];
    const char* name = tensor_name(checkpoint, i, buffer);
    UG_Tensor* loaded = UG_LoadTensor(scope, file, name, status);
    if (!alike(loaded, checkpoint->tensors[i])) refuse(path, name, status);
    checkpoint->tensors[i] = loaded;
  }
  const char* text = UG_TensorFileValue(file, "epoch");
  char* end = NULL;
  const long epoch = text != NULL ? strtol(text, &end, 10) : -1;
  if (epoch < 0 || epoch > INT_MAX || end == text || *end != '\0') refuse(path, "epoch", status);
  checkpoint->epoch = (int)epoch;
  UG_DeleteTensorFile(file);
}
