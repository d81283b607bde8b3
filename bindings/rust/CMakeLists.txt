# Cargo builds the crate; here its tests run against the library of this build.
if(NOT UNIGRAD_BUILD_TESTS OR UNIGRAD_INSTRUMENTED)
  return()
endif()

add_test(NAME rust COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test $<TARGET_FILE_DIR:unigrad>
                           ${CMAKE_CURRENT_BINARY_DIR}/target)
set_tests_properties(rust PROPERTIES SKIP_RETURN_CODE 77
                                     ENVIRONMENT UNIGRAD_PJRT_PLUGIN=${xla_plugin})
