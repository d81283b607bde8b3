// Copies a matrix between any two layouts, with vectors wherever the strides allow.

#include "backends/cpu/simd/per_isa/lanes.h"
#include "backends/cpu/simd/vector_tables.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

constexpr int LowHalvesInTurn(int i, int lanes) { return i / 2 + i % 2 * lanes; }
constexpr int HighHalvesInTurn(int i, int lanes) { return LowHalvesInTurn(i, lanes) + lanes / 2; }
constexpr int Backwards(int i, int lanes) { return lanes - 1 - i; }

// T is the unsigned integer of the element's size.
template <typename T>
class Copy {
 public:
  static void Matrix(int64_t rows, int64_t cols, void* to_data, MatrixStrides to_strides,
                     const void* from_data, MatrixStrides from_strides) {
    T* const to = static_cast<T*>(to_data);
    const T* const from = static_cast<const T*>(from_data);
    const auto each_row = [&](auto copy_row) {
      for (int64_t r = 0; r < rows; ++r)
        copy_row(to + r * to_strides.row, from + r * from_strides.row);
    };
    if (to_strides.col == 1) {
      if (from_strides.col == 1) {
        return each_row([cols](T* out, const T* in) { Contiguous(cols, out, in); });
      }
      if (from_strides.col == 0) {
        if (cols < N && to_strides.row == cols) {
          return cols * sizeof(T) <= 16
                     ? Spread<Vec<T, 16 / sizeof(T)>>(rows, cols, to, from, from_strides.row)
                     : Spread<V>(rows, cols, to, from, from_strides.row);
        }
        return each_row([cols](T* out, const T* in) { Repeated(cols, out, Load<T>(in)); });
      }
      if (from_strides.col == -1 && cols >= N) {
        return each_row([cols](T* out, const T* in) { Reversed(cols, out, in); });
      }
      if (from_strides.row == 1 && rows >= kSide / 4 && cols >= kSide / 4) {
        return Transposed(rows, cols, to, to_strides.row, from, from_strides.col);
      }
    }
    each_row([&](T* out, const T* in) {
      for (int64_t c = 0; c < cols; ++c) {
        Store(out + c * to_strides.col, Load<T>(in + c * from_strides.col));
      }
    });
  }

 private:
  using V = Vec<T>;

  static constexpr int N = kLanes<T>;
  static constexpr int kSide = N < 16 ? N : 16;
  using Line = Vec<T, kSide>;

  // Writes a row of n >= N elements. The last vector overlaps the one before it.
  template <typename Source>
  UG_LANEWISE static void WriteRow(int64_t n, T* to, Source vector_at) {
    for (int64_t i = 0; i < n - N; i += N) Store(to + i, vector_at(i));
    Store(to + n - N, vector_at(n - N));
  }

  UG_LANEWISE static void Contiguous(int64_t n, T* to, const T* from) {
    if (n < N) return StorePart(to, LoadPart<V>(from, n), n);
    if (n * sizeof(T) > 4096) return void(__builtin_memcpy(to, from, n * sizeof(T)));
    WriteRow(n, to, [from](int64_t i) { return Load<V>(from + i); });
  }

  UG_LANEWISE static void Repeated(int64_t n, T* to, T value) {
    const V copies = Splat<V>(value);
    if (n < N) return StorePart(to, copies, n);
    WriteRow(n, to, [copies](int64_t /*i*/) { return copies; });
  }

  // Fills dense rows that fit in a Row. What a store spills over, the next rows overwrite.
  template <typename Row>
  static void Spread(int64_t rows, int64_t cols, T* to, const T* from, int64_t from_stride) {
    const int64_t size = rows * cols;
    int64_t at = 0, source = 0;
    for (; at + kCount<Row> <= size; at += cols, source += from_stride) {
      Store(to + at, Splat<Row>(Load<T>(from + source)));
    }
    for (; at < size; at += cols, source += from_stride)
      Repeated(cols, to + at, Load<T>(from + source));
  }

  UG_LANEWISE static void Reversed(int64_t n, T* to, const T* from) {
    WriteRow(n, to, [from](int64_t i) {
      const V v = Load<V>(from - i - (N - 1));
      return Shuffle<Backwards>(v, v);
    });
  }

  // to[r * to_stride + c] = from[c * from_stride + r], a square at a time.
  static void Transposed(int64_t rows, int64_t cols, T* to, int64_t to_stride, const T* from,
                         int64_t from_stride) {
    for (int64_t r = 0; r < rows; r += kSide) {
      for (int64_t c = 0; c < cols; c += kSide) {
        T* const out = to + r * to_stride + c;
        const T* const in = from + c * from_stride + r;
        if (rows - r >= kSide && cols - c >= kSide) {
          Square(kSide, kSide, out, to_stride, in, from_stride);
        } else {
          Square(rows - r, cols - c, out, to_stride, in, from_stride);
        }
      }
    }
  }

  UG_LANEWISE static void Square(int64_t rows, int64_t cols, T* to, int64_t to_stride,
                                 const T* from, int64_t from_stride) {
    Line lines[kSide], mixed[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) {
      lines[i] = i < cols ? LoadUpTo<Line>(from + i * from_stride, rows) : Line{};
    }
    // A perfect shuffle rotates the bits of an element's index by one; log2(kSide) of them swap
    // its row with its column.
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz(kSide); ++round) {
#pragma GCC unroll 8
      for (int i = 0; i < kSide / 2; ++i) {
        mixed[2 * i] = Shuffle<LowHalvesInTurn>(lines[i], lines[i + kSide / 2]);
        mixed[2 * i + 1] = Shuffle<HighHalvesInTurn>(lines[i], lines[i + kSide / 2]);
      }
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) lines[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) {
      if (i < rows) StoreUpTo(to + i * to_stride, lines[i], cols);
    }
  }
};

// Elements of 16 bytes, each of which is a vector by itself.
void CopyPairs(int64_t rows, int64_t cols, void* to, MatrixStrides to_strides, const void* from,
               MatrixStrides from_strides) {
  if (to_strides.col == 1 && from_strides.col == 1) {
    return Copy<uint64_t>::Matrix(rows, 2 * cols, to, {2 * to_strides.row, 1}, from,
                                  {2 * from_strides.row, 1});
  }
  for (int64_t r = 0; r < rows; ++r) {
    uint64_t* const out = static_cast<uint64_t*>(to) + 2 * r * to_strides.row;
    const uint64_t* const in = static_cast<const uint64_t*>(from) + 2 * r * from_strides.row;
    for (int64_t c = 0; c < cols; ++c) {
      Store(out + 2 * c * to_strides.col, Load<Vec<uint64_t, 2>>(in + 2 * c * from_strides.col));
    }
  }
}

}  // namespace
}  // namespace lanes

constinit const CopyTable kCopies = {{lanes::Copy<uint8_t>::Matrix, lanes::Copy<uint16_t>::Matrix,
                                      lanes::Copy<uint32_t>::Matrix, lanes::Copy<uint64_t>::Matrix,
                                      lanes::CopyPairs}};

}  // namespace ug::cpu::UG_ISA
