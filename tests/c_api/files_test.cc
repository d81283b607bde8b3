// Tensors in .npy, .npz and safetensors files: what loads, what is refused, and what a failed save
// leaves.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <memory>

#include "tests/support/fixture.h"
#include "tests/support/folder.h"
#include "tests/support/zip.h"

namespace {
bool dies_at_flush = false;
bool has_no_proc = false;
}  // namespace

// The library calls these in place of the C library's.
extern "C" {
[[gnu::visibility("default")]] int fsync(int file) {
  if (dies_at_flush) raise(SIGKILL);
  return static_cast<int>(syscall(SYS_fsync, file));
}
[[gnu::visibility("default")]] int access(const char* path, int mode) noexcept {
  if (has_no_proc && std::string_view(path).starts_with("/proc/")) return -1;
  return faccessat(AT_FDCWD, path, mode, 0);
}
}

namespace ug::test {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
using Strings = std::vector<std::string>;

template <typename T>
std::string Bytes(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string Npy(const std::string& header, const std::string& data, char version = 1) {
  return "\x93NUMPY"s + version + '\0' + Bytes({header.size()}).substr(0, version == 1 ? 2 : 4) +
         header + data;
}

std::string Header(const std::string& descr, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }\n";
}

std::string Safetensors(const std::string& json, const std::string& data = "") {
  return Bytes<uint64_t>({json.size()}) + json + data;
}

std::string Entry(const std::string& name, const std::string& dtype, const std::string& shape,
                  const std::string& offsets) {
  return '"' + name + R"(":{"dtype":")" + dtype + R"(","shape":)" + shape + R"(,"data_offsets":)" +
         offsets + "}";
}

const Arrays kOfEachKind = {
    {UG_UINT8, {3}, {0, 7, 255}},      {UG_FLOAT32, {2, 2}, {1.5, -2, INFINITY, NAN}},
    {UG_BOOL, {1, 2}, {1, 0}},         {UG_FLOAT64, {}, {0.1}},
    {UG_INT32, {2}, {-1, 2147483647}}, {UG_INT64, {2, 1}, {-0x1p52, 3}},
    {UG_FLOAT32, {2, 0, 3}, {}}};
const char* const kNames[] = {"bytes", "layer/w", "\"é\"\n", "", "i32", "i64", "empty"};

class Files : public ApiTest {
 protected:
  using File = std::unique_ptr<UG_TensorFile, void (*)(UG_TensorFile*)>;

  File Open(const std::string& path) {
    return {UG_OpenTensorFile(path.c_str(), status), UG_DeleteTensorFile};
  }
  File OpenBytes(const std::string& bytes) { return Open(folder.Write("f", bytes)); }
  UG_Tensor* LoadNpy(const std::string& path) { return UG_LoadNpy(ctx, path.c_str(), status); }
  UG_Tensor* LoadNpyBytes(const std::string& bytes) { return LoadNpy(folder.Write("f", bytes)); }
  UG_Code SaveNpy(const std::string& name, UG_Tensor* tensor) {
    return UG_SaveNpy(folder.Path(name).c_str(), tensor, status);
  }

  void SaveOneOfEachKind(const std::string& name) {
    Tensors tensors;
    for (const Array& array : kOfEachKind) tensors.push_back(Make(array));
    const char* const keys[] = {"epoch", "note"};
    const char* const values[] = {"3", "a\\b\t€"};
    UG_SaveTensors(folder.Path(name).c_str(), kNames, tensors.data(), std::size(kNames), keys,
                   values, 2, status);
  }

  void ExpectOneOfEachKind(const File& file) {
    ASSERT_EQ(UG_TensorFileNumTensors(file.get()), std::size(kNames)) << UG_GetMessage(status);
    for (int i = 0; i < std::size(kNames); ++i) {
      EXPECT_STREQ(UG_TensorFileTensorName(file.get(), i), kNames[i]);
      EXPECT_TRUE(Near(UG_LoadTensor(ctx, file.get(), kNames[i], status), Make(kOfEachKind[i]), 0));
    }
    EXPECT_EQ(UG_TensorFileNumKeys(file.get()), 2);
    EXPECT_STREQ(UG_TensorFileKey(file.get(), 1), "note");
    EXPECT_STREQ(UG_TensorFileValue(file.get(), "note"), "a\\b\t€");
  }

