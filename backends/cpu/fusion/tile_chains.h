// Merges the runs of float arithmetic in a tile program into chains.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_TILE_CHAINS_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_TILE_CHAINS_H_

#include "backends/cpu/fusion/tile_program.h"

namespace ug::cpu::tiles {

// Call it after AssignRegisters. Where the arrays are too large for the cache, the machine code of
// the longest chain also fetches the next tile, so that waiting for memory overlaps with
// arithmetic.
void FormChains(TileProgram& program);

}  // namespace ug::cpu::tiles

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_TILE_CHAINS_H_
