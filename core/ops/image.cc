// Ops on batches of images: moving blocks of pixels, resizing, and normalising across channels.

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

constexpr DType kFloat32 = DType::kFloat32;

// size / divisor, for a shape rule. Nothing if that leaves a remainder.
std::optional<int64_t> Divided(int64_t size, int64_t divisor) {
  if (size == kUnknown || divisor == kUnknown) return kUnknown;
  return size % divisor == 0 ? std::optional(size / divisor) : std::nullopt;
}

Status InferBatchBlocks(Inference& s, bool to_batch) {
  UG_RETURN_IF_ERROR(s.RequireRank(1, 1));
  const int64_t count = s.shape(1)[0];
  if (count == 0 || count >= kMaxRank || !Unify(s.shape(2), Shape{count, 2})) {
    return s.Error(s.name(2), " must have a pair for each of one or more block sizes, but is ",
                   s.shape(2), ", and block_shape is ", s.shape(1));
  }
  UG_RETURN_IF_ERROR(s.RequireRank(0, static_cast<int>(count) + 1, kMaxRank));
  const std::optional<Dims> blocks = s.Ints(1), margins = s.Ints(2);
  if (!blocks || !margins || !s.shape(0).ranked())
    return s.Output(s.dtype(0), Shape::Unknown(s.shape(0).rank()));
  const auto misfit = [&] {
    return s.Error("block_shape ", *blocks, " and ", s.name(2), " ", *margins,
                   " do not fit input, which is ", s.shape(0));
  };
  if (std::ranges::min(*blocks) < 1 || std::ranges::min(*margins) < 0) return misfit();
  Dims dims = s.shape(0).dims();
  for (int i = 0; i < count; ++i) {
    const int64_t block = (*blocks)[i], margin = AddSizes((*margins)[2 * i], (*margins)[2 * i + 1]);
    int64_t &shrinks = dims[to_batch ? i + 1 : 0], &grows = dims[to_batch ? 0 : i + 1];
    const std::optional<int64_t> quotient =
        Divided(AddSizes(shrinks, to_batch ? margin : 0), block);
    grows = MultiplySizes(grows, block);
    if (!quotient || (!to_batch && grows != kUnknown && grows < margin)) return misfit();
    shrinks = *quotient;
    if (!to_batch && grows != kUnknown) grows -= margin;
  }
  return s.Output(s.dtype(0), std::move(dims));
}

// What SpaceToBatchND and BatchToSpaceND make of their inputs.
struct Blocks {
  explicit Blocks(Expansion& e) {
    const Expr given = Flat(Cast(e.input(1), DType::kInt64));
    sizes = Require(e, given, Greater(given, e.Int(0)), "block_shape must be positive, but is",
                    {given});
    count = SizeAt(sizes, 0);
    volume = Apply<"Prod">({sizes, e.Int(0)});
    rest = From(ShapeOf(e.input(0)), count + 1);
    const Expr odd = 2 * Iota(count) + 1;
    order = Joined({odd + 1, e.Int(0), odd, Iota(SizeAt(rest, 0)) + 2 * count + 1});
    const Expr rows = Reshape(Joined({e.Int(1), SizeAt(rest, 0), e.Ints({0, 0})}), e.Ints({2, 2}));
    margins = Pad(Cast(e.input(2), DType::kInt64), rows);
  }

  Expr SpatialSizes(const Expr& x) const {
    return Before(From(ShapeOf(x), x.emitter().Int(1)), count);
  }

  Expr sizes, count, volume;  // A size for each spatial axis, their number and their product.
  Expr rest;                  // The sizes of the axes after those.
  // Takes [batch, size0, block0, size1, block1, ...] to [block0, block1, ..., batch, size0, ...].
  Expr order;
  Expr margins;  // A pair for every axis.
};

