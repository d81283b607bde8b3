// Gives the temporary values of a tile program their places in scratch memory.

#include "backends/cpu/fusion/tile_program.h"

namespace ug::cpu::tiles {

int32_t AddScratch(TileProgram& program, int64_t bytes) {
  program.slots.push_back({Slot::Base::kScratch, program.scratch_bytes});
  program.scratch_bytes += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return static_cast<int32_t>(program.slots.size() - 1);
}

void AssignRegisters(TileProgram& program, int temporaries, int64_t element_bytes) {
  struct Temporary {
    const TileOp* writer;
    int32_t slot;
    int reads_left;
  };
  List<Temporary> temps(temporaries);
  for (const TileOp& op : program.body) {
    for (const int32_t in : op.in) {
      if (in < 0) ++temps[~in].reads_left;
    }
  }
  List<int32_t> free_rows, free_bytes, free_tiles;
  const auto free_list = [&](const TileOp& writer) -> List<int32_t>& {
    return writer.extent == Extent::kRows ? free_rows : writer.bytes == 1 ? free_bytes : free_tiles;
  };
  for (TileOp& op : program.body) {
    // A loop may write over an operand whose elements are as large as its own. Others wait.
    const bool in_place = op.kind == TileOp::Kind::kLoop || op.kind == TileOp::Kind::kPair;
    List<const Temporary*> free_afterwards;
    for (int32_t& in : op.in) {
      if (in >= 0) continue;
      Temporary& temp = temps[~in];
      in = temp.slot;
      if (--temp.reads_left > 0) continue;
      if (in_place && temp.writer->bytes == op.bytes) {
        free_list(*temp.writer).push_back(in);
      } else {
        free_afterwards.push_back(&temp);
      }
    }
    if (op.out < 0) op.reads = temps[~op.out].reads_left;
    for (int32_t* const out : {&op.out, &op.second}) {
      if (*out >= 0) continue;
      List<int32_t>& free = free_list(op);
      const int64_t width = op.extent == Extent::kRows ? 1 : program.tiling.width;
      if (free.empty())
        free.push_back(AddScratch(program, program.tiling.height * width * element_bytes));
      Temporary& temp = temps[~*out];
      temp.writer = &op;
      *out = temp.slot = free.back();
      free.pop_back();
      if (temp.reads_left == 0) free_afterwards.push_back(&temp);
    }
    for (const Temporary* temp : free_afterwards) free_list(*temp->writer).push_back(temp->slot);
  }
}

}  // namespace ug::cpu::tiles
