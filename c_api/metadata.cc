#include "unigrad/metadata.h"

#include <cmath>

#include "backends/eager/run_metadata.h"
#include "c_api/handles.h"

struct UG_RunMetadata {
  const ug::Ref<ug::RunMetadata> record = ug::New<ug::RunMetadata>();
};
UG_TRACK_HANDLES(UG_RunMetadata);

namespace ug::c {
namespace {

const RunMetadata::PartitionRecord* PartitionAt(const UG_RunMetadata* metadata, int32_t index) {
  return metadata != nullptr ? metadata->record->partition(index) : nullptr;
}

const RunMetadata::NodeRecord* NodeAt(const UG_RunMetadata* metadata, int32_t index) {
  return metadata != nullptr ? metadata->record->node(index) : nullptr;
}

const char* NodeText(const UG_RunMetadata* metadata, int32_t index,
                     const std::string RunMetadata::NodeRecord::*field) {
  const auto* node = NodeAt(metadata, index);
  return node != nullptr ? (node->*field).c_str() : nullptr;
}

}  // namespace

extern "C" {

UG_RunMetadata* UG_NewRunMetadata(UG_Status* status) {
  return GuardNew<UG_RunMetadata>(status, [] { return new UG_RunMetadata; });
}

void UG_DeleteRunMetadata(UG_RunMetadata* metadata) { Delete(__func__, metadata); }

UG_Context* UG_WithRunMetadata(UG_Context* parent, UG_RunMetadata* metadata, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(NotNull("UG_WithRunMetadata", {{"metadata", metadata}}));
    return NewControlled("UG_WithRunMetadata", parent, {.observer = metadata->record});
  });
}

int32_t UG_MetadataNumPartitions(const UG_RunMetadata* metadata) {
  return Live(__func__, metadata) != nullptr ? metadata->record->num_partitions() : -1;
}

const char* UG_MetadataPartitionDevice(const UG_RunMetadata* metadata, int32_t index) {
  const auto* partition = PartitionAt(Live(__func__, metadata), index);
  return partition != nullptr ? partition->device.c_str() : nullptr;
}

int32_t UG_MetadataPartitionNumNodes(const UG_RunMetadata* metadata, int32_t index) {
  const auto* partition = PartitionAt(Live(__func__, metadata), index);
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
  return Live(__func__, metadata) != nullptr ? metadata->record->num_nodes() : -1;
}

const char* UG_MetadataNodeName(const UG_RunMetadata* metadata, int32_t index) {
  return NodeText(Live(__func__, metadata), index, &RunMetadata::NodeRecord::name);
}

const char* UG_MetadataNodeOpType(const UG_RunMetadata* metadata, int32_t index) {
  return NodeText(Live(__func__, metadata), index, &RunMetadata::NodeRecord::type);
}

const char* UG_MetadataNodeDevice(const UG_RunMetadata* metadata, int32_t index) {
  return NodeText(Live(__func__, metadata), index, &RunMetadata::NodeRecord::device);
}

int64_t UG_MetadataNodeExecutions(const UG_RunMetadata* metadata, int32_t index) {
  const auto* node = NodeAt(Live(__func__, metadata), index);
  return node != nullptr ? node->executions.load() : -1;
}

double UG_MetadataNodeSeconds(const UG_RunMetadata* metadata, int32_t index) {
  const auto* node = NodeAt(Live(__func__, metadata), index);
  if (node == nullptr) return NAN;
  return GuardValue<double>(nullptr, NAN,
                            [&] { return 1e-9 * static_cast<double>(node->nanoseconds.load()); });
}

UG_Buffer* UG_MetadataChromeTrace(const UG_RunMetadata* metadata, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_RETURN_IF_ERROR(NotNull("UG_MetadataChromeTrace", {{"metadata", metadata}}));
    return new UG_Buffer{metadata->record->ChromeTrace()};
  });
}

}  // extern "C"
}  // namespace ug::c
