#include "backends/cpu/jit/emitter.h"

#include <array>
#include <bit>
#include <type_traits>

namespace ug::cpu::jit {
namespace {

using enum MicroOp;
using Xbyak::Xmm;

// Predicates of vcmpps. They are quiet, and all but kIsNotEqual and kIsUnordered are false for NaN.
constexpr uint8_t kIsEqual = 0x00, kIsNotEqual = 0x04, kDiffers = 0x0c, kIsLess = 0x11,
                  kIsLessEqual = 0x12, kIsGreaterEqual = 0x1d, kIsGreater = 0x1e,
                  kIsUnordered = 0x03;

uint8_t PredicateOf(MicroOp comparison) {
  constexpr uint8_t kPredicates[] = {kIsEqual,     kIsNotEqual, kIsLess,
                                     kIsLessEqual, kIsGreater,  kIsGreaterEqual};
  return kPredicates[static_cast<int>(comparison) - static_cast<int>(kEqual)];
}

// The widest vector, with the same bits in every element.
struct alignas(64) Splat {
  template <typename T>
  constexpr Splat(T value) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    const uint64_t bits = std::bit_cast<Bits>(value);
    words.fill(sizeof(T) == 4 ? bits << 32 | bits : bits);
  }

  std::array<uint64_t, 8> words = {};
};

struct Constants {
  Splat sign, magnitude, one;
  // Twice the bits of an angle short of pi / 2, so that rounding never gives a sine above 1.
  Splat sine_range;
  Splat half_pi[2];  // In two parts; near the root of the cosine the first difference is exact.
  int terms;
  uint64_t series[10];  // (sin(x) / x - 1) / z in z = x^2, lowest power first.
};

constexpr uint64_t BitsOf(float value) { return std::bit_cast<uint32_t>(value); }

// The series is the minimax polynomial for the relative error.
constexpr Constants kSingle = {-0.0F,
                               ~uint32_t{0} >> 1,
                               1.0F,
                               2 * std::bit_cast<uint32_t>(1.5F),
                               {1.57079637F, -4.37113883e-8F},
                               4,
                               {BitsOf(-1.666666120e-01F), BitsOf(8.333131671e-03F),
                                BitsOf(-1.981497771e-04F), BitsOf(2.618954113e-06F)}};

// The series is Taylor's.
constexpr Constants kDouble = [] {
  Constants constants = {-0.0,
                         ~uint64_t{0} >> 1,
                         1.0,
                         2 * std::bit_cast<uint64_t>(1.5),
                         {1.5707963267948966, 6.123233995736766e-17},
                         10};
  double factorial = 1;
  for (int i = 0; i < constants.terms; ++i) {
    factorial *= -(2 * i + 2) * (2 * i + 3);
    constants.series[i] = std::bit_cast<uint64_t>(1 / factorial);
  }
  return constants;
}();

// Points `base` at the constants of a precision, and gives their addresses.
class Table {
 public:
  Table(Xbyak::CodeGenerator& code, Precision precision, const Xbyak::Reg64& base)
      : constants_(precision == Precision::kSingle ? kSingle : kDouble), base_(base) {
    code.mov(base, reinterpret_cast<uintptr_t>(&constants_));
  }

  const Constants* operator->() const { return &constants_; }
  Xbyak::Address At(const auto& member) const {
    return Xbyak::util::ptr[base_ + (reinterpret_cast<uintptr_t>(&member) -
                                     reinterpret_cast<uintptr_t>(&constants_))];
  }

 private:
  const Constants& constants_;
  const Xbyak::Reg64 base_;
};

}  // namespace

