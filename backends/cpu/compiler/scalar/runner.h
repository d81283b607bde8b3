// A translation that is ready to run: as machine code where there can be some.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_RUNNER_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_RUNNER_H_

#include <memory>
#include <new>

#include "backends/cpu/compiler/scalar/translate.h"
#include "backends/cpu/jit/jit.h"
#include "backends/cpu/scalar/machine.h"

namespace ug::scalar {

class Runner {
 public:
  // Null unless it would be faster than a plan, by at least `margin`: see WorthOf.
  static std::unique_ptr<const Runner> IfFaster(std::optional<Translation> translation,
                                                int64_t margin);

  explicit Runner(Translation source)
      : translation(std::move(source)), native_(cpu::jit::CompileProgram(translation.program)) {}

  // Runs the program so many `times`. Before each, connect(machine, i) sets the machine's pointers
  // to the inputs and outputs.
  template <typename Connect>
  Status Run(Evaluator& evaluator, int64_t times, Connect connect) const {
    const Program& program = translation.program;
    Machine machine(program, native_ ? native_->spilled_packets() : std::ssize(program.lanes),
                    evaluator);
    for (const auto& [pointer, table] : translation.tables) {
      machine.pointers()[pointer] = table->mutable_data();
    }
    for (int64_t i = 0; i < times && machine.status.ok(); ++i) {
      connect(machine, i);
      if (native_) {
        native_->Function<cpu::jit::NativeProgram>(0)(&machine, machine.pointers());
      } else {
        machine.Interpret();
      }
    }
    if (!machine.status.ok() && absl::IsResourceExhausted(machine.status)) throw std::bad_alloc();
    return std::move(machine.status);
  }

  const Translation translation;

 private:
  const std::unique_ptr<const cpu::jit::MachineCode> native_;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_RUNNER_H_
