cmake_minimum_required(VERSION 3.22)
project(unigrad VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Differentiable tensor computing behind a stable C ABI")

option(UNIGRAD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(UNIGRAD_WERROR "Treat compiler warnings as errors" OFF)
set(UNIGRAD_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(cmake/Compiler.cmake)
include(cmake/Families.cmake)

find_package(absl REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(c_api)
include(cmake/EagerPath.cmake)
include(cmake/Install.cmake)

if(UNIGRAD_BUILD_TESTS)
  enable_testing()
endif()
add_subdirectory(tools)
if(UNIGRAD_BUILD_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
