// Calls every public function with valid arguments, and then with each of them wrong in each way.

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "gtest/gtest.h"
#include "tests/c_api/misuse/entry.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

// An outcome is a code, or one of these.
constexpr UG_Code kEither = -1;  // Success, or a failure that keeps all the rules.
constexpr UG_Code kAnyError = -2;

// Replaces or alters one valid argument.
struct Mistake {
  std::string description;
  UG_Code outcome;
  std::function<void(World&, Value&)> make;
  std::string message_part;
  bool uses_dead_handle = false;
  int overlaps = -1;  // The position of an output array, which this argument is too.
};

bool Checking() { return UG_NumLiveHandles() >= 0; }

bool Suits(Kind kind, Need need) {
  const bool graph = kind == Kind::kTracing || kind == Kind::kFinalized;
  switch (need) {
    case Need::kGraph:
      return graph;
    case Need::kValues:
      return !graph;
    case Need::kTape:
      return kind == Kind::kTape;
    case Need::kScope:
      return kind == Kind::kScope;
    case Need::kPlainEager:
      return kind == Kind::kEager || kind == Kind::kScope || kind == Kind::kCancelled;
    default:
      return true;
  }
}

bool TakesInputs(const Entry& entry) { return std::string_view(entry.name).ends_with("Taking"); }

class Mistakes : public std::vector<Mistake> {
 public:
  Mistakes(const Entry& entry, int position) : entry_(entry), p_(entry.parameters[position]) {
    if (p_.role > Role::kStatus && p_.role <= Role::kOutput) AddForPointer();
    if (p_.role == Role::kContext) AddForContext();
    if (p_.role == Role::kTensor || p_.role == Role::kTensors) AddForTensor();
    // A call that takes its inputs may put its outputs in their place.
    if (p_.role == Role::kTensors && !TakesInputs(entry)) AddForOverlap();
    if (p_.role == Role::kCount) AddForCount();
    if (p_.name == std::string_view("taken")) AddForPositions();
    if (p_.role == Role::kString || p_.role == Role::kStrings) {
      for (const char* text : {"", "\xff%s%n/:^"})
        Set(std::string("'") + text + "'", kEither, text);
    }
    if (p_.role == Role::kIndex || p_.role == Role::kEnum) {
      Integers({-1}, p_.may_be_unknown ? kEither : kAnyError);
      Integers({INT_MIN, -2, 1000, INT_MAX}, kAnyError);
    }
    if (p_.role == Role::kFlags) Integers({1 << 20, UINT_MAX}, UG_INVALID_ARGUMENT);
    if (p_.role == Role::kNumber || p_.role == Role::kIntegers) {
      Integers({INT64_MIN, INT_MIN, -1, 0, int64_t{1} << 40, INT64_MAX}, kEither);
    }
    if (p_.role == Role::kReal) {
      for (const double real : {double{NAN}, double{INFINITY}, -1e300, 0.0}) {
        push_back({std::to_string(real), kEither, [=](World&, Value& v) { v.real = real; }});
      }
    }
  }

 private:
  // The argument, or the first element if it is an array of pointers.
  void*& Target(Value& v) const { return p_.is_array ? *As<void**>(v) : v.pointer; }

  void Set(std::string description, UG_Code outcome, const void* pointer) {
    push_back({std::move(description), outcome,
               [this, pointer](World&, Value& v) { Target(v) = const_cast<void*>(pointer); }});
  }

  void Integers(std::initializer_list<int64_t> numbers, UG_Code outcome) {
    for (const int64_t number : numbers) {
      push_back({std::to_string(number), outcome, [this, number](World&, Value& v) {
                   (p_.is_array ? *As<int64_t*>(v) : v.integer) = number;
                 }});
    }
  }

