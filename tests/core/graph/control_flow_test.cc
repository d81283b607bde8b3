#include <cmath>
#include <thread>

#include "tests/core/graph/loop_language.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

using In = const Tensors&;

class ControlFlow : public ModeTest {
 protected:
  ~ControlFlow() override { UG_DeleteLoopOptions(options); }

  Tensors Eval(int num_outputs, In inputs, Lang::Block block) {
    return Run(num_outputs, inputs, Lang::AsModel(std::move(block)));
  }

  // The block's one output at scalar x, and its derivatives in turn.
  void ExpectDerivatives(double x, const Values& expected, Lang::Block block) {
    for (const double value : expected) {
      EXPECT_TRUE(Holds(Eval(1, {F64({}, {x})}, block)[0], {}, {value}, 1e-10));
      block = Derivative(block);
    }
  }

  UG_LoopOptions* const options = UG_NewLoopOptions(status);
};
UG_TEST_IN_EVERY_MODE(ControlFlow);

// x to the power `count`, with x captured.
UG_Tensor* Power(Lang l, UG_Tensor* x, UG_Tensor* count, const UG_LoopOptions* options = nullptr) {
  return l.For(
      count, {l.Real(1)}, [&](Lang b, In v) { return Tensors{b.Mul(v[0], x)}; }, options)[0];
}

TEST_P(ControlFlow, ACapturedTensorToAnyOrder) {
  ExpectDerivatives(2, {16, 32, 48, 48},
                    [](Lang l, In in) { return Tensors{Power(l, in[0], l.Int(4))}; });
}

TEST_P(ControlFlow, ATripCountThatDependsOnTheData) {
  const Lang::Block square_up = [](Lang l, In in) {
    return l.While(
        in, [](Lang b, In v) { return b.Less(v[0], b.Real(100)); },
        [](Lang b, In v) { return Tensors{b.Mul(v[0], v[0])}; });
  };
  ExpectDerivatives(2, {256, 1024, 3584}, square_up);
  ExpectDerivatives(200, {200, 1, 0}, square_up);
}

TEST_P(ControlFlow, NestedLoopsWhoseInnerCountChanges) {
  // 1 + x + x^2 + x^3
  ExpectDerivatives(2, {15, 17, 14, 6}, [](Lang l, In in) {
    return l.For(l.Int(4), {l.Real(0)},
                 [&](Lang b, In v) { return Tensors{b.Add(v[0], Power(b, in[0], v[1]))}; });
  });
}

TEST_P(ControlFlow, BranchesInALoopAndALoopInABranch) {
  // At 2: a = 2, 4, then 4 + x^3, then that plus x^3.
  ExpectDerivatives(2, {20, 28, 26}, [](Lang l, In in) {
    return l.For(l.Int(3), in, [&](Lang b, In v) {
      return b.If(
          b.Less(v[0], b.Real(3)), 1, {v[0]},
          [](Lang y, In a) { return Tensors{y.Mul(a[0], a[0])}; },
          [&](Lang n, In a) { return Tensors{n.Add(a[0], Power(n, in[0], n.Int(3)))}; });
    });
  });
}

TEST_P(ControlFlow, SwappedVariablesBecomeActiveTripByTrip) {
  // (a, b, c) = (b * b, c, a), from (1, 1, x): a is x^2 after two trips.
  ExpectDerivatives(3, {9, 6, 2}, [](Lang l, In in) {
    return Tensors{l.For(l.Int(2), {l.Real(1), l.Real(1), in[0]}, [](Lang b, In v) {
      return Tensors{b.Mul(v[1], v[1]), v[2], v[0]};
    })[0]};
  });
}

TEST_P(ControlFlow, AVariableWhoseShapeChanges) {
  // The vector doubles to [x, x^2, x^2, x^3].
  ExpectDerivatives(2, {18, 21, 16}, [](Lang l, In in) {
    return Tensors{l.Sum(l.For(l.Int(2), {l.Op("Pack", in)}, [&](Lang b, In v) {
      return Tensors{b.Op("ConcatV2", {v[0], b.Mul(v[0], in[0]), b.Int(0)})};
    })[0])};
  });
}

