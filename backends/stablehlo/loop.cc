#include "backends/stablehlo/loop.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/graph/control_flow.h"

namespace ug::hlo {
namespace {

constexpr int64_t kEndless = INT64_MAX;
// A loop that may make more trips, with those of the loops in it, burns fuel so that a deadline can
// stop it.
constexpr int64_t kMostUnfueledTrips = 1 << 20;
// Each guess at a loop's trips costs a compilation, and room that is not used costs time in every
// run. So guesses start and grow boldly only while the lists are smaller than this.
constexpr int64_t kSmallListBytes = 16 << 20;
constexpr int64_t kMostFirstGuess = 32;
constexpr int64_t kMostSpeculativeBytes = int64_t{4} << 30;
// A body is written several times, and so is each loop inside it.
constexpr int kMostNesting = 5;
constexpr int kMostAttempts = 4;

// `value`, as a constant if its facts leave no doubt.
Value Settled(const Value& value) {
  if (value.rank() != 0 || !kIndices.contains(value.dtype) || !value.fact.range.exact())
    return value;
  Value constant = Integer(*value.builder, value.dtype, static_cast<int64_t>(value.fact.range.low));
  constant.fact = value.fact;
  return constant;
}

int64_t BytesOf(const Values& values, int first_axis = 0) {
  int64_t bytes = 0;
  for (const Value& x : values) {
    bytes += Product(SizesOf(x, first_axis, x.rank())) * static_cast<int64_t>(SizeOf(x.dtype));
  }
  return bytes;
}

Wide StepsToCover(Wide distance, Wide step) {
  return distance <= 0 ? 0 : std::min<Wide>((distance + step - 1) / step, kEndless);
}

class LoopWriter {
 public:
  LoopWriter(Lowering& lowering, Items& initial)
      : l_(lowering),
        writer_(lowering.writer()),
        builder_(lowering.builder()),
        cond_(lowering.op().attr("cond").As<Graph>()),
        body_(lowering.op().attr("body").As<Graph>()),
        initial_(initial),
        before_(writer_.progress()),
        variables_(initial.size()) {}

  // Declares the outputs and returns true, unless it fails or has had to widen `initial`.
  bool Attempt() { return Survey() && MakeRoom() && Write(); }

 private:
  struct Variable {
    int origin = kNoOrigin;
    std::optional<Range> step;  // What a trip adds.
    Range next;                 // What a trip leaves.
  };

  // Whether the variable is worked out from the trip's number, and so not carried.
  bool Follows(int i) const { return variables_[i].step && variables_[i].step->exact(); }

  bool Run(const Graph& graph, const Items& arguments, Items& results) {
    StatusOr<Items> written = writer_.WriteGraph(graph, arguments);
    if (!l_.Check(written.status())) return false;
    results = *std::move(written);
    return true;
  }

  bool Survey() {
    Items any = initial_, next, verdict;
    for (int i = 0; i < any.size(); ++i) {
      if (IsInvariant(body_, i)) continue;
      any[i] = Map(any[i], [&](const Value& x) { return builder_.Declare(x.dtype, x.dims); });
      if (any[i].value.rank() == 0 && kIndices.contains(any[i].value.dtype)) {
        variables_[i].origin = any[i].value.fact.origin = writer_.NewOrigin();
      }
    }
    writer_.progress().unfueled_trips = 1;
    builder_.Block([&] {
      if (!Run(cond_, any, verdict)) return;
      cond_checks_ = writer_.progress().state.id != before_.state.id;
      Run(body_, any, next);
    });
    inner_trips_ = std::exchange(writer_.progress(), before_).unfueled_trips;
    if (!l_.status().ok()) return false;
    for (int i = 0; i < any.size(); ++i) {
      Variable& variable = variables_[i];
      const Fact& fact = next[i].value.fact;
      variable.next = fact.range;
      if (variable.origin != kNoOrigin && fact.origin == variable.origin)
        variable.step = fact.offset;
    }
    CountTrips(verdict[0].value.fact);
    return true;
  }

  // How many trips pass before `guard` fails; nothing if it may never.
  std::optional<Range> TripsWhile(const Guard& guard) const {
    const auto found = std::ranges::find(variables_, guard.origin, &Variable::origin);
    if (found == variables_.end() || !found->step) return std::nullopt;
    const Value& start = initial_[found - variables_.begin()].value;
    // Seen in a mirror, a variable that falls rises.
    const Range sign = guard.below ? Range{1, 1} : Range{-1, -1};
    const Range step = *found->step * sign, limit = guard.limit * sign;
    if (step.low < 1 || limit.high + step.high - 1 > (RangeOf(start.dtype) * sign).high) {
      return std::nullopt;
    }
    const Range distance = limit - start.fact.range * sign;
    return Range{StepsToCover(distance.low, step.high), StepsToCover(distance.high, step.low)};
  }

