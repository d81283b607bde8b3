#include "tools/command/request.h"

#include <algorithm>
#include <filesystem>

#include "tools/command/file_array.h"
#include "tools/command/printable.h"

namespace ug::command {
namespace {

void AddDefaultFetches(const Signature& signature, Options& options, UG_Status* status) {
  if (!options.fetches.empty() || !options.of.empty()) return;
  if (!options.tuning.target.name.empty()) {
    options.fetches.push_back({options.tuning.target.name});
    return;
  }
  for (const Endpoint& output : signature.outputs) {
    if (output.spec != nullptr) {
      options.fetches.push_back({output.name});
    } else {
      Warn("the output '" + output.name + "' has a dtype that unigrad lacks, so it is left out");
    }
  }
  if (options.fetches.empty()) Fail(status, "there is no output to compute; name one with --fetch");
  if (options.action == Action::kTune && options.fetches.size() > 1) {
    Fail(status, "the model has the outputs " + Listed(NamesOf(signature.outputs)) +
                     "; choose the one to train with --fetch");
  }
}

// The feeds that a file stands for, if its arrays turn out to name tensors.
std::vector<Binding> OffersOf(const Binding& feed, const Signature& signature, UG_Status* status) {
  const Owned<UG_TensorFile> file(UG_OpenTensorFile(feed.file.c_str(), status));
  std::vector<Binding> offers;
  for (const std::string& key : feed.key ? std::vector{*feed.key} : KeysOf(file.get())) {
    offers.push_back({key, feed.file, key});
  }
  if (offers.empty()) Fail(status, "--feed: " + feed.file + " has no arrays");
  // NumPy's name for an array that was given none.
  if (offers.size() == 1 && offers[0].name == "arr_0" && signature.inputs.size() == 1) {
    offers[0].name = signature.inputs[0].name;
  }
  return offers;
}

bool IsSameFile(const Binding& a, const Binding& b) {
  std::error_code absent;
  return std::filesystem::equivalent(a.file, b.file, absent);
}

// Adds to the feeds those of one file's offers that are meant for them.
void Accept(const ModelGraph& graph, const std::vector<Binding>& offers, Options& options,
            UG_Status* status) {
  Binding& target = options.tuning.target;
  const bool has_target = IsSameFile(offers[0], target);
  std::vector<std::string> unused;
  const size_t before = options.feeds.size();
  for (const Binding& offer : offers) {
    if (has_target && target.key == offer.key && !graph.IsInput(offer.name)) continue;
    // An array that is named like a result holds what is expected of it.
    const bool is_result = FindEndpoint(graph.signature().outputs, offer.name) != nullptr ||
                           std::ranges::count(options.fetches, offer.name, &Binding::name) > 0 ||
                           offer.name == options.of;
    if (graph.IsInput(offer.name) || (!is_result && graph.FindIfAny(offer.name) != nullptr)) {
      options.feeds.push_back(offer);
    } else {
      unused.push_back(offer.name);
    }
  }
  const std::string& file = offers[0].file;
  if (options.feeds.size() == before) {
    Fail(status, "--feed: no array of " + file + " is named like an input; it has " +
                     Listed(unused) + ", and the inputs are " +
                     Listed(NamesOf(graph.signature().inputs)) + ". Write --feed NAME=" + file +
                     (offers.size() > 1 ? ":KEY" : ""));
  } else if (has_target && !target.key && unused.size() == 1) {
    target.key = unused[0];
  } else if (!unused.empty()) {
    Warn(file + " also has " + Listed(unused) + ", which no input is called");
  }
}

}  // namespace

ModelGraph Resolve(const UG_LoadedModel* model, Options& options, UG_Status* status) {
  const Signature signature = ChooseSignature(model, options, status);
  AddDefaultFetches(signature, options, status);
  std::vector<std::vector<Binding>> lists;
  for (const Binding& feed : options.feeds) {
    if (feed.name.empty()) lists.push_back(OffersOf(feed, signature, status));
  }
  const size_t num_files = lists.size();
  std::erase_if(options.feeds, [](const Binding& feed) { return feed.name.empty(); });
  lists.insert(lists.end(), {options.feeds, options.fetches, options.wrt});
  std::vector<std::string> names;
  if (!options.of.empty()) names.push_back(options.of);
  for (const std::vector<Binding>& list : lists) {
    for (const Binding& binding : list) names.push_back(binding.name);
  }
  ModelGraph graph(model, signature, names, status);
  for (size_t i = 0; Ok(status) && i < num_files; ++i) Accept(graph, lists[i], options, status);
  return graph;
}

}  // namespace ug::command
