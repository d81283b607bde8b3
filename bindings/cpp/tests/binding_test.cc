// The C++ layer, op by op and traced. The blocks of docs/cpp.md are tests too.

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>
#include <unigrad/unigrad.hpp>

namespace unigrad {
namespace {

using Tensors = std::vector<Tensor>;
using Unary = Tensor (*)(const Tensor&);

struct Row {
  Unary model;
  std::vector<double> expected;
};

class Binding : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    SetTracingImplementation(GetParam());
    CurrentContext();  // Makes the default context, which stays.
    handles_ = UG_NumLiveHandles();
    std::filesystem::create_directories(folder_);
  }
  // Handles are counted where UNIGRAD_CHECK_HANDLES=1, as under ctest.
  void TearDown() override {
    std::filesystem::remove_all(folder_);
    EXPECT_EQ(UG_TakeHandleError(nullptr), UG_OK);
    EXPECT_EQ(UG_NumLiveHandles(), handles_);
  }

  static bool Traced() { return GetParam() != std::string("eager"); }

  const std::string folder_ = testing::TempDir() + "unigrad-cpp-" + std::to_string(getpid());
  int64_t handles_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Modes, Binding, testing::Values("eager", "graphdef"));

void ExpectNear(const Tensor& tensor, const std::vector<double>& expected) {
  ASSERT_EQ(tensor.size(), expected.size()) << tensor;
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(tensor.elements<double>()[i], expected[i], 1e-7) << tensor;
  }
}

// Each model runs by itself, and as a function.
void ExpectRows(const Tensor& x, std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    SCOPED_TRACE(&row - rows.begin());
    ExpectNear(row.model(x), row.expected);
    ExpectNear(Function(row.model)(x), row.expected);
  }
}

template <typename Body>
void ExpectError(Code code, const char* text, Body body) {
  try {
    static_cast<void>(body());
    ADD_FAILURE() << "no error: " << text;
  } catch (const Error& error) {
    EXPECT_TRUE(error.code() == code && std::string(error.what()).find(text) != std::string::npos)
        << error.what();
  }
}

TEST_P(Binding, OperatorsComputeWhatTheySay) {
  ExpectRows(Constant({1.0, 2.0, 3.0, 4.0}, {2, 2}),
             {{[](const Tensor& x) { return 12 / x - x * x + -x; }, {10, 0, -8, -17}},
              {[](const Tensor& x) { return SelectV2(x < 2 || !(x != 4), x, 0); }, {1, 0, 0, 4}},
              {[](const Tensor& x) { return Sum(MatMul(x, Transpose(x)), {0}); }, {16, 36}},
              {[](const Tensor& x) {
                 return Pack({Max(x), Mean(x[-1])});
               },
               {4, 3.5}},
              {[](const Tensor& x) { return ConcatV2(Split(x, 1, 2), 0); }, {1, 3, 2, 4}},
              {[](const Tensor& x) { return TopKV2(x, 1)[0]; }, {2, 4}},
              {[](const Tensor& x) {
                 return Pad(x[0], {{1, 0}});
               },
               {0, 1, 2}},
              {[](const Tensor& x) { return Op("Unpack").Set("num", 2).Set("axis", 1)({x})[1]; },
               {2, 4}}});
}

TEST_P(Binding, NumbersTakeTheTensorsDTypeOrAreRefused) {
  EXPECT_EQ((Scalar(1.0F) * 0.5).dtype(), DType::kFloat32);
  EXPECT_EQ((Scalar<int64_t>(0) + INT64_MAX).item<int64_t>(), INT64_MAX);
  EXPECT_EQ(SelectV2(Scalar(false), 1, 0.5).item(), 0.5);
  EXPECT_EQ((Constant({1, 2, 3}) < 2).ToVector<bool>(), (std::vector<bool>{true, false, false}));
  ExpectError(Code::kInvalidArgument, "0.5", [] { return Scalar(1) * 0.5; });
  ExpectError(Code::kInvalidArgument, "", [] { return Scalar<int64_t>(0) + UINT64_MAX; });
}

