#include "fortunes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wordpiece.h"

enum { kMaxTokens = 48, kMaxInFile = 4096 };

static const char* const kFiles[kClasses] = {"computers", "definitions", "men-women", "politics",
                                             "science",   "songs-poems", "work",      "zippy"};

typedef struct {
  int64_t ids[kMaxTokens];
  int length, label, draw;
} Text;

void shuffle(int* order, int count) {
  for (int i = 0; i < count; ++i) {
    const int j = rand() % (i + 1);
    order[i] = i;
    order[i] = order[j];
    order[j] = i;
  }
}

static void fail(const char* path, const char* reason, UG_Status* s) {
  char message[4096];
  snprintf(message, sizeof message, "%.3000s: %s", path, reason);
  UG_SetStatus(s, UG_INVALID_ARGUMENT, message);
}

/* The caller frees the result, which is NULL on failure. */
static char* read_file(const char* path, UG_Status* s) {
  char* text = NULL;
  size_t capacity = 0;
  errno = ENODATA;
  FILE* file = fopen(path, "r");
  if (file == NULL || getdelim(&text, &capacity, '\0', file) < 0) {
    fail(path, strerror(errno), s);
    free(text);
    text = NULL;
  }
  if (file != NULL) fclose(file);
  return text;
}

/* A line of "%" ends each fortune, and an indented "-- " starts its attribution. */
static int split_fortunes(char* rest, const char** fortunes) {
  int count = 0;
  for (char* end = NULL; count < kMaxInFile && (end = strstr(rest, "\n%\n")) != NULL;
       rest = end + 3) {
    *end = '\0';
    char* attribution = strstr(rest, "\t-- ");
    if (attribution != NULL) *attribution = '\0';
    fortunes[count++] = rest;
  }
  return count;
}

static int by_length(const void* a, const void* b) {
  const Text *x = a, *y = b;
  return x->length != y->length ? x->length - y->length : x->draw - y->draw;
}

/* Texts of like length go together, so that little is padding. A step is compiled for each shape,
 * so the lengths are rounded up to a few. */
static void make_batches(UG_Context* scope, Text* texts, int count, Batches* out, UG_Status* s) {
  qsort(texts, (size_t)count, sizeof *texts, by_length);
  for (out->count = 0; count > 0; ++out->count, texts += kBatch, count -= kBatch) {
    const int rows = count < kBatch ? count : kBatch;
    const int64_t dims[] = {rows, (texts[rows - 1].length + 15) / 16 * 16};
    const size_t row_bytes = (size_t)dims[1] * sizeof(int64_t);
    int64_t ids[kBatch * kMaxTokens], labels[kBatch];
    for (int i = 0; i < rows; ++i) {
      memcpy(ids + i * dims[1], texts[i].ids, row_bytes);
      labels[i] = texts[i].label;
    }
    out->inputs[out->count] = UG_NewTensor(scope, UG_INT64, dims, 2, ids, rows * row_bytes, s);
    out->labels[out->count] =
        UG_NewTensor(scope, UG_INT64, dims, 1, labels, rows * sizeof *labels, s);
  }
}

void read_fortunes(UG_Context* scope, const char* folder, const char* vocabulary_file,
                   int per_class, Batches* training, Batches* held_back, UG_Status* s) {
  char* lines = read_file(vocabulary_file, s);
  Vocabulary* vocabulary = lines != NULL ? new_vocabulary(lines) : NULL;
  if (vocabulary == NULL) fail(vocabulary_file, "is not a WordPiece vocabulary", s);
  Text* texts = calloc((size_t)kClasses * per_class, sizeof *texts);
  if (texts == NULL) UG_SetStatus(s, UG_RESOURCE_EXHAUSTED, "out of memory");

  for (int label = 0; texts != NULL && UG_GetCode(s) == UG_OK && label < kClasses; ++label) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, kFiles[label]);
    char* content = read_file(path, s);
    const char* fortunes[kMaxInFile];
    int order[kMaxInFile];
    const int count = content != NULL ? split_fortunes(content, fortunes) : 0;
    if (count < per_class) fail(path, "has too few fortunes", s);
    shuffle(order, count);
    for (int i = 0; count >= per_class && i < per_class; ++i) {
      Text* text = &texts[i * kClasses + label];
      text->length = tokenize(vocabulary, fortunes[order[i]], text->ids, kMaxTokens);
      text->label = label;
      text->draw = i * kClasses + label;
    }
    free(content);
  }
  if (texts != NULL && UG_GetCode(s) == UG_OK) {
    const int held = per_class / 5 * kClasses;
    make_batches(scope, texts, held, held_back, s);
    make_batches(scope, texts + held, kClasses * per_class - held, training, s);
  }
  free(texts);
  free(vocabulary);
  free(lines);
}
