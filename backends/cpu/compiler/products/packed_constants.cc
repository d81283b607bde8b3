#include "backends/cpu/compiler/products/packed_constants.h"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "core/context/registry.h"
#include "core/platform/fork.h"

namespace ug {
namespace {

// The operand, and numbers that say how it is rearranged.
using Key = std::tuple<const void*, DType, Dims>;

struct Packed;

struct Table {
  static Table& Get() {
    static Table& table = *new Table;
    return table;
  }

  Mutex mutex;
  std::map<Key, std::weak_ptr<const Packed>> entries;
};

struct Packed {
  Packed(Key table_key, Tensor& source, size_t bytes)
      : key(std::move(table_key)), operand(&source), elements(bytes) {}
  Packed(const Packed&) = delete;
  Packed& operator=(const Packed&) = delete;
  ~Packed() {
    const std::lock_guard lock(table.mutex);
    const auto entry = table.entries.find(key);
    if (entry != table.entries.end() && entry->second.expired()) table.entries.erase(entry);
  }

  Table& table = Table::Get();
  const Key key;
  const TensorRef operand;  // Keeps the address in the key from being reused.
  const Block elements;
};

StatusOr<TensorRef> SharedCopy(Tensor& operand, const Dims& form, const TensorSpec& spec,
                               absl::FunctionRef<Status(void* to)> fill) {
  const Key key(operand.data(), operand.dtype(), form);
  Table& table = Table::Get();
  std::shared_ptr<const Packed> packed;
  {
    const std::lock_guard lock(table.mutex);
    const auto entry = table.entries.find(key);
    if (entry != table.entries.end()) packed = entry->second.lock();
  }
  if (!packed) {
    packed = std::make_shared<Packed>(key, operand, spec.shape.size() * SizeOf(spec.dtype));
    UG_RETURN_IF_ERROR(fill(packed->elements.data()));
    const std::lock_guard lock(table.mutex);
    table.entries[key] = packed;
  }
  void* const data = packed->elements.data();
  return Tensor::AsLiteral(*Tensor::Over(
      spec, data, New<ForeignMemory<std::shared_ptr<const Packed>>>(std::move(packed))));
}

}  // namespace

StatusOr<TensorRef> PackedConstant(Evaluator& evaluator, const ProductStep& step, Tensor& operand) {
  const Ref<const Step> packer = step.Packer();
  const std::array<int64_t, 5> form = step.PackerKey();
  return SharedCopy(operand, {form.begin(), form.end()}, packer->outputs[0], [&](void* to) {
    const void* from = operand.data();
    return packer->Run(evaluator, &from, &to);
  });
}

StatusOr<TensorRef> TransposedConstant(Evaluator& evaluator, Tensor& operand, Tensor& order,
                                       const Shape& shape) {
  // It has an even count of numbers, unlike that of a packer.
  Dims form = order.Ints();
  form.insert(form.end(), shape.dims().begin(), shape.dims().end());
  return SharedCopy(operand, form, {operand.dtype(), shape}, [&](void* to) -> Status {
    Outputs moved;
    UG_RETURN_IF_ERROR(evaluator.Execute(Op(Def<"Transpose">()), {&operand, &order}, moved));
    std::copy_n(moved[0]->data(), moved[0]->bytes(), static_cast<std::byte*>(to));
    return OkStatus();
  });
}

}  // namespace ug
