// What a save keeps of the file that it replaces, and how it writes to what it cannot replace.

#include <fcntl.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>

#include "tests/support/fixture.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

constexpr char kAcl[] = "system.posix_acl_access";
constexpr uint32_t kNone = ~0U, kOwner = 12001, kSaver = 12002;

std::string Acl(std::initializer_list<posix_acl_xattr_entry> entries) {
  return std::string("\2\0\0\0", 4)
      .append(reinterpret_cast<const char*>(entries.begin()),
              entries.size() * sizeof *entries.begin());
}

// The owner and one other user may read and write, and the group may read.
const std::string kShared = Acl({{ACL_USER_OBJ, 6, kNone},
                                 {ACL_USER, 6, kSaver},
                                 {ACL_GROUP_OBJ, 4, kNone},
                                 {ACL_MASK, 6, kNone},
                                 {ACL_OTHER, 0, kNone}});

std::string ReadAll(int file, off_t offset = -1) {
  std::string bytes;
  char chunk[4096];
  if (offset >= 0) lseek(file, offset, SEEK_SET);
  for (ssize_t count = 0; (count = read(file, chunk, sizeof chunk)) > 0;)
    bytes.append(chunk, count);
  return bytes;
}

class Saving : public ApiTest {
 protected:
  UG_Code Save(const std::string& to) { return UG_SaveNpy(to.c_str(), tensor, status); }
  UG_Code Save(int file) { return Save("/dev/fd/" + std::to_string(file)); }
  std::string Expected() {
    Save(folder.Path("expected"));
    return folder.Read("expected");
  }

  bool Set(const std::string& of, const char* name, const std::string& value) {
    return setxattr(of.c_str(), name, value.data(), value.size(), 0) == 0;
  }
  std::string Get(const char* name) const {
    char value[256];
    const ssize_t size = getxattr(path.c_str(), name, value, sizeof value);
    return size < 0 ? "absent" : std::string(value, size);
  }
  struct stat Stat() const {
    struct stat info {};
    stat(path.c_str(), &info);
    return info;
  }

  // Whether `body` returns true in a child process.
  static bool InAChild(const std::function<bool()>& body) {
    const pid_t child = fork();
    if (child == 0) _exit(body() ? 0 : 1);
    int result = -1;
    return waitpid(child, &result, 0) == child && result == 0;
  }
  bool SaveAsAnotherUser() {
    chmod(folder.Path("").c_str(), 0777);
    return InAChild([&] {
      return chdir(folder.Path("").c_str()) == 0 && setgroups(0, nullptr) == 0 &&
             setgid(kSaver) == 0 && setuid(kSaver) == 0 && Save("f") == UG_OK;
    });
  }

  const Folder folder;
  const std::string path = folder.Write("f", "old");
  UG_Tensor* tensor = F32({2}, {1, 2});
};

TEST_F(Saving, KeepsTheAclAndOtherAttributes) {
  if (!Set(path, kAcl, kShared) || !Set(path, "user.origin", "run 7")) GTEST_SKIP();
  const mode_t mode = Stat().st_mode;
  ASSERT_EQ(Save(path), UG_OK);
  EXPECT_EQ(Get(kAcl), kShared);
  EXPECT_EQ(Get("user.origin"), "run 7");
  EXPECT_EQ(Stat().st_mode, mode);
}

TEST_F(Saving, TakesNoAclFromTheFolderThatTheOldFileLacked) {
  chmod(path.c_str(), 0640);
  if (!Set(folder.Path(""), "system.posix_acl_default", kShared)) GTEST_SKIP();
  ASSERT_EQ(Save(path), UG_OK);
  EXPECT_EQ(Get(kAcl), "absent");
  EXPECT_EQ(Stat().st_mode & 0777, 0640);
}

