// Products and windows give the same results compiled as op by op, and are fused where they can be.
// Operands are small integers, whose sums are exact in any order.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/fixture.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using harness::Attributes;
using harness::CountOf;
using X = UG_Tensor*;

// Short names for the ops of a model.
struct Ops {
  X Op(const char* type, const Tensors& inputs, const Attributes& attributes = {}) const {
    const Tensors outputs = Execute(ctx, type, attributes, inputs, status);
    return outputs.empty() ? nullptr : outputs[0];
  }
  X Ints(const Sizes& values) const {
    const Sizes shape = {static_cast<int64_t>(values.size())};
    return NewTensor(ctx, Array{UG_INT32, shape, Values(values.begin(), values.end())}, status);
  }
  X Number(double value) const { return NewTensor(ctx, Array{dtype, {}, {value}}, status); }
  X Dot(X a, X b, bool transpose_a = false, bool transpose_b = false) const {
    if (UG_TensorRank(a) == 2 && UG_TensorRank(b) == 2) {
      return UG_MatMul(ctx, a, b, transpose_a, transpose_b, status);
    }
    return UG_BatchMatMulV2(ctx, a, b, transpose_a, transpose_b, status);
  }
  X Add(X a, X b) const { return Op("AddV2", {a, b}); }
  X Times(X x, double factor) const { return Op("Mul", {x, Number(factor)}); }
  X Relu(X x) const { return Op("Relu", {x}); }
  X Reshape(X x, const Sizes& shape) const { return Op("Reshape", {x, Ints(shape)}); }
  X Transpose(X x, const Sizes& order) const { return Op("Transpose", {x, Ints(order)}); }
  X Slice(X x, const Sizes& begin, const Sizes& size) const {
    return Op("Slice", {x, Ints(begin), Ints(size)});
  }
  X Convolve(X image, X filter, const char* type = "Conv2D", const char* format = "NHWC") const {
    return Op(type, {image, filter},
              {{"strides", {1, 1, 1, 1}}, {"padding", "SAME"}, {"data_format", format}});
  }
  X Pool(X image, int64_t side) const {
    return Op("MaxPool", {image},
              {{"ksize", {1, side, side, 1}}, {"strides", {1, 2, 2, 1}}, {"padding", "SAME"}});
  }
  // state = step(state), `trips` times.
  X Loop(int trips, X state, const std::function<X(const Ops&, X)>& step) const {
    const auto function = [&](int count, const std::function<Tensors(const Ops&, Tensors)>& body) {
      const auto model = [body, type = dtype](UG_Context* c, const Tensors& in, UG_Status* s) {
        return body({c, s, type}, in);
      };
      return harness::NewFunction("loop", count, model, status);
    };
    const auto more = function(1, [=](const Ops& o, const Tensors& in) {
      return Tensors{o.Op("Less", {in[0], o.Number(trips)})};
    });
    const auto body = function(2, [=](const Ops& o, const Tensors& in) {
      return Tensors{o.Add(in[0], o.Number(1)), step({o.ctx, o.status, o.dtype, in[0]}, in[1])};
    });
    Tensors initial = {Number(0), state}, last(2);
    UG_While(ctx, more.get(), body.get(), initial.data(), 2, last.data(), nullptr, status);
    return last[1];
  }

  UG_Context* ctx;
  UG_Status* status;
  UG_DataType dtype;
  X trip = nullptr;  // In the step of a loop, its number.
};

struct Case {
  std::string name;
  std::vector<Sizes> shapes;
  std::function<X(const Ops&, const Tensors&)> model;
  std::vector<std::string> plan = {};  // Text that it must hold or, after a '!', must not.
};

#define MODEL(...) [](const Ops& o, const Tensors& x) -> X { return __VA_ARGS__; }

class DenseFusion : public ApiTest {
 protected:
  DenseFusion() {
    UG_ContextOptions* options = UG_NewContextOptions(status);
    UG_SetOptimization(options, 0, status);
    reference_ = Own(UG_NewScope(Own(UG_NewEagerContext(options, status)), status));
    UG_DeleteContextOptions(options);
  }

  Array Random(UG_DataType dtype, const Sizes& shape) {
    Array array = harness::Filled(dtype, shape, 0);
    for (double& value : array.values) value = Below(3) - 1;
    return array;
  }
  int Below(int64_t limit) { return static_cast<int>(random_() % limit); }