  // Saves 64 KiB over "f" in a child that has run `prepare`, and returns its wait status. It exits
  // with 0 if the save found no room, and with 1 if it succeeded.
  int SaveInAChild(void (*prepare)()) {
    UG_Tensor* const large = Make(harness::Filled(UG_FLOAT32, {1 << 14}, 1));
    const pid_t child = fork();
    if (child == 0) {
      prepare();
      SaveNpy("f", large);
      if (UG_GetCode(status) == UG_OK) _exit(1);
      _exit(Failed(UG_OUT_OF_RANGE, "/f: cannot be written: File too large") ? 0 : 2);
    }
    int result = 0;
    waitpid(child, &result, 0);
    return result;
  }

  const Folder folder;
};

TEST_F(Files, EveryDtypeAndShapeComesBack) {
  for (const Array& array : kOfEachKind) {
    SaveNpy("f", Make(array));
    EXPECT_TRUE(Near(LoadNpy(folder.Path("f")), Make(array), 0));
  }
  SaveOneOfEachKind("f");
  ExpectOneOfEachKind(Open(folder.Path("f")));
}

TEST_F(Files, TheFixturesOfTheFirstReleaseOpen) {
  EXPECT_TRUE(Near(LoadNpy(FixturePath("v1.npy")), Make(kOfEachKind[1]), 0));
  ExpectOneOfEachKind(Open(FixturePath("v1.safetensors")));
}

TEST_F(Files, NarrowTypesWidenExactlyInBothFormats) {
  const struct {
    const char* numpy;
    const char* safetensors;
    std::string bytes;
    Array expected;
  } rows[] = {
      {"<f2",
       "F16",
       Bytes<uint16_t>({0x3c00, 0xc100, 0x0001, 0x03ff, 0x7bff, 0xfc00, 0x7e00}),
       {UG_FLOAT32, {7}, {1, -2.5, 0x1p-24, 1023 * 0x1p-24, 65504, -INFINITY, NAN}}},
      {nullptr,
       "BF16",
       Bytes<uint16_t>({0x3f80, 0xc049, 0x7f80}),
       {UG_FLOAT32, {3}, {1, -3.140625, INFINITY}}},
      {"|i1", "I8", Bytes<int8_t>({-128, 127}), {UG_INT32, {2}, {-128, 127}}},
      {"<i2", "I16", Bytes<int16_t>({-32768, 5}), {UG_INT32, {2}, {-32768, 5}}},
      {"<u2", "U16", Bytes<uint16_t>({65535, 5}), {UG_INT32, {2}, {65535, 5}}},
      {"<u4", "U32", Bytes<uint32_t>({4294967295, 5}), {UG_INT64, {2}, {4294967295, 5}}},
      {"<u8", "U64", Bytes<uint64_t>({uint64_t{1} << 62}), {UG_INT64, {1}, {0x1p62}}},
      {"|b1", "BOOL", "\0\1\2"s, {UG_BOOL, {3}, {0, 1, 1}}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.safetensors);
    const std::string size = std::to_string(row.expected.shape[0]);
    const std::string offsets = "[0," + std::to_string(row.bytes.size()) + "]";
    const File file = OpenBytes(
        Safetensors("{" + Entry("x", row.safetensors, "[" + size + "]", offsets) + "}", row.bytes));
    EXPECT_TRUE(Near(UG_LoadTensor(ctx, file.get(), "x", status), Make(row.expected), 0));
    if (row.numpy == nullptr) continue;
    EXPECT_TRUE(Near(LoadNpyBytes(Npy(Header(row.numpy, "(" + size + ",)"), row.bytes)),
                     Make(row.expected), 0));
  }
}

TEST_F(Files, NpyLoadsInEveryVersionOrderAndSpelling) {
  const std::string rows_first = Bytes<int16_t>({1, 2, 3, 4, 5, 6});
  for (const std::string& bytes : {
           Npy(Header("<i2", "(2, 3)"), rows_first, 2),
           Npy(Header("=i2", "(2L, 3L)"), rows_first, 3),
           Npy(Header("<i2", "(2, 3)", true), Bytes<int16_t>({1, 4, 2, 5, 3, 6})),
           Npy(Header(">i2", "(2, 3)", true), "\0\1\0\4\0\2\0\5\0\3\0\6"s),
           Npy(R"({"shape":( 2,3, ),"fortran_order" :False,"descr":"i2"})", rows_first),
       }) {
    EXPECT_TRUE(Holds(LoadNpyBytes(bytes), {2, 3}, {1, 2, 3, 4, 5, 6})) << bytes;
  }
}

TEST_F(Files, NpyLoadsFromAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  UG_SaveNpy(("/dev/fd/" + std::to_string(ends[1])).c_str(), F32({2}, {1, 2}), status);
  close(ends[1]);
  EXPECT_TRUE(Holds(LoadNpy("/dev/fd/" + std::to_string(ends[0])), {2}, {1, 2}));
  close(ends[0]);
}

struct BadFile {
  std::string bytes;
  const char* message;
  UG_Code code = UG_DATA_LOSS;
};

TEST_F(Files, ABadNpyFileIsRefusedWithThePlace) {
  const BadFile rows[] = {
      {"", "/f: is not a whole .npy file: it is empty"},
      {"1,2,3\n4,5,6\n", "starts with '1,2,3\\n"},
      {"PK\3\4 and so on", "such as a .npz file", UG_INVALID_ARGUMENT},
      {"\x08\x07\x12\x07pytorch", "it is an ONNX model", UG_INVALID_ARGUMENT},
      {Safetensors("{}"), "it is a safetensors file", UG_INVALID_ARGUMENT},
      {Npy("{}", "", 4), "version 4", UG_UNIMPLEMENTED},
      {"\x93NUMPY\2\0\xff\xff\xff\xff{"s, "claims a header of 4294967295 bytes"},
      {Npy("{'descr': '<f4'}", ""), "lacks one of"},
      {Npy("{'descr': '<f4', 'descr': '<f8'}", ""), "repeated key 'descr'"},
      {Npy("{'shape': (-1,)}", ""), "byte 21, in the header: expected a size"},
      {Npy("{'shape': (99999999999999999999,)}", ""), "expected a size"},
      {Npy("{'shape': " + std::string(50000, '('), ""), "expected a size"},
      {Npy(Header("<f4", "(4294967296, 4294967296)"), ""), "too many elements"},
      {Npy(Header("<f8", "(100000000000000,)"), ""), "takes 800000000000000 bytes"},
      {Npy(Header("|u1", "(2,)"), "abc"), "but the file has"},
      {Npy(Header("<U2", "()"), "12345678"), "of type '<U2'; the types that", UG_UNIMPLEMENTED},
      {Npy(Header("", "()"), "12"), "of type ''", UG_UNIMPLEMENTED},
      {Npy("{'descr': [('a', '<f4')]}", ""), "structured array", UG_UNIMPLEMENTED},
      {Npy(Header("<u8", "()"), std::string(8, '\xff')), "too large for int64", UG_OUT_OF_RANGE},
  };
  for (const BadFile& row : rows) {
    EXPECT_EQ(LoadNpyBytes(row.bytes), nullptr);
    EXPECT_TRUE(Failed(row.code, row.message));
  }
}

TEST_F(Files, ABadSafetensorsFileIsRefusedWithThePlace) {
  const std::string a = Entry("a", "U8", "[2]", "[0,2]");
  const auto with = [&](const std::string& entry) {
    return Safetensors("{" + a + "," + entry + "}", "1234");
  };
  const BadFile rows[] = {
      {"version https://git-lfs.github.com/spec/v1", "Git LFS pointer", UG_INVALID_ARGUMENT},
      {Bytes<int64_t>({-1}) + "{}", "claims a header of 18446744073709551615 bytes"},
      {Bytes<int64_t>({99'000'000}) + "{}", "cut off at byte 10: the header takes 99000000"},
      {Safetensors("{\"a\" 1}"), "malformed at its byte 6"},
      {Safetensors("{\"\xff\":1}"), "malformed"},
      {Safetensors(" []"), "not an object"},
      {with(a), "the name 'a' occurs twice"},
      {with(R"("__metadata__":{"epoch":3})"), "must map strings to strings"},
      {with(R"("b":{"dtype":"U8","shape":[2]})"), "tensor 'b' needs a dtype"},
      {with(R"("b":{"x":)" + std::string(1 << 20, '[')), "'b' is nested too deeply"},
      {with(Entry("b\\u0000", "U8", "[2]", "[2,4]")), "has a NUL"},
      {with(Entry("b", "U8", "[-2]", "[2,4]")), "'b' must have one shape"},
      {with(Entry("b", "U8", "[[2]]", "[2,4]")), "'b' must have one shape"},
      {with(Entry("b", "U8", "[2]", "[2,4.0]")), "'b' must have one data_offsets"},
      {with(Entry("b", "U8", "[2]", "[2,18446744073709551615]")), "must have one data_offsets"},
      {with(Entry("b", "U8", "[2]", "[4,2]")), "'b' ends before it begins"},
      {with(Entry("b", "F32", "[2]", "[2,4]")), "'b' is F32[2] and takes 8 bytes"},
      {with(Entry("b", "U8", "[4294967296,4294967296]", "[2,2]")), "'b' has too many elements"},
      {with(Entry("b", "U8", "[99999999999998]", "[2,100000000000000]")), "tensor 'b' takes 9999"},
      {with(Entry("b", "U8", "[3]", "[1,4]")), "tensor 'b' overlaps tensor 'a'"},
      {with(Entry("b", "U8", "[1]", "[3,4]")), "belongs to no tensor"},
      {with(Entry("b", "U8", "[1]", "[2,3]")), "belongs to no tensor"},
  };
  for (const BadFile& row : rows) {
    EXPECT_EQ(OpenBytes(row.bytes), nullptr);
    EXPECT_TRUE(Failed(row.code, row.message));
  }
}

// numpy.savez wrote one, and savez_compressed the other, with zip64 records for every size.
TEST_F(Files, TheNpzFilesOfNumPyLoad) {
  for (const char* name : {"savez.npz", "savez_compressed.npz"}) {
    const File file = Open(FixturePath(name));
    ASSERT_EQ(UG_TensorFileNumTensors(file.get()), 5) << UG_GetMessage(status);
    const auto load = [&](const char* key) { return UG_LoadTensor(ctx, file.get(), key, status); };
    EXPECT_TRUE(Near(load("arr_0"), F64({}, {0.1})));
    EXPECT_TRUE(Near(load("layer/é:0"), F32({2, 3}, {0, 1, 2, 3, 4, 5})));
    EXPECT_TRUE(Near(load("fortran"), I32({2, 3}, {0, 1, 2, 3, 4, 5})));
    EXPECT_TRUE(Near(load("empty"), F32({0, 2}, {})));
    EXPECT_EQ(load("words"), nullptr);
    EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "in 'words.npy': the array of shape [2] has elements"));
  }
  EXPECT_EQ(UG_TensorFileNumTensors(OpenBytes(Zip({})).get()), 0);
}

