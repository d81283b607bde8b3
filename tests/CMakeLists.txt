find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)

# What the tests, the benchmarks and the conformance runner share.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cc)
add_library(unigrad_harness STATIC ${sources})
target_include_directories(unigrad_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(unigrad_harness PUBLIC unigrad PRIVATE Eigen3::Eigen)
if(UNIGRAD_INSTRUMENTED)
  # It visits every element that a test checks.
  target_compile_options(unigrad_harness PRIVATE -O1 -fno-sanitize=all)
endif()

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cc)
add_executable(unigrad_conformance ${sources})
target_link_libraries(unigrad_conformance PRIVATE unigrad_harness nlohmann_json::nlohmann_json)
# ONNX's node tests are read with the library's schema.
target_link_libraries(unigrad_conformance PRIVATE unigrad_onnx)
target_include_directories(unigrad_conformance SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/formats/generated)
target_compile_options(unigrad_conformance PRIVATE -O0)
if(UNIGRAD_INSTRUMENTED)
  set_target_properties(unigrad_conformance PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Tests spend their time inside the library; unoptimised they compile three times as fast.
if(NOT UNIGRAD_FUZZ)
  add_compile_options(-O0)
endif()
# The same flags for libraries and programs let them share one precompiled header.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
# ThreadSanitizer has to see how a test orders its threads. The other sanitizers watch the library.
if(UNIGRAD_SANITIZE MATCHES "address")
  add_compile_options(-fno-sanitize=all)
endif()

file(GLOB sources CONFIGURE_DEPENDS support/*.cc)
add_library(unigrad_test_support STATIC ${sources})
target_link_libraries(unigrad_test_support PUBLIC unigrad_harness GTest::gtest PRIVATE ZLIB::ZLIB)
unigrad_precompile(unigrad_test_support <gtest/gtest.h>)
if(UNIGRAD_INSTRUMENTED)
  set_property(TARGET unigrad_test_support PROPERTY PRECOMPILE_HEADERS <tests/support/fixture.h>)
  unigrad_compile_inline_code_once(unigrad_test_support)
endif()
set_source_files_properties(support/folder.cc PROPERTIES
  COMPILE_DEFINITIONS UNIGRAD_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
set_source_files_properties(support/fixture.cc PROPERTIES
  COMPILE_DEFINITIONS
  "UNIGRAD_PLUGINS=\"${CMAKE_LIBRARY_OUTPUT_DIRECTORY}\";UNIGRAD_XLA_PLUGIN=\"${xla_plugin}\"")

function(unigrad_use_test_support target)
  add_dependencies(${target} example_plugins)
  target_link_libraries(${target} PRIVATE unigrad_test_support)
  unigrad_share_precompiled(${target} unigrad_test_support)
endfunction()

# unigrad_add_test(NAME SOURCES pattern... LIBRARIES target... [EACH_ISA])
# One GoogleTest program. With EACH_ISA it runs once for every instruction set.
function(unigrad_add_test name)
  cmake_parse_arguments(arg "EACH_ISA" "" "SOURCES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  if(unigrad_test_support IN_LIST arg_LIBRARIES)
    unigrad_use_test_support(${name})
  endif()
  if(arg_EACH_ISA AND NOT UNIGRAD_INSTRUMENTED)
    foreach(isa baseline avx2 avx512)
      add_test(NAME ${name}.${isa} COMMAND ${name} --gtest_brief=1)
      set_tests_properties(${name}.${isa} PROPERTIES ENVIRONMENT UNIGRAD_ISA=${isa})
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  endif()
endfunction()

unigrad_add_test(cpu_dense_test SOURCES backends/cpu/dense/*.cc LIBRARIES unigrad_cpu EACH_ISA)
unigrad_add_test(cpu_vector_test SOURCES backends/cpu/vector/*.cc LIBRARIES unigrad_cpu EACH_ISA)
unigrad_add_test(runtime_test SOURCES core/storage/*.cc backends/stablehlo/*.cc LIBRARIES unigrad_runtime)

# Through the public header. A folder is one program, so a new test is only a new file.
foreach(folder c_api core/transforms core/checker core/graph core/tensor core/training
        backends/eager backends/pjrt formats/exports formats/graphdef formats/model formats/onnx tools)
  get_filename_component(name ${folder} NAME)
  unigrad_add_test(${name}_test SOURCES ${folder}/*.cc LIBRARIES unigrad_test_support)
endforeach()
target_link_libraries(eager_test PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(tools/command_test.cc tools/tune_test.cc PROPERTIES
  COMPILE_DEFINITIONS UNIGRAD_COMMAND="$<TARGET_FILE:unigrad_command>")
add_dependencies(tools_test unigrad_command)
add_subdirectory(c_api)
unigrad_add_test(ops_test SOURCES core/ops/*_test.cc LIBRARIES unigrad_test_support EACH_ISA)

# The op table also drives the tests of export and of the lowerings.
file(GLOB sources CONFIGURE_DEPENDS core/ops/*.cc)
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
add_library(unigrad_op_rows OBJECT ${sources})
unigrad_use_test_support(unigrad_op_rows)
target_link_libraries(ops_test PRIVATE unigrad_op_rows)
target_link_libraries(exports_test PRIVATE unigrad_op_rows)
target_link_libraries(pjrt_test PRIVATE unigrad_op_rows)
# These two do loop over every element of every row.
set_source_files_properties(core/ops/rows.cc core/ops/table_test.cc
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
unigrad_add_test(compiler_test SOURCES backends/cpu/compiler/*.cc LIBRARIES unigrad_test_support EACH_ISA)

add_subdirectory(embedding)
add_subdirectory(fuzz)
if(NOT UNIGRAD_INSTRUMENTED)
  add_subdirectory(docs)
  add_subdirectory(gpu)
  add_subdirectory(interop)
  add_subdirectory(packaging)
endif()

unigrad_add_test(wordpiece_test SOURCES examples/wordpiece_test.cc LIBRARIES wordpiece unigrad_test_support)
unigrad_add_test(mnist_test SOURCES examples/mnist_test.cc LIBRARIES unigrad_test_support ZLIB::ZLIB)
set_source_files_properties(examples/mnist_test.cc PROPERTIES
  COMPILE_DEFINITIONS UNIGRAD_MNIST="$<TARGET_FILE:mnist>")
add_dependencies(mnist_test mnist)
if(UNIGRAD_SANITIZE)
  # Training takes too long there, which leaves the reading of bad files.
  set_property(TEST mnist_test APPEND PROPERTY ENVIRONMENT GTEST_FILTER=*Names*:*Refuses*)
endif()

if(TARGET unigrad_mpi)
  add_subdirectory(extensions/mpi)
  set_property(SOURCE examples/mnist_test.cc tools/tune_test.cc APPEND PROPERTY
    COMPILE_DEFINITIONS UNIGRAD_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  set_property(TEST mnist_test tools_test APPEND PROPERTY ENVIRONMENT ${mpi_environment})
endif()

if(NOT UNIGRAD_INSTRUMENTED)
  unigrad_add_test(memory_test
    SOURCES backends/cpu/compiler/memory/*.cc LIBRARIES unigrad_test_support unigrad_bench_workloads)
endif()

# What `make tsan` builds and runs: the device tests, and any test with "Thread" in its name.
# ThreadSanitizer refuses new threads after a fork.
if(UNIGRAD_SANITIZE MATCHES "thread")
  add_custom_target(threaded_tests)
  foreach(name c_api compiler cpu_dense eager embedding graph)
    add_dependencies(threaded_tests ${name}_test)
    add_test(NAME ${name}_test.threads
             COMMAND ${name}_test --gtest_brief=1 --gtest_filter=*Thread*:Devices.*-*Fork*)
    set_tests_properties(${name}_test.threads PROPERTIES LABELS threads)
  endforeach()
endif()