TEST_P(ControlFlow, AnUnusedVariableCannotPoisonTheGradient) {
  for (const Repetition& twice : WaysToRunTwice()) {
    SCOPED_TRACE(twice.name);
    ExpectDerivatives(2, {4, 4}, [&](Lang l, In in) {
      UG_Tensor* infinite = l.Op("Fill", {l.Op("Pack", {l.Int(1), l.Int(1)}), l.Real(INFINITY)});
      return Tensors{twice.run(l, {l.Real(1), infinite}, [&](Lang b, In v) {
        return Tensors{b.Mul(v[0], in[0]), b.Op("MatMul", {b.Mul(v[1], in[0]), infinite})};
      })[0]};
    });
  }
}

// A small tensor holds its elements, and a large one a buffer that an op may take over.
TEST_P(ControlFlow, TapesAroundACallFollowOperandsOfAnySize) {
  const auto square = [](Lang b, In v) { return Tensors{b.Mul(v[0], v[1])}; };
  const auto twice = [&](Lang b, In v) { return Tensors{square(b, v)[0], v[1]}; };
  const Lang::Block carriers[] = {
      [&](Lang l, In v) { return l.If(l.Less(l.Int(0), l.Int(1)), 1, v, square, square); },
      [&](Lang l, In v) { return Repeat(l, 1, v, twice); },
      [&](Lang l, In v) {
        return Repeat(l, 1, v, [&](Lang b, In w) { return InBranch(b, w, twice); });
      },
      [&](Lang l, In v) { return harness::Call(l.c, l.Function(1, square).get(), v, l.s); }};
  for (const Lang::Block& carrier : carriers) {
    UG_Function* product =
        Function(1, Lang::AsModel([&](Lang l, In in) {
                   return Tensors{l.Sum(carrier(l, {l.Add(in[0], in[0]), l.Add(in[1], in[1])})[0])};
                 }));
    for (const int64_t size : {2, 1000}) {
      const Tensors in = {Make(harness::Filled(UG_FLOAT64, {size}, 3)),
                          Make(harness::Filled(UG_FLOAT64, {size}, 5))};
      UG_Context* outer = Own(UG_NewTape(ctx, 0, status));
      UG_Context* inner = Own(UG_NewTape(outer, 0, status));
      UG_Watch(inner, in[0], status);
      UG_Watch(outer, in[1], status);
      UG_Tensor *slope = nullptr, *mixed = nullptr;
      UG_Gradient(inner, Call(product, in, inner).data(), nullptr, 1, in.data(), 1, &slope, status);
      UG_Gradient(outer, &slope, nullptr, 1, &in[1], 1, &mixed, status);
      EXPECT_TRUE(Holds(slope, {size}, Values(size, 20)));
      EXPECT_TRUE(Holds(mixed, {size}, Values(size, 4)));
    }
  }
}

TEST_P(ControlFlow, ATapeAroundACallWhoseLoopWouldChangeAShapeButMakesNoTrip) {
  UG_Function* loop = Function(
      1, Lang::AsModel([](Lang l, In in) {
        return l.For(in[2], {in[0]}, [&](Lang b, In) { return Tensors{b.Mul(in[1], in[1])}; });
      }));
  const Tensors in = {F64({3}, {1, 2, 3}), F64({2}, {4, 5}), I32({}, {0})};
  UG_Context* tape = Own(UG_NewTape(ctx, UG_TAPE_ZERO_GRADIENTS, status));
  UG_Watch(tape, in[0], status);
  UG_Watch(tape, in[1], status);
  Tensors slopes(2);
  UG_Gradient(tape, Call(loop, in, tape).data(), nullptr, 1, in.data(), 2, slopes.data(), status);
  EXPECT_TRUE(Holds(slopes[0], {3}, {1, 1, 1}));
  EXPECT_TRUE(Holds(slopes[1], {2}, {0, 0}));
}

TEST_P(ControlFlow, MaxTripsEndsTheLoop) {
  UG_SetMaxTrips(options, 3, status);
  ExpectDerivatives(2, {8, 12, 12},
                    [&](Lang l, In in) { return Tensors{Power(l, in[0], l.Int(100), options)}; });
}

