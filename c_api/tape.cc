#include "unigrad/tape.h"

#include "c_api/handles.h"
#include "core/function/function.h"
#include "core/transforms/jacobians.h"
#include "core/transforms/reverse/tape.h"
#include "core/transforms/reverse/tape_stack.h"

namespace ug::c {
namespace {

StatusOr<Tape*> TapeOf(const char* function, const UG_Context* ctx) {
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  if (ctx->tape != nullptr) return ctx->tape;
  return InvalidArgument(function, ": the context is not a tape; make one with UG_NewTape");
}

// The arguments of a gradient, as the caller gave them.
struct Request {
  TensorArray targets;
  TensorArray seeds;
  TensorArray sources;
  UG_Tensor** gradients;
};

// Sweeps `tape` into `into`, and hands the gradients to the scope of `owner`.
Status Sweep(const char* function, UG_Context* owner, Tape& tape, Context& into, int device,
             const Request& request) {
  const auto read = [&](const TensorArray& array, TensorPointers& tensors, Nulls nulls) {
    return ReadTensors(function, array.name, array.data, static_cast<int32_t>(array.count), tensors,
                       nulls);
  };
  UG_RETURN_IF_ERROR(CheckApart(function, {"gradients", request.gradients, request.sources.count},
                                {request.targets, request.seeds, request.sources}));
  TensorPointers ys;
  TensorPointers seeds;
  TensorPointers xs;
  UG_RETURN_IF_ERROR(read(request.targets, ys, Nulls::kRefused));
  if (request.seeds.data != nullptr) {
    UG_RETURN_IF_ERROR(read(request.seeds, seeds, Nulls::kAllowed));
  }
  UG_RETURN_IF_ERROR(read(request.sources, xs, Nulls::kRefused));
  UG_RETURN_IF_ERROR(CheckArray(function, "gradients", request.gradients, request.sources.count));
  const Ref<Tape> alive(&tape);  // A callback may delete its handle.
  return RunAndGive(function, owner, request.gradients,
                    [&](Context& /*context*/, Outputs& results) {
                      return tape.Gradient(into, ys, seeds, xs, results, device);
                    });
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
    return Sweep("UG_Gradient", tape, *recorder, recorder->parent(), tape->tape_device,
                 {{"targets", targets, num_targets},
                  {"seeds", seeds_or_null, num_targets},
                  {"sources", sources, num_sources},
                  gradients});
  });
}

UG_Code UG_GradientInto(UG_Context* ctx, UG_Context* tape, UG_Tensor* const* targets,
                        UG_Tensor* const* seeds_or_null, int32_t num_targets,
                        UG_Tensor* const* sources, int32_t num_sources, UG_Tensor** gradients,
                        UG_Status* status) {
  Clear(gradients, num_sources);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_GradientInto", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_GradientInto", {{"tape", tape}}));
    // Only a tape outlives the scope that it was made in.
    UG_ASSIGN_OR_RETURN(Tape* const recorder, tape->tape != nullptr
                                                  ? StatusOr<Tape*>(tape->tape)
                                                  : TapeOf("UG_GradientInto", tape));
    if (TapeStack(*ctx->context).Contains(*recorder)) {
      return InvalidArgument("UG_GradientInto: the context is on top of the tape, which would ",
                             "record its own backward pass");
    }
    return Sweep("UG_GradientInto", ctx, *recorder, *ctx->context, tape->tape_device,
                 {{"targets", targets, num_targets},
                  {"seeds", seeds_or_null, num_targets},
                  {"sources", sources, num_sources},
                  gradients});
  });
}

UG_Function* UG_Linearize(UG_Context* tape, UG_Tensor* const* targets, int32_t num_targets,
                          UG_Tensor* const* sources, int32_t num_sources, UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_ASSIGN_OR_RETURN(Tape* const recorder, TapeOf("UG_Linearize", tape));
    TensorPointers ys;
    TensorPointers xs;
    UG_RETURN_IF_ERROR(ReadTensors("UG_Linearize", "targets", targets, num_targets, ys));
    UG_RETURN_IF_ERROR(ReadTensors("UG_Linearize", "sources", sources, num_sources, xs));
    const Ref<Tape> alive(recorder);  // A callback may delete its handle.
    UG_ASSIGN_OR_RETURN(Closure closure, Linearized(recorder->parent(), *recorder, ys, xs));
    return HandOver(New<Function>(std::move(closure), nullptr).Leak());
  });
}

}  // extern "C"
}  // namespace ug::c