Expr SpaceToBatch(Expansion& e) {
  const Blocks blocks(e);
  const Expr padded = Pad(e.input(0), blocks.margins);
  const Expr batch = SizeAt(padded, 0), grid = blocks.SpatialSizes(padded) / blocks.sizes;
  const Expr pairs = Flat(Apply<"Pack">({grid, blocks.sizes}, {{"axis", 1}}));
  return Reshape(Transpose(Reshape(padded, Joined({batch, pairs, blocks.rest})), blocks.order),
                 Joined({batch * blocks.volume, grid, blocks.rest}));
}

Expr BatchToSpace(Expansion& e) {
  const Blocks blocks(e);
  const Expr x = e.input(0), batch = SizeAt(x, 0) / blocks.volume, grid = blocks.SpatialSizes(x);
  const Expr split = Reshape(x, Joined({blocks.sizes, batch, grid, blocks.rest}));
  const Expr whole =
      Reshape(Unpermuted(split, blocks.order), Joined({batch, grid * blocks.sizes, blocks.rest}));
  const Expr sizes = ShapeOf(whole), before = GatherV2(blocks.margins, e.Int(0), e.Int(1));
  const Expr kept = sizes - Sum(blocks.margins, e.Int(1));
  return Slice(
      whole, before,
      Require(e, kept, Within(kept, 0, sizes - before),
              "crops must lie within the result, but they and its shape are", {e.input(2), sizes}));
}

OpBuilder BatchBlocks(OpBuilder op, const char* margins, const char* type_attr) {
  return op.Input("input", kDense)
      .Index("block_shape", "Tblock_shape")
      .Index(margins, type_attr)
      .Output("output");
}

bool IsNchw(const Op& op) { return op.String("data_format") == "NCHW"; }

Status InferDepthBlocks(Inference& s, bool to_space) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 4));
  const int64_t block = s.op().Int("block_size");
  if (block < 2) return s.Error("block_size is ", block, ", but must be 2 or more");
  Dims dims = WithRank(s.shape(0), 4)->dims();
  for (int axis = 1; axis < 4; ++axis) {
    const bool depth = axis == (IsNchw(s.op()) ? 1 : 3);
    const int64_t factor = depth ? MultiplySizes(block, block) : block;
    const std::optional<int64_t> size =
        depth == to_space ? Divided(dims[axis], factor) : MultiplySizes(dims[axis], factor);
    if (!size)
      return s.Error("axis ", axis, " of input, ", s.shape(0), ", must be a multiple of ", factor);
    dims[axis] = *size;
  }
  return s.Output(s.dtype(0), std::move(dims));
}

Expr MoveBetweenDepthAndSpace(Expansion& e, bool to_space) {
  const Expr order = IsNchw(e.op()) ? e.Ints({0, 2, 3, 1}) : e.Ints({0, 1, 2, 3});
  const Expr x = Permuted(e.input(0), order), block = e.Int(e.op().Int("block_size"));
  const Expr n = SizeAt(x, 0), h = SizeAt(x, 1), w = SizeAt(x, 2), c = SizeAt(x, 3);
  const Expr depth = to_space ? c / Square(block) : c * Square(block);
  const Expr split = to_space ? Joined({n, h, w, block, block * depth})
                              : Joined({n, h / block, block, w / block, block * c});
  const Expr merged = to_space ? Joined({n, h * block, w * block, depth})
                               : Joined({n, h / block, w / block, depth});
  return Unpermuted(Reshape(Transpose(Reshape(x, split), e.Ints({0, 1, 3, 2, 4})), merged), order);
}

OpBuilder DepthBlocks(OpBuilder op) {
  return op.Input("input", kDense)
      .Output("output")
      .Attribute("block_size", AttrKind::kInt)
      .Attribute("data_format", "NHWC")
      .OneOf({"NHWC", "NCHW"})
      .Copies(Routing::kMoves);
}

Status InferResize(Inference& s, DType dtype) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 4));
  if (s.op().Bool("align_corners") && s.op().Bool("half_pixel_centers")) {
    return s.Error("align_corners and half_pixel_centers exclude each other");
  }
  UG_ASSIGN_OR_RETURN(const Shape size, s.AsShape(1));
  if (!size.MayHaveRank(2)) return s.Error("size must be a height and a width, but is ", size);
  return s.Output(dtype, {s.shape(0)[0], size[0], size[1], s.shape(0)[3]});
}