  // Returns the plan.
  std::string Compare(const Model& model, int num_outputs, const Arrays& arguments) {
    Tensors inputs;
    for (const Array& argument : arguments) inputs.push_back(Make(argument));
    UG_Function* function = Function(num_outputs, model);
    const Tensors expected = Call(function, inputs, reference_), actual = Call(function, inputs);
    UG_Buffer* buffer = UG_DescribePlan(ctx, function, inputs.data(), inputs.size(), status);
    if (!Ok()) return "";
    std::string plan(UG_BufferData(buffer), UG_BufferSize(buffer));
    UG_DeleteBuffer(buffer);
    for (int i = 0; i < num_outputs; ++i) EXPECT_TRUE(Near(actual[i], expected[i], 0)) << plan;
    for (int i = 0; i < inputs.size(); ++i) {
      EXPECT_TRUE(Holds(inputs[i], arguments[i].shape, arguments[i].values, 0)) << "input " << i;
    }
    return plan;
  }

  // Compares the result alone, then with the gradients, then with NaN and infinities among the
  // operands. Checks the second plan if `of_gradient`, otherwise the first.
  void Check(const std::vector<Case>& cases, bool of_gradient = false) {
    for (const Case& c : cases) {
      for (const UG_DataType dtype : {UG_FLOAT32, UG_FLOAT64}) {
        SCOPED_TRACE(c.name + (dtype == UG_FLOAT32 ? ", float32" : ", float64"));
        const Model forward = [body = c.model, dtype](UG_Context* in, const Tensors& x,
                                                      UG_Status* s) {
          return Tensors{body({in, s, dtype}, x)};
        };
        Arrays arguments;
        Tensors inputs;
        for (const Sizes& shape : c.shapes) {
          inputs.push_back(Make(arguments.emplace_back(Random(dtype, shape))));
        }
        std::string plan = Compare(forward, 1, arguments);

        const int count = static_cast<int>(arguments.size());
        Arrays seeded = arguments;
        seeded.push_back(Random(dtype, Read(forward(reference_, inputs, status)[0]).shape));
        const std::string backward = Compare(harness::GradientOf(forward, count), count, seeded);
        if (of_gradient) plan = backward;

        for (Array& argument : arguments) {
          if (argument.values.size() < 8) continue;
          const double special[] = {NAN, INFINITY, -INFINITY};
          argument.values[Below(argument.values.size())] = special[Below(3)];
        }
        Compare(forward, 1, arguments);
        ASSERT_TRUE(Ok());
        // The register machine takes the smallest whole.
        if (plan.find("1 instructions") != std::string::npos &&
            plan.find("Scalar(") != std::string::npos) {
          continue;
        }
        for (const std::string& text : c.plan) {
          const bool wanted = text[0] != '!';
          EXPECT_EQ(plan.find(text.substr(!wanted)) != std::string::npos, wanted)
              << text << " in " << plan;
        }
      }
    }
  }

  std::mt19937 random_{1};

 private:
  UG_Context* reference_;
};

TEST_F(DenseFusion, AProductTakesInWhatFollowsIt) {
  // Tiny, ragged, one row, one column, few columns, several blocks of terms, and threaded.
  for (const Sizes& size : std::vector<Sizes>{{2, 3, 4},
                                              {7, 19, 5},
                                              {1, 70, 40},
                                              {33, 1, 70},
                                              {40, 3, 90},
                                              {3, 17, 600},
                                              {70, 90, 80}}) {
    SCOPED_TRACE(harness::ToString(size));
    const Sizes a = {size[0], size[2]}, b = {size[2], size[1]}, c = {size[0], size[1]};
    const Sizes row = {size[1]};
    Check({
        {"layer",
         {a, b, row},
         MODEL(o.Relu(o.Op("BiasAdd", {o.Dot(x[0], x[1]), x[2]}))),
         {"Product(MatMul, AddV2, Relu)"}},
        {"scale, addend and bias",
         {a, b, c, row},
         MODEL(o.Add(o.Add(x[2], o.Times(o.Dot(x[0], x[1]), -0.5)), x[3])),
         {"Product(MatMul, Mul, AddV2, AddV2)"}},
        {"descent",
         {a, b, c},
         MODEL(o.Op("Sub", {x[2], o.Op("RealDiv", {o.Dot(x[0], x[1]), o.Number(4)})})),
         {"Product(MatMul, RealDiv, Sub)"}},
        {"mask",
         {a, b, c},
         MODEL(o.Op("ReluGrad", {o.Op("Neg", {o.Dot(x[0], x[1])}), x[2]})),
         {"Product(MatMul, Neg, ReluGrad)"}},
        {"sum of products",
         {a, b, a, b},
         MODEL(o.Add(o.Dot(x[0], x[1]), o.Dot(x[2], x[3]))),
         {"Product(MatMul, AddV2)", "Product(MatMul)"}},
        {"transposed result",
         {a, b, {size[1], size[0]}},
         MODEL(o.Add(o.Transpose(o.Dot(x[0], x[1]), {1, 0}), x[2])),
         {"AddV2)", "!= Transpose"}},
    });
  }
}

