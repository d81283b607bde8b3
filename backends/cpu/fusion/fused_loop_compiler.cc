// Turns what a FusedLoopBuilder has recorded into a tile program.

#include <algorithm>
#include <utility>

#include "backends/cpu/fusion/fused_loop.h"
#include "backends/cpu/routines/casts.h"

namespace ug::cpu {
namespace {

using tiles::Extent;
using tiles::List;
using tiles::Slot;
using tiles::StridedAxis;
using tiles::TileOp;

// About one value in three needs a register, but few programs have more than this alive at once.
constexpr int64_t kUsualRegisters = 6;

constexpr int64_t kCyclesPerOp = 12;
constexpr int kCopyCost = 3;

bool AllZero(const List<StridedAxis>& axes) {
  return std::all_of(axes.begin(), axes.end(),
                     [](const StridedAxis& axis) { return axis.stride == 0; });
}

bool Dense(const List<StridedAxis>& axes) {
  return axes.empty() || (axes.size() == 1 && axes[0].stride == 1);
}

}  // namespace

class FusedLoopBuilder::Compiler {
 public:
  Compiler(const FusedLoopBuilder& source, TileProgram& program)
      : source_(source),
        rank_(static_cast<int>(source.dims_.size())),
        split_(source.leading_axes_ == kAnySplit ? ChooseSplit() : source.leading_axes_),
        program_(program),
        tiling_(program.tiling),
        values_(source.terms_.size()),
        next_sink_(source.sinks_.size()) {}

  void Compile(Runs runs) {
    const tiles::Work work = DescribeWork();
    program_.tiling = tiles::ChooseTiling(work);
    FindUses();
    List<int> delayed;
    for (Value value = 0; value < values_.size(); ++value) {
      Define(value);
      for (int sink = values_[value].first_sink; sink >= 0; sink = next_sink_[sink]) {
        MayWrite(sink) ? Write(sink) : delayed.push_back(sink);
      }
    }
    for (const int sink : delayed) Write(sink);
    tiles::AssignRegisters(program_, temporaries_, work.element_bytes);
    if (runs == Runs::kOften) tiles::FormChains(program_);
  }

 private:
  // A slot, and how many elements it has.
  struct Location {
    int32_t slot = 0;
    Extent extent = Extent::kOne;
  };

  struct Compiled {
    Location place;
    Location whole;  // The same with an element for each of the tile's, once that has been needed.
    Value last_reader = kNone;
    int first_sink = -1;
    int written_to = -1;  // The output that it is computed straight into.
  };

  // The axes [begin, end) of an input, innermost first, with neighbours merged where they can be.
  List<StridedAxis> AxesOf(int64_t input, int begin, int end) const {
    List<StridedAxis> axes;
    for (int i = end - 1; i >= begin; --i) {
      tiles::AppendAxis(axes, {source_.dims_[i], source_.strides_[input * rank_ + i]});
    }
    return axes;
  }

  // Makes rows as long as every input can walk through evenly.
  int ChooseSplit() const {
    int split = 0;
    for (int input = 0; input < source_.num_inputs_; ++input) {
      while (AxesOf(input, split, rank_).size() > 1) ++split;
    }
    return split;
  }

  tiles::Work DescribeWork() const {
    tiles::Work work;
    for (int i = 0; i < rank_; ++i) (i < split_ ? work.rows : work.cols) *= source_.dims_[i];
    for (const Term& term : source_.terms_) {
      work.element_bytes = std::max<int64_t>(work.element_bytes, SizeOf(term.dtype));
      work.whole_rows |= term.kind == Term::Kind::kReduceRows;
    }
    for (const Sink& sink : source_.sinks_) {
      work.whole_rows |= sink.kind == Sink::Kind::kRows;
      work.column_totals |= sink.kind == Sink::Kind::kReduced && sink.over == Over::kLeading;
    }
    for (int input = 0; input < source_.num_inputs_; ++input) {
      const List<StridedAxis> rows = AxesOf(input, 0, split_);
      work.repeated_rows += AllZero(rows) && !AllZero(AxesOf(input, split_, rank_));
      work.separate_rows |=
          rows.size() == 1 && rows[0].stride > work.cols && Dense(AxesOf(input, split_, rank_));
    }
    work.arrays = source_.num_inputs_ + source_.sinks_.size() +
                  std::min<int64_t>(source_.terms_.size() / 3 + 1, kUsualRegisters);
    return work;
  }