TEST_P(ControlFlow, TheConditionDoesNotRunAfterTheLastTripAllowed) {
  UG_SetMaxTrips(options, 3, status);
  const Tensors out = Eval(1, {F64({3}, {1, 2, 3})}, [&](Lang l, In in) {
    return l.While(
        {l.Int(0)},
        [&](Lang b, In v) {
          return b.Less(b.Op("GatherV2", {in[0], v[0], b.Int(0)}), b.Real(9));
        },
        [](Lang b, In v) { return Tensors{b.Add(v[0], b.Int(1))}; }, options);
  });
  EXPECT_TRUE(Holds(out[0], {}, {3}));
}

TEST_P(ControlFlow, ACustomGradientNeedNotBeLinearInAnAbsentGradient) {
  const Lang outer{ctx, status};
  const Lang::Block twice = [](Lang b, In v) { return Tensors{b.Add(v[0], v[0]), v[0]}; };
  // Gets the input, both outputs and both of their gradients.
  const Lang::Block rule = [](Lang b, In v) { return Tensors{b.Mul(v[3], b.Op("Exp", {v[4]}))}; };
  UG_Function* custom = Own(
      UG_WithCustomGradient(outer.Function(2, twice).get(), outer.Function(1, rule).get(), status));
  ExpectDerivatives(3, {12, 1}, [&](Lang l, In in) {
    return Tensors{l.For(l.Int(2), {in[0], in[0]}, [&](Lang b, In v) {
      Tensors next(2);
      UG_Call(b.c, custom, v.data(), 1, next.data(), 2, b.s);
      return next;
    })[0]};
  });
}

TEST_P(ControlFlow, ACustomGradientNeedNotReadItsUpstream) {
  const Lang outer{ctx, status};
  // (a, w) -> a, with a penalty of w^2 that only the gradient knows of.
  const Lang::Block first = [](Lang /*b*/, In v) { return Tensors{v[0]}; };
  const Lang::Block rule = [](Lang b, In v) { return Tensors{v[3], b.Add(v[1], v[1])}; };
  UG_Function* penalised = Own(
      UG_WithCustomGradient(outer.Function(1, first).get(), outer.Function(2, rule).get(), status));
  for (const Repetition& twice : WaysToRunTwice()) {
    SCOPED_TRACE(twice.name);
    // The second variable is unused, so its rule does not run.
    const Lang::Block block = [&](Lang l, In in) {
      return Tensors{twice.run(l, {l.Real(1), l.Real(2)}, [&](Lang b, In v) {
        return Tensors{harness::Call(b.c, penalised, {v[0], in[0]}, b.s)[0],
                       harness::Call(b.c, penalised, {v[1], in[0]}, b.s)[0]};
      })[0]};
    };
    EXPECT_TRUE(Holds(Eval(1, {F64({}, {3})}, Derivative(block))[0], {}, {12}));
    EXPECT_TRUE(Holds(Eval(1, {F64({}, {3})}, Derivative(Derivative(block)))[0], {}, {4}));
  }
}

TEST_P(ControlFlow, CheckpointingChangesNoResult) {
  for (const int interval : {1, 2, 5, 9}) {
    UG_SetCheckpointInterval(options, interval, status);
    UG_SetMaxTrips(options, interval == 2 ? 5 : -1, status);
    ExpectDerivatives(2, {32, 80, 160}, [&](Lang l, In in) {
      return Tensors{Power(l, in[0], l.Int(interval == 2 ? 50 : 5), options)};
    });
  }
}

