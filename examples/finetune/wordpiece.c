#include "wordpiece.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kLongestWord = 100 };

typedef struct {
  const char* text;
  int id;
} Token;

struct Vocabulary {
  size_t size;
  Token tokens[]; /* Sorted by text. */
};

static int compare_tokens(const void* a, const void* b) {
  return strcmp(((const Token*)a)->text, ((const Token*)b)->text);
}

/* -1 if there is no such token. */
static int id_of(const Vocabulary* vocabulary, const char* text) {
  const Token key = {text, 0};
  const Token* found =
      bsearch(&key, vocabulary->tokens, vocabulary->size, sizeof key, compare_tokens);
  return found != NULL ? found->id : -1;
}

Vocabulary* new_vocabulary(char* lines) {
  size_t most = 1;
  for (const char* c = lines; *c != '\0'; ++c) most += *c == '\n';
  Vocabulary* vocabulary = malloc(sizeof *vocabulary + most * sizeof(Token));
  if (vocabulary == NULL) return NULL;
  for (vocabulary->size = 0; *lines != '\0'; ++vocabulary->size) {
    char* line = lines;
    lines += strcspn(lines, "\n");
    lines += *lines == '\n';
    line[strcspn(line, "\r\n")] = '\0';
    vocabulary->tokens[vocabulary->size] = (Token){line, (int)vocabulary->size};
  }
  qsort(vocabulary->tokens, vocabulary->size, sizeof(Token), compare_tokens);
  if (id_of(vocabulary, "[CLS]") >= 0 && id_of(vocabulary, "[SEP]") >= 0 &&
      id_of(vocabulary, "[UNK]") >= 0)
    return vocabulary;
  free(vocabulary);
  return NULL;
}

/* Reads one mark of punctuation, or else up to a mark or a space, and returns the length. Control
 * characters are dropped. Of a word that is too long it keeps the start. */
static int read_word(const char** text, char* word) {
  int length = 0;
  for (; **text != '\0'; ++*text) {
    const int c = (unsigned char)**text;
    const int is_space = strchr(" \t\r\n", c) != NULL;
    if (length > 0 && (is_space || ispunct(c) || ispunct((unsigned char)word[0]))) break;
    if (!is_space && !iscntrl(c) && length <= kLongestWord) word[length++] = (char)tolower(c);
  }
  return length;
}

/* Takes the longest piece that is known, again and again. All but the first begin with "##".
 * Returns their number, or 0 if some part of the word has none. */
static int split_word(const Vocabulary* vocabulary, const char* word, int length, int* ids) {
  int count = 0;
  for (int start = 0, end = length; start < length; --end) {
    if (end == start) return 0;
    char piece[kLongestWord + 3];
    snprintf(piece, sizeof piece, "%s%.*s", start > 0 ? "##" : "", end - start, word + start);
    ids[count] = id_of(vocabulary, piece);
    if (ids[count] < 0) continue;
    ++count;
    start = end;
    end = length + 1;
  }
  return count;
}

int tokenize(const Vocabulary* vocabulary, const char* text, int64_t* ids, int capacity) {
  int count = 0;
  ids[count++] = id_of(vocabulary, "[CLS]");
  char word[kLongestWord + 1];
  for (int length = 0; (length = read_word(&text, word)) > 0;) {
    int pieces[kLongestWord];
    int num_pieces = length <= kLongestWord ? split_word(vocabulary, word, length, pieces) : 0;
    if (num_pieces == 0) pieces[num_pieces++] = id_of(vocabulary, "[UNK]");
    for (int i = 0; i < num_pieces && count + 1 < capacity; ++i) ids[count++] = pieces[i];
  }
  ids[count++] = id_of(vocabulary, "[SEP]");
  return count;
}
