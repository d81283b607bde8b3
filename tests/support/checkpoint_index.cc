#include "tests/support/checkpoint_index.h"

#include <bit>
#include <cstdint>

namespace ug::test {
namespace {

constexpr size_t kFooterBytes = 48;

std::string Varint(size_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  return bytes + static_cast<char>(number);
}

std::string Word(uint32_t word) { return {reinterpret_cast<const char*>(&word), sizeof word}; }

// Returns its offset and size.
std::string Append(const std::string& block, std::string& file) {
  uint32_t crc = ~0U;
  for (const unsigned char byte : block) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82f63b78;
  }
  std::string handle = Varint(file.size()) + Varint(block.size() - 1);
  file += block + Word(std::rotr(~crc, 15) + 0xa282ead8);
  return handle;
}

}  // namespace

// The footer begins with the offset of the next block.
std::string BlockOfIndex(const std::string& index) {
  size_t end = 0;
  for (size_t i = 0; i == 0 || (index[index.size() - kFooterBytes + i - 1] & 128) != 0; ++i)
    end |= size_t{index[index.size() - kFooterBytes + i] & 127U} << 7 * i;
  return index.substr(0, end - 4);
}

// One literal, whose length takes four bytes.
std::string SnappyBlock(const std::string& block) {
  const size_t size = block.size() - 1;
  return Varint(size) + '\xfc' + Word(size - 1) + block.substr(0, size) + '\1';
}

std::string IndexOfBlock(const std::string& block) {
  const std::string ending = Word(0) + Word(1) + '\0';
  std::string file;
  const std::string entries = Append(block, file);
  std::string footer = Append(ending, file);
  footer += Append(Varint(0) + Varint(1) + Varint(entries.size()) + "~" + entries + ending, file);
  footer.resize(kFooterBytes - 8);
  return file + footer + "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
}

}  // namespace ug::test