TEST_P(ControlFlow, ScanStacksItsOutputs) {
  const Lang::Block products = [](Lang l, In in) {
    Tensors out(2);
    UG_Scan(l.c, l.Function(2, [](Lang b, In v) { return Tensors(2, b.Mul(v[0], v[1])); }).get(),
            &in[0], 1, &in[1], 1, out.data(), 2, nullptr, l.s);
    return out;
  };
  const Tensors inputs = {F64({}, {2}), F64({3}, {3, 4, 5})};
  EXPECT_TRUE(Holds(Eval(2, inputs, products)[1], {3}, {6, 24, 120}));
  const Tensors gradients = Eval(2, inputs, Derivative(products));
  EXPECT_TRUE(Holds(gradients[0], {}, {135}));
  EXPECT_TRUE(Holds(gradients[1], {3}, {90, 66, 48}));
  EXPECT_TRUE(Holds(Eval(2, inputs, Derivative(Derivative(products)))[0], {}, {102}));
  const Tensors none = Eval(2, {inputs[0], F64({0}, {})}, products);
  EXPECT_TRUE(Holds(none[0], {}, {2}));
  EXPECT_TRUE(Holds(none[1], {0}, {}));
}

TEST_P(ControlFlow, AScanOverALengthThatOnlyTheRunKnows) {
  // The products of the rows of `first`, or else of the parameter, with the parameter's.
  const auto products = [&](UG_Tensor* first) {
    const Lang l{Own(UG_NewTracingContext("products", nullptr, status)), status};
    const Lang scoped{Own(UG_NewScope(l.c, status)), status};
    UG_Tensor* x = UG_AddParameter(scoped.c, nullptr, UG_FLOAT64, Sizes{-1, -1}.data(), 2, status);
    const Tensors sequences = {first != nullptr ? first : x, x};
    UG_Tensor* out = nullptr;
    UG_Scan(scoped.c, l.Function(1, [](Lang b, In v) { return Tensors{b.Mul(v[0], v[1])}; }).get(),
            nullptr, 0, sequences.data(), 2, &out, 1, options, status);
    return Own(UG_FinalizeFunction(l.c, &out, 1, status));
  };
  EXPECT_TRUE(Holds(Call(products(nullptr), {F64({0, 3}, {})})[0], {0, 3}, {}));
  for (const int max_trips : {-1, 2}) {
    UG_SetMaxTrips(options, max_trips, status);
    UG_Function* function = products(F64({2, 1}, {2, 3}));
    EXPECT_TRUE(Holds(Call(function, {F64({2, 1}, {4, 5})})[0], {2, 1}, {8, 15}));
    Call(function, {F64({3, 1}, {4, 5, 6})});
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "outside [0, 2)"));
  }
}

TEST_P(ControlFlow, IndexingACapturedTensorAccumulatesItsGradient) {
  for (const int64_t width : {1, 40}) {
    const Tensors gradients =
        Eval(1, {Make(harness::Filled(UG_FLOAT64, {20, width}, 3))}, Derivative([](Lang l, In in) {
               return l.For(l.Int(30), {l.Real(0)}, [&](Lang b, In v) {
                 UG_Tensor* row =
                     b.Op("GatherV2", {in[0], b.Op("FloorMod", {v[1], b.Int(20)}), b.Int(0)});
                 return Tensors{b.Add(v[0], b.Sum(b.Mul(row, row)))};
               });
             }));
    Values expected(20 * width, 6);
    std::fill_n(expected.begin(), 10 * width, 12);
    EXPECT_TRUE(Holds(gradients[0], {20, width}, expected));
  }
}

TEST_P(ControlFlow, ListsHaveGradients) {
  const harness::Attributes real = {{"element_dtype", UG_FLOAT64}};
  ExpectDerivatives(2, {14, 17, 14}, [&](Lang l, In in) {
    UG_Tensor* list = l.Op("TensorListReserve", {l.Int(-1), l.Int(4)}, real);
    list = l.Op("TensorListSetItem", {list, l.Int(0), in[0]});
    list = l.For(l.Int(2), {list}, [&](Lang b, In v) {
      UG_Tensor* last = b.Op("TensorListGetItem", {v[0], v[1], b.Int(-1)}, real);
      return Tensors{b.Op("TensorListSetItem", {v[0], b.Add(v[1], b.Int(1)), b.Mul(last, in[0])})};
    })[0];
    return Tensors{l.Sum(l.Op("TensorListStack", {list, l.Int(-1)}, real))};
  });
  ExpectDerivatives(3, {27, 27, 18}, [&](Lang l, In in) {
    UG_Tensor* list = l.Op("TensorListFromTensor",
                           {l.Op("Pack", {in[0], l.Mul(in[0], in[0]), in[0]}), l.Int(-1)});
    list = l.Op("TensorListPushBack", {l.Op("TensorListResize", {list, l.Int(2)}), in[0]});
    Tensors popped(2);
    UG_TensorListPopBack(l.c, list, l.Int(-1), UG_FLOAT64, popped.data(), l.s);
    return Tensors{
        l.Mul(popped[1], l.Op("TensorListGetItem", {popped[0], l.Int(1), l.Int(-1)}, real))};
  });
}

