#include "unigrad/transforms.h"

#include <algorithm>

#include "c_api/handles.h"
#include "core/transforms/derivatives.h"

namespace ug::c {
namespace {

UG_Function* NewTransform(const char* name, Ref<Function> (*transform)(const Differentiand&),
                          UG_Function* function, const int32_t* arguments, int32_t count,
                          UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(NotNull(name, {{"function", function}}));
    UG_RETURN_IF_ERROR(CheckArray(name, "arguments", arguments, count));
    if (count == 0) return InvalidArgument(name, ": there are no arguments to differentiate by");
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

UG_Function* UG_NewHvp(UG_Function* function, const int32_t* arguments, int32_t count,
                       UG_Status* status) {
  return NewTransform("UG_NewHvp", HvpOf, function, arguments, count, status);
}

}  // extern "C"
}  // namespace ug::c