TEST_P(Binding, EveryIntegerHasADTypeAndBitwiseOperators) {
  const Tensor x = Constant<int8_t>({-128, 5});
  EXPECT_EQ((((x >> 1) & 0x7E) | (~x ^ x) << 7).ToVector<int8_t>(),
            (std::vector<int8_t>{-64, -126}));
  EXPECT_EQ((Scalar<uint64_t>(1) + (UINT64_MAX - 1)).item<uint64_t>(), UINT64_MAX);
  ExpectError(Code::kInvalidArgument, "int8 cannot hold 128", [&] { return x + 128; });
}

TEST_P(Binding, SixteenBitFloatsLoadWidenedOrAsStored) {
  const Tensor x = Scalar(Float16{0x3c00}) * 3;
  SaveNpy(folder_ + "/half.npy", x);
  EXPECT_EQ(LoadNpy(folder_ + "/half.npy").item<float>(), 3);
  EXPECT_EQ(LoadNpy(folder_ + "/half.npy", Loading::kAsStored).item<Float16>().bits, 0x4200);
  EXPECT_EQ(Cast(x, DType::kBfloat16).item<Bfloat16>().bits, 0x4040);
}

TEST_P(Binding, ComplexElementsAreStandardOnes) {
  using Z = std::complex<double>;
  const Tensor z = Constant({Z(1, 2), Z(3, -1)});
  EXPECT_EQ(FFT(z).ToVector<Z>(), (std::vector{Z(4, 1), Z(-2, 3)}));
  EXPECT_EQ((z[0] * z[1] + 1).item<Z>(), Z(6, 5));
  EXPECT_EQ(z.ToString(), "complex128[2] [1+2j, 3-1j]");
  EXPECT_EQ(Grad([](const Tensor& x) { return Real(x * x); }, z[0]).item<Z>(), Z(2, 4));
  ExpectError(Code::kInvalidArgument, "is not real", [&] { return z[0].item(); });
}

TEST_P(Binding, BadArgumentsThrow) {
  const Tensor x = Constant({1, 2});
  ExpectError(Code::kInvalidArgument, "int32, not float32", [&] { return x.ToVector<float>(); });
  ExpectError(Code::kInvalidArgument, "no axis 1", [&] { return x.dim(1); });
  ExpectError(Code::kInvalidArgument, "", [&] { return x.item<int>(); });
  ExpectError(Code::kInvalidArgument, "Unpack", [&] { return Unpack(x, INT64_MAX); });
  ExpectError(Code::kInvalidArgument, "AddV2: x", [] { return Tensor() + 1; });
  ExpectError(Code::kInvalidArgument, "int32, not float", [&] { return Grad(Square, x); });
  ExpectError(Code::kInvalidArgument, "container of 2", [&] {
    return TreeMap(Mul, Tensors{x}, Tensors{x, x});
  });
}

TEST_P(Binding, AdoptedElementsAreSharedAndReleasedOnce) {
  const auto owner = std::make_shared<std::array<double, 2>>();
  const Span<double> elements(*owner);
  Tensor x = FromDLPack(ToDLPack(Adopt(elements, {2}, owner)));
  EXPECT_EQ(x.elements<double>().data(), owner->data());
  EXPECT_EQ(owner.use_count(), 2);
  x = {};
  ExpectError(Code::kInvalidArgument, "bytes", [&] { return Adopt(elements, {3}, owner); });
  EXPECT_EQ(owner.use_count(), 1);
}

