#include "core/platform/cpus.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace ug {
namespace {

using Words = std::vector<std::string>;

// Empty if the file cannot be read.
std::string Contents(const std::string& path) {
  std::string text;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  const absl::Cleanup closing = [file] { close(file); };
  char buffer[4096];
  for (ssize_t count; (count = read(file, buffer, sizeof buffer)) > 0;) text.append(buffer, count);
  return text;
}

Words Split(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

bool ListsCpu(const std::string& controllers) {
  return absl::StrContains("," + controllers + ",", ",cpu,");
}

// The quota of the group in `folder`. For none, version 1 has -1 and version 2 has "max".
int64_t QuotaOf(const std::string& folder, bool version2) {
  const Words words = Split(version2 ? Contents(folder + "/cpu.max")
                                     : Contents(folder + "/cpu.cfs_quota_us") + " " +
                                           Contents(folder + "/cpu.cfs_period_us"),
                            " \n");
  int64_t quota = 0, period = 0;
  const bool valid = words.size() == 2 && absl::SimpleAtoi(words[0], &quota) &&
                     absl::SimpleAtoi(words[1], &period) && quota > 0 && period > 0;
  return valid ? (quota - 1) / period + 1 : INT_MAX;
}

// The least quota of `group` and of the groups above it, as far as one mount shows them. `mount` is
// a line of mountinfo: "ID PARENT DEVICE ROOT FOLDER OPTIONS... - TYPE SOURCE CONTROLLERS".
int64_t LeastQuota(const std::string& root, const Words& mount, std::string group, bool version2) {
  const auto dash = std::ranges::find(mount, "-");
  if (dash - mount.begin() < 5 || mount.end() - dash < 3) return INT_MAX;
  if (version2 ? dash[1] != "cgroup2" : dash[1] != "cgroup" || !ListsCpu(mount.back())) {
    return INT_MAX;
  }
  std::string top, folder;  // Spaces in them are written in octal.
  if (!absl::CUnescape(mount[3], &top) || !absl::CUnescape(mount[4], &folder)) return INT_MAX;
  if (top == "/") top.clear();
  // A group outside the process's namespace starts with "/..".
  if (!(group + "/").starts_with(top + "/") || absl::StrContains(group + "/", "/../")) {
    return INT_MAX;
  }
  group.erase(0, top.size());
  folder.insert(0, root);
  int64_t least = QuotaOf(folder, version2);
  for (; group.size() > 1; group.resize(group.rfind('/'))) {
    least = std::min(least, QuotaOf(folder + group, version2));
  }
  return least;
}

}  // namespace

int CpusInAffinityMask() {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return std::max<int>(1, std::thread::hardware_concurrency());
}

std::optional<int> CpuQuota(const std::string& root) {
  std::vector<Words> mounts;
  for (const std::string& line : Split(Contents(root + "/proc/self/mountinfo"), "\n")) {
    if (absl::StrContains(line, " - cgroup")) mounts.push_back(Split(line, " "));
  }
  int64_t least = INT_MAX;
  // Each line is "ID:CONTROLLERS:GROUP". Version 2 lists no controllers.
  for (const std::string& line : Split(Contents(root + "/proc/self/cgroup"), "\n")) {
    const Words fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3 || (!fields[1].empty() && !ListsCpu(fields[1]))) continue;
    for (const Words& mount : mounts) {
      least = std::min(least, LeastQuota(root, mount, fields[2], fields[1].empty()));
    }
  }
  if (least == INT_MAX) return std::nullopt;
  return static_cast<int>(least);
}

int AvailableCpus() { return std::min(CpusInAffinityMask(), CpuQuota().value_or(INT_MAX)); }

std::string ProcessorFeatures() {
  const std::string text = Contents("/proc/cpuinfo");
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::StartsWith(line, "flags") || absl::StartsWith(line, "Features"))
      return std::string(line);
  }
  return "";
}

}  // namespace ug
