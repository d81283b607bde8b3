// Each stated limit: what reaches it works, and what passes it is refused with a clear message.

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/embedding/workloads.h"
#include "tests/support/fixture.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

// Every test runs with 2 GB of address space, except where a sanitizer needs terabytes.
template <typename Base>
class Capped : public Base {
 protected:
  Capped() {
    getrlimit(RLIMIT_AS, &original_);
#ifndef UNIGRAD_SANITIZED
    const rlimit capped{AddressSpaceInUse() + (rlim_t{2000} << 20), original_.rlim_max};
    setrlimit(RLIMIT_AS, &capped);
#endif
  }
  ~Capped() override { setrlimit(RLIMIT_AS, &original_); }

  UG_Tensor* const one = this->F32({}, {1});
  UG_Tensor* const yes = this->Bools({}, {1});

 private:
  // What the threads of earlier tests have reserved is not this one's.
  static rlim_t AddressSpaceInUse() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * getpagesize();
  }

  rlimit original_{};
};

class Limit : public Capped<ApiTest> {
 protected:
  // A function of one scalar that is traced by hand.
  UG_Function* ByHand(const Model& model) {
    const Owned<UG_Context> graph(UG_NewTracingContext("by_hand", nullptr, status));
    const Owned<UG_Context> scope(UG_NewScope(graph.get(), status));
    UG_Tensor* x = UG_AddParameter(scope.get(), nullptr, UG_FLOAT32, nullptr, 0, status);
    return Own(UG_FinalizeFunction(graph.get(), model(scope.get(), {x}, status).data(), 1, status));
  }

  // x < 2 ? then(x) : otherwise(x).
  UG_Function* Branch(UG_Function* then, UG_Function* otherwise) {
    return ByHand([&](UG_Context* c, const Tensors& in, UG_Status* s) {
      UG_Tensor *small = UG_Less(c, in[0], UG_NewScalar(c, UG_FLOAT32, 2, s), s), *out = nullptr;
      UG_If(c, small, then, otherwise, in.data(), 1, &out, 1, s);
      return Tensors{out};
    });
  }

  UG_Function* const negate = Function(1, harness::OpModel("Neg", {}));
};

TEST_F(Limit, EachHasAValue) {
  for (UG_Limit limit = UG_LIMIT_RANK; limit <= UG_LIMIT_LIST_LENGTH; ++limit) {
    EXPECT_EQ(UG_GetLimit(limit) > 0, limit != UG_LIMIT_MEMORY) << limit;
  }
  EXPECT_EQ(UG_GetLimit(0), -1);
}

TEST_F(Limit, OnRankAndElements) {
  const auto fill = [&](const Sizes& dims) {
    return UG_Fill(ctx, dims.data(), static_cast<int32_t>(dims.size()), one, status);
  };
  UG_Tensor* highest = fill(Sizes(UG_GetLimit(UG_LIMIT_RANK), 1));
  EXPECT_TRUE(Ok());
  UG_Pack(ctx, &highest, 1, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "limit of rank 32"));

  const int64_t most = UG_GetLimit(UG_LIMIT_ELEMENTS), wraps = int64_t{1} << 32;
  for (const Sizes& dims : {Sizes{most + 1}, {wraps, wraps}, {INT64_MAX, 2}, {0, wraps, wraps}}) {
    fill(dims);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, std::to_string(most) + " elements"));
  }
#ifndef UNIGRAD_SANITIZED
  for (const int64_t size : {most, int64_t{1} << 30}) {
    fill({size});
    EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "refuses " + std::to_string(4 * size) + " bytes"));
  }
#endif
}

TEST_F(Limit, DISABLED_OnNodesStopsATraceThatNeverEnds) {
#ifdef UNIGRAD_SANITIZED
  GTEST_SKIP() << "too slow under a sanitizer";
#endif
  ByHand([](UG_Context* c, Tensors x, UG_Status* s) {
    while (x[0] != nullptr) x[0] = UG_Neg(c, x[0], s);
    return x;
  });
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED,
                     "Neg: the graph of 'by_hand' would have more than 2000000 nodes"));
}

