#include "formats/saved_model/checksum.h"

#include <array>
#include <bit>
#include <cstring>

namespace ug::saved_model {
namespace {

// kRemainders[k][b] is that of the byte b with k zero bytes after it, so a step takes eight bytes.
constexpr auto kRemainders = [] {
  constexpr uint32_t kCastagnoli = 0x82f63b78;
  std::array<std::array<uint32_t, 256>, 8> table{};
  for (uint32_t b = 0; b < 256; ++b) {
    uint32_t remainder = b;
    for (auto& row : table) {
      for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1) * kCastagnoli;
      row[b] = remainder;
    }
  }
  return table;
}();

}  // namespace

uint32_t Checksum(std::string_view bytes) {
  uint32_t crc = ~uint32_t{0};
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    word ^= crc;
    crc = 0;
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) crc ^= kRemainders[7 - k][word >> 8 * k & 0xff];
  }
  for (const unsigned char byte : bytes) crc = crc >> 8 ^ kRemainders[0][(crc ^ byte) & 0xff];
  return std::rotr(~crc, 15) + 0xa282ead8;
}

}  // namespace ug::saved_model
