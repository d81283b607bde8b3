// Joins the instructions of a tile program that compute a function and its slope.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_TILE_PAIRS_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_TILE_PAIRS_H_

#include "backends/cpu/fusion/tile_program.h"

namespace ug::cpu::tiles {

// Where a slope of pair.h follows its function of the same operand, one instruction gives both.
// The `temporaries` have no registers yet, and their count may grow.
void FormPairs(Program& program, int& temporaries);

}  // namespace ug::cpu::tiles

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_TILE_PAIRS_H_
