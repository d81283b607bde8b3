if(SKBUILD)
  # What a wheel has besides the sources: the headers and the libraries.
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/c_api/include DESTINATION unigrad COMPONENT python)
  string(CONFIGURE [[
    execute_process(COMMAND "@Python_EXECUTABLE@" "@CMAKE_CURRENT_SOURCE_DIR@/bundle.py"
                            "$<TARGET_FILE:unigrad>" "${CMAKE_INSTALL_PREFIX}/unigrad/lib"
                    COMMAND_ERROR_IS_FATAL ANY)
  ]] steps @ONLY)
  install(CODE "${steps}" COMPONENT python)
endif()

# An interpreter that was built without a sanitizer cannot load a library that has one.
if(UNIGRAD_BUILD_TESTS AND NOT UNIGRAD_INSTRUMENTED)
  add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-tests)
  set_tests_properties(python PROPERTIES
    ENVIRONMENT "UNIGRAD_LIBRARY=$<TARGET_FILE:unigrad>;UNIGRAD_PJRT_PLUGIN=${xla_plugin}"
    TIMEOUT 600)
endif()
