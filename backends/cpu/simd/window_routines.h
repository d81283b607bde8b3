// What each instruction set supplies to convolution and pooling, all vectorised over channels.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_WINDOW_ROUTINES_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_WINDOW_ROUTINES_H_

#include <cstdint>

#include "backends/cpu/simd/isa.h"
#include "core/base/window_geometry.h"

namespace ug::cpu {

struct Offsets {
  const int64_t* data;
  int64_t size;
};

// One output row of a pooling. Images point at the start of that row's image.
template <typename T>
struct PoolRow {
  const WindowGeometry* geometry;
  int64_t top, bottom;          // The input rows in its windows.
  int64_t own_top, own_bottom;  // Those of them that a gradient may write.
  const T* input;               // An image.
  const T* values;              // A row of the output's gradient, or an image to pick from.
  T* result;                    // A row, or an image that a gradient is added to.
  int64_t ahead;                // How far on in an image the next row's windows lie.
  bool overwrite;  // Windows cover each element once, so a gradient is stored and not added.
  bool relu;
};

template <typename T>
struct WindowRoutines {
  // sums[i, c] (+)= the sum over j of x[outer[i] + inner[j] + c] * weights[j, c]
  void (*weighted_sums)(const T* x, Offsets outer, Offsets inner, const T* weights,
                        int64_t channels, bool accumulate, T* sums);

  // x[outer[i] + inner[j] + c] += weights ? values[i, c] * weights[j, c] : values[i, j, c]
  // Adds zeros to the rest of the last vector of channels, which must exist.
  void (*scatter)(T* x, Offsets outer, Offsets inner, const T* values, const T* weights,
                  int64_t channels);

  // to[i] += from[i]
  void (*add)(T* to, const T* from, int64_t count);

  using Pool = void (*)(const PoolRow<T>& row);
  Pool max, max_gradient, max_pick, average, average_gradient;
};

struct WindowTable : WindowRoutines<float>, WindowRoutines<double> {};

UG_DECLARE_TABLE(WindowTable, kWindowTable)

// Not for the files in per_isa/.
template <typename T>
const WindowRoutines<T>& ActiveWindowRoutines() {
  static const WindowRoutines<T>& routines = UG_ACTIVE_TABLE(kWindowTable);
  return routines;
}

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_WINDOW_ROUTINES_H_
