// A trip of a loop that reads or updates a few rows of an array costs those rows, forward and in
// derivatives: no trip computes a whole array, and more trips take no more large blocks.

#include <sstream>

#include "tests/backends/cpu/compiler/memory/heap.h"
#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using In = const Tensors&;
using T = UG_Tensor*;

// Few enough rows that an eager slice of one is a view, and enough bytes for a mapping.
constexpr int64_t kRows = 300, kWidth = 500;

T Vector(Lang l, T i) { return l.Op("Pack", {i}); }
T Next(Lang l, T i) { return l.Add(i, l.Int(1)); }
T Gather(Lang l, T x, T i) { return l.Op("GatherV2", {x, i, l.Int(0)}); }
Tensors Bounds(Lang l, T x, T i) {
  return {x, Vector(l, i), Vector(l, Next(l, i)), Vector(l, l.Int(1))};
}
T Slice(Lang l, T x, T i) {
  return l.Op("StridedSlice", Bounds(l, x, i), {{"shrink_axis_mask", 1}});
}
T Set(Lang l, T x, T i, T row) {
  Tensors operands = Bounds(l, x, i);
  operands.push_back(row);
  return l.Op("TensorStridedSliceUpdate", operands, {{"shrink_axis_mask", 1}});
}
T Tanh(Lang l, T x) { return l.Op("Tanh", {x}); }

T Fill(Lang l, T x, T i) { return Set(l, x, Next(l, i), Tanh(l, Gather(l, x, i))); }
T Swap(Lang l, T x, T i) {
  T once = Set(l, x, i, Slice(l, x, Next(l, i)));
  return Set(l, once, Next(l, i), Slice(l, x, i));
}
T Scatter(const char* op, Lang l, T x, T i) {
  T places = l.Op("Pack", {i, Next(l, i), i});
  T rows = Tanh(l, Gather(l, x, l.Op("Pack", {Next(l, i), i, i})));
  return l.Op(op, {x, l.Op("ExpandDims", {places, l.Int(1)}), rows});
}

struct Update {
  const char* name;
  T (*trip)(Lang, T x, T i);
};

constexpr Update kUpdates[] = {
    {"Fill", Fill},
    {"Swap", Swap},
    {"SwapFixedRows", [](Lang l, T x, T /*i*/) { return Swap(l, x, l.Int(2)); }},
    {"ScatterUpdate", [](Lang l, T x, T i) { return Scatter("TensorScatterUpdate", l, x, i); }},
    {"ScatterAdd", [](Lang l, T x, T i) { return Scatter("TensorScatterAdd", l, x, i); }},
    {"ReadThroughIdentity",
     [](Lang l, T x, T i) { return Set(l, x, i, Gather(l, l.Op("Identity", {x}), Next(l, i))); }},
    {"InABranch",
     [](Lang l, T x, T i) {
       const auto swap = [&](Lang b, In v) { return Tensors{Swap(b, v[0], i)}; };
       return l.If(l.Less(l.Int(0), i), 1, {x}, swap, [](Lang /*b*/, In v) { return v; })[0];
     }},
    // The gradient of a steep op has a reach, which is as large as the array.
    {"SteepInABranch",
     [](Lang l, T x, T i) {
       const auto fill = [&](Lang b, In v) {
         return Tensors{Set(b, v[0], Next(b, i), b.Op("Exp", {b.Op("Neg", {Gather(b, v[0], i)})}))};
       };
       return l.If(l.Less(l.Int(0), i), 1, {x}, fill, [](Lang /*b*/, In v) { return v; })[0];
     }},
    {"ReadInALaterBranch",
     [](Lang l, T x, T i) {
       T once = Fill(l, x, i);
       const auto read = [&](Lang b, In v) { return Tensors{Slice(b, v[0], Next(b, i))}; };
       return Set(l, once, i, l.If(l.Less(l.Int(0), i), 1, {x}, read, read)[0]);
     }},
    {"InAnInnerLoop",
     [](Lang l, T x, T i) {
       return l.For(l.Int(2), {x},
                    [&](Lang b, In v) { return Tensors{Fill(b, v[0], b.Add(i, v[1]))}; })[0];
     }},
};

class Reads : public ApiTest {
 protected:
  ~Reads() override { UG_SetTracingImplementation("graphdef", nullptr); }

  // The bytes that a call maps if nothing is ever left idle.
  int64_t BytesMapped(UG_Function* function, In inputs) {
    const UG_Poll release = [](void* /*user*/, UG_Status* s) { UG_SetMemoryLimit(0, s); };
    const Owned<UG_Context> polled(UG_WithPolling(ctx, 0, release, nullptr, nullptr, status));
    const int64_t before = bytes_ever_mapped;
    Call(function, inputs, polled.get());
    return bytes_ever_mapped - before;
  }