  void AddForPointer() {
    const bool may_have_default = entry_.may_refuse && p_.role == Role::kString;
    const UG_Code outcome = p_.nullable ? UG_OK : may_have_default ? kEither : UG_INVALID_ARGUMENT;
    push_back({"NULL", outcome, [](World&, Value& v) { v.pointer = nullptr; },
               may_have_default ? "" : "NULL"});
    if (p_.role == Role::kTensors || p_.role == Role::kStrings) {
      Set("NULL inside", p_.nullable_elements ? UG_OK : UG_INVALID_ARGUMENT, nullptr);
    }
    const bool holds_handle = p_.role == Role::kContext || p_.role == Role::kTensor ||
                              p_.role == Role::kTensors || p_.is_deletable;
    if (!Checking() || !holds_handle) return;
    // A handle may have several references.
    push_back({"dead", UG_FAILED_PRECONDITION,
               [this](World& w, Value& v) {
                 while (w.Discard(Target(v))) continue;
               },
               "was released or deleted", true});
  }

  void AddForContext() {
    for (int k = 0; k <= static_cast<int>(Kind::kOrphan); ++k) {
      const auto kind = static_cast<Kind>(k);
      const bool takes_status =
          std::ranges::count(entry_.parameters, Role::kStatus, &Parameter::role);
      const UG_Code outcome = kind == Kind::kOrphan && takes_status ? UG_FAILED_PRECONDITION
                              : Suits(kind, p_.need)                ? kEither
                                                                    : UG_INVALID_ARGUMENT;
      push_back({"of kind " + std::to_string(k), outcome,
                 [kind](World& w, Value& v) { v.pointer = w.Context(kind); }});
    }
  }

  void AddForTensor() {
    const std::pair<const char*, UG_Tensor* (*)(World&)> others[] = {
        {"a list", [](World& w) { return w.List(); }},
        {"of an ended trace", [](World& w) { return w.Escaped(); }},
        {"empty", [](World& w) { return w.Floats({0}); }},
        {"a bool", [](World& w) { return w.Filled(UG_BOOL, {}, 1); }},
    };
    for (const auto& other : others) {
      push_back({other.first, kEither,
                 [this, other](World& w, Value& v) { Target(v) = other.second(w); }});
    }
  }

  void AddForOverlap() {
    for (int i = 0; entry_.parameters[i].name != nullptr; ++i) {
      const Parameter& other = entry_.parameters[i];
      if (other.role != Role::kOutputs) continue;
      push_back({.description = other.name,
                 .outcome = UG_INVALID_ARGUMENT,
                 .make = [](World&, Value&) {},
                 .message_part = "overlaps",
                 .overlaps = i});
    }
  }

  void AddForCount() {
    Integers({-1}, p_.may_be_unknown ? kEither : UG_INVALID_ARGUMENT);
    Integers({-2, INT_MIN}, UG_INVALID_ARGUMENT);
    Integers({0, World::kMany}, kEither);
    // With an array, the count would be a lie that no function can detect.
    if (std::ranges::none_of(entry_.parameters, &Parameter::is_array))
      Integers({INT_MAX}, p_.unbounded ? kEither : kAnyError);
  }

  void AddForPositions() {
    for (const int32_t position : {INT_MIN, -1, 1, INT_MAX}) {
      push_back({std::to_string(position), UG_INVALID_ARGUMENT,
                 [position](World&, Value& v) { *As<int32_t*>(v) = position; }, "must ascend"});
    }
  }

  const Entry& entry_;
  const Parameter& p_;
};

// What a call is given for its status.
enum class Given { kOk, kNull, kFailed, kDead };

// One call, and the rules that it must keep.
class Trial {
 public:
  Trial(const Entry& entry, UG_Inference* inference) : entry_(entry) {
    world_.inference = inference;
    for (const Parameter& p : entry.parameters) {
      if (p.name == nullptr) break;
      if (p.role == Role::kStatus) status_at_ = static_cast<int>(arguments_.size());
      arguments_.push_back(p.sample(world_));
    }
  }

  // Returns whether the call failed, or `failed_with_status` where nothing can tell.
  bool Run(int position, const Mistake& mistake, Given given, bool failed_with_status) {
    if (position >= 0) mistake.make(world_, arguments_[position]);
    if (mistake.overlaps >= 0) arguments_[position] = arguments_[mistake.overlaps];
    EXPECT_STREQ(UG_GetMessage(world_.status), "") << "the samples could not be made";
    if (status_at_ >= 0) PrepareStatus(given);

    if (TakesInputs(entry_)) GiveUpTakenInput();
    result_ = entry_.call(arguments_.data());
    UG_FailAllocations(0, 0, nullptr);

    bool failed = given != Given::kOk || status_at_ < 0 ? failed_with_status : CheckStatus(mistake);
    if (given == Given::kFailed) {
      EXPECT_STREQ(UG_GetMessage(status()), "earlier");
    }
    if (status_at_ < 0) failed = mistake.outcome != UG_OK && mistake.outcome != kEither;
    CheckResult(failed, mistake, given);
    CheckOutputs(failed);
    const bool dead = given == Given::kDead || mistake.uses_dead_handle;
    EXPECT_EQ(UG_TakeHandleError(nullptr), dead ? UG_FAILED_PRECONDITION : UG_OK);
    CleanUp(failed);
    return failed;
  }