TEST_F(Files, ABadNpzFileIsRefusedWithThePlace) {
  const std::string array = Npy(Header("|u1", "(4,)"), "wxyz");
  const std::string huge = Npy(Header("|u1", "(4000000000,)"), "");
  const auto huge_size = static_cast<uint32_t>(huge.size() + 4000000000);
  const auto changed = [](std::string bytes, const char* mark, size_t offset, char byte) {
    bytes[bytes.find(mark) + offset] = byte;
    return bytes;
  };
  const std::string good = Zip({{"a.npy", array}});
  const BadFile rows[] = {
      {Zip({{"archive/data.pkl", "x"}}), "holds 'archive/data.pkl' and no", UG_INVALID_ARGUMENT},
      {Zip({{"a.npy", array}, {"a.npy", array}}), "has two arrays called 'a.npy'"},
      {changed(good, "wxyz", 1, '!'), "'a.npy' is corrupt, as shows after 72 of its 72 bytes (CRC"},
      {changed(good, "PK\1\2", 3, 9), "the zip directory at its end is corrupt"},
      {changed(good, "PK\1\2", 45, 1), "'a.npy' cannot be opened"},
      {changed(good, "PK\1\2", 8, 1), "'a.npy' is encrypted", UG_UNIMPLEMENTED},
      {changed(good, "PK\1\2", 10, 14), "another method than deflate", UG_UNIMPLEMENTED},
      {Zip({{"a.npy", huge, false, huge_size}}), "'a.npy' claims to be 40000000"},
      {Zip({{"a.npy", huge, true, huge_size}}), "'a.npy' claims to be 40000000"},
      {Zip({{"a.npy", huge, true}}), "in 'a.npy': is cut off at byte"},
      {Zip({{"a.npy", array.substr(0, 70), true, 72}}), "after 70 of its 72 bytes"},
      {Zip({{"a.npy", array + "more", true, 72}}), "after 72 of its 72 bytes"},
      {Zip({{"a.npy", array + "more", true}}), "but the file has 76 bytes"},
      {Zip({{"a.npy", "1,2,3"}}), "in 'a.npy': is not a whole .npy file"},
  };
  const int64_t first = 0;
  for (const BadFile& row : rows) {
    EXPECT_EQ(UG_LoadTensor(ctx, OpenBytes(row.bytes).get(), "a", status), nullptr);
    EXPECT_TRUE(Failed(row.code, row.message));
    EXPECT_EQ(UG_LoadRows(ctx, OpenBytes(row.bytes).get(), "a", &first, 1, 0, status), nullptr);
    EXPECT_TRUE(Failed(row.code, row.message));
  }
}

