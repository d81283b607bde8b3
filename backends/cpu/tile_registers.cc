#include "backends/cpu/tile_registers.h"

namespace ug::cpu::tiles {

int32_t AddScratch(Program& program, int64_t bytes) {
  program.slots.push_back({Slot::Base::kScratch, program.scratch_bytes});
  program.scratch_bytes += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return static_cast<int32_t>(program.slots.size() - 1);
}

void AssignRegisters(Program& program, int temporaries, int64_t register_bytes) {
  struct Temporary {
    const Instruction* writer;
    int reads_left;
    int32_t slot;
  };
  List<Temporary> temps(temporaries);
  for (const Instruction& op : program.body) {
    for (const int32_t in : op.in) {
      if (in < 0) ++temps[~in].reads_left;
    }
  }
  List<int32_t> free;
  for (Instruction& op : program.body) {
    // A loop may write over an operand that is laid out as its result is. Others wait.
    List<int32_t> free_afterwards;
    for (int32_t& in : op.in) {
      if (in >= 0) continue;
      Temporary& temp = temps[~in];
      in = temp.slot;
      if (--temp.reads_left > 0) continue;
      const bool in_place = op.kind == Instruction::Kind::kLoop &&
                            temp.writer->extent == op.extent && temp.writer->bytes == op.bytes;
      (in_place ? free : free_afterwards).push_back(in);
    }
    if (op.out < 0) {
      if (free.empty()) free.push_back(AddScratch(program, register_bytes));
      Temporary& temp = temps[~op.out];
      temp.writer = &op;
      op.out = temp.slot = free.back();
      if (temp.reads_left > 0) free.pop_back();
    }
    for (const int32_t slot : free_afterwards) free.push_back(slot);
  }
}

}  // namespace ug::cpu::tiles
