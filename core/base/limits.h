// The stated limits, other than those on shapes and devices. docs/embedding.md lists them all.

#ifndef UNIGRAD_CORE_BASE_LIMITS_H_
#define UNIGRAD_CORE_BASE_LIMITS_H_

#include <cstdint>

namespace ug {

// A graph this large still fits in 2 GB. A subgraph counts as often as it is used.
inline constexpr int64_t kMaxGraphNodes = 2'000'000;

// An attribute alone can ask for any number of outputs, and each takes memory.
inline constexpr int kMaxOutputs = 1 << 20;
// Ops count a list's elements in int32.
inline constexpr int64_t kMaxListLength = INT32_MAX;

// The most that protobuf can hold, and so the most that a file's constants may come to.
inline constexpr int64_t kMaxGraphBytes = INT32_MAX;
// The limit of the safetensors package.
inline constexpr int64_t kMaxHeaderBytes = 100'000'000;
// A pipe has no size to check claims against, so it is read into memory first.
inline constexpr int64_t kMaxPipeBytes = int64_t{1} << 30;

// Code recurses over each of these, so together they bound the stack.
inline constexpr int kMaxNesting = 100;    // Subgraphs and lists.
inline constexpr int kMaxCallDepth = 256;  // Calls, and traces.
inline constexpr int kMaxContextDepth = 1000;

inline constexpr int kMaxThreads = 4096;

}  // namespace ug

#endif  // UNIGRAD_CORE_BASE_LIMITS_H_