  void FindUses() {
    for (Value value = 0; value < values_.size(); ++value) {
      values_[value].last_reader = value;
      for (const Value operand : source_.terms_[value].operands) {
        if (operand != kNone) values_[operand].last_reader = value;
      }
    }
    for (int sink = 0; sink < next_sink_.size(); ++sink) {
      next_sink_[sink] = std::exchange(values_[source_.sinks_[sink].value].first_sink, sink);
    }
  }

  // Whether an output is written as soon as its value is known. The reduction of a term waits for
  // the end, where it cuts no chain in two.
  bool MayWrite(int output) const {
    const Sink& sink = source_.sinks_[output];
    if (sink.kind == Sink::Kind::kReduced)
      return source_.terms_[sink.value].kind != Term::Kind::kApply;
    return sink.overwrites == kNone || values_[sink.overwrites].last_reader <= sink.value;
  }

  // Rows of one element need no values of their own.
  Extent RowExtent() const { return tiling_.cols == 1 ? Extent::kTile : Extent::kRows; }
  Extent ExtentOf(const Sink& sink) const {
    return sink.kind == Sink::Kind::kRows ? RowExtent() : Extent::kTile;
  }
  uint8_t BytesOf(Value value) const { return SizeOf(source_.terms_[value].dtype); }
  int64_t Count(Extent extent) const {
    return extent == Extent::kOne ? 1
                                  : tiling_.height * (extent == Extent::kTile ? tiling_.width : 1);
  }

  int32_t AddSlot(const Slot& slot) {
    const auto index = static_cast<int32_t>(program_.slots.size());
    program_.slots.push_back(slot);
    if (slot.per_band != 0 || slot.per_segment != 0 || slot.per_group != 0) {
      program_.moving_slots.push_back(index);
    }
    return index;
  }

  // An input or output with the given strides, in bytes.
  int32_t AddMatrix(Slot::Base base, int64_t number, int64_t row_stride, int64_t col_stride) {
    return AddSlot({base, number, tiling_.bands > 1 ? tiling_.height * row_stride : 0,
                    tiling_.segments > 1 ? tiling_.width * col_stride : 0});
  }

  int32_t AddOutput(int output, Extent extent, int64_t bytes) {
    return extent == Extent::kRows
               ? AddMatrix(Slot::Base::kOutput, output, bytes, 0)
               : AddMatrix(Slot::Base::kOutput, output, tiling_.cols * bytes, bytes);
  }

  Location AddConstant(int64_t bits) {
    program_.constants.push_back(bits);
    const int64_t offset = (program_.constants.size() - 1) * sizeof bits;
    return {AddSlot({Slot::Base::kConstants, offset}), Extent::kOne};
  }

  // Where to compute `value`: in its output if it has one, and otherwise in scratch memory.
  Location Destination(Value value, Extent extent) {
    for (int sink = values_[value].first_sink; sink >= 0; sink = next_sink_[sink]) {
      const Sink& candidate = source_.sinks_[sink];
      if (candidate.kind != Sink::Kind::kReduced && ExtentOf(candidate) == extent &&
          MayWrite(sink)) {
        values_[value].written_to = sink;
        return {AddOutput(sink, extent, BytesOf(value)), extent};
      }
    }
    return {extent == Extent::kOne ? AddScratch(program_, BytesOf(value)) : ~temporaries_++,
            extent};
  }

  void Emit(const TileOp& op, int64_t cost = kCopyCost) {
    if (op.extent == Extent::kOne) return program_.prologue.push_back(op);
    if (Count(op.extent) == 0) return;
    program_.body.push_back(op);
    program_.tile_cycles += kCyclesPerOp + Count(op.extent) * cost / kCostElements;
  }

  void EmitCopy(DType dtype, Location from, Location to) {
    TileOp copy = {TileOp::Kind::kLoop, to.extent, 0, static_cast<uint8_t>(SizeOf(dtype)), to.slot,
                   {from.slot}};
    if (NeedsSpread(from, to.extent)) {
      copy.kind = TileOp::Kind::kSpread;
    } else {
      copy.scalars = from.extent == to.extent ? 0 : kScalarA;
      copy.loop = FindCast(dtype, dtype).loop;
    }
    Emit(copy);
  }

