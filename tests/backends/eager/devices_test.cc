// Placement on several devices, and the metadata of a run.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "nlohmann/json.hpp"
#include "tests/support/graph_fixture.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using Threads = std::set<std::thread::id>;

UG_Tensor* Like(UG_Context* c, const UG_Tensor* x, double value, UG_Status* s) {
  return UG_NewScalar(c, UG_TensorType(x), value, s);
}

Model Below(double limit) {
  return [=](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_Less(c, v[0], Like(c, v[0], limit, s), s)};
  };
}

Tensors Increment(UG_Context* c, const Tensors& v, UG_Status* s) {
  return {UG_AddN(c, Tensors{v[0], Like(c, v[0], 1, s)}.data(), 2, s)};
}

Model Placed(int device, const Model& model) {
  return [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    return OnDevice(c, device, model, in, s);
  };
}

Model Loop(const Model& condition, const Model& body) {
  return [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    return While(c, condition, body, in, s);
  };
}

Model Probed(const Visit& visit) {
  return [&visit](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{Probe(c, in[0], visit, s)};
  };
}

Model Then(const Model& first, const Model& second) {
  return
      [=](UG_Context* c, const Tensors& in, UG_Status* s) { return second(c, first(c, in, s), s); };
}

// The gradient of the sum of the model's outputs, computed on `device`.
Model TapeGradient(const Model& model, int device) {
  return [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Owned<UG_Context> tape(UG_NewTape(c, UG_TAPE_ZERO_GRADIENTS, s));
    for (UG_Tensor* x : in) UG_Watch(tape.get(), x, s);
    const Model sweep = [&](UG_Context* over, const Tensors& ys, UG_Status*) {
      Tensors gradients(in.size());
      UG_Gradient(over, ys.data(), nullptr, ys.size(), in.data(), in.size(), gradients.data(), s);
      return gradients;
    };
    return OnDevice(tape.get(), device, sweep, model(tape.get(), in, s), s);
  };
}

// Notes the threads that a probe runs on.
struct ThreadLog {
  std::mutex mutex;
  Threads seen;
  const Visit visit = [this](UG_Context*, UG_Status*) {
    const std::lock_guard lock(mutex);
    seen.insert(std::this_thread::get_id());
  };
};

// With graphs compiled, and op by op.
class Devices : public GraphTest, public testing::WithParamInterface<bool> {
 protected:
  ~Devices() override { UG_DeleteRunMetadata(metadata); }

  Tensors Traced(const Model& model, const Tensors& inputs, UG_Context* context = nullptr) {
    return Call(Function(inputs.size(), model), inputs, context != nullptr ? context : devices);
  }
  Tensors Symbolic(const Model& model, const Tensors& inputs, int device, UG_Context* context) {
    Feeds feeds;
    Tensors xs;
    for (UG_Tensor* input : inputs) {
      xs.push_back(Placeholder(nullptr, {}, UG_TensorType(input)));
      feeds.emplace_back(NameOf(xs.back()), input);
    }
    const Model sweep = [&](UG_Context* over, const Tensors& ys, UG_Status*) {
      Tensors gradients = Gradients(ys, xs, over);
      for (int i = 0; i < xs.size(); ++i) {
        if (gradients[i] == nullptr) gradients[i] = Like(over, xs[i], 0, status);
      }
      return gradients;
    };
    return Fetch(feeds, OnDevice(graph, device, sweep, model(graph, xs, status), status), context);
  }
  void ExpectGradient(const Model& model, UG_DataType dtype, const Values& at,
                      const Values& expected, int device = -1) {
    Tensors inputs;
    for (const double value : at) inputs.push_back(UG_NewScalar(ctx, dtype, value, status));
    const std::map<std::string, Tensors> ways = {
        {"eager tape", TapeGradient(model, device)(devices, inputs, status)},
        {"traced tape", Traced(TapeGradient(model, device), inputs)},
        {"session", Symbolic(model, inputs, device, devices)}};
    for (const auto& way : ways) {
      for (int i = 0; i < at.size(); ++i) {
        EXPECT_TRUE(Holds(way.second[i], {}, {expected[i]})) << way.first << ", input " << i;
      }
    }
  }
  Threads ThreadOf(int device) {
    ThreadLog log;
    OnDevice(devices, device, Probed(log.visit), {zero}, status);
    return log.seen;
  }
  UG_Context* Recorded() { return Own(UG_WithRunMetadata(devices, metadata, status)); }

