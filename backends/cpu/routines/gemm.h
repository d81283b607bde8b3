// Matrix products over raw pointers, for float, double, int32_t and int64_t (which wrap).
//
// Operands are strided views, so a transpose, a slice or an attention head costs no copy. Sums over
// the inner dimension are blocked, no term is skipped (0 * inf is NaN), and a result depends only
// on the arguments and the pool's size. Any dimension may be zero.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_GEMM_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_GEMM_H_

#include <cstdint>

#include "absl/types/span.h"
#include "backends/cpu/simd/gemm_operands.h"
#include "core/platform/thread_pool.h"

namespace ug::cpu {

// Copies a right operand b[k,n] to `packed`, in the order in which products read it. That takes
// PackedSize elements, best aligned to a cache line.
template <typename T>
void Pack(const MatrixView<T>& b, int64_t k, int64_t n, T* packed);

template <typename T>
int64_t PackedSize(int64_t k, int64_t n);

// Whether many products of this size that share `b` are faster if it is packed once.
template <typename T>
bool PackingPays(int64_t m, int64_t n, int64_t k);

// c[m,n] = a[m,k] * b[k,n], with the steps that GemmOutput lists. `c` overlaps neither operand.
template <typename T>
struct Gemm {
  int64_t m = 0, n = 0, k = 0;
  MatrixView<T> a, b;
  GemmOutput<T> c;

  // Optional: what Pack has made of `b`, which is then not read. A whole batch shares it.
  const T* packed_b = nullptr;

  // Optional, both or neither: a[i,j] is a.data[a_rows[i] + a_columns[j]], whatever its strides.
  const int64_t* a_rows = nullptr;
  const int64_t* a_columns = nullptr;
};

// One axis of a batch of products: how many elements each matrix moves per step. 0 broadcasts an
// input. The results must not overlap.
struct GemmAxis {
  int64_t size = 1;
  int64_t a = 0, b = 0, c = 0, addend = 0, mask = 0;
};

// Runs one product for each index of `batch`, which lists the outermost axis first.
template <typename T>
void RunGemm(ThreadPool& pool, const Gemm<T>& gemm, absl::Span<const GemmAxis> batch = {});

// Runs one product on the calling thread.
template <typename T>
void RunGemm(const Gemm<T>& gemm);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_GEMM_H_
