#include "unigrad/transforms.h"

#include <algorithm>

#include "c_api/handles.h"
#include "core/transforms/batching/vmap.h"
#include "core/transforms/derivatives.h"
#include "core/transforms/implicit.h"

namespace ug::c {
namespace {

UG_Function* NewTransform(const char* name, Ref<Function> (*transform)(const Differentiand&),
                          UG_Function* function, const int32_t* arguments, int32_t count,
                          UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(NotNull(name, {{"function", function}}));
    UG_RETURN_IF_ERROR(CheckArray(name, "arguments", arguments, count));
    if (count == 0) return InvalidArgument(name, ": there are no arguments");
    Differentiand f{Ref<const Function>(Unwrap(function))};
    const int64_t num_outputs = f.function->num_outputs();
    if (num_outputs == 0 || num_outputs * (int64_t{count} + 1) > INT32_MAX) {
      return InvalidArgument(name, ": '", f.function->name(), "' has ", num_outputs, " outputs");
    }
    for (const int32_t argument : absl::MakeSpan(arguments, count)) {
      if (argument < 0 || std::ranges::count(f.arguments, argument) > 0) {
        return InvalidArgument(name, ": argument ", argument, " is negative or repeated");
      }
      f.arguments.push_back(argument);
    }
    return HandOver(transform(f).Leak());
  });
}

auto CallsOf(UG_Function* function) {
  return [held = Ref<const Function>(Unwrap(function))](Context& context, Inputs inputs,
                                                        Outputs& outputs) {
    return held->Call(context, inputs, outputs);
  };
}

// The checks that the entry points for solutions share.
UG_Code Solve(const char* name, UG_Context* ctx, const Argument& function, const TensorArray& given,
              UG_Tensor** outputs, UG_Status* status, Body solve) {
  Clear(outputs, given.count);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext(name, ctx));
    UG_RETURN_IF_ERROR(NotNull(name, {function}));
    UG_RETURN_IF_ERROR(CheckApart(name, {"outputs", outputs, given.count}, {given}));
    TensorPointers inputs;
    UG_RETURN_IF_ERROR(
        ReadTensors(name, given.name, given.data, static_cast<int32_t>(given.count), inputs));
    UG_RETURN_IF_ERROR(CheckArray(name, "outputs", outputs, given.count));
    return RunAndGive(name, ctx, outputs, [&](Context& context, Outputs& results) {
      return solve(context, inputs, results);
    });
  });
}

}  // namespace

extern "C" {

UG_Function* UG_NewGradientFunction(UG_Function* function, const int32_t* arguments, int32_t count,
                                    UG_Status* status) {
  return NewTransform("UG_NewGradientFunction", GradientOf, function, arguments, count, status);
}

UG_Function* UG_NewValueAndGradient(UG_Function* function, const int32_t* arguments, int32_t count,
                                    UG_Status* status) {
  return NewTransform("UG_NewValueAndGradient", ValueAndGradientOf, function, arguments, count,
                      status);
}

UG_Function* UG_NewJvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status) {
  return NewTransform("UG_NewJvp", JvpOf, function, arguments, count, status);
}

UG_Function* UG_NewJacobian(UG_Function* function, const int32_t* arguments, int32_t count,
                            UG_Status* status) {
  return NewTransform("UG_NewJacobian", JacobianOf, function, arguments, count, status);
}

UG_Function* UG_NewJacobianForward(UG_Function* function, const int32_t* arguments, int32_t count,
                                   UG_Status* status) {
  return NewTransform("UG_NewJacobianForward", ForwardJacobianOf, function, arguments, count,
                      status);
}

UG_Function* UG_NewJacobianReverse(UG_Function* function, const int32_t* arguments, int32_t count,
                                   UG_Status* status) {
  return NewTransform("UG_NewJacobianReverse", ReverseJacobianOf, function, arguments, count,
                      status);
}

UG_Function* UG_NewVmap(UG_Function* function, const int32_t* arguments, int32_t count,
                        UG_Status* status) {
  const auto vmap = [](const Differentiand& f) { return VmapOf(f.function, f.arguments); };
  return NewTransform("UG_NewVmap", vmap, function, arguments, count, status);
}

UG_Function* UG_NewHvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status) {
  return NewTransform("UG_NewHvp", HvpOf, function, arguments, count, status);
}

UG_Code UG_ImplicitRoot(UG_Context* ctx, UG_Function* residual, UG_Function* linear_solver_or_null,
                        UG_Tensor* const* solution, int32_t count, UG_Tensor** outputs,
                        UG_Status* status) {
  const auto solve = [&](Context& context, Inputs inputs, Outputs& results) -> Status {
    UG_RETURN_IF_ERROR(
        CheckLive("UG_ImplicitRoot", "linear_solver_or_null", linear_solver_or_null));
    const auto calls = CallsOf(linear_solver_or_null);
    const Body solver = calls;
    return ImplicitRoot(context, CallsOf(residual),
                        linear_solver_or_null != nullptr ? &solver : nullptr, inputs, results);
  };
  return Solve("UG_ImplicitRoot", ctx, {"residual", residual}, {"solution", solution, count},
               outputs, status, solve);
}

UG_Code UG_FixedPoint(UG_Context* ctx, UG_Function* step, UG_Tensor* const* initial, int32_t count,
                      UG_Tensor** outputs, double tolerance, int64_t max_steps, UG_Status* status) {
  const auto solve = [&](Context& context, Inputs inputs, Outputs& results) {
    return FixedPoint(context, CallsOf(step), inputs, {tolerance, max_steps}, results);
  };
  return Solve("UG_FixedPoint", ctx, {"step", step}, {"initial", initial, count}, outputs, status,
               solve);
}

}  // extern "C"
}  // namespace ug::c