TEST_F(DenseFusion, AProductLeavesWhatWouldChangeTheResult) {
  const Sizes square = {9, 9};
  const std::vector<Sizes> three = {square, square, square};
  const std::vector<std::string> alone = {"Product(MatMul)"};
  Check({
      {"read twice", three,
       [](const Ops& o, const Tensors& x) {
         X product = o.Dot(x[0], x[1]);
         return o.Add(o.Relu(product), product);
       },
       alone},
      {"column", {square, square, {9, 1}}, MODEL(o.Add(o.Dot(x[0], x[1]), x[2])), alone},
      {"number", {square, square, {}}, MODEL(o.Add(o.Dot(x[0], x[1]), x[2])), alone},
      {"larger", {square, square, {2, 9, 9}}, MODEL(o.Add(o.Dot(x[0], x[1]), x[2])), alone},
      {"features", three, MODEL(o.Op("ReluGrad", {x[2], o.Dot(x[0], x[1])})), alone},
      {"minuend", three, MODEL(o.Op("Sub", {o.Dot(x[0], x[1]), x[2]})), alone},
      {"infinite factor", three, MODEL(o.Times(o.Dot(x[0], x[1]), INFINITY)), alone},
      {"add after Relu",
       three,
       MODEL(o.Add(o.Relu(o.Dot(x[0], x[1])), x[2])),
       {"Product(MatMul, Relu)"}},
      {"scale after add",
       three,
       MODEL(o.Times(o.Add(o.Dot(x[0], x[1]), x[2]), 2)),
       {"Product(MatMul, AddV2)"}},
      {"transpose after bias",
       {square, square, {9}},
       MODEL(o.Transpose(o.Add(o.Dot(x[0], x[1]), x[2]), {1, 0})),
       {"Product(MatMul, AddV2)"}},
      {"addend is an operand", three,
       [](const Ops& o, const Tensors& x) {
         X hidden = o.Relu(x[0]);
         return o.Dot(o.Add(o.Dot(hidden, o.Transpose(hidden, {1, 0})), hidden), x[1]);
       }},
      {"no terms", {{3, 0}, {0, 4}, {4}}, MODEL(o.Add(o.Dot(x[0], x[1]), x[2]))},
      {"no rows", {{0, 3}, {3, 4}, {4}}, MODEL(o.Add(o.Dot(x[0], x[1]), x[2]))},
  });
}

TEST_F(DenseFusion, ALargeFactorDoesNotOverflowTermsThatCancel) {
  Array left = harness::Filled(UG_FLOAT32, {256, 1024}, 0x1p16);
  for (size_t i = 0; i < left.values.size(); ++i) left.values[i] *= i % 1024 < 512 ? 1 : -1;
  const Tensors inputs = {Make(left), Make(harness::Filled(UG_FLOAT32, {1024, 256}, 0x1p16))};
  const Tensors out = Run(1, inputs, [](UG_Context* c, const Tensors& x, UG_Status* s) {
    const Ops o = {c, s, UG_FLOAT32};
    return Tensors{o.Times(o.Dot(x[0], x[1]), 1e30)};
  });
  EXPECT_TRUE(Holds(out[0], {256, 256}, Values(256 * 256, 0)));
}

X Attention(const Ops& o, const Tensors& x, const Sizes& batch) {
  const auto with = [&](int64_t rows, int64_t columns) {
    Sizes shape = batch;
    shape.insert(shape.end(), {rows, columns});
    return shape;
  };
  const auto heads = [&](X v, const Sizes& order) {
    return o.Transpose(o.Reshape(v, {2, 7, 3, 5}), order);
  };
  X scores = o.Dot(o.Reshape(heads(x[0], {0, 2, 1, 3}), with(7, 5)),
                   o.Reshape(heads(x[1], {0, 2, 3, 1}), with(5, 7)));
  X mixed = o.Dot(o.Times(scores, 0.25), o.Reshape(heads(x[2], {0, 2, 1, 3}), with(7, 5)));
  return o.Reshape(o.Transpose(o.Reshape(mixed, {2, 3, 7, 5}), {0, 2, 1, 3}), {14, 15});
}

