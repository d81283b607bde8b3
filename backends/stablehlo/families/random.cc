// Stateless random numbers, the same as the CPU's. The algorithm of rng_bit_generator is left to
// the plug-in, so Philox4x32-10 is written out.

#include <array>
#include <numbers>

#include "backends/stablehlo/lowering.h"

namespace ug::hlo {
namespace {

constexpr DType kWord = DType::kUint32, kPair = DType::kUint64;
using Words = std::array<Value, 4>;

Value Low(const Value& pair) { return Convert(pair, kWord); }
Value High(const Value& pair) { return Convert(pair >> 32, kWord); }
Value Paired(const Value& low, const Value& high) {
  const Value shifted = Convert(high, kPair) << 32;
  return shifted | Convert(low, kPair);
}

Words Philox(Words c, Value key0, Value key1) {
  for (int round = 0; round < 10; ++round) {
    const Value first = Convert(c[0], kPair) * 0xD2511F53,
                second = Convert(c[2], kPair) * 0xCD9E8D57;
    c = {High(second) ^ c[1] ^ key0, Low(second), High(first) ^ c[3] ^ key1, Low(first)};
    key0 = key0 + 0x9E3779B9;
    key1 = key1 + 0xBB67AE85;
  }
  return c;
}

// The draws of a node: [seeds, count] of them, in blocks of 128 bits.
class Draws {
 public:
  Draws(Lowering& l, DType dtype)
      : l_(l), seeds_(l.traced(1).size() / 2), count_(Shape(l.dims()).size() / seeds_) {
    const Value seeds = Bitcast(Convert(Reshape(l.input(1), {seeds_, 2}), DType::kInt64), kPair);
    const Value first = SliceAlong(seeds, 1, 0, 1), second = SliceAlong(seeds, 1, 1, 1);
    // One block under a fixed key scrambles a seed into a stream.
    const Words stream =
        Philox({Low(first), High(first), Low(second), High(second)},
               Integer(l.builder(), kWord, 0x3ec8f720), Integer(l.builder(), kWord, 0x02461e29));
    const auto each = static_cast<int64_t>(16 / SizeOf(dtype));
    const Value counter = Iota(l.builder(), kPair, {seeds_, (count_ + each - 1) / each}, 1);
    words_ = Philox({Low(counter), High(counter), stream[2], stream[3]}, stream[0], stream[1]);
  }

  // Each of these has a value for each place in a block.
  Values Bits(DType dtype) const {
    if (SizeOf(dtype) == 4) return {words_.begin(), words_.end()};
    return {Paired(words_[0], words_[1]), Paired(words_[2], words_[3])};
  }
  // Random bits under the exponent of 1 make a number in [1, 2).
  Values Uniform(DType dtype) const {
    Values numbers;
    for (int i = 0; i < 4; i += dtype == DType::kFloat32 ? 1 : 2) {
      const Value bits =
          dtype == DType::kFloat32
              ? Binary("or", Binary("and", words_[i], 0x7FFFFF), 0x3F800000)
              : Paired(words_[i + 1], Binary("or", Binary("and", words_[i], 0xFFFFF), 0x3FF00000));
      numbers.push_back(Bitcast(bits, dtype) - 1);
    }
    return numbers;
  }

  Value Gathered(Values places) const {
    for (Value& place : places) place = Reshape(place, Join(place.dims, {1}));
    const Value blocks = Concatenate(places, 2);
    return SliceAlong(Reshape(blocks, {seeds_, blocks.size() / seeds_}), 1, 0, count_);
  }
  // Input i, which has a number for each seed.
  Value Parameter(int i) const { return Reshape(l_.input(i), {seeds_, 1}); }

 private:
  Lowering& l_;
  const int64_t seeds_, count_;
  Words words_;
};

// A uniform narrow float must stay below 1, and so is made of the last bits of a float32 draw.
Value UniformDraws(Lowering& l) {
  const Draws draws(l, l.dtype());
  Value numbers = draws.Gathered(draws.Uniform(l.dtype()));
  if (l.dtype() == l.spec().dtype) return numbers;
  const Value shifted = numbers * (InfoOf(l.spec().dtype).epsilon() / InfoOf(l.dtype()).epsilon());
  return shifted - Unary("floor", shifted);
}

// Box-Muller, on pairs.
Value NormalDraws(Lowering& l) {
  const Draws draws(l, l.dtype());
  Values numbers = draws.Uniform(l.dtype());
  for (size_t i = 0; i < numbers.size(); i += 2) {
    const Value radius = Sqrt(-2 * Log(Maximum(numbers[i], 1e-7)));
    const Value angle = numbers[i + 1] * (2 * std::numbers::pi);
    numbers[i] = radius * Unary("sine", angle);
    numbers[i + 1] = radius * Unary("cosine", angle);
  }
  return draws.Gathered(numbers);
}

Value IntegerDraws(Lowering& l) {
  const Draws draws(l, l.dtype());
  const Value bits = draws.Gathered(draws.Bits(l.dtype()));
  if (l.num_inputs() == 2) return Bitcast(bits, l.dtype());
  const Value low = draws.Parameter(2), high = draws.Parameter(3);
  l.Require(low < high, "minval must be less than maxval");
  // Unsigned, because the width of the range may not fit in the signed type.
  const Value above = Binary("remainder", bits, Maximum(Bitcast(high - low, bits.dtype), 1));
  Value result = Bitcast(above, l.dtype()) + low;
  result.fact = Within({low.fact.range.low, high.fact.range.high - 1}, l.dtype());
  return result;
}

}  // namespace

void AddRandomRules(RuleTable& rules) {
  // The internal twin of each op takes a stack of seeds.
  for (const std::string prefix : {"Stateless", "_Stateless"}) {
    const auto add = [&](const char* name, Value (*draw)(Lowering&)) {
      const auto lower = [draw](Lowering& l) {
        return Shape(l.dims()).size() == 0 ? l.Zeros() : Reshape(draw(l), l.dims());
      };
      rules.Add(prefix + name, lower).Variable({1, 2, 3});
    };
    add("RandomUniform", UniformDraws);
    add("RandomNormal", NormalDraws);
    add("RandomUniformInt", IntegerDraws);
    add("RandomUniformFullInt", IntegerDraws);
    for (const char* name : {"TruncatedNormal", "RandomGammaV2", "RandomPoisson"}) {
      rules.Leave(prefix + name,
                  "it draws again until a number is accepted, which differs by element");
    }
  }
}

}  // namespace ug::hlo
