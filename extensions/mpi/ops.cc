// The ops with their gradients, and the entry points.

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "extensions/mpi/collectives.h"
#include "extensions/mpi/world.h"
#include "unigrad/mpi.h"
#include "unigrad/unigrad.h"

namespace ug::mpi {
namespace {

using OwnedContext = std::unique_ptr<UG_Context, decltype(&UG_DeleteContext)>;
using OwnedOp = std::unique_ptr<UG_Op, decltype(&UG_DeleteOp)>;
using OwnedStatus = std::unique_ptr<UG_Status, decltype(&UG_DeleteStatus)>;

// Runs `body` with a status that is not NULL, unless `status` has failed, and lets no exception
// out.
template <typename Body>
UG_Code Guard(const char* name, UG_Status* status, Body body) noexcept {
  const OwnedStatus own(status == nullptr ? UG_NewStatus() : nullptr, UG_DeleteStatus);
  if (status == nullptr) status = own.get();
  if (status == nullptr) return UG_RESOURCE_EXHAUSTED;
  try {
    try {
      if (UG_GetCode(status) == UG_OK) body(status);
    } catch (const Error& error) {
      UG_SetStatus(status, error.code, (name + (": " + error.message)).c_str());
    }
  } catch (const std::bad_alloc&) {
    UG_SetStatus(status, UG_RESOURCE_EXHAUSTED, "out of memory");
  }
  return UG_GetCode(status);
}

bool IsMean(const UG_Op* op, UG_Status* status) {
  const char* const text = UG_GetAttrString(op, "reduction", status);
  const std::string reduction = text != nullptr ? text : "";
  if (reduction == "sum" || reduction == "mean") return reduction == "mean";
  throw Error{UG_INVALID_ARGUMENT, "reduction is '" + reduction + "', not 'sum' or 'mean'"};
}

// Runs `op`, with a NULL result for each NULL input. An empty tensor holds the place of that input,
// so that ranks which lack different gradients disagree, and do not add up unrelated ones.
void ExecuteWithAbsent(UG_Context* ctx, const UG_Op* op, Tensors inputs, UG_Tensor** outputs,
                       UG_Status* status) {
  const auto count = static_cast<int32_t>(inputs.size());
  if (count == 0) return;
  if (std::ranges::count(inputs, nullptr) == 0) {
    UG_Execute(ctx, op, inputs.data(), count, outputs, count, status);
    return;
  }
  const OwnedContext scope(UG_NewScope(ctx, status), UG_DeleteContext);
  const int64_t zero = 0;
  std::vector<UG_Tensor*> operands(inputs.begin(), inputs.end());
  std::ranges::replace(operands, nullptr,
                       UG_NewTensor(scope.get(), UG_BOOL, &zero, 1, nullptr, 0, status));
  std::vector<UG_Tensor*> results(count);
  UG_Execute(scope.get(), op, operands.data(), count, results.data(), count, status);

  // The results that stay must belong to whoever owns the tensors of `ctx`.
  std::vector<UG_Tensor*> present;
  for (int32_t i = 0; i < count; ++i) {
    if (inputs[i] != nullptr) present.push_back(results[i]);
  }
  const auto kept = static_cast<int32_t>(present.size());
  if (kept > 0) UG_IdentityN(ctx, present.data(), kept, results.data(), kept, status);
  for (int32_t i = 0, next = 0; i < count; ++i) {
    if (inputs[i] != nullptr) outputs[i] = results[next++];
  }
}

void InferCollective(UG_Inference* inference, const UG_Op* op, int32_t count, void* /*user*/,
                     UG_Status* status) {
  if (UG_OpType(op) == std::string_view("AllReduce")) {
    Guard("AllReduce", status, [&](UG_Status* s) { IsMean(op, s); });
  }
  for (int32_t i = 0; i < count; ++i) UG_InferOutputLike(inference, i, i, status);
}

void InferNumber(UG_Inference* inference, const UG_Op* /*op*/, int32_t /*count*/, void* /*user*/,
                 UG_Status* status) {
  UG_InferOutput(inference, 0, UG_INT32, nullptr, 0, status);
}

void Kernel(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, int32_t count,
            UG_Tensor** outputs, int32_t /*num_outputs*/, void* /*user*/, UG_Status* status) {
  const std::string_view type = UG_OpType(op);
  Guard(UG_OpType(op), status, [&](UG_Status* s) {
    if (type == "AllReduce") {
      AllReduce(ctx, Tensors(inputs, count), IsMean(op, s), outputs, s);
    } else if (type == "Broadcast") {
      Broadcast(ctx, Tensors(inputs, count), UG_GetAttrInt(op, "root", s), outputs, s);
    } else {
      outputs[0] =
          UG_NewScalar(ctx, UG_INT32, type == "MpiRank" ? World().rank() : World().size(), s);
    }
  });
}

// Each rank's target depends on every input of a reduction, and on the root's of a broadcast.
void Gradient(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, const int32_t* wanted,
              int32_t count, UG_Tensor* const* /*outputs*/, UG_Tensor* const* upstreams,
              int32_t /*num_outputs*/, UG_Tensor** gradients, void* /*user*/, UG_Status* status) {
  Guard(UG_OpType(op), status, [&](UG_Status* s) {
    std::vector<UG_Tensor*> flowing(count);
    for (int32_t i = 0; i < count; ++i) {
      const UG_DataType dtype = UG_TensorType(inputs[i]);
      const bool inexact = UG_DataTypeIsFloat(dtype) != 0 || UG_DataTypeIsComplex(dtype) != 0;
      if (wanted[i] != 0 && inexact) flowing[i] = upstreams[i];
    }
    if (UG_OpType(op) == std::string_view("AllReduce")) {
      return ExecuteWithAbsent(ctx, op, flowing, gradients, s);
    }
    UG_MpiAllReduce(ctx, flowing.data(), count, "sum", gradients, s);
    // A select, not a branch on the rank: all ranks then take the same steps at the next order too.
    const bool root = UG_MpiRank(s) == UG_GetAttrInt(op, "root", s);
    UG_Tensor* const is_root = UG_NewScalar(ctx, UG_BOOL, root ? 1 : 0, s);
    for (UG_Tensor*& gradient : std::span(gradients, count)) {
      if (gradient == nullptr) continue;
      UG_Tensor* const zero = UG_NewScalar(ctx, UG_TensorType(gradient), 0, s);
      gradient = UG_SelectV2(ctx, is_root, gradient, zero, s);
    }
  });
}

void Register(std::string_view type, const char* summary, UG_Status* s) {
  const bool collective = !type.starts_with("Mpi");
  UG_OpDefinition* const op = UG_NewOpDefinition(type.data(), collective ? -1 : 0,
                                                 collective ? -1 : 1, nullptr, nullptr, s);
  UG_SetOpSummary(op, summary, s);
  UG_SetOpStateful(op, collective ? 1 : 0, s);
  if (type == "AllReduce") UG_DeclareAttrString(op, "reduction", "sum", s);
  if (type == "Broadcast") UG_DeclareAttrInt(op, "root", 0, s);
  UG_SetShapeRule(op, collective ? InferCollective : InferNumber, s);
  UG_SetKernel(op, Kernel, s);
  UG_SetGradientRule(op, collective ? Gradient : nullptr, s);
  UG_RegisterOp(op, s);
  UG_DeleteOpDefinition(op);
}

void RegisterOnce(UG_Status* status) {
  static const Error& outcome = *new Error([] {
    const OwnedStatus s(UG_NewStatus(), UG_DeleteStatus);
    if (!s) throw std::bad_alloc();
    Register("AllReduce", "The sum or mean of each input over the MPI ranks.", s.get());
    Register("Broadcast", "Each input as the MPI rank `root` has it.", s.get());
    Register("MpiRank", "This process's MPI rank, as an int32.", s.get());
    Register("MpiSize", "The number of MPI ranks, as an int32.", s.get());
    return Error{UG_GetCode(s.get()), UG_GetMessage(s.get())};
  }());
  UG_SetStatus(status, outcome.code, outcome.message.c_str());
}

template <typename SetAttr>
UG_Code Wrapper(const char* name, const char* type, UG_Context* ctx, UG_Tensor* const* inputs,
                int32_t count, UG_Tensor** outputs, UG_Status* status, SetAttr set_attr) {
  if (outputs != nullptr) std::fill_n(outputs, count, nullptr);
  return Guard(name, status, [&](UG_Status* s) {
    if (count < 0) throw Error{UG_INVALID_ARGUMENT, "count is " + std::to_string(count)};
    if (count > 0 && (inputs == nullptr || outputs == nullptr)) {
      throw Error{UG_INVALID_ARGUMENT, inputs == nullptr ? "inputs is NULL" : "outputs is NULL"};
    }
    if (std::less<>()(inputs, outputs + count) && std::less<>()(outputs, inputs + count)) {
      throw Error{UG_INVALID_ARGUMENT,
                  "outputs overlaps inputs; results need an array of their own"};
    }
    RegisterOnce(s);
    const OwnedOp op(UG_NewOp(type, s), UG_DeleteOp);
    set_attr(op.get(), s);
    ExecuteWithAbsent(ctx, op.get(), Tensors(inputs, count), outputs, s);
  });
}

int32_t Ask(const char* name, int (World::*question)() const, UG_Status* status) {
  int32_t answer = -1;
  Guard(name, status, [&](UG_Status* /*s*/) { answer = (World().*question)(); });
  return answer;
}

}  // namespace

extern "C" {

void unigrad_plugin_init(UG_Status* status) { Guard("libunigrad_mpi", status, RegisterOnce); }

int32_t UG_MpiRank(UG_Status* status) { return Ask("UG_MpiRank", &World::rank, status); }

int32_t UG_MpiSize(UG_Status* status) { return Ask("UG_MpiSize", &World::size, status); }

UG_Code UG_MpiAllReduce(UG_Context* ctx, UG_Tensor* const* inputs, int32_t count,
                        const char* reduction, UG_Tensor** outputs, UG_Status* status) {
  return Wrapper("UG_MpiAllReduce", "AllReduce", ctx, inputs, count, outputs, status,
                 [&](UG_Op* op, UG_Status* s) { UG_SetAttrString(op, "reduction", reduction, s); });
}

UG_Code UG_MpiBroadcast(UG_Context* ctx, UG_Tensor* const* inputs, int32_t count, int32_t root,
                        UG_Tensor** outputs, UG_Status* status) {
  return Wrapper("UG_MpiBroadcast", "Broadcast", ctx, inputs, count, outputs, status,
                 [&](UG_Op* op, UG_Status* s) { UG_SetAttrInt(op, "root", root, s); });
}

double UG_MpiSeconds(void) { return SecondsInCollectives(); }

}  // extern "C"
}  // namespace ug::mpi
