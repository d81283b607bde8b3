# Finds PJRT's C header. Without it the library exports StableHLO, but can load no plug-in.

set(UNIGRAD_XLA_PACKAGE "" CACHE PATH
    "The folder of the xla-cpu-pjrt package, as tools/xla-package prints it")
if(SKBUILD)
  # The wheel's build requires the package, so the path is another in each build.
  unset(PJRT_INCLUDE_DIR CACHE)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import xla_plugins.xla_cpu_pjrt as p; print(p.__path__[0])"
    OUTPUT_VARIABLE UNIGRAD_XLA_PACKAGE OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_path(PJRT_INCLUDE_DIR pjrt_c_api.h HINTS ${UNIGRAD_XLA_PACKAGE}/include
          PATH_SUFFIXES xla/pjrt/c)
if(NOT PJRT_INCLUDE_DIR)
  message(STATUS "No pjrt_c_api.h: building without the PJRT runtime")
endif()
