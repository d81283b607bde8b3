// Loops that count up or down by one to a limit, whose number of trips is known when they start.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_TRIP_COUNT_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_TRIP_COUNT_H_

#include <optional>

#include "core/graph/graph.h"

namespace ug {

class TripCount {
 public:
  // Nothing unless the condition does no more than compare such a counter with its limit.
  static std::optional<TripCount> Of(const Op& loop);

  // The trips from these values of the loop's variables on.
  int64_t At(Inputs variables) const;

 private:
  int counter_ = 0;
  int limit_ = -1;  // The variable, unless it is a constant.
  int64_t constant_limit_ = 0;
  bool up_ = true;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_TRIP_COUNT_H_
