#include "backends/cpu/compiler/scalar/runner.h"

namespace ug::scalar {

std::unique_ptr<const Runner> Runner::IfFaster(std::optional<Translation> translation,
                                               int64_t margin) {
  // How many ops of generated code take as long as one that is interpreted.
  constexpr int64_t kInterpreted = 10;
  if (!translation) return nullptr;
  const Program& program = translation->program;
  // Of a loop, only the ops between its head and its exit count. Those are the first two labels.
  const int64_t ops =
      program.labels.empty() ? std::ssize(program.ops) : program.labels[1] - program.labels[0];
  const int64_t allowed = translation->worth - margin;
  if (ops > allowed) return nullptr;
  auto runner = std::make_unique<const Runner>(*std::move(translation));
  return runner->native_ || ops * kInterpreted <= allowed ? std::move(runner) : nullptr;
}

}  // namespace ug::scalar