TEST_F(Files, RowsLoadAlikeFromEveryFormatAndOrder) {
  const std::string elements = Bytes<int16_t>({0, 1, 2, 3, 4, 5});
  const std::string plain = Npy(Header("<i2", "(3, 2)"), elements);
  for (const std::string& bytes :
       {plain, Npy(Header(">i2", "(3, 2)", true), "\0\0\0\2\0\4\0\1\0\3\0\5"s),
        Zip({{"arr_0.npy", plain}}), Zip({{"arr_0.npy", plain, true}}),
        Safetensors("{" + Entry("arr_0", "I16", "[3,2]", "[0,12]") + "}", elements)}) {
    const File file = OpenBytes(bytes);
    const UG_Tensor* spec = UG_LoadTensorSpec(ctx, file.get(), "arr_0", status);
    EXPECT_EQ(UG_TensorType(spec), UG_INT16);
    EXPECT_EQ(UG_TensorDim(spec, 0), 3);
    const auto load = [&](const Sizes& rows, uint32_t flags = 0) {
      return UG_LoadRows(ctx, file.get(), "arr_0", rows.data(), std::ssize(rows), flags, status);
    };
    EXPECT_TRUE(Near(load({2, 0, 2}), I32({3, 2}, {4, 5, 0, 1, 4, 5})));
    EXPECT_TRUE(Holds(load({}), {0, 2}, {}));
    EXPECT_EQ(UG_TensorType(load({1}, UG_LOAD_AS_STORED)), UG_INT16);
    EXPECT_EQ(load({0, 3}), nullptr);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "'arr_0' is int16[3,2], with no row 3"));
  }
}

