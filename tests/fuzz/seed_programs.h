// The programs that fuzzing starts from, in the syntax of tests/support/program.h.

#ifndef UNIGRAD_TESTS_FUZZ_SEED_PROGRAMS_H_
#define UNIGRAD_TESTS_FUZZ_SEED_PROGRAMS_H_

#include "tests/fuzz/targets.h"

namespace ug::fuzz {

// A call for each small row of the op table.
Texts ProgramsOfOpTable();
// Those of a file in tests/fuzz/seeds, where blank lines part them.
Texts ProgramsOfFile(const std::string& name);

}  // namespace ug::fuzz

#endif  // UNIGRAD_TESTS_FUZZ_SEED_PROGRAMS_H_
