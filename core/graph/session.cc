#include "core/graph/session.h"

#include <algorithm>

#include "core/context/registry.h"
#include "core/graph/extract.h"
#include "core/graph/lookup.h"

namespace ug {
namespace {

constexpr char kUser[] = "UG_RunSession";

}  // namespace

struct Session::Part final : Object {
  Part(Names feeds, Names fetches, Closure extracted)
      : feed_names(feeds.begin(), feeds.end()),
        fetch_names(fetches.begin(), fetches.end()),
        closure(std::move(extracted)),
        call(Def<"PartitionedCall">(), {{"f", closure.graph}}) {}

  bool Serves(Names feeds, Names fetches) const {
    return std::ranges::equal(feed_names, feeds) && std::ranges::equal(fetch_names, fetches);
  }

  const std::vector<std::string> feed_names;
  const std::vector<std::string> fetch_names;
  const Closure closure;
  const Op call;
};

Session::Session(GraphBuilder& builder)
    : graph_(New<Graph>(builder.graph().name)), host_(&builder.host()) {
  graph_->nodes = builder.graph().nodes;
  graph_->values = builder.graph().values;
  graph_->producers = builder.graph().producers;
}

Session::~Session() = default;

Status Session::Run(Context& context, Names feed_names, Inputs feeds, Names fetch_names,
                    Outputs& outputs) const {
  UG_ASSIGN_OR_RETURN(const Ref<const Part> part, PartFor(feed_names, fetch_names));
  const Graph& graph = *part->closure.graph;
  for (int i = 0; i < feeds.size(); ++i) {
    const TensorSpec& expected = graph.spec(graph.parameters[i]);
    const TensorSpec& given = feeds[i]->spec();
    if (given.dtype == expected.dtype && Unify(given.shape, expected.shape)) continue;
    return InvalidArgument(kUser, ": '", part->feed_names[i], "' is ", expected, ", but is fed ",
                           given);
  }
  return context.Execute(part->call, WithCaptures(feeds, part->closure), outputs);
}

StatusOr<Ref<const Session::Part>> Session::PartFor(Names feed_names, Names fetch_names) const {
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(
        parts_, [&](const auto& part) { return part->Serves(feed_names, fetch_names); });
    if (found != parts_.end()) {
      std::rotate(parts_.begin(), found, found + 1);
      return parts_.front();
    }
  }
  UG_ASSIGN_OR_RETURN(Ref<const Part> part, NewPart(feed_names, fetch_names));
  // No user's destructor can run under the lock: `graph_` holds all that a part does.
  const std::lock_guard lock(mutex_);
  if (parts_.size() == kMaxParts) parts_.pop_back();
  parts_.insert(parts_.begin(), part);
  return part;
}

StatusOr<Ref<const Session::Part>> Session::NewPart(Names feed_names, Names fetch_names) const {
  Selection selection;
  for (const std::string_view name : feed_names) {
    UG_ASSIGN_OR_RETURN(selection.feeds.emplace_back(), FindValue(kUser, *graph_, name));
  }
  for (const std::string_view name : fetch_names) {
    int& fetch = selection.fetches.emplace_back(kNoValue);
    if (name.starts_with('^')) {
      UG_ASSIGN_OR_RETURN(selection.targets.emplace_back(),
                          FindNode(kUser, *graph_, name.substr(1)));
    } else {
      UG_ASSIGN_OR_RETURN(fetch, FindValue(kUser, *graph_, name));
    }
  }
  UG_ASSIGN_OR_RETURN(Closure closure, Extract(kUser, *graph_, selection, *host_));
  return Ref<const Part>(New<Part>(feed_names, fetch_names, std::move(closure)));
}

}  // namespace ug
