// Complex numbers against std::complex, and Fourier transforms against the sums that define them.

#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

using Z = std::complex<double>;

Z ComplexAt(const Array& pairs, size_t i) { return {pairs.values[2 * i], pairs.values[2 * i + 1]}; }

Sizes WithPairs(Sizes shape) {
  shape.push_back(2);
  return shape;
}

Sizes WithoutPairs(const Array& pairs) { return {pairs.shape.begin(), pairs.shape.end() - 1}; }

Array PairsOf(const Sizes& shape, const std::function<Z(size_t)>& element) {
  Array pairs = F64(WithPairs(shape), {});
  for (int64_t i = 0; i < CountOf(shape); ++i) {
    const Z z = element(i);
    pairs.values.insert(pairs.values.end(), {z.real(), z.imag()});
  }
  return pairs;
}

// The second operand, if there is one, repeats along the leading axes of the first.
ReferenceFunction EachComplex(Z (*function)(Z, Z)) {
  return [function](const Arrays& in) {
    return Arrays{PairsOf(WithoutPairs(in[0]), [&](size_t i) {
      return function(ComplexAt(in[0], i), ComplexAt(in.back(), i % (in.back().values.size() / 2)));
    })};
  };
}

void AddPartRows(Rows& rows) {
  const std::pair<const char*, double (*)(Z)> functions[] = {
      {"Real", [](Z z) { return z.real(); }},
      {"Imag", [](Z z) { return z.imag(); }},
      {"ComplexAbs", [](Z z) { return std::abs(z); }},
      {"Angle", [](Z z) { return std::arg(z); }},
  };
  for (const Sizes& shape : {kShapes[0], kShapes[1], kShapes[2]}) {
    for (const auto& [op, function] : functions) {
      rows.Add(op, {Floats(WithPairs(shape))})
          .Paired({0})
          .Reference([f = function](const Arrays& in) {
            Array result = Filled(UG_FLOAT64, WithoutPairs(in[0]), 0);
            for (size_t i = 0; i < result.values.size(); ++i)
              result.values[i] = f(ComplexAt(in[0], i));
            return Arrays{result};
          });
    }
    rows.Add("Complex", {Floats(shape), Floats(shape)}).Paired({}).Reference([](const Arrays& in) {
      return Arrays{
          PairsOf(in[0].shape, [&](size_t i) { return Z(in[0].values[i], in[1].values[i]); })};
    });
  }
  rows.Add("Complex", {F64({2, 1}, {1, 2}), F64({2}, {3, 4})})
      .Paired({})
      .Gives(F64({2, 2, 2}, {1, 3, 1, 4, 2, 3, 2, 4}));
  rows.Add("ComplexAbs", {F64({2, 2}, {0, 0, 3, -4})})
      .Paired({0})
      .Gives(F64({2}, {0, 5}))
      .Gradient({F64({2, 2}, {0, 0, 0.6, -0.8})});
  rows.Add("ConjugateTranspose", {F64({1, 2, 2}, {1, 2, 3, 4}), Ints({1, 0})})
      .Paired({0})
      .Gives(F64({2, 1, 2}, {1, -2, 3, -4}));
  rows.Add("Real", {Floats({2})}).Fails("input is float64, not one of complex64, complex128");
  rows.Add("Erf", {Floats({2})}).Paired({0}).Fails("x is complex128, not one of");
  rows.Add("Less", {Floats({2}), Floats({2})}).Paired({0, 1}).Fails("x is complex128, not one of");
}

