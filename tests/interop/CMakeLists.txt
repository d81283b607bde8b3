# Needs TensorFlow, so it is no part of `all` or of CTest.
add_custom_target(test-interop
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  USES_TERMINAL VERBATIM)
add_dependencies(test-interop exports_test unigrad_command unigrad_conformance)

add_executable(unigrad_exports stablehlo/exports.cc)
target_link_libraries(unigrad_exports PRIVATE unigrad_bench_workloads)

# Needs jaxlib and IREE.
add_custom_target(test-stablehlo
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stablehlo/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  USES_TERMINAL VERBATIM)
add_dependencies(test-stablehlo pjrt_test unigrad_exports)

# Needs ONNX Runtime and PyTorch.
add_custom_target(test-onnx
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/onnx/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  USES_TERMINAL VERBATIM)
add_dependencies(test-onnx exports_test finetune unigrad_command)
