// Activations, biases, layer normalisation, softmax and the cross-entropies.

#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

constexpr double kInf = INFINITY, kLog2 = std::numbers::ln2;

double TanhGelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

// A copy of `x` in which `change` has been applied to each row along the last axis.
Array ChangeRows(Array x, const std::function<void(std::span<double>)>& change) {
  const size_t width = x.shape.back();
  for (size_t i = 0; i < x.values.size(); i += width) change({&x.values[i], width});
  return x;
}

Array Softmax(const Array& logits) {
  return ChangeRows(logits, [](std::span<double> row) {
    double sum = 0;
    for (double& value : row) sum += value = std::exp(value);
    for (double& value : row) value /= sum;
  });
}

Arrays LogSoftmax(const Arrays& inputs) {
  Array result = Softmax(inputs[0]);
  for (double& value : result.values) value = std::log(value);
  return {result};
}

Arrays CrossEntropy(const Arrays& inputs) {
  Array backprop = Softmax(inputs[0]);
  Array loss = Filled(backprop.dtype, {backprop.shape[0]}, 0);
  for (size_t i = 0; i < backprop.values.size(); ++i) {
    const double label = inputs[1].values[i % inputs[1].values.size()];
    loss.values[i / backprop.shape[1]] -= label * std::log(backprop.values[i]);
    backprop.values[i] -= label;
  }
  return {loss, backprop};
}

Arrays SparseCrossEntropy(const Arrays& inputs) {
  Array one_hot = Filled(inputs[0].dtype, inputs[0].shape, 0);
  for (size_t row = 0; row < inputs[1].values.size(); ++row) {
    one_hot.values[row * one_hot.shape[1] + static_cast<size_t>(inputs[1].values[row])] = 1;
  }
  return CrossEntropy({inputs[0], one_hot});
}

ReferenceFunction Normalising(double epsilon) {
  return [epsilon](const Arrays& inputs) {
    return Arrays{ChangeRows(inputs[0], [&](std::span<double> row) {
      const double mean = std::reduce(row.begin(), row.end()) / row.size();
      double variance = 0;
      for (const double value : row) variance += (value - mean) * (value - mean) / row.size();
      for (size_t i = 0; i < row.size(); ++i) {
        row[i] = (row[i] - mean) / std::sqrt(variance + epsilon) * inputs[1].values[i] +
                 inputs[2].values[i];
      }
    })};
  };
}

void AddActivationRows(Rows& rows) {
  const struct {
    const char* op;
    double (*function)(double);
    double slope_at_zero;
    harness::Attributes attributes = {};
  } cases[] = {
      {"Relu", [](double x) { return std::fmax(x, 0); }, 0},
      {"Relu6", [](double x) { return std::fmin(std::fmax(x, 0), 6); }, 0},
      {"LeakyRelu", [](double x) { return x > 0 ? x : x * 0.2F; }, 0.2F},
      {"LeakyRelu", [](double x) { return x > 0 ? x : x * 1.5; }, 1.5, {{"alpha", 1.5}}},
      {"Elu", [](double x) { return x > 0 ? x : std::expm1(x); }, 1},
      {"Selu",
       [](double x) { return x > 0 ? 1.0507009873554805 * x : 1.7580993408473766 * std::expm1(x); },
       1.0507009873554805},
      {"Softplus", [](double x) { return std::log1p(std::exp(x)); }, 0.5},
      {"Gelu", [](double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); }, 0.5},
      {"Gelu", TanhGelu, 0.5, {{"approximate", true}}},
  };
  for (const auto& c : cases) {
    for (const Sizes& shape : kShapes) {
      rows.Add(c.op, {Floats(shape, -8, 8)}, c.attributes).Each(c.function);
    }
    rows.Add(c.op, {F64(0)}, c.attributes).Each(c.function).Gradient({F64(c.slope_at_zero)});
  }
  const Array far = F64({2}, {-kInf, kInf}), ramp = F64({2}, {0, kInf}), step = F64({2}, {0, 1});
  for (const char* op : {"Relu", "Softplus", "Gelu"})
    rows.Add(op, {far}).Gives(ramp).Gradient({step});
  rows.Add("Gelu", {far}, {{"approximate", true}}).Gives(ramp).Gradient({step});
  rows.Add("Relu6", {F64(6)}).Gives(F64(6)).Gradient({F64(0)});
  rows.Add("Relu", {I32({2}, {-3, 4})}).Gives(I32({2}, {0, 4}));
  rows.Add("ReluGrad", {Floats({3, 23}), Floats({3, 23})}).Each([](double upstream, double x) {
    return x > 0 ? upstream : 0;
  });
}

