// Merges the runs of cheap float steps in a tile program into chains.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_TILE_CHAINS_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_TILE_CHAINS_H_

#include "backends/cpu/fusion/tile_program.h"

namespace ug::cpu::tiles {

// Call it after AssignRegisters. Where the arrays are too large for the cache, the longest chain
// also fetches the next tile, so that waiting for memory overlaps with arithmetic. With `native`
// the chains become machine code where that is possible and worthwhile.
void FormChains(Program& program, bool native);

}  // namespace ug::cpu::tiles

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_TILE_CHAINS_H_