  UG_Context* const devices = NewDevices(3, GetParam());
  UG_RunMetadata* const metadata = UG_NewRunMetadata(status);
  UG_Tensor* const zero = F64({}, {0});
};
INSTANTIATE_TEST_SUITE_P(, Devices, testing::Bool(),
                         [](const auto& info) { return info.param ? "compiled" : "op_by_op"; });

TEST_P(Devices, ACountingLoopHasGradientOne) {
  ExpectGradient(Loop(Below(10), Increment), UG_INT32, {1}, {1});
  ExpectGradient(Loop(Below(10), Increment), UG_INT32, {11}, {1});
}

TEST_P(Devices, LoopVariablesFeedEachOthersGradients) {
  const Model loop = Loop(Below(10), [](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_AddV2(c, v[0], v[1], s), Increment(c, {v[1]}, s)[0], v[2]};
  });
  ExpectGradient(loop, UG_INT32, {0, 1, 2}, {1, 5, 1});
  ExpectGradient(loop, UG_INT32, {1, 1, 0}, {1, 5, 1});
  ExpectGradient(loop, UG_INT32, {0, 0, 0}, {1, 6, 1});
}

TEST_P(Devices, GradientsPassOpsBeforeAndAfterALoop) {
  const Model positive = [](UG_Context* c, const Tensors& v, UG_Status* s) {
    UG_Tensor* none = Like(c, v[0], 0, s);
    return Tensors{UG_LogicalAnd(c, UG_Greater(c, v[0], none, s), UG_Greater(c, v[1], none, s), s)};
  };
  const Model decrement = [](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_Sub(c, v[0], Like(c, v[0], 1, s), s), v[1]};
  };
  const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Tensors doubled = {UG_AddV2(c, in[0], in[0], s), UG_AddV2(c, in[1], in[1], s)};
    const Tensors out = While(c, positive, decrement, doubled, s);
    return Tensors{UG_Neg(c, out[0], s), out[1]};
  };
  ExpectGradient(model, UG_FLOAT64, {1, 1}, {-2, 2});
  ExpectGradient(model, UG_FLOAT64, {0, 0}, {-2, 2});
}

TEST_P(Devices, ALoopRunsOnOneDeviceAndItsBodyAndGradientOnAnother) {
  ThreadLog condition;
  ThreadLog body;
  const Model add = [&](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_AddV2(c, Probe(c, v[0], body.visit, s), v[1], s), v[1]};
  };
  const Model loop = Placed(0, Loop(Then(Probed(condition.visit), Below(10)), Placed(1, add)));
  ExpectGradient(loop, UG_INT32, {0, 1}, {1, 11}, 1);
  EXPECT_EQ(condition.seen, ThreadOf(0));
  EXPECT_EQ(body.seen, ThreadOf(1));

  EXPECT_TRUE(Holds(Symbolic(loop, {I32({}, {0}), I32({}, {1})}, 1, Recorded())[1], {}, {11}));
  ASSERT_EQ(UG_MetadataNumPartitions(metadata), 2);
  for (int p = 0; p < 2; ++p) {
    EXPECT_EQ(UG_MetadataPartitionDevice(metadata, p), "/cpu:" + std::to_string(p));
    EXPECT_GT(UG_MetadataPartitionNumNodes(metadata, p), 2);
    const std::string text = Contents(UG_DescribePartition(metadata, p, status));
    for (const char* op : {"While", "_Send", "_Recv"}) {
      EXPECT_NE(text.find(op), std::string::npos) << text;
    }
  }
  for (int n = 0; n < UG_MetadataNumNodes(metadata); ++n) {
    if (std::string(UG_MetadataNodeName(metadata, n)).find("While_grad/While") == std::string::npos)
      continue;
    EXPECT_STREQ(UG_MetadataNodeDevice(metadata, n), "/cpu:1");
    return;
  }
  ADD_FAILURE() << "the backward loop did not run";
}

TEST_P(Devices, EachHasAThreadOfItsOwn) {
  EXPECT_EQ(ThreadOf(0), Threads{std::this_thread::get_id()});
  EXPECT_EQ(ThreadOf(1), ThreadOf(1));
  EXPECT_NE(ThreadOf(1), ThreadOf(0));
  EXPECT_NE(ThreadOf(1), ThreadOf(2));
}

TEST_P(Devices, UnplacedNodesInheritFromTheirLoopAndTheirCall) {
  ThreadLog in_loop;
  ThreadLog in_call;
  ThreadLog on_zero;
  const Model loop = Placed(2, Loop(Below(3), Then(Probed(in_loop.visit), Increment)));
  const Model model = Then(Then(loop, Probed(in_call.visit)), Placed(0, Probed(on_zero.visit)));
  EXPECT_TRUE(
      Holds(Traced(model, {zero}, Own(UG_WithDevice(devices, "/cpu:1", status)))[0], {}, {3}));
  EXPECT_EQ(in_loop.seen, ThreadOf(2));
  EXPECT_EQ(in_call.seen, ThreadOf(1));
  EXPECT_EQ(on_zero.seen, ThreadOf(0));
}

