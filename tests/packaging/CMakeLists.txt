# Tests of the library as it ships; each is a function in ./check.

function(unigrad_add_check name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${name} ${ARGN}
           COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endfunction()

set(headers ${PROJECT_SOURCE_DIR}/c_api/include)
unigrad_add_check(installed_copy_serves_pkg_config_and_cmake ${PROJECT_BINARY_DIR})
unigrad_add_check(each_header_compiles_alone_as_c99_and_cpp ${headers})
unigrad_add_check(exports_are_exactly_the_declared_functions $<TARGET_FILE:unigrad> ${headers})
unigrad_add_check(stripped_library_is_under_12_mb $<TARGET_FILE:unigrad>)

if(NOT TARGET unigrad_avx2)
  return()
endif()
unigrad_add_check(wide_code_shares_no_symbol_with_the_baseline
                  $<TARGET_OBJECTS:unigrad_avx2> $<TARGET_OBJECTS:unigrad_avx512>)

# A CPU without AVX, where one leaked wide instruction is fatal. The ops reach each table of routines,
# eagerly and compiled.
set(ops AddV2 Tanh Cast SelectV2 MatMul Sum ArgMax Cumsum Softmax Transpose GatherV2 Conv2D MaxPool
        StatelessRandomNormal)
list(JOIN ops ":*/" filter)
find_program(QEMU qemu-x86_64)
add_test(NAME ops_test.nehalem
         COMMAND ${QEMU} -cpu Nehalem $<TARGET_FILE:ops_test> --gtest_brief=1 --gtest_filter=*/${filter})
if(NOT QEMU)
  set_tests_properties(ops_test.nehalem PROPERTIES DISABLED ON)
endif()
