#include "core/function/session.h"

#include <algorithm>

#include "core/graph/extract.h"
#include "core/graph/lookup.h"

namespace ug {
namespace {

constexpr char kUser[] = "UG_RunSession";

}  // namespace

struct Session::Part final : Object {
  Part(Names feeds, Names fetches, Closure extracted, const Runtime* runtime)
      : feed_names(feeds.begin(), feeds.end()),
        fetch_names(fetches.begin(), fetches.end()),
        closure(std::move(extracted)),
        call(CallOf(closure.graph, runtime)) {}

  bool Serves(Names feeds, Names fetches) const {
    return std::ranges::equal(feed_names, feeds) && std::ranges::equal(fetch_names, fetches);
  }

  const std::vector<std::string> feed_names;
  const std::vector<std::string> fetch_names;
  const Closure closure;
  const Op call;
};

Session::Session(GraphBuilder& builder, const Runtime* runtime)
    : graph_(New<Graph>(builder.graph().name)),
      evaluator_(&builder.evaluator()),
      runtime_(runtime) {
  graph_->nodes = builder.graph().nodes;
  graph_->values = builder.graph().values;
  graph_->producers = builder.graph().producers;
  if (const Assumptions* kept = builder.assumptions()) assumptions_ = *kept;
}

Session::~Session() = default;

Status Session::Run(Context& context, Names feed_names, Inputs feeds, Names fetch_names,
                    Outputs& outputs) const {
  const auto serves = [&](const Part& kept) { return kept.Serves(feed_names, fetch_names); };
  const auto make = [&] { return NewPart(feed_names, fetch_names); };
  UG_ASSIGN_OR_RETURN(const Ref<const Part> part, parts_.FindOrMake(serves, make));
  UG_RETURN_IF_ERROR(CheckFeeds(kUser, *part->closure.graph, feed_names, feeds));
  return context.Execute(part->call, WithCaptures(feeds, part->closure), outputs);
}

StatusOr<Ref<const Session::Part>> Session::NewPart(Names feed_names, Names fetch_names) const {
  NameIndex names(*graph_);
  Selection selection{.assumptions = &assumptions_};
  for (const std::string_view name : feed_names) {
    UG_ASSIGN_OR_RETURN(selection.feeds.emplace_back(), names.FindValue(kUser, name));
  }
  for (const std::string_view name : fetch_names) {
    int& fetch = selection.fetches.emplace_back(kNoValue);
    if (name.starts_with('^')) {
      UG_ASSIGN_OR_RETURN(selection.targets.emplace_back(), names.FindNode(kUser, name.substr(1)));
    } else {
      UG_ASSIGN_OR_RETURN(fetch, names.FindValue(kUser, name));
    }
  }
  UG_ASSIGN_OR_RETURN(Closure closure, Extract(kUser, *graph_, selection, *evaluator_));
  return Ref<const Part>(New<Part>(feed_names, fetch_names, std::move(closure), runtime_));
}

Status CheckFeeds(const char* user, const Graph& graph, Session::Names names, Inputs feeds) {
  for (int i = 0; i < feeds.size(); ++i) {
    const TensorSpec& expected = graph.spec(graph.parameters[i]);
    const TensorSpec& given = feeds[i]->spec();
    if (given.dtype == expected.dtype && Unify(given.shape, expected.shape)) continue;
    return InvalidArgument(user, ": '", std::string(names[i]), "' is ", expected, ", but is fed ",
                           given);
  }
  return OkStatus();
}

}  // namespace ug