 private:
  UG_Status* status() const { return As<UG_Status*>(arguments_[status_at_]); }

  // Zero if there is no such parameter.
  Value Argument(std::string_view name) const {
    for (int i = 0; i < arguments_.size(); ++i) {
      if (entry_.parameters[i].name == name) return arguments_[i];
    }
    return {};
  }

  // The call releases it whatever the outcome, unless the positions are at fault.
  void GiveUpTakenInput() {
    const auto* inputs = As<UG_Tensor* const*>(Argument("inputs"));
    const auto* taken = As<const int32_t*>(Argument("taken"));
    if (inputs == nullptr || taken == nullptr || Argument("num_taken").integer != 1) return;
    if (*taken >= 0 && *taken < Argument("num_inputs").integer) world_.Disown(inputs[*taken]);
  }

  void PrepareStatus(Given given) {
    if (given == Given::kFailed) UG_SetStatus(status(), UG_DATA_LOSS, "earlier");
    if (given == Given::kDead) world_.Discard(status());
    if (given == Given::kNull) arguments_[status_at_] = {};
  }

  bool CheckStatus(const Mistake& mistake) {
    const UG_Code code = UG_GetCode(status());
    const std::string message = UG_GetMessage(status());
    EXPECT_NE(code, UG_INTERNAL) << message;
    if (mistake.outcome == kAnyError) {
      EXPECT_NE(code, UG_OK);
    }
    if (mistake.outcome >= 0) {
      EXPECT_EQ(code, mistake.outcome) << message;
    }
    if (entry_.returns == Returns::kCode) {
      EXPECT_EQ(result_.integer, code);
    }
    if (code == UG_OK) return false;
    EXPECT_NE(message, "");
    EXPECT_NE(message.find(mistake.message_part), std::string::npos) << message;
    return true;
  }

  bool IsNeutral() const {
    const Value& neutral = entry_.neutral;
    if (entry_.returns == Returns::kText && neutral.pointer != nullptr) {
      return result_.pointer != nullptr &&
             std::string_view(As<const char*>(result_)) == As<const char*>(neutral);
    }
    return result_.integer == neutral.integer && result_.pointer == neutral.pointer &&
           std::isnan(result_.real) == std::isnan(neutral.real);
  }

  void CheckResult(bool failed, const Mistake& mistake, Given given) {
    if (entry_.returns == Returns::kNothing) return;
    if (entry_.returns == Returns::kCode) {
      EXPECT_EQ(result_.integer != UG_OK, failed);
      if (given == Given::kFailed) {
        EXPECT_EQ(result_.integer, UG_DATA_LOSS);
      }
    } else if (failed) {
      // A status that is dead does not read as OK, as NULL does.
      const bool reads_status =
          status_at_ < 0 && entry_.parameters[0].name == std::string("status");
      EXPECT_EQ(IsNeutral(), !(reads_status && mistake.uses_dead_handle));
    } else if (!mistake.make && (entry_.neutral.integer == -1 || entry_.dispose != nullptr)) {
      EXPECT_FALSE(IsNeutral()) << "the samples are not valid";
    }
  }

