// Where each packet of a program is needed.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_LIVES_H_
#define UNIGRAD_BACKENDS_CPU_JIT_LIVES_H_

#include <vector>

#include "backends/cpu/scalar/program.h"

namespace ug::cpu::jit {

class Lives {
 public:
  explicit Lives(const scalar::Program& program);

  // Whether op `i` is the last to need its input `j`, and whether anything needs its result.
  bool Ends(int i, int j) const { return (unneeded_[i] >> j & 1) != 0; }
  bool IsNeeded(int i) const { return !Ends(i, kResult); }
  bool IsLiveAt(int label, int packet) const;
  // Whether the packet lives past any label.
  bool IsLongLived(int packet) const { return long_lived_[packet]; }
  // Whether a kMove writes it.
  bool IsVariable(int packet) const { return variable_[packet]; }

  // The first op from `i` on that reads the packet. If there is none, a position beyond the end,
  // which is the earlier the sooner a loop may come back to one.
  int NextRead(int packet, int i) const;
  // The jump back to a label; -1 unless it is the head of a loop.
  int EndOfLoop(int label) const { return loop_ends_[label]; }

 private:
  static constexpr int kResult = 3;

  // Goes once from the end to the start, and returns whether it has learnt more of any label.
  bool Sweep(const scalar::Program& program);

  std::vector<uint8_t> unneeded_;
  std::vector<std::vector<int>> live_at_;  // Sorted.
  std::vector<std::vector<int>> reads_;
  std::vector<bool> long_lived_, variable_;
  std::vector<int> loop_ends_;
};

}  // namespace ug::cpu::jit

#endif  // UNIGRAD_BACKENDS_CPU_JIT_LIVES_H_
