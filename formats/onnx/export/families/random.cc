// Stateless random numbers, the same as the CPU's. Philox4x32-10 is written out, with each of its
// 32-bit words in a uint64.

#include <array>
#include <numbers>

#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

using Words = std::array<Value, 4>;

Value LowWord(const Value& pair) { return pair & 0xFFFFFFFF; }
Value HighWord(const Value& pair) { return pair >> 32; }
Value PairOf(const Value& low, const Value& high) { return high << 32 | low; }

Words Philox(Words c, Value key0, Value key1) {
  for (int round = 0; round < 10; ++round) {
    const Value first = c[0] * 0xD2511F53, second = c[2] * 0xCD9E8D57;
    c = {HighWord(second) ^ c[1] ^ key0, LowWord(second), HighWord(first) ^ c[3] ^ key1,
         LowWord(first)};
    key0 = LowWord(key0 + 0x9E3779B9);
    key1 = LowWord(key1 + 0xBB67AE85);
  }
  return c;
}

// The draws of a node: [seeds, count] of them, in blocks of 128 bits.
class Draws {
 public:
  explicit Draws(Lowering& l)
      : l_(l),
        dtype_(IsFloat(l.spec().dtype) ? ComputesIn(l.spec().dtype) : l.spec().dtype),
        seeds_(CountOf(l.input(1)) / 2),
        count_(Shaped(Reduce(Reduction::kProd, l.indices(0), 0), {})) {
    const Value seeds = Convert(Reshape(l.indices(1), Joined({seeds_, l.Int(2)})), DType::kUint64);
    const Value first = SliceAlong(seeds, 1, l.Int(0), l.Int(1));
    const Value second = SliceAlong(seeds, 1, l.Int(1), l.Int(2));
    // One block under a fixed key scrambles a seed into a stream.
    const Words stream =
        Philox({LowWord(first), HighWord(first), LowWord(second), HighWord(second)},
               ScalarLike(seeds, 0x3ec8f720), ScalarLike(seeds, 0x02461e29));
    const double each = wide() ? 2 : 4;
    const Value counter = Convert(Iota((count_ + (each - 1)) / each), seeds.dtype);
    words_ =
        Philox({LowWord(counter), HighWord(counter), stream[2], stream[3]}, stream[0], stream[1]);
  }

  // Each of these has a value for each place in a block.
  Values Bits() const {
    if (!wide()) return {words_.begin(), words_.end()};
    return {PairOf(words_[0], words_[1]), PairOf(words_[2], words_[3])};
  }
  Values Uniform() const {
    Values numbers;
    for (int i = 0; i < 4; i += wide() ? 2 : 1) {
      const Value bits = wide() ? PairOf(words_[i + 1], words_[i] & 0xFFFFF) : words_[i] & 0x7FFFFF;
      numbers.push_back(Convert(bits, dtype_) * InfoOf(dtype_).epsilon());
    }
    return numbers;
  }

  Value Gathered(Values places) const {
    const Value width = SizeAt(places[0], 1) * static_cast<double>(places.size());
    for (Value& place : places) place = Unsqueeze(place, {2});
    const Value blocks = Reshape(Concatenate(places, 2), Joined({seeds_, width}));
    return SliceAlong(blocks, 1, l_.Int(0), count_);
  }
  // Input i, which has a number for each seed.
  Value Parameter(int i) const { return Reshape(l_.indices(i), Joined({seeds_, l_.Int(1)})); }
  Value AsResult(const Value& numbers) const {
    const Value stack = SizesOf(l_.input(1), 0, l_.Rank(1) - 1);
    return Reshape(Rounded(numbers, l_.spec().dtype), Joined({stack, l_.indices(0)}));
  }

 private:
  bool wide() const { return SizeOf(dtype_) == 8; }

  Lowering& l_;
  const DType dtype_;
  const Value seeds_, count_;
  Words words_;
};

// A uniform narrow float must stay below 1, and so is made of the last bits of a float32 draw.
Value UniformDraws(Lowering& l) {
  const Draws draws(l);
  const Value numbers = draws.Gathered(draws.Uniform());
  if (numbers.dtype == l.spec().dtype) return draws.AsResult(numbers);
  const Value shifted =
      numbers * (InfoOf(l.spec().dtype).epsilon() / InfoOf(numbers.dtype).epsilon());
  return draws.AsResult(shifted - Emit("Floor", {shifted}));
}

// Box-Muller, on pairs.
Value NormalDraws(Lowering& l) {
  const Draws draws(l);
  Values numbers = draws.Uniform();
  for (size_t i = 0; i < numbers.size(); i += 2) {
    const Value radius = Sqrt(-2 * Log(Maximum(numbers[i], 1e-7)));
    const Value angle = numbers[i + 1] * (2 * std::numbers::pi);
    numbers[i] = radius * Emit("Sin", {angle});
    numbers[i + 1] = radius * Emit("Cos", {angle});
  }
  return draws.AsResult(draws.Gathered(numbers));
}

Value IntegerDraws(Lowering& l) {
  const Draws draws(l);
  const Value bits = draws.Gathered(draws.Bits());
  if (l.num_inputs() == 2) return draws.AsResult(bits);
  const Value low = draws.Parameter(2), high = draws.Parameter(3);
  const Value no_draws = Equal(CountOf(bits), 0.0);
  l.Require(no_draws | (low < high), "minval must be less than maxval");
  const Value above = Emit("Mod", {bits, Maximum(Convert(high - low, bits.dtype), 1)});
  return draws.AsResult(Convert(above, low.dtype) + low);
}

}  // namespace

void AddRandomRules(RuleTable& rules) {
  // The internal twin of each op takes a stack of seeds.
  for (const std::string prefix : {"Stateless", "_Stateless"}) {
    rules.Add(prefix + "RandomUniform", UniformDraws);
    rules.Add(prefix + "RandomNormal", NormalDraws);
    rules.Add(prefix + "RandomUniformInt", IntegerDraws);
    rules.Add(prefix + "RandomUniformFullInt", IntegerDraws);
    for (const char* name : {"TruncatedNormal", "RandomGammaV2", "RandomPoisson"}) {
      rules.Leave(prefix + name, "it draws until a number is accepted");
    }
  }
  rules.Leave("_NextSeed", "it has state");
}

}  // namespace ug::onnx::writing
