#include "core/checker/widening.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/context/algebra.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

constexpr DTypeSet kRounding = kInexact - DType::kFloat64 - DType::kComplex128;

bool IsNarrow(const Tensor* tensor) {
  return tensor != nullptr && kRounding.contains(tensor->dtype());
}

Status RefuseNarrow(const std::string& name, Inputs results) {
  if (std::ranges::none_of(results, IsNarrow)) return OkStatus();
  return absl::UnimplementedError(Message(name, " gives a narrower float for float64"));
}

DType Widest(DType dtype) { return IsComplex(dtype) ? DType::kComplex128 : DType::kFloat64; }

// The op with float64 for float32 in its attributes, and with its custom gradient widened.
Op WidenAttrs(Op op) {
  for (int i = 0; i < op.def().attrs.size() && !op.def().custom; ++i) {
    const Attr& attr = op.attr_at(i);
    if (attr.kind() == AttrKind::kType && kRounding.contains(attr.Type())) {
      op.SetAt(i, Widest(attr.Type()));
    } else if (const auto* held = dynamic_cast<const Function*>(attr.object())) {
      op.SetAt(i, held->traces() ? WidenedReplay(*held) : WidenedCall(*held));
    }
  }
  return op;
}

class Widening final : public Wrapper {
 public:
  using Wrapper::Wrapper;

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    for (Tensor* input : inputs) {
      if (input->donated()) input->set_donated(false);
    }
    if (!Subgraphs(op).empty()) return Inline(op, inputs, outputs);
    const auto is_wide = [](const Tensor* input) {
      return PartOf(input->dtype()) == DType::kFloat64;
    };
    // A list has one dtype for all that is ever put in it.
    if (std::ranges::none_of(inputs, is_wide) && !absl::StrContains(op.type(), "TensorList")) {
      return parent().Execute(op, inputs, outputs);
    }
    // What a user's code has rounded cannot be widened after the event.
    if (op.Is("_CustomGradient")) {
      UG_RETURN_IF_ERROR(
          RefuseNarrow("a function with a custom gradient", inputs.subspan(op.Int("num_inputs"))));
    }
    Outputs operands(inputs.begin(), inputs.end());
    UG_RETURN_IF_ERROR(WidenAll(parent(), operands));
    UG_RETURN_IF_ERROR(parent().Execute(WidenAttrs(op), Borrow(operands), outputs));
    return op.def().custom ? RefuseNarrow(op.type(), Borrow(outputs)) : OkStatus();
  }

 private:
  // Without the op's shape rule, which would hold the operands to the dtypes of the graph.
  Status Inline(const Op& op, Inputs inputs, Outputs& outputs) {
    Expansion expansion(*this, op, inputs, outputs);
    op.def().expand(expansion);
    UG_RETURN_IF_ERROR(expansion.status());
    for (TensorRef& output : outputs) UG_RETURN_IF_ERROR(Refresh(parent(), output));
    return OkStatus();
  }
};

}  // namespace

Status WidenAll(Context& context, Outputs& tensors) {
  Emitter e(context);
  for (TensorRef& tensor : tensors) {
    if (IsNarrow(tensor.get())) tensor = Cast({e, tensor}, Widest(tensor->dtype())).ref();
  }
  return e.status();
}

Ref<Context> WithWidening(Context& parent) { return New<Widening>(parent); }

Ref<Function> WidenedCall(const Function& function) {
  const auto model = [narrow = Ref<const Function>(&function)](Context& context, Inputs inputs,
                                                               Outputs& outputs) -> Status {
    UG_RETURN_IF_ERROR(narrow->Call(*WithWidening(context), inputs, outputs));
    return RefuseNarrow(narrow->name(), Borrow(outputs));
  };
  return New<Function>(function.name(), function.num_outputs(), model, /*traces=*/false);
}

Ref<Function> WidenedReplay(const Function& function, std::vector<DType> dtypes) {
  const auto model = [narrow = Ref<const Function>(&function), dtypes = std::move(dtypes)](
                         Context& context, Inputs inputs, Outputs& outputs) -> Status {
    std::vector<TensorSpec> signature = SpecsOf(inputs);
    for (size_t i = 0; i < signature.size(); ++i) {
      if (!IsInexact(signature[i].dtype)) continue;
      const DType single = IsComplex(signature[i].dtype) ? DType::kComplex64 : DType::kFloat32;
      signature[i].dtype = dtypes.empty() ? single : dtypes[i];
    }
    UG_ASSIGN_OR_RETURN(const Closure closure, narrow->Trace(context, signature));
    const TensorPointers arguments = WithCaptures(inputs, closure);
    UG_RETURN_IF_ERROR(Replay(*closure.graph, *WithWidening(context),
                              Outputs(arguments.begin(), arguments.end()), outputs));
    return WidenAll(context, outputs);
  };
  return New<Function>(function.name(), function.num_outputs(), model, /*traces=*/false);
}

}  // namespace ug
