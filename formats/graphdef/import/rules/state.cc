// Ops that check their operands, or have effects or a default.

#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

Expr Assert(Translation& t) {
  std::string message = Message("Assert: node '", t.node().name, "' failed");
  for (const NodeDef* shown : t.Producers()) {
    const AttrValue* value = shown->Find("value", AttrValue::Kind::kTensor);
    if (value == nullptr || value->strings.empty() || value->strings[0].empty()) continue;
    message += ": " + value->strings[0];
    break;
  }
  return Apply<"_Assert">({Reshape(t.input(), t.I32s({}))}, {{"message", message}});
}

// `what`, and the node's own message if it has one.
std::string Complaint(Translation& t, const char* what) {
  const std::string own = t.StringAttr("message", "");
  return Message(t.node().op, ": node '", t.node().name, "' ", what, own.empty() ? "" : ": ", own);
}

Expr EnsureShape(Translation& t) {
  const Shape wanted = t.ShapeAttr("shape");
  if (!wanted.ranked()) return t.input();
  const Expr sizes = Apply<"Shape">({t.input()}, {{"out_type", DType::kInt64}});
  // Padded, so that there are sizes to compare whatever the rank.
  const Expr leading =
      Slice(Pad(sizes, t.Ints({0, wanted.rank()}, {1, 2})), t.Ints({0}), t.Ints({wanted.rank()}));
  const Expr stated = t.Ints(wanted.dims());
  const Expr fits = Apply<"LogicalOr">({Equal(leading, stated), Equal(stated, t.Int(kUnknown))});
  const Expr same_rank = Equal(Apply<"Size">({sizes}), t.I32(wanted.rank()));
  return t.Require(t.input(), LogicalAnd(same_rank, Apply<"All">({fits, t.Int(0)})),
                   Message("the shape must be ", wanted, ", but is"), {sizes});
}

}  // namespace

void AddStateRules(Rules& rules) {
  rules.Add("Assert", Assert);
  rules.Add("CheckNumerics", [](Translation& t) {
    return Apply<"_CheckNumerics">({t.input()},
                                   {{"message", Complaint(t, "has a NaN or an infinity")}});
  });
  rules.Add("EnsureShape", EnsureShape);
  rules.Add("PreventGradient", [](Translation& t) {
    return Apply<"_PreventGradient">({t.input()}, {{"message", Complaint(t, "has no gradient")}});
  });
  rules.Add("Print", [](Translation& t) { return t.input(); });
  rules.Add("PlaceholderWithDefault", [](Translation& t) {
    return Apply<"_Default">({t.input()}, {{"shape", Share(t.ShapeAttr("shape"))}});
  });
  rules.Add("XlaCallModule", [](Translation& t) {
    return t.Refuse(
        "it holds StableHLO, as jax2tf and Keras on JAX write; export the model again with "
        "KERAS_BACKEND=tensorflow");
  });
}

}  // namespace ug::graphdef
