// Butterflies over strips, and the ways into and out of a strip: see fourier_routines.h.

#include "backends/cpu/simd/fourier_routines.h"
#include "backends/cpu/simd/per_isa/lanes.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

// A complex number in each lane, or with a float for V just one.
template <typename V>
struct Parts {
  V re, im;

  UG_LANEWISE Parts operator+(const Parts& y) const { return {re + y.re, im + y.im}; }
  UG_LANEWISE Parts operator-(const Parts& y) const { return {re - y.re, im - y.im}; }
  template <typename U>
  UG_LANEWISE Parts Times(U y_re, U y_im) const {
    return {re * y_re - im * y_im, re * y_im + im * y_re};
  }
  template <typename U>
  UG_LANEWISE Parts Scaled(U of_re, U of_im) const {
    return {re * of_re, im * of_im};
  }
  UG_LANEWISE Parts OverI() const { return {im, -re}; }
};

constexpr int Evens(int i, int /*lanes*/) { return 2 * i; }
constexpr int Odds(int i, int /*lanes*/) { return 2 * i + 1; }
constexpr int ZipLow(int i, int lanes) { return i / 2 + i % 2 * lanes; }
constexpr int ZipHigh(int i, int lanes) { return ZipLow(i, lanes) + lanes / 2; }
template <int (*Pick)(int, int)>
constexpr int FromEnd(int i, int lanes) {
  return Pick(lanes - 1 - i, lanes);
}
// Lane i of a zip whose operands are read from their ends.
template <int (*Zip)(int, int)>
constexpr int OfReversed(int i, int lanes) {
  return Zip(i, lanes) ^ (lanes - 1);
}
// Two lines of a matrix trade the blocks of kBlock lanes that lie off the diagonal.
template <int kBlock, int kLine>
constexpr int Traded(int i, int lanes) {
  return ((i & kBlock) != 0 ? i - kBlock + lanes : i) + kLine * kBlock;
}

template <typename T>
class Fourier {
 public:
  static constexpr FourierRoutines<T> Routines() {
    return {N, Columns, Rows, Signal, Untangle, Multiply, TakePart, JoinParts};
  }

 private:
  using V = Vec<T>;
  using C = Parts<V>;
  using Sense = FourierSense<T>;
  static constexpr int N = kLanes<T>;

  // These two take the first N of `left` complex numbers, or all of them.
  UG_LANEWISE static C Read(const T* from, int64_t left) {
    const V low = LoadUpTo<V>(from, 2 * left);
    const V high = 2 * left > N ? LoadUpTo<V>(from + N, 2 * left - N) : V{};
    return {Shuffle<Evens>(low, high), Shuffle<Odds>(low, high)};
  }

  UG_LANEWISE static void Write(T* to, const C& z, int64_t left) {
    StoreUpTo(to, Shuffle<ZipLow>(z.re, z.im), 2 * left);
    if (2 * left > N) StoreUpTo(to + N, Shuffle<ZipHigh>(z.re, z.im), 2 * left - N);
  }

  template <int kBlock = N / 2>
  UG_LANEWISE static void Transpose(V* lines) {
#pragma GCC unroll 16
    for (int i = 0; i < N; ++i) {
      if ((i & kBlock) != 0) continue;
      const V upper = lines[i], lower = lines[i + kBlock];
      lines[i] = Shuffle<Traded<kBlock, 0>>(upper, lower);
      lines[i + kBlock] = Shuffle<Traded<kBlock, 1>>(upper, lower);
    }
    if constexpr (kBlock > 1) Transpose<kBlock / 2>(lines);
  }

  // Each butterfly reads x[0], x[m], ... and then calls put(k, frequency k).
  template <typename Put>
  UG_LANEWISE static void Four(const C& a, const C& b, const C& c, const C& d, int first, int step,
                               const Put& put) {
    const C sum = a + c, difference = a - c, other_sum = b + d, turned = (b - d).OverI();
    put(first, sum + other_sum);
    put(first + step, difference + turned);
    put(first + 2 * step, sum - other_sum);
    put(first + 3 * step, difference - turned);
  }

