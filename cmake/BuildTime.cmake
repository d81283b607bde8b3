# Keeps a cold build of the library short. Most of the time would go on the headers and the inline
# code that all of its files share.

set(parts unigrad_files unigrad_graphdef unigrad_import unigrad_runtime)
unigrad_precompile(unigrad_core
  <cmath> <deque> <map> <numeric> <absl/container/flat_hash_set.h> <absl/strings/str_join.h>
  <core/context/expr.h> <core/graph/graph.h>)
foreach(target IN LISTS parts)
  unigrad_share_precompiled(${target} unigrad_core)
endforeach()

# These compile each file alone, so that a change rebuilds little.
if(UNIGRAD_INSTRUMENTED)
  unigrad_finish_instrumenting(${parts})
  return()
endif()

# The sources of a folder are one unit, so a name in an unnamed namespace must be unique in its
# folder. CMake leaves out a source that has options of its own.
foreach(target unigrad unigrad_core unigrad_cpu ${parts})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cc$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
    if(NOT generated)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
    endif()
  endforeach()
endforeach()

# Reading and writing a graph is done once, beside many runs of it.
target_compile_options(unigrad_graphdef PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(unigrad_import PRIVATE $<$<CONFIG:Release>:-O1>)

include(cmake/EagerPath.cmake)
