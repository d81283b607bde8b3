// Merges the runs of float arithmetic in a tile program into chains.

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/cpu/fusion/tile_program.h"

namespace ug::cpu::tiles {
namespace {

// A program that moves through more than this does not find its arrays in the second cache.
constexpr int64_t kCachedBytes = 1 << 20;
constexpr int64_t kMinAhead = 2048, kMaxAhead = 8192;
// On fewer elements, a page of code costs more than it saves.
constexpr int64_t kLeastNativeElements = 64;

// Has `chain` fetch the arrays that are worth it.
void AddPrefetches(const TileProgram& program, jit::NativeChain& chain) {
  const Tiling& tiling = program.tiling;
  const int64_t tile_bytes = tiling.height * tiling.width * SizeOf(chain.dtype);
  std::vector<int32_t> slots;
  for (const int32_t i : program.moving_slots) {
    const Slot& slot = program.slots[i];
    if ((tiling.segments > 1 ? slot.per_segment : slot.per_band) == tile_bytes &&
        slot.base != Slot::Base::kPartials && (tiling.bands == 1 || slot.per_band != 0)) {
      slots.push_back(i);
    }
  }
  if (tile_bytes * tiling.bands * tiling.segments * slots.size() <= kCachedBytes) return;
  chain.prefetched = std::move(slots);
  chain.ahead = static_cast<int>(std::clamp(tile_bytes, kMinAhead, kMaxAhead));
}

// The float that is as wide as the lanes which the op needs, or kBool if any will do. Nothing if it
// cannot be a link.
std::optional<DType> LanesOf(const TileOp& op, bool native) {
  using enum MicroOp;
  const MicroOp micro_op = op.micro_op;
  if (op.kind != TileOp::Kind::kLoop || op.extent != Extent::kTile || micro_op == kNone)
    return std::nullopt;
  const bool floats = PrecisionOf(op.dtype) != Precision::kNone;
  if (floats && (IsArithmetic(micro_op) || (native && micro_op < kCast))) return op.dtype;
  if (!native) return std::nullopt;
  if (op.dtype == DType::kBool) {
    if (micro_op == kCast && PrecisionOf(op.result) != Precision::kNone) return op.result;
    if (micro_op >= kAnd && micro_op <= kSelect) return DType::kBool;
  } else if (kIndices.contains(op.dtype) &&
             (micro_op == kAdd || micro_op == kSub || micro_op == kEqual || micro_op == kLess ||
              micro_op == kGreater || micro_op == kSelect)) {
    return op.dtype == DType::kInt32 ? DType::kFloat32 : DType::kFloat64;
  }
  return std::nullopt;
}

// Every run of links in the body. A single link is of use only if it prefetches.
std::vector<jit::NativeChain> FindChains(const TileProgram& program, bool native) {
  std::vector<jit::NativeChain> chains;
  for (int i = 0; i < program.body.size(); ++i) {
    const TileOp& op = program.body[i];
    const std::optional<DType> lanes = LanesOf(op, native);
    if (!lanes) continue;
    const bool follows =
        !chains.empty() && chains.back().position + chains.back().links.size() == i;
    if (!follows || (*lanes != chains.back().dtype && *lanes != DType::kBool)) {
      if (*lanes == DType::kBool) continue;
      chains.push_back({i, *lanes});
    }
    const auto in = [&](int j) { return op.in[std::clamp(op.arity - 1, 0, j)]; };
    chains.back().links.push_back(
        {op.micro_op, op.arity, op.scalars, op.out, {in(0), in(1), in(2)}, op.reads, op.dtype});
  }
  const auto length = [](const jit::NativeChain& chain) { return chain.links.size(); };
  if (!chains.empty()) AddPrefetches(program, *std::ranges::max_element(chains, {}, length));
  std::erase_if(chains, [&](const auto& chain) { return length(chain) == 1 && chain.ahead == 0; });
  return chains;
}

}  // namespace

void FormChains(TileProgram& program) {
  // A primitive has a quicker way with one element than a partial vector.
  const int64_t elements = program.tiling.rows * program.tiling.cols;
  if (program.body.size() < 2 || elements == 1) return;
  const bool native = elements >= kLeastNativeElements && ActiveIsa() != Isa::kBaseline;
  std::vector<jit::NativeChain> chains = FindChains(program, native);
  if (!chains.empty() && native) {
    program.code = jit::CompileChains(chains);
    // The wide loops of the primitives are then quicker than the interpreter's narrow vectors.
    if (!program.code) return;
  }
  for (auto i = std::ssize(chains) - 1; i >= 0; --i) {
    std::vector<Link>& links = chains[i].links;
    TileOp* const op = &program.body[chains[i].position];
    op->kind = TileOp::Kind::kChain;
    if (program.code) {
      op->chain = program.code->Function<ChainLoop>(i);
    } else {
      op->chain = PrepareToInterpret(links, PrecisionOf(op->dtype));
      op->first = static_cast<int32_t>(program.links.size());
      program.links.insert(program.links.end(), links.begin(), links.end());
      program.links.emplace_back();
    }
    program.body.erase(op + 1, op + links.size());
  }
}

}  // namespace ug::cpu::tiles
