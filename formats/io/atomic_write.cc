#include "formats/io/atomic_write.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "formats/io/access.h"
#include "formats/io/descriptor.h"
#include "formats/io/system_error.h"

// Functions here that return a bool leave the cause of a failure in errno.

namespace ug::files {
namespace {

using Pieces = absl::Span<const std::string_view>;

// Ends in '/'.
std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// A link in /proc, such as the one that /dev/stdout leads to, stands for a file that is open. Its
// text is only a name that the file may once have had.
bool IsInProc(const std::string& path) {
  struct statfs system {};
  return statfs(FolderOf(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

// The descriptor of this process that a path in /proc stands for, or -1.
int OwnDescriptor(const std::string& path, const struct stat& file) {
  int number = -1;
  struct stat own {};
  const bool same = absl::SimpleAtoi(path.substr(path.rfind('/') + 1), &number) &&
                    fstat(number, &own) == 0 && own.st_dev == file.st_dev &&
                    own.st_ino == file.st_ino;
  return same ? number : -1;
}

// The end of a chain of symbolic links, which need not exist yet, or the first of them in /proc.
std::string FollowLinks(std::string path) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    std::string link(PATH_MAX, '\0');
    const ssize_t length = readlink(path.c_str(), link.data(), link.size());
    if (length <= 0 || IsInProc(path)) break;
    link.resize(length);
    path = link[0] == '/' ? link : FolderOf(path).append(link);
  }
  return path;
}

// A write to a closed pipe, or past the limit on file size, raises a signal that ends the process.
// While this lives, the thread gets only the error.
class WriteSignalsHeld {
 public:
  WriteSignalsHeld() {
    sigset_t pending;
    sigpending(&pending);
    sigemptyset(&held_);
    for (const int number : {SIGPIPE, SIGXFSZ}) {
      // One that is pending already is blocked, and is the program's.
      if (sigismember(&pending, number) == 0) sigaddset(&held_, number);
    }
    pthread_sigmask(SIG_BLOCK, &held_, &original_);
  }
  WriteSignalsHeld(const WriteSignalsHeld&) = delete;
  WriteSignalsHeld& operator=(const WriteSignalsHeld&) = delete;
  ~WriteSignalsHeld() { pthread_sigmask(SIG_SETMASK, &original_, nullptr); }

  // Takes away the signal, if any, that came with the error in errno.
  void Discard() const {
    const int error = errno;
    const timespec no_wait{};
    if (error == EPIPE || error == EFBIG) sigtimedwait(&held_, nullptr, &no_wait);
    errno = error;
  }

 private:
  sigset_t held_;
  sigset_t original_;
};

// For a descriptor that its owner has made non-blocking.
bool AwaitRoom(int file) {
  pollfd request = {.fd = file, .events = POLLOUT, .revents = 0};
  return poll(&request, 1, -1) >= 0 || errno == EINTR;
}

bool WriteAll(int file, Pieces pieces) {
  const WriteSignalsHeld signals;
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      const ssize_t count = write(file, piece.data(), piece.size());
      if (count < 0 && errno != EINTR && !(errno == EAGAIN && AwaitRoom(file))) {
        signals.Discard();
        return false;
      }
      if (count > 0) piece.remove_prefix(count);
    }
  }
  return true;
}

// For what cannot be replaced: a pipe, a device, or a file that is named by its descriptor.
bool WriteInPlace(const std::string& path, const struct stat& file, Pieces pieces) {
  // Opening a descriptor again would write over what has gone to it so far, and fails for a socket.
  if (const int own = IsInProc(path) ? OwnDescriptor(path, file) : -1;
      own >= 0 && (fcntl(own, F_GETFL) & O_ACCMODE) != O_RDONLY) {
    return WriteAll(own, pieces);
  }
  const Descriptor opened(open(path.c_str(), O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
  return opened.valid() && WriteAll(opened.get(), pieces);
}

// EINVAL comes from a file system that has nothing to flush.
bool Flush(const Descriptor& file) { return fsync(file.get()) == 0 || errno == EINVAL; }

// A file that is deleted unless it is committed. Where the system allows, it has no name until it
// is complete, so that not even a kill leaves it behind.
class Draft {
 public:
  explicit Draft(std::string target) : target_(std::move(target)), folder_(FolderOf(target_)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  const Descriptor& file() const { return file_; }

  bool Create(mode_t mode) {
#ifdef O_TMPFILE
    file_ = Descriptor(open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (file_.valid() && access(NameInProc().c_str(), F_OK) == 0) return true;
#endif
    return TakeFreeName([&](const char* name) {
      const int number = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
      if (number >= 0) file_ = Descriptor(number);
      return number >= 0;
    });
  }

  bool Commit() {
    const std::string unnamed = NameInProc();
    const auto link = [&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    };
    if (!Flush(file_) || (name_.empty() && !TakeFreeName(link))) return false;
    if (rename(name_.c_str(), target_.c_str()) != 0) return false;
    name_.clear();
    // A folder may allow writing and not reading, and then cannot be flushed.
    const Descriptor folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return !folder.valid() || Flush(folder);
  }

 private:
  std::string NameInProc() const { return absl::StrCat("/proc/self/fd/", file_.get()); }

  bool TakeFreeName(absl::FunctionRef<bool(const char*)> create) {
    static std::atomic<uint64_t> serial = 0;
    do {
      std::string name = absl::StrCat(folder_, ".unigrad-", getpid(), "-", serial++, ".tmp");
      if (create(name.c_str())) name_ = std::move(name);
    } while (name_.empty() && errno == EEXIST);
    return !name_.empty();
  }

  const std::string target_;
  const std::string folder_;
  std::string name_;
  Descriptor file_;
};

}  // namespace

Status WriteAtomically(const std::string& path, Pieces pieces) {
  const std::string refusal = path + ": cannot be written";
  const auto outcome = [&](bool ok) { return ok ? OkStatus() : SystemError(errno, refusal); };
  const std::string target = FollowLinks(path);
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && (!S_ISREG(old.st_mode) || IsInProc(target))) {
    return outcome(WriteInPlace(target, old, pieces));
  }
  // A rename would replace a read-only file too.
  UG_RETURN_IF_ERROR(
      outcome(exists ? faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0 : errno == ENOENT));
  Draft draft(target);
  UG_RETURN_IF_ERROR(outcome(draft.Create(exists ? 0600 : 0666)));
  if (exists && !InheritAccess(draft.file(), target, old)) {
    const int cause = errno;
    return SystemError(cause, path + ": cannot be replaced without losing its ACL or attributes");
  }
  return outcome(WriteAll(draft.file().get(), pieces) && draft.Commit());
}

}  // namespace ug::files