void AddLayerRows(Rows& rows) {
  for (const Sizes& shape : {Sizes{0, 3}, {2, 3, 23}, kShapes[3]}) {
    const Operand x = Floats(shape), vector = Floats({shape.back()});
    rows.Add("BiasAdd", {x, vector}).Each([](double value, double bias) { return value + bias; });
    rows.Add("LayerNorm", {x, vector, vector}).Reference(Normalising(1e-5F));
    rows.Add("Softmax", {x}).Reference([](const Arrays& in) { return Arrays{Softmax(in[0])}; });
    rows.Add("LogSoftmax", {x}).Reference(LogSoftmax);
  }
  const harness::Attributes nchw = {{"data_format", "NCHW"}};
  rows.Add("BiasAdd", {F64({1, 2, 1, 2}, {1, 2, 3, 4}), F64({2}, {10, 20})}, nchw)
      .Gives(F64({1, 2, 1, 2}, {11, 12, 23, 24}));
  rows.Add("BiasAdd", {F64({1, 2}, {1, 2}), F64({2}, {10, 20})}, nchw).Gives(F64({1, 2}, {11, 22}));
  rows.Add("BiasAdd", {Floats({2, 3}), Floats({2})}).Fails("bias is [2]");
  rows.Add("BiasAdd", {Floats({3}), Floats({3})}).Fails("rank 2 or more");

  const Operand three = Floats({3});
  rows.Add("LayerNorm", {F64({3}, {5, 5, 5}), three, three}, {{"epsilon", 0.25}})
      .Reference(Normalising(0.25));
  rows.Add("LayerNorm", {three, Floats({2}), three}).Fails("scale");
  rows.Add("LayerNorm", {three, three, three}, {{"epsilon", -1}}).Fails("epsilon");

  rows.Add("Softmax", {F64({3}, {1000, -kInf, 1000})})
      .Gives(F64({3}, {0.5, 0, 0.5}))
      .Gradient({F64({3}, {0, 0, 0})});
  rows.Add("LogSoftmax", {F64({2}, {1000, -1000})}).Gives(F64({2}, {0, -2000}));
  for (const char* op : {"Softmax", "LogSoftmax"}) {
    rows.Add(op, {Floats({2, 0})}).Gives(F64({2, 0}, {}));
    rows.Add(op, {F64(1)}).Fails("rank 1 or more");
  }
}

void AddLossRows(Rows& rows) {
  const char* const dense = "SoftmaxCrossEntropyWithLogits";
  const char* const sparse = "SparseSoftmaxCrossEntropyWithLogits";
  for (const Sizes& shape : {Sizes{0, 3}, {3, 23}, kShapes[3]}) {
    rows.Add(dense, {Floats(shape), Floats(shape, 0, 2.0 / shape[1])}).Reference(CrossEntropy);
    rows.Add(sparse, {Floats(shape), Drawn(UG_INT64, {shape[0]}, 0, shape[1])})
        .Reference(SparseCrossEntropy);
  }
  rows.Add(dense, {Floats({3, 4}), Floats({4}, 0, 1)}).Reference(CrossEntropy);
  rows.Add(dense, {F64({1, 1}, {7}), F64({1, 2}, {1, 0})})
      .Gives({F64({1}, {kLog2}), F64({1, 2}, {-0.5, 0.5})});
  rows.Add(dense, {Floats({3}), Floats({3})}).Fails("[batch, classes]");

  const Array masked = F64({1, 3}, {-kInf, 0, 0}), backprop = F64({1, 3}, {0, -0.5, 0.5});
  rows.Add(dense, {masked, F64({1, 3}, {0, 1, 0})})
      .Gives({F64({1}, {kLog2}), backprop})
      .Gradient({backprop});
  rows.Add(sparse, {masked, Ints({1})}).Gives({F64({1}, {kLog2}), backprop}).Gradient({backprop});
  rows.Add(sparse, {Floats({2, 3}), Ints({0, 3})}).Fails("labels[1] is 3");
  rows.Add(sparse, {Floats({2, 3}), Ints({-1, 0})}).Fails("labels[0] is -1");
  rows.Add(sparse, {Floats({2, 3}), Ints({0})}).Fails("batch sizes differ");
}

}  // namespace

UG_OP_ROWS(rows) {
  AddActivationRows(rows);
  AddLayerRows(rows);
  AddLossRows(rows);
}

}  // namespace ug::test