TEST_F(Limit, OnNodesCountsASubgraphEachTimeThatItIsUsed) {
  UG_Function* doubling = negate;
  for (int i = 0; i < 30; ++i) doubling = Branch(doubling, doubling);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "more than 2000000 nodes"));
}

TEST_F(Limit, OnTheNestingOfAGraphThatIsBuiltFromTheInside) {
  UG_Function* nested = negate;
  for (int i = 0; i < UG_GetLimit(UG_LIMIT_NESTING); ++i) nested = Branch(nested, negate);
  EXPECT_TRUE(Holds(Call(nested, {one})[0], {}, {-1}));
  Branch(nested, negate);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "nest more than 100 deep"));
}

TEST_F(Limit, OnContexts) {
  const std::function<UG_Context*(UG_Context*)> wrappers[] = {
      [&](UG_Context* c) { return UG_NewScope(c, status); },
      [&](UG_Context* c) { return UG_NewTape(c, 0, status); },
      [&](UG_Context* c) { return UG_WithDevice(c, "/cpu:0", status); },
      [&](UG_Context* c) { return UG_WithDeadline(c, 1e6, status); }};
  for (const auto& wrap : wrappers) {
    Owned<UG_Context> top(UG_NewUnscoped(eager, status));
    std::vector<Owned<UG_Context>> below;
    for (int i = 1; i < UG_GetLimit(UG_LIMIT_CONTEXT_DEPTH); ++i) {
      top.reset(wrap(below.emplace_back(std::move(top)).get()));
    }
    UG_Tensor* result = UG_Neg(top.get(), one, status);
    EXPECT_TRUE(Holds(result, {}, {-1}));
    if (&wrap != wrappers) UG_ReleaseTensor(result);
    EXPECT_EQ(wrap(top.get()), nullptr);
    EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "nest more than 1000 deep"));
  }
}

TEST_F(Limit, OnListsOfListsWhateverIsKnownOfTheirElements) {
  UG_Tensor* unknown = I32({}, {-1});
  const auto list_of = [&](UG_DataType dtype, const Tensors& items) {
    UG_Tensor* list = UG_EmptyTensorList(ctx, unknown, unknown, dtype, status);
    for (UG_Tensor* item : items) list = UG_TensorListPushBack(ctx, list, item, status);
    return list;
  };
  UG_Tensor* flags = list_of(UG_BOOL, {yes});
  for (const bool mixed : {false, true}) {
    UG_Tensor* nested = list_of(UG_FLOAT32, {one});
    for (int i = 1; i < UG_GetLimit(UG_LIMIT_NESTING); ++i) {
      nested = list_of(UG_VARIANT, mixed ? Tensors{nested, flags} : Tensors{nested});
    }
    UG_ZerosLike(ctx, nested, status);
    EXPECT_TRUE(Ok());
    list_of(UG_VARIANT, {nested});
    EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "lists nest more than 100 deep"));
  }
}

TEST_F(Limit, OnTheLengthOfAListWhoseUnsetElementsCostNothing) {
  const auto most = static_cast<double>(UG_GetLimit(UG_LIMIT_LIST_LENGTH));
  UG_Tensor *any = I32({}, {-1}), *last = I32({}, {most - 1}), *past = I32({}, {most});
  const auto item = [&](UG_Tensor* list, UG_Tensor* index) {
    return UG_TensorListGetItem(ctx, list, index, any, UG_FLOAT32, status);
  };
  UG_Tensor* unset = UG_TensorListReserve(ctx, I32({0}, {}), past, UG_FLOAT32, status);
  UG_Tensor* full = UG_TensorListSetItem(ctx, unset, last, one, status);
  const Tensors terms = {full, UG_ZerosLike(ctx, full, status), unset, full};
  UG_Tensor* sum = UG_AddN(ctx, terms.data(), 4, status);
  EXPECT_TRUE(Holds(item(sum, last), {}, {2}));
  EXPECT_TRUE(Holds(item(sum, I32({}, {5})), {}, {0}));
  UG_Tensor* cut = UG_TensorListResize(ctx, sum, I32({}, {1}), status);
  EXPECT_TRUE(Holds(item(UG_TensorListResize(ctx, cut, past, status), last), {}, {0}));

  UG_TensorListPushBack(ctx, full, one, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "past the limit of 2147483647"));
  Execute(ctx, "TensorListSetItem", {{"resize_if_index_out_of_bounds", true}}, {full, past, one},
          status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "past the limit of 2147483647"));
  UG_TensorListFromTensor(ctx, F32({int64_t{1} << 40, 0}, {}), any, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "past the limit of 2147483647"));
}

