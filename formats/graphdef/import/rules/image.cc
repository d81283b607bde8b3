// Ops on batches of images.

#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

constexpr DType kFloat32 = DType::kFloat32;
constexpr DType kInt32 = DType::kInt32;
constexpr Callable<"GatherV2"> Gather;

// The block sizes of SpaceToBatch and its kin, one for each spatial axis.
std::vector<Expr> BlockSizes(Translation& t) {
  if (!t.node().op.ends_with("ND")) return std::vector<Expr>(2, t.I32(t.IntAttr("block_size", 0)));
  const Expr block = Cast(t.input(1), kInt32);
  std::vector<Expr> sizes;
  if (block.rank() != 1 || block.shape()[0] < 1 || block.shape()[0] > kMaxRank) {
    return {t.Refuse(Message("block_shape must have a known length, but is ", block.shape()))};
  }
  sizes.reserve(block.shape()[0]);
  for (int i = 0; i < block.shape()[0]; ++i) sizes.push_back(Element(block, i));
  return sizes;
}

// Takes [batch, size0, block0, size1, block1, ..., rest] to [block0, block1, ..., batch, size0,
// ...].
Expr BlocksFirst(Translation& t, int64_t count, const Expr& rest) {
  Dims order;
  for (int64_t i = 0; i < count; ++i) order.push_back(2 * i + 2);
  order.push_back(0);
  for (int64_t i = 0; i < count; ++i) order.push_back(2 * i + 1);
  return Joined({t.I32s(order), Count(SizeAt(rest, 0)) + static_cast<double>(2 * count + 1)});
}

// The last input, a pair for each spatial axis, with zeros for the batch and the other axes.
Expr Margins(Translation& t, const Expr& rest) {
  const Expr rows = Reshape(Joined({t.I32(1), SizeAt(rest, 0), t.I32s({0, 0})}), t.I32s({2, 2}));
  return Apply<"Pad">({Cast(t.input(t.num_inputs() - 1), kInt32), rows});
}

Expr SpaceToBatch(Translation& t) {
  const std::vector<Expr> blocks = BlockSizes(t);
  const int count = static_cast<int>(blocks.size());
  const Expr rest = From(Sizes(t.input(0)), t.Int(count + 1));
  const Expr padded = Apply<"Pad">({t.input(0), Margins(t, rest)});
  std::vector<Expr> split = {SizeAt(padded, 0)};
  std::vector<Expr> merged = split;
  for (int i = 0; i < count; ++i) {
    merged[0] = merged[0] * blocks[i];
    merged.push_back(SizeAt(padded, i + 1) / blocks[i]);
    split.insert(split.end(), {merged.back(), blocks[i]});
  }
  split.push_back(rest);
  merged.push_back(rest);
  return Reshape(Transpose(Reshape(padded, Joined(split)), BlocksFirst(t, count, rest)),
                 Joined(merged));
}

Expr BatchToSpace(Translation& t) {
  const Expr x = t.input(0);
  const std::vector<Expr> blocks = BlockSizes(t);
  const int count = static_cast<int>(blocks.size());
  const Expr rest = From(Sizes(x), t.Int(count + 1));
  std::vector<Expr> merged = {SizeAt(x, 0)};
  for (const Expr& block : blocks) merged[0] = merged[0] / block;
  std::vector<Expr> split = blocks;
  split.push_back(merged[0]);
  for (int i = 0; i < count; ++i) {
    split.push_back(SizeAt(x, i + 1));
    merged.push_back(split.back() * blocks[i]);
  }
  split.push_back(rest);
  merged.push_back(rest);
  const Expr order = Apply<"InvertPermutation">({BlocksFirst(t, count, rest)});
  const Expr whole = Reshape(Transpose(Reshape(x, Joined(split)), order), Joined(merged));
  const Expr crops = Margins(t, rest);
  const Expr before = Gather(crops, t.I32(0), t.I32(1));
  const Expr kept = Sizes(whole) - Sum(crops, t.I32(1));
  return Apply<"Slice">({whole, before,
                         t.Require(kept, Within(kept, 0, Sizes(whole) - before),
                                   "crops must lie within the result, but they and its shape are",
                                   {t.input(t.num_inputs() - 1), Sizes(whole)})});
}

Expr MoveBetweenDepthAndSpace(Translation& t) {
  const Expr x = t.channels_first() ? Transpose(t.input(), t.I32s({0, 2, 3, 1})) : t.input();
  const Expr block = t.I32(t.IntAttr("block_size", 0));
  const Expr n = SizeAt(x, 0);
  const Expr h = SizeAt(x, 1);
  const Expr w = SizeAt(x, 2);
  const Expr c = SizeAt(x, 3);
  const bool to_space = t.node().op == "DepthToSpace";
  const Expr depth = to_space ? c / Square(block) : c * Square(block);
  const Expr split = to_space ? Joined({n, h, w, block, block * depth})
                              : Joined({n, h / block, block, w / block, block * c});
  const Expr merged = to_space ? Joined({n, h * block, w * block, depth})
                               : Joined({n, h / block, w / block, depth});
  const Expr y = Reshape(Transpose(Reshape(x, split), t.I32s({0, 1, 3, 2, 4})), merged);
  return t.channels_first() ? Transpose(y, t.I32s({0, 3, 1, 2})) : y;
}