TEST_P(ControlFlow, OlderVersionsOfAListStayAsTheyWere) {
  const Lang l{ctx, status};
  const harness::Attributes integer = {{"element_dtype", UG_INT32}};
  Tensors versions = {l.Op("EmptyTensorList", {l.Int(-1), l.Int(-1)}, integer)};
  for (int i = 0; i < 300; ++i)
    versions.push_back(l.Op("TensorListPushBack", {versions.back(), l.Int(i)}));
  UG_Tensor* changed = l.Op("TensorListSetItem", {versions[300], l.Int(16), l.Int(-1)});
  EXPECT_TRUE(Holds(l.Op("TensorListGetItem", {changed, l.Int(16), l.Int(-1)}, integer), {}, {-1}));
  for (const int size : {17, 256, 300}) {
    EXPECT_TRUE(Holds(l.Op("TensorListLength", {versions[size]}), {}, {1.0 * size}));
    EXPECT_TRUE(Holds(l.Op("TensorListGetItem", {versions[size], l.Int(16), l.Int(-1)}, integer),
                      {}, {16}));
  }
  l.Op("TensorListGetItem", {versions[16], l.Int(16), l.Int(-1)}, integer);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "index 16 is outside a list of 16"));
}

TEST_P(ControlFlow, MistakesAreExplained) {
  const Lang::Test always = [](Lang b, In v) { return b.Op("Equal", {v[0], v[0]}); };
  const Lang::Block same = [](Lang, In v) { return v; };
  const std::pair<Lang::Block, const char*> cases[] = {
      {[&](Lang l, In in) {
         return l.While(in, always, [](Lang b, In) { return Tensors{b.Int(1)}; });
       },
       "returns int32 for loop variable 0, which is float64"},
      {[&](Lang l, In in) { return l.While(in, always, [](Lang, In) { return Tensors(1); }); },
       "returns NULL"},
      {[&](Lang l, In in) {
         return l.While(
             in, [](Lang, In v) { return v[0]; }, same);
       },
       "float64[], not a boolean scalar"},
      {[&](Lang l, In in) { return l.While({l.Op("Pack", in)}, always, same); },
       "bool[1], not a boolean scalar"},
      {[&](Lang l, In in) { return l.If(in[0], 1, in, same, same); }, "not a boolean scalar"},
      {[&](Lang l, In in) {
         Tensors out(1);
         UG_While(l.c, l.Function(1, same).get(), l.Function(2, same).get(), in.data(), 1,
                  out.data(), nullptr, l.s);
         return out;
       },
       "returns 2 values, but 1 are expected"},
      {[&](Lang l, In in) {
         UG_Tensor* list = UG_EmptyTensorList(l.c, l.Int(-1), l.Int(-1), UG_FLOAT32, l.s);
         return l.For(l.Int(2), {list}, [&](Lang b, In v) {
           return Tensors{UG_TensorListPushBack(b.c, v[0], in[0], b.s)};
         });
       },
       "the item is float64[], but the list is of float32"},
  };
  for (const auto& [block, message] : cases) {
    Eval(1, {F64({}, {1})}, block);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, message));
  }
}

