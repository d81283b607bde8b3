// Loops and branches written as C++ expressions, for the tests of control flow.

#ifndef UNIGRAD_TESTS_CORE_GRAPH_LOOP_LANGUAGE_H_
#define UNIGRAD_TESTS_CORE_GRAPH_LOOP_LANGUAGE_H_

#include "tests/support/fixture.h"

namespace ug::test {

// Emits into one context. A tensor from an enclosing one may be used freely.
struct Lang {
  using Block = std::function<Tensors(Lang, const Tensors&)>;
  using Test = std::function<UG_Tensor*(Lang, const Tensors&)>;

  UG_Tensor* Op(const char* op, const Tensors& inputs,
                const harness::Attributes& attributes = {}) const {
    const Tensors outputs = Execute(c, op, attributes, inputs, s);
    return outputs.empty() ? nullptr : outputs[0];
  }
  UG_Tensor* Int(int value) const { return UG_NewScalar(c, UG_INT32, value, s); }
  UG_Tensor* Real(double value) const { return UG_NewScalar(c, UG_FLOAT64, value, s); }
  UG_Tensor* Add(UG_Tensor* a, UG_Tensor* b) const { return UG_AddV2(c, a, b, s); }
  UG_Tensor* Mul(UG_Tensor* a, UG_Tensor* b) const { return UG_Mul(c, a, b, s); }
  UG_Tensor* Less(UG_Tensor* a, UG_Tensor* b) const { return UG_Less(c, a, b, s); }
  UG_Tensor* Sum(UG_Tensor* a) const {
    return Op("Sum", {UG_Reshape(c, a, Sizes{-1}.data(), 1, s), Int(0)});
  }

  static Model AsModel(Block block) {
    return [block = std::move(block)](UG_Context* ctx, const Tensors& in, UG_Status* status) {
      return block({ctx, status}, in);
    };
  }
  Owned<UG_Function> Function(size_t num_outputs, Block block) const {
    return harness::NewFunction("block", num_outputs, AsModel(std::move(block)), s);
  }

  Tensors While(const Tensors& variables, const Test& test, Block body,
                const UG_LoopOptions* options = nullptr) const {
    Tensors outputs(variables.size());
    UG_While(c, Function(1, [&](Lang l, const Tensors& v) { return Tensors{test(l, v)}; }).get(),
             Function(variables.size(), std::move(body)).get(), variables.data(), variables.size(),
             outputs.data(), options, s);
    return outputs;
  }

  // `body` gets the variables and then the counter, and returns the variables.
  Tensors For(UG_Tensor* count, Tensors variables, const Block& body,
              const UG_LoopOptions* options = nullptr) const {
    variables.push_back(Int(0));
    Tensors outputs = While(
        variables, [&](Lang l, const Tensors& v) { return l.Less(v.back(), count); },
        [&](Lang l, const Tensors& v) {
          Tensors next = body(l, v);
          next.push_back(l.Add(v.back(), l.Int(1)));
          return next;
        },
        options);
    outputs.pop_back();
    return outputs;
  }

  Tensors If(UG_Tensor* condition, size_t num_outputs, const Tensors& inputs, Block yes,
             Block no) const {
    Tensors outputs(num_outputs);
    UG_If(c, condition, Function(num_outputs, std::move(yes)).get(),
          Function(num_outputs, std::move(no)).get(), inputs.data(), inputs.size(), outputs.data(),
          num_outputs, s);
    return outputs;
  }

  UG_Context* c;
  UG_Status* s;
};

// Runs a body, from variables to as many, on its own results.
struct Repetition {
  const char* name;
  Tensors (*run)(Lang, const Tensors& variables, const Lang::Block& body);
};

inline Tensors Repeat(Lang l, int trips, const Tensors& variables, const Lang::Block& body,
                      const UG_LoopOptions* options = nullptr) {
  const auto trip = [&](Lang b, const Tensors& v) { return body(b, {v.begin(), v.end() - 1}); };
  return l.For(l.Int(trips), variables, trip, options);
}

inline Tensors InBranch(Lang l, const Tensors& variables, const Lang::Block& body) {
  return l.If(l.Less(l.Int(0), l.Int(1)), variables.size(), variables, body, body);
}

inline std::vector<Repetition> WaysToRunTwice() {
  using In = const Tensors&;
  using Body = const Lang::Block&;
  return {
      {"a loop", [](Lang l, In in, Body body) { return Repeat(l, 2, in, body); }},
      {"a loop in a loop",
       [](Lang l, In in, Body body) {
         return Repeat(l, 1, in, [&](Lang b, In v) { return Repeat(b, 2, v, body); });
       }},
      {"two loops in a branch",
       [](Lang l, In in, Body body) {
         return InBranch(l, in,
                         [&](Lang b, In v) { return Repeat(b, 1, Repeat(b, 1, v, body), body); });
       }},
      {"a branch in a loop",
       [](Lang l, In in, Body body) {
         return Repeat(l, 2, in, [&](Lang b, In v) { return InBranch(b, v, body); });
       }},
      {"a checkpointed loop",
       [](Lang l, In in, Body body) {
         UG_LoopOptions* options = UG_NewLoopOptions(l.s);
         UG_SetCheckpointInterval(options, 1, l.s);
         Tensors outputs = Repeat(l, 2, in, body, options);
         UG_DeleteLoopOptions(options);
         return outputs;
       }},
  };
}

// The gradient of the sum of the block's outputs for each input, zeros where it is unconnected.
inline Lang::Block Derivative(Lang::Block block) {
  return [block = std::move(block)](Lang l, const Tensors& in) {
    const Owned<UG_Context> tape(UG_NewTape(l.c, UG_TAPE_ZERO_GRADIENTS, l.s));
    for (UG_Tensor* input : in) UG_Watch(tape.get(), input, l.s);
    const Tensors outputs = block({tape.get(), l.s}, in);
    Tensors gradients(in.size());
    UG_Gradient(tape.get(), outputs.data(), nullptr, outputs.size(), in.data(), in.size(),
                gradients.data(), l.s);
    return gradients;
  };
}

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_CORE_GRAPH_LOOP_LANGUAGE_H_
