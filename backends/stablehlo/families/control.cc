// Loops, branches and assertions, and the ops that only the host can run.

#include "backends/stablehlo/loop.h"

namespace ug::hlo {
namespace {

struct Side {
  std::string block;
  Items results;
  Value state;
};

// Of a result that is `yes` where the predicate holds, and else `no`.
Fact Merged(const Value& predicate, const Value& yes, const Value& no) {
  const bool conjunction = yes.dtype == DType::kBool && yes.rank() == 0 && no.fact.range.high == 0;
  return conjunction ? Both(predicate.fact, yes.fact) : Either(yes.fact, no.fact);
}

void LowerBranch(Lowering& l) {
  Builder& builder = l.builder();
  const Value predicate = l.input(0);
  Items arguments;
  for (int i = 1; i < l.num_inputs(); ++i) arguments.push_back(l.item(i));
  Value& state = l.writer().progress().state;
  const Value before = state;
  Side sides[2];
  for (const int k : {0, 1}) {
    sides[k].block = builder.Block([&] {
      const StatusOr<Items> results = l.writer().WriteGraph(*SubgraphAt(l.op(), k), arguments);
      if (l.Check(results.status())) sides[k].results = *results;
    });
    sides[k].state = std::exchange(state, before);
    if (!l.status().ok()) return;
  }
  const bool carries_state = sides[0].state.id != before.id || sides[1].state.id != before.id;
  std::string regions;
  Values returned;
  for (const int k : {0, 1}) {
    Side& side = sides[k];
    side.block += builder.Block([&] {
      for (size_t i = 0; i < side.results.size(); ++i) {
        side.results[i] = Widen(side.results[i], sides[1 - k].results[i]).value_or(side.results[i]);
      }
    });
    returned = Flatten(side.results);
    if (carries_state) returned.push_back(side.state);
    regions += (k == 0 ? "" : ", ") + builder.Region({}, side.block, returned);
  }
  if (!std::ranges::equal(sides[0].results, sides[1].results, SameForm)) {
    l.Refuse("the branches give lists of different shapes");
    return;
  }
  const Values results = builder.DeclareLike(returned);
  builder.Emit(results, "stablehlo.if", {predicate}, "", regions);
  if (carries_state) state = results.back();
  Items outputs = Refill(sides[0].results, results);
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].value.fact = Merged(predicate, sides[0].results[i].value, sides[1].results[i].value);
    l.Output(outputs[i]);
  }
}

Item Assert(Lowering& l) {
  if (l.traced(0).rank() != 0) return l.Refuse("the condition is no scalar");
  l.writer().Require(l.input(0), {l.op().String("message")});
  return l.input(0);
}

}  // namespace

void AddControlRules(RuleTable& rules) {
  rules.AddMany("While", LowerLoop).AsTheyAre();
  rules.AddMany("If", LowerBranch).AsTheyAre();
  rules.Add("_Assert", Assert);
  rules.Leave("_NextSeed", "it has state");
  rules.Leave("_Hyperparameters", "it reads an optimizer");
  rules.Leave("_Unsupported", "it stands for an op that cannot run");
  for (const char* op : {"Const", "Placeholder", "Shape", "ShapeN", "Size", "Rank",
                         "BroadcastGradientArgs", "InvertPermutation"}) {
    rules.Leave(op, "it is worked out while compiling, unless it depends on values");
  }
}

}  // namespace ug::hlo
