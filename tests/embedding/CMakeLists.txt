add_library(unigrad_workloads OBJECT sweep.cc workloads.cc)
unigrad_use_test_support(unigrad_workloads)

unigrad_add_test(embedding_test
  SOURCES limits_test.cc memory_test.cc process_test.cc stopping_test.cc
  LIBRARIES unigrad_test_support unigrad_workloads)
set_source_files_properties(process_test.cc PROPERTIES
  COMPILE_DEFINITIONS UNIGRAD_COMMAND="$<TARGET_FILE:unigrad_command>")
add_dependencies(embedding_test unigrad_command)

# ThreadSanitizer does not let a program replace operator new.
if(NOT UNIGRAD_SANITIZE MATCHES thread)
  unigrad_add_test(system_test SOURCES system_test.cc
    LIBRARIES unigrad_test_support unigrad_workloads ${CMAKE_DL_LIBS})
endif()

add_executable(unload unload.c)
target_include_directories(unload PRIVATE ${PROJECT_SOURCE_DIR}/c_api/include)
target_link_libraries(unload PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(unload unigrad)
add_test(NAME unload COMMAND unload $<TARGET_FILE:unigrad>)

# What takes minutes or gigabytes.
add_custom_target(test_embedding_in_full USES_TERMINAL
  COMMAND embedding_test --gtest_also_run_disabled_tests)
if(TARGET system_test)
  add_custom_command(TARGET test_embedding_in_full POST_BUILD
    COMMAND system_test --gtest_also_run_disabled_tests)
endif()
