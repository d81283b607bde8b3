#include "formats/model/model.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/base/nearest_names.h"
#include "core/graph/extract.h"
#include "core/graph/replay.h"
#include "formats/io/elements.h"

namespace ug::model {
namespace {

using importer::Endpoint;
using importer::Signature;

constexpr std::string_view kAfter = ":after";

std::string TensorNameOf(absl::Span<const Endpoint> endpoints, std::string_view name) {
  const auto* found = std::ranges::find(endpoints, name, &Endpoint::name);
  return found != endpoints.end() ? found->tensor : std::string(name);
}

void AppendTensorNames(absl::Span<const Endpoint> endpoints, std::vector<std::string>& names) {
  for (const Endpoint& endpoint : endpoints) names.push_back(endpoint.tensor);
}

// What a whole run of the signature fetches.
void AppendResults(const Signature& signature, std::vector<std::string>& names) {
  AppendTensorNames(signature.outputs, names);
  if (!signature.effect.empty()) names.push_back(signature.effect);
}

template <typename Named>
std::string ListNames(const std::vector<Named>& items) {
  if (items.empty()) return "none";
  return absl::StrJoin(items, ", ", [](std::string* list, const Named& item) {
    absl::StrAppend(list, "'", item.name, "'");
  });
}

// A user knows the signature's names, which the graph's own errors would not show.
StatusOr<int> FindNamed(const char* user, NameIndex& index, const Signature& signature,
                        bool is_feed, std::string_view name) {
  const std::vector<Endpoint>& endpoints = is_feed ? signature.inputs : signature.outputs;
  StatusOr<int> value = index.FindValue(user, TensorNameOf(endpoints, name));
  if (!absl::IsNotFound(value.status())) return value;
  return absl::NotFoundError(Message(value.status().message(), ". The ",
                                     is_feed ? "inputs" : "outputs", " of '", signature.name,
                                     "' are ", ListNames(endpoints)));
}

Status RequireInputs(const char* user, GraphBuilder& builder, const Signature& signature,
                     const std::vector<bool>& needed) {
  const ug::Graph& graph = builder.graph();
  for (const Endpoint& input : signature.inputs) {
    const StatusOr<int> value = builder.names().FindValue(user, input.tensor);
    if (!value.ok() || !graph.producer(*value).op.Is(OpKind::kParameter)) continue;
    if (!needed[graph.producers[*value]]) continue;
    return InvalidArgument(user, ": input '", input.name, "' (", graph.spec(*value),
                           ") is needed but not fed");
  }
  return OkStatus();
}

}  // namespace

struct Model::Part final : Object {
  int signature = 0;
  std::vector<std::string> feed_names;
  std::vector<std::string> fetch_names;
  const Runtime* runtime = nullptr;
  int64_t generation = 0;

