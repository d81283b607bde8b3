// The vector loops of the Fourier transform, and those that take complex numbers apart.
//
// All of them transform *strips*. A strip holds a signal in each lane of a vector, with real and
// imaginary parts in separate vectors, so that a butterfly needs no shuffle. Outside a strip a
// complex array has the two parts of each element side by side, and strides count elements.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_FOURIER_ROUTINES_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_FOURIER_ROUTINES_H_

#include <cstdint>

#include "backends/cpu/simd/isa.h"

namespace ug::cpu {

// A butterfly costs its radix for each element. Past this, Bluestein's convolution is cheaper.
inline constexpr int kLargestRadix = 61;

// The forward transform of one length, in place and by decimation in frequency.
template <typename T>
struct StripTables {
  int64_t length;
  const int* radices;     // 2, 4, 8 or odd. Their product is the length.
  const T* roots;         // exp(-2 pi i j / length), for each j below the length.
  const int64_t* places;  // Where in the strip each frequency ends up.
};

// One signal as a matrix of `tall.length` rows and `wide.length` columns. The columns are
// transformed, element (k, j) is multiplied by exp(-2 pi i k j / size), and the rows follow.
template <typename T>
struct MatrixTables {
  StripTables<T> tall, wide;
  // That factor is the product of two: as a strip for the columns j below the number of lanes, and
  // as complex arrays over k for the columns j that a strip starts at.
  const T* lane_twiddles;
  const T* strip_twiddles;
};

// With a `sign` of -1 the input and the result are conjugated, which inverts a transform.
template <typename T>
struct FourierSense {
  T sign = 1;
  T scale = 1;  // Of the result.
};

// `out` may be `in`, except where one is complex and the other real. `scratch` is aligned.
template <typename T>
struct FourierRoutines {
  int lanes;
  // Transform up to `lanes` columns or rows of a matrix. The scratch is one strip.
  void (*columns)(const StripTables<T>&, FourierSense<T>, int count, const T* in, T* out,
                  int64_t stride, T* scratch);
  void (*rows)(const StripTables<T>&, FourierSense<T>, int count, const T* in, int64_t in_stride,
               T* out, int64_t out_stride, T* scratch);
  // The scratch is a tall strip, and as many wide ones as hold all rows.
  void (*signal)(const MatrixTables<T>&, FourierSense<T>, const T* in, T* out, T* scratch);
  // Turns the transform of `half` complex numbers into the first half + 1 frequencies of the same
  // numbers as reals, or with a sign of -1 back. `twiddles` has the real and then the imaginary
  // parts of -i exp(-pi i k / half), for k from 0 to half / 2.
  void (*untangle)(int64_t half, const T* twiddles, T sign, const T* in, T* out);
  // out = in * factors, with `before` applied to `in` and `after` to the product.
  void (*multiply)(int64_t n, const T* factors, FourierSense<T> before, const T* in,
                   FourierSense<T> after, T* out);
  // Between n complex numbers and their real (0) or imaginary (1) parts.
  void (*take_part)(int64_t n, int part, const T* in, T* out);
  void (*join_parts)(int64_t n, const T* real, const T* imaginary, T* out);
};

struct FourierTable {
  FourierRoutines<float> of_floats;
  FourierRoutines<double> of_doubles;
};

UG_DECLARE_TABLE(FourierTable, kFourier)

template <typename T>
const FourierRoutines<T>& ActiveFourierRoutines() {
  if constexpr (sizeof(T) == sizeof(float)) {
    return UG_ACTIVE_TABLE(kFourier).of_floats;
  } else {
    return UG_ACTIVE_TABLE(kFourier).of_doubles;
  }
}

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_FOURIER_ROUTINES_H_
