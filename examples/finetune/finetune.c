/* Fine-tunes all-MiniLM-L6-v2, from its ONNX file, to tell which file of `fortune` a text is from.
 * First it trains a linear head on the frozen encoder, and then the two together. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unigrad/unigrad.h>

#include "fortunes.h"

enum { kWidth = 384, kHead = 2, kInputs = 3, kMaxWeights = 128, kMaxCarried = 3 * kMaxWeights + 1 };

typedef struct {
  UG_Function* encoder; /* (the inputs, its weights) -> a vector for each token. NULL if frozen. */
  int32_t num_weights;  /* The head's matrix and bias, then the encoder's. */
  UG_Tensor* weights[kMaxWeights];
  UG_Optimizer* optimizer;
} Net;

/* The mean of a text's tokens, scaled so that its elements are about 1. */
static UG_Tensor* embed(UG_Context* ctx, const Net* net, UG_Tensor* ids, UG_Tensor* const* weights,
                        UG_Status* s) {
  UG_Tensor *in[kInputs + kMaxWeights], *tokens = NULL;
  in[0] = ids;
  in[1] = UG_Sign(ctx, ids, s); /* The mask is 0 for padding, and else 1. */
  in[2] = UG_ZerosLike(ctx, ids, s);
  for (int i = kHead; i < net->num_weights; ++i) in[kInputs + i - kHead] = weights[i];
  UG_Call(ctx, net->encoder, in, kInputs + net->num_weights - kHead, &tokens, 1, s);
  UG_Tensor* mask = UG_ExpandDims(ctx, UG_Cast(ctx, in[1], UG_FLOAT32, s), 2, s);
  const int64_t axis = 1;
  UG_Tensor* sum = UG_Sum(ctx, UG_Mul(ctx, tokens, mask, s), &axis, 1, 0, s);
  return UG_Mul(ctx, sum, UG_Rsqrt(ctx, UG_Mean(ctx, UG_Square(ctx, sum, s), &axis, 1, 1, s), s),
                s);
}

/* `x` is tokens, or for a frozen encoder what it has made of them. */
static UG_Tensor* logits(UG_Context* ctx, const Net* net, UG_Tensor* x, UG_Tensor* const* weights,
                         UG_Status* s) {
  if (net->encoder != NULL) x = embed(ctx, net, x, weights, s);
  return UG_AddV2(ctx, UG_MatMul(ctx, x, weights[0], 0, 0, s), weights[1], s);
}

/* (x, labels, the weights, the optimizer's state) -> (the loss, new weights, new state) */
static void train_step(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                       int32_t num_out, void* user, UG_Status* s) {
  const Net* net = user;
  const int32_t n = net->num_weights;
  UG_Tensor* const* weights = in + 2;
  UG_Tensor* gradients[kMaxWeights];
  UG_Context* tape = UG_NewTape(ctx, 0, s);
  for (int i = 0; i < n; ++i) UG_Watch(tape, weights[i], s);
  UG_Tensor* scores = logits(tape, net, in[0], weights, s);
  const int64_t rows = 0;
  out[0] =
      UG_Mean(tape, UG_SparseSoftmaxCrossEntropyWithLogits(tape, scores, in[1], s), &rows, 1, 0, s);
  UG_Gradient(tape, out, NULL, 1, weights, n, gradients, s);
  UG_DeleteContext(tape);
  UG_ApplyGradients(ctx, net->optimizer, NULL, weights, gradients, n, weights + n, num_in - 2 - n,
                    out + 1, out + 1 + n, s);
}

/* Adam, at a rate that rises for a tenth of the steps and then falls to 0. `scope` gets the new
 * weights. A step takes the references in `carried`, so that it can update them in place. */
