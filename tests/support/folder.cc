#include "tests/support/folder.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "gtest/gtest.h"

namespace ug::test {

Folder::Folder() : path_(testing::TempDir() + "unigrad_XXXXXX") {
  EXPECT_NE(mkdtemp(path_.data()), nullptr);
}

Folder::~Folder() { std::filesystem::remove_all(path_); }

std::string Folder::Write(const std::string& name, const std::string& bytes) const {
  std::ofstream(Path(name), std::ios::binary) << bytes;
  return Path(name);
}

std::string Folder::Read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> Folder::Names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Folder::Outcome Folder::Run(const std::string& command) const {
  const int result = std::system(("cd '" + path_ + "' && (" + command + ") >.out 2>.err").c_str());
  return {WIFEXITED(result) ? WEXITSTATUS(result) : -1, Read(".out"), Read(".err")};
}

std::string FixturePath(const std::string& name) { return UNIGRAD_FIXTURES "/" + name; }

}  // namespace ug::test
