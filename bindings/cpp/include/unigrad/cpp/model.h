// Models from files: frozen GraphDefs, SavedModels and ONNX. docs/models.md describes them.

#ifndef UNIGRAD_CPP_MODEL_H_
#define UNIGRAD_CPP_MODEL_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "unigrad/cpp/graph.h"

namespace unigrad {

// Weights, and signatures that compute with them. Copies are the same model, and threads may share
// it.
class LoadedModel {
 public:
  // An input or output of a signature.
  struct Endpoint {
    std::string name;
    std::string tensor;                         // Its name in the graph.
    std::optional<DType> dtype;                 // None for one that unigrad lacks, such as strings.
    std::optional<std::vector<int64_t>> shape;  // An open size is -1. None if the rank is open.
  };

  // One computation of a model, which it keeps alive. It takes the names of its own inputs and
  // outputs, or else those of any weights and tensors of the model.
  class Signature {
   public:
    std::string name() const { return UG_ModelSignatureName(model_.get(), index_); }
    std::vector<Endpoint> inputs() const {
      return List(UG_ModelInputName, UG_ModelInputTensorName, UG_ModelInputSpec);
    }
    std::vector<Endpoint> outputs() const {
      return List(UG_ModelOutputName, UG_ModelOutputTensorName, UG_ModelOutputSpec);
    }

    // As Session::Run, and the model keeps what the run writes to its variables. A run that writes
    // cannot be traced.
    std::vector<Tensor> Run(const std::map<std::string, Tensor>& feeds,
                            Span<std::string> fetches) const {
      return detail::RunByName(feeds, fetches, UG_RunModel, model_.get(), index_);
    }
    // The same for all outputs.
    std::map<std::string, Tensor> operator()(const std::map<std::string, Tensor>& feeds) const {
      std::vector<std::string> names;
      for (Endpoint& output : outputs()) names.push_back(std::move(output.name));
      const std::vector<Tensor> values = Run(feeds, names);
      std::map<std::string, Tensor> named;
      for (size_t i = 0; i < names.size(); ++i) named[names[i]] = values[i];
      return named;
    }

    // A pure function from `feeds` to `fetches`. The weights that are not fed are constants, with
    // the values that they have now. A fetch of "NAME:after" gives what the signature would leave
    // in the weight NAME.
    GraphFunction Extract(Span<std::string> feeds, Span<std::string> fetches) const {
      return GraphFunction(detail::Make(UG_ModelFunction, model_.get(), index_,
                                        detail::CStrings(feeds).data(), detail::Count(feeds),
                                        detail::CStrings(fetches).data(), detail::Count(fetches)));
    }

    // A frozen graph. Of a SavedModel it holds only the nodes that the outputs and the tensors in
    // `names` need.
    Graph ToGraph(Span<std::string> names = {}) const {
      return Graph(detail::Make(UG_ModelGraph, model_.get(), index_, detail::CStrings(names).data(),
                                detail::Count(names)));
    }

   private:
    friend class LoadedModel;

    Signature(std::shared_ptr<UG_LoadedModel> model, int32_t index)
        : model_(std::move(model)), index_(index) {}

    std::vector<Endpoint> List(decltype(UG_ModelInputName)* name_at,
                               decltype(UG_ModelInputName)* tensor_at,
                               decltype(UG_ModelInputSpec)* spec_at) const {
      std::vector<Endpoint> all;
      for (int32_t i = 0; const char* text = name_at(model_.get(), index_, i); ++i) {
        Endpoint& endpoint =
            all.emplace_back(Endpoint{text, tensor_at(model_.get(), index_, i), {}, {}});
        const UG_Tensor* spec = spec_at(model_.get(), index_, i);
        if (spec == nullptr) continue;
        endpoint.dtype = static_cast<DType>(UG_TensorType(spec));
        if (const int32_t rank = UG_TensorRank(spec); rank >= 0)
          endpoint.shape.emplace(UG_TensorDims(spec), UG_TensorDims(spec) + rank);
      }
      return all;
    }

    std::shared_ptr<UG_LoadedModel> model_;
    int32_t index_;
  };

  // `path` is a file, or a SavedModel's folder. The `tags` choose among a SavedModel's graphs; with
  // none it is the only one, or else the one tagged "serve".
  explicit LoadedModel(const std::string& path, Span<std::string> tags = {})
      : handle_(detail::Share(detail::Make(UG_LoadModel, path.c_str(),
                                           detail::CStrings(tags).data(), detail::Count(tags)))) {}

  // "GraphDef", "SavedModel" or "ONNX".
  std::string format() const { return UG_ModelFormat(get()); }

  std::vector<Signature> signatures() const {
    std::vector<Signature> all;
    while (detail::Count(all) < UG_ModelNumSignatures(get()))
      all.push_back({handle_, detail::Count(all)});
    return all;
  }
  // "serving_default", or else the only one.
  Signature signature() const { return {handle_, detail::Call(UG_FindSignature, get(), nullptr)}; }
  Signature signature(const std::string& name) const {
    return {handle_, detail::Call(UG_FindSignature, get(), name.c_str())};
  }

  std::vector<std::string> weight_names() const { return Names(/*all=*/true); }
  // Without the statistics of normalisations, masks and shapes.
  std::vector<std::string> trainable_names() const { return Names(/*all=*/false); }

  // The value that a weight has now, in its stored dtype.
  Tensor GetWeight(const std::string& name) const {
    return detail::Run(UG_GetModelWeight, get(), name.c_str());
  }
  // `value` must have the weight's dtype and shape.
  void SetWeight(const std::string& name, const Tensor& value) {
    detail::Call(UG_SetModelWeight, get(), name.c_str(), value.get());
  }

  // Writes the model in the format that it came in, with the weights as they are now.
  void Save(const std::string& path) const { detail::Call(UG_SaveModel, get(), path.c_str()); }

  UG_LoadedModel* get() const noexcept { return handle_.get(); }

 private:
  std::vector<std::string> Names(bool all) const {
    std::vector<std::string> names;
    for (int32_t i = 0; const char* name = UG_ModelWeightName(get(), i); ++i) {
      if (all || UG_ModelWeightIsTrainable(get(), i) != 0) names.emplace_back(name);
    }
    return names;
  }

  std::shared_ptr<UG_LoadedModel> handle_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_MODEL_H_
