// The command line of `unigrad`.

#ifndef UNIGRAD_TOOLS_COMMAND_OPTIONS_H_
#define UNIGRAD_TOOLS_COMMAND_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "unigrad/types.h"

namespace ug::command {

// NAME, or NAME=FILE. One that is read may also be NAME=FILE:KEY, and may lack the NAME.
struct Binding {
  std::string name;
  std::string file;
  std::optional<std::string> key;
};

enum class Action { kNone, kInspect, kRun, kGrad, kCheck, kBench, kExport, kTune, kDevices };

// The options of `tune` alone. docs/fine-tuning.md explains them.
struct Tuning {
  Binding target;
  std::string loss;
  std::string output_is;
  std::optional<int> class_axis;

  std::vector<std::string> weights;
  std::vector<std::string> frozen;
  int lora = 0;
  std::optional<double> lora_alpha;

  int epochs = 10;
  int batch_size = 32;
  double held_back = 0.1;
  int64_t seed = 0;

  std::string optimizer = "adam";
  double learning_rate = 1e-3;
  std::string schedule = "constant";
  int warmup = 0;
  std::optional<double> weight_decay;
  std::optional<double> momentum;
  std::optional<double> clip;

  std::string out;
  std::string curve;
  std::string checkpoint;
  int checkpoint_every = 0;
  std::string resume;
};

struct Options {
  Action action = Action::kNone;
  std::string model;
  std::string signature;
  std::vector<std::string> tags;
  std::vector<Binding> feeds;
  std::vector<Binding> fetches;
  std::vector<Binding> wrt;
  std::string of;
  Binding seed;
  std::string profile;
  std::string onnx;
  std::string mode = "graphdef";
  std::string device;
  int threads = 0;
  double seconds = 1;
  bool dot = false;
  bool json = false;
  bool plan = false;
  Tuning tuning;
};

// Fails unless the arguments are complete and fit together. It answers --help and --version itself,
// which leaves no action.
Options ParseOptions(int argc, char** argv, UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_OPTIONS_H_
