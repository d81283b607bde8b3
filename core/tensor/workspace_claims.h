// Tells the pool of workspaces which sizes the living plans may ask for.

#ifndef UNIGRAD_CORE_TENSOR_WORKSPACE_CLAIMS_H_
#define UNIGRAD_CORE_TENSOR_WORKSPACE_CLAIMS_H_

#include <cstddef>

namespace ug {

// An idle workspace is kept only while there is a claim to about half of its size, or more.
void ClaimWorkspace(size_t bytes) noexcept;
void DropWorkspaceClaim(size_t bytes) noexcept;

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_WORKSPACE_CLAIMS_H_
