#include "backends/cpu/fusion/tile_program.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/platform/interruption.h"

namespace ug::cpu::tiles {
namespace {

// Every axis of a gather at least doubles a 63-bit size.
constexpr int kMaxAxes = 64;

// Packs `count` elements of a strided array, from position `begin` in row-major order. There are at
// least two axes, and the innermost two are copied as a matrix.
void Gather(absl::Span<const StridedAxis> axes, int64_t bytes, int64_t begin, int64_t count,
            const std::byte* from, std::byte* to) {
  const MatrixCopy copy = FindMatrixCopy(bytes);
  int64_t index[kMaxAxes], offset = 0;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t outer = begin < axes[i].size ? 0 : begin / axes[i].size;
    index[i] = begin - outer * axes[i].size;
    offset += index[i] * axes[i].stride;
    begin = outer;
  }
  while (count > 0) {
    const int64_t cols = std::min(count, axes[0].size - index[0]);
    const bool whole_rows = cols == axes[0].size;
    int64_t rows = whole_rows ? axes[1].size - index[1] : 1;
    if (rows * cols > count) rows = count / cols;
    copy(rows, cols, to, {cols, 1}, from + offset * bytes, {axes[1].stride, axes[0].stride});
    to += rows * cols * bytes;
    count -= rows * cols;
    offset += rows * axes[1].stride - index[0] * axes[0].stride;
    index[0] = 0;
    index[1] += rows;
    for (size_t i = 1; i + 1 < axes.size() && index[i] == axes[i].size; ++i) {
      offset += axes[i + 1].stride - index[i] * axes[i].stride;
      index[i] = 0;
      ++index[i + 1];
    }
  }
}

struct Buffers {
  const void* const* inputs;
  void* const* outputs;
  std::byte* partials;
};

// One thread's state.
class TileMachine {
 public:
  TileMachine(const TileProgram& program, const Buffers& buffers)
      : program_(program),
        tiling_(program.tiling),
        memory_(program.scratch_bytes + 2 * program.slots.size() * sizeof(std::byte*)),
        slots_(reinterpret_cast<std::byte**>(memory_.data() + program.scratch_bytes)),
        origins_(slots_ + program.slots.size()) {
    int i = 0;
    for (const Slot& slot : program.slots) {
      slots_[i] = origins_[i] = Origin(slot, buffers);
      ++i;
    }
  }

  // Runs a range of units, each one segment of one group. Returns the loop that failed, if any.
  Loop Run(int64_t begin, int64_t end) {
    SetSize(tiling_.height, tiling_.width);
    Execute(program_.prologue);
    int64_t group = begin == 0 ? 0 : begin / tiling_.segments;
    int64_t segment = begin - group * tiling_.segments;
    for (int64_t unit = begin, cycles = 0; unit < end && failed_ == nullptr; ++unit) {
      if (cycles >= kCyclesBetweenPolls && ShouldStop(std::exchange(cycles, 0))) break;
      cycles += tiling_.group_size * program_.tile_cycles;
      const int64_t first = group * tiling_.group_size;
      const int64_t last = std::min(first + tiling_.group_size, tiling_.bands);
      for (int64_t band = first; band < last; ++band) {
        starts_group_ = band == first;
        MoveTo(group, band, segment);
        Execute(program_.body);
      }
      if (++segment == tiling_.segments) {
        segment = 0;
        ++group;
      }
    }
    return failed_;
  }

 private:
  // Ops never write to inputs or constants.
  std::byte* Origin(const Slot& slot, const Buffers& buffers) const {
    const auto writable = [](const void* p) {
      return static_cast<std::byte*>(const_cast<void*>(p));
    };
    switch (slot.base) {
      case Slot::Base::kInput:
        return writable(buffers.inputs[slot.at]) + slot.skipped;
      case Slot::Base::kOutput:
        return writable(buffers.outputs[slot.at]);
      case Slot::Base::kScratch:
        return memory_.data() + slot.at;
      case Slot::Base::kPartials:
        return buffers.partials + slot.at;
      default:
        return writable(program_.constants.data()) + slot.at;
    }
  }

