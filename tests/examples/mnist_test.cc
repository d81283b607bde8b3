// Runs the example on a small generated data set, in which a bright row gives away the class.

#include <sys/wait.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace ug::test {
namespace {

constexpr int kSide = 12;

class Mnist : public testing::Test {
 protected:
  Mnist() : folder_(testing::TempDir() + "mnist_XXXXXX") { EXPECT_TRUE(mkdtemp(folder_.data())); }
  ~Mnist() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path Path(const std::string& name) const { return folder_ + "/" + name; }

  void Write(const std::string& name, const std::vector<int>& dims, const std::string& elements,
             bool gzipped) const {
    std::string bytes = {0, 0, 8, static_cast<char>(dims.size())};
    for (const int dim : dims) bytes += {0, 0, static_cast<char>(dim >> 8), static_cast<char>(dim)};
    bytes += elements;
    gzFile file = gzopen(Path(gzipped ? name + ".gz" : name).c_str(), gzipped ? "wb" : "wbT");
    EXPECT_EQ(gzwrite(file, bytes.data(), bytes.size()), bytes.size());
    gzclose(file);
  }

  void WriteSet(const std::string& prefix, int count, bool gzipped) const {
    std::string images;
    std::string labels;
    for (int i = 0; i < count; ++i) {
      labels += static_cast<char>(i % 10);
      for (int row = 0; row < kSide; ++row) {
        images.append(kSide, static_cast<char>(row == i % 10 ? 255 : i * row % 23));
      }
    }
    Write(prefix + "-images-idx3-ubyte", {count, kSide, kSide}, images, gzipped);
    Write(prefix + "-labels-idx1-ubyte", {count}, labels, gzipped);
  }

  void WriteAll(bool gzipped) const {
    WriteSet("train", 300, gzipped);
    WriteSet("t10k", 70, gzipped);
  }

  testing::AssertionResult Exits(int code, const std::string& options, const std::string& part) {
    const std::string command = "'" UNIGRAD_MNIST "' --data '" + folder_ + "' " + options + " 2>&1";
    FILE* pipe = popen(command.c_str(), "r");
    std::string output;
    for (int c = 0; (c = fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    const int result = pclose(pipe);
    if (WIFEXITED(result) && WEXITSTATUS(result) == code &&
        output.find(part) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "wait status " << result << ", output:\n" << output;
  }

 private:
  std::string folder_;
};

TEST_F(Mnist, TheMlpLearnsFromPlainFilesInBothModes) {
  WriteAll(false);
  EXPECT_TRUE(Exits(0, "--mode eager", "test accuracy: 100.0%\n"));
  EXPECT_TRUE(Exits(0, "--mode graphdef --threads 1", "test accuracy: 100.0%\n"));
}

TEST_F(Mnist, TheCnnLearnsFromGzippedFilesInBothModes) {
  WriteAll(true);
  EXPECT_TRUE(Exits(0, "--model cnn --mode eager", "test accuracy: 100.0%\n"));
  EXPECT_TRUE(Exits(0, "--model cnn", "test accuracy: 100.0%\n"));
}

TEST_F(Mnist, NamesAMissingFile) {
  WriteAll(true);
  std::filesystem::remove(Path("t10k-labels-idx1-ubyte.gz"));
  EXPECT_TRUE(Exits(1, "", "t10k-labels-idx1-ubyte.gz: no such file"));
}

TEST_F(Mnist, NamesAFileThatIsCutOffAnywhere) {
  for (const bool gzipped : {true, false}) {
    WriteAll(gzipped);
    const auto path = Path(gzipped ? "train-images-idx3-ubyte.gz" : "train-images-idx3-ubyte");
    const uintmax_t size = std::filesystem::file_size(path);
    for (const uintmax_t kept : {size - 1, size / 2, uintmax_t{6}, uintmax_t{0}}) {
      std::filesystem::resize_file(path, kept);
      EXPECT_TRUE(Exits(1, "", path.string() + ": ")) << kept;
    }
  }
}

TEST_F(Mnist, RefusesLabelsThatDoNotMatchTheImages) {
  WriteAll(false);
  Write("train-labels-idx1-ubyte", {2}, "\1\2", false);
  EXPECT_TRUE(Exits(1, "", "train-labels-idx1-ubyte differ in length"));
}

TEST_F(Mnist, RefusesBadOptions) {
  for (const char* options :
       {"--model rnn", "--epochs x", "--epochs", "--threads -1", "--what 1"}) {
    EXPECT_TRUE(Exits(2, options, "usage: ")) << options;
  }
  EXPECT_TRUE(Exits(1, "--mode lazy", "lazy"));
}

}  // namespace
}  // namespace ug::test
