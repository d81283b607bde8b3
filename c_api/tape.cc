#include "unigrad/tape.h"

#include "c_api/handles.h"
#include "core/autodiff/tape.h"

namespace ug::c {
namespace {

StatusOr<Tape*> TapeOf(const char* function, const UG_Context* ctx) {
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  if (ctx->tape != nullptr) return ctx->tape;
  return InvalidArgument(function, ": the context is not a tape; make one with UG_NewTape");
}

}  // namespace

extern "C" {

UG_Context* UG_NewTape(UG_Context* parent, uint32_t flags, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_NewTape", parent));
    if ((flags & ~(UG_TAPE_PERSISTENT | UG_TAPE_ZERO_GRADIENTS)) != 0) {
      return InvalidArgument("UG_NewTape: unknown flags ", flags);
    }
    const TapeOptions options{.persistent = (flags & UG_TAPE_PERSISTENT) != 0,
                              .zero_gradients = (flags & UG_TAPE_ZERO_GRADIENTS) != 0};
    return NewChild(parent, New<Tape>(*parent->context, options), UG_Context::Kind::kTape);
  });
}

UG_Code UG_Watch(UG_Context* tape, UG_Tensor* tensor, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_ASSIGN_OR_RETURN(Tape* const recorder, TapeOf("UG_Watch", tape));
    UG_RETURN_IF_ERROR(NotNull("UG_Watch", {{"tensor", tensor}}));
    return recorder->Watch(*Unwrap(tensor));
  });
}

UG_Code UG_Gradient(UG_Context* tape, UG_Tensor* const* targets, UG_Tensor* const* seeds_or_null,
                    int32_t num_targets, UG_Tensor* const* sources, int32_t num_sources,
                    UG_Tensor** gradients, UG_Status* status) {
  Clear(gradients, num_sources);
  return Guard(status, [&]() -> Status {
    UG_ASSIGN_OR_RETURN(Tape* const recorder, TapeOf("UG_Gradient", tape));
    UG_RETURN_IF_ERROR(CheckApart("UG_Gradient", {"gradients", gradients, num_sources},
                                  {{"targets", targets, num_targets},
                                   {"seeds", seeds_or_null, num_targets},
                                   {"sources", sources, num_sources}}));
    TensorPointers ys;
    TensorPointers seeds;
    TensorPointers xs;
    UG_RETURN_IF_ERROR(ReadTensors("UG_Gradient", "targets", targets, num_targets, ys));
    if (seeds_or_null != nullptr) {
      UG_RETURN_IF_ERROR(
          ReadTensors("UG_Gradient", "seeds", seeds_or_null, num_targets, seeds, Nulls::kAllowed));
    }
    UG_RETURN_IF_ERROR(ReadTensors("UG_Gradient", "sources", sources, num_sources, xs));
    UG_RETURN_IF_ERROR(CheckArray("UG_Gradient", "gradients", gradients, num_sources));
    return RunAndGive("UG_Gradient", tape, gradients, [&](Context& /*context*/, Outputs& results) {
      return recorder->Gradient(recorder->parent(), ys, seeds, xs, results, tape->tape_device);
    });
  });
}

}  // extern "C"
}  // namespace ug::c