  template <typename Put>
  UG_LANEWISE static void Eight(const C* x, int64_t m, const Put& put) {
    constexpr auto kRootOfHalf = static_cast<T>(0.70710678118654752440);
    C sums[4], differences[4];
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j) {
      sums[j] = x[j * m] + x[(j + 4) * m];
      differences[j] = x[j * m] - x[(j + 4) * m];
    }
    Four(sums[0], sums[1], sums[2], sums[3], 0, 2, put);
    Four(differences[0], (differences[1].OverI() + differences[1]).Scaled(kRootOfHalf, kRootOfHalf),
         differences[2].OverI(),
         (differences[3].OverI() - differences[3]).Scaled(kRootOfHalf, kRootOfHalf), 1, 2, put);
  }

  // Elements j and radix - j share a cosine and a sine, and so do those frequencies.
  template <int kMost, typename Put>
  UG_LANEWISE static void Odd(int radix, const Parts<T>* roots, const C* x, int64_t m,
                              const Put& put) {
    const C first = x[0];
    C sums[kMost / 2], differences[kMost / 2], total = first;
#pragma GCC unroll 3
    for (int j = 1; j <= radix / 2; ++j) {
      sums[j - 1] = x[j * m] + x[(radix - j) * m];
      differences[j - 1] = x[j * m] - x[(radix - j) * m];
      total = total + sums[j - 1];
    }
    put(0, total);
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; ++k) {
      C even = first + sums[0].Scaled(roots[k].re, roots[k].re);
      C odd = differences[0].Scaled(roots[k].im, roots[k].im);
      int at = k;
#pragma GCC unroll 2
      for (int j = 1; j < radix / 2; ++j) {
        at += at + k < radix ? k : k - radix;
        even = even + sums[j].Scaled(roots[at].re, roots[at].re);
        odd = odd + differences[j].Scaled(roots[at].im, roots[at].im);
      }
      put(k, {even.re - odd.im, even.im + odd.re});
      put(radix - k, {even.re + odd.im, even.im - odd.re});
    }
  }

  // Splits each block of `size` elements into `radix` blocks. kRadix is that, or 0 for any odd one.
  template <int kRadix>
  static void Pass(const StripTables<T>& tables, int any_radix, int64_t size, C* strip) {
    constexpr int kMost = kRadix != 0 ? kRadix : kLargestRadix;
    const int radix = kRadix != 0 ? kRadix : any_radix;
    const int64_t m = size / radix, blocks = tables.length / size;
    const T* const roots = tables.roots;
    Parts<T> own_roots[kMost];
    for (int k = 0; k < radix; ++k) own_roots[k] = Load<Parts<T>>(roots + 2 * k * m * blocks);
    const auto butterfly = [&](const C* x, const auto& put) __attribute__((always_inline)) {
      if constexpr (kRadix == 2) {
        const C a = x[0], b = x[m];
        put(0, a + b);
        put(1, a - b);
      } else if constexpr (kRadix == 4) {
        Four(x[0], x[m], x[2 * m], x[3 * m], 0, 1, put);
      } else if constexpr (kRadix == 8) {
        Eight(x, m, put);
      } else {
        Odd<kMost>(radix, own_roots, x, m, put);
      }
    };
    for (C* block = strip; block != strip + blocks * size; block += size) {
      butterfly(
          block, [&](int k, const C& y) __attribute__((always_inline)) { block[k * m] = y; });
      for (int64_t j = 1; j < m; ++j) {
        butterfly(
            block + j, [&](int k, const C& y) __attribute__((always_inline)) {
              const T* const twiddle = roots + 2 * j * k * blocks;
              block[j + k * m] = k == 0 ? y : y.Times(twiddle[0], twiddle[1]);
            });
      }
    }
  }

  static void Transform(const StripTables<T>& tables, C* strip) {
    const int* radix = tables.radices;
    for (int64_t size = tables.length; size > 1; size /= *radix++) {
      const auto pass = *radix == 8   ? Pass<8>
                        : *radix == 4 ? Pass<4>
                        : *radix == 2 ? Pass<2>
                        : *radix == 3 ? Pass<3>
                        : *radix == 5 ? Pass<5>
                                      : Pass<0>;
      pass(tables, *radix, size, strip);
    }
  }

  static void ReadColumns(int64_t length, T sign, int64_t count, const T* in, int64_t stride,
                          C* strip) {
    for (int64_t j = 0; j < length; ++j) {
      strip[j] = Read(in + 2 * j * stride, count).Scaled(T{1}, sign);
    }
  }

  static void WriteColumns(const StripTables<T>& tables, Sense sense, int64_t count, const C* strip,
                           T* out, int64_t stride) {
    const int64_t length = tables.length;
    const int64_t* const places = tables.places;
    for (int64_t k = 0; k < length; ++k) {
      Write(out + 2 * k * stride, strip[places[k]].Scaled(sense.scale, sense.scale * sense.sign),
            count);
    }
  }

  static void Columns(const StripTables<T>& tables, Sense sense, int count, const T* in, T* out,
                      int64_t stride, T* scratch) {
    C* const strip = reinterpret_cast<C*>(scratch);
    ReadColumns(tables.length, sense.sign, count, in, stride, strip);
    Transform(tables, strip);
    WriteColumns(tables, sense, count, strip, out, stride);
  }

  // The transpose of complex rows has a line of real parts and one of imaginary parts in turn.
  static void Rows(const StripTables<T>& tables, Sense sense, int count, const T* in,
                   int64_t in_stride, T* out, int64_t out_stride, T* scratch) {
    C* const strip = reinterpret_cast<C*>(scratch);
    const int64_t length = tables.length;
    V lines[N];
    for (int64_t j = 0; j < length; j += N / 2) {
#pragma GCC unroll 16
      for (int i = 0; i < N; ++i) {
        lines[i] = i < count ? LoadUpTo<V>(in + 2 * (i * in_stride + j), 2 * (length - j)) : V{};
      }
      Transpose(lines);
#pragma GCC unroll 8
      for (int i = 0; i < N / 2; ++i) {
        if (j + i < length) strip[j + i] = {lines[2 * i], lines[2 * i + 1] * sense.sign};
      }
    }
    Transform(tables, strip);
    for (int64_t k = 0; k < length; k += N / 2) {
#pragma GCC unroll 8
      for (int i = 0; i < N / 2; ++i) {
        const C& y = strip[k + i < length ? tables.places[k + i] : 0];
        lines[2 * i] = y.re * sense.scale;
        lines[2 * i + 1] = y.im * (sense.scale * sense.sign);
      }
      Transpose(lines);
#pragma GCC unroll 16
      for (int i = 0; i < N; ++i) {
        if (i < count) StoreUpTo(out + 2 * (i * out_stride + k), lines[i], 2 * (length - k));
      }
    }
  }

  static void Signal(const MatrixTables<T>& tables, Sense sense, const T* in, T* out, T* scratch) {
    const int64_t height = tables.tall.length, width = tables.wide.length;
    C* const tall = reinterpret_cast<C*>(scratch);
    C* const wide = tall + height;
    for (int64_t j = 0; j < width; j += N) {
      ReadColumns(height, sense.sign, width - j, in + 2 * j, width, tall);
      Transform(tables.tall, tall);
      const T* const of_strip = tables.strip_twiddles + 2 * (j / N) * height;
      for (int64_t top = 0; top < height; top += N) {
        V re[N], im[N];
#pragma GCC unroll 16
        for (int i = 0; i < N; ++i) {
          const int64_t k = top + i < height ? top + i : top;
          const C of_lanes = Load<C>(tables.lane_twiddles + 2 * N * k);
          const C y = tall[tables.tall.places[k]]
                          .Times(of_lanes.re, of_lanes.im)
                          .Times(of_strip[2 * k], of_strip[2 * k + 1]);
          re[i] = y.re;
          im[i] = y.im;
        }
        Transpose(re);
        Transpose(im);
        C* const to = wide + top / N * width + j;
#pragma GCC unroll 16
        for (int i = 0; i < N; ++i) {
          if (j + i < width) to[i] = {re[i], im[i]};
        }
      }
    }
    for (int64_t k = 0; k < height; k += N) {
      C* const strip = wide + k / N * width;
      Transform(tables.wide, strip);
      WriteColumns(tables.wide, sense, height - k, strip, out + 2 * k, height);
    }
  }

  // Frequencies k and half - k hold the spectra of the even and of the odd samples, mixed.
  template <typename U>
  UG_LANEWISE static void Mix(Parts<U>& low, Parts<U>& high, U twiddle_re, U twiddle_im) {
    constexpr T kHalf = 0.5;
    const Parts<U> first = low.Scaled(kHalf, kHalf), mirrored = high.Scaled(kHalf, -kHalf);
    const Parts<U> even = first + mirrored, odd = (first - mirrored).Times(twiddle_re, twiddle_im);
    low = even + odd;
    high = {even.re - odd.re, odd.im - even.im};
  }

  static void Untangle(int64_t half, const T* twiddles, T sign, const T* in, T* out) {
    const T* const imaginary = twiddles + half / 2 + 1;
    const T first = in[0], second = sign > 0 ? in[1] : in[2 * half];
    if (sign > 0) {
      Store(out, Parts<T>{first + second, 0});
      Store(out + 2 * half, Parts<T>{first - second, 0});
    } else {
      Store(out, Parts<T>{first / 2 + second / 2, first / 2 - second / 2});
    }
    int64_t k = 1;
    for (; k + N - 1 <= half / 2; k += N) {
      const int64_t mirror = 2 * (half - k - (N - 1));
      const V front = Load<V>(in + mirror), back = Load<V>(in + mirror + N);
      C low = Read(in + 2 * k, N);
      C high = {Shuffle<FromEnd<Evens>>(front, back), Shuffle<FromEnd<Odds>>(front, back)};
      Mix(low, high, Load<V>(twiddles + k), Load<V>(imaginary + k) * sign);
      Write(out + 2 * k, low, N);
      Store(out + mirror, Shuffle<OfReversed<ZipLow>>(high.re, high.im));
      Store(out + mirror + N, Shuffle<OfReversed<ZipHigh>>(high.re, high.im));
    }
    for (; k <= half / 2; ++k) {
      auto low = Load<Parts<T>>(in + 2 * k), high = Load<Parts<T>>(in + 2 * (half - k));
      Mix(low, high, twiddles[k], imaginary[k] * sign);
      Store(out + 2 * k, low);
      Store(out + 2 * (half - k), high);
    }
  }

  static void Multiply(int64_t n, const T* factors, Sense before, const T* in, Sense after,
                       T* out) {
    for (int64_t i = 0; i < n; i += N) {
      const C factor = Read(factors + 2 * i, n - i);
      const C x = Read(in + 2 * i, n - i).Scaled(before.scale, before.scale * before.sign);
      Write(out + 2 * i,
            x.Times(factor.re, factor.im).Scaled(after.scale, after.scale * after.sign), n - i);
    }
  }

  static void TakePart(int64_t n, int part, const T* in, T* out) {
    for (int64_t i = 0; i < n; i += N) {
      const C z = Read(in + 2 * i, n - i);
      StoreUpTo(out + i, part == 0 ? z.re : z.im, n - i);
    }
  }

  static void JoinParts(int64_t n, const T* real, const T* imaginary, T* out) {
    for (int64_t i = 0; i < n; i += N) {
      Write(out + 2 * i, {LoadUpTo<V>(real + i, n - i), LoadUpTo<V>(imaginary + i, n - i)}, n - i);
    }
  }
};

}  // namespace
}  // namespace lanes

constinit const FourierTable kFourier = {lanes::Fourier<float>::Routines(),
                                         lanes::Fourier<double>::Routines()};

}  // namespace ug::cpu::UG_ISA
