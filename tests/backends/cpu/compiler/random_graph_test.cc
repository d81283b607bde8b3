// Seeded random graphs give the same results compiled as op by op.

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

// Draws the same numbers with every standard library.
class Dice {
 public:
  explicit Dice(int seed) : engine_(seed) {}

  int64_t Below(size_t count) { return static_cast<int64_t>(engine_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }
  Sizes Shuffled(Sizes values) {
    for (size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[Below(i)]);
    return values;
  }

 private:
  std::mt19937 engine_;
};

using Names = std::vector<const char*>;

Sizes ShapeOf(const UG_Tensor* tensor) {
  Sizes shape;
  for (int i = 0; i < UG_TensorRank(tensor); ++i) shape.push_back(UG_TensorDim(tensor, i));
  return shape;
}

bool IsFloat(const UG_Tensor* tensor) { return Array{UG_TensorType(tensor)}.is_float(); }

bool BroadcastsTo(const Sizes& from, const Sizes& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](int64_t a, int64_t b) { return a == b || a == 1; });
}

// Inputs that broadcast to one shape. The largest span many tiles and several threads.
Arrays RandomInputs(Dice& dice, int64_t most_elements) {
  Sizes shape;
  do {
    shape.assign(1 + dice.Below(4), 0);
    for (int64_t& dim : shape)
      dim = dice.Pick<int64_t>({1, 2, 3, 4, 6, 7, 17, 64, 129, 1031, 5003});
  } while (CountOf(shape) > most_elements || CountOf(shape) < most_elements / 100);
  if (dice.OneIn(30)) shape[dice.Below(shape.size())] = 0;
  const auto dtype =
      dice.Pick<UG_DataType>({UG_FLOAT32, UG_FLOAT32, UG_FLOAT64, UG_FLOAT64, UG_INT32});
  const bool special = dtype != UG_INT32 && dice.OneIn(4);
  Arrays inputs(4, {dtype, shape});
  for (int64_t& dim : inputs[2].shape) dim = dice.OneIn(2) ? 1 : dim;
  inputs[3].shape.assign(shape.begin() + dice.Below(shape.size() + 1), shape.end());
  for (Array& input : inputs) {
    input.values.resize(CountOf(input.shape));
    for (double& value : input.values) {
      value = static_cast<double>(dice.Below(2001) - 1000) / (dtype == UG_INT32 ? 1 : 701);
    }
    if (special && !input.values.empty() && dice.OneIn(2)) {
      input.values[dice.Below(input.values.size())] = dice.Pick<double>({NAN, INFINITY, -INFINITY});
    }
  }
  return inputs;
}

// Adds random ops to a trace.
class Grower {
 public:
  struct Value {
    UG_Tensor* tensor;
    // No sum of floats leads to it, so every bit must agree. Only such values meet a jump or a
    // pole.
    bool exact;
  };

  Grower(int seed, UG_Context* ctx, const Tensors& inputs, UG_Status* status)
      : dice_(seed), ctx_(ctx), status_(status) {
    for (UG_Tensor* input : inputs) values_.push_back({input, true});
  }

  // Returns `count` of the values, the last ones more likely.
  std::vector<Value> Grow(int count) {
    using Step = Value (Grower::*)(Value);
    const std::vector<Step> steps = {
        &Grower::Unary,     &Grower::Unary,   &Grower::Binary,   &Grower::Binary,
        &Grower::Binary,    &Grower::Binary,  &Grower::Scale,    &Grower::Select,
        &Grower::Convert,   &Grower::Reduce,  &Grower::Reduce,   &Grower::Centre,
        &Grower::Transpose, &Grower::Reshape, &Grower::Slice,    &Grower::Reverse,
        &Grower::Spread,    &Grower::Update,  &Grower::Multiply, &Grower::Interrupt};
    for (int64_t n = 3 + dice_.Below(30); n > 0 && UG_GetCode(status_) == UG_OK; --n) {
      const Step step = dice_.Pick(steps);
      values_.push_back((this->*step)(Any()));
    }
    std::vector<Value> results = {values_.back()};
    while (results.size() < count) results.push_back(Any());
    return results;
  }