TEST_P(Binding, AFunctionIsTracedOnceForEachSignatureAndReleasesItsLambda) {
  const auto runs = std::make_shared<int>();
  {
    const Function f([runs](const Tensor& x) { return ++*runs, x * x; });
    SetTracingImplementation(Traced() ? "eager" : "graphdef");  // Too late for `f`.
    for (const Tensor& x : {Scalar(3.0), Scalar(-3.0), Constant({3.0})})
      ExpectNear(Function(f)(x), {9});
  }
  EXPECT_EQ(*runs, Traced() ? 2 : 3);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST_P(Binding, TheStructureOfResultsMayFollowFromShapes) {
  const Function f([](const Tensor& x) { return Unpack(x, x.dim(0)); });
  for (const int length : {2, 3, 2, 1}) EXPECT_EQ(f(Zeros({length})).size(), length);
}

TEST_P(Binding, ALambdaRunsOnceWhateverItReturns) {
  int runs = 0;
  const auto twice = [&](const Tensor& x) { return ++runs, Tensors{x, x * x}; };
  const Function f([&](const Tensor& x) {
    const auto step = [&](const Tensor& carry, const Tensor& y) {
      return std::pair(carry, If(
                                  y > 0, [&] { return Jvp(twice, y, y).second; },
                                  [&] {
                                    return Tensors{y, y};
                                  }));
    };
    return Scan(step, x, x).second;
  });
  ExpectNear(f(Constant({3.0}))[1], {18});
  EXPECT_EQ(runs, 1);
}

TEST_P(Binding, EachStructureOfTheArgumentsHasItsOwnTrace) {
  using Named = std::map<std::string, Tensors>;
  int runs = 0;
  const Function f([&](const Named& named) { return ++runs, named; });
  const Tensor x = Scalar(1.0);
  const Named all[] = {{{"a", {x, x}}}, {{"b", {x, x}}}, {{"a", {x}}, {"", {x}}}, {{"a", {x, x}}}};
  for (const Named& named : all) EXPECT_EQ(TreePaths(f(named)), TreePaths(named));
  EXPECT_EQ(runs, Traced() ? 3 : 4);
}

TEST_P(Binding, ACustomGradientUsesItsResiduals) {
  int runs = 0;
  const auto exp = WithResiduals("exp", [&](const Tensor& x) {
    ++runs;
    const Tensor e = Exp(x);
    return std::pair(e, [e](const Tensor& upstream) { return 2 * upstream * e; });
  });
  const auto slope = [&](const Tensor& x) { return Grad(exp, x); };
  const auto [first, second] = ValueAndGrad(slope, Scalar(0.0));
  ExpectNear(Pack({first, second}), {2, 2});
  EXPECT_EQ(runs, 1);
}

Tensor Cube(const Tensor& x) { return Pow(x, 3); }

TEST_P(Binding, TapesAndTransformsGiveTheTextbookDerivatives) {
  const auto by_tapes = [](const Tensor& x) {
    const Tensor unused = ZerosLike(x);
    Tape outer(Tape::kPersistent | Tape::kAbsentGradients);
    outer.Watch(x, unused);
    Tape inner;
    inner.Watch(x);
    const Tensors first = inner.Gradient(Cube(x), {x, unused});
    EXPECT_FALSE(outer.Gradient(first[0], unused).defined());
    return outer.Gradient(first[0], x, x) + first[1];
  };
  ExpectRows(
      Constant({1.0, 2.0}),
      {{by_tapes, {6, 24}},
       {[](const Tensor& x) { return Grad([&](const Tensor& a) { return a * x; }, x); }, {1, 2}},
       {[](const Tensor& x) { return Jvp(Cube, x, x).second; }, {3, 24}},
       {[](const Tensor& x) { return Jacobian(Cube, x); }, {3, 0, 0, 12}},
       {[](const Tensor& x) { return Hessian(Cube, x); }, {6, 0, 0, 12}},
       {[](const Tensor& x) { return Hvp(Cube, x, x); }, {6, 24}}});
}

TEST_P(Binding, BatchesAndCustomAndImplicitDerivatives) {
  const auto halved = WithJvp("halved", Cube, [](const Tensor& x, const Tensor&, const Tensor& v) {
    return 1.5 * x * x * v;
  });
  const auto root = [](const Tensor& a) {
    return ImplicitRoot([&](const Tensor& y) { return y * y - a * a * a * a; }, a * a);
  };
  const auto solved = [](const Tensor& a) {
    return ImplicitRoot([&](const Tensor& y) { return 4 * y - a; }, a / 4,
                        [](const Tensor&, const Tensor& b) { return b / 4; });
  };
  const auto doubled = [](const Tensor& a) {
    return FixedPoint([&](const Tensor& y) { return y / 2 + a; }, a);
  };
  const Tensor x = Constant({1.0, 2.0});
  ExpectNear(Vmap([&](const Tensor& a) { return Grad(Cube, a) + Sum(x); }, x), {6, 15});
  ExpectNear(JacobianForward(halved, x), {1.5, 0, 0, 6});
  ExpectNear(JacobianReverse(halved, x), {1.5, 0, 0, 6});
  ExpectNear(Linearize(Cube, x).second(x), {3, 24});
  ExpectNear(Hessian(root, x), {2, 0, 0, 2});
  ExpectNear(Grad(solved, x), {0.25, 0.25});
  ExpectNear(Grad(doubled, x), {2, 2});
}

Tensor Power(const LoopOptions& options, const Tensor& x) {
  return std::get<1>(While(
      options, [](const Tensor& i, const Tensor&) { return i < 3; },
      [&](const Tensor& i, const Tensor& y) { return std::pair(i + 1, y * x); }, Scalar(0),
      OnesLike(x)));
}

Tensor Branch(const Tensor& x) {
  return AddN(If(
      x > 0,
      [&] {
        return Tensors{x, x * x};
      },
      [&] {
        return Tensors{x, Sqrt(-x)};
      }));
}

Tensor RunningSums(const Tensor& x) {
  const auto body = [&](const Tensor& sum, const Tensor& k) { return std::pair(sum + x * k, sum); };
  const auto [last, sums] = Scan(body, x, Constant({1.0, 2.0}));
  return last + Sum(sums);
}

Tensor WithSlope(Unary f, const Tensor& x) { return Pack(Flatten(ValueAndGrad(f, x))); }

TEST_P(Binding, LoopsBranchesAndScansHaveGradients) {
  static constexpr Unary kCheckpointed = [](const Tensor& x) { return Power({-1, 2}, x); };
  static constexpr Unary kCutShort = [](const Tensor& x) { return Power({2, 0}, x); };
  ExpectRows(Scalar(2.0), {{[](const Tensor& x) { return WithSlope(kCheckpointed, x); }, {8, 12}},
                           {[](const Tensor& x) { return WithSlope(kCutShort, x); }, {4, 4}},
                           {[](const Tensor& x) { return WithSlope(Branch, x); }, {6, 5}},
                           {[](const Tensor& x) { return WithSlope(RunningSums, x); }, {14, 7}}});
}

TEST_P(Binding, TheCheckerFindsAWrongCustomGradient) {
  const Function wrong(
      "wrong", Cube, [](const Tensor&, const Tensor&, const Tensor& upstream) { return upstream; });
  const CheckReport report = CheckGradients(wrong, Scalar(2.0));
  EXPECT_FALSE(report.passed()) << report.summary();
  EXPECT_EQ(report.count(CheckOutcome::kMismatch), 1);
  EXPECT_EQ(report.worst().analytic, 1);
  ExpectNear(NumericalGradient(wrong, Scalar(2.0)), {12});
  EXPECT_NE(wrong.Export(Scalar(2.0)).notes(), "");
}

struct Mine {};
Tensor Throw(const Tensor&) { throw Mine(); }

TEST_P(Binding, ExceptionsComeOutAsThemselves) {
  const Tensor x = Scalar(1.0);
  const Function loop([](const Tensor& y) { return While(IsFinite, Throw, y); });
  const Function backward("f", Cube,
                          [](const Tensor& y, const Tensor&, const Tensor&) { return Throw(y); });
  EXPECT_THROW(static_cast<void>(loop(x)), Mine);
  EXPECT_THROW(static_cast<void>(Grad(backward, x)), Mine);
  EXPECT_THROW(static_cast<void>(NumericalGradient(Throw, x)), Mine);
  EXPECT_FALSE(IsTracing());
}

TEST_P(Binding, ACustomOpComputesDifferentiatesAndThrowsFromAnotherThread) {
  const auto scale = [](const Attrs& attrs, Span<Tensor> inputs) {
    return Tensors{inputs[0].item() < 0 ? Throw(inputs[0]) : inputs[0] * attrs.Float("factor")};
  };
  const auto slope = [](const Attrs& attrs, Span<Tensor>, Span<Tensor>, Span<Tensor> upstream) {
    return Tensors{upstream[0] * attrs.Float("factor")};
  };
  const auto same = [](const Attrs&, const std::vector<Spec>& inputs) { return inputs; };
  OpDefinition(std::string("Scale_") + GetParam(), 1, 1, same, scale, slope)
      .Attr("factor", 3.0)
      .Register();

  const Function f([](const Tensor& x) {
    const DeviceScope device("/cpu:1");
    return WithSlope([](const Tensor& y) { return Op(std::string("Scale_") + GetParam())({y})[0]; },
                     x);
  });
  const ContextScope scope(Context({/*threads=*/1, /*devices=*/2}));
  ExpectNear(f(Scalar(2.0)), {6, 3});
  EXPECT_THROW(static_cast<void>(f(Scalar(-1.0))), Mine);
}

TEST_P(Binding, APluginAddsAnOp) {
  ExpectError(Code::kNotFound, "absent.so", [&] { LoadPlugin(folder_ + "/absent.so"); });
  LoadPlugin(UNIGRAD_PLUGIN);
  ExpectRows(Scalar(0.0), {{[](const Tensor& x) { return Op("Sinc")({x})[0]; }, {1}}});
}

TEST_P(Binding, AContextBelongsToItsScopeAndItsThread) {
  const Function forever([](const Tensor& x) { return While(IsFinite, Neg, x); });
  const Cancellation stop;
  std::thread worker([&] {
    const ContextScope scope(Context().WithCancellation(stop));
    ExpectError(Code::kCancelled, "", [&] { return forever(Scalar(0.0)); });
  });
  stop.Cancel();
  ExpectNear(Scalar(1.0) + 1, {2});
  worker.join();

  std::optional<ContextScope> late(Context().WithDeadline(std::chrono::milliseconds(5)));
  ExpectError(Code::kDeadlineExceeded, "", [&] { return forever(Scalar(0.0)); });
  const ContextScope inner{Context()};
  late.reset();  // Out of order.
  ExpectNear(Scalar(1.0) + 1, {2});
}

TEST_P(Binding, OptimizersTakeTheirDocumentedSteps) {
  const std::pair<Optimizer, double> rows[] = {{Optimizer::Sgd(0.1), 0.6},
                                               {Optimizer::Sgd(0.1, {0.5, true}), 0.35},
                                               {Optimizer::Adam(0.1, {0.5, 0.5, 2}), 0.9},
                                               {Optimizer::AdamW(0.1, {0.9, 0.999, 0, 1}), 0.62}};
  for (const auto& row : rows) {
    const Optimizer& optimizer = row.first;
    const Tensor one = Scalar(1.0), slope = Scalar(2.0);
    const auto first = optimizer.Apply(one, slope, optimizer.Init(one));
    const Function step([&](const Tensor& rate) {
      return optimizer.Apply(first.first, slope, first.second, rate).first;
    });
    ExpectNear(step(Scalar(0.1)), {row.second});
  }
}

TEST_P(Binding, ANamedGraphSurvivesAFileAndRunsInASession) {
  Graph graph;
  const Tensor x = graph.Parameter("x", DType::kFloat64, {-1});
  {
    const GraphScope scope(graph);
    const NameScope name("net");
    graph.NameTensor(Square(x), "y");
  }
  graph.NameTensor(graph.AddGradients(graph.FindTensor("net/y"), x), "slope");
  graph.Export(Format::kText).Save(folder_ + "/g.pbtxt");

  const Graph imported = Graph::ImportFile(folder_ + "/g.pbtxt");
  EXPECT_EQ(imported.Unsupported(), "");
  EXPECT_EQ(imported.Weights(), "");
  EXPECT_EQ(imported.TensorName(imported.FindNode("net/Square").inputs().at(0)), "x:0");
  const Tensor input = Constant({1.0, 3.0});
  ExpectNear(ConcatV2(Session(imported).Run({{"x", input}}, {"net/y", "slope"}), 0), {1, 9, 2, 6});
  ExpectNear(graph.Extract({x}, {graph.FindTensor("slope")})({input}).at(0), {2, 6});
  ExpectNear(graph.Finalize({graph.FindTensor("net/y")})({input}).at(0), {1, 9});
}

TEST_P(Binding, WhatIsTakenFromATemporaryOutlivesIt) {
  const Function f([](const Tensor& x) {
    return Op("Sum").SetName("total").Set("keep_dims", true)({x, Scalar(0)})[0];
  });
  const auto bytes = f.Export(Zeros({2})).bytes();
  const Attrs attrs = Graph::Import(bytes).FindNode("total").attrs();
  EXPECT_TRUE(attrs.Bool("keep_dims"));
}

struct Net {
  std::map<std::string, Tensors> layers;
  std::optional<Tensor> scale, bias;
  UNIGRAD_TREE(layers, scale, bias)
};

struct ScaledNet : Net {
  float factor = 1;
};
static_assert(
    !detail::ListsAll<ScaledNet>(static_cast<decltype(Net().UnigradMembers())*>(nullptr)));

TEST_P(Binding, WeightsAreSavedByTheirPaths) {
  Net net{{{"a", {Constant({1.0, 2.0})}}}, std::nullopt, Scalar(3.0)};
  SaveTensors(folder_ + "/net", net, {{"epoch", "7"}});
  const TensorFile file(folder_ + "/net");
  EXPECT_EQ(TreePaths(file.LoadAll()), (std::vector<std::string>{"bias", "layers.a.0"}));
  EXPECT_EQ(file.metadata().at("epoch"), "7");
  ExpectNear(file.LoadLike(net).layers["a"].at(0), {1, 2});
  net.bias = Constant({0.0});
  ExpectError(Code::kInvalidArgument, "'bias' is float64[], not float64[1]",
              [&] { return file.LoadLike(net); });
  SaveNpy(folder_ + "/w.npy", HeNormal({50, 200}, 1, DType::kFloat64));
  EXPECT_NEAR(Mean(Square(LoadNpy(folder_ + "/w.npy"))).item(), 2.0 / 50, 0.003);
}

TEST_P(Binding, KeysThatSpellOnePathAreSavedApart) {
  using Nested = std::map<std::string, std::map<std::string, Tensor>>;
  const Nested both = {{"a.b", {{"c", Scalar(1.0)}}}, {"a", {{"b.c", Scalar(2.0)}}}};
  SaveTensors(folder_ + "/keys", both);
  Nested loaded = TensorFile(folder_ + "/keys").LoadLike(both);
  ExpectNear(loaded["a.b"]["c"], {1});
  ExpectNear(loaded["a"]["b.c"], {2});
  loaded.erase("a");
  SaveTensors(folder_ + "/keys", loaded);
  EXPECT_EQ(TensorFile(folder_ + "/keys").names(), std::vector<std::string>{"a.b.c"});
  ExpectNear(TensorFile(folder_ + "/keys").LoadLike(loaded)["a.b"]["c"], {1});
}

TEST_P(Binding, AFullDiskIsToldFromALackOfMemory) {
  try {
    SaveNpy("/dev/full", Scalar(1.0));
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.system_error(), ENOSPC);
  }
}

