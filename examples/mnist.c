/* Trains a classifier on Fashion-MNIST, or on any folder in its format. The model is written once;
 * --mode decides whether a training step runs op by op, as one compiled graph, or on the device of
 * a PJRT plug-in. Under mpirun each rank takes a part of every batch. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unigrad/unigrad.h>

#include "checkpoint/checkpoint.h"
#include "cluster/cluster.h"
#include "idx/idx.h"

enum { kBatch = 64, kClasses = 10 };

typedef struct {
  const char *data, *mode, *model;
  const char *save, *resume, *graph; /* Files, or NULL. */
  int epochs, threads;
} Options;

typedef struct {
  UG_Tensor* images; /* uint8 [count, height, width] */
  UG_Tensor* labels; /* uint8 [count] */
} Dataset;

typedef struct {
  int is_cnn;
  int32_t num_weights; /* A filter or matrix, then a bias, for each layer. */
  int32_t state_size;
  UG_Optimizer* adam;
  Cluster cluster;
} Net;

/* 784-128-10, or two blocks of 3x3 convolution and 2x2 pooling and then a dense layer. */
static void init_weights(UG_Context* ctx, const Net* net, const Dataset* data, UG_Tensor** w,
                         UG_Status* s) {
  const int64_t height = UG_TensorDim(data->images, 1), width = UG_TensorDim(data->images, 2);
  const int64_t mlp[][4] = {{height * width, 128}, {128, kClasses}};
  const int64_t cnn[][4] = {
      {3, 3, 1, 32}, {3, 3, 32, 64}, {height / 4 * (width / 4) * 64, kClasses}};
  for (int i = 0; i < net->num_weights; i += 2) {
    const int64_t* dims = net->is_cnn ? cnn[i / 2] : mlp[i / 2];
    const int32_t rank = dims[2] != 0 ? 4 : 2;
    w[i] = UG_InitGlorotUniform(ctx, UG_FLOAT32, dims, rank, /*seed=*/i, s);
    w[i + 1] = UG_Fill(ctx, &dims[rank - 1], 1, UG_NewScalar(ctx, UG_FLOAT32, 0, s), s);
  }
}

static UG_Tensor* dense(UG_Context* ctx, UG_Tensor* x, UG_Tensor* const* w, UG_Status* s) {
  const int64_t flat[] = {-1, UG_TensorDim(w[0], 0)};
  return UG_AddV2(ctx, UG_MatMul(ctx, UG_Reshape(ctx, x, flat, 2, s), w[0], 0, 0, s), w[1], s);
}

static UG_Tensor* block(UG_Context* ctx, UG_Tensor* x, UG_Tensor* const* w, UG_Status* s) {
  const int64_t ones[] = {1, 1, 1, 1}, window[] = {1, 2, 2, 1};
  x = UG_AddV2(ctx, UG_Conv2D(ctx, x, w[0], ones, 4, "SAME", NULL, 0, ones, 4, s), w[1], s);
  return UG_MaxPool(ctx, UG_Relu(ctx, x, s), window, 4, window, 4, "VALID", NULL, 0, s);
}

static UG_Tensor* logits(UG_Context* ctx, const Net* net, UG_Tensor* images, UG_Tensor* const* w,
                         UG_Status* s) {
  UG_Tensor* x = UG_Cast(ctx, images, UG_FLOAT32, s);
  x = UG_Mul(ctx, x, UG_NewScalar(ctx, UG_FLOAT32, 1.0 / 255, s), s);
  if (!net->is_cnn) return dense(ctx, UG_Relu(ctx, dense(ctx, x, w, s), s), w + 2, s);
  return dense(ctx, block(ctx, block(ctx, UG_ExpandDims(ctx, x, -1, s), w, s), w + 2, s), w + 4, s);
}

/* Each model below takes all images, all labels, the rows of one batch, and then the weights. */
static UG_Tensor* own_rows(UG_Context* ctx, const Net* net, UG_Tensor* const* in, int which,
                           UG_Status* s) {
  return UG_GatherV2(ctx, in[which], own_part(ctx, net->cluster, in[2], s), 0, 0, s);
}

