#include "tools/command/printable.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <string_view>

namespace ug::command {
namespace {

// The bytes of the first character; 0 if it is a control character or is not UTF-8.
size_t PrintableLength(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const size_t length = std::countl_one(first);
  if (length == 0) return first >= ' ' && first != 0x7f ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kLeast[] = {0xa0, 0x800, 0x10000};
  const bool surrogate = code >> 11 == 0x1b;
  return code >= kLeast[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

std::string Printable(std::string text) {
  for (size_t i = 0; i < text.size();) {
    const size_t length = PrintableLength(std::string_view(text).substr(i));
    if (length == 0) text[i] = '?';
    i += std::max<size_t>(length, 1);
  }
  return text;
}

std::string Listed(const std::vector<std::string>& names) {
  constexpr size_t kMost = 12;
  std::string list = names.empty() ? "none" : "";
  for (size_t i = 0; i < std::min(names.size(), kMost); ++i) {
    list += (i > 0 ? ", '" : "'") + names[i] + "'";
  }
  if (names.size() > kMost) list += " and " + std::to_string(names.size() - kMost) + " more";
  return list;
}

void Warn(const std::string& message) {
  std::fprintf(stderr, "unigrad: warning: %s\n", Printable(message).c_str());
}

}  // namespace ug::command
