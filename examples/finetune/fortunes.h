/* Texts from the files of `fortune`, as batches of tokens. A text's class is the file it is in. */

#ifndef UNIGRAD_EXAMPLES_FINETUNE_FORTUNES_H_
#define UNIGRAD_EXAMPLES_FINETUNE_FORTUNES_H_

#include <unigrad/unigrad.h>

enum {
  kClasses = 8,
  kMaxPerClass = 500,
  kBatch = 16,
  kMaxBatches = kClasses * kMaxPerClass / kBatch
};

typedef struct {
  int count;
  UG_Tensor* inputs[kMaxBatches]; /* int64 [texts, tokens], filled up with the token 0 */
  UG_Tensor* labels[kMaxBatches]; /* int64 [texts] */
} Batches;

/* Draws `per_class` texts from each file, without the line that names the author, and holds a fifth
 * of them back. `scope` owns the tensors. */
void read_fortunes(UG_Context* scope, const char* folder, const char* vocabulary_file,
                   int per_class, Batches* training, Batches* held_back, UG_Status* s);

/* Sets `order` to the numbers below `count`, shuffled by rand(). */
void shuffle(int* order, int count);

#endif /* UNIGRAD_EXAMPLES_FINETUNE_FORTUNES_H_ */
