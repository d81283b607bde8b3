// A temporary folder for a test's files, and running a program in it.

#ifndef UNIGRAD_TESTS_SUPPORT_FOLDER_H_
#define UNIGRAD_TESTS_SUPPORT_FOLDER_H_

#include <string>
#include <vector>

namespace ug::test {

// It is deleted with all that it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  std::string Path(const std::string& name) const { return path_ + "/" + name; }
  // Returns the path.
  std::string Write(const std::string& name, const std::string& bytes) const;
  std::string Read(const std::string& name) const;
  // Sorted, with the hidden ones.
  std::vector<std::string> Names() const;

  struct Outcome {
    int code;  // -1 if a signal ended the program.
    std::string out;
    std::string err;
  };
  // Runs a line of shell with this folder as the current one.
  Outcome Run(const std::string& command) const;

 private:
  std::string path_;
};

// The path of a file in tests/fixtures.
std::string FixturePath(const std::string& name);

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_FOLDER_H_
