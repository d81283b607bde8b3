# Language standards, warnings, ccache and precompiled headers, for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Ranks and counts are `int` while containers count in `size_t`, hence -Wno-sign-compare.
add_compile_options(-Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers)
# GCC takes the copy of an InlinedVector's unused tail for a read of uninitialised memory.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
if(UNIGRAD_WERROR)
  add_compile_options(-Werror)
endif()

# Paths relative to the source tree let separate checkouts share one cache.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

# unigrad_precompile(TARGET [HEADER...])
#
# Precompiles the standard and abseil headers that nearly every file includes, which is close to half
# of its compile time.
function(unigrad_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <functional> <memory> <mutex> <optional> <string> <vector>
    <absl/container/flat_hash_map.h> <absl/container/inlined_vector.h>
    <absl/functional/function_ref.h> <absl/status/statusor.h> <absl/strings/str_cat.h> ${ARGN})
  # What ccache needs in order to cache a file that uses one.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

# unigrad_share_precompiled(TARGET OWNER)
#
# Has TARGET use what is precompiled for OWNER, and so OWNER's options.
function(unigrad_share_precompiled target owner)
  target_precompile_headers(${target} REUSE_FROM ${owner})
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${owner},COMPILE_OPTIONS>)
endfunction()
