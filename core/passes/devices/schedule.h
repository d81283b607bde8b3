// Chooses the order of nodes that all partitions of a graph follow.

#ifndef UNIGRAD_CORE_PASSES_DEVICES_SCHEDULE_H_
#define UNIGRAD_CORE_PASSES_DEVICES_SCHEDULE_H_

#include <vector>

#include "core/passes/devices/placement.h"

namespace ug {

// A device runs its nodes one after another, so in traced order it might sit waiting for a value
// while another device waits for work that it could do now. In this order, nodes that are behind
// fewer transfers come first, and among those the ones that another device needs soonest. The
// stateful nodes of a device keep their order.
std::vector<int> ScheduleAcrossDevices(const Placement& placement);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_DEVICES_SCHEDULE_H_
