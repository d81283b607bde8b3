#include "formats/graphdef/format/constants.h"

#include <algorithm>
#include <cstring>

#include "backends/cpu/routines/copy.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/format/codec.h"
#include "formats/io/elements.h"

namespace ug::graphdef {
namespace {

// An element is the low bytes of its entry, which come first.
struct List {
  template <typename T>
  List(absl::Span<const T> entries, size_t parts = 1)
      : data(entries.data()), count(entries.size() / parts), stride(parts * sizeof(T)) {}

  const void* data;
  size_t count;
  size_t stride;
};

List ListFor(const DTypeInfo& info, const StoredTensor& stored) {
  switch (info.kind) {
    case DTypeClass::kFloat:
    case DTypeClass::kBrain:
      return info.size == 8   ? List(stored.doubles)
             : info.size == 4 ? List(stored.floats)
                              : List(stored.halves);
    case DTypeClass::kComplex:
      return info.size == 16 ? List(stored.double_pairs, 2) : List(stored.float_pairs, 2);
    case DTypeClass::kSigned:
      return info.size == 8 ? List(stored.longs) : List(stored.ints);
    case DTypeClass::kUnsigned:
      return info.size == 8   ? List(stored.unsigned_longs)
             : info.size == 4 ? List(stored.unsigned_ints)
                              : List(stored.ints);
    case DTypeClass::kBool:
      return stored.bools;
    case DTypeClass::kList:
    case DTypeClass::kInvalid:
      break;
  }
  ThrowUnhandled(info.dtype);
}

bool HoldsNarrowConstant(const Attribute& attribute) {
  const TensorRef& tensor = attribute.second.tensor;
  return tensor && SizeOf(tensor->dtype()) < 4 &&
         InfoOf(tensor->dtype()).loads_as != tensor->dtype();
}

}  // namespace

StatusOr<TensorRef> ReadConstant(const StoredTensor& stored) {
  if (!stored.shape.known()) return InvalidArgument("a constant has the shape ", stored.shape);
  const DTypeInfo& info = InfoOf(static_cast<DType>(stored.dtype));
  if (!kDense.contains(info.dtype)) return TensorRef();
  const int64_t count = stored.shape.size(), bytes = count * info.size;
  if (!stored.content.empty() && stored.content.size() != bytes) {
    return InvalidArgument("a constant of shape ", stored.shape, " takes ", bytes,
                           " bytes, but holds ", stored.content.size());
  }
  const List list = ListFor(info, stored);
  if (list.count > count) {
    return InvalidArgument("a constant of shape ", stored.shape, " lists ", list.count, " values");
  }
  const size_t in_all_lists = stored.floats.size() + stored.doubles.size() + stored.ints.size() +
                              stored.longs.size() + stored.bools.size() + stored.halves.size() +
                              stored.unsigned_ints.size() + stored.unsigned_longs.size() +
                              stored.float_pairs.size() + stored.double_pairs.size();
  if (stored.float_pairs.size() % 2 != 0 || stored.double_pairs.size() % 2 != 0) {
    return InvalidArgument("a constant lists a real part without its imaginary part");
  }
  if (stored.content.empty() && list.count == 0 && in_all_lists > 0) {
    return InvalidArgument("a constant of ", TensorFlowName(stored.dtype),
                           " has its values in the field for another dtype");
  }
  const TensorRef tensor = Tensor::New(info.dtype, stored.shape);
  std::byte* const elements = tensor->mutable_data();
  if (!stored.content.empty()) {
    std::memcpy(elements, stored.content.data(), bytes);
  } else if (list.count == 0) {
    std::memset(elements, 0, bytes);
  } else {
    const auto* const entries = static_cast<const std::byte*>(list.data);
    for (size_t i = 0; i < list.count; ++i)
      std::memcpy(elements + i * info.size, entries + i * list.stride, info.size);
    std::byte* const rest = elements + list.count * info.size;
    ThreadPool this_thread(1);
    cpu::Fill(this_thread, info.size, count - list.count, rest, rest - info.size);
  }
  files::NormaliseBools(*tensor);
  return Tensor::AsLiteral(*tensor);
}

bool PassesOn(std::string_view op) {
  return op == "Identity" || op == "IdentityN" || op == "Snapshot" || op == "Print" ||
         op == "Assert" || op == "CheckNumerics" || op == "EnsureShape" || op == "PreventGradient";
}

void WidenConstants(GraphDef& graph) {
  const auto is_narrow = [](const NodeDef& node) {
    return std::ranges::any_of(node.attrs, HoldsNarrowConstant);
  };
  if (std::ranges::none_of(graph.nodes, is_narrow)) return;
  HashMap<std::string_view, NodeDef*> unbound;  // The nodes whose dtype no reader relies on.
  std::vector<const NodeDef*> readers;
  for (NodeDef& node : graph.nodes) {
    unbound[node.name] = &node;
    if (node.op != "Cast" && !PassesOn(node.op)) readers.push_back(&node);
  }
  while (!readers.empty()) {
    const NodeDef& reader = *readers.back();
    readers.pop_back();
    for (const std::string_view input : reader.inputs) {
      const auto found = unbound.find(input.substr(0, input.find(':')));
      if (found == unbound.end() || found->second == nullptr) continue;
      if (PassesOn(found->second->op)) readers.push_back(found->second);
      found->second = nullptr;
    }
  }
  for (NodeDef& node : graph.nodes) {
    for (Attribute& attribute : node.attrs) {
      if (unbound[node.name] == nullptr || !HoldsNarrowConstant(attribute)) continue;
      attribute.second.tensor = Tensor::AsLiteral(*files::Widened(attribute.second.tensor));
    }
  }
}

}  // namespace ug::graphdef
