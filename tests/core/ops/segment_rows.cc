// Reductions by segment, scatters by extreme and product, searches and interpolation.

#include <cfloat>
#include <cmath>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

constexpr double kInf = INFINITY, kNan = NAN;

using Combine = double (*)(double, double);

// The tensor, with each slice of the updates combined into the one that its index vector names.
ReferenceFunction Scattered(Combine combine) {
  return [combine](const Arrays& in) {
    Array result = in[0];
    const int64_t depth = in[1].shape.back();
    const int64_t width = CountOf({result.shape.begin() + depth, result.shape.end()});
    for (size_t i = 0; i < in[2].values.size(); ++i) {
      int64_t row = 0;
      for (int64_t k = 0; k < depth; ++k) {
        row = row * result.shape[k] + static_cast<int64_t>(in[1].values[i / width * depth + k]);
      }
      double& element = result.values[row * width + i % width];
      element = combine(element, in[2].values[i]);
    }
    return Arrays{result};
  };
}

void AddSegmentRows(Rows& rows) {
  const Array data = F64({5, 2}, {1, -2, 3, 0.5, 9, 9, -1, 4, 2, -3});
  const Array ids = I32({5}, {1, 0, -1, 1, 1}), sorted = I64({5}, {0, 0, 2, 2, 2});
  const std::pair<const char*, Values> unsorted[] = {
      {"UnsortedSegmentMax", {3, 0.5, 2, 4}},
      {"UnsortedSegmentMin", {3, 0.5, -1, -3}},
      {"UnsortedSegmentProd", {3, 0.5, -2, 24}},
      {"UnsortedSegmentMean", {3, 0.5, 2.0 / 3, -1.0 / 3}}};
  for (const auto& [op, values] : unsorted) {
    rows.Add(op, {data, ids, I32(2)}).Gives(F64({2, 2}, values));
    rows.Add(op, {F64({2, 1}, {7, 5}), I64({2, 1}, {1, 0}), I64(2)})
        .Gives(F64({2}, {5, 7}))
        .Gradient({F64({2, 1}, {1, 1})});
    rows.Add(op, {Floats({0, 2}), I32({0}, {}), I32(0)})
        .Gives(F64({0, 2}, {}))
        .Gradient({F64({0, 2}, {})});
    rows.Add(op, {data, ids, I32(1)}).Fails("segment_ids[0] is 1");
    rows.Add(op, {data, I32({2}, {0, 0}), I32(1)}).Fails("[5,2]");
  }
  rows.Add("SegmentMax", {data, sorted}).Gives(F64({3, 2}, {3, 0.5, 0, 0, 9, 9}));
  rows.Add("SegmentMin", {data, sorted}).Gives(F64({3, 2}, {1, -2, 0, 0, -1, -3}));
  rows.Add("SegmentProd", {data, sorted}).Gives(F64({3, 2}, {3, -1, 1, 1, -18, -108}));
  rows.Add("SegmentMax", {data, ids}).Fails("must be sorted");

  const Array pairs = I32({4}, {0, 0, 1, 1});
  for (const int sign : {1, -1}) {
    const char* op = sign > 0 ? "UnsortedSegmentMax" : "UnsortedSegmentMin";
    const double worst = -sign * kInf;
    rows.Add(op, {F64({4}, {2, 2, 0, worst}), pairs, I32(2)})
        .Gives(F64({2}, {2, 0}))
        .Gradient({F64({4}, {0.5, 0.5, 1, 0})});
    rows.Add(op, {F64({4}, {1, kNan, worst, worst}), pairs, I32(3)})
        .Gives(F64({3}, {kNan, worst, -sign * DBL_MAX}))
        .NoGradientCheck()
        .AsWritten();
    rows.Add(op, {Array{UG_INT8, {1}, {5}}, I32({1}, {0}), I32(2)})
        .Gives(Array{UG_INT8, {2}, {5, sign > 0 ? -128.0 : 127.0}})
        .AsWritten();
  }
  // One zero leaves a first derivative, and two a second.
  rows.Add("UnsortedSegmentProd",
           {F64({7}, {0, 0, 2, 3, -1, 0, 0.5}), I32({7}, {0, 1, 0, 1, 0, 1, 0}), I32(3)})
      .Gives(F64({3}, {0, 0, 1}));
  rows.Add("UnsortedSegmentProd", {F64({2}, {1e-200, 1e-200}), I32({2}, {0, 0}), I32(1)})
      .Gives(F64({1}, {0}))
      .Gradient({F64({2}, {1e-200, 1e-200})})
      .SixDigits()
      .AsWritten();
}

