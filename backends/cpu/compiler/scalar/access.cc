// The part of the Writer that reaches into memory: arrays, and lists as stacks.

#include "backends/cpu/compiler/scalar/algebra.h"
#include "backends/cpu/compiler/scalar/writer.h"
#include "backends/cpu/routines/casts.h"
#include "backends/cpu/routines/row_list.h"
#include "core/ops/geometry/sizes.h"

namespace ug::scalar {

Value Writer::NewArray(Array array) {
  arrays.push_back(std::move(array));
  return {.array = static_cast<int>(arrays.size()) - 1};
}

Value Writer::Changed(int array) {
  return {.array = array, .version = arrays[array].version = ++versions_};
}

Value Writer::ValueOf(const Tensor& constant) {
  if (IsSmall(constant.spec())) return {.cells = Constant(constant), .constant = &constant};
  return {.constant = constant.spec().is_static() ? &constant : nullptr};
}

Value Writer::Copied(CellSpan cells, DType dtype) {
  const Address address = assembler().NewScratch(std::ssize(cells) * SizeOf(dtype));
  Store(address, dtype, cells, Padding::kRegister);
  return NewArray({.address = address, .writable = true});
}

std::optional<Address> Writer::AddressOf(const Value& value, DType dtype) {
  if (IsCurrent(value)) return arrays[value.array].address;
  if (value.constant != nullptr) {
    return Address{tables.emplace_back(assembler().NewPointer(), value.constant->Alias()).first};
  }
  if (!value.cells) return std::nullopt;
  const int copy = Copied(*value.cells, dtype).array;
  return arrays[copy].address;
}

std::optional<Cells> Writer::CellsOf(const Value& value, const TensorSpec& spec) {
  if (!IsSmall(spec)) return std::nullopt;
  if (value.cells || !IsCurrent(value)) return value.cells;
  return Load(arrays[value.array].address, spec.dtype, spec.shape.size());
}

std::optional<int> Writer::Writable(const Value& value, const TensorSpec& spec, bool last) {
  if (IsCurrent(value) && arrays[value.array].writable && (last || !IsSmall(spec))) {
    return value.array;
  }
  const std::optional<Cells> cells = CellsOf(value, spec);
  if (!cells) return std::nullopt;
  return Copied(*cells, spec.dtype).array;
}

bool Writer::View(const Call& call, const Layout& layout) {
  const Value& source = call.inputs[0];
  if (call.node.op.def().reshapes()) {
    call.outputs.push_back(source);
    return true;
  }
  if (!IsSmall(call.out())) return false;
  const Dims positions =
      call.out().shape.size() == 0 ? Dims() : Positions(layout, call.out().shape.dims());
  if (source.cells) {
    call.outputs.push_back({Picked(*source.cells, positions)});
    return true;
  }
  const std::optional<Address> address = AddressOf(source, call.out().dtype);
  if (address) call.outputs.push_back({Load(*address, call.out().dtype, positions)});
  return address.has_value();
}

bool Writer::PushOrPop(const Call& call) {
  const bool pushes = call.node.op.Is("TensorListPushBack");
  if (!IsCurrent(call.inputs[0]) || !(pushes || call.node.op.Is("TensorListPopBack"))) return false;
  const int stack = call.inputs[0].array;
  const TensorSpec row = arrays[stack].row;
  if ((pushes ? call.in(1) : call.out(1)) != row) return false;
  const std::optional<Cells> item = pushes ? CellsOf(call.inputs[1], row) : std::nullopt;
  if (pushes ? !item : call.inputs[1].constant == nullptr) return false;
  const Address cursor = arrays[stack].address;
  const Address top = {assembler().NewPointer(cursor.pointer)};
  assembler().Append({.code = pushes ? PacketOp::Code::kPush : PacketOp::Code::kPop,
                      .address = cursor,
                      .target = top.pointer,
                      .stride = row.shape.size() * static_cast<int64_t>(SizeOf(row.dtype))});
  call.outputs.push_back(Changed(stack));
  if (item) {
    static_assert(sizeof(Packet) <= cpu::RowList::kSlack);
    Store(top, row.dtype, *item, Padding::kRegister);
    arrays[stack].pushed = true;
  } else {
    call.outputs.push_back({Load(top, row.dtype, row.shape.size())});
  }
  return true;
}

std::optional<Cells> Writer::Indices(const Call& call) {
  const std::optional<Cells> given = CellsOf(call.inputs[1], call.in(1));
  if (!given) return std::nullopt;
  return Map(cpu::FindCast(call.in(1).dtype, DType::kInt64), *given);
}

Address Writer::Indexed(const Call& call, Address address, int axis, CellSpan indices,
                        int64_t first, int64_t count) {
  const Dims &dims = call.in(0).shape.dims(), &index_dims = call.in(1).shape.dims();
  std::vector<IndexBound>& bounds = assembler().program().bounds;
  for (int64_t i = first; i < first + count; ++i, ++axis) {
    Dims place = StridesOf(index_dims);
    for (size_t j = 0; j < place.size(); ++j) place[j] = i / place[j] % index_dims[j];
    bounds.push_back({dims[axis], Message(call.node.op.type(), ": indices",
                                          place.empty() ? "" : ToString(place))});
    const int row = assembler().NewPointer(address.pointer);
    assembler().Append(
        {.code = PacketOp::Code::kRow,
         .in = {Gather(indices.subspan(i, 1)), kNoPacket, kNoPacket},
         .address = address,
         .target = row,
         .detail = static_cast<int>(bounds.size()) - 1,
         .stride = StridesOf(dims)[axis] * static_cast<int64_t>(SizeOf(call.in(0).dtype))});
    address = {row};
  }
  return address;
}

bool Writer::GatherRows(const Call& call) {
  const DType dtype = call.in(0).dtype;
  const DimSpan dims = call.in(0).shape.dims();
  const bool along_axis = call.inputs.size() == 3;
  const int axis =
      along_axis ? WrapAxis(call.graph.constant(call.node.inputs[2])->IntAt(0), dims.size()) : 0;
  const int64_t depth = along_axis ? 1 : call.in(1).shape[-1];
  const std::optional<Cells> indices = Indices(call);
  const std::optional<Address> array = AddressOf(call.inputs[0], dtype);
  if (!indices || !array || depth == 0 || !IsSmall(call.out())) return false;
  const int64_t count = std::ssize(*indices) / depth, outer = ug::Product(dims.first(axis)),
                width = ug::Product(dims.subspan(axis + depth));
  Cells cells(call.out().shape.size());
  for (int64_t i = 0; i < count; ++i) {
    const Address row = Indexed(call, *array, axis, *indices, i * depth, depth);
    if (cells.empty()) continue;
    const Cells slice = Load(row, dtype, Positions({0, {dims[axis] * width, 1}}, {outer, width}));
    Put(cells, Positions({i * width, {count * width, 1}}, {outer, width}), slice);
  }
  call.outputs.push_back({std::move(cells)});
  return true;
}

bool Writer::ScatterRows(const Call& call) {
  const DType dtype = call.in(0).dtype;
  const int64_t depth = call.in(1).shape[-1];
  const std::optional<Cells> indices = Indices(call);
  const std::optional<Cells> updates = CellsOf(call.inputs[2], call.in(2));
  const std::optional<int> array = Writable(call.inputs[0], call.in(0), call.last);
  if (!indices || !updates || !array || depth == 0) return false;
  const int64_t width = ug::Product(DimSpan(call.in(0).shape.dims()).subspan(depth));
  for (int64_t i = 0; i < std::ssize(*indices) / depth; ++i) {
    const Address row = Indexed(call, arrays[*array].address, 0, *indices, i * depth, depth);
    const CellSpan update = CellSpan(*updates).subspan(i * width, width);
    if (call.node.op.Is(OpKind::kAccumulate)) {
      Store(row, dtype, Map("AddV2", dtype, Load(row, dtype, width), update));
    } else {
      Store(row, dtype, update);
    }
  }
  call.outputs.push_back(Changed(*array));
  return true;
}

}  // namespace ug::scalar
