// Softmax and its relatives over the rows of a dense [rows, cols] matrix of float32 or float64.
//
// Each subtracts the row's maximum first, so large logits do not overflow and a logit of -inf has
// probability 0. A row with NaN or +inf in it, or with nothing but -inf, gives NaN. The matrix
// that is written may be `logits` itself.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_SOFTMAX_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_SOFTMAX_H_

#include <cstdint>

#include "absl/status/status.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

void Softmax(ThreadPool& pool, DType dtype, int64_t rows, int64_t cols, const void* logits,
             void* out);

void LogSoftmax(ThreadPool& pool, DType dtype, int64_t rows, int64_t cols, const void* logits,
                void* out);

// loss[r] = -LogSoftmax(logits)[r, labels[r]], and backprop = Softmax(logits) - OneHot(labels).
// Labels are int32 or int64. One outside [0, cols) is INVALID_ARGUMENT, and nothing is written.
absl::Status SparseSoftmaxCrossEntropy(ThreadPool& pool, DType dtype, int64_t rows, int64_t cols,
                                       const void* logits, DType label_dtype, const void* labels,
                                       void* loss, void* backprop);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_SOFTMAX_H_