static UG_Tensor* labels(UG_Context* ctx, const Net* net, UG_Tensor* const* in, UG_Status* s) {
  return UG_Cast(ctx, own_rows(ctx, net, in, 1, s), UG_INT32, s);
}

/* This rank's term of a mean over the whole batch, which is right however the batch divides. */
static UG_Tensor* part_of_mean(UG_Context* ctx, UG_Tensor* values, UG_Tensor* const* in,
                               UG_Status* s) {
  const int64_t batch_axis = 0;
  UG_Tensor* size = UG_NewScalar(ctx, UG_FLOAT32, (double)UG_TensorSize(in[2]), s);
  return UG_RealDiv(ctx, UG_Sum(ctx, values, &batch_axis, 1, 0, s), size, s);
}

/* Also takes the optimizer's state. Returns the mean loss, the new weights and the new state. */
static void train_step(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                       int32_t num_out, void* user, UG_Status* s) {
  const Net* net = user;
  const int32_t n = net->num_weights;
  UG_Tensor* const* w = in + 3;
  UG_Tensor* sums[1 + kMaxWeights]; /* The loss, then its gradients. */
  UG_Context* tape = UG_NewTape(ctx, 0, s);
  for (int i = 0; i < n; ++i) UG_Watch(tape, w[i], s);
  UG_Tensor* scores = logits(tape, net, own_rows(ctx, net, in, 0, s), w, s);
  UG_Tensor* losses =
      UG_SparseSoftmaxCrossEntropyWithLogits(tape, scores, labels(ctx, net, in, s), s);
  sums[0] = part_of_mean(tape, losses, in, s);
  UG_Gradient(tape, sums, NULL, 1, w, n, sums + 1, s);
  UG_DeleteContext(tape);
  sum_over_ranks(ctx, net->cluster, sums, 1 + n, s);
  out[0] = sums[0];
  UG_ApplyGradients(ctx, net->adam, NULL, w, sums + 1, n, w + n, net->state_size, out + 1,
                    out + 1 + n, s);
}

/* Returns the share of the batch that is classified correctly. */
static void test_step(UG_Context* ctx, UG_Tensor* const* in, int32_t num_in, UG_Tensor** out,
                      int32_t num_out, void* user, UG_Status* s) {
  const Net* net = user;
  UG_Tensor* scores = logits(ctx, net, own_rows(ctx, net, in, 0, s), in + 3, s);
  UG_Tensor* hits =
      UG_Equal(ctx, UG_ArgMax(ctx, scores, 1, UG_INT32, s), labels(ctx, net, in, s), s);
  out[0] = part_of_mean(ctx, UG_Cast(ctx, hits, UG_FLOAT32, s), in, s);
  sum_over_ranks(ctx, net->cluster, out, 1, s);
}

/* Runs `step` over the data in random order, and returns the mean of its first output. Its further
 * outputs replace the tensors in `carried`, of which the caller owns a reference each. The step
 * takes those references, so that it can update the tensors in place. */
static double run_epoch(UG_Context* eager, UG_Function* step, const Dataset* data,
                        UG_Tensor** carried, int32_t num_carried, UG_Status* s) {
  if (UG_GetCode(s) != UG_OK) return 0;
  const int32_t count = (int32_t)UG_TensorDim(data->labels, 0);
  int32_t* rows = calloc((size_t)count, sizeof *rows);
  if (rows == NULL) UG_SetStatus(s, UG_RESOURCE_EXHAUSTED, "out of memory");
  for (int32_t i = 0; rows != NULL && i < count; ++i) {
    const int32_t j = rand() % (i + 1);
    rows[i] = rows[j];
    rows[j] = i;
  }
  const int32_t num_out = UG_FunctionNumOutputs(step);
  int32_t taken[kMaxCarried];
  for (int i = 0; i < kMaxCarried; ++i) taken[i] = 3 + i;
  double total = 0;
  for (int64_t first = 0; first < count && UG_GetCode(s) == UG_OK; first += kBatch) {
    UG_Context* scope = UG_NewScope(eager, s); /* It frees all that one batch makes. */
    const int64_t size = count - first < kBatch ? count - first : kBatch;
    UG_Tensor *in[3 + kMaxCarried] = {data->images, data->labels}, *out[1 + kMaxCarried];
    in[2] = UG_NewTensor(scope, UG_INT32, &size, 1, rows + first, size * sizeof *rows, s);
    for (int i = 0; i < num_carried; ++i) in[3 + i] = carried[i];
    UG_CallTaking(scope, step, in, 3 + num_carried, taken, num_out - 1, out, num_out, s);
    total += UG_ReadScalar(out[0], s) * (double)size;
    for (int i = 1; i < num_out; ++i) carried[i - 1] = UG_RetainTensor(out[i]);
    UG_DeleteContext(scope);
  }
  free(rows);
  return total / count;
}

