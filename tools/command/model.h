// The model that the command line names, and what its signatures list.

#ifndef UNIGRAD_TOOLS_COMMAND_MODEL_H_
#define UNIGRAD_TOOLS_COMMAND_MODEL_H_

#include <string>
#include <vector>

#include "tools/command/handles.h"
#include "tools/command/options.h"

namespace ug::command {

Owned<UG_LoadedModel> LoadModel(const Options& options, UG_Status* status);
bool HasFormat(const UG_LoadedModel* model, std::string_view format);

struct Endpoint {
  std::string name;
  std::string tensor;     // Its name in the graph.
  const UG_Tensor* spec;  // NULL for a dtype that unigrad lacks.
};
using Endpoints = std::vector<Endpoint>;

struct Signature {
  Signature(const UG_LoadedModel* model, int position);

  int index;
  Endpoints inputs;
  Endpoints outputs;  // Without those that are only effects.
};

// That of --signature, or the default.
Signature ChooseSignature(const UG_LoadedModel* model, const Options& options, UG_Status* status);

// Null if there is none.
const Endpoint* FindEndpoint(const Endpoints& endpoints, const std::string& name);
std::vector<std::string> NamesOf(const Endpoints& endpoints);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_MODEL_H_
