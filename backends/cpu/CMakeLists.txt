# The routines over raw pointers.
file(GLOB sources CONFIGURE_DEPENDS
  fusion/*.cc jit/*.cc linalg/*.cc routines/*.cc scalar/*.cc simd/*.cc)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(FILTER sources EXCLUDE REGEX "/jit/unavailable.cc$")
else()
  list(FILTER sources EXCLUDE REGEX "/jit/(emitter|lives|native_[a-z]+|registers).cc$")
endif()
add_library(unigrad_cpu STATIC ${sources})
target_link_libraries(unigrad_cpu PUBLIC unigrad_core PRIVATE Eigen3::Eigen ${SLEEF_LIBRARY})

# Everything in simd/per_isa/ is compiled once for each instruction set, in a namespace of its own.
# It may use no library's inline code: the linker keeps one copy of that, whichever set it is for.
file(GLOB isa_sources CONFIGURE_DEPENDS simd/per_isa/*.cc)
function(unigrad_add_isa name)
  add_library(unigrad_${name} OBJECT ${isa_sources})
  target_include_directories(unigrad_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(unigrad_${name} SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})
  target_compile_definitions(unigrad_${name} PRIVATE UG_ISA=${name})
  target_compile_options(unigrad_${name} PRIVATE -fno-math-errno -fno-lto ${ARGN})
  target_sources(unigrad_cpu PRIVATE $<TARGET_OBJECTS:unigrad_${name}>)
endfunction()

# An element's bits must not depend on which copy of a loop the compiler has fused a multiply in.
set_source_files_properties(simd/per_isa/primitives.cc PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

if(UNIGRAD_INSTRUMENTED)
  # One set of tables, which stands in for all.
  unigrad_add_isa(baseline ${UNIGRAD_ISA_FLAGS})
  target_compile_definitions(unigrad_cpu PUBLIC UG_ONE_ISA)
else()
  unigrad_add_isa(baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Skylake decodes a loop slowly if its branch crosses a 32-byte boundary.
    set_source_files_properties(simd/per_isa/gemm.cc PROPERTIES COMPILE_OPTIONS
      "$<$<CXX_COMPILER_ID:GNU>:-Wa$<COMMA>>-mbranches-within-32B-boundaries")
    unigrad_add_isa(avx2 -mavx2 -mfma -mf16c)
    unigrad_add_isa(avx512 -mavx2 -mfma -mf16c -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  endif()
endif()
