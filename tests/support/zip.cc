#include "tests/support/zip.h"

#include <zlib.h>

namespace ug::test {
namespace {

std::string Field(uint64_t value, size_t width) {
  return {reinterpret_cast<const char*>(&value), width};
}

std::string Deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string wrapped(size, '\0');
  compress(reinterpret_cast<Bytef*>(wrapped.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return wrapped.substr(2, size - 6);  // Without zlib's own header and checksum.
}

}  // namespace

std::string Zip(const std::vector<Zipped>& members) {
  std::string body;
  std::string directory;
  for (const Zipped& member : members) {
    const std::string& bytes = member.bytes;
    const std::string packed = member.deflated ? Deflated(bytes) : bytes;
    // The version, flags, method and time; the checksum and sizes; the lengths of name and extras.
    const std::string shared =
        Field(20, 4) + Field(member.deflated ? Z_DEFLATED : 0, 6) +
        Field(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4) +
        Field(packed.size(), 4) +
        Field(member.claimed_size != 0 ? member.claimed_size : bytes.size(), 4) +
        Field(member.name.size(), 4);
    directory += "PK\1\2" + Field(20, 2) + shared + std::string(10, '\0') + Field(body.size(), 4) +
                 member.name;
    body.append("PK\3\4").append(shared).append(member.name).append(packed);
  }
  return body + directory + "PK\5\6" + Field(0, 4) + Field(members.size(), 2) +
         Field(members.size(), 2) + Field(directory.size(), 4) + Field(body.size(), 6);
}

}  // namespace ug::test
