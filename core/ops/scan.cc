// Running sums and products along an axis.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferScan(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  if (const std::optional<int64_t> axis = s.Int(1)) {
    UG_RETURN_IF_ERROR(s.Axis(*axis, s.shape(0).ranked() ? s.shape(0).rank() : kMaxRank).status());
  }
  return SameAsInput(s);
}

// Sees tensors of the scanned shape as [outer, length, inner], and moves them along the middle.
class Lanes {
 public:
  Lanes(const Expr& x, const Expr& axis, bool reverse) : e_(x.emitter()), reverse_(reverse) {
    const Expr middle = FrontAxis(x, axis), next = Plus(middle, 1);
    length_ = Extent(x, middle, next);
    shape_ = Vector({Extent(x, e_.Int(0), middle), length_, Extent(x, next, RankOf(x))});
    const std::optional<Dims> known_axis = axis.Ints();
    const int64_t length = known_axis ? x.shape()[known_axis->front()] : LongestAxis(x.shape());
    longest_ = length == kUnknown ? kMaxElements : length;
  }

  // A bound on the length that holds whatever is known only at run time.
  int64_t longest() const { return longest_; }

  Expr View(const Expr& x) const { return Reshape(x, shape_); }

  // For each element of a view, the one that the scan reaches `distance` steps later, or zero.
  Expr Ahead(const Expr& view, int64_t distance) const {
    const Expr steps = Minimum(e_.Int(distance), length_);
    const Expr cut = steps * e_.Ints({0, 1, 0});
    const Expr kept = Slice(view, reverse_ ? e_.Ints({0, 0, 0}) : cut, shape_ - cut);
    return Pad(kept, steps * e_.Ints({0, 0, reverse_, !reverse_, 0, 0}, {3, 2}));
  }

 private:
  static int64_t LongestAxis(const Shape& shape) {
    return shape.known() ? std::ranges::max(shape.dims()) : kUnknown;
  }

  Emitter& e_;
  bool reverse_;
  Expr length_;
  Expr shape_;
  int64_t longest_;
};

// The gradient of x[k] is x[0] ... x[k-1] * s[k], where s[k] = g[k] + x[k+1] * s[k+1]. The usual
// closed form divides by x[k]. Solving the recurrence by doubling needs only products and sums, so
// it holds at zeros, and so do its own derivatives.
Expr CumprodGradient(Backward& b) {
  const Expr x = b.input(0), axis = b.input(1);
  const bool exclusive = b.op().Bool("exclusive"), reverse = b.op().Bool("reverse");
  const Lanes lanes(x, axis, reverse);
  Expr sums = lanes.View(b.upstream());
  if (exclusive) sums = lanes.Ahead(sums, 1);
  Expr factors = lanes.Ahead(lanes.View(x), 1);
  // sums[k] holds the first `span` terms of s[k], and factors[k] is x[k+1] ... x[k+span].
  for (int64_t span = 1; span < lanes.longest(); span *= 2) {
    if (span > 1) factors = AbsorbingProduct(factors, lanes.Ahead(factors, span / 2));
    sums = sums + AbsorbingProduct(factors, lanes.Ahead(sums, span));
  }
  const Expr before = Apply<"Cumprod">({x, axis}, {{"exclusive", true}, {"reverse", reverse}});
  return AbsorbingProduct(before, ReshapeLike(sums, x));
}

// For each element, the sum of `x` over the results that it goes into.
Expr SumsBack(Backward& b, const Expr& x) {
  return Apply<"Cumsum">({x, b.input(1)}, {{"exclusive", b.op().Bool("exclusive")},
                                           {"reverse", !b.op().Bool("reverse")}});
}

OpBuilder Scan(OpBuilder op) {
  return op.Input("x", kNumbers)
      .Index("axis", "Tidx")
      .Output("out")
      .Attribute("exclusive", false)
      .Attribute("reverse", false)
      .Wrapper("x, axis:int, exclusive, reverse")
      .Infer(InferScan)
      .BatchedBy(BatchAlongInput<1>);
}

}  // namespace

void AddScanOps(OpList& ops) {
  Scan(ops.Add("Cumsum",
               "Running sums along an axis. With `exclusive` each leaves out its own element, and "
               "with `reverse` they start from the end."))
      .Gradient(InputAt(1), [](Backward& b) { return SumsBack(b, b.upstream()); })
      .Routes(Routing::kSelects)
      .Linear();

  Scan(ops.Add("Cumprod",
               "Running products along an axis, with the options of Cumsum. Its derivatives of "
               "every order hold at zeros."))
      .Gradient(kInputs, CumprodGradient)
      .Reach([](Backward& b, int /*i*/) { return b.reach() ? SumsBack(b, b.reach()) : Expr(); });
}

}  // namespace ug
