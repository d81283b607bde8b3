#include "backends/cpu/scalar/schedule.h"

#include <algorithm>
#include <vector>

namespace ug::scalar {

void Schedule(Program& program) {
  // Moving a long chain whole would keep all that it reads alive until then.
  constexpr int kTallestTree = 24;
  constexpr int kNoOp = -1;
  const std::vector<PacketOp> ops = std::move(program.ops);
  const auto count = static_cast<int>(ops.size());

  // No op moves past a call or a jump, or past a move to one of its inputs.
  std::vector<int> stretches(count);
  for (int i = 1; i < count; ++i) {
    stretches[i] = stretches[i - 1] + (ops[i - 1].code >= PacketOp::Code::kCall);
  }
  std::vector<int> reads(program.lanes.size());
  std::vector<int> readers(program.lanes.size());
  std::vector<int> waiting(program.lanes.size(), kNoOp);  // For a packet, the op that moves.
  std::vector<int> next_moves(program.lanes.size(), count);
  std::vector<int> heights(count), roots(count);
  std::vector<bool> stays(count);
  for (int i = count - 1; i >= 0; --i) {
    const PacketOp& op = ops[i];
    if (op.computes() && reads[op.out] == 0) continue;
    const bool movable = op.code < PacketOp::Code::kLoad || program.IsLastingLoad(op);
    const int reader = movable && reads[op.out] == 1 ? readers[op.out] : kNoOp;
    stays[i] = reader == kNoOp || stretches[reader] != stretches[i] ||
               heights[reader] > kTallestTree || std::ranges::any_of(op.in, [&](int packet) {
                 return packet != kNoPacket && next_moves[packet] < roots[reader];
               });
    roots[i] = stays[i] ? i : roots[reader];
    if (!stays[i]) {
      waiting[op.out] = i;
      heights[i] = heights[reader] + 1;
    }
    if (op.code == PacketOp::Code::kMove) next_moves[op.out] = i;
    for (const int packet : op.in) {
      if (packet == kNoPacket || (reads[packet] > 0 && readers[packet] == i)) continue;
      ++reads[packet];
      readers[packet] = i;
    }
  }

  program.ops.clear();
  const auto place = [&](const auto& self, int i) -> void {
    // A sum so far comes before the factors of its next term.
    std::array<int, 3> operands = {kNoOp, kNoOp, kNoOp};
    for (int j = 0; j < 3; ++j) {
      if (ops[i].in[j] != kNoPacket) operands[j] = std::exchange(waiting[ops[i].in[j]], kNoOp);
    }
    if (ops[i].code == PacketOp::Code::kMulAdd) std::swap(operands[0], operands[2]);
    for (const int operand : operands) {
      if (operand != kNoOp) self(self, operand);
    }
    program.ops.push_back(ops[i]);
  };
  for (int i = 0; i < count; ++i) {
    if (stays[i]) place(place, i);
  }
}

}  // namespace ug::scalar
