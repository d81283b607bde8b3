// Runs the `unigrad` command in a folder of the test's own.

#ifndef UNIGRAD_TESTS_TOOLS_COMMAND_FIXTURE_H_
#define UNIGRAD_TESTS_TOOLS_COMMAND_FIXTURE_H_

#include "tests/support/fixture.h"
#include "tests/support/folder.h"
#include "tests/support/zip.h"

namespace ug::test {

class CommandTest : public ApiTest {
 protected:
  void Save(const std::string& name, UG_Tensor* tensor) {
    UG_SaveNpy(folder.Path(name).c_str(), tensor, status);
  }
  UG_Tensor* Load(const std::string& name) {
    return UG_LoadNpyWithFlags(ctx, folder.Path(name).c_str(), UG_LOAD_AS_STORED, status);
  }
  // Of the folder's .npy files, by key.
  void SaveNpz(const std::string& name,
               const std::vector<std::pair<std::string, std::string>>& files) const {
    std::vector<Zipped> members;
    members.reserve(files.size());
    for (const auto& [key, file] : files) {
      members.push_back({key + ".npy", folder.Read(file), members.size() % 2 == 1});
    }
    folder.Write(name, Zip(members));
  }

  Folder::Outcome Unigrad(const std::string& arguments, const std::string& before = "") const {
    return folder.Run(before + " '" UNIGRAD_COMMAND "' " + arguments);
  }
  // What a run that must succeed in silence prints.
  std::string Output(const std::string& arguments, const std::string& before = "") const {
    const Folder::Outcome outcome = Unigrad(arguments, before);
    EXPECT_EQ(outcome.code, 0) << arguments;
    EXPECT_EQ(outcome.err, "") << arguments;
    return outcome.out;
  }

  const Folder folder;
};

inline testing::AssertionResult Has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
}

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_TOOLS_COMMAND_FIXTURE_H_
