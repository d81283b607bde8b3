#include "examples/finetune/wordpiece.h"

#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace {

using Ids = std::vector<int64_t>;

Ids Tokenize(const std::string& text, int capacity = 16) {
  std::string lines = "[PAD]\n[UNK]\n[CLS]\n[SEP]\r\nun\nunit\n##it\n##ed\n##s\n,\n'\ns";
  const std::unique_ptr<Vocabulary, decltype(&free)> vocabulary(new_vocabulary(lines.data()), free);
  Ids ids(capacity);
  ids.resize(tokenize(vocabulary.get(), text.c_str(), ids.data(), capacity));
  return ids;
}

TEST(WordPiece, TakesTheLongestPiecesOfEachWordInLowerCase) {
  EXPECT_EQ(Tokenize(" United,\n\tunit's un\bits"), (Ids{2, 5, 7, 9, 5, 10, 11, 5, 8, 3}));
  EXPECT_EQ(Tokenize(""), (Ids{2, 3}));
}

TEST(WordPiece, AWordWithAnUnknownPartOrOverAHundredLettersIsUnknown) {
  EXPECT_EQ(Tokenize("unity un " + std::string(101, 's')), (Ids{2, 1, 4, 1, 3}));
}

TEST(WordPiece, ALongTextIsCutBeforeItsSeparator) {
  EXPECT_EQ(Tokenize("un united un", 4), (Ids{2, 4, 5, 3}));
}

TEST(WordPiece, AFileWithoutTheSpecialTokensIsNoVocabulary) {
  std::string lines = "a\nb\n";
  EXPECT_EQ(new_vocabulary(lines.data()), nullptr);
}

}  // namespace