  // (feeds..., the weights that are `read`...) -> (fetches..., the weights that are `written`...)
  Closure closure;
  std::vector<int> read;
  std::vector<int> written;
  std::optional<Op> call;
};

Model::Model(std::unique_ptr<const importer::ModelFile> file, Evaluator& evaluator)
    : file_(std::move(file)), evaluator_(&evaluator) {
  for (const importer::Weight& weight : file_->weights) {
    weights_by_name_.try_emplace(weight.name, static_cast<int>(state_.values.size()));
    state_.values.push_back(weight.stored);
  }
  state_.varying.resize(state_.values.size());
}

Model::~Model() = default;

StatusOr<int> Model::FindSignature(const char* user, const char* name) const {
  const std::vector<Signature>& all = file_->signatures;
  if (name == nullptr && all.size() == 1) return 0;
  const char* const wanted = name != nullptr ? name : importer::kDefaultSignature;
  const auto found = std::ranges::find(all, wanted, &Signature::name);
  if (found != all.end()) return static_cast<int>(found - all.begin());
  return absl::NotFoundError(
      Message(user, ": the model has no signature '", wanted, "'; it has ", ListNames(all)));
}

StatusOr<int> Model::FindWeight(const char* user, std::string_view name) const {
  const auto found = weights_by_name_.find(name);
  if (found != weights_by_name_.end() && found->second < num_weights()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(num_weights());
  for (int w = 0; w < num_weights(); ++w) names.emplace_back(file_->weights[w].name);
  return absl::NotFoundError(Message(user, ": the model has no weight '", std::string(name), "'",
                                     NearestNames(names, name)));
}

StatusOr<TensorRef> Model::Get(const char* user, std::string_view name) const {
  UG_ASSIGN_OR_RETURN(const int weight, FindWeight(user, name));
  std::unique_lock lock(mutex_);
  TensorRef value = state_.values[weight];
  lock.unlock();
  UG_RETURN_IF_ERROR(BringToHost(value));
  return value->Alias();
}

Status Model::Set(const char* user, std::string_view name, const Tensor& value) {
  UG_ASSIGN_OR_RETURN(const int weight, FindWeight(user, name));
  // The elements may be in memory that their owner goes on to change, as may a feed's.
  TensorRef copy = files::CopyOf(value);
  const std::lock_guard lock(mutex_);
  if (const TensorSpec& spec = state_.values[weight]->spec(); spec != value.spec()) {
    return InvalidArgument(user, ": '", std::string(name), "' is ", spec, ", but the value is ",
                           value.spec());
  }
  Store(weight, std::move(copy));
  return OkStatus();
}

void Model::Store(int weight, TensorRef value) {
  const TensorRef& old = state_.values[weight];
  if (!state_.varying[weight] || old->spec() != value->spec()) ++state_.generation;
  state_.varying[weight] = true;
  state_.values[weight] = std::move(value);
}

StatusOr<Model::State> Model::Snapshot() const {
  std::unique_lock lock(mutex_);
  State state = state_;
  lock.unlock();
  for (TensorRef& value : state.values) {
    UG_RETURN_IF_ERROR(BringToHost(value));
    if (value && !value->literal()) value = Tensor::AsLiteral(*value);
  }
  return state;
}

StatusOr<Ref<Model::Part>> Model::NewPart(const char* user, int signature_index, Names feed_names,
                                          Names fetch_names, bool runs) const {
  const Signature& signature = file_->signatures[signature_index];
  // The weight whose value after the signature's run a name stands for, or -1.
  const auto after = [&](std::string_view name) {
    if (!name.ends_with(kAfter)) return -1;
    const auto found = weights_by_name_.find(name.substr(0, name.size() - kAfter.size()));
    return found != weights_by_name_.end() ? found->second : -1;
  };
  std::vector<std::string> wanted;
  for (const std::string_view name : fetch_names)
    wanted.push_back(TensorNameOf(signature.outputs, name));
  if (wanted.empty() || std::ranges::any_of(wanted, [&](const auto& n) { return after(n) >= 0; }))
    AppendResults(signature, wanted);
  // A feed is wanted without its effects, which are those of the tensor that it replaces.
  std::vector<std::string> fed;
  for (const std::string_view name : feed_names)
    fed.push_back(TensorNameOf(signature.inputs, name));

  UG_ASSIGN_OR_RETURN(const State state, Snapshot());
  UG_ASSIGN_OR_RETURN(const importer::ModelGraph imported,
                      file_->Import({wanted, fed}, Borrow(state.values), *evaluator_));
  GraphBuilder& builder = *imported.builder;
  const ug::Graph& graph = builder.graph();
  const auto value_of = [&](int weight) {
    return builder.names().FindValue(user, file_->weights[weight].name);
  };

  Selection selection{.assumptions = builder.assumptions()};
  for (const std::string_view name : feed_names) {
    UG_ASSIGN_OR_RETURN(selection.feeds.emplace_back(),
                        FindNamed(user, builder.names(), signature, true, name));
  }
  for (int i = 0; i < fetch_names.size(); ++i) {
    int& fetch = selection.fetches.emplace_back(kNoValue);
    if (const int weight = after(wanted[i]); weight >= 0) {
      const auto write =
          std::ranges::find(imported.writes, weight, &importer::ModelGraph::Write::weight);
      UG_ASSIGN_OR_RETURN(
          fetch, write != imported.writes.end() ? write->value->index() : value_of(weight));
    } else if (wanted[i].starts_with('^')) {
      // A node that only orders others, or only writes, may have left none of its own.
      const StatusOr<int> node = builder.names().FindNode(user, wanted[i].substr(1));
      if (node.ok()) selection.targets.push_back(*node);
      if (!std::ranges::count(imported.effects, wanted[i])) UG_RETURN_IF_ERROR(node.status());
    } else {
      UG_ASSIGN_OR_RETURN(fetch,
                          FindNamed(user, builder.names(), signature, false, fetch_names[i]));
    }
  }

  Ref<Part> part = New<Part>();
  part->generation = state.generation;
  for (const importer::ModelGraph::Write& write : imported.writes) {
    if (!runs) break;
    part->written.push_back(write.weight);
    selection.fetches.push_back(write.value->index());
  }
  std::vector<int> roots = selection.fetches;
  for (const int n : selection.targets)
    roots.insert(roots.end(), graph.nodes[n].inputs.begin(), graph.nodes[n].inputs.end());
  const std::vector<bool> needed = NeededNodes(graph, selection.feeds, roots, false);
  UG_RETURN_IF_ERROR(RequireInputs(user, builder, signature, needed));
  for (int w = 0; runs && w < state.values.size(); ++w) {
    if (!state.varying[w]) continue;
    UG_ASSIGN_OR_RETURN(const int value, value_of(w));
    if (!needed[graph.producers[value]]) continue;
    part->read.push_back(w);
    selection.feeds.push_back(value);
  }
  UG_ASSIGN_OR_RETURN(part->closure, Extract(user, graph, selection, *evaluator_));
  return part;
}

Status Model::Run(const char* user, Context& context, const Runtime* runtime, int signature,
                  Names feed_names, Inputs feeds, Names fetch_names, Outputs& outputs) {
  // No lock is held while a graph runs. A run that writes starts again if it finds that what it has
  // read is out of date, so the outcome is as if the runs had taken turns.
  while (true) {
    std::unique_lock lock(mutex_);
    const int64_t generation = state_.generation;
    lock.unlock();
    const auto serves = [&](const Part& kept) {
      return kept.generation == generation && kept.signature == signature &&
             kept.runtime == runtime && std::ranges::equal(kept.feed_names, feed_names) &&
             std::ranges::equal(kept.fetch_names, fetch_names);
    };
    const auto make = [&]() -> StatusOr<Ref<const Part>> {
      UG_ASSIGN_OR_RETURN(Ref<Part> made, NewPart(user, signature, feed_names, fetch_names, true));
      made->signature = signature;
      made->feed_names.assign(feed_names.begin(), feed_names.end());
      made->fetch_names.assign(fetch_names.begin(), fetch_names.end());
      made->runtime = runtime;
      made->call = CallOf(made->closure.graph, runtime);
      return Ref<const Part>(std::move(made));
    };
    UG_ASSIGN_OR_RETURN(const Ref<const Part> part, parts_.FindOrMake(serves, make));
    UG_RETURN_IF_ERROR(CheckFeeds(user, *part->closure.graph, feed_names, feeds));
    if (!part->written.empty() && context.trace() != nullptr) {
      return absl::FailedPreconditionError(
          Message(user, ": the run writes '", file_->weights[part->written[0]].name,
                  "', so it cannot be traced; UG_ModelFunction gives it as a pure function"));
    }

    Outputs arguments(feeds.begin(), feeds.end());
    lock.lock();
    if (part->generation != state_.generation) continue;
    for (const int weight : part->read) arguments.push_back(state_.values[weight]);
    lock.unlock();
    outputs.clear();
    UG_RETURN_IF_ERROR(
        context.Execute(*part->call, WithCaptures(Borrow(arguments), part->closure), outputs));
    if (part->written.empty()) return OkStatus();

    Outputs values;
    for (int i = 0; i < part->written.size(); ++i) {
      const Tensor& value = *outputs[fetch_names.size() + i];
      const bool is_fed = value.on_host() && value.storage() != nullptr &&
                          std::ranges::count(feeds, value.storage(), &Tensor::storage) > 0;
      values.push_back(is_fed ? files::CopyOf(value) : value.Alias());
    }
    outputs.resize(fetch_names.size());
    lock.lock();
    bool current = part->generation == state_.generation;
    for (int i = 0; i < part->read.size(); ++i)
      current = current && state_.values[part->read[i]].get() == arguments[feeds.size() + i].get();
    if (!current) continue;
    for (int i = 0; i < values.size(); ++i) Store(part->written[i], std::move(values[i]));
    return OkStatus();
  }
}

StatusOr<Closure> Model::Function(const char* user, int signature, Names feed_names,
                                  Names fetch_names) const {
  UG_ASSIGN_OR_RETURN(const Ref<Part> part,
                      NewPart(user, signature, feed_names, fetch_names, false));
  return part->closure;
}

StatusOr<Ref<GraphBuilder>> Model::Graph(int signature, Names names) const {
  std::vector<std::string> wanted(names.begin(), names.end());
  std::vector<std::string> inputs;
  AppendResults(file_->signatures[signature], wanted);
  AppendTensorNames(file_->signatures[signature].inputs, inputs);
  UG_ASSIGN_OR_RETURN(const State state, Snapshot());
  UG_ASSIGN_OR_RETURN(importer::ModelGraph imported,
                      file_->Import({wanted, inputs}, Borrow(state.values), *evaluator_));
  return std::move(imported.builder);
}

Status Model::Save(const std::string& path) const {
  UG_ASSIGN_OR_RETURN(const State state, Snapshot());
  return file_->Save(path, Borrow(state.values));
}

}  // namespace ug::model