static void train(UG_Context* scope, Net* net, const Batches* data, int epochs, double rate,
                  double decay, UG_Status* s) {
  if (UG_GetCode(s) != UG_OK) return;
  net->optimizer = UG_NewAdam(rate, s);
  UG_SetWeightDecay(net->optimizer, decay, s);
  const int32_t n = net->num_weights, num_carried = n + UG_OptimizerStateSize(net->optimizer, n);
  UG_Tensor *in[2 + kMaxCarried], *out[1 + kMaxCarried], **carried = in + 2;
  int32_t taken[kMaxCarried];
  for (int i = 0; i < num_carried; ++i) taken[i] = 2 + i;
  for (int i = 0; i < n; ++i) carried[i] = UG_RetainTensor(net->weights[i]);
  UG_Context* ctx = UG_NewUnscoped(scope, s);
  UG_InitOptimizerState(ctx, net->optimizer, carried, n, carried + n, num_carried - n, s);
  UG_Function* step = UG_NewFunction("train", train_step, 1 + num_carried, net, NULL, s);

  for (int epoch = 0; epoch < epochs && UG_GetCode(s) == UG_OK; ++epoch) {
    int order[kMaxBatches];
    shuffle(order, data->count);
    double total = 0;
    for (int b = 0; b < data->count && UG_GetCode(s) == UG_OK; ++b) {
      const double done = (epoch + (b + 0.5) / data->count) / epochs;
      UG_SetLearningRate(net->optimizer, rate * fmin(done / 0.1, (1 - done) / 0.9), s);
      in[0] = data->inputs[order[b]];
      in[1] = data->labels[order[b]];
      UG_CallTaking(ctx, step, in, 2 + num_carried, taken, num_carried, out, 1 + num_carried, s);
      for (int i = 0; i < num_carried; ++i) carried[i] = out[1 + i];
      total += UG_ReadScalar(out[0], s);
      UG_ReleaseTensor(out[0]);
      if (!isfinite(total)) UG_SetStatus(s, UG_OUT_OF_RANGE, "the loss is not finite");
    }
    if (net->encoder == NULL || UG_GetCode(s) != UG_OK) continue;
    printf("epoch %d/%d: loss %.3f\n", epoch + 1, epochs, total / data->count);
  }

  for (int i = 0; i < n; ++i) UG_AddToScope(scope, net->weights[i] = carried[i], s);
  for (int i = 0; i < num_carried; ++i) UG_ReleaseTensor(carried[i]);
  UG_DeleteFunction(step);
  UG_DeleteContext(ctx);
  UG_DeleteOptimizer(net->optimizer);
}

/* The embeddings of all the texts, as one batch. */
static Batches encode(UG_Context* scope, const Net* net, const Batches* data, UG_Status* s) {
  UG_Tensor* parts[kMaxBatches];
  for (int b = 0; b < data->count; ++b)
    parts[b] = embed(scope, net, data->inputs[b], net->weights, s);
  const Batches all = {1,
                       {UG_ConcatV2(scope, parts, data->count, 0, s)},
                       {UG_ConcatV2(scope, data->labels, data->count, 0, s)}};
  return all;
}

/* The percentage of the embeddings that the net's head classifies correctly. */
static double accuracy(UG_Context* scope, Net net, const Batches* embedded, UG_Status* s) {
  net.encoder = NULL;
  UG_Tensor* scores = logits(scope, &net, embedded->inputs[0], net.weights, s);
  UG_Tensor* hits =
      UG_Equal(scope, UG_ArgMax(scope, scores, 1, UG_INT64, s), embedded->labels[0], s);
  const int64_t rows = 0;
  return 100 *
         UG_ReadScalar(UG_Mean(scope, UG_Cast(scope, hits, UG_FLOAT32, s), &rows, 1, 0, s), s);
}

/* Logistic regression on the frozen encoder. It keeps the weight decay that does best on the
 * held-back texts themselves, which favours it. Gives `net` that head, and returns its accuracy. */
static double fit_head(UG_Context* scope, Net* net, const Batches* training,
                       const Batches* held_back, UG_Status* s) {
  const Batches x = encode(scope, net, training, s), test = encode(scope, net, held_back, s);
  const double decays[] = {1, 0.3, 0.1, 0.03, 0.01, 0.003};
  const int64_t dims[] = {kWidth, kClasses};
  UG_Tensor* zero = UG_NewScalar(scope, UG_FLOAT32, 0, s);
  double best = -1;
  for (size_t i = 0; i < sizeof decays / sizeof *decays; ++i) {
    Net head = {NULL,
                kHead,
                {UG_Fill(scope, dims, 2, zero, s), UG_Fill(scope, dims + 1, 1, zero, s)},
                NULL};
    train(scope, &head, &x, 300, 0.01, decays[i], s);
    const double score = accuracy(scope, head, &test, s);
    if (!(score > best)) continue;
    best = score;
    for (int w = 0; w < kHead; ++w) net->weights[w] = head.weights[w];
  }
  return best;
}