TEST_P(Devices, IndependentPartitionsOverlap) {
  std::atomic<int> arrived = 0;
  const Visit meet = [&](UG_Context*, UG_Status* s) {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    for (++arrived; arrived < 3; std::this_thread::yield()) {
      if (std::chrono::steady_clock::now() > give_up) return UG_SetStatus(s, UG_ABORTED, "alone");
    }
  };
  // In this order device 0 would do its own part, and wait for device 1, before it fed device 2.
  const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* sum = in[0];
    for (int d = 0; d < 3; ++d) {
      UG_Tensor* share = UG_Mul(c, in[0], Like(c, in[0], d + 1, s), s);
      sum = UG_AddV2(c, sum, OnDevice(c, d, Probed(meet), {share}, s)[0], s);
    }
    return Tensors{sum};
  };
  EXPECT_TRUE(Holds(Traced(model, {F64({}, {2})})[0], {}, {14}));
}

TEST_P(Devices, StatefulOpsOfOneDeviceKeepTheirOrder) {
  std::string order;
  const Visit first = [&](UG_Context*, UG_Status*) { order += "first "; };
  const Visit second = [&](UG_Context*, UG_Status*) { order += "second"; };
  const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    Then(Placed(1, Increment), Probed(first))(c, in, s);
    return Then(Probed(second), Placed(2, Increment))(c, in, s);
  };
  EXPECT_TRUE(Holds(Traced(model, {zero})[0], {}, {1}));
  EXPECT_EQ(order, "first second");
}

TEST_P(Devices, ValuesOfUnknownAndChangingShapeCross) {
  UG_Tensor* x = Placeholder("x", {-1});
  const Model short_yet = [](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Below(8)(c, Execute(c, "Size", {}, v, s), s);
  };
  const Model repeat = [](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Execute(c, "ConcatV2", {}, {v[0], v[0], UG_NewScalar(c, UG_INT32, 0, s)}, s);
  };
  const Model body = Then(Placed(1, repeat), Placed(2, harness::OpModel("Neg", {})));
  UG_Tensor* y = While(graph, short_yet, body, {x}, status)[0];
  const Tensors out = Fetch({{"x", F64({2}, {1, 2})}}, {y, Gradients({y}, {x})[0]}, devices);
  EXPECT_TRUE(Holds(out[0], {8}, {1, 2, 1, 2, 1, 2, 1, 2}));
  EXPECT_TRUE(Holds(out[1], {2}, {4, 4}));
}

TEST_P(Devices, AnUnknownOneIsAnErrorBeforeAnythingRuns) {
  UG_WithDevice(devices, "/cpu:3", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "unknown device '/cpu:3'"));
  ThreadLog log;
  Traced(Then(Probed(log.visit), Loop(Below(0), Placed(3, Increment))), {zero});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "there is no device /cpu:3; the context has 3"));
  EXPECT_TRUE(log.seen.empty());
}

TEST_P(Devices, AFailureCancellationOrDeadlineEndsTheRunOnAll) {
  UG_Cancellation* cancellation = UG_NewCancellation(status);
  const Visit fail = [](UG_Context*, UG_Status* s) { UG_SetStatus(s, UG_DATA_LOSS, "broken"); };
  const Visit cancel = [&](UG_Context*, UG_Status*) { UG_Cancel(cancellation); };
  const Visit pass = [](UG_Context*, UG_Status*) {};
  // Device 1 is in an endless loop of its own, and device 0 waits for it.
  const auto endless = [&](const Visit& visit, UG_Context* context) {
    const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{UG_AddV2(c, OnDevice(c, 1, Loop(Below(1e300), Increment), in, s)[0],
                              OnDevice(c, 2, Probed(visit), in, s)[0], s)};
    };
    EXPECT_EQ(Traced(model, {zero}, context)[0], nullptr);
  };
  endless(fail, devices);
  EXPECT_TRUE(Failed(UG_DATA_LOSS, "broken"));
  endless(cancel, Own(UG_WithCancellation(devices, cancellation, status)));
  EXPECT_TRUE(Failed(UG_CANCELLED, "cancelled"));
  endless(pass, Own(UG_WithDeadline(devices, 0.05, status)));
  EXPECT_TRUE(Failed(UG_DEADLINE_EXCEEDED, "deadline"));
  UG_DeleteCancellation(cancellation);
  EXPECT_TRUE(Holds(Traced(Loop(Below(3), Placed(1, Increment)), {zero})[0], {}, {3}));
}

