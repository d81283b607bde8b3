// What a UG_ContextOptions holds.

#ifndef UNIGRAD_C_API_OPTIONS_H_
#define UNIGRAD_C_API_OPTIONS_H_

#include "c_api/ownership.h"
#include "core/context/evaluator.h"

struct UG_ContextOptions {
  ug::EvaluatorOptions eager;
};
UG_TRACK_HANDLES(UG_ContextOptions);

#endif  // UNIGRAD_C_API_OPTIONS_H_