// Resizes one axis. Positions are float32, as in TensorFlow, so that both choose the same pixels.
Expr ResizeAxis(Expansion& e, const Expr& x, int axis, const Expr& count, bool nearest) {
  const bool align_corners = e.op().Bool("align_corners");
  const double centre = e.op().Bool("half_pixel_centers") ? 0.5 : 0;
  const Expr in = Cast(SizeAt(x, axis), kFloat32), out = Cast(count, kFloat32);
  const Expr scale = align_corners ? (in - 1) / Maximum(out - 1, ScalarLike(out, 1)) : in / out;
  const auto pixels = [&](const Expr& at) {
    return GatherV2(x, Cast(Maximum(Minimum(at, in - 1), ScalarLike(at, 0)), DType::kInt32),
                    e.Int(axis));
  };
  const Expr positions = (Cast(Iota(count), kFloat32) + centre) * scale;
  if (nearest) return pixels(align_corners ? positions + 0.5 : positions);
  const Expr below = Apply<"Floor">({positions - centre}), low = pixels(below);
  const Expr weights =
      Reshape(positions - centre - below, axis == 1 ? e.Ints({-1, 1, 1}) : e.Ints({-1, 1}));
  // A pixel that is hit exactly owes nothing to its neighbour, which may be infinite.
  return Select(Above(weights, 0), low + (pixels(below + 1) - low) * weights, low);
}

Expr Resize(Expansion& e, const Expr& images, bool nearest) {
  const Expr given = e.input(1);
  const Expr size = Require(e, given, Above(given, 0), "size must be positive, but is", {given});
  return ResizeAxis(e, ResizeAxis(e, images, 2, Element(size, 1), nearest), 1, Element(size, 0),
                    nearest);
}

OpBuilder Resizing(OpBuilder op) {
  return op.Input("images", kNumbers)
      .Index("size", "", DType::kInt32)
      .Output("resized_images")
      .Attribute("align_corners", false)
      .Attribute("half_pixel_centers", false)
      .Wrapper("images, size[], align_corners, half_pixel_centers");
}

// For each channel, the sum over those within `radius` of it. The window is made up of runs whose
// lengths are powers of two. Nothing outside a window enters its sum, not even times zero.
Expr SumOverNeighbours(Expansion& e, const Expr& x, int64_t radius) {
  const auto channels = [&](const Expr& images, int64_t first, const Expr& count) {
    return Slice(images, e.Ints({0, 0, 0, first}), Joined({e.Ints({-1, -1, -1}), count}));
  };
  const int64_t width = 2 * radius + 1;
  Expr runs = Pad(x, e.Ints({0, 0, 0, 0, 0, 0, radius, radius}, {4, 2}));
  Expr sum = channels(runs, 0, SizeAt(x, 3));
  for (int64_t length = 2, covered = 1; length <= width; length *= 2) {
    const Expr count = SizeAt(runs, 3) - e.Int(length / 2);
    runs = channels(runs, 0, count) + channels(runs, length / 2, count);
    if ((width & length) == 0) continue;
    sum = sum + channels(runs, covered, SizeAt(x, 3));
    covered += length;
  }
  return sum;
}

Status InferLocalResponse(Inference& s) {
  constexpr int64_t kLargestRadius = 1 << 29;
  const int64_t radius = s.op().Int("depth_radius");
  if (radius < 0 || radius > kLargestRadius) {
    return s.Error("depth_radius is ", radius, ", outside [0, ", kLargestRadius, "]");
  }
  UG_RETURN_IF_ERROR(s.RequireRank(0, 4));
  return SameAsInput(s);
}

Expr LocalResponse(Expansion& e) {
  const Op& op = e.op();
  const Expr x = e.input(0), squares = SumOverNeighbours(e, Square(x), op.Int("depth_radius"));
  return x * Apply<"Pow">({op.Float("bias") + op.Float("alpha") * squares,
                           ScalarLike(x, -op.Float("beta"))});
}

