// Shapes, creation, layout, slicing, joining and indexing.

#include <cmath>

#include "tests/core/ops/positions.h"

namespace ug::test {
namespace {

constexpr double kHuge = 0x1p62;

Array Longs(const Values& values) { return I64({static_cast<int64_t>(values.size())}, values); }

void AddShapeRows(Rows& rows) {
  const Array x = Counting({2, 3});
  rows.Add("Shape", {x}).Gives(Ints({2, 3}));
  rows.Add("Shape", {F64(1)}, {{"out_type", UG_INT64}}).Gives(Longs({}));
  rows.Add("ShapeN", {x, Floats({0})}).Gives({Ints({2, 3}), Ints({0})});
  rows.Add("Size", {x}).Gives(I32(6));
  rows.Add("Rank", {x}).Gives(I32(2));
  rows.Add("BroadcastGradientArgs", {Ints({2, 3, 1}), Ints({5})}).Gives({Ints({2}), Ints({0, 1})});
  rows.Add("BroadcastGradientArgs", {Ints({2}), Ints({3})}).Fails("s0 is [2], s1 is [3]");
  rows.Add("InvertPermutation", {Longs({2, 0, 1})}).Gives(Longs({1, 2, 0}));
  rows.Add("InvertPermutation", {Ints({1, 1})}).Fails("x[1] is 1");

  rows.Add("Reshape", {x, Ints({3, -1, 1})}).Gives(Counting({3, 2, 1}));
  rows.Add("Reshape", {Counting({1}), Longs({})}).Gives(F64(0));
  rows.Add("Reshape", {Counting({0, 6}), Ints({0, -1, 2})}).Gives(Counting({0, 3, 2}));
  rows.Add("Reshape", {x, Ints({4, -1})}).Fails("6 elements do not make shape [4,-1]");
  rows.Add("Reshape", {x, Ints({0, -1})}).Fails("[0,-1]");
  rows.Add("Reshape", {x, Ints({-1, -1})}).Fails("one -1");
  rows.Add("Reshape", {Counting({0}), Longs({kHuge, 4})}).Fails("Reshape");
  rows.Add("ExpandDims", {x, I32(-1)}).Gives(Counting({2, 3, 1}));
  rows.Add("ExpandDims", {x, I32(3)}).Fails("axis 3");
  rows.Add("Squeeze", {Counting({1, 2, 1})}).Gives(Counting({2}));
  rows.Add("Squeeze", {Counting({1, 2, 1})}, {{"squeeze_dims", Sizes{-1}}}).Gives(Counting({1, 2}));
  rows.Add("Squeeze", {x}, {{"squeeze_dims", Sizes{1}}}).Fails("axis 1");
}

void AddCreationRows(Rows& rows) {
  for (const Sizes& shape : kShapes) {
    rows.Add("Fill", {Ints({shape.begin(), shape.end()}), F64(1.5)})
        .Gives(Filled(UG_FLOAT64, shape, 1.5));
    rows.Add("ZerosLike", {Floats(shape)}).Each([](double) { return 0; });
    rows.Add("OnesLike", {Floats(shape)}).Each([](double) { return 1; });
  }
  rows.Add("OnesLike", {Bools({2}, {0, 1})}).Gives(Bools({2}, {1, 1}));
  rows.Add("Fill", {Ints({-2}), F64(1)}).Fails("negative");
  rows.Add("Fill", {Longs({kHuge, kHuge}), F64(1)}).Fails("limit");

  rows.Add("Range", {F64(0.5), F64(3), F64(0.75)})
      .Gives(F64({4}, {0.5, 1.25, 2, 2.75}))
      .DynamicShape();
  rows.Add("Range", {I32(9), I32(0), I32(-4)}).Gives(Ints({9, 5, 1}));
  rows.Add("Range", {I32(-2e9), I32(2e9), I32(1.5e9)}).Gives(Ints({-2e9, -5e8, 1e9}));
  rows.Add("Range", {I32(0), I32(5), I32(0)}).Fails("delta is 0");
  rows.Add("Range", {F64(0), F64(INFINITY), F64(1)}).Fails("too many");
  rows.Add("Range", {F64(NAN), F64(1), F64(1)}).Fails("start is nan");

  rows.Add("OneHot", {Ints({1, -1, 2}), I32(2), F64(5), F64(3)})
      .Gives(F64({3, 2}, {3, 5, 3, 3, 3, 3}));
  rows.Add("OneHot", {U8({2}, {2, 0}), I32(3), F64(1), F64(0)}, {{"axis", 0}})
      .Gives(F64({3, 2}, {0, 1, 0, 0, 1, 0}));
  rows.Add("OneHot", {I32(0), I32(-1), F64(1), F64(0)}).Fails("depth is -1");
}

void AddLayoutRows(Rows& rows) {
  for (const Sizes& s : {Sizes{2, 3, 4}, Sizes{2, 0, 3}, Sizes{3, 131, 67}}) {
    const auto add = [&](const char* op, Array second, Sizes shape, ElementFunction element) {
      rows.Add(op, {Floats(s), std::move(second)})
          .Reference(ByPosition(std::move(shape), std::move(element)));
    };
    add("Transpose", Ints({-1, 0, 1}), {s[2], s[0], s[1]}, [](const Arrays& in, const Sizes& p) {
      return At(in[0], {p[1], p[2], p[0]});
    });
    add("ReverseV2", Longs({0, -1}), s, [s](const Arrays& in, const Sizes& p) {
      return At(in[0], {s[0] - 1 - p[0], p[1], s[2] - 1 - p[2]});
    });
    add("Tile", Ints({1, 1, 2}), {s[0], s[1], 2 * s[2]}, [s](const Arrays& in, const Sizes& p) {
      return At(in[0], {p[0], p[1], p[2] % s[2]});
    });
    add("Pad", I32({3, 2}, {0, 1, 2, 0, 1, 3}), {s[0] + 1, s[1] + 2, s[2] + 4},
        [](const Arrays& in, const Sizes& p) {
          return At(in[0], {p[0], p[1] - 2, p[2] - 1});
        });
    rows.Add("MatrixBandPart", {Floats(s), I32(-1), I32(1)})
        .Reference(ByPosition(s, [](const Arrays& in, const Sizes& p) {
          return p[2] <= p[1] + 1 ? At(in[0], p) : 0;
        }));
  }
  const Array x = Counting({2, 3});
  rows.Add("Transpose", {U8({2, 2}, {1, 2, 3, 4}), Ints({1, 0})}).Gives(U8({2, 2}, {1, 3, 2, 4}));
  rows.Add("Transpose", {x, Ints({0, 0})}).Fails("perm is [0,0]");
  rows.Add("Transpose", {x, Ints({0})}).Fails("an entry for each axis");
  rows.Add("ReverseV2", {x, Ints({1, -1})}).Fails("distinct");
  rows.Add("BroadcastTo", {Counting({2, 1}), Ints({2, 2, 2})})
      .Gives(F64({2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1}));
  rows.Add("BroadcastTo", {x, Ints({3})}).Fails("does not broadcast");
  rows.Add("Tile", {Counting({1, 2}), Longs({2, 2})}).Gives(F64({2, 4}, {0, 1, 0, 1, 0, 1, 0, 1}));
  rows.Add("Tile", {x, Ints({0, 2})}).Gives(Counting({0, 6}));
  rows.Add("Tile", {x, Longs({kHuge, 1})}).Fails("limit");
  rows.Add("Pad", {Counting({2}), I32({1, 2}, {-1, 0})}).Fails("negative");
  rows.Add("Pad", {Counting({2}), I64({1, 2}, {kHuge, kHuge})}).Fails("limit");
  rows.Add("PadV2", {Counting({2}), I64({1, 2}, {1, 2}), F64(7)}).Gives(F64({5}, {7, 0, 1, 7, 7}));
  rows.Add("MatrixBandPart", {Counting({4, 2}), I64(1), I64(0)})
      .Gives(F64({4, 2}, {0, 0, 2, 3, 0, 5, 0, 0}));
  rows.Add("MatrixBandPart", {x, I32(3), I32(0)}).Fails("num_lower is 3");
}

void AddSlicingRows(Rows& rows) {
  const Array x = Counting({3, 4});
  rows.Add("Slice", {x, Ints({1, 2}), Ints({-1, 1})}).Gives(F64({2, 1}, {6, 10}));
  rows.Add("Slice", {x, Longs({1, 0}), Longs({1, 4})}).Gives(F64({1, 4}, {4, 5, 6, 7}));
  rows.Add("Slice", {x, Ints({0, 0}), Ints({3, 4})}).Gives(x);
  rows.Add("Slice", {x, Ints({3, 0}), Ints({0, 4})}).Gives(Counting({0, 4}));
  rows.Add("Slice", {x, Ints({2, 0}), Ints({2, 1})}).Fails("begin [2,0] and size [2,1]");

  const auto slice = [&](const Values& begin, const Values& end, const Values& strides,
                         harness::Attributes masks = {}) -> Row& {
    return rows.Add("StridedSlice", {x, Longs(begin), Longs(end), Longs(strides)},
                    std::move(masks));
  };
  slice({-1, 1}, {0, 99}, {-2, 2}, {{"end_mask", 1}}).Gives(F64({2, 2}, {9, 11, 1, 3}));
  slice({0, -1}, {0, 0}, {1, 1}, {{"ellipsis_mask", 1}, {"shrink_axis_mask", 2}})
      .Gives(F64({3}, {3, 7, 11}));
  slice({0, 2}, {0, 1}, {1, 1}, {{"new_axis_mask", 1}, {"begin_mask", 2}})
      .Gives(Counting({1, 1, 4}));
  slice({-kHuge}, {kHuge}, {kHuge}).Gives(Counting({1, 4}));
  slice({2}, {1}, {1}).Gives(Counting({0, 4}));
  slice({0}, {1}, {0}).Fails("strides[0] must not be 0");
  slice({3}, {4}, {1}, {{"shrink_axis_mask", 1}}).Fails("begin[0] is 3");
  slice({0, 0}, {1, 1}, {1, 1}, {{"ellipsis_mask", 3}}).Fails("ellipsis_mask is 3");
  slice({0, 0, 0}, {1, 1, 1}, {1, 1, 1}).Fails("indexes 3 axes");
  slice({0}, {1, 1}, {1}).Fails("lengths differ");
  rows.Add("StridedSlice", {Floats({263, 257}), Ints({1, -1}), Ints({263, 0}), Ints({1, -2})})
      .Reference(ByPosition({262, 128}, [](const Arrays& in, const Sizes& p) {
        return At(in[0], {1 + p[0], 256 - 2 * p[1]});
      }));

  const auto update = [&](const Array& value) -> Row& {
    return rows.Add("TensorStridedSliceUpdate",
                    {Counting({4}), Ints({3}), Ints({0}), Ints({-2}), value});
  };
  update(F64({2}, {8, 9})).Gives(F64({4}, {0, 9, 2, 8}));
  update(F64(7)).Gives(F64({4}, {0, 7, 2, 7}));
  update(Counting({3})).Fails("value is [3]");
  rows.Add("StridedSliceGrad", {Ints({4}), Ints({1}), Ints({4}), Ints({2}), F64({2}, {8, 9})})
      .Gives(F64({4}, {0, 8, 0, 9}));
  rows.Add("StridedSliceGrad", {Ints({4}), Ints({1}), Ints({4}), Ints({2}), Counting({3})})
      .Fails("dy is [3]");
}

void AddJoiningRows(Rows& rows) {
  const Array x = Counting({2, 3});
  const Array left = F64({2, 1}, {0, 3});
  const Array right = F64({2, 2}, {1, 2, 4, 5});
  const Arrays columns = {F64({2}, {0, 3}), F64({2}, {1, 4}), F64({2}, {2, 5})};
  rows.Add("ConcatV2", {left, Counting({2, 0}), right, I32(-1)}).Gives(x);
  rows.Add("ConcatV2", {Ints({1}), Ints({-2, 3}), I64(0)}).Gives(Ints({1, -2, 3}));
  rows.Add("ConcatV2", {Floats({263, 130}), Floats({263, 127}), I32(1)})
      .Reference(ByPosition({263, 257}, [](const Arrays& in, const Sizes& p) {
        return At(in[0], p) + At(in[1], {p[0], p[1] - 130});
      }));
  rows.Add("ConcatV2", {left, right, I32(0)}).Fails("values[1] is [2,2]");
  rows.Add("Pack", {columns[0], columns[1], columns[2]}, {{"axis", -1}}).Gives(x);
  rows.Add("Pack", {F64(0), F64(1)}).Gives(Counting({2}));
  rows.Add("Pack", {left, right}).Fails("shapes differ");
  rows.Add("Unpack", {x}, {{"num", 3}, {"axis", 1}}).Gives(columns);
  rows.Add("Unpack", {x}, {{"num", 3}}).Fails("num is 3");
  rows.Add("Split", {I32(0), x}, {{"num_split", 2}})
      .Gives({Counting({1, 3}), F64({1, 3}, {3, 4, 5})});
  rows.Add("Split", {I32(1), x}, {{"num_split", 1}}).Gives(x);
  rows.Add("Split", {I32(1), x}, {{"num_split", 2}}).Fails("does not divide");
  rows.Add("Split", {I32(0), Counting({0})}, {{"num_split", kHuge}}).Fails("num_split");
  rows.Add("SplitV", {x, Ints({1, 0, -1}), I32(-1)}, {{"num_split", 3}})
      .Gives({left, Counting({2, 0}), right});
  rows.Add("SplitV", {x, Ints({1, 1}), I32(1)}, {{"num_split", 2}}).Fails("does not add up");
}

void AddIndexingRows(Rows& rows) {
  const Array x = Counting({2, 3});
  rows.Add("GatherV2", {x, I64(1), I32(0)}).Gives(F64({3}, {3, 4, 5}));
  rows.Add("GatherV2", {x, Ints({2, 2}), I64(-1)}).Gives(F64({2, 2}, {2, 2, 5, 5}));
  rows.Add("GatherV2", {x, Ints({}), I32(1)}).Gives(Counting({2, 0}));
  rows.Add("GatherV2", {Floats({2, 3, 4, 2}), Drawn(UG_INT32, {2, 5}, 0, 4), I32(2)},
           {{"batch_dims", -1}})
      .Reference(ByPosition({2, 3, 5, 2}, [](const Arrays& in, const Sizes& p) {
        return At(in[0], {p[0], p[1], std::lround(At(in[1], {p[0], p[2]})), p[3]});
      }));
  rows.Add("GatherV2", {Floats({50, 257}), Drawn(UG_INT64, {263}, 0, 50), I32(0)})
      .Reference(ByPosition({263, 257}, [](const Arrays& in, const Sizes& p) {
        return At(in[0], {std::lround(in[1].values[p[0]]), p[1]});
      }));
  rows.Add("GatherV2", {x, I32({2, 1}, {0, 3}), I32(1)}).Fails("indices[1,0] is 3, outside [0, 3)");
  rows.Add("GatherV2", {x, I32(-1), I32(0)}).Fails("indices is -1");
  rows.Add("GatherV2", {x, Ints({0, 0}), I32(0)}, {{"batch_dims", 1}}).Fails("batch_dims is 1");

  const Array places = I32({3, 2}, {1, 2, 0, 1, 1, 2});
  rows.Add("GatherNd", {x, places}).Gives(F64({3}, {5, 1, 5}));
  rows.Add("GatherNd", {x, Longs({1})}).Gives(F64({3}, {3, 4, 5}));
  rows.Add("GatherNd", {x, I32({1, 0}, {})}).Gives(Counting({1, 2, 3})).NotInTensorFlow();
  rows.Add("GatherNd", {x, Ints({0, 3})}).Fails("indices[1] is 3");
  rows.Add("GatherNd", {x, Ints({0, 0, 0})}).Fails("more than the rank");
  rows.Add("ScatterNd", {places, F64({3}, {1, 2, 4}), Ints({2, 3})})
      .Gives(F64({2, 3}, {0, 2, 0, 0, 0, 5}));
  rows.Add("ScatterNd", {places, Counting({3}), Ints({2, 2})}).Fails("indices[0,1] is 2");
  rows.Add("TensorScatterAdd", {x, places, F64({3}, {1, 2, 4})})
      .Gives(F64({2, 3}, {0, 3, 2, 3, 4, 10}));
  rows.Add("TensorScatterAdd", {Ints({1, 2}), I32({1, 1}, {1}), Ints({5})}).Gives(Ints({1, 7}));
  rows.Add("TensorScatterAdd", {x, places, Counting({2})}).Fails("updates is [2]");
  rows.Add("TensorScatterUpdate", {x, places, F64({3}, {7, 8, 9})})
      .Gives(F64({2, 3}, {0, 8, 2, 3, 4, 9}));
  rows.Add("TensorScatterUpdate", {x, I64({2, 2, 1}, {1, 1, 0, 1}), Counting({2, 2, 3})})
      .Gives(F64({2, 3}, {6, 7, 8, 9, 10, 11}));
  rows.Add("TensorScatterUpdate", {x, Ints({0}), F64({3}, {7, 8, 9})})
      .Gives(F64({2, 3}, {7, 8, 9, 3, 4, 5}))
      .NotInTensorFlow();
  rows.Add("TensorScatterUpdate", {F64({1}, {5}), I32({2, 0}, {}), F64({2, 1}, {7, 8})})
      .Gives(F64({1}, {8}))
      .NotInTensorFlow();
  rows.Add("TensorScatterUpdate", {x, I32({0, 1}, {}), Counting({0, 3})}).Gives(x);
  rows.Add("TensorScatterUpdate",
           {Bools({3}, {1, 1, 0}), I32({3, 1}, {0, 2, 0}), Bools({3}, {1, 1, 0})})
      .Gives(Bools({3}, {0, 1, 1}));
  rows.Add("TensorScatterUpdate",
           {Floats({40, 600}), Drawn(UG_INT64, {90, 1}, 0, 40), Floats({90, 600})})
      .Reference(ByPosition({40, 600}, [](const Arrays& in, const Sizes& p) {
        for (int64_t i = 89; i >= 0; --i) {
          if (std::lround(in[1].values[i]) == p[0]) return At(in[2], {i, p[1]});
        }
        return At(in[0], p);
      }));
  rows.Add("TensorScatterUpdate", {x, places, Counting({2})}).Fails("updates is [2]");
  rows.Add("TensorScatterUpdate", {x, I32({1, 1}, {2}), Counting({1, 3})})
      .Fails("indices[0,0] is 2, outside [0, 2)");
  rows.Add("TensorScatterUpdate", {Counting({3, 0}), I32({1, 1}, {7}), Counting({1, 0})})
      .Fails("indices[0,0] is 7, outside [0, 3)");
  rows.Add("UnsortedSegmentSum", {x, I64({2, 3}, {2, 0, 2, -1, 0, -9}), I32(3)})
      .Gives(F64({3}, {5, 0, 2}));
  rows.Add("UnsortedSegmentSum", {x, Ints({-1, -1}), I32(0)}).Gives(Counting({0, 3}));
  rows.Add("UnsortedSegmentSum", {x, Ints({0, 2}), I32(2)}).Fails("segment_ids[1] is 2");
  rows.Add("UnsortedSegmentSum", {x, Ints({0, 0, 0}), I32(2)}).Fails("does not start with");

  rows.Add("TopKV2", {F64({2, 3}, {1, -5, 3, -1, -2, -4}), I32(2)})
      .Gives({F64({2, 2}, {3, 1, -1, -2}), I32({2, 2}, {2, 0, 0, 1})});
  rows.Add("TopKV2", {F64({4}, {-0.0, 0, NAN, INFINITY}), I32(3)}, {{"index_type", UG_INT64}})
      .Gives({F64({3}, {NAN, INFINITY, 0}), Longs({2, 3, 0})})
      .Gradient({F64({4}, {1, 0, 1, 1})})
      .NotInTensorFlow();
  rows.Add("TopKV2", {x, I32(4)}).Fails("k is 4");
}

}  // namespace

UG_OP_ROWS(rows) {
  AddShapeRows(rows);
  AddCreationRows(rows);
  AddLayoutRows(rows);
  AddSlicingRows(rows);
  AddJoiningRows(rows);
  AddIndexingRows(rows);
}

}  // namespace ug::test
