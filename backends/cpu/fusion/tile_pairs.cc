#include "backends/cpu/fusion/tile_pairs.h"

#include <array>
#include <utility>

#include "core/tensor/hash_map.h"

namespace ug::cpu::tiles {
namespace {

struct Match {
  Loop value, slope, copy;
  PairLoop both;
};

// Null unless the instruction is one half of a pair.
const Match* MatchOf(const Instruction& op) {
  static const auto matches = [] {
    std::array<Match, 2 * std::extent_v<decltype(PairTable::rows)>> all = {};
    for (size_t i = 0; i < all.size(); ++i) {
      const PairRow& row = UG_ACTIVE_TABLE(kPairs).rows[i / 2];
      const DType dtype = i % 2 == 0 ? DType::kFloat32 : DType::kFloat64;
      all[i] = {FindPrimitive(row.value, dtype).loop, FindPrimitive(row.slope, dtype).loop,
                FindCast(dtype, dtype).loop, i % 2 == 0 ? row.float32 : row.float64};
    }
    return all;
  }();
  if (op.kind != Instruction::Kind::kLoop) return nullptr;
  for (const Match& match : matches) {
    if (op.loop == match.value || op.loop == match.slope) return &match;
  }
  return nullptr;
}

}  // namespace

void FormPairs(Program& program, int& temporaries) {
  // The functions that have no slope yet, by their operand's slot.
  HashMap<std::pair<const Match*, int32_t>, Instruction*> single;
  Instruction* kept = program.body.data();
  for (Instruction& op : program.body) {
    const Match* const match = MatchOf(op);
    Instruction* const function =
        match == nullptr
            ? nullptr
            : std::exchange(single[{match, op.in[0]}], op.loop == match->value ? kept : nullptr);
    if (function != nullptr && op.loop == match->slope) {
      function->kind = Instruction::Kind::kPair;
      function->pair = match->both;
      function->second = op.out;
      if (op.out < 0 || function + 1 == kept) continue;
      // An output is not written early: it may replace an input that the steps between still read.
      op.in[0] = function->second = ~temporaries++;
      op.loop = match->copy;
    }
    *kept++ = op;
  }
  program.body.resize(kept - program.body.data());
}

}  // namespace ug::cpu::tiles
