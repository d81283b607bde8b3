#include "unigrad/session.h"

#include "c_api/checks.h"
#include "c_api/handles.h"
#include "core/function/session.h"

struct UG_Session : ug::Session {
  using Session::Session;
};
UG_TRACK_HANDLES(UG_Session);

namespace ug::c {

extern "C" {

UG_Session* UG_NewSession(const UG_Context* graph, UG_Status* status) {
  return GuardNew<UG_Session>(status, [&]() -> StatusOr<UG_Session*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_NewSession", graph));
    return new UG_Session(*builder, graph->runtime);
  });
}

void UG_DeleteSession(UG_Session* session) { Delete(__func__, session); }

UG_Code UG_RunSession(UG_Context* ctx, UG_Session* session, const char* const* feed_names,
                      UG_Tensor* const* feeds, int32_t num_feeds, const char* const* fetch_names,
                      UG_Tensor** outputs, int32_t num_fetches, UG_Status* status) {
  Clear(outputs, num_fetches);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_RunSession", ctx));
    UG_RETURN_IF_ERROR(CheckApart("UG_RunSession", {"outputs", outputs, num_fetches},
                                  {{"feeds", feeds, num_feeds}}));
    UG_RETURN_IF_ERROR(NotNull("UG_RunSession", {{"session", session}}));
    NameList fed;
    NameList fetched;
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadNames("UG_RunSession", "feed_names", feed_names, num_feeds, fed));
    UG_RETURN_IF_ERROR(ReadTensors("UG_RunSession", "feeds", feeds, num_feeds, arguments));
    UG_RETURN_IF_ERROR(
        ReadNames("UG_RunSession", "fetch_names", fetch_names, num_fetches, fetched));
    UG_RETURN_IF_ERROR(CheckArray("UG_RunSession", "outputs", outputs, num_fetches));
    return RunAndGive("UG_RunSession", ctx, outputs, [&](Context& context, Outputs& results) {
      return session->Run(context, fed, arguments, fetched, results);
    });
  });
}

}  // extern "C"
}  // namespace ug::c
