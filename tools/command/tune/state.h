// All that a run has come to, and its checkpoint: a safetensors file.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_STATE_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_STATE_H_

#include <map>
#include <string>

#include "tools/command/handles.h"

namespace ug::command {

// What must be the same for a run to resume, by the name of the option or thing.
using Settings = std::map<std::string, std::string>;

struct State {
  // The parameters, and then the optimizer's state.
  std::vector<std::string> names;
  std::vector<Owned<UG_Tensor>> tensors;

  std::vector<double> losses;            // Of each step.
  std::vector<double> held_back_losses;  // Before the first epoch, and after each.

  int64_t step() const { return std::ssize(losses); }

  void Save(UG_Context* ctx, const std::string& path, const Settings& settings,
            UG_Status* status) const;
  // Replaces each tensor with one of its dtype and shape.
  void Load(UG_Context* ctx, const std::string& path, const Settings& settings, UG_Status* status);
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_STATE_H_
