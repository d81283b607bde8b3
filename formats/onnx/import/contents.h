// All that an ONNX file holds, with its tensors' elements taken out of the messages so that they
// are in memory once, and the way back.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_CONTENTS_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_CONTENTS_H_

#include <map>
#include <string>

#include "core/tensor/hash_map.h"
#include "formats/onnx/format/tensors.h"

namespace ug::onnx::reader {

class Contents {
 public:
  // `bytes` are those of the file at `path`.
  Status Read(const std::string& path, std::string bytes);

  const pb::Model& model() const { return model_; }
  // The literal for a message of the model. UNIMPLEMENTED for a dtype that we lack.
  StatusOr<TensorRef> Value(const pb::Tensor& tensor) const;
  StatusOr<TensorRef> Value(const pb::SparseTensor& tensor) const;

  // `changed` has new values for initializers of the main graph. A sparse one becomes dense.
  Status Save(const std::string& path, const std::map<std::string, const Tensor*>& changed) const;

 private:
  Status Expand(const pb::SparseTensor& tensor);

  pb::Model model_;
  // By message. For a dtype that we lack it has the bytes of external data, and otherwise nothing.
  HashMap<const void*, TensorRef> values_;
  int64_t dense_bytes_ = 0;  // Of the sparse tensors.
};

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_CONTENTS_H_
