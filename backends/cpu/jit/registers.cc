#include "backends/cpu/jit/registers.h"

#include <algorithm>
#include <limits>
#include <string_view>

namespace ug::scalar {
namespace {

using Code = Instruction::Code;

bool Writes(const Instruction& instruction) {
  const Code code = instruction.code;
  return code == Code::kPrimitive || code == Code::kCall || code == Code::kMove ||
         code == Code::kPop || code == Code::kLoad;
}

// The cells that arithmetic reads as floats, and those that they are moved from or to.
std::vector<bool> FloatCells(const Program& program) {
  std::vector<bool> floats(program.cells.size());
  for (const Instruction& instruction : program.instructions) {
    if (!IsFloat(instruction.primitive.operand)) continue;
    const bool a_is_other = instruction.code == Code::kAddTo ||
                            std::string_view(instruction.primitive.name) == "SelectV2";
    if (!a_is_other) floats[instruction.a] = true;
    floats[instruction.b] = floats[instruction.c] = true;
  }
  const auto follow = [&](const Instruction& move) {
    if (move.code != Code::kMove || move.a == kZeroCell) return;
    floats[move.a] = floats[move.out] = floats[move.a] || floats[move.out];
  };
  std::ranges::for_each(program.instructions, follow);
  std::for_each(program.instructions.rbegin(), program.instructions.rend(), follow);
  return floats;
}

// Control flow is structured, so all but the variables are written before they are read in a trip.
std::vector<Home> Lives(const Program& program) {
  const int end = static_cast<int>(program.instructions.size());
  std::vector<Home> homes(program.cells.size(), {.first = std::numeric_limits<int>::max()});
  for (int i = 0; i < end; ++i) {
    const Instruction& instruction = program.instructions[i];
    for (const int cell : {instruction.a, instruction.b, instruction.c}) homes[cell].last = i;
    if (Writes(instruction)) {
      homes[instruction.out].first = std::min(homes[instruction.out].first, i);
      homes[instruction.out].last = i;
    }
    if (instruction.code != Code::kJump || instruction.target > i) continue;
    // What comes into a loop from before it is needed again on the next trip.
    for (Home& home : homes) {
      if (home.first < instruction.target && home.last >= instruction.target) home.last = i;
    }
  }
  for (const Variable& variable : program.variables) {
    if (variable.kind != Variable::Kind::kCells) continue;
    for (int64_t i = 0; i < variable.spec.shape.size(); ++i) {
      Home& home = homes[variable.first + i];
      if (home.first < end) home = {.first = -1, .last = end};
    }
  }
  return homes;
}

}  // namespace

std::vector<Home> AssignRegisters(const Program& program, int count) {
  std::vector<Home> homes = Lives(program);
  const std::vector<bool> floats = FloatCells(program);
  std::vector<Home*> waiting;
  for (size_t cell = 0; cell < homes.size(); ++cell) {
    if (floats[cell] && homes[cell].first <= homes[cell].last) waiting.push_back(&homes[cell]);
  }
  std::ranges::sort(waiting, [](const Home* a, const Home* b) {
    return a->first != b->first ? a->first < b->first : a < b;
  });
  Home nobody = {.last = -1};
  std::vector<Home*> holders(count, &nobody);
  for (Home* home : waiting) {
    const auto [soonest, latest] = std::ranges::minmax_element(holders, {}, &Home::last);
    auto taken = soonest;
    if ((*soonest)->last > home->first) {
      // None is free, so whoever needs one for longest goes without.
      if ((*latest)->last <= home->last) continue;
      taken = latest;
      (*taken)->reg = kInMemory;
    }
    home->reg = static_cast<int>(taken - holders.begin());
    *taken = home;
  }
  return homes;
}

}  // namespace ug::scalar
