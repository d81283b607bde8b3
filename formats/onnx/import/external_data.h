// The files beside a model that hold its tensors' elements.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_EXTERNAL_DATA_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_EXTERNAL_DATA_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/onnx/format/tensors.h"

namespace ug::onnx::reader {

inline bool IsExternal(const pb::Tensor& tensor) { return tensor.data_location() == 1; }

// Reads only from within the model's folder, and in all no more of a file than it has.
class ExternalReader {
 public:
  explicit ExternalReader(std::filesystem::path model) : model_(std::move(model)) {}

  // A literal. For a dtype that we lack, it is a vector of the bytes.
  StatusOr<TensorRef> Read(const pb::Tensor& tensor);

 private:
  StatusOr<std::string> Resolve(const std::string& location) const;

  const std::filesystem::path model_;
  std::map<std::string, uint64_t> bytes_read_;
  // By file, offset and spec, since equal tensors may share their bytes.
  std::map<std::tuple<std::string, uint64_t, std::string>, TensorRef> tensors_;
};

struct ExternalTensor {
  pb::Tensor* message;
  const Tensor* value;
};

// Writes `model`, and the `tensors` in it to one file beside it. That file gets a name that is
// free, so until the model is replaced in one step, no file that was there has changed.
Status WriteWithData(const std::string& name, const pb::Model& model,
                     const std::vector<ExternalTensor>& tensors);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_EXTERNAL_DATA_H_
