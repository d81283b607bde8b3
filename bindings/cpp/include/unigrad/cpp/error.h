// Errors, and how an exception gets from a callback through the library to the caller.

#ifndef UNIGRAD_CPP_ERROR_H_
#define UNIGRAD_CPP_ERROR_H_

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "unigrad/status.h"

// For what must be one thing in a process, even in shared objects that hide their symbols.
#define UNIGRAD_UNIQUE [[gnu::visibility("default")]]

namespace unigrad {

// The meanings are those of abseil's and TensorFlow's codes.
enum class Code : UG_Code {
  kCancelled = UG_CANCELLED,
  kUnknown = UG_UNKNOWN,
  kInvalidArgument = UG_INVALID_ARGUMENT,
  kDeadlineExceeded = UG_DEADLINE_EXCEEDED,
  kNotFound = UG_NOT_FOUND,
  kAlreadyExists = UG_ALREADY_EXISTS,
  kPermissionDenied = UG_PERMISSION_DENIED,
  kResourceExhausted = UG_RESOURCE_EXHAUSTED,
  kFailedPrecondition = UG_FAILED_PRECONDITION,
  kAborted = UG_ABORTED,
  kOutOfRange = UG_OUT_OF_RANGE,
  kUnimplemented = UG_UNIMPLEMENTED,
  kInternal = UG_INTERNAL,
  kUnavailable = UG_UNAVAILABLE,
  kDataLoss = UG_DATA_LOSS,
  kUnauthenticated = UG_UNAUTHENTICATED,
};

// What every function here throws when the library fails. An exception that a callback throws comes
// out as itself.
class UNIGRAD_UNIQUE Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message, int system_error = 0)
      : std::runtime_error(message), code_(code), system_error_(system_error) {}

  Code code() const noexcept { return code_; }
  // The errno of a failure to read or write a file, such as ENOSPC; otherwise 0.
  int system_error() const noexcept { return system_error_; }

 private:
  Code code_;
  int system_error_;
};

namespace detail {

[[noreturn]] inline void Refuse(const std::string& message) {
  throw Error(Code::kInvalidArgument, message);
}

// A status holds only a code and a message, and a callback may run on another thread than the call
// that it serves. So its exception waits here, and a ticket travels in the message.
class UNIGRAD_UNIQUE Exceptions {
 public:
  // Runs the body of a callback, and fails `status` if it throws.
  template <typename Body>
  static void Guard(UG_Status* status, Body body) noexcept {
    try {
      body();
    } catch (const Error& error) {
      Keep(status, error.code(), error.what());
    } catch (const std::exception& error) {
      Keep(status, Code::kUnknown, error.what());
    } catch (...) {
      Keep(status, Code::kUnknown, "a callback threw");
    }
  }

  // Throws what a failed status stands for.
  [[noreturn]] static void Throw(const UG_Status* status) {
    const std::string message = UG_GetMessage(status);
    if (const size_t at = message.rfind(kTicket); at != std::string::npos) {
      const uint64_t ticket = std::strtoull(&message[at + sizeof kTicket - 1], nullptr, 10);
      const std::lock_guard lock(Table().mutex_);
      if (const auto entry = Table().waiting_.extract(ticket)) {
        std::rethrow_exception(entry.mapped());
      }
    }
    throw Error(static_cast<Code>(UG_GetCode(status)), message, UG_GetErrno(status));
  }

 private:
  static constexpr char kTicket[] = " [C++ exception ";
  // Where several callbacks of one run throw, only one is reported. The others are dropped in time.
  static constexpr size_t kMostWaiting = 1024;

  static Exceptions& Table() {
    static auto& table = *new Exceptions;
    return table;
  }

  static void Keep(UG_Status* status, Code code, const char* what) noexcept {
    try {
      Exceptions& table = Table();
      decltype(waiting_)::node_type oldest;  // Dies after the lock is released.
      const std::lock_guard lock(table.mutex_);
      const uint64_t ticket = table.next_ticket_++;
      table.waiting_[ticket] = std::current_exception();
      if (table.waiting_.size() > kMostWaiting)
        oldest = table.waiting_.extract(table.waiting_.begin());
      const std::string message = what + (kTicket + std::to_string(ticket)) + "]";
      UG_SetStatus(status, static_cast<UG_Code>(code), message.c_str());
    } catch (const std::exception&) {
      UG_SetStatus(status, static_cast<UG_Code>(code), what);
    }
  }

  std::mutex mutex_;
  uint64_t next_ticket_ = 0;
  std::map<uint64_t, std::exception_ptr> waiting_;
};

}  // namespace detail

}  // namespace unigrad

#endif  // UNIGRAD_CPP_ERROR_H_