  // In a tile of one row, the row's value serves as a scalar.
  bool NeedsSpread(Location place, Extent wanted) const {
    return place.extent == Extent::kRows && wanted == Extent::kTile && tiling_.height > 1;
  }

  Location Whole(Value value) {
    Compiled& compiled = values_[value];
    if (compiled.place.extent == Extent::kTile) return compiled.place;
    if (compiled.whole.extent != Extent::kTile) {
      compiled.whole = {~temporaries_++, Extent::kTile};
      EmitCopy(source_.terms_[value].dtype, compiled.place, compiled.whole);
    }
    return compiled.whole;
  }

  void Define(Value value) {
    const Term& term = source_.terms_[value];
    values_[value].place = term.kind == Term::Kind::kInput      ? DefineInput(value, term.payload)
                           : term.kind == Term::Kind::kConstant ? AddConstant(term.payload)
                           : term.kind == Term::Kind::kApply    ? DefineApplication(value, term)
                                                                : DefineRowReduction(value, term);
  }

  Location DefineInput(Value value, int64_t input) {
    const int64_t bytes = BytesOf(value);
    const List<StridedAxis> rows = AxesOf(input, 0, split_), cols = AxesOf(input, split_, rank_);
    const auto in_place = [&](int64_t row_stride, int64_t col_stride, Extent extent) {
      const int32_t slot =
          AddMatrix(Slot::Base::kInput, input, row_stride * bytes, col_stride * bytes);
      program_.slots[slot].skipped = source_.offsets_[input] * bytes;
      return Location{slot, extent};
    };
    List<StridedAxis> axes = AxesOf(input, 0, rank_);
    if (Dense(axes)) return in_place(tiling_.cols, 1, Extent::kTile);
    if (AllZero(rows) && AllZero(cols)) return in_place(0, 0, Extent::kOne);
    const Extent extent = AllZero(cols) ? RowExtent() : Extent::kTile;
    if (extent == Extent::kRows && Dense(rows)) return in_place(1, 0, extent);
    if (tiling_.height == 1 && rows.size() <= 1 && (extent == Extent::kRows || Dense(cols))) {
      return in_place(rows.empty() ? 0 : rows[0].stride, extent == Extent::kTile, extent);
    }
    if (extent == Extent::kRows) axes = rows;
    if (axes.size() == 1) axes.push_back({1, 0});
    TileOp gather = {.kind = TileOp::Kind::kGather,
                     .extent = extent,
                     .bytes = BytesOf(value),
                     .in = {in_place(0, 0, extent).slot},
                     .first = static_cast<int32_t>(program_.axes.size()),
                     .num_axes = static_cast<int32_t>(axes.size())};
    for (const StridedAxis& axis : axes) program_.axes.push_back(axis);
    // A bias is the same in every band.
    if (AllZero(rows) && tiling_.segments == 1 && tiling_.cols > 0) {
      gather.out = AddScratch(program_, Count(extent) * bytes);
      program_.prologue.push_back(gather);
    } else {
      gather.out = Destination(value, extent).slot;
      Emit(gather);
    }
    return {gather.out, extent};
  }

  Location DefineApplication(Value value, const Term& term) {
    const Primitive& primitive = term.primitive;
    TileOp op = {.kind = TileOp::Kind::kLoop,
                 .extent = Extent::kOne,
                 .bytes = BytesOf(value),
                 .arity = static_cast<uint8_t>(primitive.arity),
                 .micro_op = primitive.micro_op,
                 .dtype = primitive.operand,
                 .result = primitive.result,
                 .loop = primitive.loop};
    for (int i = 0; i < primitive.arity; ++i) {
      op.extent = std::max(op.extent, values_[term.operands[i]].place.extent);
    }
    for (int i = 0; i < primitive.arity; ++i) {
      Location operand = values_[term.operands[i]].place;
      if (NeedsSpread(operand, op.extent)) operand = Whole(term.operands[i]);
      op.in[i] = operand.slot;
      if (operand.extent != op.extent) op.scalars |= 1 << i;
    }
    op.out = Destination(value, op.extent).slot;
    if (primitive.pair == nullptr || !JoinFunction(primitive, op)) Emit(op, primitive.cost);
    if (primitive.failure != nullptr) program_.fallible.push_back(primitive);
    return {op.out, op.extent};
  }

