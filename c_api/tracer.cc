// A runtime made of a table of C callbacks.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>

#include "c_api/callback.h"
#include "c_api/trace.h"
#include "core/function/runtime.h"
#include "core/function/tracing.h"
#include "core/platform/stack.h"
#include "unigrad/plugin.h"

namespace ug::c {
namespace {

// The size of the table in 1.0, whatever is added to it.
constexpr size_t kSmallestTable =
    offsetof(UG_Tracer, delete_program) + sizeof(UG_Tracer::delete_program);

// Reads no further than the caller's table goes. The members that it lacks are NULL.
UG_Tracer CopyOf(const UG_Tracer* theirs) {
  UG_Tracer table{};
  std::memcpy(&table, theirs, std::min(theirs->struct_size, sizeof table));
  return table;
}

class Tracer final : public Runtime {
 public:
  Tracer(const char* name, const UG_Tracer& callbacks, UserPointer pointer)
      : implementation{.name = name, .runtime = this}, table(callbacks), user(std::move(pointer)) {}

  StatusOr<bool> Keeps(const Op& op, Inputs inputs) const override;
  StatusOr<Ref<const Executable>> Compile(GraphRef graph, Evaluator& evaluator) const override;

  const TracingImplementation implementation;
  const UG_Tracer table;
  const UserPointer user;
};

class TracerProgram final : public Executable {
 public:
  TracerProgram(const Tracer& tracer, GraphRef graph)
      : tracer_(tracer), graph_(std::move(graph)), trace_(*graph_) {}
  ~TracerProgram() override {
    if (program_ && tracer_.table.delete_program != nullptr) {
      CallOut([this] { tracer_.table.delete_program(*program_, tracer_.user.get()); });
    }
  }

  Status Compile() {
    UG_Status status;
    void* program = nullptr;
    CallOut([&] { program = tracer_.table.compile(&trace_, tracer_.user.get(), &status); });
    if (status.code == UG_OK) program_ = program;
    return FromC(status);
  }

  Status Run(Evaluator& evaluator, Inputs inputs, Outputs& outputs) const override {
    const CallLevel level;
    UG_RETURN_IF_ERROR(level.Check(graph_->name));
    // An alias is not donated, so the program may read it any number of times and keep it.
    Outputs arguments;
    for (const Tensor* input : inputs) arguments.push_back(input->Alias());
    Lease lease;
    const std::vector<UG_Tensor*> handles = Lend(lease, arguments);
    const int count = static_cast<int>(graph_->results.size());
    const auto run = [&](UG_Context* scope, UG_Tensor** results, UG_Status* status) {
      tracer_.table.run(scope, *program_, handles.data(), static_cast<int32_t>(handles.size()),
                        results, count, tracer_.user.get(), status);
    };
    UG_RETURN_IF_ERROR(RunInScope(evaluator, count, outputs, run));
    for (int i = 0; i < count; ++i) {
      UG_RETURN_IF_ERROR(CheckResult(i, outputs[i].get()));
      if (outputs[i]) outputs[i] = outputs[i]->Alias();
    }
    return OkStatus();
  }

  std::string Describe() const override { return ToString(*graph_); }

 private:
  Status CheckResult(int i, const Tensor* result) const {
    const int id = graph_->results[i];
    if (result == nullptr && id == kNoValue) return OkStatus();
    if (result != nullptr && id != kNoValue) {
      if (result->trace() != nullptr) return EscapedTensor(graph_->name, *result);
      const TensorSpec& spec = graph_->spec(id);
      if (spec.dtype == result->dtype() && spec.shape.Covers(result->shape())) return OkStatus();
    }
    return absl::InternalError(
        Message(graph_->name, ": tracer '", tracer_.implementation.name, "' returns ",
                result != nullptr ? ToString(result->spec()) : "NULL", " for output ", i,
                ", but the trace gives ", id != kNoValue ? ToString(graph_->spec(id)) : "NULL"));
  }

  const Tracer& tracer_;
  const GraphRef graph_;
  const UG_Trace trace_;
  std::optional<void*> program_;
};

StatusOr<bool> Tracer::Keeps(const Op& op, Inputs inputs) const {
  if (table.keeps == nullptr || op.type().starts_with('_')) return false;
  const CallLevel level;
  UG_RETURN_IF_ERROR(level.Check(op.type()));
  const UG_Op handle{op};
  UG_Status status;
  Lease lease;
  const std::vector<UG_Tensor*> handles = Lend(lease, Outputs(inputs.begin(), inputs.end()));
  int32_t kept = 0;
  CallOut([&] {
    kept = table.keeps(&handle, handles.data(), static_cast<int32_t>(inputs.size()), user.get(),
                       &status);
  });
  UG_RETURN_IF_ERROR(FromC(status));
  return kept != 0;
}

StatusOr<Ref<const Executable>> Tracer::Compile(GraphRef graph, Evaluator& /*evaluator*/) const {
  const CallLevel level;
  UG_RETURN_IF_ERROR(level.Check(graph->name));
  Ref<TracerProgram> program = New<TracerProgram>(*this, std::move(graph));
  UG_RETURN_IF_ERROR(program->Compile());
  return Ref<const Executable>(std::move(program));
}

}  // namespace

extern "C" {

UG_Code UG_RegisterTracer(const char* name, const UG_Tracer* tracer, void* user,
                          void (*destroy)(void*), UG_Status* status) {
  UserPointer pointer(user, destroy);
  return Guard(status, [&]() -> Status {
    constexpr char kName[] = "UG_RegisterTracer";
    UG_RETURN_IF_ERROR(NotNull(kName, {{"name", name}, {"tracer", tracer}}));
    if (name[0] == '\0') return InvalidArgument(kName, ": the name is empty");
    if (tracer->struct_size < kSmallestTable) {
      return InvalidArgument(kName, ": struct_size is ", tracer->struct_size,
                             ", but the smallest table has ", kSmallestTable, " bytes");
    }
    UG_RETURN_IF_ERROR(NotNull(kName, {{"compile", reinterpret_cast<void*>(tracer->compile)},
                                       {"run", reinterpret_cast<void*>(tracer->run)}}));
    Initialize();
    auto runtime = std::make_unique<Tracer>(name, CopyOf(tracer), std::move(pointer));
    if (!RegisterTracingImplementation(name, runtime->implementation)) {
      return absl::AlreadyExistsError(
          Message(kName, ": a tracing implementation is named '", name, "' already"));
    }
    std::ignore = runtime.release();  // The registry points to it for good.
    return OkStatus();
  });
}

}  // extern "C"
}  // namespace ug::c
