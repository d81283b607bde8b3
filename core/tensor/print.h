// The printable form of a tensor. It is the same in every locale.

#ifndef UNIGRAD_CORE_TENSOR_PRINT_H_
#define UNIGRAD_CORE_TENSOR_PRINT_H_

#include <string>

#include "core/tensor/tensor.h"

namespace ug {

// Nested brackets, with the shortest digits that read back exactly. A large tensor shows only the
// ends of each axis. Each row has a line of its own, unless `one_line`.
std::string FormatElements(const Tensor& tensor, bool one_line);

// The spec and, for a concrete dense tensor, the elements: "float32[2] [1, 2.5]".
std::string ToString(const Tensor& tensor);

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_PRINT_H_
