// The checksum of a checkpoint's blocks and tensors.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_CHECKSUM_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_CHECKSUM_H_

#include <cstdint>
#include <string_view>

namespace ug::saved_model {

// CRC-32C, rotated and offset so that a checksum of bytes that hold checksums is still a good one.
uint32_t Checksum(std::string_view bytes);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_CHECKSUM_H_
