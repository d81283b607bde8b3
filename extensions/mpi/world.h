// The ranks of the job: starting and ending MPI, and making sure that all are about to do the same.

#ifndef UNIGRAD_EXTENSIONS_MPI_WORLD_H_
#define UNIGRAD_EXTENSIONS_MPI_WORLD_H_

#include <mpi.h>

#include <mutex>
#include <string>

#include "unigrad/types.h"

namespace ug::mpi {

// Thrown inside this library, and put into a status at its edge.
struct Error {
  UG_Code code;
  std::string message;
};

// Throws unless `result`, of the MPI function `name`, is success.
void Check(const char* name, int result);

// The right to call MPI, which one thread has at a time. The first one starts MPI if need be.
class World {
 public:
  World();

  int rank() const { return rank_; }
  int size() const { return size_; }

  // Begins a collective, and returns its communicator. `intent` reads after "rank 0 ". Unless it is
  // the same on all ranks, each of them throws.
  MPI_Comm Agree(const std::string& intent) const;

 private:
  const std::lock_guard<std::mutex> lock_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace ug::mpi

#endif  // UNIGRAD_EXTENSIONS_MPI_WORLD_H_