TEST_F(Saving, KeepsTheOwnerOrElseTheOwnersRights) {
  if (chown(path.c_str(), kOwner, kOwner) != 0 || !Set(path, kAcl, kShared)) GTEST_SKIP();
  ASSERT_EQ(Save(path), UG_OK);
  EXPECT_EQ(std::pair(Stat().st_uid, Stat().st_gid), std::pair(kOwner, kOwner));
  ASSERT_TRUE(SaveAsAnotherUser());
  EXPECT_EQ(Get(kAcl), Acl({{ACL_USER_OBJ, 6, kNone},
                            {ACL_USER, 6, kOwner},
                            {ACL_USER, 6, kSaver},
                            {ACL_GROUP_OBJ, 0, kNone},
                            {ACL_GROUP, 4, kOwner},
                            {ACL_MASK, 6, kNone},
                            {ACL_OTHER, 0, kNone}}));
}

TEST_F(Saving, GivesNobodyMoreWhenTheGroupCannotBeKept) {
  for (const auto& [before, after] : {std::pair{0640, 0600}, {0604, 0600}, {0664, 0644}}) {
    if (chown(path.c_str(), kSaver, kOwner) != 0) GTEST_SKIP();
    chmod(path.c_str(), before);
    ASSERT_TRUE(SaveAsAnotherUser());
    EXPECT_EQ(Stat().st_mode & 0777, after);
  }
}

TEST_F(Saving, ToStandardOutputGoesBetweenWhatElseIsWrittenThere) {
  const std::string expected = "<" + Expected() + Expected() + ">";
  for (const bool named : {true, false}) {
    const int file = open(path.c_str(), O_RDWR | O_TRUNC);
    if (!named) unlink(path.c_str());
    EXPECT_TRUE(InAChild([&] {
      return dup2(file, 1) == 1 && write(1, "<", 1) == 1 && Save("/dev/stdout") == UG_OK &&
             Save("/proc/self/fd/1") == UG_OK && write(1, ">", 1) == 1;
    }));
    EXPECT_EQ(ReadAll(file, 0), expected);
    close(file);
  }
  EXPECT_EQ(folder.Names(), std::vector<std::string>{"expected"});
}

TEST_F(Saving, ToAnotherDescriptorKeepsWhatWasWrittenBefore) {
  for (const int append : {0, O_APPEND}) {
    const std::string old(1000, 'x');
    const int file = open(folder.Write("f", "").c_str(), O_RDWR | append);
    unlink(path.c_str());
    EXPECT_EQ(write(file, old.data(), old.size()), old.size());
    EXPECT_EQ(Save(file), UG_OK);
    EXPECT_EQ(write(file, ">", 1), 1);
    EXPECT_EQ(ReadAll(file, 0), old + Expected() + ">");
    close(file);
  }
}

TEST_F(Saving, WaitsForASocketThatDoesNotBlock) {
  tensor = Make(harness::Filled(UG_FLOAT32, {1 << 18}, 1));
  const std::string expected = Expected();
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  const pid_t child = fork();
  if (child == 0) _exit(Save(ends[1]));
  close(ends[1]);
  EXPECT_TRUE(ReadAll(ends[0]) == expected);
  close(ends[0]);
  waitpid(child, nullptr, 0);
}

TEST_F(Saving, AFailureHasItsErrno) {
  const std::pair<std::string, int> rows[] = {
      {"/dev/full", ENOSPC}, {folder.Path(""), EISDIR}, {path + "/x", ENOTDIR}};
  for (const auto& [to, number] : rows) {
    EXPECT_NE(Save(to), UG_OK);
    EXPECT_EQ(UG_GetErrno(status), number);
    UG_ResetStatus(status);
    EXPECT_EQ(UG_GetErrno(status), 0);
  }
  UG_LoadNpy(ctx, path.c_str(), status);
  EXPECT_EQ(UG_GetErrno(status), 0);
  EXPECT_TRUE(Failed(UG_DATA_LOSS, "is not a whole .npy file"));
}

}  // namespace
}  // namespace ug::test
