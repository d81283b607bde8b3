#include "c_api/ledger.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace ug::c::ledger {

std::atomic<bool> enabled = false;

namespace {

// How many dead handles are remembered. An older token is still refused, without the reason.
constexpr size_t kNumGraves = size_t{1} << 16;

struct Entry {
  bool live() const {
    return std::ranges::any_of(references, [](int64_t count) { return count > 0; });
  }
  int64_t& of(Holder holder) { return references[static_cast<int>(holder)]; }

  const void* object;
  const char* kind;
  std::array<int64_t, 4> references = {};
  Holder last = Holder::kCaller;  // Who gave up the last reference.
};

struct Grave {
  void* handle = nullptr;
  void (*free)(void*) = nullptr;
};

// The methods need the lock, and call no code of the user's.
struct Book {
  Entry* Find(const void* handle) {
    const auto found = entries.find(handle);
    return found != entries.end() ? &found->second : nullptr;
  }

  void Add(Entry& entry, Holder holder) {
    if (!entry.live()) ++num_live;
    ++entry.of(holder);
  }

  void Remove(const void* handle, Entry& entry, Holder holder) {
    --entry.of(holder);
    if (entry.live()) return;
    --num_live;
    entry.last = holder;
    if (!IsToken(handle)) return;
    tokens.erase(entry.object);
    Remember({const_cast<void*>(handle)});
  }

  void Remember(Grave grave) {
    forgotten = std::exchange(graves[num_graves++ % kNumGraves], grave);
    entries.erase(forgotten.handle);
  }

  Status Note(const char* function, const char* subject, const char* predicate) {
    Status error = absl::FailedPreconditionError(Message(function, ": ", subject, " ", predicate));
    mistake.Update(error);
    return error;
  }

  bool IsDead(const void* handle) {
    const Entry* entry = Find(handle);
    return entry != nullptr ? !entry->live() : IsToken(handle);
  }

  Status NoteDead(const char* function, const char* name, const void* handle) {
    static constexpr const char* kEnds[] = {"was released or deleted", "went with its scope",
                                            "was lent to a callback that has returned",
                                            "went with its node or model"};
    const Entry* entry = Find(handle);
    if (entry == nullptr) return Note(function, name != nullptr ? name : "a handle", "is dead");
    return Note(function, name != nullptr ? name : Message("a ", entry->kind).c_str(),
                kEnds[static_cast<int>(entry->last)]);
  }

  bool IsLive(const char* function, const void* handle) noexcept {
    if (!IsDead(handle)) return true;
    Try([&] { NoteDead(function, nullptr, handle).IgnoreError(); });
    return false;
  }

  // Without memory a handle goes unchecked, or a mistake unrecorded.
  template <typename Action>
  static void Try(Action action) noexcept {
    try {
      action();
    } catch (const std::bad_alloc&) {
      return;
    }
  }

  std::mutex mutex;
  // Not abseil's maps, which do not survive a failed allocation.
  std::unordered_map<const void*, Entry> entries;
  std::unordered_map<const void*, void*> tokens;  // Of the objects that have a live one.
  std::vector<Grave> graves = std::vector<Grave>(kNumGraves);
  uint64_t num_graves = 0;
  Grave forgotten;  // For the holder of the lock to free.
  uintptr_t num_tokens = 0;
  int64_t num_live = 0;
  Status mistake;
};

// Never destroyed: handles may be deleted while the process exits.
Book& TheBook() {
  static Book& book = *[] {
    auto* const made = new Book;
    const auto unlock = [] { TheBook().mutex.unlock(); };
    pthread_atfork([] { TheBook().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return book;
}

class LockedBook {
 public:
  LockedBook() { book_.mutex.lock(); }
  LockedBook(const LockedBook&) = delete;
  LockedBook& operator=(const LockedBook&) = delete;
  // The allocator may wait for a fork, which waits for this lock: so free only after unlocking.
  ~LockedBook() {
    const Grave grave = std::exchange(book_.forgotten, {});
    book_.mutex.unlock();
    if (grave.free != nullptr) grave.free(grave.handle);
  }

  Book* operator->() const { return &book_; }

 private:
  Book& book_ = TheBook();
};

[[gnu::constructor]] void ReadEnvironment() {
  const char* const value = std::getenv("UNIGRAD_CHECK_HANDLES");
  if (value != nullptr && *value != '\0' && std::string_view(value) != "0") Book::Try(Enable);
}

}  // namespace

void Enable() {
  TheBook();
  enabled = true;
}

void* HoldToken(const void* object, const char* kind, Holder holder) noexcept {
  void* handle = const_cast<void*>(object);
  if (object == nullptr) return handle;
  const LockedBook book;
  Book::Try([&] {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a token is never dereferenced.
    void* const fresh = reinterpret_cast<void*>(2 * book->num_tokens++ + 1);
    void* const token = book->tokens.try_emplace(object, fresh).first->second;
    book->Add(book->entries.try_emplace(token, Entry{object, kind}).first->second, holder);
    handle = token;
  });
  return handle;
}

void HoldAddress(const void* address, const char* kind, Holder holder) noexcept {
  if (address == nullptr) return;
  const LockedBook book;
  Book::Try([&] {
    book->Add(book->entries.try_emplace(address, Entry{address, kind}).first->second, holder);
  });
}

void Drop(const void* handle, Holder holder) noexcept {
  const LockedBook book;
  if (Entry* entry = book->Find(handle)) book->Remove(handle, *entry, holder);
}

void* Surrender(const char* function, const void* handle) noexcept {
  const LockedBook book;
  if (!book->IsLive(function, handle)) return nullptr;
  Entry* entry = book->Find(handle);
  if (entry == nullptr) return const_cast<void*>(handle);
  if (entry->of(Holder::kCaller) == 0) {
    Book::Try([&] {
      book->Note(function, Message("a ", entry->kind).c_str(),
                 entry->of(Holder::kScope) > 0 ? "belongs to a scope, and not to the caller"
                                               : "is only lent to the caller")
          .IgnoreError();
    });
    return nullptr;
  }
  void* const object = const_cast<void*>(entry->object);
  book->Remove(handle, *entry, Holder::kCaller);
  return object;
}

void Bury(void* address, void (*free)(void*)) noexcept { LockedBook()->Remember({address, free}); }

void* ObjectOf(const void* token) noexcept {
  const LockedBook book;
  const Entry* entry = book->Find(token);
  return entry != nullptr && entry->live() ? const_cast<void*>(entry->object) : nullptr;
}

Status Check(const char* function, const char* name, const void* handle) {
  const LockedBook book;
  return book->IsDead(handle) ? book->NoteDead(function, name, handle) : OkStatus();
}

bool IsLive(const char* function, const void* handle) noexcept {
  return LockedBook()->IsLive(function, handle);
}

bool MayBeLive(const char* function, const void* handle) noexcept {
  const std::unique_lock lock(TheBook().mutex, std::try_to_lock);
  return !lock.owns_lock() || TheBook().IsLive(function, handle);
}

Status TakeMistake() { return std::exchange(LockedBook()->mistake, OkStatus()); }

int64_t NumLive() noexcept { return LockedBook()->num_live; }

std::string DescribeLive() {
  std::map<std::string, int64_t> counts;
  const LockedBook book;
  for (const auto& [handle, entry] : book->entries) {
    if (entry.live()) ++counts[entry.kind];
  }
  std::string lines;
  for (const auto& [kind, count] : counts) lines += Message(kind, " ", count, "\n");
  return lines;
}

}  // namespace ug::c::ledger
