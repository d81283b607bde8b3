#include "c_api/handles.h"

#include "backends/pjrt/runtime.h"
#include "core/base/exhausted.h"
#include "core/base/limits.h"
#include "core/function/function.h"
#include "core/function/tracing.h"
#include "core/transforms/reverse/tape.h"

UG_Context::UG_Context(Kind handle_kind, ug::Ref<ug::Context> wrapped, UG_Context* parent_handle)
    : kind(handle_kind), context(std::move(wrapped)), parent(parent_handle) {
  if (parent) {
    scope = parent->scope;
    gives_to_scope = parent->gives_to_scope;
    tape = parent->tape;
    tape_device = parent->tape_device;
    graph = parent->graph;
    runtime = parent->runtime;
    device = parent->device;
    name_scope = parent->name_scope;
  }
  if (kind == Kind::kScope || kind == Kind::kCallbackScope) {
    scope = this;
    gives_to_scope = true;
  } else if (kind == Kind::kTape) {
    tape = static_cast<ug::Tape*>(context.get());
    tape_device = ug::kAnyDevice;
  } else if (kind == Kind::kTracing) {
    graph = static_cast<ug::GraphBuilder*>(context.get());
  }
}

void UG_Context::operator delete(void* block) {
  const auto free = [](void* memory) { ug::Deallocate(memory, sizeof(UG_Context)); };
  if (ug::c::ledger::Enabled()) return ug::c::ledger::Bury(block, free);
  free(block);
}

void UG_Context::Close() {
  if (kind == Kind::kTape) tape->Close();
  if (kind == Kind::kTracing) graph->Abandon();
  if (scope != this) return;
  closed = true;
  lease.End();
  decltype(owned)().swap(owned);
}

void UG_Context::Give(ug::Outputs& results, UG_Tensor** outputs) const {
  if (gives_to_scope && scope->owned.capacity() - scope->owned.size() < results.size()) {
    scope->owned.reserve(2 * scope->owned.size() + results.size());
  }
  for (size_t i = 0; i < results.size(); ++i) outputs[i] = Give(std::move(results[i]));
}

namespace ug::c {
namespace {

// How many contexts there are between `parent` and its root. The scope of a callback has no parent
// handle, but may stand on any number of wrappers.
int DepthOf(const UG_Context& parent) {
  int handles = 0;
  for (const UG_Context* ctx = &parent; ctx->parent; ctx = ctx->parent.get()) ++handles;
  Context* context = parent.context.get();
  Evaluator& evaluator = context->evaluator();
  int wrappers = evaluator.depth();
  for (Wrapper* wrapper; context != &evaluator && (wrapper = dynamic_cast<Wrapper*>(context));
       ++wrappers) {
    context = &wrapper->parent();
  }
  return std::max(handles, wrappers);
}

}  // namespace

void Initialize() {
  [[maybe_unused]] static const bool done = [] {
    const auto& graphdef = *new TracingImplementation{.name = "graphdef", .traces = true};
    RegisterTracingImplementation("graphdef", graphdef);
    RegisterTracingImplementation("graphdef-tracing", graphdef);
    RegisterTracingImplementation(
        "mlir", *new TracingImplementation{.name = "mlir", .runtime = &pjrt::AnyDeviceRuntime()});
    RegisterTracingImplementation("eager",
                                  *new TracingImplementation{.name = "eager", .traces = false});
    return true;
  }();
}

Status RefuseContext(const char* function, const UG_Context* ctx) {
  if (ctx == nullptr) return InvalidArgument(function, ": the context is NULL");
  return absl::FailedPreconditionError(Message(function, ": the context's scope has been deleted"));
}

StatusOr<GraphBuilder*> GraphOf(const char* function, const UG_Context* ctx) {
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  if (ctx->graph != nullptr) return ctx->graph;
  return InvalidArgument(function, ": the context is not one from UG_NewTracingContext");
}

UG_Context* NewChild(UG_Context* parent, Ref<Context> context, UG_Context::Kind kind) {
  if (parent != nullptr && DepthOf(*parent) >= kMaxContextDepth) {
    throw Exhausted("scopes, tapes and other contexts nest more than %zu deep", kMaxContextDepth);
  }
  return New<UG_Context>(kind, std::move(context), parent).Leak();
}

Status CheckCount(const char* function, const char* name, const Function& callee, size_t returned,
                  int32_t count) {
  if (count >= 0 && returned == count) return OkStatus();
  return InvalidArgument(function, ": ", name, " '", callee.name(), "' returns ", returned,
                         " values, but ", count, " are expected");
}

Status CheckOutputs(const char* function, const char* name, const UG_Function* callee,
                    UG_Tensor* const* outputs, int32_t count) {
  UG_RETURN_IF_ERROR(NotNull(function, {{name, callee}}));
  if (const Function& target = *Unwrap(callee); target.num_outputs() != Function::kVariadic) {
    UG_RETURN_IF_ERROR(CheckCount(function, name, target, target.num_outputs(), count));
  }
  return CheckArray(function, "outputs", outputs, count);
}

Status RunAndGive(const char* function, UG_Context* ctx, UG_Tensor** outputs,
                  absl::FunctionRef<Status(Context&, Outputs&)> run) {
  const Ref<UG_Context> alive(ctx);
  Outputs results;
  UG_RETURN_IF_ERROR(run(*ctx->context, results));
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  ctx->Give(results, outputs);
  return OkStatus();
}

UG_Context* NewImportedGraph(Ref<Context> builder) {
  UG_Context* const graph = NewChild(nullptr, std::move(builder), UG_Context::Kind::kTracing);
  graph->runtime = DefaultTracingImplementation().runtime;
  return graph;
}

StatusOr<UG_Tensor*> GiveConstant(const UG_Context& ctx, TensorRef value) {
  if (ctx.context->trace() == nullptr)
    return ctx.Give(value->literal() ? value->Alias() : std::move(value));
  Outputs outputs;
  UG_RETURN_IF_ERROR(ctx.context->Execute(
      Op(Def<"Const">(), {{"value", Tensor::AsLiteral(*value)}}), {}, outputs));
  return ctx.Give(std::move(outputs[0]));
}

}  // namespace ug::c
