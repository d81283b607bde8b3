// Arithmetic, transcendental functions, comparisons and selection.

#include <cmath>
#include <numbers>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

constexpr double kInf = INFINITY, kNan = NAN, kPi = std::numbers::pi;

using Unary = double (*)(double);
using Binary = double (*)(double, double);

const Sizes kBroadcasts[][2] = {
    {{}, {3, 23}}, {{3, 23}, {23}}, {{4, 1, 2}, {3, 1}}, {{0, 4}, {1, 4}}};

double FloorMod(double x, double y) { return x - std::floor(x / y) * y; }
double Sign(double x) { return x == 0 ? 0 : std::copysign(1, x); }

void AddUnaryRows(Rows& rows) {
  const struct {
    const char* op;
    Unary function;
    double low = -2, high = 2;
  } cases[] = {
      {"Abs", std::fabs},
      {"Neg", [](double x) { return -x; }},
      {"Sign", Sign},
      {"Square", [](double x) { return x * x; }},
      {"Sqrt", std::sqrt, 0.1, 9},
      {"Rsqrt", [](double x) { return 1 / std::sqrt(x); }, 0.1, 9},
      {"Reciprocal", [](double x) { return 1 / x; }, -9, -0.1},
      {"Floor", std::floor},
      {"Ceil", std::ceil},
      {"Round", std::nearbyint},
      {"Exp", std::exp},
      {"Expm1", std::expm1},
      {"Log", std::log, 0.1, 9},
      {"Log1p", std::log1p, -0.9, 9},
      {"Sin", std::sin, -9, 9},
      {"Cos", std::cos, -9, 9},
      {"Tan", std::tan, -1.4, 1.4},
      {"Asin", std::asin, -0.9, 0.9},
      {"Acos", std::acos, -0.9, 0.9},
      {"Atan", std::atan},
      {"Sinh", std::sinh},
      {"Cosh", std::cosh},
      {"Tanh", std::tanh},
      {"Sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }, -9, 9},
      {"Erf", std::erf},
      {"Erfc", std::erfc},
      {"Lgamma", std::lgamma, 0.2, 9},
  };
  for (const auto& c : cases) {
    for (const Sizes& shape : kShapes) {
      rows.Add(c.op, {Floats(shape, c.low, c.high)}).Each(c.function);
    }
  }
  for (const UG_DataType dtype : {UG_INT32, UG_INT64}) {
    const Operand x = Drawn(dtype, {37}, -9, 9);
    rows.Add("Abs", {x}).Each(Unary{std::fabs});
    rows.Add("Neg", {x}).Each([](double v) { return -v; });
    rows.Add("Sign", {x}).Each(Sign);
    rows.Add("Square", {x}).Each([](double v) { return v * v; });
  }

  const double gamma = std::numbers::egamma, zeta3 = 1.2020569031595942;
  rows.Add("Digamma", {F64({3}, {1, 2, 0.5})})
      .Gives(F64({3}, {-gamma, 1 - gamma, -gamma - std::log(4)}));
  rows.Add("Polygamma", {I32(1), F64(1)}).Fails("a is int32");
  rows.Add("Polygamma", {F64({2}, {1, 2}), F64(1)})
      .Gives(F64({2}, {kPi * kPi / 6, -2 * zeta3}))
      .Fixed(0);

  rows.Add("Abs", {F64(0)}).Gives(F64(0)).Gradient({F64(0)});
  rows.Add("Round", {F64({4}, {0.5, 1.5, 2.5, -0.5})}).Gives(F64({4}, {0, 2, 2, 0}));
  rows.Add("Sqrt", {F64(0)}).Gives(F64(0)).Gradient({F64(kInf)});
  rows.Add("Exp", {I32(1)}).Fails("x is int32");
}

void AddBinaryRows(Rows& rows) {
  const struct {
    const char* op;
    Binary function;
    bool integers;
    double x_low = -2, y_low = -2;
  } cases[] = {
      {"AddV2", [](double x, double y) { return x + y; }, true},
      {"Add", [](double x, double y) { return x + y; }, true},
      {"Sub", [](double x, double y) { return x - y; }, true},
      {"Mul", [](double x, double y) { return x * y; }, true},
      {"MulNoNan", [](double x, double y) { return x * y; }, false},
      {"SquaredDifference", [](double x, double y) { return (x - y) * (x - y); }, true},
      {"Maximum", std::fmax, true},
      {"Minimum", std::fmin, true},
      {"RealDiv", [](double x, double y) { return x / y; }, false, -2, 0.5},
      {"Div", [](double x, double y) { return x / y; }, false, -2, 0.5},
      {"DivNoNan", [](double x, double y) { return x / y; }, false, -2, 0.5},
      {"Pow", std::pow, false, 0.5},
      {"Atan2", std::atan2, false, 0.5},
      {"Xlogy", [](double x, double y) { return x * std::log(y); }, false, -2, 0.5},
  };
  for (const auto& c : cases) {
    const auto add = [&](const Sizes& x, const Sizes& y) {
      rows.Add(c.op, {Floats(x, c.x_low), Floats(y, c.y_low)}).Each(c.function);
    };
    for (const Sizes& shape : kShapes) add(shape, shape);
    for (const auto& shapes : kBroadcasts) add(shapes[0], shapes[1]);
    rows.Add(c.op, {Floats({2, 3}), Floats({4})}).Fails("[2,3]");
    rows.Add(c.op, {F32({}, {1}), F64(1)}).Fails("dtypes differ");
    if (!c.integers) continue;
    for (const UG_DataType dtype : {UG_INT32, UG_INT64}) {
      rows.Add(c.op, {Drawn(dtype, {3, 1}, -9, 9), Drawn(dtype, {19}, -9, 9)}).Each(c.function);
    }
  }

  const Array dividends = I32({4, 1}, {7, -7, 6, 0}), divisors = I32({2}, {2, -3});
  const Array fractions = F64({2, 1}, {7.25, -3.3}), steps = F64({2}, {2, -0.75});
  const Binary floor_div = [](double x, double y) { return std::floor(x / y); };
  rows.Add("Div", {dividends, divisors}).Each([](double x, double y) { return std::trunc(x / y); });
  rows.Add("FloorDiv", {dividends, divisors}).Each(floor_div);
  rows.Add("FloorDiv", {fractions, steps}).Each(floor_div);
  rows.Add("FloorMod", {dividends, divisors}).Each(FloorMod);
  rows.Add("FloorMod", {fractions, steps}).Each(FloorMod);
  for (const char* op : {"Div", "FloorDiv", "FloorMod"}) {
    rows.Add(op, {dividends, I32(0)}).Fails("division by zero");
  }
  rows.Add("Pow", {dividends, I32({2}, {0, 3})}).Each(Binary{std::pow});
  rows.Add("Pow", {I32(2), I32(-1)}).Fails("negative power");
}

void AddEdgeRows(Rows& rows) {
  rows.Add("Pow", {F64(0), F64({3}, {0, 1, 2})})
      .Gives(F64({3}, {1, 0, 0}))
      .Gradient({F64(1), F64({3}, {0, 0, 0})});
  rows.Add("Pow", {F64(-2), F64(3)}).Gives(F64(-8)).Gradient({F64(12), F64(0)});
  // A factor of zero is no special point, at either order.
  rows.Add("Pow", {F64(3), F64(0)}).Gives(F64(1));
  rows.Add("MulNoNan", {F64({2}, {3, 0}), F64({2}, {0, 0})}).Gives(F64({2}, {0, 0}));
  rows.Add("Xlogy", {F64(0), F64(2)}).Gives(F64(0));

  rows.Add("Xlogy", {F64(0), F64(0)}).Gives(F64(0)).Gradient({F64(0), F64(0)});
  rows.Add("MulNoNan", {F64({2}, {kInf, kNan}), F64(0)})
      .Gives(F64({2}, {0, 0}))
      .Gradient({F64({2}, {0, 0})});
  rows.Add("DivNoNan", {F64(3), F64(0)}).Gives(F64(0)).Gradient({F64(0), F64(0)});
  rows.Add("Atan2", {F64(1e-200), F64(1e-200)})
      .Gives(F64(kPi / 4))
      .Gradient({F64(5e199), F64(-5e199)})
      .AsWritten();
  for (const char* op : {"Maximum", "Minimum"}) {
    rows.Add(op, {F64(1), F64(1)}).Gives(F64(1)).Gradient({F64(1), F64(0)});
    rows.Add(op, {F64({2}, {kNan, 1}), F64({2}, {1, kNan})})
        .Gives(F64({2}, {kNan, kNan}))
        .NoGradientCheck();
  }
}

void AddPredicateRows(Rows& rows) {
  const std::pair<const char*, Binary> comparisons[] = {
      {"Equal", [](double x, double y) -> double { return x == y; }},
      {"NotEqual", [](double x, double y) -> double { return x != y; }},
      {"Less", [](double x, double y) -> double { return x < y; }},
      {"LessEqual", [](double x, double y) -> double { return x <= y; }},
      {"Greater", [](double x, double y) -> double { return x > y; }},
      {"GreaterEqual", [](double x, double y) -> double { return x >= y; }},
  };
  const Values special = {kNan, -kInf, -0.0, 0, 1, kInf};
  for (const auto& [op, function] : comparisons) {
    for (const Sizes& shape : kShapes) {
      rows.Add(op, {Floats(shape), Floats(shape)}).Each(function, UG_BOOL);
    }
    rows.Add(op, {F64({6, 1}, special), F64({6}, special)}).Each(function, UG_BOOL);
    for (const UG_DataType dtype : {UG_INT32, UG_INT64, UG_UINT8}) {
      rows.Add(op, {Drawn(dtype, {3, 1}, 0, 4), Drawn(dtype, {70}, 0, 4)}).Each(function, UG_BOOL);
    }
    rows.Add(op, {Floats({2}), Floats({3})}).Fails("do not broadcast");
  }
  const Array x = F64({6}, special);
  rows.Add("IsNan", {x}).Gives(Bools({6}, {1, 0, 0, 0, 0, 0}));
  rows.Add("IsInf", {x}).Gives(Bools({6}, {0, 1, 0, 0, 0, 1}));
  rows.Add("IsFinite", {x}).Gives(Bools({6}, {0, 0, 1, 1, 1, 0}));

  const Operand column = Bools({2, 1}, {0, 1}), mask = Drawn(UG_BOOL, {70}, 0, 2);
  rows.Add("LogicalAnd", {column, mask}).Each(Binary{std::fmin});
  rows.Add("LogicalOr", {column, mask}).Each(Binary{std::fmax});
  rows.Add("LogicalNot", {mask}).Each([](double v) { return 1 - v; });

  const Operand bits = Drawn(UG_INT32, {2, 35}, -100, 100), counts = Drawn(UG_INT32, {35}, 0, 8);
  rows.Add("BitwiseAnd", {bits, counts}).Each([](int x, int y) { return x & y; });
  rows.Add("BitwiseOr", {bits, counts}).Each([](int x, int y) { return x | y; });
  rows.Add("BitwiseXor", {bits, counts}).Each([](int x, int y) { return x ^ y; });
  rows.Add("LeftShift", {bits, counts}).Each([](int x, int y) { return x << y; });
  rows.Add("RightShift", {bits, counts}).Each([](int x, int y) { return x >> y; });
  rows.Add("Invert", {bits}).Each([](int x) { return ~x; });
  rows.Add("BitwiseAnd", {F64(1), F64(1)}).Fails("float64");
}

void AddSelectionRows(Rows& rows) {
  const auto select = [](double condition, double t, double e) { return condition != 0 ? t : e; };
  const auto clip = [](double t, double low, double high) {
    return std::fmax(std::fmin(t, high), low);
  };
  for (const Sizes& shape : kShapes) {
    for (const char* op : {"SelectV2", "Select"}) {
      rows.Add(op, {Drawn(UG_BOOL, shape, 0, 2), Floats(shape), Floats(shape)}).Each(select);
    }
    rows.Add("ClipByValue", {Floats(shape), F64(-1), Floats(shape, 0, 4)}).Each(clip);
  }
  rows.Add("SelectV2", {Bools({2, 1}, {0, 1}), Floats({5}), Floats({})}).Each(select);
  rows.Add("SelectV2", {Bools({2}, {0, 1}), I64(3), I64(4)}).Each(select);
  rows.Add("SelectV2", {Bools({2}, {0, 1}), Floats({3}), Floats({})}).Fails("condition is [2]");
  rows.Add("Select", {Bools({}, {1}), Floats({2, 3}), Floats({2, 3})}).Each(select);
  rows.Add("Select", {Bools({2}, {0, 1}), F64({2, 2}, {1, 2, 3, 4}), F64({2, 2}, {5, 6, 7, 8})})
      .Gives(F64({2, 2}, {5, 6, 3, 4}));
  rows.Add("Select", {Bools({3}, {0, 1, 1}), Floats({2, 3}), Floats({2, 3})}).Fails("first axis");
  rows.Add("ClipByValue", {F64({2}, {-1, 1}), F64(-1), F64(1)})
      .Gives(F64({2}, {-1, 1}))
      .Gradient({F64({2}, {1, 1}), F64(0), F64(0)});
  rows.Add("ClipByValue", {Floats({2, 3}), Floats({3}), F64(1)}).Fails("clip_value_min");
}

}  // namespace

