#include "tools/command/options.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <filesystem>
#include <set>
#include <sstream>

#include "tools/command/handles.h"

namespace ug::command {
namespace {

constexpr char kCommands[] =
    "; the commands are inspect, run, grad, check, bench, export, tune and devices";

void Require(bool condition, const std::string& message) {
  if (!condition) throw CLI::ValidationError(message);
}

// An unset shell variable must not read as an absent option, or take the next option for a value.
std::string IsValue(const std::string& word) {
  return word.empty() || word.starts_with("--") ? "needs a value" : "";
}

// What follows the name in a binding.
enum class File { kNone, kInput, kOutput };

std::vector<std::string> Split(const std::string& list) {
  std::istringstream stream(list);
  std::vector<std::string> items;
  for (std::string item; std::getline(stream >> std::ws, item, ',');) items.push_back(item);
  return items;
}

bool Exists(const std::string& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

// A path, like a key, may have '=' and ':' in it, so the files that there are decide.
Binding BindSource(std::string name, const std::string& source) {
  for (size_t colon = source.find(':'); !Exists(source) && colon != std::string::npos;
       colon = source.find(':', colon + 1)) {
    const std::string file = source.substr(0, colon);
    if (Exists(file) || Exists(file + ".index") || file.ends_with(".npz")) {
      return {std::move(name), file, source.substr(colon + 1)};
    }
  }
  return {std::move(name), source};
}

Binding Bind(const std::string& flag, File file, const std::string& value) {
  const size_t equals = std::min(value.find('='), value.size());
  const bool alone = equals == value.size();
  if (file == File::kInput) {
    Binding whole = BindSource("", value);
    if (Exists(whole.file) || (alone && value.find('.') != std::string::npos)) return whole;
  }
  Require(alone || file != File::kNone,
          "no tensors are saved, so " + flag + " takes a NAME alone, not '" + value + "'");
  Require(equals > 0 && (alone ? file != File::kInput : equals + 1 < value.size()),
          flag + " takes NAME=FILE.npy, not '" + value + "'");
  if (file == File::kInput) return BindSource(value.substr(0, equals), value.substr(equals + 1));
  return {value.substr(0, equals), alone ? "" : value.substr(equals + 1)};
}

void AddList(CLI::App* command, const std::string& flag, File file, std::vector<Binding>& list,
             const char* help) {
  const auto bind = [flag, file, &list](const std::vector<std::string>& values) {
    for (const std::string& value : values) list.push_back(Bind(flag, file, value));
  };
  constexpr const char* kForms[] = {"NAME", "NAME=IN.npy", "NAME[=OUT.npy]"};
  command->add_option_function<std::vector<std::string>>(flag, bind, help)
      ->type_name(kForms[static_cast<int>(file)])
      ->check(IsValue)
      ->allow_extra_args(false);
}

template <typename Value>
CLI::Option* AddValue(CLI::App* command, const char* flag, const char* form, Value& value,
                      const char* help) {
  return command->add_option(flag, value, help)->type_name(form)->check(IsValue);
}

void AddTuning(CLI::App* command, Tuning& t) {
  const auto add = [command](const char* flag, const char* form, auto& value, const char* help) {
    return AddValue(command, flag, form, value, help);
  };
  const auto choose = [&](const char* flag, std::string& value,
                          const std::vector<std::string>& choices, const char* help) {
    return add(flag, "WORD", value, help)->check(CLI::IsMember(choices));
  };
  const auto bind = [&t](const std::string& value) {
    t.target = Bind("--target", File::kInput, value);
  };
  command->add_option_function<std::string>("--target", bind, "What the output should be, by row")
      ->type_name("Y.npy")
      ->check(IsValue)
      ->required();
  choose("--loss", t.loss, {"cross-entropy", "binary-cross-entropy", "mse", "mae", "huber"}, "")
      ->required();
  add("--out", "TUNED", t.out, "Where to save the model, in its own format")->required();
  choose("--output-is", t.output_is, {"logits", "probabilities"}, "By default, as the model shows");
  add("--class-axis", "AXIS", t.class_axis, "Of the output; by default, as the target shows");
  add("--weights", "PATTERN", t.weights, "Train only these")->allow_extra_args(false);
  add("--freeze", "PATTERN", t.frozen, "Do not train these")->allow_extra_args(false);
  add("--lora", "RANK", t.lora, "Train an update of this rank to each matrix");
  add("--lora-alpha", "ALPHA", t.lora_alpha, "Scale it by ALPHA / RANK; 1 by default");
  add("--epochs", "N", t.epochs, "Passes over the data; 10 by default");
  add("--batch-size,--batch", "N", t.batch_size, "Rows in a step, over all ranks; 32 by default");
  add("--held-back", "SHARE", t.held_back, "Of the rows, to test on; 0.1 by default");
  add("--seed", "N", t.seed, "For the split, the shuffles and LoRA; 0 by default");
  choose("--optimizer", t.optimizer, {"adam", "adamw", "sgd"}, "adam by default");
  add("--learning-rate,--lr", "RATE", t.learning_rate, "0.001 by default");
  choose("--schedule", t.schedule, {"constant", "linear", "cosine"}, "How the rate falls to 0");
  add("--warmup", "STEPS", t.warmup, "Raise the rate from 0 over the first steps");
  add("--weight-decay", "DECAY", t.weight_decay, "0.01 for adamw, and else 0, by default");
  add("--momentum", "MOMENTUM", t.momentum, "For sgd; 0 by default");
  add("--clip", "NORM", t.clip, "Scale a gradient down to this norm");
  add("--curve", "LOSS.svg", t.curve, "Draw the loss");
  add("--checkpoint", "FILE", t.checkpoint, "Save the state there after each epoch");
  add("--checkpoint-every", "STEPS", t.checkpoint_every, "And also this often");
  add("--resume", "FILE", t.resume, "Go on from a checkpoint");
}

void CheckTuning(const Options& o) {
  const Tuning& t = o.tuning;
  const auto at_least = [](const std::string& flag, double value, int least) {
    Require(value >= least && std::isfinite(value),
            flag + " takes a number that is at least " + std::to_string(least));
  };
  at_least("--epochs", t.epochs, 1);
  at_least("--batch-size", t.batch_size, 1);
  at_least("--lora", t.lora, 0);
  at_least("--lora-alpha", t.lora_alpha.value_or(0), 0);
  at_least("--learning-rate", t.learning_rate, 0);
  at_least("--warmup", t.warmup, 0);
  at_least("--weight-decay", t.weight_decay.value_or(0), 0);
  at_least("--momentum", t.momentum.value_or(0), 0);
  at_least("--checkpoint-every", t.checkpoint_every, 0);
  Require(t.clip.value_or(1) > 0, "--clip takes a number above 0");
  Require(t.held_back >= 0 && t.held_back < 1, "--held-back takes a share, from 0 to below 1");
  Require(!t.momentum || t.optimizer == "sgd", "--momentum needs --optimizer sgd");
  Require(!t.lora_alpha || t.lora > 0, "--lora-alpha needs --lora");
  Require(t.checkpoint_every == 0 || !t.checkpoint.empty(),
          "--checkpoint-every needs --checkpoint");
  Require((t.output_is.empty() && !t.class_axis) || t.loss.ends_with("cross-entropy"),
          "--output-is and --class-axis are for a cross-entropy");
  Require(!o.feeds.empty(), "tune needs a --feed");
  Require(o.fetches.size() <= 1, "tune takes one --fetch");
  Require(o.fetches.empty() || t.target.name.empty() || t.target.name == o.fetches[0].name,
          "--target and --fetch name different outputs");
}

void AddCommand(CLI::App& app, Options& o, Action action, const char* name, const char* help) {
  CLI::App* const command = app.add_subcommand(name, help)->fallthrough();
  command->callback([&o, action] { o.action = action; });
  if (action == Action::kDevices) return;
  // A list takes one value at a time until the model has come, so that it cannot swallow that.
  const auto open_lists = [command](const std::string&) {
    for (CLI::Option* option : command->get_options()) {
      if (option->get_expected_max() > 1) option->allow_extra_args();
    }
    return std::string();
  };
  command->validate_positionals();
  command->add_option("MODEL", o.model, "An ONNX file, a SavedModel or a GraphDef")
      ->required()
      ->check(open_lists);
  AddValue(command, "--signature", "KEY", o.signature,
           "Of a SavedModel; serving_default by default");
  command
      ->add_option_function<std::string>(
          "--tags", [&o](const std::string& list) { o.tags = Split(list); },
          "Choose among a SavedModel's graphs; serve by default")
      ->type_name("A,B")
      ->check(IsValue);
  if (action == Action::kInspect) {
    command->add_flag("--dot", o.dot, "Draw the graph for Graphviz");
    return;
  }

  const File saved =
      action == Action::kRun || action == Action::kGrad ? File::kOutput : File::kNone;
  AddList(command, "--feed", File::kInput, o.feeds, "Tensors to replace, and their values");
  if (action != Action::kExport) {
    AddValue(command, "--mode", "MODE", o.mode,
             "graphdef, the default; mlir, on a PJRT plug-in; or eager");
    AddValue(command, "--device", "DEVICE", o.device,
             "Where to run: one that `unigrad devices` lists");
  }
  if (action != Action::kGrad && action != Action::kCheck) {
    AddList(command, "--fetch", saved, o.fetches, "Tensors to compute; the outputs by default");
  }
  if (action == Action::kTune) return AddTuning(command, o.tuning);
  if (action == Action::kRun) return;
  AddValue(command, "--of", "NAME", o.of, "The tensor to differentiate");
  AddList(command, "--wrt", saved, o.wrt, "Tensors to differentiate by");
  if (action == Action::kCheck) return;
  command
      ->add_option_function<std::string>(
          "--seed", [&o](const std::string& source) { o.seed = BindSource("", source); },
          "The weights of --of; ones by default")
      ->type_name("SEED.npy")
      ->check(IsValue);
  if (action == Action::kExport) {
    AddValue(command, "--onnx", "FILE.onnx", o.onnx, "Save it as ONNX instead");
  }
  if (action != Action::kBench) return;
  command->add_option("--seconds", o.seconds, "How long to time; 1 by default")->check(IsValue);
  command->add_flag("--json", o.json, "Print one line of JSON");
  command->add_flag("--plan", o.plan, "Print the compiled plan to stderr");
  AddValue(command, "--profile", "TRACE.json", o.profile,
           "Save a timeline of one more call, op by op");
}

void CheckWhole(const Options& o, const std::string& command) {
  Require(o.threads >= 0, "--threads takes a number that is not negative");
  Require(o.seconds >= 0, "--seconds takes a number that is not negative");
  const bool by_gradient = !o.of.empty() || !o.wrt.empty() || !o.seed.file.empty();
  if (o.action == Action::kTune) CheckTuning(o);
  Require(!by_gradient || o.fetches.empty(), command + " takes either --fetch, or --of and --wrt");
  if (by_gradient || o.action == Action::kGrad || o.action == Action::kCheck) {
    Require(!o.of.empty() && !o.wrt.empty(), command + " needs --of and --wrt");
  }
  std::set<std::string> files;
  for (const Binding& result : by_gradient ? o.wrt : o.fetches) {
    Require(result.file.empty() || files.insert(result.file).second,
            "two tensors would be saved as " + result.file);
  }
}

}  // namespace

Options ParseOptions(int argc, char** argv, UG_Status* status) {
  Options o;
  CLI::App app("Runs, differentiates and fine-tunes ONNX files, SavedModels and frozen graphs.",
               "unigrad");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", std::string("unigrad ") + UG_Version());
  app.add_option("--threads", o.threads, "How many an op may use; by default, one for each CPU")
      ->check(IsValue);
  AddCommand(app, o, Action::kInspect, "inspect",
             "Lists what a model, or a file of tensors, holds");
  AddCommand(app, o, Action::kRun, "run", "Computes tensors, and saves or prints them");
  AddCommand(app, o, Action::kGrad, "grad", "The same for the gradients of sum(of * seed)");
  AddCommand(app, o, Action::kCheck, "check", "Compares gradients with finite differences");
  AddCommand(app, o, Action::kBench, "bench", "Times warm calls of what run or grad computes");
  AddCommand(app, o, Action::kExport, "export", "Prints what run or grad computes, as StableHLO");
  AddCommand(app, o, Action::kTune, "tune", "Trains the weights on data, and saves the model");
  AddCommand(app, o, Action::kDevices, "devices",
             "Lists the host and UNIGRAD_PJRT_PLUGIN's devices");
  app.footer(
      "A NAME is that of an input, an output, a weight or any other tensor, such as `node:0`.\n"
      "An array is FILE.npy, FILE.npz or FILE.npz:KEY. `--feed FILE.npz` feeds all of its arrays.");
  app.allow_extras();
  try {
    app.parse(argc, argv);
    const std::vector<std::string> extras = app.remaining(true);
    const std::string extra = extras.empty() ? "" : extras[0];
    if (o.action == Action::kNone && extra == "help") throw CLI::CallForAllHelp();
    Require(o.action != Action::kNone,
            (extras.empty() ? "a command is needed" : "there is no command '" + extra + "'") +
                kCommands);
    const std::string command = app.get_subcommands()[0]->get_name();
    Require(!extra.starts_with('-'), command + " has no option " + extra);
    Require(extras.empty(), o.action == Action::kDevices
                                ? "devices takes no arguments"
                                : "'" + extra + "' follows the MODEL, and no option");
    CheckWhole(o, command);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    Fail(status, error.what());
  }
  return o;
}

}  // namespace ug::command
