#include "unigrad/metadata.h"

#include "backends/eager/eager_context.h"
#include "c_api/handles.h"

namespace ug::c {
namespace {

RunMetadata* Unwrap(UG_RunMetadata* handle) { return reinterpret_cast<RunMetadata*>(handle); }
const RunMetadata* Unwrap(const UG_RunMetadata* handle) {
  return reinterpret_cast<const RunMetadata*>(handle);
}

const RunMetadata::PartitionRecord* PartitionAt(const UG_RunMetadata* metadata, int32_t index) {
  return metadata != nullptr ? Unwrap(metadata)->partition(index) : nullptr;
}

const RunMetadata::NodeRecord* NodeAt(const UG_RunMetadata* metadata, int32_t index) {
  return metadata != nullptr ? Unwrap(metadata)->node(index) : nullptr;
}

const char* NodeText(const UG_RunMetadata* metadata, int32_t index,
                     const std::string RunMetadata::NodeRecord::*field) {
  const auto* node = NodeAt(metadata, index);
  return node != nullptr ? (node->*field).c_str() : nullptr;
}

}  // namespace

extern "C" {

UG_RunMetadata* UG_NewRunMetadata(UG_Status* status) {
  return GuardNew<UG_RunMetadata>(
      status, [] { return reinterpret_cast<UG_RunMetadata*>(New<RunMetadata>().Leak()); });
}

void UG_DeleteRunMetadata(UG_RunMetadata* metadata) {
  if (metadata != nullptr) Unwrap(metadata)->Release();
}

UG_Context* UG_WithRunMetadata(UG_Context* parent, UG_RunMetadata* metadata, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(NotNull("UG_WithRunMetadata", {{"metadata", metadata}}));
    return NewControlled("UG_WithRunMetadata", parent,
                         {.metadata = Ref<RunMetadata>(Unwrap(metadata))});
  });
}

int32_t UG_MetadataNumPartitions(const UG_RunMetadata* metadata) {
  return metadata != nullptr ? Unwrap(metadata)->num_partitions() : -1;
}

const char* UG_MetadataPartitionDevice(const UG_RunMetadata* metadata, int32_t index) {
  const auto* partition = PartitionAt(metadata, index);
  return partition != nullptr ? partition->device.c_str() : nullptr;
}

int32_t UG_MetadataPartitionNumNodes(const UG_RunMetadata* metadata, int32_t index) {
  const auto* partition = PartitionAt(metadata, index);
  return partition != nullptr ? static_cast<int32_t>(partition->graph->nodes.size()) : -1;
}

UG_Buffer* UG_DescribePartition(const UG_RunMetadata* metadata, int32_t index, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_RETURN_IF_ERROR(NotNull("UG_DescribePartition", {{"metadata", metadata}}));
    if (const auto* partition = PartitionAt(metadata, index)) {
      return new UG_Buffer{ToString(*partition->graph)};
    }
    return InvalidArgument("UG_DescribePartition: index ", index, " is outside [0, ",
                           UG_MetadataNumPartitions(metadata), ")");
  });
}

int32_t UG_MetadataNumNodes(const UG_RunMetadata* metadata) {
  return metadata != nullptr ? Unwrap(metadata)->num_nodes() : -1;
}

const char* UG_MetadataNodeName(const UG_RunMetadata* metadata, int32_t index) {
  return NodeText(metadata, index, &RunMetadata::NodeRecord::name);
}

const char* UG_MetadataNodeOpType(const UG_RunMetadata* metadata, int32_t index) {
  return NodeText(metadata, index, &RunMetadata::NodeRecord::type);
}

const char* UG_MetadataNodeDevice(const UG_RunMetadata* metadata, int32_t index) {
  return NodeText(metadata, index, &RunMetadata::NodeRecord::device);
}

int64_t UG_MetadataNodeExecutions(const UG_RunMetadata* metadata, int32_t index) {
  const auto* node = NodeAt(metadata, index);
  return node != nullptr ? node->executions.load() : -1;
}

double UG_MetadataNodeSeconds(const UG_RunMetadata* metadata, int32_t index) {
  const auto* node = NodeAt(metadata, index);
  return node != nullptr ? 1e-9 * static_cast<double>(node->nanoseconds.load()) : -1;
}

UG_Buffer* UG_MetadataChromeTrace(const UG_RunMetadata* metadata, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_RETURN_IF_ERROR(NotNull("UG_MetadataChromeTrace", {{"metadata", metadata}}));
    return new UG_Buffer{Unwrap(metadata)->ChromeTrace()};
  });
}

}  // extern "C"
}  // namespace ug::c
