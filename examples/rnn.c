/* Trains a small recurrent net to repeat its input two steps late, which takes memory. */

#include <stdio.h>
#include <unigrad/unigrad.h>

enum {
  kLength = 20,
  kBatch = 32,
  kHidden = 16,
  kDelay = 2,
  kWeights = 3,
  kState = 1 + 2 * kWeights
};

/* inputs: the hidden state, one step of the signal. outputs: the next state, the net's answer.
 * The weights are outer tensors, and the tape differentiates by them all the same. */
static void cell(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                 int32_t num_out, void* user, UG_Status* s) {
  UG_Tensor* const* w = user;
  UG_Tensor* kept = UG_MatMul(ctx, in[0], w[0], 0, 0, s);
  out[0] = UG_Tanh(ctx, UG_AddV2(ctx, kept, UG_MatMul(ctx, in[1], w[1], 0, 0, s), s), s);
  out[1] = UG_MatMul(ctx, out[0], w[2], 0, 0, s);
}

static UG_Tensor* loss(UG_Context* ctx, UG_Tensor* signal, UG_Tensor* const* w, UG_Status* s) {
  const int64_t hidden[] = {kBatch, kHidden}, axes[] = {0, 1, 2};
  UG_Tensor *start = UG_Fill(ctx, hidden, 2, UG_NewScalar(ctx, UG_FLOAT32, 0, s), s), *out[2];
  UG_Function* body = UG_NewFunction("cell", cell, 2, (void*)w, NULL, s);
  UG_Scan(ctx, body, &start, 1, &signal, 1, out, 2, NULL, s);
  UG_DeleteFunction(body);

  const int64_t early[] = {0, 0, 0}, late[] = {kDelay, 0, 0}, size[] = {kLength - kDelay, -1, -1};
  UG_Tensor* answers = UG_Slice(ctx, out[1], late, 3, size, 3, s);
  UG_Tensor* wanted = UG_Slice(ctx, signal, early, 3, size, 3, s);
  return UG_Mean(ctx, UG_SquaredDifference(ctx, answers, wanted, s), axes, 3, 0, s);
}

/* inputs: a signal, the weights, the optimizer's state. outputs: the loss, then those updated. */
static void train_step(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                       int32_t num_out, void* adam, UG_Status* s) {
  UG_Tensor* const* w = in + 1;
  UG_Tensor* gradients[kWeights];
  UG_Context* tape = UG_NewTape(ctx, 0, s);
  for (int i = 0; i < kWeights; ++i) UG_Watch(tape, w[i], s);
  out[0] = loss(tape, in[0], w, s);
  UG_Gradient(tape, out, NULL, 1, w, kWeights, gradients, s);
  UG_DeleteContext(tape);
  UG_ApplyGradients(ctx, adam, NULL, w, gradients, kWeights, w + kWeights, kState, out + 1,
                    out + 1 + kWeights, s);
}

int main(void) {
  enum { kCount = 1 + kWeights + kState };
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* scope = UG_NewScope(eager, s);
  UG_Optimizer* adam = UG_NewAdam(0.01, s);
  UG_Function* step = UG_NewFunction("train", train_step, kCount, adam, NULL, s);

  const int64_t shapes[][2] = {{kHidden, kHidden}, {1, kHidden}, {kHidden, 1}};
  const int64_t signal[] = {kLength, kBatch, 1};
  UG_Tensor *in[kCount], *out[kCount];
  for (int i = 0; i < kWeights; ++i)
    in[1 + i] = UG_InitGlorotUniform(scope, UG_FLOAT32, shapes[i], 2, i, s);
  UG_InitOptimizerState(scope, adam, in + 1, kWeights, in + 1 + kWeights, kState, s);

  double error = 1;
  for (int i = 0; i <= 300; ++i) {
    /* Each step gets a scope, which lives until the next has read its outputs. */
    UG_Context* next = UG_NewScope(eager, s);
    in[0] = UG_InitUniform(next, UG_FLOAT32, signal, 3, -1, 1, /*seed=*/i, s);
    UG_Call(next, step, in, kCount, out, kCount, s);
    error = UG_ReadScalar(out[0], s);
    if (i % 50 == 0) printf("step %d: mean squared error %.5f\n", i, error);
    for (int j = 1; j < kCount; ++j) in[j] = out[j];
    UG_DeleteContext(scope);
    scope = next;
  }

  if (UG_GetCode(s) != UG_OK) fprintf(stderr, "rnn: %s\n", UG_GetMessage(s));
  UG_DeleteFunction(step);
  UG_DeleteOptimizer(adam);
  UG_DeleteContext(scope);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return error < 0.005 ? 0 : 1;
}