  void CountTrips(const Fact& condition) {
    trips_ = {condition.suffice && !condition.guards.empty() ? kEndless : 0, kEndless};
    for (const Guard& guard : condition.guards) {
      const Range trips = TripsWhile(guard).value_or(Range{0, kEndless});
      trips_ = {std::min(trips_.low, trips.low), std::min(trips_.high, trips.high)};
    }
  }

  Fact After(int i, const Range& trips) const {
    const Value& start = initial_[i].value;
    const Variable& variable = variables_[i];
    if (!variable.step) return {Hull(start.fact.range, variable.next)};
    Range change = trips * *variable.step;
    // A list cannot lose more than it has.
    if (initial_[i].list)
      change.low = std::min(std::max(change.low, -start.fact.range.high), change.high);
    return Shifted(start.fact, change, start.dtype);
  }

  // About what the lists gain.
  int64_t BytesOfATrip() const {
    int64_t bytes = 0;
    for (int i = 0; i < initial_.size(); ++i) {
      if (!initial_[i].list || !variables_[i].step || variables_[i].step->high <= 0) continue;
      ++bytes;  // The shape of its elements may not be known yet.
      bytes += BytesOf(Flatten(initial_[i].rows), /*first_axis=*/1);
    }
    return bytes;
  }

  // Where the run decides how long a list gets, there is room for a guessed number of trips.
  bool MakeRoom() {
    const int64_t bytes = BytesOfATrip(), small = kSmallListBytes / std::max<int64_t>(bytes, 1);
    if (bytes > 0 && !trips_.exact() && !writer_.options().standalone) {
      writer_.guesses().try_emplace(&body_, std::clamp<int64_t>(small, 2, kMostFirstGuess));
    }
    if (const auto found = writer_.guesses().find(&body_); found != writer_.guesses().end()) {
      const int64_t guess = found->second;
      if (guess < trips_.high) next_guess_ = guess * (4 * guess <= small ? 4 : 2);
      trips_ = {std::min<Wide>(trips_.low, guess), std::min<Wide>(trips_.high, guess)};
    }
    for (int i = 0; i < initial_.size(); ++i) {
      if (!initial_[i].list || IsInvariant(body_, i)) continue;
      const Variable& variable = variables_[i];
      const Wide held =
          std::min<Wide>(initial_[i].value.fact.range.high, initial_[i].list->capacity);
      const Wide most = variable.step ? held + (trips_ * *variable.step).high : variable.next.high;
      if (most >= kMaxListLength) {
        l_.Refuse("nothing bounds the length of one of its lists, as max_trips would");
        return false;
      }
      initial_[i] = Reserve(initial_[i], static_cast<int64_t>(std::max<Wide>(most, 0)));
    }
    return true;
  }

  // What the loop carries of items like the variables.
  Values Carried(const Items& items) const {
    Values values;
    for (int i = 0; i < items.size(); ++i) {
      if (IsInvariant(body_, i)) continue;
      const Values all = Flatten({items[i]});
      values.insert(values.end(), all.begin() + (Follows(i) ? 1 : 0), all.end());
    }
    return values;
  }

  // The way back, after a number of trips in `trips`. `values` start with that number.
  Items Variables(const Values& values, const Range& trips) const {
    Items items = initial_;
    size_t next = 1;
    for (int i = 0; i < items.size(); ++i) {
      if (IsInvariant(body_, i)) continue;
      const Value& start = initial_[i].value;
      bool follows = Follows(i);
      items[i] = Map(items[i], [&](const Value& /*old*/) {
        if (!std::exchange(follows, false)) return values[next++];
        const auto step = static_cast<int64_t>(variables_[i].step->low);
        return Settled(start) +
               Convert(values[0], start.dtype) * Integer(builder_, start.dtype, step);
      });
      items[i].value.fact = After(i, trips);
      items[i].value = Settled(items[i].value);
    }
    return items;
  }

  // Gives `next` the forms of the variables, or else widens `initial` for another attempt.
  bool Conform(Items& next) {
    bool fits = true;
    for (int i = 0; i < next.size(); ++i) {
      const std::optional<Item> wider = Widen(next[i], initial_[i]);
      if (!wider) {
        l_.Refuse("a variable changes its shape");
        return false;
      }
      next[i] = *wider;
      // Room for the most that each trip may keep can be far more than the trips do keep.
      const std::optional<Range>& step = variables_[i].step;
      if (next[i].list && !IsInvariant(body_, i) && (!step || step->high > 0) &&
          (!step || !step->exact() || next[i].list->dtype == DType::kVariant) &&
          BytesOf(Flatten(next[i].rows)) > kMostSpeculativeBytes) {
        l_.Refuse("its lists would need gigabytes in the worst case");
        return false;
      }
      if (!SameForm(next[i], initial_[i])) fits = false;
    }
    return fits;
  }