/* The data goes to the device once, so a step copies in nothing but the rows of its batch. */
static Dataset load(UG_Context* ctx, const Options* o, const char* pixels, const char* classes,
                    UG_Status* s) {
  UG_Context* device = UG_WithDevice(ctx, strcmp(o->mode, "mlir") == 0 ? "/xla:0" : "/cpu:0", s);
  Dataset data;
  data.images = UG_Identity(device, read_idx(ctx, o->data, pixels, 3, s), s);
  data.labels = UG_Identity(device, read_idx(ctx, o->data, classes, 1, s), s);
  UG_DeleteContext(device);
  if (UG_TensorDim(data.images, 0) != UG_TensorDim(data.labels, 0)) {
    char message[128];
    snprintf(message, sizeof message, "%s and %s differ in length", pixels, classes);
    UG_SetStatus(s, UG_DATA_LOSS, message);
  }
  return data;
}

/* Writes a frozen GraphDef from "images", any number of them, to "logits". */
static void export_model(const Net* net, const Dataset* data, UG_Tensor* const* weights,
                         const char* path, UG_Status* s) {
  UG_Context* graph = UG_NewTracingContext("mnist", NULL, s);
  UG_Context* scope = UG_NewScope(graph, s);
  const int64_t dims[] = {-1, UG_TensorDim(data->images, 1), UG_TensorDim(data->images, 2)};
  UG_Tensor* x = UG_AddParameter(scope, "images", UG_UINT8, dims, 3, s);
  UG_Tensor* w[kMaxWeights] = {NULL};
  for (int i = 0; i < net->num_weights; ++i)
    w[i] = UG_NameTensor(scope, weights[i], weight_name(i), s);
  UG_NameTensor(scope, logits(scope, net, x, w, s), "logits", s);
  UG_Buffer* bytes = UG_ExportGraph(graph, 0, NULL, s);
  UG_SaveBuffer(path, bytes, s);
  UG_DeleteBuffer(bytes);
  UG_DeleteContext(scope);
  UG_DeleteContext(graph);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Only rank 0 needs the file. */
static void resume(UG_Context* scope, Cluster cluster, Checkpoint* now, const char* path,
                   UG_Status* s) {
  if (cluster.rank == 0) load_checkpoint(scope, now, path, s);
  UG_Tensor* epoch = UG_NewScalar(scope, UG_INT32, now->epoch, s);
  copy_from_first_rank(scope, cluster, &epoch, 1, s);
  copy_from_first_rank(scope, cluster, now->tensors, now->num_weights + now->state_size, s);
  if (UG_GetCode(s) == UG_OK) now->epoch = (int)UG_ReadScalar(epoch, s);
}

static void train(UG_Context* eager, const Options* o, UG_Status* s) {
  UG_Context* scope = UG_NewScope(eager, s);
  const Dataset training = load(scope, o, "train-images-idx3-ubyte", "train-labels-idx1-ubyte", s);
  const Dataset test = load(scope, o, "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte", s);

  const int is_cnn = strcmp(o->model, "cnn") == 0;
  const int32_t n = is_cnn ? 6 : 4;
  UG_Optimizer* adam = UG_NewAdam(1e-3, s);
  Net net = {is_cnn, n, UG_OptimizerStateSize(adam, n), adam, join_cluster(s)};
  const int leads = net.cluster.rank == 0; /* One rank prints and writes for all. */
  Checkpoint now = {0, n, net.state_size, {NULL}};
  UG_Tensor** carried = now.tensors;
  init_weights(scope, &net, &training, carried, s);
  UG_InitOptimizerState(scope, adam, carried, n, carried + n, net.state_size, s);
  if (o->resume != NULL) resume(scope, net.cluster, &now, o->resume, s);
  for (int i = 0; i < kMaxCarried; ++i) UG_RetainTensor(carried[i]);

  UG_Function* step = UG_NewFunction("train", train_step, 1 + n + net.state_size, &net, NULL, s);
  if (leads && o->save != NULL && now.epoch >= o->epochs) save_checkpoint(&now, o->save, s);
  while (now.epoch < o->epochs) {
    srand(++now.epoch); /* A resumed run then sees the batches that it would have seen. */
    const double start = seconds(), waited = seconds_communicating();
    const double loss = run_epoch(eager, step, &training, carried, n + net.state_size, s);
    if (UG_GetCode(s) != UG_OK) break;
    if (!leads) continue;
    printf("epoch %d/%d: loss %.4f, %.3f s", now.epoch, o->epochs, loss, seconds() - start);
    if (net.cluster.size > 1) printf(", %.3f s communicating", seconds_communicating() - waited);
    putchar('\n');
    fflush(stdout);
    if (o->save != NULL) save_checkpoint(&now, o->save, s);
  }
  UG_Function* evaluate = UG_NewFunction("test", test_step, 1, &net, NULL, s);
  const double accuracy = run_epoch(eager, evaluate, &test, carried, n, s);
  if (leads && UG_GetCode(s) == UG_OK) printf("test accuracy: %.1f%%\n", 100 * accuracy);
  if (leads && o->graph != NULL) export_model(&net, &test, carried, o->graph, s);

  for (int i = 0; i < kMaxCarried; ++i) UG_ReleaseTensor(carried[i]);
  UG_DeleteFunction(evaluate);
  UG_DeleteFunction(step);
  UG_DeleteOptimizer(adam);
  UG_DeleteContext(scope);
}

static int parse_count(const char* text, int* count) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  *count = (int)value;
  return end != text && *end == '\0' && value >= 0 && value == *count;
}

