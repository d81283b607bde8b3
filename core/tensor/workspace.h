// The working memory of one run of a plan.

#ifndef UNIGRAD_CORE_TENSOR_WORKSPACE_H_
#define UNIGRAD_CORE_TENSOR_WORKSPACE_H_

#include <cstddef>

namespace ug {

// Like a Block, but all plans share the idle ones: a large one serves any run that fits in it. They
// are kept whatever their size, up to what a single call has needed at once, so that a repeated
// call finds its pages mapped. It must end on the thread that made it.
class Workspace {
 public:
  explicit Workspace(size_t bytes) {
    if (bytes != 0) Take(bytes);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    if (data_ != nullptr) Return();
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  void Take(size_t bytes);
  void Return() noexcept;

  void* data_ = nullptr;
  size_t bytes_ = 0;
  size_t neglect_ = 0;  // The bytes of all workspaces since one needed half of this block.
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_WORKSPACE_H_
