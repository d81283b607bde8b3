# Needs TensorFlow, so it is no part of `all` or of CTest.
add_custom_target(test-interop
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  USES_TERMINAL VERBATIM)
add_dependencies(test-interop graphdef_test unigrad_command unigrad_conformance)