static int parse_option(const char* name, const char* value, Options* o) {
  const char* const names[] = {"--data", "--mode", "--model", "--save", "--resume", "--export"};
  const char** const texts[] = {&o->data, &o->mode, &o->model, &o->save, &o->resume, &o->graph};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    if (strcmp(name, names[i]) != 0) continue;
    *texts[i] = value;
    return strcmp(o->model, "mlp") == 0 || strcmp(o->model, "cnn") == 0;
  }
  if (strcmp(name, "--epochs") == 0) return parse_count(value, &o->epochs);
  return strcmp(name, "--threads") == 0 && parse_count(value, &o->threads);
}

int main(int argc, char** argv) {
  Options o = {.data = "/usr/share/datasets/fashion-mnist",
               .mode = "graphdef",
               .model = "mlp",
               .epochs = 10};
  int ok = argc % 2 == 1;
  for (int i = 1; ok && i < argc; i += 2) ok = parse_option(argv[i], argv[i + 1], &o);
  if (!ok) {
    fputs(
        "usage: mnist [--data DIR] [--mode eager|graphdef|mlir] [--model mlp|cnn] [--epochs N]\n"
        "             [--threads N] [--save FILE] [--resume FILE] [--export FILE]\n",
        stderr);
    return 2;
  }

  UG_Status* s = UG_NewStatus();
  UG_SetTracingImplementation(o.mode, s);
  UG_ContextOptions* options = UG_NewContextOptions(s);
  UG_SetThreadCount(options, o.threads, s);
  UG_Context* eager = UG_NewEagerContext(options, s);
  train(eager, &o, s);

  const int failed = UG_GetCode(s) != UG_OK;
  if (failed) fprintf(stderr, "mnist: %s\n", UG_GetMessage(s));
  UG_DeleteContext(eager);
  UG_DeleteContextOptions(options);
  UG_DeleteStatus(s);
  return failed;
}
