// The command line of `unigrad`.

#ifndef UNIGRAD_TOOLS_COMMAND_OPTIONS_H_
#define UNIGRAD_TOOLS_COMMAND_OPTIONS_H_

#include <string>
#include <vector>

#include "unigrad/types.h"

namespace ug::command {

// NAME or NAME=FILE.
struct Binding {
  std::string name;
  std::string file;
};

enum class Action { kNone, kInspect, kRun, kGrad, kCheck, kBench, kExport, kDevices };

struct Options {
  Action action = Action::kNone;
  std::string graph;
  std::vector<Binding> feeds;
  std::vector<Binding> fetches;
  std::vector<Binding> wrt;
  std::string of;
  std::string seed;
  std::string profile;
  std::string mode = "graphdef";
  std::string device;
  int threads = 0;
  double seconds = 1;
  bool dot = false;
  bool json = false;
  bool plan = false;
};

// Fails unless the arguments are complete and fit together. It answers --help and --version itself,
// which leaves no action.
Options ParseOptions(int argc, char** argv, UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_OPTIONS_H_
