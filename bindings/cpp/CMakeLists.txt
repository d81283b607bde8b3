# The headers are installed beside the C ones, so `unigrad::unigrad` and pkg-config reach them too.
# `unigrad::cpp` adds C++17, and also serves a project that has this one as a subdirectory.
add_library(unigrad_cpp INTERFACE)
add_library(unigrad::cpp ALIAS unigrad_cpp)
set_target_properties(unigrad_cpp PROPERTIES EXPORT_NAME cpp)
target_include_directories(unigrad_cpp INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(unigrad_cpp INTERFACE cxx_std_17)
target_link_libraries(unigrad_cpp INTERFACE unigrad)
install(TARGETS unigrad_cpp EXPORT unigrad)
install(DIRECTORY include/ TYPE INCLUDE)

if(NOT UNIGRAD_BUILD_TESTS)
  return()
endif()

find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)

# The oldest standard that the headers promise, and the warnings that their users may turn on. These
# programs spend their time inside the library.
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O0 -Wpedantic -Wconversion)

add_executable(mnist_cpp examples/mnist.cc)
target_link_libraries(mnist_cpp PRIVATE unigrad::cpp ZLIB::ZLIB)

set(page ${PROJECT_SOURCE_DIR}/docs/cpp.md)
set(extract ${CMAKE_CURRENT_SOURCE_DIR}/tests/page.awk)
add_custom_command(OUTPUT page.cc COMMAND awk -v output=page.cc -f ${extract} ${page}
                   DEPENDS ${extract} ${page} VERBATIM)
add_executable(cpp_page page.cc)
target_link_libraries(cpp_page PRIVATE unigrad::cpp)
add_test(NAME cpp_page COMMAND cpp_page)

add_executable(cpp_test tests/binding_test.cc tests/devices_test.cc)
target_link_libraries(cpp_test PRIVATE unigrad::cpp GTest::gtest_main)
target_compile_definitions(cpp_test PRIVATE
  UNIGRAD_MNIST="$<TARGET_FILE:mnist_cpp>" UNIGRAD_PLUGIN="$<TARGET_FILE:sinc>")
add_dependencies(cpp_test mnist_cpp sinc)
add_test(NAME cpp_test COMMAND cpp_test --gtest_brief=1)
set_tests_properties(cpp_test cpp_page PROPERTIES
  ENVIRONMENT "UNIGRAD_CHECK_HANDLES=1;UNIGRAD_PJRT_PLUGIN=${xla_plugin}")