  // The instructions inside loops that give a whole array and are not updates.
  std::string DenseWork(UG_Function* function, In inputs) {
    UG_Buffer* plan = UG_DescribePlan(ctx, function, inputs.data(), inputs.size(), status);
    std::istringstream lines(UG_BufferData(plan));
    UG_DeleteBuffer(plan);
    std::string dense;
    for (std::string line; std::getline(lines, line);) {
      const auto has = [&](const char* part) { return line.find(part) != std::string::npos; };
      if (line.starts_with("    ") && has("[300,500]") && !has("= Tensor") && !has("Slice ") &&
          !has("= While") && !has("= _ScalarLoop") && !has("= If")) {
        dense += line + "\n";
      }
    }
    return dense;
  }

  // Checks `block`, which takes the array and the number of trips, and its first two derivatives.
  void ExpectLinear(Lang::Block block) {
    Array array = harness::Filled(UG_FLOAT64, {kRows, kWidth}, 0);
    for (size_t i = 0; i < array.values.size(); ++i) array.values[i] = i % 97 / 100.0;
    const Tensors few = {Make(array), I32({}, {4})}, more = {few[0], I32({}, {8})};
    for (int order = 0; order < 3; ++order) {
      SCOPED_TRACE(order);
      UG_SetTracingImplementation("eager", status);
      T expected = block({ctx, status}, few)[0];
      UG_SetTracingImplementation("graphdef", status);
      UG_Function* function = Function(1, Lang::AsModel(block));
      EXPECT_TRUE(Near(Call(function, few)[0], expected));
      EXPECT_EQ(DenseWork(function, few), "");
      const int64_t bytes = BytesMapped(function, few);
      EXPECT_TRUE(bytes > 0 || order == 0) << "a gradient is a large block";
      EXPECT_EQ(BytesMapped(function, more), bytes);
      block = [block](Lang l, In in) {
        const auto squared = [&](Lang inner, In x) {
          return Tensors{inner.Op("Square", block(inner, {x[0], in[1]}))};
        };
        return Derivative(squared)(l, {in[0]});
      };
    }
  }
};

class Updates : public Reads, public testing::WithParamInterface<Update> {};
INSTANTIATE_TEST_SUITE_P(, Updates, testing::ValuesIn(kUpdates),
                         [](const auto& update) { return update.param.name; });

TEST_P(Updates, CostOnlyTheirRowsInALoop) {
  ExpectLinear([](Lang l, In in) {
    return l.For(in[1], {in[0]},
                 [](Lang b, In v) { return Tensors{GetParam().trip(b, v[0], v[1])}; });
  });
}

TEST_F(Reads, CostOnlyTheirRowsInACheckpointedLoop) {
  UG_LoopOptions* options = UG_NewLoopOptions(status);
  UG_SetCheckpointInterval(options, 2, status);
  ExpectLinear([&](Lang l, In in) {
    const auto trip = [&](Lang b, In v) {
      return Tensors{Tanh(b, b.Add(v[0], Gather(b, in[0], v[1])))};
    };
    return l.For(in[1], {Gather(l, in[0], l.Int(0))}, trip, options);
  });
  UG_DeleteLoopOptions(options);
}

// A second derivative of a checkpointed scan does this with all its outputs, in each segment.
TEST_F(Reads, ZerosLikeAListAndAddingThemShareItsElements) {
  const Lang l = {ctx, status};
  T rows = Make(harness::Filled(UG_FLOAT64, {20'000, 2}, 1));
  T declared = l.Op("TensorListFromTensor", {rows, I32({1}, {2})});
  T undeclared = l.Op("TensorListFromTensor", {rows, l.Int(-1)});
  // The first read of a list makes tensors of its rows.
  for (T list : {declared, undeclared}) l.Op("TensorListLength", {list});
  const size_t before = UG_MemoryInUse();
  T zeros = l.Op("ZerosLike", {declared});
  const Tensors sums = {l.Op("AddN", {zeros, undeclared}), l.Op("AddN", {declared, zeros})};
  EXPECT_LT(UG_MemoryInUse() - before, 10'000);
  for (T sum : sums) {
    EXPECT_TRUE(Near(UG_TensorListStack(ctx, sum, l.Int(-1), UG_FLOAT64, -1, status), rows, 0));
  }
}

TEST_F(Reads, AnEagerSweepUpdatesOneGradientInPlace) {
  const Tensors x = {Make(harness::Filled(UG_FLOAT64, {kRows, kWidth}, 1))};
  const auto bytes_of_sweep = [&](int trips) {
    const UG_Poll release = [](void* /*user*/, UG_Status* s) { UG_SetMemoryLimit(0, s); };
    UG_Context* polled = Own(UG_WithPolling(ctx, 0, release, nullptr, nullptr, status));
    const Lang l = {Own(UG_NewTape(polled, 0, status)), status};
    UG_Watch(l.c, x[0], status);
    T y = x[0], gradient = nullptr;
    for (int i = 0; i < trips; ++i) y = Scatter("TensorScatterUpdate", l, y, l.Int(i));
    const int64_t before = bytes_ever_mapped;
    UG_Gradient(l.c, &y, nullptr, 1, x.data(), 1, &gradient, status);
    return bytes_ever_mapped - before;
  };
  EXPECT_EQ(bytes_of_sweep(8), bytes_of_sweep(4));
}

}  // namespace
}  // namespace ug::test