TEST_P(Devices, ConcurrentRunsAndCallbacksIntoBusyDevicesDoNotDeadlock) {
  UG_Function* inner = Function(1, Placed(2, Loop(Below(3), Placed(1, Increment))));
  const Visit call_back = [&](UG_Context* c, UG_Status* s) {
    const Tensors one = OnDevice(c, 2, Increment, {zero}, s);
    EXPECT_EQ(UG_ReadScalar(harness::Call(c, inner, one, s)[0], s), 3);
  };
  const Model body = Then(Placed(1, Probed(call_back)), Placed(2, Increment));
  UG_Function* outer = Function(1, Loop(Then(Probed(call_back), Below(5)), body));
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, scope = Own(UG_NewScope(devices, status))] {
      for (int run = 0; run < 3; ++run) {
        EXPECT_EQ(UG_ReadScalar(harness::Call(scope, outer, {zero}, nullptr)[0], nullptr), 5);
      }
    });
  }
}

TEST_P(Devices, AForkedChildStartsItsOwnThreads) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork";
#endif
  UG_Function* count = Function(1, Loop(Below(3), Placed(1, Increment)));
  EXPECT_TRUE(Holds(Call(count, {zero}, devices)[0], {}, {3}));
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(UG_ReadScalar(Call(count, {zero}, devices)[0], status)));
  int outcome = 0;
  ASSERT_EQ(waitpid(child, &outcome, 0), child);
  EXPECT_EQ(WEXITSTATUS(outcome), 3);
}

TEST_P(Devices, PlacementReachesIntoCheckpointedLoops) {
  UG_LoopOptions* options = UG_NewLoopOptions(status);
  UG_SetCheckpointInterval(options, 2, status);
  const Model doubling = Placed(1, [](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_AddV2(c, v[0], v[0], s)};
  });
  const Model loop = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return While(c, Below(20), doubling, in, s, options);
  };
  ExpectGradient(loop, UG_FLOAT64, {1}, {32});
  loop(Recorded(), {F64({}, {1})}, status);
  EXPECT_EQ(UG_MetadataNumPartitions(metadata), 2);
  UG_DeleteLoopOptions(options);
}

// A seeded program of two float64 scalars, with loops and branches down to `depth`, whose ops are
// spread over the devices or all unplaced.
Model RandomProgram(uint32_t seed, int depth, bool placed, UG_Tensor* outer = nullptr) {
  return [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    std::mt19937 random(seed);
    const auto somewhere = [&](const Model& model) {
      const int device = static_cast<int>(random() % 4) - 1;
      return Placed(placed ? device : -1, model);
    };
    Tensors pool = {in[0], in[1], outer != nullptr ? outer : Like(c, in[0], 0.5, s)};
    const auto pick = [&] { return pool[random() % pool.size()]; };
    const auto nested = [&] {
      const uint32_t nested_seed = random();
      return RandomProgram(nested_seed, depth - 1, placed, pick());
    };
    for (int step = 0; step < 3; ++step) {
      const Tensors operands = {pick(), pick()};
      Model model = Then(harness::OpModel(random() % 2 == 0 ? "Mul" : "Sub", {}),
                         somewhere(harness::OpModel("Sin", {})));
      const uint32_t kind = depth > 0 ? random() % 3 : 0;
      if (kind == 1) {
        const Model body = [inner = nested(), count = somewhere(Increment)](
                               UG_Context* b, const Tensors& v, UG_Status* t) {
          const Tensors next = inner(b, {v[1], v[2]}, t);
          return Tensors{count(b, v, t)[0], next[0], next[1]};
        };
        // Some loops make more trips than a channel holds.
        const Model condition = somewhere(Below(depth == 2 && seed % 4 == 0 ? 18 : random() % 3));
        model = [=](UG_Context* l, const Tensors& v, UG_Status* t) {
          const Tensors out = While(l, condition, body, {Like(l, v[0], 0, t), v[0], v[1]}, t);
          return Tensors{out[1], out[2]};
        };
      } else if (kind == 2) {
        model = [yes = nested(), no = nested()](UG_Context* b, const Tensors& v, UG_Status* t) {
          return If(b, UG_Less(b, v[0], v[1], t), yes, no, v, 2, t);
        };
      }
      for (UG_Tensor* result : somewhere(model)(c, operands, s)) pool.push_back(result);
    }
    return Tensors{pool.back(), pick()};
  };
}