void AddBlockMoves(OpList& ops) {
  constexpr Reads kBlocks = InputAt(1) | InputAt(2);
  BatchBlocks(ops.Add("SpaceToBatchND",
                      "Pads the axes after the batch with zeros and cuts them into blocks. Each "
                      "position within a block then becomes a batch of its own."),
              "paddings", "Tpaddings")
      .Wrapper("input, block_shape[], paddings[][2]")
      .Copies(Routing::kMoves)
      .Infer([](Inference& s) { return InferBatchBlocks(s, /*to_batch=*/true); })
      .Composite(SpaceToBatch)
      .Gradient(kBlocks, [](Backward& b) {
        return Apply<"BatchToSpaceND">({b.upstream(), b.input(1), b.input(2)});
      });

  BatchBlocks(ops.Add("BatchToSpaceND",
                      "Undoes SpaceToBatchND, and takes crops off where that adds paddings."),
              "crops", "Tcrops")
      .Wrapper("input, block_shape[], crops[][2]")
      .Copies(Routing::kSelects)
      .Infer([](Inference& s) { return InferBatchBlocks(s, /*to_batch=*/false); })
      .Composite(BatchToSpace)
      .Gradient(kBlocks, [](Backward& b) {
        return Apply<"SpaceToBatchND">({b.upstream(), b.input(1), b.input(2)});
      });

  DepthBlocks(ops.Add("SpaceToDepth",
                      "Turns each square of block_size by block_size pixels into one pixel with "
                      "all their channels."))
      .Infer([](Inference& s) { return InferDepthBlocks(s, /*to_space=*/false); })
      .Composite([](Expansion& e) { return MoveBetweenDepthAndSpace(e, /*to_space=*/false); })
      .Gradient(kNothing,
                [](Backward& b) {
                  return b.Apply(Op(Def<"DepthToSpace">()).CopyAttrs(b.op()), {b.upstream()});
                })
      .Linear();

  DepthBlocks(ops.Add("DepthToSpace", "Undoes SpaceToDepth."))
      .Infer([](Inference& s) { return InferDepthBlocks(s, /*to_space=*/true); })
      .Composite([](Expansion& e) { return MoveBetweenDepthAndSpace(e, /*to_space=*/true); })
      .Gradient(kNothing,
                [](Backward& b) {
                  return b.Apply(Op(Def<"SpaceToDepth">()).CopyAttrs(b.op()), {b.upstream()});
                })
      .Linear();
}

}  // namespace

void AddImageOps(OpList& ops) {
  AddBlockMoves(ops);

  Resizing(
      ops.Add("ResizeBilinear",
              "Resizes NHWC images to a height and a width by linear interpolation, in float32. "
              "Positions are matched at the top left corners of the pixels, at their centres "
              "(half_pixel_centers), or so that the outermost pixels coincide (align_corners)."))
      .Infer([](Inference& s) { return InferResize(s, kFloat32); })
      .Composite(
          [](Expansion& e) { return Resize(e, Cast(e.input(0), kFloat32), /*nearest=*/false); });

  Resizing(ops.Add("ResizeNearestNeighbor",
                   "Like ResizeBilinear, but each pixel is a copy of one, and the dtype stays."))
      .Infer([](Inference& s) { return InferResize(s, s.dtype(0)); })
      .Composite([](Expansion& e) { return Resize(e, e.input(0), /*nearest=*/true); });

  ops.Add("LRN",
          "Local response normalisation of NHWC images: x / (bias + alpha * s)^beta, where s is "
          "the sum of the squares of the channels within depth_radius.")
      .Input("input", kFloats)
      .Output("output")
      .Attribute("depth_radius", 5)
      .Attribute("bias", 1.0)
      .Attribute("alpha", 1.0)
      .Attribute("beta", 0.5)
      .Infer(InferLocalResponse)
      .Composite(LocalResponse);
}

}  // namespace ug