// The scalar or the packed form, as `out` is wide: UG_FORM(vadd, ...) is one of vaddss to vaddpd.
#define UG_FORM(name, out, ...) \
  ((out).isXMM() ? UG_FLOAT(name##s, out, __VA_ARGS__) : UG_FLOAT(name##p, out, __VA_ARGS__))

Emitter::Emitter(size_t most_bytes) : CodeGenerator(most_bytes, Xbyak::DontSetProtectRWE) {}
Emitter::~Emitter() = default;

void Emitter::StartFunction() {
  align(kCacheLine);
  functions_.push_back(getCurr<void (*)()>());
}

// The condition is k1 on AVX-512, and otherwise the last register.
void Emitter::Test(const Xmm& x, uint8_t predicate, bool also) {
  const Xmm zero = Scratch(x, also ? 1 : 0);
  vxorps(zero, zero, zero);
  if (wide_) return UG_FLOAT(vcmpp, also ? k1 | k1 : k1, x, zero, predicate);
  UG_FORM(vcmp, zero, x, zero, predicate);
  if (also) vandps(Scratch(x), Scratch(x), zero);
}

void Emitter::Keep(const Xmm& out, const Xmm& x) {
  wide_ ? UG_FLOAT(vmovap, out | k1 | T_z, x) : vandps(out, x, Scratch(x));
}

void Emitter::Arithmetic(MicroOp op, const Xmm& out, const Xmm& a, const Xbyak::Operand& b) {
  const Xmm spare = Scratch(out, 1);
  switch (op) {
    case kAdd:
      return UG_FORM(vadd, out, a, b);
    case kSub:
      return UG_FORM(vsub, out, a, b);
    case kMul:
      return UG_FORM(vmul, out, a, b);
    case kSquare:
      return UG_FORM(vmul, out, a, a);
    case kDiv:
      return UG_FORM(vdiv, out, a, b);
    case kSqrt:
      return out.isXMM() ? UG_FLOAT(vsqrts, out, a, a) : UG_FLOAT(vsqrtp, out, a);
    case kRelu:  // The second operand is the result for NaN and for -0.
      vxorps(spare, spare, spare);
      return UG_FORM(vmax, out, spare, a);
    case kReluGrad:
      Test(static_cast<const Xmm&>(b), kIsGreater);
      return Keep(out, a);
    case kMulNoNan:
    case kMulAbsorbing:
      Test(static_cast<const Xmm&>(b), kIsNotEqual);
      if (op == kMulAbsorbing) Test(a, kIsNotEqual, /*also=*/true);
      if (wide_) return UG_FLOAT(vmulp, out | k1 | T_z, a, b);
      UG_FORM(vmul, out, a, b);
      return Keep(out, out);
    default:
      break;
  }
  const Table table(*this, precision_, rax);
  switch (op) {
    case kNeg:
      return vxorps(out, a, table.At(table->sign));
    case kAbs:
      return vandps(out, a, table.At(table->magnitude));
    case kReciprocal:
      vmovaps(spare, table.At(table->one));
      return UG_FORM(vdiv, out, spare, a);
    case kSign:  // Flips the bits in which |a| differs from 1, except in a zero or NaN.
      vandps(spare, a, table.At(table->magnitude));
      vxorps(spare, spare, table.At(table->one));
      Test(a, kDiffers);
      Keep(spare, spare);
      return vxorps(out, a, spare);
    default:
      throw Xbyak::Error(Xbyak::ERR_NOT_SUPPORTED);
  }
}

// The instruction gives `a` if either is NaN, so only a NaN in `b` is left to see to.
void Emitter::Extreme(MicroOp op, const Xmm& out, const Xmm& a, const Xmm& b) {
  const Xmm extreme = Scratch(out, 1);
  op == kMaximum ? UG_FORM(vmax, extreme, b, a) : UG_FORM(vmin, extreme, b, a);
  if (wide_) {
    UG_FLOAT(vcmpp, k1, b, b, kIsUnordered);
    return UG_FLOAT(vblendmp, out | k1, extreme, b);
  }
  UG_FLOAT(vcmpp, Scratch(out), b, b, kIsUnordered);
  UG_FLOAT(vblendvp, out, extreme, b, Scratch(out));
}

void Emitter::CompareInto(const Xbyak::Opmask& mask, MicroOp op, bool integers, const Xmm& a,
                          const Xmm& b) {
  const bool narrow = precision_ == Precision::kSingle;
  if (!integers) return UG_FLOAT(vcmpp, mask, a, b, PredicateOf(op));
  if (op == kEqual) return narrow ? vpcmpeqd(mask, a, b) : vpcmpeqq(mask, a, b);
  narrow ? vpcmpgtd(mask, a, b) : vpcmpgtq(mask, a, b);
}

void Emitter::Comparison(MicroOp op, const Xmm& out, const Xmm& a, const Xmm& b) {
  if (!wide_) return UG_FLOAT(vcmpp, out, a, b, PredicateOf(op));
  CompareInto(k1, op, /*integers=*/false, a, b);
  precision_ == Precision::kSingle ? vpmovm2d(out, k1) : vpmovm2q(out, k1);
}

void Emitter::OnIntegers(MicroOp op, const Xmm& out, const Xmm& a, const Xmm& b) {
  const bool narrow = precision_ == Precision::kSingle;
  if (op == kAdd) return narrow ? vpaddd(out, a, b) : vpaddq(out, a, b);
  if (op == kSub) return narrow ? vpsubd(out, a, b) : vpsubq(out, a, b);
  if (wide_) {
    CompareInto(k1, op, /*integers=*/true, a, b);
    return narrow ? vpmovm2d(out, k1) : vpmovm2q(out, k1);
  }
  if (op == kEqual) return narrow ? vpcmpeqd(out, a, b) : vpcmpeqq(out, a, b);
  narrow ? vpcmpgtd(out, a, b) : vpcmpgtq(out, a, b);
}

void Emitter::Select(const Xmm& out, const Xmm& which, const Xmm& yes, const Xmm& no) {
  constexpr uint8_t kFirstChooses = 0xca, kSecondChooses = 0xe2, kThirdChooses = 0xd8;
  if (!wide_) return vblendvps(out, no, yes, which);
  // The instruction overwrites its first operand.
  if (out.getIdx() == yes.getIdx()) return vpternlogq(out, which, no, kSecondChooses);
  if (out.getIdx() == no.getIdx()) return vpternlogq(out, yes, which, kThirdChooses);
  if (out.getIdx() != which.getIdx()) vmovaps(out, which);
  vpternlogq(out, yes, no, kFirstChooses);
}

void Emitter::OneWhere(const Xmm& out, const Xmm& which) {
  const Table table(*this, precision_, rax);
  vandps(out, which, table.At(table->one));
}

void Emitter::OneWhere(const Xmm& out, const Xbyak::Opmask& which) {
  const Table table(*this, precision_, rax);
  UG_FLOAT(vmovap, out | which | T_z, table.At(table->one));
}

void Emitter::Sine(MicroOp op, const Xmm& out, const Xmm& x, const Xbyak::Label& otherwise) {
  const Xmm angle = op == kCos ? Xmm(kFirstSineScratch) : x;
  const Xmm z(kFirstSineScratch + 1), z2(kFirstSineScratch + 2), sum(kFirstSineScratch + 3),
      pair(kFirstSineScratch + 4);
  const Table table(*this, precision_, rcx);
  if (op == kCos) {  // cos(x) = sin(pi / 2 - |x|)
    vorps(angle, x, table.At(table->sign));
    for (const Splat& part : table->half_pi) UG_FLOAT(vadds, angle, angle, table.At(part));
  }
  // Doubling the bits drops the sign, and taking one away puts zero beyond the range.
  const Xbyak::Reg bits = precision_ == Precision::kSingle ? Xbyak::Reg(eax) : Xbyak::Reg(rax);
  vmovq(rax, angle);
  lea(rax, ptr[rax + rax - 1]);
  cmp(bits, table.At(table->sine_range));
  jae(otherwise, T_NEAR);

  // Horner's rule in z^2 over pairs of terms, which are computed beside it.
  UG_FLOAT(vmuls, z, angle, angle);
  UG_FLOAT(vmuls, z2, z, z);
  for (int i = table->terms - 2; i >= 0; i -= 2) {
    const bool highest = i == table->terms - 2;
    UG_FLOAT(vmovs, highest ? sum : pair, table.At(table->series[i]));
    UG_FLOAT(vfmadd231s, highest ? sum : pair, z, table.At(table->series[i + 1]));
    if (!highest) UG_FLOAT(vfmadd213s, sum, z2, pair);
  }
  UG_FLOAT(vmuls, z, z, angle);
  UG_FLOAT(vfmadd213s, sum, z, angle);
  vmovaps(out, sum);
}

#undef UG_FORM

}  // namespace ug::cpu::jit