void AddScatterRows(Rows& rows) {
  const std::pair<const char*, Combine> scatters[] = {
      {"TensorScatterMax", std::fmax},
      {"TensorScatterMin", std::fmin},
      {"TensorScatterMul", [](double x, double y) { return x * y; }}};
  for (const auto& [op, combine] : scatters) {
    const ReferenceFunction plain = Scattered(combine);
    rows.Add(op, {Floats({3, 2}), I32({2, 2, 1}, {2, 0, 2, 2}), Floats({2, 2, 2})})
        .Reference(plain);
    // Few indices, for many slices.
    const Array points = I64({3, 2}, {7, 1, 0, 8, 7, 1});
    rows.Add(op, {Floats({8, 9}), points, Floats({3})}).Reference(plain);
    rows.Add(op, {I32({2}, {3, -4}), I32({1}, {1}), I32(2)}).Reference(plain);
    rows.Add(op, {Floats({3}), I32({0, 1}, {}), Floats({0})})
        .Reference(plain)
        .Gradient({F64({3}, {1, 1, 1})});
    rows.Add(op, {Floats({3}), I32({1, 1}, {3}), Floats({1})}).Fails("is 3, outside [0, 3)");
    rows.Add(op, {Floats({9, 8}), points, Floats({3})}).Fails("is 8, outside [0, 8)");
    rows.Add(op, {Floats({3, 2}), I32({1, 1}, {0}), Floats({2, 1})}).Fails("updates is [2,1]");
  }
  const Array twice = I32({2, 1}, {0, 0});
  for (const char* op : {"TensorScatterMax", "TensorScatterMin"}) {
    rows.Add(op, {F64({2}, {1, -kInf}), twice, F64({2}, {1, 1})})
        .Gives(F64({2}, {1, -kInf}))
        .Gradient({F64({2}, {1.0 / 3, 1}), {}, F64({2}, {1.0 / 3, 1.0 / 3})});
  }
  rows.Add("TensorScatterMul", {F64({2}, {2, 0}), twice, F64({2}, {0, 3})})
      .Gives(F64({2}, {0, 0}))
      .Gradient({F64({2}, {0, 1}), {}, F64({2}, {6, 0})});
}

void AddLookupRows(Rows& rows) {
  const Array sorted = F64({2, 3}, {1, 2, 2, -1, 0, 5}), values = F64({2, 2}, {2, 0, 6, -0.0});
  rows.Add("LowerBound", {sorted, values}).Gives(I32({2, 2}, {1, 0, 3, 1}));
  rows.Add("UpperBound", {sorted, values}, {{"out_type", UG_INT64}})
      .Gives(I64({2, 2}, {3, 0, 3, 2}));
  rows.Add("LowerBound", {I32({2}, {1, 3}), I32({3}, {3, 4, 1})}).Gives(I32({3}, {1, 2, 0}));
  rows.Add("UpperBound", {sorted, Floats({3, 2})}).Fails("values is [3,2]");

  const Array edges = F64({5}, {-kInf, 1, kInf, kNan, kNan});
  const Array probes = F64({2, 2}, {-kInf, 1, kInf, kNan});
  rows.Add("SearchSorted", {edges, probes}).Gives(I64({2, 2}, {0, 1, 2, 3}));
  rows.Add("SearchSorted", {edges, probes}, {{"side", "right"}}).Gives(I64({2, 2}, {1, 2, 3, 5}));
  rows.Add("SearchSorted", {I64({3}, {1, 5, 9}), I64(6)}).Gives(I64(2));
  rows.Add("SearchSorted", {Floats({0}), F64(1)}).Gives(I64(0));
  rows.Add("SearchSorted", {sorted, values}).Fails("must be a vector");

  const Array xp = F64({3}, {0, 1, 3}), fp = F64({3}, {2, 4, 3});
  rows.Add("Interp", {F64({2, 2}, {-1, 0.25, 2, 7}), xp, fp}).Gives(F64({2, 2}, {2, 2.5, 3.5, 3}));
  rows.Add("Interp", {F64({5}, {-kInf, 0, 1, 3, kInf}), xp, fp})
      .Gives(F64({5}, {2, 2, 4, 3, 3}))
      .Gradient({F64({5}, {0, 2, -0.5, -0.5, 0}), {}, F64({3}, {2, 1, 2})});
  rows.Add("Interp", {F64({2}, {kNan, 1}), F64({3}, {0, 1, 1}), fp})
      .Gives(F64({2}, {kNan, 3}))
      .NoGradientCheck();
  rows.Add("Interp", {F64(5), F64({1}, {0}), F64({1}, {7})}).Gives(F64(7));
  rows.Add("Interp", {F64(1), xp, Floats({4})}).Fails("[3] and [4]");
}

}  // namespace

UG_OP_ROWS(rows) {
  AddSegmentRows(rows);
  AddScatterRows(rows);
  AddLookupRows(rows);
}

}  // namespace ug::test
