// Reductions, scans and the positions of extremes.

#include <cmath>
#include <utility>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

constexpr double kInf = INFINITY, kNan = NAN;

struct Fold {
  double identity;
  double (*combine)(double, double);
};
constexpr Fold kSum{0, [](double x, double y) { return x + y; }};
constexpr Fold kProd{1, [](double x, double y) { return x * y; }};
constexpr Fold kMax{-kInf, std::fmax};
constexpr Fold kMin{kInf, std::fmin};

bool Names(const Array& axes, int64_t axis, int64_t rank) {
  for (const double named : axes.values) {
    if (named == axis || named == axis - rank) return true;
  }
  return false;
}

// Calls visit(i, j) for each element i of inputs[0] in order, where j is the element of the
// reduction over inputs[1] that it belongs to.
void ForEachTerm(const Arrays& inputs, const std::function<void(int64_t, int64_t)>& visit) {
  const Sizes& shape = inputs[0].shape;
  const int64_t rank = std::ssize(shape), count = CountOf(shape);
  for (int64_t i = 0; i < count; ++i) {
    int64_t j = 0;
    for (int64_t axis = 0, stride = count; axis < rank; ++axis) {
      stride /= shape[axis];
      if (!Names(inputs[1], axis, rank)) j = j * shape[axis] + i / stride % shape[axis];
    }
    visit(i, j);
  }
}

Array Reduce(const Arrays& inputs, Fold fold, bool keep_dims) {
  const Array& x = inputs[0];
  Sizes shape;
  for (int64_t axis = 0; axis < std::ssize(x.shape); ++axis) {
    const bool reduced = Names(inputs[1], axis, std::ssize(x.shape));
    if (!reduced || keep_dims) shape.push_back(reduced ? 1 : x.shape[axis]);
  }
  Array result = Filled(x.dtype, shape, fold.identity);
  ForEachTerm(inputs, [&](int64_t i, int64_t j) {
    result.values[j] = fold.combine(result.values[j], x.values[i]);
  });
  return result;
}

ReferenceFunction Reducing(Fold fold, bool keep_dims = false) {
  return [=](const Arrays& inputs) { return Arrays{Reduce(inputs, fold, keep_dims)}; };
}

ReferenceFunction Averaging(bool keep_dims) {
  return [=](const Arrays& inputs) {
    Array mean = Reduce(inputs, kSum, keep_dims);
    for (double& value : mean.values) value = value * mean.values.size() / inputs[0].values.size();
    return Arrays{mean};
  };
}

ReferenceFunction Scanning(Fold fold, bool exclusive, bool reverse) {
  return [=](const Arrays& inputs) {
    // Reversing all elements reverses every axis, and only the scanned one matters.
    Array result = inputs[0];
    Values running(result.values.size(), fold.identity);
    ForEachTerm(inputs, [&](int64_t i, int64_t j) {
      double& value = result.values[reverse ? result.values.size() - 1 - i : i];
      const double before = std::exchange(running[j], fold.combine(running[j], value));
      value = exclusive ? before : running[j];
    });
    return Arrays{result};
  };
}

// Exact zeros, alone and together along each axis.
Array WithZeros() { return F64({2, 2, 3}, {0, 2, 3, 0, 0, -1.5, 0.5, 1.25, -2, 4, 0, 3}); }

