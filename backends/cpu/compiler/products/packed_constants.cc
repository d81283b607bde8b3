#include "backends/cpu/compiler/products/packed_constants.h"

#include <map>
#include <memory>
#include <tuple>

#include "core/platform/fork.h"

namespace ug {
namespace {

using Key = std::tuple<const void*, DType, std::array<int64_t, 5>>;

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

}  // namespace

StatusOr<TensorRef> PackedConstant(Evaluator& evaluator, const ProductStep& step, Tensor& operand) {
  const Ref<const Step> packer = step.Packer();
  const TensorSpec& spec = packer->outputs[0];
  const Key key(operand.data(), operand.dtype(), step.PackerKey());
  Table& table = Table::Get();
  std::shared_ptr<const Packed> packed;
  {
    const std::lock_guard lock(table.mutex);
    const auto entry = table.entries.find(key);
    if (entry != table.entries.end()) packed = entry->second.lock();
  }
  if (!packed) {
    packed = std::make_shared<Packed>(key, operand, spec.shape.size() * SizeOf(spec.dtype));
    const void* from = operand.data();
    void* to = packed->elements.data();
    UG_RETURN_IF_ERROR(packer->Run(evaluator, &from, &to));
    const std::lock_guard lock(table.mutex);
    table.entries[key] = packed;
  }
  void* const data = packed->elements.data();
  return Tensor::AsLiteral(*Tensor::Over(
      spec, data, New<ForeignMemory<std::shared_ptr<const Packed>>>(std::move(packed))));
}

}  // namespace ug
