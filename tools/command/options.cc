#include "tools/command/options.h"

#include <CLI/CLI.hpp>
#include <set>

#include "tools/command/handles.h"

namespace ug::command {
namespace {

constexpr char kCommands[] =
    "; the commands are inspect, run, grad, check, bench, export and devices";

void Require(bool condition, const std::string& message) {
  if (!condition) throw CLI::ValidationError(message);
}

// An unset shell variable must not read as an absent option, or take the next option for a value.
std::string IsValue(const std::string& word) {
  return word.empty() || word.starts_with("--") ? "needs a value" : "";
}

// What follows the name in a binding.
enum class File { kNone, kInput, kOutput };

Binding Bind(const std::string& flag, File file, const std::string& value) {
  const size_t equals = std::min(value.find('='), value.size());
  const bool alone = equals == value.size();
  Require(alone || file != File::kNone,
          "no tensors are saved, so " + flag + " takes a NAME alone, not '" + value + "'");
  Require(equals > 0 && (alone ? file != File::kInput : equals + 1 < value.size()),
          flag + " takes NAME=FILE.npy, not '" + value + "'");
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

void AddCommand(CLI::App& app, Options& o, Action action, const char* name, const char* help) {
  CLI::App* const command = app.add_subcommand(name, help)->fallthrough();
  command->callback([&o, action] { o.action = action; });
  if (action == Action::kDevices) return;
  // A list takes one value at a time until the graph has come, so that it cannot swallow that.
  const auto open_lists = [command](const std::string&) {
    for (CLI::Option* option : command->get_options()) {
      if (option->get_expected_max() > 1) option->allow_extra_args();
    }
    return std::string();
  };
  command->validate_positionals();
  command->add_option("GRAPH", o.graph, "A binary or text GraphDef")->required()->check(open_lists);
  if (action == Action::kInspect) {
    command->add_flag("--dot", o.dot, "Draw the graph for Graphviz");
    return;
  }

  const auto add_text = [command](const char* flag, const char* form, std::string& value,
                                  const char* description) {
    command->add_option(flag, value, description)->type_name(form)->check(IsValue);
  };
  const File saved =
      action == Action::kRun || action == Action::kGrad ? File::kOutput : File::kNone;
  AddList(command, "--feed", File::kInput, o.feeds, "Tensors to replace, and their values");
  if (action != Action::kExport) {
    add_text("--mode", "MODE", o.mode, "graphdef, the default; mlir, on a PJRT plug-in; or eager");
    add_text("--device", "DEVICE", o.device, "Where to run: one that `unigrad devices` lists");
  }
  if (action != Action::kGrad && action != Action::kCheck) {
    AddList(command, "--fetch", saved, o.fetches, "Tensors to compute");
  }
  if (action == Action::kRun) return;
  add_text("--of", "NAME", o.of, "The tensor to differentiate");
  AddList(command, "--wrt", saved, o.wrt, "Tensors to differentiate by");
  if (action == Action::kCheck) return;
  add_text("--seed", "SEED.npy", o.seed, "The weights of --of; ones by default");
  if (action != Action::kBench) return;
  command->add_option("--seconds", o.seconds, "How long to time; 1 by default")->check(IsValue);
  command->add_flag("--json", o.json, "Print one line of JSON");
  command->add_flag("--plan", o.plan, "Print the compiled plan to stderr");
  add_text("--profile", "TRACE.json", o.profile, "Save a timeline of one more call, op by op");
}

void CheckWhole(const Options& o, const std::string& command) {
  Require(o.threads >= 0, "--threads takes a number that is not negative");
  Require(o.seconds >= 0, "--seconds takes a number that is not negative");
  const bool by_gradient = !o.of.empty() || !o.wrt.empty() || !o.seed.empty();
  if (o.action == Action::kRun) Require(!o.fetches.empty(), "run needs a --fetch");
  if (o.action == Action::kBench || o.action == Action::kExport) {
    Require(by_gradient == o.fetches.empty(), command + " needs either --fetch, or --of and --wrt");
  }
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
  CLI::App app("Runs and differentiates frozen TensorFlow graphs.", "unigrad");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", std::string("unigrad ") + UG_Version());
  app.add_option("--threads", o.threads, "How many an op may use; by default, one for each CPU")
      ->check(IsValue);
  AddCommand(app, o, Action::kInspect, "inspect", "Lists the inputs, outputs, weights and ops");
  AddCommand(app, o, Action::kRun, "run", "Computes tensors, and saves or prints them");
  AddCommand(app, o, Action::kGrad, "grad", "The same for the gradients of sum(of * seed)");
  AddCommand(app, o, Action::kCheck, "check", "Compares gradients with finite differences");
  AddCommand(app, o, Action::kBench, "bench", "Times warm calls of what run or grad computes");
  AddCommand(app, o, Action::kExport, "export", "Prints what run or grad computes, as StableHLO");
  AddCommand(app, o, Action::kDevices, "devices",
             "Lists the host and UNIGRAD_PJRT_PLUGIN's devices");
  app.footer("A NAME is `node` or `node:0`. Any tensor can be fed, fetched or differentiated by.");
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
                                : "'" + extra + "' follows the GRAPH, and no option");
    CheckWhole(o, command);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    Fail(status, error.what());
  }
  return o;
}

}  // namespace ug::command
