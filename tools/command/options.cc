#include "tools/command/options.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <string_view>

#include "tools/command/handles.h"

namespace ug::command {

const char kUsage[] =
    R"(unigrad runs and differentiates frozen TensorFlow graphs (binary or text GraphDefs).

usage:
  unigrad inspect GRAPH [--dot]
      Lists the inputs, outputs, ops and what is unsupported; or draws the graph for Graphviz.
  unigrad run GRAPH --feed NAME=IN.npy ... --fetch NAME[=OUT.npy] ...
      Computes tensors, and saves or prints them.
  unigrad grad GRAPH --feed ... --of NAME [--seed SEED.npy] --wrt NAME[=OUT.npy] ...
      The same for the gradients of sum(of * seed). The seed is ones by default.
  unigrad check GRAPH --feed ... --of NAME --wrt NAME ...
      Compares gradients with finite differences, and exits with 1 if they disagree.
  unigrad bench GRAPH --feed ... (--fetch NAME ... | --of NAME [--seed SEED.npy] --wrt NAME ...)
                [--json] [--plan] [--profile TRACE.json] [--seconds S]
      Times warm calls for about S seconds (1). With --of, a call gives the value and the gradients.
      --json prints one line; --profile saves a timeline of one more call, op by op.
      --plan prints the compiled plan to stderr.

A NAME is `node` or `node:0`. Any tensor can be fed, fetched or differentiated by.

  --threads N   how many threads an op may use; by default, one for each CPU
  --version     print the version
  --help        print this text
)";

namespace {

struct Subcommand {
  std::string_view name;
  Action action;
  std::string_view flags;  // Each is followed by a space.
};

constexpr Subcommand kSubcommands[] = {
    {"inspect", Action::kInspect, "--dot --threads "},
    {"run", Action::kRun, "--feed --fetch --threads "},
    {"grad", Action::kGrad, "--feed --of --seed --wrt --threads "},
    {"check", Action::kCheck, "--feed --of --wrt --threads "},
    {"bench", Action::kBench,
     "--feed --fetch --of --seed --wrt --json --plan --profile --seconds --threads "},
};

struct Flag {
  std::string name;
  std::vector<std::string> values;
};

bool TakesNoValue(const std::string& flag) {
  return flag == "--dot" || flag == "--json" || flag == "--plan";
}
bool TakesList(const std::string& flag) {
  return flag == "--feed" || flag == "--fetch" || flag == "--wrt";
}

class Parser {
 public:
  explicit Parser(UG_Status* status) : status_(status) {}

  Options Parse(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) Sort(argument);
    const auto* const subcommand =
        std::ranges::find(kSubcommands, words_.empty() ? "" : words_[0], &Subcommand::name);
    if (subcommand == std::end(kSubcommands)) {
      Require(false,
              (words_.empty() ? "a command is needed" : "there is no command '" + words_[0] + "'") +
                  "; the commands are inspect, run, grad, check and bench");
      return options_;
    }
    options_.action = subcommand->action;
    Require(words_.size() > 1, words_[0] + " needs a GRAPH");
    if (words_.size() > 2) Require(false, "'" + words_[2] + "' follows the GRAPH, and no option");
    options_.graph = words_.back();
    for (const Flag& flag : flags_) {
      Require(subcommand->flags.find(flag.name + " ") != std::string_view::npos &&
                  flag.name.starts_with("--"),
              words_[0] + " has no option " + flag.name + "; it has " +
                  std::string(subcommand->flags.substr(0, subcommand->flags.size() - 1)));
      Apply(flag);
    }
    CheckWhole();
    return options_;
  }

 private:
  void Require(bool condition, const std::string& message) {
    if (!condition) Fail(status_, message);
  }