// A graph of `levels` functions, each of which calls the next `calls` times.
std::string CallChain(int levels, int calls) {
  std::string text =
      R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "y" op: "f0" input: "x" } library { )";
  for (int i = 0; i < levels; ++i) {
    const std::string callee = i + 1 < levels ? "f" + std::to_string(i + 1) : "Neg";
    text += "function { signature { name: 'f" + std::to_string(i) +
            "' input_arg { name: 'n0' type: DT_FLOAT } output_arg { name: 'y' type: DT_FLOAT } } ";
    for (int k = 0; k < calls; ++k) {
      text += "node_def { name: 'n" + std::to_string(k + 1) + "' op: '" + callee + "' input: 'n" +
              std::to_string(k) + "' } ";
    }
    text += "ret { key: 'y' value: 'n" + std::to_string(calls) + "' } } ";
  }
  return text + "}";
}

std::string Repeated(const std::string& text, int64_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_F(Limit, OnWhatASmallGraphDefExpandsTo) {
  const auto zeros = [](const char* size) {
    return std::string(
               "node { name: 'c' op: 'Const' attr { key: 'value' value { tensor { dtype: "
               "DT_FLOAT ") +
           "tensor_shape { dim { size: " + size + " } } } } } }";
  };
  const std::pair<std::string, const char*> cases[] = {
      {CallChain(500, 1), "inside 100 functions"},
      {CallChain(60, 2), "expand to too many nodes"},
      {zeros("1000000000000"), "past the 2 GiB"},
      {Repeated(zeros("100000000"), 1000), "past the 2 GiB"},
      {Repeated("debug_info {", 100000), "too deep"},
      {Repeated({"\n\0", 2}, 2'000'001), "more than 2000000 nodes"},
  };
  for (const auto& test : cases) {
    EXPECT_EQ(UG_ImportGraph(test.first.data(), test.first.size(), status), nullptr);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, test.second));
  }
}

TEST_F(Limit, OnFiles) {
  const Folder folder;
  const std::string graph = folder.Write("graph.pb", "");
  std::filesystem::resize_file(graph, UG_GetLimit(UG_LIMIT_GRAPH_BYTES) + 1);
  UG_ImportGraphFile(graph.c_str(), status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "over 2 GiB"));

  const int64_t length = UG_GetLimit(UG_LIMIT_HEADER_BYTES) + 1;
  const std::string header(reinterpret_cast<const char*>(&length), sizeof length);
  UG_OpenTensorFile(folder.Write("tensors", header + "{").c_str(), status);
  EXPECT_TRUE(Failed(UG_DATA_LOSS, "the limit is 100000000"));
}

TEST_F(Limit, DISABLED_OnAPipeThatNeverEnds) {
  FILE* endless = popen("yes", "r");
  UG_LoadNpy(ctx, ("/dev/fd/" + std::to_string(fileno(endless))).c_str(), status);
  pclose(endless);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "a pipe may hold up to"));
}

