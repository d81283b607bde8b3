// The factorisations into orthogonal matrices, for stacks of float and double. All compute in
// double, on a matrix that is scaled so that nothing overflows.
//
// A matrix that is not finite gives NaN throughout. The shapes of the results say how many vectors
// are wanted, which may be none. Values are [1,k] matrices.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_ORTHOGONAL_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_ORTHOGONAL_H_

#include "backends/cpu/linalg/matrix.h"

namespace ug::cpu::linalg {

template <typename T>
void Qr(ThreadPool& pool, const Stack<const T>& a, const Stack<T>& q, const Stack<T>& r);

// Reads the lower triangle. The values ascend, and a vector's largest element is positive.
template <typename T>
void SymmetricEigen(ThreadPool& pool, const Stack<const T>& a, const Stack<T>& values,
                    const Stack<T>& vectors);

// The values descend, and for each the largest element of its column of v is positive.
template <typename T>
void Svd(ThreadPool& pool, const Stack<const T>& a, const Stack<T>& values, const Stack<T>& u,
         const Stack<T>& v);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_ORTHOGONAL_H_