 private:
  Value Any() {
    const size_t among = dice_.OneIn(3) ? values_.size() : 3;
    return values_[values_.size() - 1 - dice_.Below(among)];
  }

  // A value that broadcasts to `shape`, of the dtype of `x`.
  Value Partner(Value x, const Sizes& shape) {
    for (int tries = 0; tries < 20; ++tries) {
      const Value y = dice_.Pick(values_);
      if (UG_TensorType(y.tensor) == UG_TensorType(x.tensor) &&
          BroadcastsTo(ShapeOf(y.tensor), shape)) {
        return y;
      }
    }
    return Number(x, 2);
  }
  Value Partner(Value x) { return Partner(x, ShapeOf(x.tensor)); }

  Value Constant(const Array& array) { return {harness::NewTensor(ctx_, array, status_), true}; }
  Value Number(Value like, double number) {
    return Constant({UG_TensorType(like.tensor), {}, {number}});
  }
  Value Ints(const Sizes& list) {
    return Constant({UG_INT64, {std::ssize(list)}, Values(list.begin(), list.end())});
  }

  Value Apply(const char* op, const std::vector<Value>& operands, const Attributes& attrs = {}) {
    Tensors inputs;
    for (const Value& operand : operands) inputs.push_back(operand.tensor);
    const Tensors outputs = Execute(ctx_, op, attrs, inputs, status_);
    if (outputs.empty()) return values_[0];
    return {outputs[0], std::ranges::all_of(operands, &Value::exact)};
  }

  static Value Summed(Value x) { return {x.tensor, x.exact && !IsFloat(x.tensor)}; }
  // Keeps values small, so that nothing magnifies the rounding of a sum.
  Value Tamed(Value x) { return IsFloat(x.tensor) ? Apply("Tanh", {x}) : x; }

  Value Unary(Value x) {
    if (!IsFloat(x.tensor)) return Apply(dice_.Pick(Names{"Neg", "Abs", "Sign", "Square"}), {x});
    if (!x.exact) return Apply(dice_.Pick(Names{"Neg", "Tanh", "Sigmoid"}), {x});
    return Apply(
        dice_.Pick(Names{"Neg", "Abs", "Relu", "Square", "Floor", "Sin", "Softplus", "Elu"}), {x});
  }

  Value Binary(Value x) {
    Value y = Partner(x);
    if (dice_.OneIn(2)) std::swap(x, y);
    if (IsFloat(x.tensor) && dice_.OneIn(5)) {
      return Apply("RealDiv", {x, Apply("Sqrt", {Apply("Exp", {Tamed(y)})})});
    }
    if (x.exact && y.exact && dice_.OneIn(4)) {
      return Apply(dice_.Pick(Names{"Maximum", "Minimum", "SquaredDifference"}), {x, y});
    }
    return Apply(dice_.Pick(Names{"AddV2", "Sub", "Mul"}), {x, y});
  }

  Value Scale(Value x) {
    const Value scaled = Apply("Mul", {Number(x, dice_.Pick<double>({-1, 0, 1, 2})), Partner(x)});
    return Apply("AddV2", {x, scaled});
  }

  Value Select(Value x) {
    const Value y = Partner(x);
    if (!x.exact || !y.exact) return Apply("AddN", {x, Tamed(x), x});
    const Value which = Apply(dice_.Pick(Names{"Less", "GreaterEqual", "NotEqual"}), {x, y});
    return Apply("SelectV2", {which, Partner(x), x});
  }

  Value Convert(Value x) {
    if (!x.exact) return x;
    const auto via = dice_.Pick<UG_DataType>({UG_FLOAT64, UG_INT32, UG_INT64, UG_UINT8, UG_BOOL});
    const Value y = Apply("Cast", {x}, {{"DstT", via}});
    return Apply("Cast", {y}, {{"DstT", UG_TensorType(x.tensor)}});
  }