class Recursion : public Capped<ModeTest> {
 protected:
  // Calls itself in the context that `wrap` makes, for ever.
  void Recurse(UG_Context* context,
               const std::function<UG_Context*(UG_Context*, UG_Status*)>& wrap) {
    UG_Function* self = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> inner(wrap(c, s));
      return harness::Call(inner.get(), self, {UG_Neg(inner.get(), in[0], s)}, s);
    });
    Call(self, {one}, context);
  }

  // `depth` loops of one trip inside one another, around a doubling.
  UG_Function* NestedLoops(int depth) {
    UG_Function* always =
        Function(1, [&](UG_Context*, const Tensors&, UG_Status*) { return Tensors{yes}; });
    UG_Function* body = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{UG_AddV2(c, in[0], in[0], s)};
    });
    while (depth-- > 0) {
      body = Function(1, [always, body](UG_Context* c, const Tensors& in, UG_Status* s) {
        UG_LoopOptions* once = UG_NewLoopOptions(s);
        UG_SetMaxTrips(once, 1, s);
        UG_Tensor* out = nullptr;
        UG_While(c, always, body, in.data(), 1, &out, once, s);
        UG_DeleteLoopOptions(once);
        return Tensors{out};
      });
    }
    return body;
  }
};
UG_TEST_IN_BOTH_MODES(Recursion);

TEST_P(Recursion, OfAFunctionIsRefused) {
  Recurse(ctx, UG_NewScope);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "is the function recursive?"));
}

TEST_P(Recursion, IsRefusedBeforeASmallStackIsFull) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  std::function<void()> body = [&] { Recurse(ctx, UG_NewScope); };
  const auto start = [](void* run) -> void* {
    (*static_cast<std::function<void()>*>(run))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "is the function recursive?"));
}

TEST_P(Recursion, ThroughACustomOpIsRefusedThoughItHopsBetweenDevices) {
  UG_OpDefinition* definition =
      UG_NewOpDefinition(traced() ? "HopA" : "HopB", 1, 1, nullptr, nullptr, status);
  UG_SetShapeRule(
      definition,
      [](UG_Inference* inference, const UG_Op*, int32_t, void*, UG_Status* s) {
        UG_InferOutputLike(inference, 0, 0, s);
      },
      status);
  UG_SetKernel(
      definition,
      [](UG_Context* c, const UG_Op* op, UG_Tensor* const* in, int32_t, UG_Tensor** out, int32_t,
         void*, UG_Status* s) {
        static int calls = 0;
        const Owned<UG_Context> placed(
            UG_WithDevice(c, calls++ / 16 % 2 == 0 ? "/cpu:1" : "/cpu:0", s));
        UG_Execute(placed.get(), op, in, 1, out, 1, s);
      },
      status);
  UG_RegisterOp(definition, status);
  UG_DeleteOpDefinition(definition);
  UG_ContextOptions* options = UG_NewContextOptions(status);
  UG_SetDeviceCount(options, 2, status);
  UG_Context* two = Own(UG_NewEagerContext(options, status));
  UG_DeleteContextOptions(options);
  Call(Function(1, harness::OpModel(traced() ? "HopA" : "HopB", {})), {one}, two);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "calls nest more than 256 deep"));
}

TEST_P(Recursion, AChainOfFunctionsIsRefusedAndCanBeDeleted) {
  UG_Function* backward = Function(1, harness::OpModel("AddN", {}));
  Owned<UG_Function> chain = harness::NewFunction("first", 1, harness::OpModel("Neg", {}), status);
  for (int i = 0; i < 100'000; ++i)
    chain.reset(UG_WithCustomGradient(chain.get(), backward, status));
  Call(chain.get(), {one});
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "nest more than"));
}

TEST_P(Recursion, LoopsNestFarButNotForEver) {
  const int32_t first = 0;
  UG_Function* both = Own(UG_NewValueAndGradient(NestedLoops(30), &first, 1, status));
  const Tensors out = Call(both, {F32({}, {3})});
  EXPECT_TRUE(Holds(out[0], {}, {6}));
  EXPECT_TRUE(Holds(out[1], {}, {2}));
#ifndef UNIGRAD_SANITIZED  // Its frames fill the stack sooner.
  // The condition of the innermost holds a branch.
  EXPECT_TRUE(Holds(Call(NestedLoops(UG_GetLimit(UG_LIMIT_NESTING) - 1), {one})[0], {}, {2}));
#endif
  Call(NestedLoops(1000), {one});
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "nest more than"));
}

}  // namespace
}  // namespace ug::test
