// Gives the temporary values of a tile program their places in scratch memory.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_TILE_REGISTERS_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_TILE_REGISTERS_H_

#include <cstdint>

#include "backends/cpu/fusion/tile_program.h"

namespace ug::cpu::tiles {

// Adds a slot for `bytes` of scratch memory.
int32_t AddScratch(TileProgram& program, int64_t bytes);

// Until this is called, the body names temporary i, for i < `temporaries`, as the slot ~i. Replaces
// each with a register for elements of up to `element_bytes`, reusing the one that was freed last
// and is warmest. Values of different extents never share a register, which chains rely on.
void AssignRegisters(TileProgram& program, int temporaries, int64_t element_bytes);

}  // namespace ug::cpu::tiles

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_TILE_REGISTERS_H_