TEST_F(Files, RowsLoadFromAnArrayThatIsLargerThanMemory) {
  constexpr int64_t kRows = int64_t{1} << 36;
  for (const bool fortran : {false, true}) {
    // All but its start is a hole in the file.
    const std::string header = Npy(Header("|u1", "(68719476736, 2)", fortran), "");
    const std::string path = folder.Write("large", header + "\1\2\3\4");
    std::filesystem::resize_file(path, header.size() + 2 * kRows);
    const int64_t rows[] = {1, kRows - 1, 0};
    EXPECT_TRUE(Holds(UG_LoadRows(ctx, Open(path).get(), "arr_0", rows, 3, 0, status), {3, 2},
                      fortran ? Values{2, 0, 0, 0, 1, 0} : Values{3, 4, 0, 0, 1, 2}));
  }
}

TEST_F(Files, AFileThatIsCutOffAnywhereIsRefused) {
  folder.Write("npz", Zip({{"a.npy", Npy(Header("|u1", "(2,)"), "ab"), true}}));
  SaveNpy("npy", F32({2}, {1, 2}));
  SaveOneOfEachKind("safetensors");
  for (const std::string& name : folder.Names()) {
    for (size_t kept = folder.Read(name).size(); kept-- > 0;) {
      std::filesystem::resize_file(folder.Path(name), kept);
      EXPECT_TRUE(name == "npy" ? !LoadNpy(folder.Path(name)) : !Open(folder.Path(name)));
      ASSERT_TRUE(Failed(UG_DATA_LOSS, folder.Path(name))) << kept;
    }
  }
}

TEST_F(Files, WhatIsUnknownInASafetensorsFileDoesNotHideTheRest) {
  const File file = OpenBytes(Safetensors(
      R"({"__metadata__":null,"bias":{"new":[{"shape":1.5}],"data_offsets":[1,2],"shape":[],"dtype":"U8"},)" +
          Entry("small", "F8_E4M3", "[1]", "[0,1]") + "}  ",
      "\1\2"));
  EXPECT_TRUE(Holds(UG_LoadTensor(ctx, file.get(), "bias", status), {}, {2}));
  UG_LoadTensor(ctx, file.get(), "small", status);
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "tensor 'small' has elements of type 'F8_E4M3'"));
  UG_LoadTensor(ctx, file.get(), "bais", status);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "has no tensor 'bais'; the nearest are 'bias'"));
  EXPECT_EQ(UG_TensorFileTensorName(file.get(), 2), nullptr);
  EXPECT_EQ(UG_TensorFileValue(file.get(), "epoch"), nullptr);
}

