# What the command, the tests and the conformance runner share.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cc)
add_library(unigrad_harness STATIC ${sources})
target_include_directories(unigrad_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(unigrad_harness PUBLIC unigrad)
if(UNIGRAD_INSTRUMENTED)
  # It visits every element that a test checks.
  target_compile_options(unigrad_harness PRIVATE -O1 -fno-sanitize=all)
endif()

file(GLOB sources CONFIGURE_DEPENDS command/*.cc)
add_executable(unigrad_command ${sources})
target_link_libraries(unigrad_command PRIVATE unigrad_harness)
# Installed, it finds the library from its own place, so that the prefix can be moved.
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(unigrad_command PROPERTIES
  OUTPUT_NAME unigrad INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
install(TARGETS unigrad_command)
add_dependencies(installable unigrad_command)

# The other programs are for working on the library, and are not installed.
if(NOT UNIGRAD_BUILD_TESTS)
  return()
endif()

# Over the registry alone, so that it builds even while the wrappers that it writes do not.
file(GLOB sources CONFIGURE_DEPENDS generate/*.cc)
add_executable(unigrad_generate ${sources})
target_link_libraries(unigrad_generate PRIVATE unigrad_core)
target_compile_options(unigrad_generate PRIVATE -O0)
# The registry gives ops.h, and the headers give the rest.
add_custom_target(generate COMMAND unigrad_generate ${PROJECT_SOURCE_DIR}
  COMMAND ./python -B api/generate.py WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cc)
add_executable(unigrad_conformance ${sources})
target_link_libraries(unigrad_conformance PRIVATE unigrad_harness nlohmann_json::nlohmann_json)
target_compile_options(unigrad_conformance PRIVATE -O0)

if(UNIGRAD_INSTRUMENTED)
  # No test needs them there, and they are slow to compile.
  set_target_properties(unigrad_generate unigrad_conformance PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_test(NAME generated_files_are_current COMMAND unigrad_generate --check ${PROJECT_SOURCE_DIR})
endif()
