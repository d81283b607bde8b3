#include "backends/cpu/fusion/tile_chains.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "backends/cpu/jit/native_chains.h"

namespace ug::cpu::tiles {
namespace {

// A program that moves through more than this does not find its arrays in the second cache.
constexpr int64_t kCachedBytes = 1 << 20;
constexpr int64_t kMinAhead = 2048, kMaxAhead = 8192;
// On fewer elements, a page of code costs more than it saves.
constexpr int64_t kLeastNativeElements = 64;

// The links for a primitive, when the accumulator holds its first operand or its second.
struct Rule {
  const char* name;
  LinkOp on_first;
  LinkOp on_second = on_first;
};

constexpr Rule kRules[] = {
    {"Mul", LinkOp::kMul},
    {"AddV2", LinkOp::kAdd},
    {"Sub", LinkOp::kSub, LinkOp::kSubFrom},
    {"RealDiv", LinkOp::kDiv, LinkOp::kDivInto},
    {"MulNoNan", LinkOp::kMulNoNan, LinkOp::kMulNoNanSwapped},
    {"_MulAbsorbing", LinkOp::kMulAbsorbing},
    {"ReluGrad", LinkOp::kReluGrad, LinkOp::kReluGradSwapped},
    {"Neg", LinkOp::kNeg},
    {"Square", LinkOp::kSquare},
    {"Relu", LinkOp::kRelu},
    {"Sqrt", LinkOp::kSqrt},
};

struct Match {
  Primitive primitive;
  Rule rule;
};

// Null for an instruction that no chain can hold.
const Match* MatchOf(const Instruction& op) {
  static const auto matches = [] {
    std::array<Match, 2 * std::size(kRules)> all = {};
    for (size_t i = 0; i < all.size(); ++i) {
      const Rule& rule = kRules[i / 2];
      all[i] = {FindPrimitive(rule.name, i % 2 == 0 ? DType::kFloat32 : DType::kFloat64), rule};
    }
    return all;
  }();
  if (op.kind != Instruction::Kind::kLoop || op.extent != Extent::kTile) return nullptr;
  for (const Match& match : matches) {
    if (match.primitive.loop == op.loop) return &match;
  }
  return nullptr;
}

// The link that adds `product` to the accumulator, if `sum` does just that with `held`.
std::optional<Link> AddedProduct(const Instruction& held, const Instruction& product,
                                 const Instruction& sum) {
  const LinkOp multiply = MatchOf(product)->rule.on_first;
  if (multiply != LinkOp::kMul && multiply != LinkOp::kMulNoNan) return std::nullopt;
  if (product.reads != 1 || product.in[0] == held.out || product.in[1] == held.out ||
      product.out == held.out || MatchOf(sum)->rule.on_first != LinkOp::kAdd ||
      std::minmax(sum.in[0], sum.in[1]) != std::minmax(held.out, product.out)) {
    return std::nullopt;
  }
  const int x = product.scalars == kScalarB ? 1 : 0;
  const LinkOp op = multiply == LinkOp::kMul ? LinkOp::kAddProduct
                    : x == 0                 ? LinkOp::kAddMulNoNan
                                             : LinkOp::kAddMulNoNanSwapped;
  return Link{LinkCode(op, product.scalars != 0), 0, product.in[x], product.in[1 - x]};
}

// The link for `step`, when the accumulator has the slot `held`, and how many of the step's reads
// of that slot it serves.
std::pair<Link, int> LinkFor(const Instruction& step, int32_t held) {
  const Match& match = *MatchOf(step);
  const bool first = step.in[0] == held, second = match.primitive.arity == 2 && step.in[1] == held;
  const int own = first ? 0 : second || step.scalars == kScalarA ? 1 : 0;
  const bool squares = match.rule.on_first == LinkOp::kMul && step.in[0] == step.in[1];
  const LinkOp op = squares    ? LinkOp::kSquare
                    : own == 0 ? match.rule.on_first
                               : match.rule.on_second;
  Link link = {.code = LinkCode(op, step.scalars != 0), .operand = step.in[1 - own]};
  if (first || second) return {link, squares ? 2 : 1};
  link.load = step.in[own];
  return {link, 0};
}

void AppendChain(absl::Span<const Instruction> steps, List<Link>& links) {
  for (size_t i = 0; i < steps.size(); ++i) {
    const Instruction* const held = i == 0 ? nullptr : &steps[i - 1];
    auto [link, served] = LinkFor(steps[i], held == nullptr ? kNoSlot : held->out);
    if (held != nullptr && i + 1 < steps.size()) {
      if (const std::optional<Link> both = AddedProduct(*held, steps[i], steps[i + 1])) {
        link = *both;
        served = 1;
        ++i;
      }
    }
    if (held != nullptr && held->reads == served) links.back().store = kNoSlot;
    link.store = steps[i].out;
    links.push_back(link);
  }
  links.push_back({LinkCode(LinkOp::kEnd, false)});
}

// The arrays that are worth fetching ahead, and by how many bytes.
struct Streams {
  List<int32_t> slots;
  uint16_t ahead = 0;
};

Streams FindStreams(const Program& program, int64_t element_bytes) {
  const Tiling& tiling = program.tiling;
  const int64_t tile_bytes = tiling.height * tiling.width * element_bytes;
  List<int32_t> slots;
  for (const int32_t i : program.moving_slots) {
    const Slot& slot = program.slots[i];
    if ((tiling.segments > 1 ? slot.per_segment : slot.per_band) == tile_bytes &&
        slot.base != Slot::Base::kPartials) {
      slots.push_back(i);
    }
  }
  if (tile_bytes * tiling.bands * tiling.segments * slots.size() <= kCachedBytes) return {};
  return {std::move(slots), static_cast<uint16_t>(std::clamp(tile_bytes, kMinAhead, kMaxAhead))};
}

// Spreads the prefetches evenly over the chain that starts at `first`, the last.
void AddPrefetches(Program& program, int32_t first, const Streams& streams) {
  const size_t count = streams.slots.size();
  const List<Link> chain(program.links.begin() + first, program.links.end());
  program.links.resize(first);
  size_t placed = 0;
  for (size_t i = 0; i < chain.size(); ++i) {
    for (; placed < count && placed * chain.size() < (i + 1) * count; ++placed) {
      program.links.push_back(
          {LinkCode(LinkOp::kPrefetch, false), streams.ahead, streams.slots[placed]});
    }
    program.links.push_back(chain[i]);
  }
}

// How many instructions from the start of `body` can form one chain.
size_t ChainLength(absl::Span<const Instruction> body) {
  size_t length = 0;
  while (length < body.size() && body[length].bytes == body[0].bytes && MatchOf(body[length])) {
    ++length;
  }
  return length;
}

NativeChain DescribeChain(absl::Span<const Instruction> steps, const Streams& streams) {
  NativeChain chain = {
      steps[0].bytes, {}, {streams.slots.begin(), streams.slots.end()}, streams.ahead};
  for (const Instruction& op : steps) {
    const Match& match = *MatchOf(op);
    chain.steps.push_back({match.rule.on_first,
                           op.out,
                           {op.in[0], op.in[match.primitive.arity - 1]},
                           op.scalars,
                           op.reads});
  }
  return chain;
}

void UseNativeCode(Program& program, absl::Span<const NativeChain> chains) {
  const std::shared_ptr<const NativeChains> code = NativeChains::Generate(chains);
  if (!code) return;
  program.native = code;
  auto loop = code->loops.begin();
  for (Instruction& op : program.body) {
    if (op.kind == Instruction::Kind::kChain) op.chain = *loop++;
  }
}

}  // namespace

void FormChains(Program& program, bool native) {
  // A primitive has a quicker way with one element than masked vectors.
  const int64_t elements = program.tiling.rows * program.tiling.cols;
  if (program.body.size() < 2 || elements == 1) return;
  native = native && elements >= kLeastNativeElements;
  std::vector<NativeChain> natives;
  const absl::Span<const Instruction> body = program.body;
  size_t longest = 0;
  for (size_t i = 0, length = 0; i < body.size(); i += std::max<size_t>(length, 1)) {
    length = ChainLength(body.subspan(i));
    longest = std::max(longest, length);
  }
  const ChainTable& table = UG_ACTIVE_TABLE(kChains);
  size_t kept = 0;
  for (size_t i = 0, length = 0; i < body.size(); i += std::max<size_t>(length, 1)) {
    length = ChainLength(body.subspan(i));
    Instruction op = body[i];
    if (length > 1 || (length == 1 && longest == 1)) {
      op.kind = Instruction::Kind::kChain;
      op.first = static_cast<int32_t>(program.links.size());
      op.chain = op.bytes == sizeof(float) ? table.float32 : table.float64;
      AppendChain(body.subspan(i, length), program.links);
      const Streams streams = length == longest ? FindStreams(program, op.bytes) : Streams();
      if (length == longest) longest = 0;
      if (!streams.slots.empty()) AddPrefetches(program, op.first, streams);
      if (native) natives.push_back(DescribeChain(body.subspan(i, length), streams));
    }
    program.body[kept++] = op;
  }
  program.body.resize(kept);
  if (!natives.empty()) UseNativeCode(program, natives);
}

}  // namespace ug::cpu::tiles