void AddReductionRows(Rows& rows) {
  const std::pair<Sizes, Array> cases[] = {
      {{}, Ints({})},
      {{3, 2}, Ints({})},
      {{3, 37}, I64(1)},
      {{3, 4, 2}, Ints({0})},
      {{3, 4, 2}, Ints({-2})},
      {{3, 4, 2}, Ints({2, 0})},
      {{3, 1, 2, 2}, I64({2}, {-1, 1})},
      {{3, 4, 2}, Ints({0, 1, 2})},
      {{0, 3}, Ints({1})},
      {kShapes[3], Ints({0})},
      {kShapes[3], Ints({1})},
  };
  bool keep_dims = false;
  for (const auto& [shape, axes] : cases) {
    keep_dims = !keep_dims;
    const harness::Attributes keep = {{"keep_dims", keep_dims}};
    const Operand mask = Drawn(UG_BOOL, shape, 0, 2);
    rows.Add("Sum", {Floats(shape, 0, 2), axes}, keep).Reference(Reducing(kSum, keep_dims));
    rows.Add("Mean", {Floats(shape), axes}, keep).Reference(Averaging(keep_dims));
    rows.Add("LogSumExp", {Floats(shape), axes}, keep).Reference([=](Arrays in) {
      for (double& x : in[0].values) x = std::exp(x);
      Arrays sums = Reducing(kSum, keep_dims)(in);
      for (double& sum : sums[0].values) sum = std::log(sum);
      return sums;
    });
    rows.Add("Prod", {Floats(shape, 0.9, 1.1), axes}, keep).Reference(Reducing(kProd, keep_dims));
    rows.Add("Max", {Floats(shape), axes}, keep).Reference(Reducing(kMax, keep_dims));
    rows.Add("Min", {Floats(shape), axes}, keep).Reference(Reducing(kMin, keep_dims));
    rows.Add("Any", {mask, axes}, keep).Reference(Reducing(kMax, keep_dims));
    rows.Add("All", {mask, axes}, keep).Reference(Reducing(kMin, keep_dims));
  }
  for (const auto& [op, fold] :
       {std::pair{"Sum", kSum}, {"Prod", kProd}, {"Max", kMax}, {"Min", kMin}}) {
    rows.Add(op, {Floats({0, 3}), I32(0)}).Reference(Reducing(fold)).Gradient({F64({0, 3}, {})});
    rows.Add(op, {Drawn(UG_INT64, {3, 4}, -9, 9), I32(1)}).Reference(Reducing(fold));
  }
  for (const char* op : {"Sum", "Mean", "Prod", "Max", "Min"}) {
    rows.Add(op, {Floats({2, 3}), I32(2)}).Fails("axis 2");
    rows.Add(op, {Floats({2, 3}), Ints({1, -1})}).Fails("twice");
  }
  for (const Array& axes : {Ints({2}), Ints({0}), Ints({1, 2}), Ints({0, 2})}) {
    rows.Add("Prod", {WithZeros(), axes}).Reference(Reducing(kProd));
  }
  rows.Add("LogSumExp", {F64({4, 2}, {-kInf, -kInf, -kInf, 2, kInf, 1000, 1e300, 1e300}), I32(1)})
      .Gives(F64({4}, {-kInf, 2, kInf, 1e300}))
      .Gradient({F64({4, 2}, {0, 0, 0, 1, 1, 0, 0.5, 0.5})});
  rows.Add("LogSumExp", {Floats({0}), I32(0)}).Gives(F64(-kInf)).Gradient({F64({0}, {})});
  rows.Add("Max", {F64({3}, {3, 3, 1}), I32(0)}).Gives(F64(3)).Gradient({F64({3}, {0.5, 0.5, 0})});
  rows.Add("Mean", {Floats({0}), I32(0)}).Gives(F64(kNan)).Gradient({F64({0}, {})});
  rows.Add("Mean", {I32({2, 2}, {INT32_MAX, INT32_MAX, -3, 0}), I32(1)})
      .Gives(I32({2}, {INT32_MAX, -1}));
  rows.Add("Mean", {I32({0}, {}), I32(0)}).Gives(I32(0));
  rows.Add("All", {Bools({0}, {}), I32(0)}).Gives(Bools({}, {1}));
  rows.Add("Any", {Bools({0}, {}), I32(0)}).Gives(Bools({}, {0}));
}

void AddScanRows(Rows& rows) {
  for (const auto& [op, fold] : {std::pair{"Cumsum", kSum}, {"Cumprod", kProd}}) {
    for (const bool exclusive : {false, true}) {
      for (const bool reverse : {false, true}) {
        rows.Add(op, {WithZeros(), I32(exclusive == reverse ? -1 : 1)},
                 {{"exclusive", exclusive}, {"reverse", reverse}})
            .Reference(Scanning(fold, exclusive, reverse));
      }
    }
    const ReferenceFunction plain = Scanning(fold, false, false);
    rows.Add(op, {Floats({19, 2}, 0.5, 1.5), I64(0)}).Reference(plain);
    rows.Add(op, {Floats({2, 0}), I32(1)}).Reference(plain);
    rows.Add(op, {Drawn(UG_INT32, {2, 5}, -3, 4), I32(1)}).Reference(plain);
    rows.Add(op, {Floats({2}), I32(-2)}).Fails("axis -2");
    rows.Add(op, {Floats({2}), Ints({0})}).Fails("axis must have rank 0");
  }
  rows.Add("Cumsum", {Floats(kShapes[3], 0, 2), I32(0)}).Reference(Scanning(kSum, false, false));
  // The product of what follows the zero overflows, but it never counts.
  rows.Add("Cumprod", {F64({5}, {2, 0, 1e200, 1e200, 1}), I32(0)})
      .Gives(F64({5}, {2, 0, 0, 0, 0}))
      .Gradient({F64({5}, {1, kInf, 0, 0, 0})})
      .AsWritten();
}

}  // namespace

UG_OP_ROWS(rows) {
  AddReductionRows(rows);
  AddScanRows(rows);

  const Array x = F64({2, 3}, {1, 7, 7, 4, -2, -2});
  rows.Add("ArgMax", {x, I32(-1)}).Gives(I64({2}, {1, 0}));
  rows.Add("ArgMin", {x, I64(1)}).Gives(I64({2}, {0, 1}));
  rows.Add("ArgMax", {x, I32(0)}, {{"output_type", UG_INT32}}).Gives(I32({3}, {1, 0, 0}));
  for (const char* op : {"ArgMax", "ArgMin"}) {
    rows.Add(op, {Floats({0, 2}), I32(1)}).Gives(I64({0}, {}));
    rows.Add(op, {Floats({2, 0}), I32(1)}).Fails("empty");
    rows.Add(op, {x, I32(2)}).Fails("axis 2");
  }
}

}  // namespace ug::test
