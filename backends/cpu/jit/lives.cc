#include "backends/cpu/jit/lives.h"

#include <algorithm>

namespace ug::cpu::jit {

using scalar::kNoPacket, scalar::PacketOp;

Lives::Lives(const scalar::Program& program)
    : unneeded_(program.ops.size()),
      live_at_(program.labels.size()),
      reads_(program.lanes.size()),
      long_lived_(program.lanes.size()),
      variable_(program.lanes.size()),
      loop_ends_(program.labels.size(), -1) {
  for (int i = 0; i < program.ops.size(); ++i) {
    const PacketOp& op = program.ops[i];
    for (const int packet : op.in) {
      if (packet != kNoPacket) reads_[packet].push_back(i);
    }
    if (op.code == PacketOp::Code::kMove) variable_[op.out] = true;
    if (op.code == PacketOp::Code::kJump && program.labels[op.target] < i)
      loop_ends_[op.target] = i;
  }
  while (Sweep(program)) {
  }
  for (const std::vector<int>& packets : live_at_) {
    for (const int packet : packets) long_lived_[packet] = true;
  }
}

bool Lives::Sweep(const scalar::Program& program) {
  using Code = PacketOp::Code;
  bool learnt = false;
  std::vector<bool> live(program.lanes.size());
  std::vector<int> seen;  // Has all that are live.
  const auto revive = [&](int packet) {
    if (!live[packet]) seen.push_back(packet);
    live[packet] = true;
  };
  for (int i = static_cast<int>(program.ops.size()) - 1; i >= 0; --i) {
    const PacketOp& op = program.ops[i];
    if (op.code == Code::kLabel) {
      std::erase_if(seen, [&](int packet) { return !live[packet]; });
      std::ranges::sort(seen);
      seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
      learnt = learnt || seen.size() > live_at_[op.target].size();
      live_at_[op.target] = seen;
    } else if (op.code == Code::kJump) {
      for (const int packet : seen) live[packet] = false;
    }
    if (op.code == Code::kJump || op.code == Code::kJumpUnless) {
      for (const int packet : live_at_[op.target]) revive(packet);
    }
    unneeded_[i] = 0;
    if (op.out != kNoPacket) {
      unneeded_[i] = !live[op.out] << kResult;
      live[op.out] = false;
    }
    for (int j = 0; j < op.in.size(); ++j) {
      if (op.in[j] == kNoPacket) continue;
      unneeded_[i] |= !live[op.in[j]] << j;
      revive(op.in[j]);
    }
  }
  return learnt;
}

bool Lives::IsLiveAt(int label, int packet) const {
  return std::ranges::binary_search(live_at_[label], packet);
}

int Lives::NextRead(int packet, int i) const {
  const std::vector<int>& reads = reads_[packet];
  const auto next = std::ranges::lower_bound(reads, i);
  if (next != reads.end()) return *next;
  return static_cast<int>(unneeded_.size()) + (reads.empty() ? 0 : reads.back());
}

}  // namespace ug::cpu::jit
