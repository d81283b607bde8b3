#include "extensions/mpi/world.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace ug::mpi {
namespace {

constexpr char kExiting[] = "is exiting";

struct State {
  std::mutex mutex;
  MPI_Comm communicator = MPI_COMM_NULL;
  pid_t starter = 0;  // The process in which this library started MPI.
  // Once a rank has exited or MPI has failed, a further collective could wait for ever.
  std::string ended;
};

State& TheState() {
  static State& state = *new State;
  return state;
}

// FNV-1a: ranks may have different standard libraries.
uint64_t Fingerprint(const std::string& text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash >> 1;
}

// "rank 1 ...", with that rank's intent.
std::string IntentOf(int rank, std::string intent, MPI_Comm communicator) {
  int length = static_cast<int>(intent.size());
  Check("MPI_Bcast", MPI_Bcast(&length, 1, MPI_INT, rank, communicator));
  intent.resize(length);
  Check("MPI_Bcast", MPI_Bcast(intent.data(), length, MPI_CHAR, rank, communicator));
  return "rank " + std::to_string(rank) + " " + intent;
}

// MPI_Finalize waits for all ranks. After a failure some may never get there, while an exit without
// it makes the launcher end them.
void FinalizeAtExit(int exit_status, void* /*unused*/) {
  if (exit_status != 0 || getpid() != TheState().starter) return;
  // Another thread is inside a collective.
  if (!std::unique_lock(TheState().mutex, std::try_to_lock)) return;
  try {
    World().Agree(kExiting);
  } catch (const Error& error) {
    if (error.code != UG_ABORTED) return;
  } catch (const std::bad_alloc&) {
    return;
  }
  MPI_Finalize();
}

void Start() {
  int flag = 0;
  Check("MPI_Finalized", MPI_Finalized(&flag));
  if (flag != 0) throw Error{UG_FAILED_PRECONDITION, "MPI has been finalised"};
  Check("MPI_Initialized", MPI_Initialized(&flag));
  int level = MPI_THREAD_SINGLE;
  if (flag == 0) {
    Check("MPI_Init_thread", MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level));
    TheState().starter = getpid();
    on_exit(FinalizeAtExit, nullptr);
  }
  Check("MPI_Query_thread", MPI_Query_thread(&level));
  Check("MPI_Is_thread_main", MPI_Is_thread_main(&flag));
  if (level < MPI_THREAD_SERIALIZED && flag == 0) {
    throw Error{UG_FAILED_PRECONDITION,
                "MPI was initialised for one thread, and this is another; ask MPI_Init_thread for "
                "MPI_THREAD_SERIALIZED"};
  }
}

}  // namespace

void Check(const char* name, int result) {
  if (result == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(result, text, &length);
  TheState().ended = std::string(name) + " failed: " + text;
  throw Error{UG_UNAVAILABLE, TheState().ended};
}

World::World() : lock_(TheState().mutex) {
  Start();
  Check("MPI_Comm_rank", MPI_Comm_rank(MPI_COMM_WORLD, &rank_));
  Check("MPI_Comm_size", MPI_Comm_size(MPI_COMM_WORLD, &size_));
}

MPI_Comm World::Agree(const std::string& intent) const {
  State& state = TheState();
  if (state.ended == kExiting) throw Error{UG_ABORTED, "a rank has exited"};
  if (!state.ended.empty()) throw Error{UG_UNAVAILABLE, "earlier, " + state.ended};
  MPI_Comm& communicator = state.communicator;
  if (communicator == MPI_COMM_NULL) {
    Check("MPI_Comm_dup", MPI_Comm_dup(MPI_COMM_WORLD, &communicator));
    Check("MPI_Comm_set_errhandler", MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN));
  }
  const auto mine = static_cast<int64_t>(Fingerprint(intent));
  int64_t bounds[] = {mine, -mine};
  Check("MPI_Allreduce",
        MPI_Allreduce(MPI_IN_PLACE, bounds, 2, MPI_INT64_T, MPI_MAX, communicator));
  if (bounds[0] == -bounds[1]) return communicator;

  std::vector<int64_t> all(size_);
  Check("MPI_Allgather",
        MPI_Allgather(&mine, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator));
  if (const auto exiting = std::ranges::find(all, static_cast<int64_t>(Fingerprint(kExiting)));
      exiting != all.end()) {
    state.ended = kExiting;
    throw Error{UG_ABORTED, "rank " + std::to_string(exiting - all.begin()) + " has exited"};
  }
  const auto other = std::ranges::find_if(all, [&](int64_t print) { return print != all[0]; });
  const std::string first = IntentOf(0, intent, communicator);
  throw Error{UG_INVALID_ARGUMENT,
              "the ranks disagree: " + first + ", but " +
                  IntentOf(static_cast<int>(other - all.begin()), intent, communicator)};
}

}  // namespace ug::mpi