  // Files an argument under the last flag, or among the words: the subcommand and the graph.
  void Sort(const std::string& argument) {
    Flag* const open =
        flags_.empty() || TakesNoValue(flags_.back().name) ? nullptr : &flags_.back();
    if (argument.starts_with("--") ||
        (argument.starts_with('-') && (open == nullptr || !open->values.empty()))) {
      const size_t equals = argument.find('=');
      flags_.push_back({argument.substr(0, equals)});
      if (equals != std::string::npos) flags_.back().values.push_back(argument.substr(equals + 1));
    } else if (open != nullptr &&
               (open->values.empty() || (TakesList(open->name) && words_.size() == 2))) {
      open->values.push_back(argument);
    } else {
      words_.push_back(argument);
    }
  }

  void Apply(const Flag& flag) {
    const std::string& name = flag.name;
    Require(TakesList(name) || seen_.insert(name).second, name + " is given twice");
    if (TakesNoValue(name)) {
      Require(flag.values.empty(), name + " takes no value");
      (name == "--dot" ? options_.dot : name == "--plan" ? options_.plan : options_.json) = true;
      return;
    }
    Require(!flag.values.empty() && !flag.values[0].empty(), name + " needs a value");
    for (const std::string& value : flag.values) {
      if (name == "--feed") options_.feeds.push_back(Bind(name, value));
      if (name == "--fetch") options_.fetches.push_back(Bind(name, value));
      if (name == "--wrt") options_.wrt.push_back(Bind(name, value));
      if (name == "--of") options_.of = value;
      if (name == "--seed") options_.seed = value;
      if (name == "--profile") options_.profile = value;
      if (name == "--threads") ReadNumber(name, value, options_.threads);
      if (name == "--seconds") ReadNumber(name, value, options_.seconds);
    }
  }

  Binding Bind(const std::string& flag, const std::string& value) {
    const size_t equals = value.find('=');
    Binding binding{value.substr(0, equals),
                    equals == std::string::npos ? "" : value.substr(equals + 1)};
    const bool is_input = flag == "--feed";
    Require(!binding.name.empty() &&
                (!binding.file.empty() || (!is_input && equals == std::string::npos)),
            flag + " takes NAME=FILE.npy, not '" + value + "'");
    if (!is_input && !binding.file.empty()) {
      Require(
          options_.action == Action::kRun || options_.action == Action::kGrad,
          words_[0] + " saves no tensors, so " + flag + " takes a NAME alone, not '" + value + "'");
      Require(written_.insert(binding.file).second,
              "two tensors would be saved as " + binding.file);
    }
    return binding;
  }

  template <typename Number>
  void ReadNumber(const std::string& flag, const std::string& text, Number& number) {
    const char* const end = text.data() + text.size();
    const std::from_chars_result result = std::from_chars(text.data(), end, number);
    Require(result.ec == std::errc() && result.ptr == end && number >= 0,
            flag + " takes a number that is not negative, not '" + text + "'");
  }

  void CheckWhole() {
    const bool by_gradient =
        !options_.of.empty() || !options_.wrt.empty() || !options_.seed.empty();
    if (options_.action == Action::kRun) Require(!options_.fetches.empty(), "run needs a --fetch");
    if (options_.action == Action::kBench) {
      Require(by_gradient == options_.fetches.empty(),
              "bench needs either --fetch, or --of and --wrt");
    }
    if (by_gradient || options_.action == Action::kGrad || options_.action == Action::kCheck) {
      Require(!options_.of.empty() && !options_.wrt.empty(), words_[0] + " needs --of and --wrt");
    }
  }

  UG_Status* const status_;
  std::vector<std::string> words_;
  std::vector<Flag> flags_;
  std::set<std::string> seen_;
  std::set<std::string> written_;
  Options options_;
};

}  // namespace

Options ParseOptions(const std::vector<std::string>& arguments, UG_Status* status) {
  for (const std::string& argument : arguments) {
    if (argument == "--help" || argument == "-h" || arguments[0] == "help") return {Action::kHelp};
    if (argument == "--version") return {Action::kVersion};
  }
  return Parser(status).Parse(arguments);
}

}  // namespace ug::command