TEST_P(ControlFlow, AnEndlessLoopEndsAtItsDeadlineOrWhenCancelled) {
  UG_Function* endless =
      Function(1, Lang::AsModel([](Lang l, In in) {
                 return l.While(
                     in, [](Lang b, In v) { return b.Less(b.Sum(v[0]), b.Real(1e9)); },
                     [](Lang b, In v) { return Tensors{b.Op("Sin", v)}; });
               }));
  for (const int64_t size : {1, 100}) {
    UG_Tensor* x = Make(harness::Filled(UG_FLOAT64, {size}, 1));
    Call(endless, {x}, Own(UG_WithDeadline(ctx, 0.02, status)));
    EXPECT_TRUE(Failed(UG_DEADLINE_EXCEEDED, "deadline"));

    UG_Cancellation* cancellation = UG_NewCancellation(status);
    std::thread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      UG_Cancel(cancellation);
    });
    Call(endless, {x}, Own(UG_WithCancellation(ctx, cancellation, status)));
    canceller.join();
    UG_DeleteCancellation(cancellation);
    EXPECT_TRUE(Failed(UG_CANCELLED, "cancelled"));

    int polls = 0;
    const UG_Poll stop_at_third = [](void* user, UG_Status* verdict) {
      if (++*static_cast<int*>(user) >= 3) UG_SetStatus(verdict, UG_ABORTED, "polled enough");
    };
    Call(endless, {x}, Own(UG_WithPolling(ctx, 0.005, stop_at_third, &polls, nullptr, status)));
    EXPECT_TRUE(Failed(UG_ABORTED, "polled enough"));
  }
  EXPECT_TRUE(Holds(Call(endless, {F64({}, {2e9})})[0], {}, {2e9}));
}

TEST_P(ControlFlow, APollMayRunOpsInTheContextThatPollsIt) {
  struct State {
    UG_Context* polled;
    int polls;
  } state{};
  const UG_Poll compute = [](void* user, UG_Status* verdict) {
    State& shared = *static_cast<State*>(user);
    ++shared.polls;
    UG_Neg(shared.polled, UG_NewScalar(shared.polled, UG_FLOAT32, 1, verdict), verdict);
  };
  state.polled = Own(UG_WithPolling(ctx, 0, compute, &state, nullptr, status));
  EXPECT_TRUE(Holds(UG_Neg(state.polled, F64({}, {1}), status), {}, {-1}));
  EXPECT_EQ(state.polls, 1);
}

TEST_P(ControlFlow, ACancelledModelStopsAtItsNextOpAndRunsLater) {
  UG_Cancellation* cancellation = UG_NewCancellation(status);
  int emitted = 0;
  UG_Function* chain = Function(1, [&](UG_Context* c, Tensors x, UG_Status* s) {
    for (emitted = 0; emitted < 10; ++emitted) {
      if (emitted == 4) UG_Cancel(cancellation);
      if ((x[0] = UG_Neg(c, x[0], s)) == nullptr) break;
    }
    return x;
  });
  Call(chain, {F64({}, {1})}, Own(UG_WithCancellation(ctx, cancellation, status)));
  EXPECT_TRUE(Failed(UG_CANCELLED, "cancelled"));
  EXPECT_EQ(emitted, 4);
  EXPECT_TRUE(Holds(Call(chain, {F64({}, {1})})[0], {}, {1}));
  UG_DeleteCancellation(cancellation);
}

// Were each level to double the work of compiling, this would never end.
TEST_P(ControlFlow, LoopsThatGrowTheirVariablesNestDeeply) {
  constexpr int kDepth = 30;
  UG_Function* once =
      Function(1, Lang::AsModel([](Lang l, In v) { return Tensors{l.Less(v[0], l.Int(1))}; }));
  UG_Function* body = nullptr;
  for (int depth = 0; depth < kDepth; ++depth) {
    body = Function(
        2, Lang::AsModel([once, inner = body](Lang l, In v) {
          const Tensors start = {l.Int(0), UG_Reshape(l.c, l.Real(1), Sizes{1}.data(), 1, l.s)};
          Tensors last = start;
          if (inner != nullptr)
            UG_While(l.c, once, inner, start.data(), 2, last.data(), nullptr, l.s);
          return Tensors{l.Add(v[0], l.Int(1)), l.Op("ConcatV2", {v[1], last[1], l.Int(0)})};
        }));
  }
  EXPECT_TRUE(
      Holds(Call(body, {I32({}, {0}), F64({1}, {1})})[1], {kDepth + 1}, Values(kDepth + 1, 1)));
}

}  // namespace
}  // namespace ug::test
