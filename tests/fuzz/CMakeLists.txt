add_library(unigrad_fuzz_targets OBJECT files.cc graph.cc onnx.cc ops.cc saved_model.cc seed_programs.cc targets.cc)
unigrad_use_test_support(unigrad_fuzz_targets)
unigrad_add_test(fuzz_replay_test SOURCES replay_test.cc
  LIBRARIES unigrad_fuzz_targets unigrad_op_rows unigrad_test_support)

# Only `make fuzz` builds it, with the fuzz preset. It is declared in every tree for clang-tidy.
add_executable(unigrad_fuzzer EXCLUDE_FROM_ALL fuzzer.cc)
unigrad_use_test_support(unigrad_fuzzer)
target_link_libraries(unigrad_fuzzer PRIVATE unigrad_fuzz_targets unigrad_op_rows)
target_link_options(unigrad_fuzzer PRIVATE -fsanitize=fuzzer)
