/* Checking gradients against finite differences.
 *
 * These functions run a model many times, at points up to half of max(|x|, 1) away from the given
 * one, so it must be a pure function. They need a context that is not tracing; no tape records
 * them. */

#ifndef UNIGRAD_CHECKER_H_
#define UNIGRAD_CHECKER_H_

#include "unigrad/function.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradient of the sum of the model's one output for inputs[input_index], which is float32 or
 * float64, by central differences. The model runs op by op, or traced if `use_function` is nonzero,
 * and is not kept. An element is NaN where the model is not finite on both sides of it. The
 * context's scope owns the result, or else the caller. */
UG_Tensor* UG_NumericalGradient(UG_Context* ctx, UG_Model model, void* user,
                                UG_Tensor* const* inputs, int32_t num_inputs, int32_t input_index,
                                int32_t use_function, UG_Status* status);

/* Options for a check, for the caller to delete. For one thread at a time. */
typedef struct UG_CheckOptions UG_CheckOptions;
UG_CheckOptions* UG_NewCheckOptions(UG_Status* status);
void UG_DeleteCheckOptions(UG_CheckOptions* options);

/* 1, the default, or 2. If the first order passes, the second checks the function from the inputs
 * and a random upstream gradient for each float output to the gradients of the inputs. */
UG_Code UG_SetCheckOrder(UG_CheckOptions* options, int32_t order, UG_Status* status);

typedef int32_t UG_CheckMethod;
enum {
  /* The default: the full Jacobian up to 256 input and 256 output elements, and projections beyond.
   */
  UG_CHECK_AUTOMATIC = 0,
  /* Every output element by every input element. */
  UG_CHECK_FULL_JACOBIAN = 1,
  /* Random sums of the outputs along random directions. A mismatch is narrowed to an element. */
  UG_CHECK_PROJECTIONS = 2
};
UG_Code UG_SetCheckMethod(UG_CheckOptions* options, UG_CheckMethod method, UG_Status* status);

/* How many projections each input gets. The default is 4. */
UG_Code UG_SetCheckProjections(UG_CheckOptions* options, int32_t count, UG_Status* status);

/* Fixes the projections and upstream gradients. The default is 0. */
UG_Code UG_SetCheckSeed(UG_CheckOptions* options, int64_t seed, UG_Status* status);

/* Two derivatives may differ by relative * |numerical| + absolute, on top of the uncertainty that
 * the checker measures. By default `absolute` is 0 and `relative` is 1e-3, or 1e-6 if all is
 * float64. */
UG_Code UG_SetCheckTolerance(UG_CheckOptions* options, double relative, double absolute,
                             UG_Status* status);

/* Holds a float input constant, as those of other dtypes always are. */
UG_Code UG_SkipCheckOfInput(UG_CheckOptions* options, int32_t input, UG_Status* status);

/* The result of a check, for the caller to delete. It never changes, so any thread may read it. For
 * NULL, the functions that read it give -1, NaN or NULL, and UG_CheckPassed gives 0. */
typedef struct UG_CheckReport UG_CheckReport;
void UG_DeleteCheckReport(UG_CheckReport* report);

/* Compares the tape's derivatives of every float output with finite differences. The backward pass
 * is traced if `function` is. A wrong gradient is told by the report, and leaves the status OK.
 *
 * What float32 leaves in doubt is checked again in float64. For that, the graph of a traced
 * function is replayed with its floats widened. A model that runs op by op is called with float64
 * inputs, in a context that widens the float32 tensors that meet them, and is traced if it fails on
 * those. If it cannot run in float64 either way, the first result stands. */
UG_CheckReport* UG_CheckGradients(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                                  int32_t num_inputs, const UG_CheckOptions* options_or_null,
                                  UG_Status* status);

/* What one comparison found. */
typedef int32_t UG_CheckOutcome;
enum {
  UG_CHECK_AGREES = 0,
  /* Nothing contradicts the tape, but rounding, an infinity or the edge of the function's domain
   * could hide an error of 1%. This does not pass, and is worse than a kink. */
  UG_CHECK_INCONCLUSIVE = 1,
  /* The function has a kink or a jump, and so no derivative. */
  UG_CHECK_KINK = 2,
  /* The output itself is NaN. */
  UG_CHECK_NAN_OUTPUT = 3,
  UG_CHECK_MISMATCH = 4
};

/* 1 if every comparison agrees or is at a kink. */
int32_t UG_CheckPassed(const UG_CheckReport* report);
/* How many comparisons had the outcome. */
int64_t UG_CheckCount(const UG_CheckReport* report, UG_CheckOutcome outcome);
/* One line with the counts and the worst comparison. The report owns the string. */
const char* UG_CheckSummary(const UG_CheckReport* report);

/* The worst comparison. Elements count in row-major order, and -1 stands for a projection. At order
 * 2, output i is the gradient of input i, and the upstream gradients are numbered after the inputs.
 */
UG_CheckOutcome UG_CheckWorstOutcome(const UG_CheckReport* report);
int32_t UG_CheckWorstOrder(const UG_CheckReport* report);
int32_t UG_CheckWorstInput(const UG_CheckReport* report);
int64_t UG_CheckWorstInputElement(const UG_CheckReport* report);
int32_t UG_CheckWorstOutput(const UG_CheckReport* report);
int64_t UG_CheckWorstOutputElement(const UG_CheckReport* report);
/* The tape's value, the numerical one, the distance between them, and the bound on the numerical
 * one's own error. */
double UG_CheckWorstAnalytic(const UG_CheckReport* report);
double UG_CheckWorstNumerical(const UG_CheckReport* report);
double UG_CheckWorstError(const UG_CheckReport* report);
double UG_CheckWorstUncertainty(const UG_CheckReport* report);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_CHECKER_H_ */
