// Views, and updates of slices. A view's record says where its elements lie, so one rule serves all
// whose operands are constants.

#include <algorithm>
#include <bit>

#include "backends/stablehlo/shields.h"
#include "core/context/registry.h"
#include "core/ops/geometry/strided_slice.h"

namespace ug::hlo {
namespace {

// The elements of a source that a view with at least one element selects.
class Selected {
 public:
  Selected(const Dims& source, const Layout& layout, const Dims& view)
      : view_(view), counts_(source.size(), 1), strides_(counts_) {
    const Dims steps = StridesOf(source);
    for (int a = 0; a < source.size(); ++a) low_.push_back(layout.offset / steps[a] % source[a]);
    for (int v = 0; v < view.size(); ++v) {
      const int64_t stride = layout.strides[v];
      if (view[v] == 1 || stride == 0) continue;
      // A step along any other axis would be too long, or would leave that axis.
      int a = 0;
      while (source[a] == 1 || steps[a] > std::abs(stride)) ++a;
      counts_[a] = view[v];
      strides_[a] = std::abs(stride) / steps[a];
      view_axes_.push_back(v);
      source_axes_.push_back(a);
      if (stride > 0) continue;
      reversed_.push_back(a);
      low_[a] -= (counts_[a] - 1) * strides_[a];
    }
  }

  Value Read(const Value& x) const {
    Dims sorted = source_axes_, sizes, order;
    std::ranges::sort(sorted);
    for (const int64_t a : sorted) sizes.push_back(counts_[a]);
    for (const int64_t a : source_axes_)
      order.push_back(std::ranges::find(sorted, a) - sorted.begin());
    const Value block = Reverse(Slice(x, low_, Limits(), strides_), reversed_);
    const Value kept = Transpose(Reshape(block, sizes), order);
    return kept.size() == Shape(view_).size() ? Reshape(kept, view_)
                                              : Spread(kept, view_, view_axes_);
  }

  // For a view that keeps the order of the axes, and repeats nothing.
  Value Write(const Value& x, const Value& values) const {
    Builder& builder = *x.builder;
    const Value block = Reverse(Reshape(BroadcastTo(values, view_), counts_), reversed_);
    if (strides_ == Dims(x.rank(), 1)) {
      Values start;
      for (const int64_t index : low_) start.push_back(Integer(builder, DType::kInt64, index));
      return WriteBlock(x, start, block);
    }
    Dims high = Limits(), between = strides_;
    for (int a = 0; a < x.rank(); ++a) {
      high[a] = x.dims[a] - high[a];
      --between[a];
    }
    const auto placed = [&](const Value& y) {
      return Pad(y, ScalarLike(y, 0), low_, high, between);
    };
    const Value where = placed(Filled(builder, DType::kBool, counts_, 1));
    return Select(where, placed(block), x);
  }

 private:
  Dims Limits() const {
    Dims limits = low_;
    for (int a = 0; a < limits.size(); ++a) limits[a] += (counts_[a] - 1) * strides_[a] + 1;
    return limits;
  }

  const Dims view_;
  Dims low_, counts_, strides_;  // For each axis of the source.
  Dims reversed_;
  Dims view_axes_, source_axes_;  // Those that run together.
};

Item View(Lowering& l) {
  if (Shape(l.dims()).size() == 0) return l.Zeros();
  const Value x = l.input(0);
  if (l.op().def().reshapes()) return Reshape(x, l.dims());
  TensorPointers operands = l.graph().Tensors(l.node().inputs);
  for (int i = 1; i < operands.size(); ++i) {
    if (operands[i]->value() != nullptr) operands[i] = const_cast<Tensor*>(operands[i]->value());
  }
  return Selected(x.dims, l.op().def().locate(l.op(), operands, l.spec().shape), l.dims()).Read(x);
}

Value Entry(const Value& vector, int i) { return Reshape(SliceAlong(vector, 0, i, 1), {}); }

Item SliceAnywhere(Lowering& l) {
  if (l.traced(1).value() != nullptr) return View(l);
  const Value x = l.input(0), begin = l.input(1);
  Values start;
  for (int a = 0; a < x.rank(); ++a) {
    l.RequireIndices(start.emplace_back(Entry(begin, a)), x.dims[a] - l.dims()[a] + 1);
  }
  return ReadBlock(x, start, l.dims());
}

// A strided slice. As its shape is known, only its single indices can depend on the run. They
// choose a block, in which the rest is fixed.
struct Strided {
  explicit Strided(Lowering& l) : x(l.input(0)), start(x.rank()), block(x.dims) {
    const int64_t length = l.traced(1).size();
    const TensorRef zeros = Tensor::Literal(DType::kInt64, {length}, Dims(length, 0));
    TensorPointers operands(4, zeros.get());
    for (int i = 1; i < 4; ++i) {
      if (const Tensor* known = l.traced(i).value()) operands[i] = const_cast<Tensor*>(known);
    }
    const bool moves = l.traced(1).value() == nullptr;
    const uint64_t ellipsis = l.op().Int("ellipsis_mask"), shrunk = l.op().Int("shrink_axis_mask");
    const uint64_t indexing =
        ~(ellipsis | l.op().Int("new_axis_mask")) & ((uint64_t{1} << length) - 1);
    for (int i = 0, axis = 0; moves && i < length; ++i) {
      if ((ellipsis >> i & 1) != 0) axis += x.rank() - std::popcount(indexing);
      if ((indexing >> i & 1) == 0) continue;
      if ((shrunk >> i & 1) != 0) {
        const Value index = Entry(l.input(1), i);
        start[axis] = Select(index < 0, index + static_cast<double>(x.dims[axis]), index);
        l.RequireIndices(start[axis], x.dims[axis]);
        block[axis] = std::min<int64_t>(block[axis], 1);
      }
      ++axis;
    }
    const StatusOr<SliceView> as_traced =
        ResolveStridedSlice(l.op(), x.dims, l.graph().Tensors(l.node().inputs), length);
    const StatusOr<SliceView> view = ResolveStridedSlice(l.op(), block, operands, length);
    if (!as_traced.ok() || !as_traced->shape.known() || !view.ok()) {
      l.Refuse("the size of the slice depends on values");
    } else if (view->shape.size() > 0) {
      selected.emplace(block, Layout{view->offset, view->strides}, view->shape.dims());
    }
  }

  const Value x;
  Values start;
  Dims block;
  std::optional<Selected> selected;  // Unless it is empty.
};

Item ReadStrided(Lowering& l) {
  const Strided s(l);
  return s.selected ? s.selected->Read(ReadBlock(s.x, s.start, s.block)) : l.Zeros();
}

Item WriteStrided(Lowering& l) {
  const Strided s(l);
  if (!s.selected) return s.x;
  const Value block = ReadBlock(s.x, s.start, s.block);
  return WriteBlock(s.x, s.start, s.selected->Write(block, Finished(l, 4, l.input(4))));
}

}  // namespace

void AddViewsRules(RuleTable& rules) {
  for (const OpDef* def : AllOps()) {
    if (def->views() && !def->expand) rules.Add(def->name, View);
  }
  rules.Add("Slice", SliceAnywhere).Variable({1});
  rules.Add("StridedSlice", ReadStrided).Variable({1, 2});
  rules.Add("TensorStridedSliceUpdate", WriteStrided).Variable({1, 2});
}

}  // namespace ug::hlo
