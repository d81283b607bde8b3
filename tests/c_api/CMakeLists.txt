# The checks that are made from the public headers, by the scripts in tools/api.
set(tools ${PROJECT_SOURCE_DIR}/tools/api)
set(python ${PROJECT_SOURCE_DIR}/tools/python -B)
file(GLOB inputs CONFIGURE_DEPENDS ${tools}/*.py
  ${PROJECT_SOURCE_DIR}/c_api/include/unigrad/*.h ${PROJECT_SOURCE_DIR}/extensions/mpi/include/unigrad/*.h)
set(mpi_library $<TARGET_NAME_IF_EXISTS:unigrad_mpi>)

add_library(hooked SHARED plugins/hooked.c)
target_link_libraries(hooked PUBLIC unigrad)
add_library(dependent MODULE plugins/dependent.c)
target_link_libraries(dependent PRIVATE hooked)
set_target_properties(hooked dependent PROPERTIES PREFIX "")
add_dependencies(c_api_test dependent)
target_link_libraries(c_api_test PRIVATE ${CMAKE_DL_LIBS})

add_custom_command(OUTPUT entries.cc
  COMMAND ${python} ${tools}/misuse.py entries.cc $<$<BOOL:${mpi_library}>:--mpi>
  DEPENDS ${inputs} VERBATIM)
file(GLOB sources CONFIGURE_DEPENDS misuse/*.cc)
add_executable(misuse_test ${sources} entries.cc)
unigrad_use_test_support(misuse_test)
target_link_libraries(misuse_test PRIVATE GTest::gtest_main ${mpi_library})
add_dependencies(misuse_test hooked)
set_source_files_properties(misuse/world.cc PROPERTIES
  COMPILE_DEFINITIONS UNIGRAD_PLUGIN="$<TARGET_FILE:hooked>")
add_test(NAME misuse_test COMMAND misuse_test --gtest_brief=1 --gtest_filter=-HandleChecks.*)
add_test(NAME misuse_test.checked COMMAND misuse_test --gtest_brief=1 --gtest_filter=-HandleChecks.*)
add_test(NAME handle_checks_test COMMAND misuse_test --gtest_brief=1 --gtest_filter=HandleChecks.*)
add_test(NAME c_api_test.checked COMMAND c_api_test --gtest_brief=1)
set_tests_properties(misuse_test.checked c_api_test.checked
  PROPERTIES ENVIRONMENT UNIGRAD_CHECK_HANDLES=1)

if(UNIGRAD_INSTRUMENTED)
  return()  # Python cannot load such a library.
endif()

set(baseline ${python} ${tools}/baseline.py $<TARGET_FILE:unigrad>)
if(TARGET unigrad_mpi)
  list(APPEND baseline $<TARGET_FILE:unigrad_mpi>)
endif()
add_custom_target(abi-baseline COMMAND ${baseline} --update VERBATIM)
add_test(NAME abi_only_grows COMMAND ${baseline})
add_test(NAME abi_baseline_test COMMAND ${python} ${tools}/test_baseline.py)
add_test(NAME files_from_headers_are_current COMMAND ${python} ${tools}/generate.py --check)