  // Has an earlier op that applies the function of `slope` to the same operand do the work of `op`.
  bool JoinFunction(const Primitive& slope, const TileOp& op) {
    List<TileOp>& body = program_.body;
    const auto function = std::find_if(body.rbegin(), body.rend(), [&](const TileOp& earlier) {
      return earlier.kind == TileOp::Kind::kLoop && earlier.loop == slope.slope_of &&
             earlier.in[0] == op.in[0];
    });
    if (function == body.rend()) return false;
    function->kind = TileOp::Kind::kPair;
    function->pair = slope.pair;
    // An output is not written early: it may replace an input that the ops between still read.
    const bool waits = op.out >= 0 && function != body.rbegin();
    function->second = waits ? ~temporaries_++ : op.out;
    if (waits) EmitCopy(slope.result, {function->second, op.extent}, {op.out, op.extent});
    return true;
  }

  Location DefineRowReduction(Value value, const Term& term) {
    if (tiling_.cols == 0) {
      int64_t identity = 0;
      WriteIdentity(term.reduction, term.dtype, &identity);
      return AddConstant(identity);
    }
    const int32_t in = Whole(term.operands[0]).slot;
    const Location out = Destination(value, RowExtent());
    Emit({.kind = TileOp::Kind::kReduceRows,
          .extent = out.extent,
          .bytes = BytesOf(value),
          .out = out.slot,
          .in = {in},
          .reducer = &FindReducer(term.reduction, term.dtype)},
         kCopyCost * tiling_.cols);
    return out;
  }

  void Write(int output) {
    const Sink& sink = source_.sinks_[output];
    const Compiled& value = values_[sink.value];
    if (sink.kind == Sink::Kind::kReduced) return WriteReduced(output, sink);
    if (value.written_to == output) return;
    const Location to = {AddOutput(output, ExtentOf(sink), BytesOf(sink.value)), ExtentOf(sink)};
    EmitCopy(source_.terms_[sink.value].dtype, value.place, to);
  }

  // Each tile, or each group for columns, leaves partial results for a Finish to reduce.
  void WriteReduced(int output, const Sink& sink) {
    const tiles::Tiling& t = tiling_;
    const DType dtype = source_.terms_[sink.value].dtype;
    const int64_t bytes = SizeOf(dtype), segments = t.cols == 0 ? 0 : t.segments;
    TileOp reduce = {.kind = TileOp::Kind::kReduceTile,
                     .extent = Extent::kTile,
                     .bytes = BytesOf(sink.value),
                     .in = {Whole(sink.value).slot},
                     .reducer = &FindReducer(sink.reduction, dtype)};
    AxisSplit split = {1, t.bands * segments, 1};
    Slot slot = {Slot::Base::kOutput, output, segments * bytes, bytes};
    if (sink.over == Over::kTrailing) {
      reduce.kind = TileOp::Kind::kReduceRows;
      split = {t.rows, segments, 1};
      slot.per_band *= t.height;
    } else if (sink.over == Over::kLeading) {
      reduce.kind = TileOp::Kind::kAccumulate;
      reduce.loop = FindCombiner(sink.reduction, dtype).loop;
      // The last group may have fewer rows than a tile.
      const int64_t full = std::max<int64_t>(t.groups - 1, 0) * t.height;
      split = {1, full + std::min(t.height, t.rows - full * t.group_size), t.cols};
      slot = {Slot::Base::kOutput, output, 0, t.width * bytes, t.height * t.cols * bytes};
    }
    if (split.n != 1) {
      slot.base = Slot::Base::kPartials;
      slot.at = program_.partial_bytes;
      program_.finishes.push_back({sink.reduction, dtype, split, slot.at, output});
      const int64_t size = split.outer * split.n * split.inner * bytes;
      program_.partial_bytes += (size + kAlignment - 1) / kAlignment * kAlignment;
    }
    reduce.out = AddSlot(slot);
    Emit(reduce);
  }

  const FusedLoopBuilder& source_;
  const int rank_;
  const int split_;
  TileProgram& program_;
  const tiles::Tiling& tiling_;
  List<Compiled> values_;
  List<int> next_sink_;  // Links the outputs of a value.
  int temporaries_ = 0;
};

TileProgram FusedLoopBuilder::Build(Runs runs) const {
  TileProgram program;
  Compiler(*this, program).Compile(runs);
  return program;
}

}  // namespace ug::cpu
