#include "backends/pjrt/compile_options.h"

#include <cstdint>

namespace ug::pjrt {
namespace {

std::string Varint(uint64_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  return bytes + static_cast<char>(number);
}

std::string Field(int tag, int64_t number) { return Varint(8 * tag) + Varint(number); }

std::string Field(int tag, const std::string& bytes) {
  return Varint(8 * tag + 2) + Varint(bytes.size()) + bytes;
}

// An entry of env_option_overrides, with a bool_field.
std::string SwitchedOff(const char* flag) {
  return Field(7, Field(1, flag) + Field(2, Field(2, 0)));
}

}  // namespace

std::string CompileOptions(int device_id) {
  // replica_count, computation_count, computation_devices.
  const std::string assignment = Field(1, 1) + Field(2, 1) + Field(3, Field(1, device_id));
  // device_ordinal (left to the assignment), num_replicas, num_partitions, device_assignment.
  // Without the two counts, XLA ends the process.
  const std::string build = Field(1, -1) + Field(4, 1) + Field(5, 1) + Field(9, assignment);
  // The first would let a maximum lose NaN, and the second a cast to a narrow float round nothing.
  return Field(3, build) + SwitchedOff("xla_cpu_enable_fast_min_max") +
         SwitchedOff("xla_allow_excess_precision");
}

}  // namespace ug::pjrt