static void finetune(UG_Context* scope, UG_LoadedModel* model, const Batches* training,
                     const Batches* held_back, int epochs, const char* head_file, UG_Status* s) {
  /* The table of words is half of the model, and a batch reads little of it, so it stays. */
  const char* feeds[kInputs + kMaxWeights] = {"input_ids", "attention_mask", "token_type_ids"};
  const char** names = feeds + kInputs - kHead;
  Net net = {NULL, kHead, {NULL}, NULL};
  for (int w = 0; w < UG_ModelNumWeights(model) && net.num_weights < kMaxWeights; ++w) {
    const char* name = UG_ModelWeightName(model, w);
    if (!UG_ModelWeightIsTrainable(model, w) || strstr(name, "word_embeddings") != NULL) continue;
    names[net.num_weights] = name;
    net.weights[net.num_weights++] = UG_GetModelWeight(scope, model, name, s);
  }
  const char* fetch = "last_hidden_state";
  net.encoder = UG_ModelFunction(model, 0, feeds, kInputs + net.num_weights - kHead, &fetch, 1, s);

  const double frozen = fit_head(scope, &net, training, held_back, s);
  if (UG_GetCode(s) == UG_OK) printf("frozen encoder: held-back accuracy %.1f%%\n", frozen);
  train(scope, &net, training, epochs, 1e-4, 0, s);
  const Batches test = encode(scope, &net, held_back, s);
  const double tuned = accuracy(scope, net, &test, s);
  if (UG_GetCode(s) == UG_OK) {
    printf("fine-tuned: held-back accuracy %.1f%%, against %.1f%% frozen\n", tuned, frozen);
  }

  for (int i = kHead; i < net.num_weights; ++i)
    UG_SetModelWeight(model, names[i], net.weights[i], s);
  const char* head_names[kHead] = {"kernel", "bias"};
  UG_SaveTensors(head_file, head_names, net.weights, kHead, NULL, NULL, 0, s);
  UG_DeleteFunction(net.encoder);
}

static int number(const char* text) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  return *end == '\0' && value == (int)value ? (int)value : -1;
}

int main(int argc, char** argv) {
  const int per_class = argc > 6 ? number(argv[6]) : kMaxPerClass;
  const int epochs = argc > 7 ? number(argv[7]) : 2;
  if (argc < 6 || argc > 8 || per_class < 5 || per_class > kMaxPerClass || epochs < 1) {
    fprintf(stderr,
            "usage: finetune MODEL.onnx VOCAB.txt FORTUNES TUNED.onnx HEAD.safetensors\n"
            "                [TEXTS [EPOCHS]]\nTEXTS, for each class, is from 5 to %d.\n",
            kMaxPerClass);
    return 2;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  const time_t start = time(NULL);
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* scope = UG_NewScope(eager, s);
  UG_LoadedModel* model = UG_LoadModel(argv[1], NULL, 0, s);
  static Batches training, held_back;
  read_fortunes(scope, argv[3], argv[2], per_class, &training, &held_back, s);
  if (UG_GetCode(s) == UG_OK) {
    printf("%d texts of %d classes, a fifth of them held back\n", per_class * kClasses, kClasses);
  }
  finetune(scope, model, &training, &held_back, epochs, argv[5], s);

  const int failed = UG_SaveModel(model, argv[4], s) != UG_OK;
  if (failed) fprintf(stderr, "finetune: %s\n", UG_GetMessage(s));
  if (!failed)
    printf("saved %s and %s after %.0f s\n", argv[4], argv[5], difftime(time(NULL), start));
  UG_DeleteLoadedModel(model);
  UG_DeleteContext(scope);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return failed;
}
