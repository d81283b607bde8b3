option(UNIGRAD_BUILD_COMMAND "Build the command, which needs CLI11" ON)
if(UNIGRAD_BUILD_COMMAND OR UNIGRAD_BUILD_TESTS)
  find_package(CLI11 REQUIRED)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS command/*.cc)
  add_executable(unigrad_command ${sources})
  target_link_libraries(unigrad_command PRIVATE unigrad CLI11::CLI11 ${CMAKE_DL_LIBS})
  target_include_directories(unigrad_command PRIVATE ${PROJECT_SOURCE_DIR})
  # CLI11 is slow to optimise, and runs once.
  set_source_files_properties(command/options.cc PROPERTIES COMPILE_OPTIONS -O0)
  # Installed, it finds the library from its own place, so that the prefix can be moved.
  file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(unigrad_command PROPERTIES
    OUTPUT_NAME unigrad INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
  install(TARGETS unigrad_command)
  add_dependencies(installable unigrad_command)
endif()

# The generator is for working on the library, and is not installed.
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

if(UNIGRAD_INSTRUMENTED)
  # No test needs it there, and it is slow to compile.
  set_target_properties(unigrad_generate PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_test(NAME generated_files_are_current COMMAND unigrad_generate --check ${PROJECT_SOURCE_DIR})
endif()