  void SetSize(int64_t rows, int64_t cols) {
    cols_ = cols;
    counts_[static_cast<int>(Extent::kRows)] = rows;
    counts_[static_cast<int>(Extent::kTile)] = rows * cols;
  }

  void MoveTo(int64_t group, int64_t band, int64_t segment) {
    row_ = band * tiling_.height;
    col_ = segment * tiling_.width;
    SetSize(std::min(tiling_.height, tiling_.rows - row_),
            std::min(tiling_.width, tiling_.cols - col_));
    for (const int32_t i : program_.moving_slots) {
      const Slot& slot = program_.slots[i];
      slots_[i] = origins_[i] +
                  (group * slot.per_group + band * slot.per_band + segment * slot.per_segment);
    }
  }

  void Execute(absl::Span<const TileOp> ops) {
    std::byte* const* const slots = slots_;
    for (const TileOp& op : ops) {
      const int64_t n = counts_[static_cast<int>(op.extent)];
      if (op.kind == TileOp::Kind::kChain) {
        op.chain(n, program_.links.data() + op.first, slots);
      } else if (op.kind == TileOp::Kind::kPair) {
        op.pair(n, slots[op.out], slots[op.second], slots[op.in[0]]);
      } else if (op.kind != TileOp::Kind::kLoop) {
        Rearrange(op, n, slots[op.in[0]], slots[op.out]);
      } else if (!op.loop(n, slots[op.out], slots[op.in[0]], slots[op.in[1]], slots[op.in[2]],
                          op.scalars)) {
        failed_ = op.loop;
      }
    }
  }

  // The ops that are not elementwise.
  void Rearrange(const TileOp& op, int64_t n, const std::byte* in, std::byte* out) const {
    const int64_t rows = counts_[static_cast<int>(Extent::kRows)];
    switch (op.kind) {
      case TileOp::Kind::kGather:
        return Gather({program_.axes.data() + op.first, static_cast<size_t>(op.num_axes)}, op.bytes,
                      op.extent == Extent::kRows ? row_ : row_ * tiling_.cols + col_, n, in, out);
      case TileOp::Kind::kSpread:
        return FindMatrixCopy(op.bytes)(rows, cols_, out, {cols_, 1}, in, {1, 0});
      case TileOp::Kind::kReduceRows:
        return op.reducer->rows(rows, cols_, in, out);
      case TileOp::Kind::kReduceTile:
        return op.reducer->rows(1, n, in, out);
      default:
        if (starts_group_) {
          op.reducer->columns(1, n, in, n, out);
        } else {
          op.loop(n, out, out, in, nullptr, 0);
        }
    }
  }

  const TileProgram& program_;
  const Tiling& tiling_;
  const Block memory_;
  std::byte** const slots_;
  std::byte** const origins_;  // Where the slots point in the first tile.
  int64_t row_ = 0, col_ = 0, cols_ = 0;
  int64_t counts_[3] = {1};  // For each Extent.
  bool starts_group_ = true;
  Loop failed_ = nullptr;
};

}  // namespace

absl::Status TileProgram::Run(ThreadPool& pool, const void* const* inputs,
                              void* const* outputs) const {
  const Block partials(partial_bytes);
  const Buffers buffers = {inputs, outputs, partials.data()};
  std::atomic<Loop> failed = nullptr;
  if (tiling.rows > 0) {
    pool.For(tiling.groups * tiling.segments, tiling.group_size * tile_cycles,
             [&](int64_t begin, int64_t end) {
               if (const Loop loop = TileMachine(*this, buffers).Run(begin, end)) failed = loop;
             });
  }
  for (const Primitive& primitive : fallible) {
    if (primitive.loop == failed) return primitive.Failure();
  }
  for (const Finish& finish : finishes) {
    if (partial_bytes > kCyclesBetweenPolls && ShouldStop(0)) break;
    ReduceAxis(pool, finish.reduction, finish.dtype, finish.split, partials.data() + finish.offset,
               outputs[finish.output]);
  }
  return absl::OkStatus();
}

}  // namespace ug::cpu::tiles
