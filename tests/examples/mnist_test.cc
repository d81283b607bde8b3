// Runs the example on a small generated data set, in which a bright row gives away the class.

#include <zlib.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/fixture.h"
#include "tests/support/folder.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

constexpr int kSide = 12;

class Mnist : public ApiTest {
 protected:
  std::filesystem::path Path(const std::string& name) const { return folder.Path(name); }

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

  std::string Command(const std::string& options) const {
    return "'" UNIGRAD_MNIST "' --data '" + folder.path() + "' " + options;
  }

  testing::AssertionResult Exits(int code, const std::string& options, const std::string& part,
                                 const std::string& launcher = "") {
    const Folder::Outcome result = folder.Run(launcher + Command(options) + " 2>&1");
    if (result.code == code && result.out.find(part) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "exit code " << result.code << ", output:\n"
                                       << result.out;
  }

  const Folder folder;
};

TEST_F(Mnist, TheMlpLearnsFromPlainFilesInBothModes) {
  WriteAll(false);
  EXPECT_TRUE(Exits(0, "--mode eager", "test accuracy: 100.0%\n"));
  EXPECT_TRUE(Exits(0, "--mode graphdef --threads 1", "test accuracy: 100.0%\n"));
}

TEST_F(Mnist, TheMlpLearnsOnAPlugin) {
  if (!FindPjrtPlugin()) GTEST_SKIP() << "no PJRT plug-in";
  WriteAll(false);
  EXPECT_TRUE(Exits(0, "--mode mlir --save mlp --export model.pb", "test accuracy: 100.0%\n"));
}

TEST_F(Mnist, TheCnnLearnsFromGzippedFilesInBothModes) {
  WriteAll(true);
  EXPECT_TRUE(Exits(0, "--model cnn --mode eager", "test accuracy: 100.0%\n"));
  EXPECT_TRUE(Exits(0, "--model cnn", "test accuracy: 100.0%\n"));
}

TEST_F(Mnist, AResumedRunEndsInTheSameBytes) {
  WriteAll(false);
  for (const std::string options : {"--mode eager", "--model cnn"}) {
    EXPECT_TRUE(Exits(0, options + " --epochs 2 --save straight", "epoch 2/2"));
    EXPECT_TRUE(Exits(0, options + " --epochs 1 --save halves", "epoch 1/1"));
    EXPECT_TRUE(folder.Read("halves") != folder.Read("straight"));
    EXPECT_TRUE(Exits(0, options + " --epochs 2 --resume halves --save halves", "epoch 2/2"));
    EXPECT_TRUE(folder.Read("halves") == folder.Read("straight")) << options;
  }
}

TEST_F(Mnist, RefusesTheCheckpointOfAnotherModel) {
  WriteAll(false);
  EXPECT_TRUE(Exits(0, "--epochs 0 --save mlp", "test accuracy"));
  EXPECT_TRUE(Exits(1, "--model cnn --resume mlp", "mlp: its layer1/kernel does not fit"));
  EXPECT_TRUE(Exits(1, "--resume absent", "absent: No such file"));
}

TEST_F(Mnist, TheExportedModelClassifiesAnyNumberOfImages) {
  WriteAll(false);
  Array images = harness::Filled(UG_UINT8, {3, kSide, kSide}, 0);
  for (int i = 0; i < 3; ++i) std::fill_n(&images.values[(i * kSide + 3 * i) * kSide], kSide, 255);
  for (const std::string model : {"mlp", "cnn"}) {
    EXPECT_TRUE(Exits(0, "--export model.pb --model " + model, "test accuracy: 100.0%"));
    UG_Context* graph =
        Own(UG_NewScope(Own(UG_ImportGraphFile(Path("model.pb").c_str(), status)), status));
    UG_Tensor* const feed = UG_FindTensor(graph, "images", status);
    UG_Tensor* const fetch = UG_FindTensor(graph, "logits", status);
    const Tensors logits =
        Call(Own(UG_ExtractFunction(graph, &feed, 1, &fetch, 1, status)), {Make(images)});
    ASSERT_TRUE(Ok());
    EXPECT_TRUE(Holds(UG_ArgMax(ctx, logits[0], 1, UG_INT32, status), {3}, {0, 3, 6}));
  }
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

#ifdef UNIGRAD_MPIEXEC

class MnistOnMpi : public Mnist {
 protected:
  static std::string Ranks(int count) {
    return "'" UNIGRAD_MPIEXEC "' -n " + std::to_string(count) + " ";
  }

  using File = std::unique_ptr<UG_TensorFile, decltype(&UG_DeleteTensorFile)>;
  File Open(const std::string& name) {
    return {UG_OpenTensorFile(Path(name).c_str(), status), UG_DeleteTensorFile};
  }
};

// The last batch has one image, so some ranks get none of it; and 3 does not divide the others.
TEST_F(MnistOnMpi, RanksLearnTheWeightsOfOneProcess) {
  WriteAll(false);
  WriteSet("train", 257, false);
  for (const auto& [ranks, model] : {std::pair(2, "mlp"), std::pair(3, "cnn")}) {
    const std::string options = std::string("--epochs 2 --threads 1 --model ") + model + " --save ";
    EXPECT_TRUE(Exits(0, options + "alone", "epoch 2/2"));
    EXPECT_TRUE(Exits(0, options + "together", "s communicating", Ranks(ranks)));
    for (const char* name : {"layer1/kernel", "layer1/bias", "layer2/kernel", "layer2/bias",
                             "adam/layer1/kernel/moment1"}) {
      EXPECT_TRUE(Near(UG_LoadTensor(ctx, Open("together").get(), name, status),
                       UG_LoadTensor(ctx, Open("alone").get(), name, status)))
          << model << " " << name;
    }
  }
}

TEST_F(MnistOnMpi, ARankThatDiesEndsTheJobWhichThenResumes) {
  WriteAll(false);
  // Rank 1 is killed as soon as there is a checkpoint.
  folder.Write("doomed", R"(
    if [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ]; then
      (while [ ! -e saved ] && kill -0 $$; do sleep 0.01; done; kill -9 $$) &
    fi
    exec "$@")");
  EXPECT_NE(
      folder.Run(Ranks(2) + "sh doomed " + Command("--threads 1 --epochs 10000 --save saved")).code,
      0);
  const File saved = Open("saved");
  ASSERT_TRUE(Ok());
  const int done = std::stoi(UG_TensorFileValue(saved.get(), "epoch"));
  ASSERT_LT(done, 10000);
  const std::string options = "--threads 1 --epochs " + std::to_string(done + 2);
  EXPECT_TRUE(Exits(0, options + " --resume saved --save resumed", "test accuracy", Ranks(2)));
  EXPECT_TRUE(Exits(0, options + " --save straight", "test accuracy", Ranks(2)));
  EXPECT_TRUE(folder.Read("resumed") == folder.Read("straight"));
}

TEST_F(MnistOnMpi, AnErrorOnOneRankEndsTheJob) {
  WriteAll(false);
  EXPECT_TRUE(Exits(1, "--resume absent", "absent: No such file", Ranks(2)));
}

#endif  // UNIGRAD_MPIEXEC

}  // namespace
}  // namespace ug::test
