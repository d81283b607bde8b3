// Puts a program together, op by op. An op that was asked for before is not repeated, and one that
// is the same on each trip goes in front of the loop.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_ASSEMBLER_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_ASSEMBLER_H_

#include <array>
#include <vector>

#include "backends/cpu/scalar/program.h"
#include "core/tensor/hash_map.h"

namespace ug::scalar {

class Assembler {
 public:
  enum class Scope { kLoop, kBranch };

  Assembler();

  // How many ops there are so far.
  int size() const { return size_; }
  bool in_loop() const;
  int lanes(int packet) const { return program_.lanes[packet]; }
  // Null unless the packet is a constant.
  const Packet* known(int packet) const;

  int Constant(const Packet& value);
  // The packet that an op computes from other packets alone.
  int Compute(PacketOp op);
  // Any other op stays where it is put. Returns the packet that a load makes.
  int Append(PacketOp op);
  // A packet for kMove to write.
  int NewVariable(int lanes);

  int NewLabel() { return num_labels_++; }
  // A pointer into the memory of `source`, or else one that the caller of the program sets.
  int NewPointer(int source = -1);
  // Room that is padded to whole packets.
  Address NewScratch(int64_t bytes);
  Program& program() { return program_; }

  // What is computed in between is forgotten after it. `written` are the variables that it moves
  // to.
  void Open(Scope scope, absl::Span<const int> written = {});
  void Close();
  // Identifies the innermost scope.
  int scope() const { return open_.back().id; }
  bool IsOpen(int scope) const { return depths_[scope] >= 0; }

  Program Finish() &&;

 private:
  struct Block {
    int id;
    Scope scope;
    std::vector<PacketOp> ops;
  };
  using Key = std::array<int64_t, 6>;

  int NewPacket(int lanes, int depth);
  // The depth of the innermost open block in which the packet may change.
  int DepthOf(int packet) const;

  Program program_;
  std::vector<Block> open_;
  std::vector<int> depths_;   // Of each block that there has been; -1 once it is closed.
  std::vector<int> parents_;  // Of each block.
  std::vector<int> blocks_;   // Of each packet.
  std::vector<int> values_;   // For each packet, its position among the constants, or -1.
  std::vector<int> sources_;  // For each pointer, the one that it comes from in the end.
  HashMap<Key, int> computed_;
  HashMap<Packet, int> constants_;
  int num_labels_ = 0;
  int size_ = 0;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_ASSEMBLER_H_
