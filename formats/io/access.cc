#include "formats/io/access.h"

#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_split.h"

// Functions here that return a bool or an optional leave the cause of a failure in errno.

namespace ug::files {
namespace {

constexpr char kAcl[] = "system.posix_acl_access";

// Calls getxattr or one of its kin.
std::optional<std::string> Fetch(absl::FunctionRef<ssize_t(char*, size_t)> read) {
  std::string bytes(XATTR_SIZE_MAX, '\0');
  const ssize_t size = read(bytes.data(), bytes.size());
  if (size < 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

std::optional<std::string> AttributeOf(const std::string& path, const char* name) {
  return Fetch([&](char* out, size_t room) { return getxattr(path.c_str(), name, out, room); });
}

bool IsAbsent(int error) { return error == ENODATA || error == ENOTSUP; }

// These vouch for the old content, or let it run with privileges.
bool IsAboutContent(const std::string& name) {
  return name == "security.capability" || name == "security.ima" || name == "security.evm";
}

bool CopyAttribute(const Descriptor& draft, const std::string& path, const std::string& name) {
  const std::optional<std::string> value = AttributeOf(path, name.c_str());
  // A file may allow writing and not reading, and then hides the attributes that users gave it.
  if (!value) return errno == ENODATA || (errno == EACCES && name.starts_with("user."));
  // A security label that is right already may not be ours to set.
  const auto present = [&](char* out, size_t room) {
    return fgetxattr(draft.get(), name.c_str(), out, room);
  };
  return Fetch(present) == value ||
         fsetxattr(draft.get(), name.c_str(), value->data(), value->size(), 0) == 0;
}

bool CopyAttributesButAcl(const Descriptor& draft, const std::string& path) {
  const std::optional<std::string> names =
      Fetch([&](char* out, size_t room) { return listxattr(path.c_str(), out, room); });
  if (!names) return IsAbsent(errno);
  for (const absl::string_view piece : absl::StrSplit(*names, '\0', absl::SkipEmpty())) {
    const std::string name(piece);
    if (name != kAcl && !IsAboutContent(name) && !CopyAttribute(draft, path, name)) return false;
  }
  return true;
}

// The ACL for a file that has changed hands. The old owner and group keep their rights by name, and
// the new group gets none for being the file's.
std::string Transferred(const std::string& acl, const struct stat& old, const struct stat& now) {
  constexpr size_t kHeader = sizeof(posix_acl_xattr_header);
  constexpr auto kNoId = static_cast<uint32_t>(ACL_UNDEFINED_ID);
  // By tag and id, which is the order that the entries must have.
  std::map<std::pair<uint16_t, uint32_t>, uint16_t> rights;
  posix_acl_xattr_entry entry{};
  for (size_t at = kHeader; at + sizeof entry <= acl.size(); at += sizeof entry) {
    std::memcpy(&entry, &acl[at], sizeof entry);
    rights[{entry.e_tag, entry.e_id}] = entry.e_perm;
  }
  if (now.st_uid != old.st_uid) rights[{ACL_USER, old.st_uid}] = rights[{ACL_USER_OBJ, kNoId}];
  if (now.st_gid != old.st_gid) {
    rights[{ACL_GROUP, old.st_gid}] |= std::exchange(rights[{ACL_GROUP_OBJ, kNoId}], 0);
  }
  std::string bytes = acl.substr(0, kHeader);
  for (const auto& [whose, allowed] : rights) {
    entry = {.e_tag = whose.first, .e_perm = allowed, .e_id = whose.second};
    bytes.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }
  return bytes;
}

}  // namespace

bool InheritAccess(const Descriptor& draft, const std::string& path, const struct stat& old) {
  if (!CopyAttributesButAcl(draft, path)) return false;
  if (fchown(draft.get(), old.st_uid, old.st_gid) != 0) {
    [[maybe_unused]] const int refused = fchown(draft.get(), static_cast<uid_t>(-1), old.st_gid);
  }
  struct stat now {};
  if (fstat(draft.get(), &now) != 0) return false;

  const std::optional<std::string> acl = AttributeOf(path, kAcl);
  if (!acl && !IsAbsent(errno)) return false;
  // The draft may have an ACL from its folder, which the mode would bring into force.
  if (!acl && fremovexattr(draft.get(), kAcl) != 0 && !IsAbsent(errno)) return false;

  mode_t mode = old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
  // Linux consults an ACL only if the group's bits, which are then its mask, allow something.
  if (now.st_gid != old.st_gid && (!acl || (mode & S_IRWXG) == 0)) {
    // The old group's members now count as others, and the new group's were others before.
    const mode_t common = mode & (mode >> 3) & S_IRWXO;
    mode = (mode & S_IRWXU) | (common << 3) | common;
  }
  if (acl) {
    const std::string entries = Transferred(*acl, old, now);
    if (fsetxattr(draft.get(), kAcl, entries.data(), entries.size(), 0) != 0) return false;
  }
  fchmod(draft.get(), mode);  // Some file systems have no permissions.
  return true;
}

}  // namespace ug::files
