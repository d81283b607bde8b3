#include "core/platform/cpus.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "gtest/gtest.h"

namespace ug {
namespace {

constexpr char kVersion2[] =
    "25 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
constexpr char kVersion1[] =
    "31 25 0:27 / /cg/set rw - cgroup cgroup rw,cpuset\n"
    "32 25 0:28 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
    "33 25 0:29 / /cg/unified rw - cgroup2 cgroup2 rw\n";

struct System {
  const char* name;
  const char* mounts;
  const char* groups;
  std::map<std::string, std::string> files;
  std::optional<int> quota;
};

TEST(CpuQuota, IsTheLeastOfTheGroupAndThoseAboveIt) {
  const System systems[] = {
      {"no groups", "", "", {}, {}},
      {"no quota", kVersion2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "max 100000\n"}}, {}},
      {"a container", kVersion2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "200000 100000\n"}}, 2},
      {"a fraction", kVersion2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "1000 100000\n"}}, 1},
      {"a stricter parent",
       kVersion2,
       "0::/a/b:c/d\n",
       {{"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
        {"sys/fs/cgroup/a/b:c/d/cpu.max", "800000 100000\n"},
        {"sys/fs/cgroup/other/cpu.max", "100000 100000\n"}},
       3},
      {"outside the namespace",
       kVersion2,
       "0::/../a\n",
       {{"sys/fs/cgroup/cpu.max", "100000 100000\n"}},
       {}},
      {"a period of 0", kVersion2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "5 0\n"}}, {}},
      {"cut lines", "1 - cgroup2\n", "0\n0::/\n", {}, {}},
      {"version 1",
       kVersion1,
       "3:cpuset:/x\n2:cpu,cpuacct:/a/b\n0::/a/b\n",
       {{"cg/set/x/cpu.cfs_quota_us", "1\n"},
        {"cg/set/x/cpu.cfs_period_us", "1\n"},
        {"cg/cpu/a/cpu.cfs_quota_us", "200000\n"},
        {"cg/cpu/a/cpu.cfs_period_us", "50000\n"},
        {"cg/cpu/a/b/cpu.cfs_quota_us", "-1\n"},
        {"cg/cpu/a/b/cpu.cfs_period_us", "100000\n"}},
       4},
      {"a mount of the group itself, at a name with a space",
       "9 1 0:1 /docker/abc /my\\040cg ro - cgroup cgroup rw,cpu\n",
       "2:cpu:/docker/abc\n",
       {{"my cg/cpu.cfs_quota_us", "500000\n"}, {"my cg/cpu.cfs_period_us", "100000\n"}},
       5},
      {"a mount of another group",
       "9 1 0:1 /docker/ab /cg ro - cgroup2 cgroup2 rw\n",
       "0::/docker/abc\n",
       {{"cg/cpu.max", "100000 100000\n"}},
       {}},
  };
  const std::filesystem::path root = testing::TempDir() + "cgroups" + std::to_string(getpid());
  for (const System& system : systems) {
    auto files = system.files;
    files["proc/self/mountinfo"] = system.mounts;
    files["proc/self/cgroup"] = system.groups;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      std::ofstream(root / name) << text;
    }
    EXPECT_EQ(CpuQuota(root), system.quota) << system.name;
    std::filesystem::remove_all(root);
  }
}

}  // namespace
}  // namespace ug
