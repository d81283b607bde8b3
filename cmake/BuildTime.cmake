# Keeps a cold build of the library short. Most of the time would go on the headers and the inline
# code that all of its files share.

set(targets unigrad_files unigrad_graphdef unigrad_import unigrad_model unigrad_onnx unigrad_runtime
  unigrad_saved_model)
unigrad_precompile(unigrad_core
  <cmath> <deque> <map> <numeric> <absl/container/flat_hash_set.h> <absl/strings/str_join.h>
  <core/context/expr.h> <core/graph/graph.h>)
foreach(target IN LISTS targets)
  unigrad_share_precompiled(${target} unigrad_core)
endforeach()

# These compile each file alone, so that a change rebuilds little.
if(UNIGRAD_INSTRUMENTED)
  unigrad_finish_instrumenting(${targets})
  return()
endif()

include(cmake/EagerPath.cmake)

# These work on a graph or a check once, beside many runs of it.
set(cold "^(backends/(cpu/jit|stablehlo)|core/checker|formats/(graphdef|import|model|onnx/.*|saved_model))$")
# These hold the loops over elements.
set(hot "^backends/cpu/(fusion|linalg|routines|scalar|simd)$")

# Each part, such as core/graph with its subfolders, is compiled as one unit. So a name in an unnamed
# namespace must be unique in its part.
foreach(target unigrad unigrad_core unigrad_cpu ${targets})
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cc$")
  set(units "")
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    if(path IN_LIST eager_path)
      set(unit eager_path/${target})
    elseif(path MATCHES "^((backends/cpu|formats/onnx|backends|core|formats)/[a-z_]+|c_api)/")
      set(unit ${CMAKE_MATCH_1})
    else()
      continue()
    endif()
    list(APPEND units ${unit})
    string(APPEND ${unit}.text "#include \"${path}\"\n")
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY HEADER_FILE_ONLY ON)
  endforeach()

  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    set(file ${PROJECT_BINARY_DIR}/units/${unit}.cc)
    file(CONFIGURE OUTPUT ${file} CONTENT "${${unit}.text}")
    target_sources(${target} PRIVATE ${file})
    set(properties SOURCE ${file} TARGET_DIRECTORY ${target} APPEND PROPERTY)
    if(unit MATCHES "^eager_path")
      set_property(${properties} COMPILE_OPTIONS ${eager_path_options})
      set_property(${properties} SKIP_PRECOMPILE_HEADERS ON)
    elseif(NOT unit MATCHES "${hot}")
      # Merging a function into its one caller takes GCC a quarter of its time. Merging those that
      # are alike makes it warn of array bounds in InlinedVector.
      set_property(${properties} COMPILE_OPTIONS
        "$<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions-called-once;-fno-ipa-icf>")
    endif()
    if(unit MATCHES "${cold}")
      set_property(${properties} COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
    endif()
  endforeach()
endforeach()