  Sizes SomeAxes(Value x) {
    const int rank = UG_TensorRank(x.tensor);
    const int64_t style = dice_.Below(4), cut = dice_.Below(rank + 1);
    Sizes axes;
    for (int i = 0; i < rank; ++i) {
      if (style == 0 ? dice_.OneIn(2) : style == 1 ? i < cut : i >= cut) axes.push_back(i);
    }
    return axes;
  }

  Value Reduced(Value x, bool keep_dims) {
    const Value axes = Ints(SomeAxes(x));
    const Attributes attrs = {{"keep_dims", keep_dims}};
    if (x.exact && dice_.OneIn(2)) return Apply(dice_.Pick(Names{"Max", "Min"}), {x, axes}, attrs);
    return Summed(Apply(IsFloat(x.tensor) ? "Mean" : "Sum", {x, axes}, attrs));
  }
  Value Reduce(Value x) { return Reduced(x, dice_.OneIn(2)); }

  Value Centre(Value x) {
    values_.push_back(Reduced(x, true));
    values_.push_back(Unary(values_.back()));
    return Apply(dice_.Pick(Names{"Sub", "Mul"}), {x, values_.back()});
  }

  Value Transpose(Value x) {
    Sizes order(UG_TensorRank(x.tensor));
    std::iota(order.begin(), order.end(), 0);
    return Apply("Transpose", {x, Ints(dice_.Shuffled(order))});
  }

  Value Reshape(Value x) {
    Sizes shape = dice_.Shuffled(ShapeOf(x.tensor));
    if (shape.size() > 1 && dice_.OneIn(2)) {
      shape[0] *= shape.back();
      shape.pop_back();
    }
    return Apply("Reshape", {x, Ints(shape)});
  }

  // `x`, and the begin, end and strides of a part of it.
  std::vector<Value> SomePart(Value x) {
    Sizes begin, end, strides;
    for (const int64_t dim : ShapeOf(x.tensor)) {
      const bool whole = dim < 3 || dice_.OneIn(2);
      strides.push_back(whole ? 1 : dice_.Pick<int64_t>({1, 1, 2, -1}));
      begin.push_back(whole ? 0 : dice_.Below(2));
      end.push_back(whole ? dim : dim - dice_.Below(2));
      if (strides.back() < 0) std::swap(begin.back(), end.back());
    }
    return {x, Ints(begin), Ints(end), Ints(strides)};
  }

  Value Slice(Value x) { return Apply("StridedSlice", SomePart(x)); }

  Value Update(Value x) {
    std::vector<Value> operands = SomePart(x);
    const Value part = Apply("StridedSlice", operands);
    const Value other = Partner(part);
    operands.push_back(dice_.OneIn(2) ? other : Apply("AddV2", {part, other}));
    return Apply("TensorStridedSliceUpdate", operands);
  }

  Value Reverse(Value x) { return Apply("ReverseV2", {x, Ints(SomeAxes(x))}); }
  Value Spread(Value x) { return Apply("BroadcastTo", {Partner(x), Ints(ShapeOf(x.tensor))}); }

  // An op that no loop can hold, after which earlier values are needed again.
  Value Interrupt(Value x) {
    if (!IsFloat(x.tensor) || UG_TensorRank(x.tensor) == 0) return x;
    const Value cheap = Scale(x);
    const Value gate = Apply("Softmax", {Tamed(cheap)});
    return Apply("AddV2", {Apply("Mul", {gate, cheap}), x});
  }

  Value Multiply(Value x) {
    const Sizes shape = ShapeOf(x.tensor);
    if (!IsFloat(x.tensor) || shape.size() != 2 || shape[0] > 129) return x;
    const Value scaled =
        Apply("Mul", {Tamed(x), Number(x, 1.0 / static_cast<double>(1 + shape[1]))});
    return Summed(Apply("MatMul", {x, scaled}, {{"transpose_b", true}}));
  }