  // The loop carries the trip's number, the variables, and as far as it needs them the condition's
  // verdict and the state. The condition is computed before the loop and at the end of each trip.
  bool Write() {
    const Wide work = trips_.high * inner_trips_;
    const bool burns = writer_.options().fueled && work > kMostUnfueledTrips;
    const bool counted = trips_.exact() && !burns && !cond_checks_ && next_guess_ == 0;
    Values operands = Carried(initial_);
    operands.insert(operands.begin(),
                    Integer(builder_, trips_.high < INT32_MAX ? DType::kInt32 : DType::kInt64, 0));
    Values parameters = builder_.DeclareLike(operands), results;
    Value& state = writer_.progress().state;
    const Value entry = state = builder_.Declare(DType::kInt64, {});
    Items next, verdict;
    bool fits = false;
    const std::string block = builder_.Block([&] {
      const Value& trip = parameters[0];
      if (burns) state = Maximum(state - static_cast<double>(inner_trips_), 0);
      if (next_guess_ > 0) {
        writer_.Require(trip < static_cast<double>(trips_.high), {"", &body_, next_guess_});
      }
      const Range earlier = {0, std::max<Wide>(trips_.high - 1, 0)};
      if (!Run(body_, Variables(parameters, earlier), next)) return;
      fits = Conform(next);
      results = Carried(next);
      results.insert(results.begin(), trip + 1);
      if (fits && !counted) Run(cond_, next, verdict);
    });
    if (!l_.status().ok()) return false;
    if (!fits) {
      writer_.progress() = before_;
      for (int i = 0; i < next.size(); ++i) initial_[i] = *Widen(initial_[i], next[i]);
      return false;
    }

    const Value exit = std::exchange(state, before_.state);
    const size_t verdict_at = operands.size();
    if (!counted) {
      results.push_back(verdict[0].value);
      if (!Run(cond_, initial_, verdict)) return false;
      operands.push_back(verdict[0].value);
      parameters.push_back(builder_.Declare(DType::kBool, {}));
    }
    const bool carries_state =
        exit.id != entry.id || (!counted && state.id != writer_.first_state().id);
    if (carries_state) {
      operands.push_back(state);
      parameters.push_back(entry);
      results.push_back(exit);
    }
    const std::string test = builder_.Region(operands, [&](const Values& in) {
      if (counted) return Values{in[0] < static_cast<double>(trips_.high)};
      return Values{carries_state ? in[verdict_at] & (in.back() > 0) : in[verdict_at]};
    });
    const Values final = builder_.DeclareLike(operands);
    builder_.Emit(final, "stablehlo.while", operands, "",
                  test + ", " + builder_.Region(parameters, block, results));
    if (carries_state) state = final.back();
    Writer::Progress& progress = writer_.progress();
    progress.burns_fuel = progress.burns_fuel || burns;
    progress.unfueled_trips =
        std::max(before_.unfueled_trips,
                 static_cast<int64_t>(std::min<Wide>(burns ? 1 : work, kMostUnfueledTrips)));
    for (Item& item : Variables(final, trips_)) l_.Output(std::move(item));
    return true;
  }

  Lowering& l_;
  Writer& writer_;
  Builder& builder_;
  const Graph& cond_;
  const Graph& body_;
  Items& initial_;
  const Writer::Progress before_;

  std::vector<Variable> variables_;
  Range trips_;
  int64_t inner_trips_ = 1;
  int64_t next_guess_ = 0;    // If `trips_` ends at a guess.
  bool cond_checks_ = false;  // Whether the condition may fail.
};

}  // namespace

Values Repeat(int64_t count, const Values& variables,
              absl::FunctionRef<Values(const Value&, const Values&)> step) {
  Builder& builder = *variables[0].builder;
  Values operands = variables;
  operands.push_back(Integer(builder, DType::kInt32, 0));
  const std::string test = builder.Region(
      operands, [&](const Values& in) { return Values{in.back() < static_cast<double>(count)}; });
  const std::string body = builder.Region(operands, [&](const Values& in) {
    Values next = step(in.back(), Values(in.begin(), in.end() - 1));
    next.push_back(in.back() + 1);
    return next;
  });
  Values final = builder.DeclareLike(operands);
  builder.Emit(final, "stablehlo.while", operands, "", test + ", " + body);
  final.pop_back();
  return final;
}

void LowerLoop(Lowering& lowering) {
  if (lowering.op().attr("body").As<Graph>().nesting >= kMostNesting) {
    lowering.Refuse(Message("loops and branches nest more than ", kMostNesting, " deep"));
    return;
  }
  Items initial(lowering.num_inputs());
  for (int i = 0; i < initial.size(); ++i) initial[i] = lowering.item(i);
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    if (LoopWriter(lowering, initial).Attempt() || !lowering.status().ok()) return;
  }
  lowering.Refuse("its lists keep growing");
}

}  // namespace ug::hlo
