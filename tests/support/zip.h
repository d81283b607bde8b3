// Writes zip archives, such as .npz files.

#ifndef UNIGRAD_TESTS_SUPPORT_ZIP_H_
#define UNIGRAD_TESTS_SUPPORT_ZIP_H_

#include <cstdint>
#include <string>
#include <vector>

namespace ug::test {

struct Zipped {
  std::string name;
  std::string bytes;
  bool deflated = false;
  uint32_t claimed_size = 0;  // In place of the true one.
};

std::string Zip(const std::vector<Zipped>& members);

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_ZIP_H_
