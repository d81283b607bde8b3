# Builds for debugging, sanitizers or coverage, made cheap enough to run on every change: only what is
# fuzzed is optimised, one instruction set is compiled, and each inline function that most files
# share is compiled once.
# Included before the targets exist; unigrad_finish_instrumenting() follows them.

option(UNIGRAD_DEBUG "Build as for a sanitizer, but without one" OFF)
set(UNIGRAD_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
option(UNIGRAD_COVERAGE "Count the lines of the library that run" OFF)
option(UNIGRAD_FUZZ "Optimise a sanitized library, and have it guide libFuzzer" OFF)
if(NOT UNIGRAD_DEBUG AND NOT UNIGRAD_SANITIZE AND NOT UNIGRAD_COVERAGE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "An instrumented build needs clang; see CMakePresets.json")
endif()

set(UNIGRAD_INSTRUMENTED ON)
if(UNIGRAD_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1")
else()
  set(CMAKE_CXX_FLAGS_RELEASE "-O0")
endif()
if(CCACHE)
  list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 3 CCACHE_DEPEND=1)
endif()
# A precompiled header serves only files of its own visibility. The version script still hides.
set(CMAKE_CXX_VISIBILITY_PRESET default)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(UNIGRAD_ISA_FLAGS -mavx2 -mfma CACHE STRING "The one instruction set of the CPU routines")
endif()

if(UNIGRAD_SANITIZE)
  add_compile_options(-fsanitize=${UNIGRAD_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${UNIGRAD_SANITIZE})
  # A C program needs the C++ half of the runtime too, for the library's sake.
  add_link_options($<$<LINK_LANGUAGE:C>:--driver-mode=g++>)
  add_compile_definitions(UNIGRAD_SANITIZED)
  # These two checks are half of all the code. A null pointer faults anyway, and alignment is
  # checked below where foreign bytes are read.
  add_compile_options(-fno-sanitize=null,alignment)
endif()

# Has clang put the code of TARGET's precompiled header in one object, not in each that uses it.
function(unigrad_compile_inline_code_once target)
  set(source ${PROJECT_BINARY_DIR}/${target}_inline_code.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "// All of its code comes from the precompiled header.\n")
  target_sources(${target} PRIVATE ${source})
  target_compile_options(${target} PRIVATE -fpch-codegen -ffunction-sections -fdata-sections)
  set_source_files_properties(${source} TARGET_DIRECTORY ${target}
    PROPERTIES COMPILE_OPTIONS "-Xclang;-building-pch-with-obj")
  # Some of that code calls libraries that we neither use nor link.
  target_link_options(${target} INTERFACE LINKER:--gc-sections)
endfunction()

# Takes the targets that share the precompiled header of the core in every build.
function(unigrad_finish_instrumenting)
  set(users unigrad unigrad_cpu ${ARGN})
  unigrad_share_precompiled(unigrad unigrad_core)
  unigrad_share_precompiled(unigrad_cpu unigrad_core)
  unigrad_compile_inline_code_once(unigrad_core)

  if(UNIGRAD_SANITIZE MATCHES "undefined")
    file(GLOB readers formats/io/*.cc formats/npy/*.cc formats/safetensors/*.cc
         formats/graphdef/format/*.cc formats/npz/*.cc formats/onnx/format/*.cc
         formats/saved_model/*.cc c_api/zero_copy.cc)
    set_property(SOURCE ${readers} TARGET_DIRECTORY ${users}
                 APPEND PROPERTY COMPILE_OPTIONS -fsanitize=alignment)
  endif()
  if(UNIGRAD_FUZZ)
    foreach(target unigrad_core ${users})
      target_compile_options(${target} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
  endif()
  if(UNIGRAD_COVERAGE)
    foreach(target unigrad_core unigrad_baseline ${users})
      target_compile_options(${target} PRIVATE -fprofile-instr-generate -fcoverage-mapping)
    endforeach()
    target_link_options(unigrad_core INTERFACE -fprofile-instr-generate)
  endif()
endfunction()