TEST_P(Devices, PlacementChangesNoValueOrGradientOfRandomPrograms) {
  const Tensors inputs = {F64({}, {0.7}), F64({}, {-0.4})};
  for (uint32_t seed = 0; seed < 12; seed += kStride) {
    const Model plain = RandomProgram(seed, 2, false);
    const Model spread = RandomProgram(seed, 2, true);
    const Tensors values = plain(ctx, inputs, status);
    const Tensors gradients = TapeGradient(plain, -1)(ctx, inputs, status);
    const Tensors spread_values = Traced(spread, inputs);
    const Tensors spread_gradients = Traced(TapeGradient(spread, -1), inputs);
    const Tensors symbolic = Symbolic(spread, inputs, 1, devices);
    for (int i = 0; i < 2; ++i) {
      EXPECT_TRUE(Near(spread_values[i], values[i])) << seed;
      EXPECT_TRUE(Near(spread_gradients[i], gradients[i])) << seed;
      EXPECT_TRUE(Near(symbolic[i], gradients[i])) << seed;
    }
  }
}

TEST_P(Devices, APlanIsDescribedForEachDevice) {
  UG_Function* function = Function(1, Then(Increment, Placed(1, harness::OpModel("Sin", {}))));
  const std::string text = Contents(UG_DescribePlan(devices, function, &zero, 1, status));
  EXPECT_TRUE(text.starts_with("on /cpu:0:")) << text;
  EXPECT_NE(text.find("Sin", text.find("on /cpu:1:")), std::string::npos) << text;
}

TEST_P(Devices, MetadataCountsEveryExecutionAndBoundsItsTrace) {
  UG_Tensor* x = Placeholder("x");
  UG_Tensor* y = Loop(Below(1200), Placed(1, Increment))(graph, {x}, status)[0];
  UG_Context* recorded = Recorded();
  const Session session = NewSession();
  for (int run = 0; run < 2; ++run)
    RunSession(recorded, session, {{"x", zero}}, {NameOf(y)}, status);
  EXPECT_EQ(UG_MetadataNumPartitions(metadata), 2);

  std::map<std::string, int64_t> executions;
  for (int n = 0; n < UG_MetadataNumNodes(metadata); ++n) {
    const std::string where = std::string(" on ") + UG_MetadataNodeDevice(metadata, n);
    executions[UG_MetadataNodeOpType(metadata, n) + where] +=
        UG_MetadataNodeExecutions(metadata, n);
    EXPECT_GT(UG_MetadataNodeSeconds(metadata, n), 0);
  }
  EXPECT_EQ(executions["AddN on /cpu:1"], 2400);
  EXPECT_EQ(executions["Less on /cpu:0"], 2402);
  EXPECT_EQ(executions["While on /cpu:1"], 2);

  const auto trace = nlohmann::json::parse(Contents(UG_MetadataChromeTrace(metadata, status)));
  int additions = 0;
  for (const auto& event : trace["traceEvents"]) {
    if (event["name"] == "AddN" && event["pid"] == 1 && event["dur"] >= 0) ++additions;
  }
  EXPECT_EQ(additions, 1000);
  EXPECT_GT(trace["otherData"]["dropped_events"], 1400);
}

TEST_P(Devices, MetadataCoversEagerOpsAndUnplacedGraphs) {
  EXPECT_TRUE(nlohmann::json::accept(Contents(UG_MetadataChromeTrace(metadata, status))));
  UG_Context* recorded = Own(UG_WithDeadline(Recorded(), 1000, status));
  UG_Neg(Own(UG_WithDevice(recorded, "/cpu:2", status)), zero, status);
  Fetch({{"x", zero}}, {UG_NameTensor(graph, Placeholder("x"), "y", status)}, recorded);
  ASSERT_EQ(UG_MetadataNumNodes(metadata), 2);
  EXPECT_STREQ(UG_MetadataNodeName(metadata, 0), "Neg");
  EXPECT_STREQ(UG_MetadataNodeDevice(metadata, 0), "/cpu:2");
  EXPECT_STREQ(UG_MetadataNodeName(metadata, 1), "y");
  EXPECT_EQ(UG_MetadataNumPartitions(metadata), 1);
  EXPECT_EQ(UG_MetadataNodeName(metadata, 2), nullptr);
  EXPECT_EQ(UG_MetadataNumNodes(nullptr), -1);
  UG_DescribePartition(metadata, 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "index 1 is outside [0, 1)"));
}

}  // namespace
}  // namespace ug::test
