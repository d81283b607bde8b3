// What the C handles are. Ownership of returned tensors is the C API's own affair, so scopes live
// here and cost an op nothing on its way through the contexts.

#ifndef UNIGRAD_C_API_HANDLES_H_
#define UNIGRAD_C_API_HANDLES_H_

#include <atomic>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "c_api/boundary.h"
#include "core/context/context.h"

namespace ug {
class GraphBuilder;
class Runtime;
class Tape;
struct RunControl;
}  // namespace ug

struct UG_Context final : ug::Object {
  // What deleting the handle ends.
  enum class Kind { kPlain, kScope, kCallbackScope, kTape, kTracing };

  // A child inherits the fields below from `parent_handle`, which may be null.
  UG_Context(Kind handle_kind, ug::Ref<ug::Context> wrapped, UG_Context* parent_handle);

  // Releases what a scope owns, or ends a tape or trace.
  void Close();

  // Hands a result to the scope or the caller.
  UG_Tensor* Give(ug::TensorRef tensor) const {
    if (!gives_to_scope || !tensor) return ug::c::HandOver(tensor.Leak());
    return scope->Keep(std::move(tensor));
  }
  // The same for all of `results`, or on failure for none.
  void Give(ug::Outputs& results, UG_Tensor** outputs) const;
  // Makes this scope an owner of the tensor.
  UG_Tensor* Keep(ug::TensorRef tensor) {
    return lease.Lend(owned.emplace_back(std::move(tensor)).get());
  }

  // While handles are checked, the memory outlives the object.
  static void* operator new(size_t bytes) { return ug::Allocate(bytes); }
  static void operator delete(void* block);

  const Kind kind;
  const ug::Ref<ug::Context> context;
  const ug::Ref<UG_Context> parent;

  UG_Context* scope = nullptr;  // The nearest, this one included.
  bool gives_to_scope = false;
  ug::Tape* tape = nullptr;              // The nearest.
  int tape_device = ug::kAnyDevice;      // A placement between that tape and this handle.
  ug::GraphBuilder* graph = nullptr;     // Of the tracing context at the root.
  const ug::Runtime* runtime = nullptr;  // Of its tracing implementation.
  int device = ug::kAnyDevice;
  std::string name_scope;  // Ends in '/', unless it is empty.

  // For a scope.
  std::atomic<bool> closed = false;
  std::vector<ug::TensorRef, ug::PoolAllocator<ug::TensorRef>> owned;
  ug::c::Lease lease{ug::c::Holder::kScope};
};

struct UG_Op {
  // Attributes that follow from the inputs, with the values that the caller has stated for them.
  struct Stated {
    std::string name;
    ug::Attr value;
  };

  ug::Op op;
  std::vector<Stated> stated;
};

namespace ug::c {

// Registers the tracing implementations. Cheap after the first call.
void Initialize();

Status RefuseContext(const char* function, const UG_Context* ctx);

// Fails if the context is NULL, dead, or inside a scope that has been deleted.
inline Status CheckContext(const char* function, const UG_Context* ctx) {
  if (ctx == nullptr) return RefuseContext(function, ctx);
  if (ledger::Enabled()) UG_RETURN_IF_ERROR(ledger::Check(function, "the context", ctx));
  for (const UG_Context* scope = ctx->scope; scope != nullptr;
       scope = scope->parent ? scope->parent->scope : nullptr) {
    if (scope->closed.load(std::memory_order_relaxed)) return RefuseContext(function, ctx);
  }
  return OkStatus();
}

// The builder behind a context from UG_NewTracingContext, or a child of one.
StatusOr<GraphBuilder*> GraphOf(const char* function, const UG_Context* ctx);

// A child handle, for the caller to delete.
UG_Context* NewChild(UG_Context* parent, Ref<Context> context,
                     UG_Context::Kind kind = UG_Context::Kind::kPlain);

// A handle like one from UG_NewTracingContext, of the default implementation.
UG_Context* NewImportedGraph(Ref<Context> builder);

// A child of an eager context, or of a scope over one, that adds `control` to it.
StatusOr<UG_Context*> NewControlled(const char* function, UG_Context* parent, RunControl control);

// Fails unless `callee`, the argument called `name`, has returned `count` values.
Status CheckCount(const char* function, const char* name, const Function& callee, size_t returned,
                  int32_t count);

// Fails unless `callee` is a function that may have `count` outputs, and there is an array for
// them. For a variadic one, CheckCount has to follow the call.
Status CheckOutputs(const char* function, const char* name, const UG_Function* callee,
                    UG_Tensor* const* outputs, int32_t count);

// Calls `run` on a context that has been checked, and hands its results over. A callback may delete
// the context meanwhile, which is a mistake but no crash.
Status RunAndGive(const char* function, UG_Context* ctx, UG_Tensor** outputs,
                  absl::FunctionRef<Status(Context&, Outputs&)> run);

// A tensor of the context that holds `value`'s elements: in a trace, a Const.
StatusOr<UG_Tensor*> GiveConstant(const UG_Context& ctx, TensorRef value);

}  // namespace ug::c

#endif  // UNIGRAD_C_API_HANDLES_H_
