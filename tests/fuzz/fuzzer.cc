// Connects a target to libFuzzer:
//
//   unigrad_fuzzer --target=NAME --prepare=FOLDER    writes FOLDER/seeds/* and FOLDER/dictionary
//   unigrad_fuzzer --target=NAME [libFuzzer's flags] [folders to fuzz, or files to run]
//
// Most inputs are mostly text, where a changed byte is only a syntax error. So most mutations here
// are of whole words and lines.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace ug::fuzz {
namespace {

const char* const kEdgeNumbers[] = {"0",
                                    "1",
                                    "-1",
                                    "2",
                                    "-2",
                                    "3",
                                    "-3",
                                    "5",
                                    "8",
                                    "17",
                                    "32",
                                    "33",
                                    "65",
                                    "257",
                                    "65536",
                                    "2147483647",
                                    "-2147483648",
                                    "2147483648",
                                    "4294967296",
                                    "4611686018427387904",
                                    "9223372036854775807",
                                    "-9223372036854775808",
                                    "0.5",
                                    "1e30",
                                    "1e-45",
                                    "inf",
                                    "nan"};

bool InWord(char c) {
  return std::isalnum(static_cast<uint8_t>(c)) != 0 || c == '_' || c == '-' || c == '.';
}

bool IsNumber(const std::string& word) {
  return std::isdigit(static_cast<uint8_t>(word[word.size() > 1 && word[0] == '-'])) != 0;
}

struct Word {
  size_t start;
  std::string text;
  // Words are likely to fit in each other's places if this is the same: the characters around.
  std::string place;
};

std::vector<Word> WordsOf(const std::string& text) {
  std::vector<Word> words;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::find_if_not(text.begin() + start, text.end(), InWord) - text.begin();
    if (end == start) continue;
    const bool after_field = start >= 5 && text.substr(start - 3, 3).find(':') != std::string::npos;
    const size_t before = after_field ? 5 : std::min<size_t>(start, 1);
    words.push_back({start, text.substr(start, end - start),
                     text.substr(start - before, before) + text.substr(end, 1)});
  }
  return words;
}

class Mutator {
 public:
  explicit Mutator(Texts seeds) : seeds_(std::move(seeds)) {
    for (const std::string& seed : seeds_) {
      for (const Word& word : WordsOf(seed)) {
        if (!IsNumber(word.text)) known_[word.place].insert(word.text);
      }
    }
  }

  void Prepare(const std::string& folder) const {
    std::filesystem::create_directories(folder + "/seeds");
    for (size_t i = 0; i < seeds_.size(); ++i) {
      std::ofstream(folder + "/seeds/" + std::to_string(i), std::ios::binary) << seeds_[i];
    }
    std::set<std::string> words(std::begin(kEdgeNumbers), std::end(kEdgeNumbers));
    for (const auto& [place, known] : known_) words.insert(known.begin(), known.end());
    std::ofstream dictionary(folder + "/dictionary");
    for (const std::string& word : words) dictionary << '"' << word.substr(0, 60) << "\"\n";
  }

  // Leaves `text` as it is when it is the turn of libFuzzer's mutations of bytes.
  void Mutate(std::string& text, unsigned seed) {
    random_.seed(seed);
    const std::vector<Word> words = WordsOf(text);
    const size_t choice = Below(10);
    if (words.empty() || choice < 2) return;
    if (choice == 2) return MutateLines(text);

    const Word* word = &words[Below(words.size())];
    for (int tries = 0; choice > 5 && tries < 20 && !IsNumber(word->text); ++tries) {
      word = &words[Below(words.size())];
    }
    if (choice == 9 && IsNumber(word->text)) {
      // A longer or shorter list.
      const size_t end = word->start + word->text.size();
      if (text[end] == ',' && Below(2) == 0) {
        text.erase(word->start, word->text.size() + 1);
      } else {
        text.insert(end, "," + std::to_string(Below(4)));
      }
      return;
    }
    // Sizes and dtypes often have to change together.
    const std::string other = Replacement(*word, words);
    const bool everywhere = Below(3) == 0;
    for (auto each = words.rbegin(); each != words.rend(); ++each) {
      if (&*each == word || (everywhere && each->text == word->text)) {
        text.replace(each->start, each->text.size(), other);
      }
    }
  }

 private:
  size_t Below(size_t count) { return random_() % count; }

  std::string Replacement(const Word& word, const std::vector<Word>& neighbours) {
    if (IsNumber(word.text)) {
      return Below(3) == 0 ? std::to_string(Below(6))
                           : kEdgeNumbers[Below(std::size(kEdgeNumbers))];
    }
    const std::set<std::string>& known = known_[word.place];
    Texts fitting(known.begin(), known.end());
    if (fitting.empty() || Below(3) == 0) {
      fitting.clear();
      for (const Word& other : neighbours) {
        if (other.place == word.place) fitting.push_back(other.text);
      }
    }
    return fitting[Below(fitting.size())];
  }

  // The start and length of a line, with its end.
  std::pair<size_t, size_t> AnyLine(const std::string& text) {
    const size_t start = text.rfind('\n', Below(text.size())) + 1;
    return {start, std::min(text.find('\n', start), text.size() - 1) + 1 - start};
  }

  // Drops a line, or adds one of this text or of a seed.
  void MutateLines(std::string& text) {
    const auto [start, length] = AnyLine(text);
    if (Below(3) == 0) {
      text.erase(start, length);
      return;
    }
    const std::string source = Below(2) == 0 ? text : seeds_[Below(seeds_.size())];
    const auto [from, count] = AnyLine(source);
    text.insert(start, source, from, count);
  }

  Texts seeds_;
  std::map<std::string, std::set<std::string>> known_;
  std::mt19937 random_;
};

const Target* target = nullptr;

Mutator& TheMutator() {
  static Mutator mutator(target->seeds());
  return mutator;
}

}  // namespace

// libFuzzer passes over flags that start with two dashes.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const Texts arguments(*argv, *argv + *argc);
  for (const Target* each : kTargets) {
    if (std::ranges::count(arguments, std::string("--target=") + each->name) > 0) target = each;
  }
  if (target == nullptr) {
    for (const Target* each : kTargets) std::fprintf(stderr, "give --target=%s\n", each->name);
    std::exit(2);
  }
  if (arguments.back().starts_with("--prepare=")) {
    TheMutator().Prepare(arguments.back().substr(arguments.back().find('=') + 1));
    std::exit(0);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string complaint = target->check(std::string(data, data + size));
  if (complaint.empty()) return 0;
  std::fprintf(stderr, "COMPLAINT: %s\n", complaint.c_str());
  std::abort();
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  const std::string before(data, data + size);
  std::string text = before;
  TheMutator().Mutate(text, seed);
  if (text == before || text.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::ranges::copy(text, data);
  return text.size();
}

}  // namespace ug::fuzz
