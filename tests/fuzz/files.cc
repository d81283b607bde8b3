// The targets that read tensors from files.

#include <algorithm>
#include <sstream>

#include "tests/fuzz/targets.h"
#include "tests/support/folder.h"
#include "tests/support/zip.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

// `bytes` with the length of its header, which ends before `end`, in the `width` bytes at `at`.
// Few mutations of a header would get past that field otherwise.
std::string WithHeaderLength(std::string bytes, size_t at, size_t width, size_t end) {
  if (end < at + width || end > bytes.size()) return bytes;
  for (size_t i = 0; i < width; ++i) bytes[at + i] = static_cast<char>((end - at - width) >> 8 * i);
  return bytes;
}

std::string MendNpy(const std::string& bytes) {
  const size_t width = bytes.size() > 6 && bytes[6] == 1 ? 2 : 4;
  return WithHeaderLength(bytes, 8, width, bytes.find('\n', 8 + width) + 1);
}

std::string MendSafetensors(const std::string& bytes) {
  return WithHeaderLength(bytes, 0, 8, bytes.rfind("}}") + 2);
}

std::string Written(const std::string& bytes) {
  static const test::Folder folder;
  return folder.Write("input", bytes);
}

void ReadEveryElement(const UG_Tensor* tensor, Trial& trial) {
  if (!trial.Succeeded()) return;
  const harness::Array array = harness::ReadArray(tensor, trial.status());
  UG_DeleteBuffer(UG_TensorToString(tensor, trial.status()));
  if (!trial.Succeeded()) trial.Complain("a loaded tensor cannot be read");
  if (array.dtype == UG_BOOL && std::ranges::any_of(array.values, [](double x) { return x > 1; })) {
    trial.Complain("a bool is neither 0 nor 1");
  }
}

std::string CheckNpy(const std::string& input) {
  Trial trial;
  for (const std::string& bytes : {input, MendNpy(input)}) {
    ReadEveryElement(UG_LoadNpy(trial.ctx(), Written(bytes).c_str(), trial.status()), trial);
  }
  return trial.complaint();
}

std::string CheckTensorFiles(const Texts& files) {
  Trial trial;
  for (const std::string& bytes : files) {
    UG_TensorFile* file = UG_OpenTensorFile(Written(bytes).c_str(), trial.status());
    trial.Succeeded();
    for (int i = 0; i < UG_TensorFileNumTensors(file); ++i) {
      const char* name = UG_TensorFileTensorName(file, i);
      ReadEveryElement(UG_LoadTensor(trial.ctx(), file, name, trial.status()), trial);
      const UG_Tensor* spec = UG_LoadTensorSpec(trial.ctx(), file, name, trial.status());
      const int64_t rows[] = {UG_TensorDim(spec, 0) - 1, 0};
      ReadEveryElement(UG_LoadRows(trial.ctx(), file, name, rows, 2, 0, trial.status()), trial);
    }
    for (int i = 0; i < UG_TensorFileNumKeys(file); ++i) {
      if (UG_TensorFileValue(file, UG_TensorFileKey(file, i)) != nullptr) continue;
      trial.Complain("a listed key has no value");
    }
    UG_DeleteTensorFile(file);
  }
  return trial.complaint();
}

std::string CheckSafetensors(const std::string& input) {
  return CheckTensorFiles({input, MendSafetensors(input)});
}

// The input is an archive, and also a member of one, where it has the right checksum.
std::string CheckNpz(const std::string& input) {
  const std::string array = MendNpy(input);
  return CheckTensorFiles({input, test::Zip({{"a.npy", array}, {"b.npy", array, true}})});
}

std::string Elements(size_t bytes) {
  std::string elements;
  while (elements.size() < bytes) elements += static_cast<char>(elements.size() * 37 % 101);
  return elements;
}

Texts NpySeeds() {
  Texts seeds = {TestFile("fixtures/v1.npy")};
  const Texts types = {"<f4", ">f8", "<f2", "|b1", "|u1", "|i1", ">i2", "<u2", "<i4", ">u4", "<u8"};
  const std::pair<std::string, int> shapes[] = {
      {"()", 1}, {"(3,)", 3}, {"(2, 1, 3)", 6}, {"(2, 0)", 0}};
  for (const std::string& type : types) {
    for (const auto& [shape, count] : shapes) {
      const char version = static_cast<char>(1 + seeds.size() % 3);
      std::ostringstream bytes;
      bytes << "\x93NUMPY" << version << std::string(version == 1 ? 3 : 5, '\0') << "{'descr': '"
            << type << "', 'fortran_order': " << (seeds.size() % 5 < 2 ? "True" : "False")
            << ", 'shape': " << shape << ", }\n"
            << Elements(count * (type.back() - '0'));
      seeds.push_back(MendNpy(bytes.str()));
    }
  }
  return seeds;
}

Texts NpzSeeds() {
  Texts seeds = {TestFile("fixtures/savez.npz"), TestFile("fixtures/savez_compressed.npz")};
  for (const std::string& array : NpySeeds()) {
    seeds.push_back(seeds.size() % 3 == 0 ? array
                                          : test::Zip({{"a.npy", array}, {"b.npy", array, true}}));
  }
  return seeds;
}

Texts SafetensorsSeeds() {
  Texts seeds = {TestFile("fixtures/v1.safetensors")};
  const std::pair<std::string, int> types[] = {{"F64", 8},  {"F32", 4}, {"F16", 2}, {"BF16", 2},
                                               {"I64", 8},  {"U64", 8}, {"U32", 4}, {"I16", 2},
                                               {"BOOL", 1}, {"I8", 1},  {"U8", 1},  {"F8_E4M3", 1}};
  for (const auto& [type, size] : types) {
    const int end = 6 * size;
    std::ostringstream bytes;
    bytes << std::string(8, '\0') << R"({"__metadata__":{"k\u00e9y":"value"},"a":{"dtype":")"
          << type << R"(","shape":[2,3],"data_offsets":[0,)" << end
          << R"(]},"b":{"dtype":"U8","shape":[4,0],"data_offsets":[)" << end << "," << end << "]}}"
          << Elements(end);
    seeds.push_back(MendSafetensors(bytes.str()));
  }
  return seeds;
}

}  // namespace

const Target kNpy{"npy", CheckNpy, NpySeeds};
const Target kNpz{"npz", CheckNpz, NpzSeeds};
const Target kSafetensors{"safetensors", CheckSafetensors, SafetensorsSeeds};

}  // namespace ug::fuzz