void AddComplexFunctionRows(Rows& rows) {
  using Function = std::pair<const char*, Z (*)(Z, Z)>;
  const Function unary[] = {
      {"Conj", [](Z z, Z) { return std::conj(z); }},
      {"Cos", [](Z z, Z) { return std::cos(z); }},
      {"Cosh", [](Z z, Z) { return std::cosh(z); }},
      {"Exp", [](Z z, Z) { return std::exp(z); }},
      {"Expm1", [](Z z, Z) { return std::exp(z) - 1.0; }},
      {"Log", [](Z z, Z) { return std::log(z); }},
      {"Log10", [](Z z, Z) { return std::log10(z); }},
      {"Log1p", [](Z z, Z) { return std::log(1.0 + z); }},
      {"Neg", [](Z z, Z) { return -z; }},
      {"Reciprocal", [](Z z, Z) { return 1.0 / z; }},
      {"Rsqrt", [](Z z, Z) { return 1.0 / std::sqrt(z); }},
      {"Sin", [](Z z, Z) { return std::sin(z); }},
      {"Sinh", [](Z z, Z) { return std::sinh(z); }},
      {"Sqrt", [](Z z, Z) { return std::sqrt(z); }},
      {"Square", [](Z z, Z) { return z * z; }},
      {"Tan", [](Z z, Z) { return std::tan(z); }},
      {"Tanh", [](Z z, Z) { return std::tanh(z); }},
  };
  const Array points = F64({2, 3, 2}, {0.25, 0.125, -1.5, 0.5, -0.75, -2, 1.25, -0.5, 0, 1, 2, 0});
  for (const auto& [op, f] : unary) rows.Add(op, {points}).Paired({0}).Reference(EachComplex(f));
  const Function binary[] = {
      {"AddV2", [](Z x, Z y) { return x + y; }},        {"Div", [](Z x, Z y) { return x / y; }},
      {"DivNoNan", [](Z x, Z y) { return x / y; }},     {"Mul", [](Z x, Z y) { return x * y; }},
      {"MulNoNan", [](Z x, Z y) { return x * y; }},     {"RealDiv", [](Z x, Z y) { return x / y; }},
      {"Pow", [](Z x, Z y) { return std::pow(x, y); }}, {"Sub", [](Z x, Z y) { return x - y; }},
  };
  for (const auto& [op, f] : binary) {
    rows.Add(op, {points, F64({3, 2}, {1.5, -0.25, -0.5, 1, 2, 0})})
        .Paired({0, 1})
        .Reference(EachComplex(f));
  }
  const Array mixed = F64({4, 2}, {0, 0, 0, 2, 1, NAN, INFINITY, 0});
  rows.Add("IsFinite", {mixed}).Paired({0}).Gives(Bools({4}, {1, 1, 0, 0}));
  rows.Add("IsInf", {mixed}).Paired({0}).Gives(Bools({4}, {0, 0, 0, 1}));
  rows.Add("IsNan", {mixed}).Paired({0}).Gives(Bools({4}, {0, 0, 1, 0}));
  rows.Add("Equal", {mixed, F64({2}, {0, 2})}).Paired({0, 1}).Gives(Bools({4}, {0, 1, 0, 0}));
  rows.Add("Cast", {mixed}, {{"DstT", UG_BOOL}}).Paired({0}).Gives(Bools({4}, {0, 1, 1, 1}));
}

void AddComplexProductRows(Rows& rows) {
  // {{1 + 2i, i}, {2, 1 - i}}.
  const Array m = F64({2, 2, 2}, {1, 2, 0, 1, 2, 0, 1, -1}), v = F64({2, 1, 2}, {0, 1, 1, 1});
  rows.Add("Sum", {m, Ints({0})}).Paired({0}).Gives(F64({2, 2}, {3, 2, 1, 0}));
  rows.Add("Mean", {m, Ints({1})}).Paired({0}).Gives(F64({2, 2}, {0.5, 1.5, 1.5, -0.5}));
  rows.Add("Prod", {m, Ints({0})}).Paired({0}).Gives(F64({2, 2}, {2, 4, 1, 1}));
  rows.Add("Prod", {m, Ints({0, 1})}).Paired({0}).Gives(F64({2}, {-2, 6}));
  rows.Add("Cumsum", {m, I32(0)}).Paired({0}).Gives(F64({2, 2, 2}, {1, 2, 0, 1, 3, 2, 1, 0}));
  rows.Add("Cumprod", {m, I32(1)}, {{"reverse", true}})
      .Paired({0})
      .Gives(F64({2, 2, 2}, {-2, 1, 0, 1, 2, -2, 1, -1}));
  rows.Add("MatMul", {m, v}, {{"transpose_a", true}})
      .Paired({0, 1})
      .Gives(F64({2, 1, 2}, {0, 3, 1, 0}));
  rows.Add("BatchMatMulV2", {m, v}, {{"adj_x", true}})
      .Paired({0, 1})
      .Gives(F64({2, 1, 2}, {4, 3, 1, 2}));
  rows.Add("BatchMatMulV2", {v, v}, {{"adj_y", true}})
      .Paired({0, 1})
      .Gives(F64({2, 2, 2}, {1, 0, 1, 1, 1, -1, 2, 0}));
  rows.Add("Einsum", {m, v}, {{"equation", "ji,jk->ik"}})
      .Paired({0, 1})
      .Gives(F64({2, 1, 2}, {0, 3, 1, 0}));
  rows.Add("GatherV2", {m, Ints({1, 1}), I32(0)})
      .Paired({0})
      .Gives(F64({2, 2, 2}, {2, 0, 1, -1, 2, 0, 1, -1}));
  rows.Add("Pad", {v, I32({2, 2}, {0, 0, 1, 0})})
      .Paired({0})
      .Gives(F64({2, 2, 2}, {0, 0, 0, 1, 0, 0, 1, 1}));
}