TEST_F(DenseFusion, ViewsCostNoCopyInEitherDirection) {
  const std::vector<Sizes> tokens(3, {14, 15});
  Check(
      {
          {"heads", tokens, MODEL(Attention(o, x, {2, 3})), {"!= Transpose"}},
          {"heads in the batch", tokens, MODEL(Attention(o, x, {6})), {"!= Transpose"}},
          {"between projections",
           {{14, 15}, {15, 15}},
           MODEL(o.Dot(
               Attention(o, {o.Dot(x[0], x[1]), x[0], o.Dot(x[0], x[1], false, true)}, {2, 3}),
               x[1])),
           {"!= Transpose", "!= MatMul", "!= BatchMatMulV2"}},
          {"single rows", {{5, 1, 9}, {9, 4}, {5, 1, 4}}, MODEL(o.Add(o.Dot(x[0], x[1]), x[2]))},
          {"broadcasts",
           {{2, 1, 5, 9}, {3, 9, 4}, {3, 1, 4}},
           MODEL(o.Add(o.Dot(x[0], x[1]), x[2]))},
          {"repeated rows",
           {{9}, {9, 4}},
           MODEL(o.Dot(o.Op("BroadcastTo", {x[0], o.Ints({5, 9})}), x[1]))},
          {"reversed",
           {{5, 9}, {9, 4}},
           MODEL(o.Dot(o.Op("ReverseV2", {x[0], o.Ints({0})}), x[1]))},
      },
      /*of_gradient=*/true);
  Check({{"slices",
          {{8, 11}, {12, 9}},
          MODEL(o.Dot(o.Slice(x[0], {1, 2}, {5, 7}), o.Slice(x[1], {3, 1}, {6, 7}), false, true)),
          {"!Slice"}}});
}

TEST_F(DenseFusion, RandomChainsOfViewsKeepTheirMeaning) {
  using View = std::function<X(const Ops&, X)>;
  const auto shuffled = [&](Sizes values) {
    std::ranges::shuffle(values, random_);
    return values;
  };
  // Splits the elements into four axes, permutes those, and gives them the shape that they had.
  const auto scramble = [&](const Sizes& shape) -> View {
    Sizes split(4, 1);
    int64_t rest = CountOf(shape);
    for (int64_t factor = 2; rest > 1; ++factor) {
      for (; rest % factor == 0; rest /= factor) split[Below(4)] *= factor;
    }
    if (Below(2) == 0) split = shuffled({shape[0], shape[1], shape[2], 1});
    return [=, order = shuffled({0, 1, 2, 3})](const Ops& o, X x) {
      return o.Reshape(o.Transpose(o.Reshape(x, split), order), shape);
    };
  };
  for (int trial = 0; trial < 300; trial += kStride) {
    const auto size = [&] { return Sizes{1, 2, 3, 4, 6}[Below(5)]; };
    const int64_t batch = size(), m = size(), n = size(), k = size();
    const Sizes a = {batch, m, k}, b = {batch, k, n}, c = {batch, m, n};
    const Sizes whole = {batch + Below(2), m + Below(3), k + Below(2)};
    const Sizes corner = {whole[0] - batch, Below(whole[1] - m + 1), 0};
    const View of_a = scramble(whole), of_b = scramble(b), of_c = scramble(c), again = scramble(c);
    const Sizes addend = {Below(2) * (batch - 1) + 1, Below(2) * (m - 1) + 1, n};
    const Model model = [=](UG_Context* in, const Tensors& x, UG_Status* s) {
      const Ops o = {in, s, UG_FLOAT32};
      X product = o.Dot(o.Slice(of_a(o, x[0]), corner, a), of_b(o, x[1]));
      return Tensors{again(o, o.Add(of_c(o, product), x[2]))};
    };
    SCOPED_TRACE(trial);
    Compare(model, 1,
            {Random(UG_FLOAT32, whole), Random(UG_FLOAT32, b), Random(UG_FLOAT32, addend)});
  }
}

// Keeps a loop's state small.
X Squash(const Ops& o, X x) {
  return o.Op("Maximum", {o.Op("Minimum", {x, o.Number(2)}), o.Number(-2)});
}

X Recur(const Ops& o, int trips, X state, X weights) {
  return o.Loop(trips, state, [=](const Ops& in, X h) { return Squash(in, in.Dot(h, weights)); });
}

