#include "tests/harness/modes.h"

#include <algorithm>

#include "unigrad/context.h"
#include "unigrad/function.h"
#include "unigrad/status.h"
#include "unigrad/tensor.h"

namespace ug::harness {
namespace {

// What a model said of a result when it returned it; -1 is unknown.
struct Promise {
  explicit Promise(const UG_Tensor* tensor)
      : dtype(UG_TensorType(tensor)), ranked(UG_TensorRank(tensor) >= 0) {
    for (int i = 0; i < UG_TensorRank(tensor); ++i) shape.push_back(UG_TensorDim(tensor, i));
  }

  bool KeptBy(const Array& result) const {
    const auto fits = [](int64_t promised, int64_t real) {
      return promised < 0 || promised == real;
    };
    return dtype == result.dtype && (!ranked || std::ranges::equal(shape, result.shape, fits));
  }

  UG_DataType dtype;
  bool ranked;
  Sizes shape;
};

Owned<UG_Function> TraceByHand(const Mode& mode, const Model& model, const Arrays& inputs,
                               UG_Status* status) {
  const Owned<UG_Context> trace(UG_NewTracingContext("model", nullptr, status));
  const Owned<UG_Context> scope(UG_NewScope(trace.get(), status));
  Tensors parameters;
  for (const Array& input : inputs) {
    if (!IsParameter(mode, input)) continue;
    parameters.push_back(AddParameter(scope.get(), mode.hidden, input, status));
  }
  const Tensors outputs = model(scope.get(), parameters, status);
  return Owned<UG_Function>(
      UG_FinalizeFunction(trace.get(), outputs.data(), outputs.size(), status));
}

}  // namespace

bool IsParameter(const Mode& mode, const Array& input) {
  return input.present() && (input.is_float() || !mode.constant_indices);
}

UG_Tensor* AddParameter(UG_Context* ctx, Mode::Hidden hidden, const Array& input,
                        UG_Status* status) {
  Sizes shape = input.shape;
  if (hidden == Mode::Hidden::kSizes) shape.assign(shape.size(), -1);
  if (hidden == Mode::Hidden::kFirstSize && !shape.empty()) shape[0] = -1;
  const int rank = hidden == Mode::Hidden::kRank ? -1 : static_cast<int>(shape.size());
  return UG_AddParameter(ctx, nullptr, input.dtype, shape.data(), rank, status);
}

Model OfParameters(const Mode& mode, const Model& model, const Arrays& inputs) {
  return [&](UG_Context* ctx, const Tensors& parameters, UG_Status* status) {
    Tensors all;
    auto next = parameters.begin();
    for (const Array& input : inputs) {
      all.push_back(IsParameter(mode, input) ? *next++ : NewTensor(ctx, input, status));
    }
    return model(ctx, all, status);
  };
}

Outcome Evaluate(UG_Context* eager, const Mode& mode, const Model& model, const Arrays& inputs) {
  const Owned<UG_Status> owned_status(UG_NewStatus());
  UG_Status* status = owned_status.get();
  const Owned<UG_Context> scope(UG_NewScope(eager, status));

  std::vector<Promise> promises;
  const Model of_parameters = [&](UG_Context* ctx, const Tensors& parameters, UG_Status* inner) {
    Tensors outputs = OfParameters(mode, model, inputs)(ctx, parameters, inner);
    promises = std::vector<Promise>(outputs.begin(), outputs.end());
    return outputs;
  };

  Tensors arguments;
  for (const Array& input : inputs) {
    if (IsParameter(mode, input)) arguments.push_back(NewTensor(scope.get(), input, status));
  }
  Tensors outputs;
  if (mode.way == Mode::Way::kEager) {
    outputs = of_parameters(scope.get(), arguments, status);
  } else {
    const Owned<UG_Function> function =
        mode.way == Mode::Way::kFunction ? NewFunction("model", kMaxOutputs, of_parameters, status)
                                         : TraceByHand(mode, of_parameters, inputs, status);
    outputs = Call(scope.get(), function.get(), arguments, status);
  }

  Outcome outcome;
  for (size_t i = 0; i < promises.size() && UG_GetCode(status) == UG_OK; ++i) {
    const Array& result = outcome.results.emplace_back(ReadArray(outputs[i], status));
    const Promise& promise = promises[i];
    if (!promise.KeptBy(result)) {
      const std::string message = "result " + std::to_string(i) + " was inferred to be " +
                                  UG_DataTypeName(promise.dtype) + ToString(promise.shape) +
                                  ", but is " + UG_DataTypeName(result.dtype) +
                                  ToString(result.shape);
      UG_SetStatus(status, UG_INTERNAL, message.c_str());
    }
    outcome.shapes_inferred &=
        !result.present() || (promise.ranked && promise.shape == result.shape);
  }
  outcome.code = UG_GetCode(status);
  outcome.message = UG_GetMessage(status);
  return outcome;
}

}  // namespace ug::harness
