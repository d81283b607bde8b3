# Programs for working on the library. None is installed.

# Over the registry alone, so that it builds even while the wrappers that it writes do not.
file(GLOB sources CONFIGURE_DEPENDS generate/*.cc)
add_executable(unigrad_generate ${sources})
target_link_libraries(unigrad_generate PRIVATE unigrad_core)
target_compile_options(unigrad_generate PRIVATE -O0)
add_custom_target(generate COMMAND unigrad_generate ${PROJECT_SOURCE_DIR} VERBATIM)

# What the tests and the conformance runner share.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cc)
add_library(unigrad_harness STATIC ${sources})
target_include_directories(unigrad_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(unigrad_harness PUBLIC unigrad)

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cc)
add_executable(unigrad_conformance ${sources})
target_link_libraries(unigrad_conformance PRIVATE unigrad_harness nlohmann_json::nlohmann_json)
target_compile_options(unigrad_conformance PRIVATE -O0)

if(UNIGRAD_SANITIZE)
  # No test needs them there, and they are slow to compile.
  set_target_properties(unigrad_generate unigrad_conformance PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_test(NAME generated_files_are_current COMMAND unigrad_generate --check ${PROJECT_SOURCE_DIR})
endif()