TEST_F(DenseFusion, ARightOperandThatIsUsedAgainIsPackedOnce) {
  const std::vector<Sizes> shapes = {{3, 37}, {37, 37}};
  const std::vector<std::string> packed = {"= Pack ", "PackedProduct"};
  Check({
      {"loop", shapes, MODEL(Recur(o, 3, x[0], x[1])), packed},
      {"no trips", shapes, MODEL(Recur(o, 0, x[0], x[1]))},
      {"nested loops", shapes,
       MODEL(o.Loop(2, x[0], [w = x[1]](const Ops& in, X h) { return Recur(in, 2, h, w); })),
       packed},
      {"changing operand",
       {{17, 17}},
       MODEL(o.Loop(2, x[0], [](const Ops& in, X h) { return Squash(in, in.Dot(h, h)); })),
       {"!Pack"}},
      {"unrolled", shapes,
       [](const Ops& o, const Tensors& x) {
         X h = x[0];
         for (int i = 0; i < 4; ++i) h = Squash(o, o.Dot(h, x[1], false, true));
         return h;
       },
       packed},
      {"used once", shapes, MODEL(o.Dot(x[0], x[1])), {"!Pack"}},
      {"constant",
       {{3, 37}},
       [this](const Ops& o, const Tensors& x) {
         Array weights = harness::Filled(o.dtype, {21, 37}, 0);
         std::iota(weights.values.begin(), weights.values.end(), -300);
         return o.Dot(x[0], Make(weights), false, true);
       },
       {"PackedProduct", "!= Pack "}},
  });
}

TEST_F(DenseFusion, ALoopMultipliesTheTermsOfSeveralTripsAtOnce) {
  const std::vector<Sizes> shapes = {{33, 37}, {7, 33}, {7, 37}};
  const auto sum = [](int trips, bool looks) {
    return [=](const Ops& o, const Tensors& x) {
      return o.Loop(trips, x[0], [=](const Ops& in, X total) {
        X more = in.Dot(
            x[1], in.Add(x[2], looks ? in.Slice(Squash(in, total), {0, 0}, {7, 37}) : in.trip),
            true);
        return in.Op("Sub", {total, more});
      });
    };
  };
  // The buffer holds 9 trips.
  for (const int trips : {0, 1, 9, 10, 30})
    Check({{"sum", shapes, sum(trips, false), {"DeferredProduct"}}});
  Check({{"the loop reads the sum", shapes, sum(3, true), {"!Deferred"}}});
  Check({{"weights", {{3, 37}, {37, 37}}, MODEL(Recur(o, 3, x[0], x[1])), {"DeferredProduct"}}},
        /*of_gradient=*/true);
}

TEST_F(DenseFusion, WindowsTakeInBiasAndRelu) {
  const Sizes image = {2, 7, 5, 3}, filter = {3, 3, 3, 5};
  Check({
      {"layer",
       {image, filter, {5}},
       MODEL(o.Relu(o.Op("BiasAdd", {o.Convolve(x[0], x[1]), x[2]}))),
       {"Window(ConvGeneral, AddV2, Relu)"}},
      {"depthwise",
       {image, filter, {1, 15}},
       MODEL(o.Add(x[2], o.Convolve(x[0], x[1], "DepthwiseConv2dNative"))),
       {"Window(ConvGeneral, AddV2)"}},
      {"along the width",
       {image, filter, {5, 1}},
       MODEL(o.Relu(o.Add(o.Convolve(x[0], x[1]), x[2]))),
       {"!Window"}},
      {"channels first",
       {{2, 3, 7, 5}, filter, {5}},
       MODEL(o.Relu(o.Add(o.Convolve(x[0], x[1], "Conv2D", "NCHW"), x[2])))},
  });
  const std::vector<std::string> fused = {"Window(ConvGeneral, Relu)",
                                          "Window(MaxPoolGeneral, ReluGrad)"};
  Check(
      {
          {"pool", {image, filter}, MODEL(o.Pool(o.Relu(o.Convolve(x[0], x[1])), 2)), fused},
          {"overlaps", {image, filter}, MODEL(o.Pool(o.Relu(o.Convolve(x[0], x[1])), 3)), fused},
          {"another image", {image}, MODEL(o.Pool(o.Op("Neg", {o.Relu(x[0])}), 2)), {"!Window"}},
      },
      /*of_gradient=*/true);
}

}  // namespace
}  // namespace ug::test
