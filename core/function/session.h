// Runs parts of a graph, chosen by name, as function calls. Safe to share between threads.

#ifndef UNIGRAD_CORE_FUNCTION_SESSION_H_
#define UNIGRAD_CORE_FUNCTION_SESSION_H_

#include <string_view>

#include "core/function/call.h"
#include "core/function/recent.h"
#include "core/graph/builder.h"

namespace ug {

class Session {
 public:
  using Names = absl::Span<const std::string_view>;

  // The most lists of names whose functions are kept; the one unused for longest makes room.
  static constexpr int kMaxParts = 64;

  // Copies the graph as it is now. A `runtime` runs it in place of the evaluator's.
  Session(GraphBuilder& builder, const Runtime* runtime);
  ~Session();

  // A fetch of "^node" runs the node, and its output is null.
  Status Run(Context& context, Names feed_names, Inputs feeds, Names fetch_names,
             Outputs& outputs) const;

 private:
  struct Part;

  StatusOr<Ref<const Part>> NewPart(Names feed_names, Names fetch_names) const;

  const Ref<Graph> graph_;
  Assumptions assumptions_;
  const Ref<Evaluator> evaluator_;
  const Runtime* const runtime_;
  mutable Recent<Part, kMaxParts> parts_;
};

// Fails unless each feed fits the parameter in its place. The `names` are for the message.
Status CheckFeeds(const char* user, const Graph& graph, Session::Names names, Inputs feeds);

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_SESSION_H_
