// Ops with effects, hidden state or a default, and the random ops.

#include <random>

#include "backends/graphdef/import/translation.h"
#include "core/ops/imported.h"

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

// As in TensorFlow, a node with seeds draws the same sequence in every process.
Expr NextSeed(Translation& t) {
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  uint64_t key =
      static_cast<uint64_t>(t.IntAttr("seed", 0)) + kOddMultiplier * t.IntAttr("seed2", 0);
  if (key == 0) key = kOddMultiplier * std::random_device()() + 1;
  return t.Apply(Op(Def<"_NextSeed">(), {{"stream", New<SeedStream>(static_cast<int64_t>(key))}}),
                 {});
}

template <OpName stateless>
Expr Draw(Translation& t) {
  const Expr seed = t.node().op.starts_with("Stateless") ? t.input(1) : NextSeed(t);
  return t.Apply(t.OpLikeNode(Def<stateless>()), {t.input(0), seed});
}

Expr RandomUniformInt(Translation& t) {
  const Expr low = t.input(1);
  const Expr draws =
      Apply<"StatelessRandomUniform">({t.input(0), NextSeed(t)}, {{"dtype", DType::kFloat64}});
  return low + Cast(draws * Cast(t.input(2) - low, DType::kFloat64), low.dtype());
}

// The key and counter that TensorFlow derives from a seed only ever go to these ops, so the seed
// can stand for both.
void AddKeyedRules(Rules& rules) {
  rules.Add("StatelessRandomGetKeyCounter", "key counter", [](Translation& t) {
    t.Output(t.input());
    t.Output(t.input());
  });
  rules.Add("StatelessRandomUniformV2", Draw<"StatelessRandomUniform">);
  rules.Add("StatelessRandomNormalV2", Draw<"StatelessRandomNormal">);
  rules.Add("StatelessTruncatedNormalV2", Draw<"StatelessTruncatedNormal">);
}

}  // namespace

void AddStateRules(Rules& rules) {
  rules.Add("Assert", Assert);
  rules.Add("Print", [](Translation& t) { return t.input(); });
  rules.Add("PlaceholderWithDefault", [](Translation& t) {
    return Apply<"_Default">({t.input()}, {{"shape", Share(t.ShapeAttr("shape"))}});
  });
  rules.Add("RandomUniform", Draw<"StatelessRandomUniform">);
  rules.Add("RandomStandardNormal", Draw<"StatelessRandomNormal">);
  rules.Add("TruncatedNormal", Draw<"StatelessTruncatedNormal">);
  rules.Add("RandomUniformInt", RandomUniformInt);
  AddKeyedRules(rules);
  rules.Add("Variable VariableV2",
            [](Translation& t) { return t.Refuse("the graph is not frozen"); });
}

}  // namespace ug::graphdef