UG_OP_ROWS(rows) {
  AddUnaryRows(rows);
  AddBinaryRows(rows);
  AddEdgeRows(rows);
  AddPredicateRows(rows);
  AddSelectionRows(rows);

  const auto same = [](double x) { return x; };
  for (const Sizes& shape : kShapes) {
    rows.Add("AddN", {Floats(shape), Floats(shape), Floats(shape)})
        .Each([](double x, double y, double z) { return x + y + z; });
    rows.Add("Cast", {Floats(shape)}, {{"DstT", UG_FLOAT64}}).Each(same).AsWritten();
  }
  rows.Add("AddN", {Floats({5})}).Each(same);
  rows.Add("AddN", {I32(2), I32(-7)}).Gives(I32(-5));
  rows.Add("AddN", {Floats({2}), Floats({1})}).Fails("inputs[1] is [1]");

  const Array x = F64({4}, {-1.5, 0, 2.75, 1e12});
  rows.Add("Cast", {x}, {{"DstT", UG_FLOAT32}})
      .Each(same, UG_FLOAT32)
      .Gradient({F64({4}, {1, 1, 1, 1})})
      .AsWritten();
  rows.Add("Cast", {x}, {{"DstT", UG_INT32}})
      .Gives(I32({4}, {-1, 0, 2, INT32_MAX}))
      .Gradient({F64({4}, {0, 0, 0, 0})});
  rows.Add("Cast", {x}, {{"DstT", UG_BOOL}}).Gives(Bools({4}, {1, 0, 1, 1}));
  rows.Add("Cast", {U8({2}, {0, 255})}, {{"DstT", UG_FLOAT32}}).Gives(F32({2}, {0, 255}));
  rows.Add("Cast", {x}).Fails("DstT");
}

}  // namespace ug::test