// Resizes one axis. Positions are float32, as in TensorFlow, so that both choose the same pixels.
Expr ResizeAxis(Translation& t, const Expr& x, int axis) {
  const bool align_corners = t.IntAttr("align_corners", 0) != 0;
  const double centre = t.IntAttr("half_pixel_centers", 0) != 0 ? 0.5 : 0;
  const Expr count = Element(t.input(1), axis - 1);
  const Expr in = Cast(SizeAt(x, axis), kFloat32);
  const Expr out = Cast(count, kFloat32);
  const Expr scale = align_corners ? (in - 1) / Maximum(out - 1, ScalarLike(out, 1)) : in / out;
  const auto pixels = [&](const Expr& at) {
    return Gather(x, Cast(Maximum(Minimum(at, in - 1), ScalarLike(at, 0)), kInt32), t.I32(axis));
  };
  const Expr positions = (Cast(Count(count), kFloat32) + centre) * scale;
  if (t.node().op == "ResizeNearestNeighbor")
    return pixels(align_corners ? positions + 0.5 : positions);
  const Expr below = Apply<"Floor">({positions - centre});
  const Expr weights =
      Reshape(positions - centre - below, axis == 1 ? t.I32s({-1, 1, 1}) : t.I32s({-1, 1}));
  const Expr low = pixels(below);
  // A pixel that is hit exactly owes nothing to its neighbour, which may be infinite.
  return Select(Greater(weights, ScalarLike(weights, 0)), low + (pixels(below + 1) - low) * weights,
                low);
}

Expr Resize(Translation& t, const Expr& images) {
  if (t.IntAttr("align_corners", 0) != 0 && t.IntAttr("half_pixel_centers", 0) != 0) {
    return t.Fail(InvalidArgument("align_corners and half_pixel_centers exclude each other"));
  }
  return ResizeAxis(t, ResizeAxis(t, images, 2), 1);
}

// For each channel, the sum over those within `radius` of it. The window is made up of runs whose
// lengths are powers of two. Nothing outside a window enters its sum, not even times zero.
Expr SumOverNeighbours(Translation& t, const Expr& x, int64_t radius) {
  const auto channels = [&](const Expr& images, int64_t first, const Expr& count) {
    return Apply<"Slice">(
        {images, t.I32s({0, 0, 0, first}), Joined({t.I32s({-1, -1, -1}), count})});
  };
  const int64_t width = 2 * radius + 1;
  Expr runs = Apply<"Pad">({x, t.Ints({0, 0, 0, 0, 0, 0, radius, radius}, {4, 2})});
  Expr sum = channels(runs, 0, SizeAt(x, 3));
  for (int64_t length = 2, covered = 1; length <= width; length *= 2) {
    const Expr count = SizeAt(runs, 3) - static_cast<double>(length >> 1);
    runs = channels(runs, 0, count) + channels(runs, length >> 1, count);
    if ((width & length) == 0) continue;
    sum = sum + channels(runs, covered, SizeAt(x, 3));
    covered += length;
  }
  return sum;
}

Expr LocalResponseNormalization(Translation& t) {
  constexpr int64_t kLargestRadius = 1 << 29;
  const Expr x = t.input();
  const int64_t radius = t.IntAttr("depth_radius", 5);
  if (radius < 0 || radius > kLargestRadius) {
    return t.Fail(
        InvalidArgument("depth_radius is ", radius, ", outside [0, ", kLargestRadius, "]"));
  }
  const Expr base =
      t.FloatAttr("bias", 1) + t.FloatAttr("alpha", 1) * SumOverNeighbours(t, Square(x), radius);
  return x * Apply<"Pow">({base, ScalarLike(x, -t.FloatAttr("beta", 0.5))});
}

// Our pools take their window as attributes, so these two inputs are the exception: they are read
// now.
Expr MaxPoolV2(Translation& t) {
  const auto known = [&](int i) {
    return t.input(i).dtype() == kInt32 ? t.input(i).Ints() : std::nullopt;
  };
  const std::optional<Dims> window = known(1);
  const std::optional<Dims> strides = known(2);
  if (!window || !strides) return t.Refuse("ksize and strides must be constants");
  const Expr x = t.RequireUnchanged(t.RequireUnchanged(t.input(0), 1, "ksize"), 2, "strides");
  return t.Apply(t.OpLikeNode(Def<"MaxPool">()).Set("ksize", *window).Set("strides", *strides),
                 {x});
}

}  // namespace

void AddImageRules(Rules& rules) {
  rules.Add("SpaceToBatch SpaceToBatchND", SpaceToBatch);
  rules.Add("BatchToSpace BatchToSpaceND", BatchToSpace);
  rules.Add("DepthToSpace SpaceToDepth", MoveBetweenDepthAndSpace);
  rules.Add("ResizeNearestNeighbor", [](Translation& t) { return Resize(t, t.input(0)); });
  rules.Add("ResizeBilinear", [](Translation& t) { return Resize(t, Cast(t.input(0), kFloat32)); });
  rules.Add("LRN", LocalResponseNormalization);
  rules.Add("MaxPoolV2", MaxPoolV2);
  rules.Add("BatchNormWithGlobalNormalization", [](Translation& t) {
    const Expr inverse = Rsqrt(t.input(2) + t.FloatAttr("variance_epsilon", 0));
    const bool scaled = t.IntAttr("scale_after_normalization", 0) != 0;
    return (t.input(0) - t.input(1)) * (scaled ? inverse * t.input(4) : inverse) + t.input(3);
  });
}

}  // namespace ug::graphdef
