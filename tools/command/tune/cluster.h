// The ranks of an MPI job, or one process alone.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_CLUSTER_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_CLUSTER_H_

#include "tools/command/handles.h"

namespace ug::command {

class Cluster {
 public:
  // Only under a launcher does it load libunigrad_mpi, so the command needs no MPI otherwise.
  Cluster(UG_Context* ctx, UG_Status* status);

  int rank() const { return rank_; }
  int size() const { return size_; }
  // One rank prints and writes for all.
  bool leads() const { return rank_ == 0; }

  // Each tensor, summed over the ranks.
  Tensors Sum(UG_Context* ctx, const Tensors& tensors, UG_Status* status) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_CLUSTER_H_