TEST_F(Files, BadArgumentsWriteNothing) {
  UG_Tensor* const x = F32({}, {1});
  UG_Context* const graph =
      Own(UG_NewScope(Own(UG_NewTracingContext("g", nullptr, status)), status));
  const struct {
    const char* name;
    UG_Tensor* tensor;
    const char* message;
  } rows[] = {{"a", x, "the name 'a' occurs twice"},
              {"__metadata__", x, "is reserved"},
              {"\xff", x, "'\\xff' is not UTF-8"},
              {nullptr, x, "names[1] is NULL"},
              {"b", nullptr, "tensors[1] is NULL"},
              {"b", UG_NewScalar(graph, UG_FLOAT32, 1, status), "'b': a traced tensor"}};
  for (const auto& row : rows) {
    const char* const names[] = {"a", row.name};
    UG_Tensor* const tensors[] = {x, row.tensor};
    UG_SaveTensors(folder.Path("f").c_str(), names, tensors, 2, nullptr, nullptr, 0, status);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, row.message));
  }
  SaveNpy("absent/f", x);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "absent/f: cannot be written"));
  LoadNpy(folder.Path(""));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "is a folder"));
  EXPECT_EQ(folder.Names(), Strings{});
}

void LeaveOneKibibyte() {
  const rlimit room = {1024, 1024};
  setrlimit(RLIMIT_FSIZE, &room);
}

TEST_F(Files, AFullDiskLeavesTheOldFileAndNothingElse) {
  folder.Write("f", "old");
  EXPECT_EQ(SaveInAChild(LeaveOneKibibyte), 0);
  EXPECT_EQ(folder.Read("f"), "old");
  EXPECT_EQ(folder.Names(), Strings{"f"});
}

TEST_F(Files, AKillDuringASaveLeavesTheOldFile) {
  folder.Write("f", "old");
  EXPECT_EQ(WTERMSIG(SaveInAChild([] { dies_at_flush = true; })), SIGKILL);
  EXPECT_EQ(folder.Read("f"), "old");
}

// Without /proc the draft cannot be given a name later, so it has one from the start.
TEST_F(Files, ANamedDraftReplacesTheFileOrIsRemoved) {
  folder.Write("f", "old");
  const auto without_room = [] {
    has_no_proc = true;
    LeaveOneKibibyte();
  };
  EXPECT_EQ(SaveInAChild(without_room), 0);
  EXPECT_EQ(folder.Read("f"), "old");
  EXPECT_EQ(WEXITSTATUS(SaveInAChild([] { has_no_proc = true; })), 1);
  EXPECT_EQ(UG_TensorSize(LoadNpy(folder.Path("f"))), 1 << 14);
  EXPECT_EQ(folder.Names(), Strings{"f"});
}

TEST_F(Files, ASaveKeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  fs::create_directory(folder.Path("runs"));
  fs::create_symlink("runs/last", folder.Path("latest"));
  fs::create_symlink("7", folder.Path("runs/last"));
  SaveNpy("latest", F32({}, {1}));
  fs::permissions(folder.Path("runs/7"), fs::perms{0640});
  SaveNpy("latest", F32({}, {2}));
  EXPECT_TRUE(Holds(LoadNpy(folder.Path("runs/7")), {}, {2}));
  EXPECT_TRUE(fs::is_symlink(folder.Path("latest")) && fs::is_symlink(folder.Path("runs/last")));
  EXPECT_EQ(fs::status(folder.Path("runs/7")).permissions(), fs::perms{0640});
}

TEST_F(Files, AnOpenFileOutlivesASaveOverIt) {
  SaveOneOfEachKind("f");
  const File old = Open(folder.Path("f"));
  UG_SaveTensors(folder.Path("f").c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0, status);
  EXPECT_EQ(UG_TensorFileNumTensors(Open(folder.Path("f")).get()), 0);
  ExpectOneOfEachKind(old);
}

}  // namespace
}  // namespace ug::test
