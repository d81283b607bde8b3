#include "benchmarks/workloads.h"

#include <cmath>
#include <numeric>
#include <random>

#include "unigrad/unigrad.h"

namespace ug::bench {
namespace {

using harness::Sizes;
using harness::Tensors;
using Kind = Input::Kind;

// A tensor with the context and status that ops on it use.
struct X {
  UG_Context* ctx;
  UG_Tensor* t;
  UG_Status* s;

  X With(UG_Tensor* other) const { return {ctx, other, s}; }
  X Like(double value) const { return With(UG_NewScalar(ctx, UG_TensorType(t), value, s)); }
  template <typename Op, typename... Arguments>
  X Then(Op op, Arguments... arguments) const {
    return With(op(ctx, t, arguments..., s));
  }
};
using Xs = std::vector<X>;

X operator+(X a, X b) { return a.Then(UG_AddV2, b.t); }
X operator-(X a, X b) { return a.Then(UG_Sub, b.t); }
X operator*(X a, X b) { return a.Then(UG_Mul, b.t); }
X operator+(double a, X b) { return b.Like(a) + b; }
X operator-(double a, X b) { return b.Like(a) - b; }
X operator*(double a, X b) { return b.Like(a) * b; }
X Dot(X a, X b) {
  return UG_TensorRank(a.t) > 2 ? a.Then(UG_BatchMatMulV2, b.t, 0, 0)
                                : a.Then(UG_MatMul, b.t, 0, 0);
}
X Reshape(X x, const Sizes& shape) { return x.Then(UG_Reshape, shape.data(), shape.size()); }
X Transpose(X x, const Sizes& order) { return x.Then(UG_Transpose, order.data(), order.size()); }
X RowMean(X x) { return x.Then(UG_Mean, Sizes{-1}.data(), 1, 1); }
X Slice(X x, int64_t begin, int64_t size) { return x.Then(UG_Slice, &begin, 1, &size, 1); }

X Mean(X x) {
  Sizes axes(std::max(UG_TensorRank(x.t), 0));
  std::iota(axes.begin(), axes.end(), 0);
  return x.Then(UG_Mean, axes.data(), axes.size(), 0);
}

X CrossEntropy(X logits, X labels) {
  return Mean(logits.Then(UG_SparseSoftmaxCrossEntropyWithLogits, labels.t));
}

harness::Model ModelOf(std::function<Xs(const Xs&)> body) {
  return [body = std::move(body)](UG_Context* ctx, const Tensors& inputs, UG_Status* s) {
    Xs xs;
    for (UG_Tensor* input : inputs) xs.push_back({ctx, input, s});
    Tensors outputs;
    for (const X& output : body(xs)) outputs.push_back(output.t);
    return outputs;
  };
}

harness::Model Loss(X (*loss)(const Xs&)) {
  return ModelOf([loss](const Xs& in) { return Xs{loss(in)}; });
}

// Runs state = step(i, state) for i in [0, count). `step` gets i, then the state.
Xs Loop(int count, const Xs& state, const std::function<Xs(const Xs&)>& step) {
  const X& any = state[0];
  Tensors variables = {UG_NewScalar(any.ctx, UG_INT32, 0, any.s)};
  for (const X& x : state) variables.push_back(x.t);
  const auto size = static_cast<int>(variables.size());
  const auto condition = harness::NewFunction(
      "condition", 1,
      ModelOf([&](const Xs& v) { return Xs{v[0].Then(UG_Less, v[0].Like(count).t)}; }), any.s);
  const auto body = harness::NewFunction("body", size, ModelOf([&](const Xs& v) {
                                           Xs next = step(v);
                                           next.insert(next.begin(), 1 + v[0]);
                                           return next;
                                         }),
                                         any.s);
  Tensors outputs(size);
  UG_While(any.ctx, condition.get(), body.get(), variables.data(), size, outputs.data(), nullptr,
           any.s);
  Xs final;
  for (int i = 1; i < size; ++i) final.push_back(any.With(outputs[i]));
  return final;
}

X Rosenbrock(const Xs& in) {
  const X x = in[0];
  const X a = Slice(x, 1, 99) - Slice(x, 0, 99) * Slice(x, 0, 99);
  const X b = 1 - Slice(x, 0, 99);
  return Mean(100 * a * a + b * b);
}

X Perceptron(const Xs& in) {
  const size_t layers = in.size() - 2;
  X h = in[layers];
  for (size_t i = 0; i + 1 < layers; ++i) h = Dot(h, in[i]).Then(UG_Relu);
  return CrossEntropy(Dot(h, in[layers - 1]), in.back());
}

Workload Mlp(const char* name, int64_t batch, const Sizes& widths) {
  Workload mlp{name,
               {},
               {{Kind::kNormal, {batch, widths[0]}}, {Kind::kLabel, {batch}}},
               0,
               Loss(Perceptron)};
  for (size_t i = 0; i + 1 < widths.size(); ++i) {
    mlp.parameters.push_back({Kind::kWeight, {widths[i], widths[i + 1]}});
    // The first layer's input needs no gradient.
    mlp.flops += (i == 0 ? 4.0 : 6.0) * batch * widths[i] * widths[i + 1];
  }
  return mlp;
}

X Gelu(const Xs& in) {
  const X x = in[0];
  return Mean(0.5 * x * (1 + (0.7978845608 * (x + 0.044715 * x * x * x)).Then(UG_Tanh)));
}

X Pendulum(const Xs& in) {
  const X q = Loop(10000, {in[0], 0 * in[0]}, [&](const Xs& v) {
    const X p = v[2] - 0.001 * (9.81 * v[1].Then(UG_Sin) + v[2].With(in[1].t) * v[2]);
    return Xs{v[1] + 0.001 * p, p};
  })[0];
  return q * q;
}

X Rnn(const Xs& in) {
  const X h = Loop(100, {in[3]}, [&](const Xs& v) {
    const X x = v[0].With(in[2].t).Then(UG_GatherV2, v[0].t, 0, 0);
    return Xs{(Dot(x, in[0]) + Dot(v[1], in[1])).Then(UG_Tanh)};
  })[0];
  return Mean(h * h);
}

X Cnn(const Xs& in) {
  const int64_t ones[] = {1, 1, 1, 1};
  const int64_t window[] = {1, 2, 2, 1};
  X h = in[3];
  for (const X& filter : {in[0], in[1]}) {
    h = h.Then(UG_Conv2D, filter.t, ones, 4, "SAME", nullptr, 0, nullptr, 0).Then(UG_Relu);
    h = h.Then(UG_MaxPool, window, 4, window, 4, "VALID", nullptr, 0);
  }
  return CrossEntropy(Dot(Reshape(h, {64, -1}), in[2]), in[4]);
}

X Transformer(const Xs& in) {
  const auto norm = [](X v) {
    v = v - RowMean(v);
    return v * (1e-5 + RowMean(v * v)).Then(UG_Rsqrt);
  };
  const auto split = [](X v, const Sizes& order) {
    return Transpose(Reshape(v, {8, 128, 4, -1}), order);
  };
  X x = in[6];
  const X h = norm(x);
  const X scores = Dot(split(Dot(h, in[0]), {0, 2, 1, 3}), split(Dot(h, in[1]), {0, 2, 3, 1}));
  const X mixed = Dot((0.125 * scores).Then(UG_Softmax), split(Dot(h, in[2]), {0, 2, 1, 3}));
  x = x + Dot(Reshape(Transpose(mixed, {0, 2, 1, 3}), {1024, 256}), in[3]);
  x = x + Dot(Dot(norm(x), in[4]).Then(UG_Relu), in[5]);
  return Mean(x * x);
}

UG_Tensor* NewInput(UG_Context* ctx, const Input& input, UG_DataType dtype, std::mt19937& random,
                    UG_Status* s) {
  harness::Array array =
      harness::Filled(input.kind == Kind::kLabel ? UG_INT64 : dtype, input.shape, input.value);
  if (input.kind != Kind::kConstant) {
    const double fan_in = input.kind == Kind::kWeight
                              ? array.values.size() / static_cast<double>(input.shape.back())
                              : 1;
    std::normal_distribution<double> normal(0, 1 / std::sqrt(fan_in));
    for (double& value : array.values)
      value = input.kind == Kind::kLabel ? random() % 10 : normal(random);
  }
  return harness::NewTensor(ctx, array, s);
}

}  // namespace

std::vector<Workload> Workloads() {
  const Input square{Kind::kWeight, {1024, 1024}};
  const Input projection{Kind::kWeight, {256, 256}};
  return {
      {"rosenbrock_100", {{Kind::kNormal, {100}}}, {}, 0, Loss(Rosenbrock)},
      Mlp("mlp_small", 32, {784, 128, 10}),
      Mlp("mlp_large", 256, {784, 1024, 1024, 10}),
      {"matmul_1024", {}, {square, square}, 2.0 * (1 << 30), Loss([](const Xs& in) {
         return Mean(Dot(in[0], in[1]));
       })},
      {"gelu_1m", {{Kind::kNormal, {1 << 20}}}, {}, 0, Loss(Gelu)},
      {"pendulum_10k",
       {{Kind::kConstant, {}, 1}, {Kind::kConstant, {}, 0.1}},
       {},
       0,
       Loss(Pendulum)},
      {"rnn_100",
       {{Kind::kWeight, {32, 128}}, {Kind::kWeight, {128, 128}}},
       {{Kind::kNormal, {100, 16, 32}}, {Kind::kNormal, {16, 128}}},
       100.0 * 16 * 128 * (4 * 32 + 6 * 128),
       Loss(Rnn)},
      {"cnn",
       {{Kind::kWeight, {3, 3, 1, 32}},
        {Kind::kWeight, {3, 3, 32, 64}},
        {Kind::kWeight, {3136, 10}}},
       {{Kind::kNormal, {64, 28, 28, 1}}, {Kind::kLabel, {64}}},
       64.0 * (4 * 784 * 9 * 32 + 6 * 196 * 288 * 64 + 6 * 3136 * 10),
       Loss(Cnn)},
      {"transformer_block",
       {projection,
        projection,
        projection,
        projection,
        {Kind::kWeight, {256, 1024}},
        {Kind::kWeight, {1024, 256}}},
       {{Kind::kNormal, {1024, 256}}},
       1024.0 * 256 * (3 * 4 * 256 + 6 * 256 + 2 * 6 * 128 + 2 * 6 * 1024),
       Loss(Transformer)},
  };
}

Tensors NewInputs(UG_Context* scope, const Workload& workload, UG_DataType dtype, UG_Status* s) {
  std::mt19937 random(0);
  Tensors inputs;
  for (const auto* list : {&workload.parameters, &workload.data}) {
    for (const Input& input : *list) inputs.push_back(NewInput(scope, input, dtype, random, s));
  }
  return inputs;
}

Tensors OnDevice(UG_Context* scope, Tensors tensors, UG_Status* s) {
  const harness::Owned<UG_Context> device(UG_WithDevice(scope, "/xla:0", s));
  for (UG_Tensor*& tensor : tensors) tensor = UG_Identity(device.get(), tensor, s);
  return tensors;
}

harness::Model WithGradients(harness::Model loss, int count) {
  return [loss = std::move(loss), count](UG_Context* ctx, const Tensors& in, UG_Status* s) {
    const harness::Owned<UG_Context> tape(UG_NewTape(ctx, 0, s));
    for (int i = 0; i < count; ++i) UG_Watch(tape.get(), in[i], s);
    Tensors out = loss(tape.get(), in, s);
    out.resize(1 + count);
    UG_Gradient(tape.get(), out.data(), nullptr, 1, in.data(), count, out.data() + 1, s);
    return out;
  };
}

}  // namespace ug::bench
