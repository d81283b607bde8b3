// Contexts. An op runs in the innermost one that its thread has entered, or else in a default eager
// one. A context is entered for the life of a local variable: a scope below, or a Tape.

#ifndef UNIGRAD_CPP_CONTEXT_H_
#define UNIGRAD_CPP_CONTEXT_H_

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "unigrad/cpp/call.h"

namespace unigrad {

namespace detail {

// An entry in the thread's list of entered contexts, all of which are unscoped.
class UNIGRAD_UNIQUE Frame {
 public:
  // `graph` is the one at the root of `context`, if it is a Graph.
  explicit Frame(UG_Context* context, UG_Context* graph = nullptr)
      : context_(context), graph_(graph), outer_(std::exchange(Innermost(), this)) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() {
    Frame** link = &Innermost();
    while (*link != nullptr && *link != this) link = &(*link)->outer_;
    if (*link == this) *link = outer_;
  }

  static UG_Context* CurrentContext() {
    if (const Frame* frame = Innermost()) return frame->context_;
    static UG_Context* const default_context = Call(UG_NewEagerContext, nullptr);
    return default_context;
  }
  static UG_Context* CurrentGraph() { return Innermost() ? Innermost()->graph_ : nullptr; }

 private:
  static Frame*& Innermost() {
    thread_local Frame* frame = nullptr;
    return frame;
  }

  UG_Context* context_;
  UG_Context* graph_;
  Frame* outer_;
};

// Owns and enters a child of the current context.
class Child {
 public:
  template <typename CFunction, typename Argument>
  Child(CFunction function, Argument argument)
      : handle_(Make(function, Frame::CurrentContext(), argument)),
        frame_(handle_.get(), Frame::CurrentGraph()) {}

  UG_Context* get() const { return handle_.get(); }

 private:
  Owned<UG_Context> handle_;
  Frame frame_;
};

}  // namespace detail

// Borrowed, for calling the C API. The tensors that it returns are the caller's, for Tensor::Take.
inline UG_Context* CurrentContext() { return detail::Frame::CurrentContext(); }

// Whether ops now go into a graph, so that their results have no elements to read.
inline bool IsTracing() { return UG_IsTracing(CurrentContext()) != 0; }

// A request to stop, which any thread or a signal handler may make. Copies share the request.
class Cancellation {
 public:
  void Cancel() const noexcept { UG_Cancel(get()); }
  UG_Cancellation* get() const noexcept { return handle_.get(); }

 private:
  std::shared_ptr<UG_Cancellation> handle_ = detail::Share(detail::Make(UG_NewCancellation));
};

// Where and for how long each node ran. Copies share the record, and metadata.h reads more of it.
class RunMetadata {
 public:
  // A timeline as JSON, for chrome://tracing or Perfetto.
  std::string ChromeTrace() const {
    return detail::Text(detail::Make(UG_MetadataChromeTrace, get()));
  }
  UG_RunMetadata* get() const noexcept { return handle_.get(); }

 private:
  std::shared_ptr<UG_RunMetadata> handle_ = detail::Share(detail::Make(UG_NewRunMetadata));
};

struct ContextOptions {
  int threads = 0;              // That one op may use; 0 is one for each CPU.
  int devices = 1;              // "/cpu:0" and up.
  bool check_numerics = false;  // The first op whose result holds a NaN or an infinity fails.
  bool optimize = true;         // Traced functions are compiled.
  // The library that "mlir" functions run on. Without one, UNIGRAD_PJRT_PLUGIN names it.
  std::optional<std::string> pjrt_plugin = std::nullopt;
  // A folder that keeps its compiled programs, or "" for none. Only those whom you trust may be
  // able to write there. Without one, UNIGRAD_PROGRAM_CACHE names it.
  std::optional<std::string> program_cache = std::nullopt;
  bool tensor_float_32 = false;  // A GPU may round the operands of float32 products to 11 bits.
};

// Runs each op at once. Copies are the same context, and threads may share it.
class Context {
 public:
  explicit Context(const ContextOptions& options = {}) {
    const auto handle = detail::Make(UG_NewContextOptions);
    detail::Call(UG_SetThreadCount, handle.get(), options.threads);
    detail::Call(UG_SetDeviceCount, handle.get(), options.devices);
    detail::Call(UG_SetCheckNumerics, handle.get(), options.check_numerics);
    detail::Call(UG_SetOptimization, handle.get(), options.optimize);
    detail::Call(UG_SetTensorFloat32, handle.get(), options.tensor_float_32);
    if (options.pjrt_plugin) {
      detail::Call(UG_SetPjrtPlugin, handle.get(), options.pjrt_plugin->c_str());
    }
    if (options.program_cache) {
      detail::Call(UG_SetProgramCache, handle.get(), options.program_cache->c_str());
    }
    handle_ = detail::Share(detail::Make(UG_NewEagerContext, handle.get()));
  }

  // Contexts in which everything fails once `timeout` has passed, or the request has been made.
  [[nodiscard]] Context WithDeadline(std::chrono::duration<double> timeout) const {
    return Context(detail::Make(UG_WithDeadline, get(), timeout.count()));
  }
  [[nodiscard]] Context WithCancellation(const Cancellation& cancellation) const {
    return Context(detail::Make(UG_WithCancellation, get(), cancellation.get()));
  }
  // A context that adds all that runs in it to `metadata`. Graphs then run op by op.
  [[nodiscard]] Context WithRunMetadata(const RunMetadata& metadata) const {
    return Context(detail::Make(UG_WithRunMetadata, get(), metadata.get()));
  }

  UG_Context* get() const noexcept { return handle_.get(); }

 private:
  explicit Context(detail::Owned<UG_Context> handle) : handle_(detail::Share(std::move(handle))) {}

  std::shared_ptr<UG_Context> handle_;
};

// While it lives, the thread's ops run in `context`, unseen by the tapes and traces further out.
class ContextScope {
 public:
  explicit ContextScope(Context context) : context_(std::move(context)), frame_(context_.get()) {}

 private:
  Context context_;
  detail::Frame frame_;
};

// While it lives, ops are placed on a device, such as "/cpu:1" or "/gpu:0".
class DeviceScope {
 public:
  explicit DeviceScope(const std::string& device) : child_(UG_WithDevice, device.c_str()) {}

 private:
  detail::Child child_;
};

// While it lives, "name/" is put in front of the names of the nodes that are traced.
class NameScope {
 public:
  explicit NameScope(const std::string& name) : child_(UG_WithNameScope, name.c_str()) {}

 private:
  detail::Child child_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CONTEXT_H_
