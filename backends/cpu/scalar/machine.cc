#include "backends/cpu/scalar/machine.h"

#include <cstring>
#include <new>

#include "core/base/limits.h"

namespace ug::scalar {
namespace {

using Code = CellOp::Code;

constexpr int64_t kLeastCells = 1024;  // Of a stack's buffer.

template <typename T>
void Call(T (*function)(T), const Cell& operand, Cell& result) {
  T value;
  std::memcpy(&value, &operand, sizeof(T));
  value = function(value);
  std::memcpy(&result, &value, sizeof(T));
}

void ToCells(const Tensor* tensor, const TensorSpec& spec, Cell* cells) {
  const size_t bytes = SizeOf(spec.dtype);
  for (int64_t i = 0; i < spec.shape.size(); ++i) {
    cells[i] = 0;
    if (tensor != nullptr) std::memcpy(&cells[i], tensor->data() + i * bytes, bytes);
  }
}

TensorRef FromCells(const Cell* cells, const TensorSpec& spec) {
  TensorRef tensor = Tensor::New(spec.dtype, spec.shape);
  const size_t bytes = SizeOf(spec.dtype);
  for (int64_t i = 0; i < tensor->size(); ++i)
    std::memcpy(tensor->mutable_data() + i * bytes, &cells[i], bytes);
  return tensor;
}

Ref<TensorList> EmptyLike(const TensorList& list) {
  return New<TensorList>(list.element_dtype(), list.element_shape());
}

void PushAll(const Cell* begin, const Cell* end, const TensorSpec& element, TensorList& list) {
  for (; begin != end; begin += element.shape.size()) list.Push(FromCells(begin, element));
}

// A list that is still a stack's cells, as it goes from a forward loop to its backward loop.
class CellList final : public ListStorage {
 public:
  CellList(Ref<const TensorList> empty, TensorSpec element, TensorRef cells)
      : ListStorage(false),
        empty(std::move(empty)),
        element(std::move(element)),
        cells(std::move(cells)) {}
  ~CellList() override { Ref<TensorList>::Adopt(read_); }

  const TensorList& Read() const override {
    TensorList* earlier = read_;
    if (earlier != nullptr) return *earlier;
    Ref<TensorList> list = EmptyLike(*empty);
    PushAll(cells->data<Cell>(), cells->data<Cell>() + cells->size(), element, *list);
    return *(read_.compare_exchange_strong(earlier, list.get()) ? list.Leak() : earlier);
  }
  bool was_read() const { return read_ != nullptr; }

  const Ref<const TensorList> empty;  // Has what was declared of the elements.
  const TensorSpec element;
  const TensorRef cells;