  // All of an output array is written, with NULL on failure, and nothing beyond it.
  void CheckOutputs(bool failed) {
    for (int i = 0; i < arguments_.size(); ++i) {
      const Parameter& p = entry_.parameters[i];
      void** const outputs = As<void**>(arguments_[i]);
      if ((p.role != Role::kOutputs && p.role != Role::kOutput) || outputs == nullptr) continue;
      const int64_t length =
          p.counted_by >= 0 ? std::max<int64_t>(arguments_[p.counted_by].integer, 0) : p.length;
      EXPECT_EQ(outputs[length], world_.unwritten()) << p.name;
      ASSERT_EQ(std::count(outputs, outputs + length, world_.unwritten()), 0) << p.name;
      if (failed) {
        ASSERT_EQ(std::count(outputs, outputs + length, nullptr), length) << p.name;
      }
      for (int j = 0; j < length && p.dispose != nullptr; ++j) p.dispose(outputs[j]);
    }
  }

  void CleanUp(bool failed) {
    if (entry_.dispose != nullptr) entry_.dispose(result_.pointer);
    const std::string_view name = entry_.name;
    if (name.starts_with("UG_Delete") || name.starts_with("UG_Release")) {
      world_.Disown(arguments_[0].pointer);
    }
    const auto passed = [&](std::string_view parameter) {
      return Argument(parameter).pointer != nullptr;
    };
    const bool has_destructor = (passed("user") && passed("destroy")) || passed("managed");
    world_.Clear();
    EXPECT_EQ(world_.destructions, has_destructor && (failed || !entry_.keeps_user) ? 1 : 0);
    EXPECT_EQ(UG_TakeHandleError(world_.status), UG_OK) << UG_GetMessage(world_.status);
  }

  const Entry& entry_;
  World world_;
  std::vector<Value> arguments_;
  int status_at_ = -1;
  Value result_;
};

class Misuse : public testing::TestWithParam<const Entry*> {
 protected:
  Misuse() {
    std::filesystem::current_path(folder_.path());
    // Open MPI is then one rank, with no daemon and nothing beyond loopback.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_oob_tcp_if_include", "lo", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
  }
  ~Misuse() override { std::filesystem::current_path(before_); }

  static bool Try(UG_Inference* inference, int position, const Mistake& mistake, Given given,
                  bool failed_with_status) {
    const Entry& entry = *GetParam();
    SCOPED_TRACE((position >= 0 ? entry.parameters[position].name : "all") + std::string(" is ") +
                 mistake.description + ", status " + std::to_string(static_cast<int>(given)));
    const int64_t live = UG_NumLiveHandles();
    const bool failed = Trial(entry, inference).Run(position, mistake, given, failed_with_status);
    EXPECT_EQ(UG_NumLiveHandles(), live) << "a handle has leaked";
    return failed;
  }

  static void TryAll(UG_Inference* inference) {
    const Entry& entry = *GetParam();
    const bool sticky = std::ranges::count(entry.parameters, Role::kStatus, &Parameter::role) > 0;
    const Mistake none{"valid", entry.may_refuse ? kEither : UG_OK};
    const bool refused = Try(inference, -1, none, Given::kOk, false);
    if (HasFailure()) return;
    if (sticky) {
      Try(inference, -1, none, Given::kNull, refused);
      Try(inference, -1, none, Given::kFailed, true);
      if (Checking()) Try(inference, -1, none, Given::kDead, true);
    }
    for (int position = 0; entry.parameters[position].name != nullptr; ++position) {
      const Mistakes mistakes(entry, position);
      for (Mistake mistake : mistakes) {
        if (refused && mistake.uses_dead_handle) continue;
        if (refused) {  // The call may end before it comes to this argument.
          mistake.outcome = mistake.outcome > UG_OK ? kAnyError : kEither;
          mistake.message_part = "";
        }
        const bool failed = Try(inference, position, mistake, Given::kOk, false);
        if (sticky && failed) Try(inference, position, mistake, Given::kNull, true);
      }
    }
  }

 private:
  const std::filesystem::path before_ = std::filesystem::current_path();
  const Folder folder_;
};

TEST_P(Misuse, GivesAStatusOrTheNeutralValue) { World::WithInference(TryAll); }

std::vector<const Entry*> Callable() {
  std::vector<const Entry*> entries;
  for (const Entry& entry : Entries()) {
    if (Checking() || !entry.needs_handle_checks) entries.push_back(&entry);
  }
  return entries;
}

INSTANTIATE_TEST_SUITE_P(, Misuse, testing::ValuesIn(Callable()),
                         [](const auto& info) { return std::string(info.param->name); });

}  // namespace
}  // namespace ug::test
