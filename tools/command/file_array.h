// The arrays that --feed, --seed and --target name.

#ifndef UNIGRAD_TOOLS_COMMAND_FILE_ARRAY_H_
#define UNIGRAD_TOOLS_COMMAND_FILE_ARRAY_H_

#include <string>
#include <vector>

#include "tools/command/handles.h"
#include "tools/command/options.h"

namespace ug::command {

std::vector<std::string> KeysOf(const UG_TensorFile* file);

struct FileArray {
  // The array of the binding's key; or else the file's only one, or the one of the binding's name.
  FileArray(const Binding& binding, UG_Status* status);

  Owned<UG_TensorFile> file;
  std::string key;
  std::string place;  // For messages: "x.npy", or "data.npz:x".
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_FILE_ARRAY_H_