// The position along each of the last `rank` axes, and before those the place in the batch.
Sizes FourierPlace(int64_t i, const Sizes& shape, size_t rank) {
  Sizes place(rank + 1);
  for (size_t axis = rank; axis > 0; i /= shape[shape.size() - rank + --axis]) {
    place[axis] = i % shape[shape.size() - rank + axis - 1];
  }
  place[0] = i;
  return place;
}

// `op` is FFT, IFFT, RFFT or IRFFT, for signals of `lengths`.
Array DirectFourier(const std::string& op, const Sizes& lengths, const Array& input) {
  const bool inverse = op[0] == 'I', from_reals = op == "RFFT", to_reals = op == "IRFFT";
  const size_t rank = lengths.size();
  const Sizes given = from_reals ? input.shape : WithoutPairs(input);
  Sizes shape(given.begin(), given.end() - rank);
  shape.insert(shape.end(), lengths.begin(), lengths.end());
  if (from_reals) shape.back() = shape.back() / 2 + 1;
  const auto element = [&](size_t i) {
    const Sizes k = FourierPlace(i, shape, rank);
    Z sum = 0;
    for (int64_t at = 0; at < CountOf(given); ++at) {
      const Sizes j = FourierPlace(at, given, rank);
      double turns = 0, weight = j[0] == k[0] ? 1 : 0;
      for (size_t axis = 0; axis < rank; ++axis) {
        if (j[axis + 1] >= lengths[axis]) weight = 0;
        turns += static_cast<double>(j[axis + 1] * k[axis + 1] % lengths[axis]) / lengths[axis];
      }
      // Half of a spectrum stands for its mirror image too.
      if (to_reals && j[rank] > 0 && 2 * j[rank] != lengths.back())
        weight *= 2 * j[rank] < lengths.back() ? 2 : 0;
      const Z x = from_reals ? input.values[at] : ComplexAt(input, at);
      sum += x * std::polar(weight, (inverse ? 2 : -2) * std::numbers::pi * turns);
    }
    return inverse ? sum / static_cast<double>(CountOf(lengths)) : sum;
  };
  if (!to_reals) return PairsOf(shape, element);
  Array reals = Filled(UG_FLOAT64, shape, 0);
  for (size_t i = 0; i < reals.values.size(); ++i) reals.values[i] = element(i).real();
  return reals;
}

void AddFourierRows(Rows& rows) {
  // The shape of a signal, and the lengths that the real transforms are asked for.
  const std::pair<Sizes, Sizes> cases[] = {
      {{1}, {1}},  {{2, 12}, {12}},     {{0, 4}, {4}},    {{2, 7}, {9}},
      {{67}, {6}}, {{2, 3, 4}, {3, 4}}, {{5, 2}, {4, 5}}, {{2, 3, 4}, {2, 3, 4}},
  };
  for (const auto& [shape, lengths] : cases) {
    const std::string suffix = lengths.size() == 1 ? "" : std::to_string(lengths.size()) + "D";
    const auto direct = [](const std::string& op, const Sizes& sizes) {
      return [op, sizes](const Arrays& in) { return Arrays{DirectFourier(op, sizes, in[0])}; };
    };
    const Sizes own(shape.end() - lengths.size(), shape.end());
    const Operand pairs = Floats(WithPairs(shape), -1, 1);
    const Array fft_length = Ints({lengths.begin(), lengths.end()});
    for (const std::string op : {"FFT", "IFFT"}) {
      rows.Add(op + suffix, {pairs}).Paired({0}).Reference(direct(op, own));
    }
    rows.Add("RFFT" + suffix, {Floats(shape, -1, 1), fft_length})
        .Paired({})
        .Reference(direct("RFFT", lengths));
    rows.Add("IRFFT" + suffix, {pairs, fft_length}).Paired({0}).Reference(direct("IRFFT", lengths));
  }
  rows.Add("RFFT", {Floats({0}), Ints({2})}).Paired({}).Gives(F64({2, 2}, {0, 0, 0, 0}));
  rows.Add("FFT", {Floats({4})}).Fails("input is float64, not one of complex64, complex128");
  rows.Add("FFT2D", {Floats({4, 2})}).Paired({0}).Fails("input must have rank 2 or more");
  rows.Add("RFFT", {Floats({4}), Ints({0})}).Fails("fft_length must be positive, but is [0]");
  rows.Add("RFFT2D", {Floats({4, 4}), Ints({4})}).Fails("fft_length must have the shape [2]");
}

}  // namespace

UG_OP_ROWS(rows) {
  AddPartRows(rows);
  AddComplexFunctionRows(rows);
  AddComplexProductRows(rows);
  AddFourierRows(rows);
}

}  // namespace ug::test
