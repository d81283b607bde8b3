#include "backends/cpu/jit/registers.h"

#include <algorithm>
#include <limits>

namespace ug::cpu::jit {
namespace {

using scalar::CellOp, scalar::CellProgram, scalar::kZeroCell, scalar::Variable;
using Code = CellOp::Code;

bool Writes(const CellOp& op) {
  const Code code = op.code;
  return code == Code::kPrimitive || code == Code::kMove || code == Code::kPop ||
         code == Code::kLoad;
}

// The cells that arithmetic reads as floats, and those that they are moved from or to.
std::vector<bool> FloatCells(const CellProgram& program) {
  std::vector<bool> floats(program.cells.size());
  for (const CellOp& op : program.ops) {
    if (PrecisionOf(op.primitive.operand) == Precision::kNone) continue;
    const bool a_is_other = op.code == Code::kAddTo || op.primitive.micro_op == MicroOp::kSelect;
    if (!a_is_other) floats[op.a] = true;
    floats[op.b] = floats[op.c] = true;
  }
  const auto follow = [&](const CellOp& move) {
    if (move.code != Code::kMove || move.a == kZeroCell) return;
    floats[move.a] = floats[move.out] = floats[move.a] || floats[move.out];
  };
  std::ranges::for_each(program.ops, follow);
  std::for_each(program.ops.rbegin(), program.ops.rend(), follow);
  return floats;
}

// Control flow is structured, so all but the variables are written before they are read in a trip.
std::vector<Home> Lives(const CellProgram& program) {
  const int end = static_cast<int>(program.ops.size());
  std::vector<Home> homes(program.cells.size(), {.first = std::numeric_limits<int>::max()});
  for (int i = 0; i < end; ++i) {
    const CellOp& op = program.ops[i];
    for (const int cell : {op.a, op.b, op.c}) homes[cell].last = i;
    if (Writes(op)) {
      homes[op.out].first = std::min(homes[op.out].first, i);
      homes[op.out].last = i;
    }
    if (op.code != Code::kJump || op.target > i) continue;
    // What comes into a loop from before it is needed again on the next trip.
    for (Home& home : homes) {
      if (home.first < op.target && home.last >= op.target) home.last = i;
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

std::vector<Home> AssignRegisters(const CellProgram& program, int count) {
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

}  // namespace ug::cpu::jit
