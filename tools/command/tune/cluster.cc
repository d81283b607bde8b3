#include "tools/command/tune/cluster.h"

#include <dlfcn.h>

#include <cstdlib>

namespace ug::command {
namespace {

// Open MPI's launcher sets the first, and others one of the rest.
bool IsOneOfSeveral() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(variable)) return size != std::string_view("1");
  }
  return std::getenv("PMIX_RANK") != nullptr;
}

// It is beside libunigrad, which holds the string of its version.
std::string PathOfMpiLibrary() {
  Dl_info library{};
  const std::string path = dladdr(UG_Version(), &library) != 0 ? library.dli_fname : "";
  return path.substr(0, path.rfind('/') + 1) + "libunigrad_mpi.so." +
         std::to_string(UG_VERSION_NUMBER / 1'000'000);
}

Tensors Execute(UG_Context* ctx, const char* type, const Tensors& inputs, int num_outputs,
                UG_Status* status) {
  const Owned<UG_Op> op(UG_NewOp(type, status));
  Tensors outputs(num_outputs);
  UG_Execute(ctx, op.get(), inputs.data(), Count(inputs), outputs.data(), num_outputs, status);
  return outputs;
}

}  // namespace

Cluster::Cluster(UG_Context* ctx, UG_Status* status) {
  if (!Ok(status) || !IsOneOfSeveral()) return;
  if (UG_LoadPlugin(PathOfMpiLibrary().c_str(), status) != UG_OK) {
    Explain(status, ". To train on several ranks, build unigrad where MPI is installed");
  }
  const double rank = UG_ReadScalar(Execute(ctx, "MpiRank", {}, 1, status)[0], status);
  const double size = UG_ReadScalar(Execute(ctx, "MpiSize", {}, 1, status)[0], status);
  if (!Ok(status)) return;
  rank_ = static_cast<int>(rank);
  size_ = static_cast<int>(size);
}

Tensors Cluster::Sum(UG_Context* ctx, const Tensors& tensors, UG_Status* status) const {
  return size_ == 1 ? tensors : Execute(ctx, "AllReduce", tensors, Count(tensors), status);
}

}  // namespace ug::command
