// Tensors in files: a tree as safetensors, or one as NumPy's .npy. A save is atomic and durable,
// and a load widens some dtypes unless it is given Loading::kAsStored.

#ifndef UNIGRAD_CPP_FILES_H_
#define UNIGRAD_CPP_FILES_H_

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "unigrad/cpp/tree.h"

namespace unigrad {

namespace detail {

// Paths that differ even where the plain ones do not, as "a.b" then "c", and "a" then "b.c".
template <typename Tree>
std::vector<std::string> EscapedPaths(const Tree& tree) {
  std::vector<std::string> names;
  Flat::Of(tree, &names, /*escaped=*/true);
  return names;
}

}  // namespace detail

inline void SaveNpy(const std::string& path, const Tensor& tensor) {
  detail::Call(UG_SaveNpy, path.c_str(), tensor.get());
}
inline Tensor LoadNpy(const std::string& path, Loading loading = Loading::kWidened) {
  return detail::Run(UG_LoadNpyWithFlags, path.c_str(), static_cast<uint32_t>(loading));
}

// Writes a safetensors file, with the names of TreePaths; if two of those are equal, each dot in a
// key gets a backslash. A list in braces is a map.
template <typename Tree = std::map<std::string, Tensor>>
void SaveTensors(const std::string& path, const Tree& tree,
                 const std::map<std::string, std::string>& metadata = {}) {
  std::vector<std::string> paths = TreePaths(tree);
  if (std::set(paths.begin(), paths.end()).size() < paths.size())
    paths = detail::EscapedPaths(tree);
  std::vector<const char*> names = detail::CStrings(paths), keys, values;
  for (const auto& [key, value] : metadata) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  detail::Call(UG_SaveTensors, path.c_str(), names.data(), detail::Handles(Flatten(tree)).data(),
               detail::Count(names), keys.data(), values.data(), detail::Count(keys));
}

// An open file of named tensors: safetensors, .npz, or a TensorFlow checkpoint, by its prefix. A
// tensor is read when it is asked for. Threads may share it.
class TensorFile {
 public:
  explicit TensorFile(const std::string& path)
      : handle_(detail::Make(UG_OpenTensorFile, path.c_str())) {}

  // In the file's order.
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    while (const char* name = UG_TensorFileTensorName(handle_.get(), detail::Count(all)))
      all.emplace_back(name);
    return all;
  }
  std::map<std::string, std::string> metadata() const {
    std::map<std::string, std::string> all;
    for (int32_t i = 0; const char* key = UG_TensorFileKey(handle_.get(), i); ++i) {
      all[key] = UG_TensorFileValue(handle_.get(), key);
    }
    return all;
  }

  Tensor Load(const std::string& name, Loading loading = Loading::kWidened) const {
    return detail::Run(UG_LoadTensorWithFlags, handle_.get(), name.c_str(),
                       static_cast<uint32_t>(loading));
  }

  std::map<std::string, Tensor> LoadAll(Loading loading = Loading::kWidened) const {
    std::map<std::string, Tensor> all;
    for (const std::string& name : names()) all[name] = Load(name, loading);
    return all;
  }

  // A tree with the structure and names of `like`, and the dtypes and shapes of those of its
  // tensors that are defined.
  template <typename Tree>
  Tree LoadLike(const Tree& like) const {
    std::vector<std::string> paths = detail::EscapedPaths(like), stored = names();
    std::sort(stored.begin(), stored.end());
    const auto is_stored = [&](const std::string& name) {
      return std::binary_search(stored.begin(), stored.end(), name);
    };
    if (!std::all_of(paths.begin(), paths.end(), is_stored)) paths = TreePaths(like);
    auto name = paths.begin();
    return TreeMap([&](const Tensor& tensor) { return LoadAs(*name++, tensor); }, like);
  }

 private:
  static std::string Describe(const Tensor& tensor) {
    std::string sizes;
    for (const int64_t size : tensor.shape())
      sizes += (sizes.empty() ? "" : ",") + std::to_string(size);
    return DTypeName(tensor.dtype()) + ("[" + sizes + "]");
  }

  Tensor LoadAs(const std::string& name, const Tensor& like) const {
    const auto dtype = static_cast<UG_DataType>(like.dtype());
    Tensor tensor =
        Load(name, UG_DataTypeWidened(dtype) == dtype ? Loading::kWidened : Loading::kAsStored);
    if (!like.defined() || Describe(tensor) == Describe(like)) return tensor;
    detail::Refuse("'" + name + "' is " + Describe(tensor) + ", not " + Describe(like));
  }

  detail::Owned<UG_TensorFile> handle_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_FILES_H_
