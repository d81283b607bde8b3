// Loops, branches and assertions.

#include <optional>

#include "core/graph/control_flow.h"
#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

Value AsSequence(Value value) {
  value.sequence = true;
  return value;
}

// Vectors of the given widths that lie end to end, as the rows of a matrix. What pads a row is
// never read.
Value RowsOf(const Value& flat, const Value& widths) {
  Builder& builder = *flat.builder;
  const Value widest = Reduce(Reduction::kMax, Joined({widths, builder.Int(0)}), 0);
  return builder.If(Everywhere(Equal(widths, widest)), [&](bool alike) {
    if (alike) return Values{Reshape(flat, Joined({CountOf(widths), widest}))};
    const Value starts = Along(Emit("CumSum", {widths, builder.Int(0)}) - widths, 0, 2);
    const Value places = starts + Iota(widest);
    return Values{Gather(flat, Minimum(places, CountOf(flat) - 1))};
  })[0];
}

// A variable that is a list onto which a trip only pushes one tensor. A push would copy the whole
// list, so the loop collects the tensors instead: it stacks them if their shape is known, and else
// keeps a sequence of each part and stacks the numbers of elements.
struct Collected {
  static std::optional<Collected> Find(const Graph& body, int i, const std::vector<int>& uses) {
    const int before = body.parameters[i], after = body.results[i];
    const Node& push = body.producer(after);
    if (!push.op.Is("TensorListPushBack") || push.inputs[0] != before) return std::nullopt;
    const TensorSpec& element = body.spec(push.inputs[1]);
    if (uses[before] != 1 || uses[after] != 1) return std::nullopt;
    if (element.dtype == DType::kVariant || !element.shape.ranked()) return std::nullopt;
    return Collected{i, element.shape, FormOf(TensorSpec::ListOf(element))};
  }

  // Each starts with an empty vector, since ONNX cannot join a sequence of none.
  void Start(Builder& builder, Values& sequences) const {
    for (size_t k = 2; k < form.leaves.size() && !shape.known(); ++k) {
      const Value empty = builder.Constant(*Tensor::New(form.leaves[k].dtype, {0}));
      sequences.push_back(AsSequence(Emit("SequenceConstruct", {empty})));
    }
  }

  // `one` is a list of the trip's tensor. Here and below, the iterators move past what is used.
  void Add(const Item& one, Values::iterator& sequence, Values& stacked) const {
    stacked.push_back(one.leaves[1]);
    for (size_t k = 2; k < one.leaves.size(); ++k) {
      stacked.push_back(shape.known() ? one.leaves[k] : CountOf(one.leaves[k]));
      if (shape.known()) continue;
      *sequence = AsSequence(Emit("SequenceInsert", {*sequence, Flat(one.leaves[k])}));
      ++sequence;
    }
  }

  // With no trips a stack does not have its other sizes.
  Item Finish(Values::iterator& sequence, Values::iterator& stack) const {
    const Value trips = SizeAt(*stack, 0);
    const auto rows = [&](int64_t width) {
      return Reshape(*stack++, Joined({trips, trips.builder->Int(width)}));
    };
    Item list({trips, rows(1 + shape.rank())}, 1);
    while (list.leaves.size() < form.leaves.size()) {
      list.leaves.push_back(
          shape.known()
              ? rows(shape.size())
              : RowsOf(Emit("ConcatFromSequence", {*sequence++}, {{"axis", 0}}), Flat(*stack++)));
    }
    return list;
  }

  int variable;
  Shape shape;
  Item form;
};

void WriteLoop(Lowering& l) {
  const auto& cond = l.op().attr("cond").As<Graph>();
  const auto& body = l.op().attr("body").As<Graph>();
  const std::vector<int> uses = CountUses(body), tests = CountUses(cond);
  const auto go_on = [&](const Items& all) {
    return l.writer().WriteGraph(cond, all)[0].leaves[0];
  };

  // What the graphs get: an invariant as it is, and an empty list for one that is collected.
  Items all, forms;
  std::vector<int> carried;
  std::vector<Collected> lists;
  Values initial;
  for (int i = 0; i < l.num_inputs(); ++i) {
    all.push_back(l.item(i));
    if (IsInvariant(body, i)) continue;
    if (const auto list = Collected::Find(body, i, uses); list && tests[cond.parameters[i]] == 0) {
      lists.push_back(*list);
      all[i] = {{l.Int(0)}, 1};
      continue;
    }
    carried.push_back(i);
    const TensorSpec& spec = body.spec(body.parameters[i]);
    Item& form = forms.emplace_back(Fuller(FormOf(spec), l.item(i)));
    for (Value& leaf : form.leaves) leaf.shape = form.depth > 0 ? Shape::Unknown() : spec.shape;
    for (const Value& leaf : Conformed(l.item(i), form).leaves) {
      initial.push_back(Shaped(leaf, form.leaves[0].shape));
    }
  }
  const auto first_sequence = std::ssize(initial);
  for (const Collected& list : lists) list.Start(l.builder(), initial);

  const auto with = [&](const Values& leaves) {
    const Items variables = Refill(forms, leaves);
    Items items = all;
    for (size_t k = 0; k < carried.size(); ++k) items[carried[k]] = variables[k];
    return items;
  };
  Values last = l.builder().Loop(go_on(all), initial, [&](const Values& leaves) {
    const Items results = l.writer().WriteGraph(body, with(leaves));
    Values sequences(leaves.begin() + first_sequence, leaves.end()), stacked;
    auto sequence = sequences.begin();
    for (const Collected& list : lists) list.Add(results[list.variable], sequence, stacked);
    Items next = {go_on(results)};
    for (size_t k = 0; k < carried.size(); ++k) {
      next.push_back(Conformed(results[carried[k]], forms[k]));
    }
    next.insert(next.end(), {Item(sequences, 0), Item(stacked, 0)});
    return Flatten(next);
  });

  all = with(last);
  auto sequence = last.begin() + first_sequence, stack = last.begin() + std::ssize(initial);
  for (const Collected& list : lists) {
    const Item& before = l.item(list.variable);
    all[list.variable] =
        Chained({Sublist(before, l.Int(0), before.length()), list.Finish(sequence, stack)});
  }
  for (const Item& output : all) l.Output(output);
}

void WriteBranch(Lowering& l) {
  Items arguments, forms;
  for (int i = 1; i < l.num_inputs(); ++i) arguments.push_back(l.item(i));
  for (int i = 0; i < l.num_outputs(); ++i) forms.push_back(FormOf(l.spec(i)));
  const Values leaves = l.builder().If(l.input(0), [&](bool taken) {
    Items results = l.writer().WriteGraph(*SubgraphAt(l.op(), taken ? 0 : 1), arguments);
    for (size_t i = 0; i < results.size(); ++i) results[i] = Conformed(results[i], forms[i]);
    return Flatten(results);
  });
  for (const Item& output : Refill(forms, leaves)) l.Output(output);
}

}  // namespace

void AddControlRules(RuleTable& rules) {
  rules.AddWhole("While", WriteLoop);
  rules.AddWhole("If", WriteBranch);
  rules.Add("_Assert", [](Lowering& l) {
    l.builder().Require(l.input(0), l.op().String("message"));
    return l.input(0);
  });
}

}  // namespace ug::onnx::writing
