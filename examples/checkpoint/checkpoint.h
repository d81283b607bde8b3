/* Saves and restores all that a training run carries from one epoch to the next. */

#ifndef UNIGRAD_EXAMPLES_CHECKPOINT_CHECKPOINT_H_
#define UNIGRAD_EXAMPLES_CHECKPOINT_CHECKPOINT_H_

#include <unigrad/unigrad.h>

enum { kMaxWeights = 6, kMaxCarried = 3 * kMaxWeights + 1 };

typedef struct {
  int epoch;           /* How many are done. */
  int32_t num_weights; /* A kernel, then a bias, for each layer. */
  int32_t state_size;
  UG_Tensor* tensors[kMaxCarried]; /* The weights, then Adam's state. */
} Checkpoint;

/* "layer1/kernel", "layer1/bias" and so on. The string is static. */
const char* weight_name(int32_t index);

/* Replaces the file as a whole or not at all, so a run may be killed at any time. */
void save_checkpoint(const Checkpoint* checkpoint, const char* path, UG_Status* status);

/* Replaces the epoch and the tensors with the file's, which must have the same dtypes and shapes.
 * `scope` owns the new tensors. */
void load_checkpoint(UG_Context* scope, Checkpoint* checkpoint, const char* path,
                     UG_Status* status);

#endif /* UNIGRAD_EXAMPLES_CHECKPOINT_CHECKPOINT_H_ */