  Dice dice_;
  UG_Context* const ctx_;
  UG_Status* const status_;
  std::vector<Value> values_;
};

constexpr int kResults = 3;

// The results of a random graph and, for half of the seeds, their gradients. Tracing it says which
// of these are exact.
Model RandomModel(int seed, std::vector<bool>& exact) {
  return [seed, &exact](UG_Context* ctx, const Tensors& inputs, UG_Status* status) {
    const Owned<UG_Context> tape(UG_NewTape(ctx, 0, status));
    for (UG_Tensor* input : inputs) UG_Watch(tape.get(), input, status);
    Tensors outputs;
    for (const Grower::Value& value : Grower(seed, tape.get(), inputs, status).Grow(kResults)) {
      exact[outputs.size()] = value.exact;
      outputs.push_back(value.tensor);
    }
    outputs.resize(exact.size());
    if (seed % 2 == 0 && IsFloat(inputs[0])) {
      UG_Gradient(tape.get(), outputs.data(), nullptr, kResults, inputs.data(),
                  static_cast<int>(inputs.size()), &outputs[kResults], status);
    }
    return outputs;
  };
}

// Terms that cancel leave an error on the scale of the largest result.
harness::Tolerance ToleranceForSums(const Array& expected) {
  double largest = 1;
  for (const double value : expected.values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return {0, largest * (expected.dtype == UG_FLOAT32 ? 1e-4 : 1e-12)};
}

class RandomGraphs : public ApiTest {
 protected:
  RandomGraphs() {
    UG_ContextOptions* options = UG_NewContextOptions(status);
    UG_SetOptimization(options, 0, status);
    op_by_op_ = Own(UG_NewEagerContext(options, status));
    UG_DeleteContextOptions(options);
  }

  Arrays Evaluate(UG_Context* context, UG_Function* function, const Arrays& inputs) {
    const Owned<UG_Context> scope(UG_NewScope(context, status));
    Tensors arguments;
    for (const Array& input : inputs) {
      arguments.push_back(harness::NewTensor(scope.get(), input, status));
    }
    // A call would fall back to running op by op if a pass failed.
    UG_DeleteBuffer(UG_DescribePlan(context, function, arguments.data(),
                                    static_cast<int>(arguments.size()), status));
    Arrays results;
    for (const UG_Tensor* result : Call(function, arguments, scope.get())) {
      results.push_back(Read(result));
    }
    return results;
  }

  void ExpectAgreement(int first_seed, int count, int64_t most_elements) {
    for (int seed = first_seed; seed < first_seed + count; seed += kStride) {
      Dice dice(~seed);
      const Arrays inputs = RandomInputs(dice, most_elements);
      std::vector<bool> exact(kResults + inputs.size());
      const Owned<UG_Function> function = harness::NewFunction(
          "random", static_cast<int>(exact.size()), RandomModel(seed, exact), status);
      const Arrays expected = Evaluate(op_by_op_, function.get(), inputs);
      const Arrays compiled = Evaluate(eager, function.get(), inputs);
      const Arrays again = Evaluate(eager, function.get(), inputs);
      ASSERT_TRUE(Ok()) << "seed " << seed;
      for (size_t i = 0; i < expected.size(); ++i) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", output " << i);
        const auto tolerance = exact[i] ? harness::Tolerance() : ToleranceForSums(expected[i]);
        EXPECT_EQ(harness::Difference(compiled[i], expected[i], tolerance), "");
        EXPECT_EQ(harness::Difference(again[i], compiled[i], {}), "");
      }
    }
  }

 private:
  UG_Context* op_by_op_;
};

TEST_F(RandomGraphs, AgreeOnAFewElements) { ExpectAgreement(0, 600, 50); }
TEST_F(RandomGraphs, AgreeWithinAFewTiles) { ExpectAgreement(10000, 300, 4000); }
TEST_F(RandomGraphs, AgreeAcrossThreads) { ExpectAgreement(20000, 30, 100000); }

}  // namespace
}  // namespace ug::test
