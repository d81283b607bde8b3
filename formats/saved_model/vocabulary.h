// The text files that lookup tables are filled from: an entry on each line.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_VOCABULARY_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_VOCABULARY_H_

#include <string>

#include "core/tensor/tensor.h"

namespace ug::saved_model {

struct Column {
  static constexpr int64_t kWholeLine = -2;
  static constexpr int64_t kLineNumber = -1;

  int64_t index = kWholeLine;  // One of those, or a field's position.
  DType dtype = DType::kInt64;
  std::string delimiter;
  int64_t first_line_number = 0;
  int64_t lines = -1;  // How many to read; -1 for all.
};

// A vector of int32, int64, float32 or float64. An error names the line.
StatusOr<TensorRef> ReadColumn(const std::string& path, const Column& column);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_VOCABULARY_H_