TEST_P(Binding, TheCheckerTriesAFloat32FunctionInFloat64) {
  const Tensor offset = Cast(Scalar(1e9), DType::kFloat32), x = Cast(Scalar(1.0), DType::kFloat32);
  for (const double slope : {1.0, -5.0}) {
    const Function f(
        "f", [=](const Tensor& y) { return y + offset; },
        [=](const Tensor&, const Tensor&, const Tensor& upstream) { return upstream * slope; });
    const CheckReport report = CheckGradients(f, x);
    EXPECT_EQ(report.worst().outcome, slope == 1 ? CheckOutcome::kAgrees : CheckOutcome::kMismatch)
        << report.summary();
  }
}

TEST_P(Binding, AModelIsListedRunDifferentiatedAndSaved) {
  const std::string path = folder_ + "/product.pbtxt";
  std::ofstream(path) << R"(
    node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_DOUBLE } }
           attr { key: "shape" value { shape { dim { size: -1 } } } } }
    node { name: "w" op: "Const" attr { key: "value" value { tensor {
           dtype: DT_DOUBLE tensor_shape { dim { size: 2 } } double_val: [2, 3] } } } }
    node { name: "order" op: "Const" attr { key: "value" value { tensor {
           dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 0] } } } }
    node { name: "product" op: "Mul" input: ["x", "w"] }
    node { name: "y" op: "Gather" input: ["product", "order"] })";
  LoadedModel model(path);
  EXPECT_EQ(model.format(), "GraphDef");
  EXPECT_EQ(model.weight_names(), (std::vector<std::string>{"w", "order"}));
  EXPECT_EQ(model.trainable_names(), std::vector<std::string>{"w"});
  EXPECT_EQ(model.signatures().at(0).name(), "serving_default");
  EXPECT_THROW(model.signature("train"), Error);

  const LoadedModel::Signature serve = model.signature();
  const LoadedModel::Endpoint input = serve.inputs().at(0);
  EXPECT_EQ(input.name + " " + input.tensor, "x x:0");
  EXPECT_TRUE(input.dtype == DType::kFloat64 && input.shape == std::vector<int64_t>{-1});
  const Tensor x = Constant({1.0, 10.0});
  ExpectNear(serve({{"x", x}}).at("y"), {30, 2});
  ExpectNear(serve.Run({{"x", x}}, {"product"})[0], {2, 30});
  EXPECT_EQ(serve.ToGraph().FindNode("w").op_type(), "Const");

  const GraphFunction pure = serve.Extract({"x", "w"}, {"y"});
  const auto total = [&](const Tensor& w) { return Sum(pure({x, w})[0]); };
  model.SetWeight("w", Grad(total, model.GetWeight("w")));
  EXPECT_THROW(model.SetWeight("w", Scalar(1.0)), Error);
  model.Save(path);
  ExpectNear(LoadedModel(path).GetWeight("w"), {1, 10});
}

// An image's class is the position of its one bright pixel.
TEST_P(Binding, TheExampleLearnsASyntheticSet) {
  std::string images("\0\0\10\3\0\0\0\310\0\0\0\4\0\0\0\4", 16), labels("\0\0\10\1\0\0\0\310", 8);
  for (size_t i = 0; i < 200; ++i) {
    images += std::string(16, 0).replace(i % 10, 1, "\377");
    labels += static_cast<char>(i % 10);
  }
  for (const char* part : {"/train", "/t10k"}) {
    std::ofstream(folder_ + part + "-images-idx3-ubyte") << images;
    std::ofstream(folder_ + part + "-labels-idx1-ubyte") << labels;
  }
  const std::string command = "'" UNIGRAD_MNIST "' '" + folder_ + "' 15 " + GetParam();
  EXPECT_EQ(std::system((command + " | grep -q 'accuracy: 100.0%'").c_str()), 0);
}

}  // namespace
}  // namespace unigrad