 private:
  mutable std::atomic<TensorList*> read_ = nullptr;
};

}  // namespace

void CellMachine::Load(const Variable& variable, Tensor& input) {
  if (variable.kind == Variable::Kind::kCells) {
    return ToCells(&input, variable.spec, cells.data() + variable.first);
  }
  if (variable.kind == Variable::Kind::kArray) {
    TensorRef& array = arrays_[variable.first];
    array = variable.written ? input.Steal() : input.Alias();
    if (array) return;
    array = Tensor::New(input.dtype(), input.shape());
    std::memcpy(array->mutable_data(), input.data(), input.bytes());
    return;
  }
  StackPointers& stack = stacks[variable.first];
  Store& store = stores_[variable.first];
  store.element = &variable.spec;
  // Going on from a list that has been read spares whoever reads it next from doing so afresh.
  const auto* list = dynamic_cast<const CellList*>(input.data<ListStorage>());
  if (list != nullptr && !variable.written && !list->was_read() && list->element == variable.spec) {
    store.below = EmptyLike(*list->empty);
    store.buffer = list->cells;
    Cell* bottom = store.buffer->mutable_data<Cell>();
    stack = {bottom, bottom + store.buffer->size(), bottom + store.buffer->size()};
    return;
  }
  store.below = TensorList::Edit(input);
  store.unread = store.below->size();
}

TensorRef CellMachine::Unload(const Variable& variable, const TensorSpec& result) {
  if (variable.kind == Variable::Kind::kCells) {
    return FromCells(cells.data() + variable.first, variable.spec);
  }
  if (variable.kind == Variable::Kind::kArray) return std::move(arrays_[variable.first]);
  const StackPointers& stack = stacks[variable.first];
  Store& store = stores_[variable.first];
  const int64_t count = stack.top - stack.bottom;
  if (store.unread == 0) store.below = EmptyLike(*store.below);
  if (store.unread > 0 || count == 0) {
    store.below->Resize(store.unread);
    PushAll(stack.bottom, stack.top, variable.spec, *store.below);
    return ListStorage::ToTensor(std::move(store.below), result);
  }
  // An outer loop may keep many short lists, which must not hold a whole buffer each.
  TensorRef kept = count < kLeastCells ? FromCells(stack.bottom, {DType::kInt64, {count}})
                                       : store.buffer->Alias({count});
  return ListStorage::ToTensor(New<CellList>(store.below, variable.spec, std::move(kept)), result);
}

void CellMachine::Run() {
  const std::vector<CellOp>& code = program_.ops;
  int64_t until_poll = kPollInterval;
  for (size_t next = 0; next < code.size();) {
    const CellOp& op = code[next++];
    if (op.code == Code::kJump) {
      next = op.target;
    } else if (op.code == Code::kJumpUnless) {
      if (*reinterpret_cast<const uint8_t*>(&cells[op.a]) == 0) next = op.target;
    } else if (op.code == Code::kPoll && --until_poll % kPollInterval != 0) {
      continue;
    } else if (!Interpret(this, &op)) {
      return;
    }
  }
}

bool CellMachine::Interpret(CellMachine* machine, const CellOp* op) noexcept {
  // No exception may pass through generated code.
  try {
    const Status status = machine->Execute(*op);
    if (status.ok()) return true;
    machine->status = status;
  } catch (const std::bad_alloc&) {
    machine->status = absl::ResourceExhaustedError("");
  }
  return false;
}

int64_t CellMachine::MostCells(int stack) const {
  return (kMaxListLength - stores_[stack].unread) * stores_[stack].element->shape.size();
}

void CellMachine::Grow(int stack, int64_t more) {
  StackPointers& pointers = stacks[stack];
  const int64_t size = pointers.top - pointers.bottom;
  TensorRef buffer = Tensor::New(DType::kInt64, {std::max(4 * size, kLeastCells) + more});
  Cell* bottom = buffer->mutable_data<Cell>();
  // A push past the longest list finds the buffer full.
  const int64_t room = std::min(buffer->size(), MostCells(stack));
  pointers = {bottom, std::copy_n(pointers.bottom, size, bottom), bottom + room};
  stores_[stack].buffer = std::move(buffer);
}

Status CellMachine::MakeRoom(int stack) {
  // What an empty list was declared to hold is not known until the run.
  const Store& store = stores_[stack];
  const TensorSpec declared{store.below->element_dtype(), store.below->element_shape()};
  if (!declared.Covers(*store.element)) {
    return InvalidArgument("TensorListPushBack: the item is ", *store.element,
                           ", but the list is of ", declared);
  }
  if (stacks[stack].top - stacks[stack].bottom >= MostCells(stack)) {
    return InvalidArgument("TensorListPushBack: a list of ", kMaxListLength + 1,
                           " elements is past the limit of ", kMaxListLength);
  }
  Grow(stack, 1);
  return OkStatus();
}

Status CellMachine::Refill(int stack) {
  const Store& store = stores_[stack];
  if (store.unread == 0) return InvalidArgument("TensorListPopBack: the list is empty");
  // The batches double, so less than half of what is read has to be put back.
  Read(stack, std::min(store.unread, store.below->size() - store.unread + 1));
  return OkStatus();
}

void CellMachine::Read(int stack, int64_t count) {
  Store& store = stores_[stack];
  StackPointers& pointers = stacks[stack];
  const int64_t width = store.element->shape.size();
  store.unread -= count;
  if (!store.buffer || pointers.limit - pointers.top < count * width) Grow(stack, count * width);
  for (int64_t i = 0; i < count; ++i, pointers.top += width) {
    ToCells(store.below->Get(store.unread + i), *store.element, pointers.top);
  }
}

inline Status CellMachine::Execute(const CellOp& op) {
  Cell& out = cells[op.out];
  const Cell& a = cells[op.a];
  const cpu::Primitive& primitive = op.primitive;
  switch (op.code) {
    case Code::kPrimitive:
      if (primitive.function32 != nullptr) {
        Call(primitive.function32, a, out);
      } else if (primitive.function64 != nullptr) {
        Call(primitive.function64, a, out);
      } else if (!primitive.loop(1, &out, &a, &cells[op.b], &cells[op.c], 0)) {
        return primitive.Failure();
      }
      return OkStatus();
    case Code::kMove:
      out = a;
      return OkStatus();
    case Code::kPush:
      if (stacks[op.target].top == stacks[op.target].limit) {
        UG_RETURN_IF_ERROR(MakeRoom(op.target));
      }
      *stacks[op.target].top++ = a;
      return OkStatus();
    case Code::kPop:
      if (stacks[op.target].top == stacks[op.target].bottom) {
        UG_RETURN_IF_ERROR(Refill(op.target));
      }
      out = *--stacks[op.target].top;
      return OkStatus();
    case Code::kLoad:
    case Code::kAddTo: {
      Tensor& array = *arrays_[op.target];
      const bool load = op.code == Code::kLoad;
      const int64_t rows = array.shape()[0];
      if (a < 0 || a >= rows) {
        const Dims place(op.index_rank, 0);
        return InvalidArgument(load ? "GatherV2" : "TensorScatterAdd", ": indices",
                               place.empty() ? "" : ToString(place), " is ", a, ", outside [0, ",
                               rows, ")");
      }
      const size_t bytes = SizeOf(array.dtype());
      std::byte* element = array.mutable_data() + (a * (array.size() / rows) + op.column) * bytes;
      if (load) {
        std::memcpy(&out, element, bytes);
      } else {
        primitive.loop(1, element, element, &cells[op.b], nullptr, 0);
      }
      return OkStatus();
    }
    default:
      return evaluator_.Poll();
  }
}

}  // namespace ug::scalar
