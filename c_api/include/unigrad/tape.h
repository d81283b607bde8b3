/* Gradients by tape. A tape over a tape gives second derivatives, and a tape over a tracing context
 * gives a gradient graph. */

#ifndef UNIGRAD_TAPE_H_
#define UNIGRAD_TAPE_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  /* The tape can be asked for gradients more than once. */
  UG_TAPE_PERSISTENT = 1,
  /* An unconnected or unwatched source gets zeros instead of NULL. */
  UG_TAPE_ZERO_GRADIENTS = 2
};

/* A context that forwards to `parent`, and records the ops that depend on a watched tensor. It
 * keeps only the tensors that their gradients read. The caller deletes it. For one thread at a
 * time. */
UG_Context* UG_NewTape(UG_Context* parent, uint32_t flags, UG_Status* status);

/* Makes the tape record what is computed from `tensor` from now on. It takes no reference. `tape`
 * may be a scope or device over a tape. */
UG_Code UG_Watch(UG_Context* tape, UG_Tensor* tensor, UG_Status* status);

/* 1 if `tensor` holds floats, and a tape among `ctx` and its parents that is recording watches it
 * or has recorded how it follows from a watched one; or if it has a tangent in forward mode. Its
 * elements would then leave the library without their gradient. Otherwise 0, and for NULL. A tape
 * is not recording while it computes a gradient, nor once it is used up or deleted. A tracing
 * context has no parent. */
int32_t UG_IsTracked(const UG_Context* ctx, const UG_Tensor* tensor);

/* Sets gradients[j] to the gradient of the sum of all targets[i] * seeds[i] with respect to
 * sources[j]. A missing seed is ones. A source may be any tensor that the tape tracks, a target
 * too; an unconnected or unwatched one gets NULL, or zeros by flag.
 *
 * The backward ops are emitted into the tape's parent. `tape` may be a scope or device over a tape,
 * which then applies to them; its scope owns the gradients, or else the caller. A second call on a
 * tape that is not persistent fails with FAILED_PRECONDITION. */
UG_Code UG_Gradient(UG_Context* tape, UG_Tensor* const* targets, UG_Tensor* const* seeds_or_null,
                    int32_t num_targets, UG_Tensor* const* sources, int32_t num_sources,
                    UG_Tensor** gradients, UG_Status* status);

/* The same, with the backward ops emitted into `ctx`, whose scope owns the gradients, or else the
 * caller. With a persistent tape this is a pullback, which another tape can differentiate and a
 * trace or a loop's body can hold. `ctx` must not be on top of the tape, and must be able to use
 * the tensors that it has recorded. A scope that the tape was made in may have been deleted. */
UG_Code UG_GradientInto(UG_Context* ctx, UG_Context* tape, UG_Tensor* const* targets,
                        UG_Tensor* const* seeds_or_null, int32_t num_targets,
                        UG_Tensor* const* sources, int32_t num_sources, UG_Tensor** gradients,
                        UG_Status* status);

/* The derivative of what the tape has recorded, as a traced function from a tangent like each
 * source to a tangent like each target, or NULL for one that is not of floats. It holds the slopes
 * that it needs, and can be called wherever the targets can be used. This counts as asking the tape
 * for a gradient. The caller deletes the function. */
UG_Function* UG_Linearize(UG_Context* tape, UG_Tensor* const* targets, int32_t num_targets,
                          UG_Tensor* const* sources, int32_t num_sources, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_TAPE_H_ */
