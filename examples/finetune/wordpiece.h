/* BERT's tokenizer, for a vocabulary in lower case. Outside ASCII it neither changes case nor
 * strips accents, so such a word is mostly [UNK]. */

#ifndef UNIGRAD_EXAMPLES_FINETUNE_WORDPIECE_H_
#define UNIGRAD_EXAMPLES_FINETUNE_WORDPIECE_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `lines` has a token on each line, whose number is its id. It is changed, and must outlive the
 * result, which the caller frees. NULL if there is no memory, or no [CLS], [SEP] or [UNK]. */
typedef struct Vocabulary Vocabulary;
Vocabulary* new_vocabulary(char* lines);

/* Writes [CLS], as many pieces of `text` as there is room for, and [SEP]. Returns their number. */
int tokenize(const Vocabulary* vocabulary, const char* text, int64_t* ids, int capacity);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_EXAMPLES_FINETUNE_WORDPIECE_H_ */
