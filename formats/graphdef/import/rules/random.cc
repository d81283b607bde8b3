// The random ops. Each becomes the stateless op that takes a seed.

#include <random>

#include "core/graph/ops/imported.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

// TensorFlow's numbers for the generators. Its CPU kernels have only Philox, as we do.
enum Algorithm { kPhilox = 1, kAutomatic = 3 };

// As in TensorFlow, a node with seeds draws the same sequence in every process.
Expr NextSeed(Translation& t) {
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  uint64_t key =
      static_cast<uint64_t>(t.IntAttr("seed", 0)) + kOddMultiplier * t.IntAttr("seed2", 0);
  if (key == 0) key = kOddMultiplier * std::random_device()() + 1;
  return t.Apply(Op(Def<"_NextSeed">(), {{"stream", New<SeedStream>(static_cast<int64_t>(key))}}),
                 {});
}

// The inputs of a stateful op are the shape and any bounds.
template <OpName stateless>
Expr DrawAnew(Translation& t) {
  std::vector<Expr> operands = t.inputs(1);
  operands.insert(operands.begin(), {t.input(0), NextSeed(t)});
  return t.Apply(t.OpLikeNode(Def<stateless>()), OperandsOf(operands));
}

// Those of a V2 op are the shape, a key, a counter, the algorithm and any bounds.
template <OpName stateless>
Expr DrawByKey(Translation& t) {
  const Expr algorithm = t.input(3);
  const Expr philox =
      Apply<"LogicalOr">({Equal(algorithm, t.I32(kPhilox)), Equal(algorithm, t.I32(kAutomatic))});
  const Expr seed =
      t.Require(t.input(1), philox, "alg must be 1 (Philox) or 3 (automatic), but is", {algorithm});
  std::vector<Expr> operands = t.inputs(4);
  operands.insert(operands.begin(), {t.input(0), seed});
  return t.Apply(t.OpLikeNode(Def<stateless>()), OperandsOf(operands));
}

// The key and counter that TensorFlow derives from a seed only ever go to the V2 ops, so the seed
// can stand for both.
void KeyAndCounter(Translation& t) {
  t.Output(t.input());
  t.Output(t.input());
}

}  // namespace

void AddRandomRules(Rules& rules) {
  rules.Add("RandomUniform", DrawAnew<"StatelessRandomUniform">);
  rules.Add("RandomUniformInt", DrawAnew<"StatelessRandomUniformInt">);
  rules.Add("RandomStandardNormal", DrawAnew<"StatelessRandomNormal">);
  rules.Add("TruncatedNormal", DrawAnew<"StatelessTruncatedNormal">);

  rules.Add("StatelessRandomGetAlg", [](Translation& t) { return t.I32(kPhilox); });
  rules.Add("StatelessRandomGetKeyCounter", "key counter", KeyAndCounter);
  rules.Add("StatelessRandomGetKeyCounterAlg", "key counter alg", [](Translation& t) {
    KeyAndCounter(t);
    t.Output(t.I32(kPhilox));
  });
  rules.Add("StatelessRandomUniformV2", DrawByKey<"StatelessRandomUniform">);
  rules.Add("StatelessRandomUniformIntV2", DrawByKey<"StatelessRandomUniformInt">);
  rules.Add("StatelessRandomUniformFullIntV2", DrawByKey<"StatelessRandomUniformFullInt">);
  rules.Add("StatelessRandomNormalV2", DrawByKey<"StatelessRandomNormal">);
  rules.Add("StatelessTruncatedNormalV2", DrawByKey<"StatelessTruncatedNormal">);
}

}  // namespace ug::graphdef
