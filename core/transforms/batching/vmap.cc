#include "core/transforms/batching/vmap.h"

#include "core/ops/geometry/vectors.h"
#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/forms.h"

namespace ug {
namespace {

// Marks the inputs at `positions` as stacked, and returns their common first size.
Expr CommonBatchSize(Emitter& e, const std::string& name, const std::vector<int>& positions,
                     std::vector<Batched>& inputs) {
  Expr size;
  for (const int i : positions) {
    if (i >= inputs.size()) {
      return e.Fail(
          InvalidArgument(name, ": maps over input ", i, ", but is given ", inputs.size()));
    }
    Expr x(e, inputs[i].tensor);
    if (x.rank() == 0 || x.dtype() == DType::kVariant) {
      return e.Fail(InvalidArgument(name, ": input ", i, " is ", x.spec(), ", which has no axis"));
    }
    const Expr own = SizeAt(x, 0);
    if (!size) size = own;
    if (own.Ints() && size.Ints() && own.Ints() != size.Ints()) {
      return e.Fail(InvalidArgument(name, ": the first sizes differ: input ", positions[0], " is ",
                                    inputs[positions[0]].tensor->shape(), " and input ", i, " is ",
                                    x.shape()));
    }
    if (i != positions[0] && !(own.Ints() && size.Ints())) {
      x = Apply<"_Require">({x, Equal(own, size), size, own},
                            {{"message", name + ": the first sizes differ:"}});
    }
    if (e.ok()) inputs[i] = StackedValue(x.ref());
  }
  return size;
}

}  // namespace

Ref<Function> VmapOf(const Ref<const Function>& function, const std::vector<int>& positions) {
  const std::string name = function->name() + "_vmap";
  const auto model = [function, positions, name](Context& context, Inputs given,
                                                 Outputs& outputs) -> Status {
    Emitter e(context);
    std::vector<Batched> inputs, results;
    for (Tensor* input : given) inputs.push_back(SharedValue(TensorRef(input)));
    const Batch batch{CommonBatchSize(e, name, positions, inputs).ref(), /*repeats_effects=*/true};
    UG_RETURN_IF_ERROR(e.status());
    const auto call = [&](Context& batcher, Inputs arguments, Outputs& values) {
      return function->Call(batcher, arguments, values);
    };
    UG_RETURN_IF_ERROR(RunBatched(context, batch, call, inputs, results));
    for (const Batched& result : results) {
      if (result.example.dtype == DType::kVariant) {
        return InvalidArgument(name, ": output ", outputs.size(), " is a list, which has no axis");
      }
      outputs.push_back(
          result.tensor ? InForm(e, batch, result, Form::kStacked, result.example).ref() : nullptr);
    }
    return e.status();
  };
  return New<Function>(name, function->num_outputs(), model, function->traces(),
                       function->runtime(), Function::Parts{function.get()});
}

}  // namespace ug
