#include "tools/command/model.h"

#include <algorithm>

namespace ug::command {

Owned<UG_LoadedModel> LoadModel(const Options& options, UG_Status* status) {
  const std::vector<const char*> tags = CStrings(options.tags);
  return Owned<UG_LoadedModel>(
      UG_LoadModel(options.model.c_str(), tags.data(), Count(tags), status));
}

bool HasFormat(const UG_LoadedModel* model, std::string_view format) {
  return UG_ModelFormat(model) == format;
}

Signature::Signature(const UG_LoadedModel* model, int position) : index(position) {
  for (int i = 0; i < UG_ModelNumInputs(model, index); ++i) {
    inputs.push_back({UG_ModelInputName(model, index, i), UG_ModelInputTensorName(model, index, i),
                      UG_ModelInputSpec(model, index, i)});
  }
  for (int i = 0; i < UG_ModelNumOutputs(model, index); ++i) {
    const char* const tensor = UG_ModelOutputTensorName(model, index, i);
    if (tensor[0] == '^') continue;
    outputs.push_back(
        {UG_ModelOutputName(model, index, i), tensor, UG_ModelOutputSpec(model, index, i)});
  }
}

Signature ChooseSignature(const UG_LoadedModel* model, const Options& options, UG_Status* status) {
  const char* const name = options.signature.empty() ? nullptr : options.signature.c_str();
  if (!Ok(status)) return {model, -1};
  const int index = UG_FindSignature(model, name, status);
  if (!Ok(status)) Explain(status, "; choose one with --signature");
  return {model, index};
}

const Endpoint* FindEndpoint(const Endpoints& endpoints, const std::string& name) {
  const auto found = std::ranges::find(endpoints, name, &Endpoint::name);
  return found != endpoints.end() ? &*found : nullptr;
}

std::vector<std::string> NamesOf(const Endpoints& endpoints) {
  std::vector<std::string> names;
  for (const Endpoint& endpoint : endpoints) names.push_back(endpoint.name);
  return names;
}

}  // namespace ug::command
