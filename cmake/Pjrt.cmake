# Finds PJRT's C header. Without it the library exports StableHLO, but can load no plug-in.

set(UNIGRAD_XLA_PACKAGE "" CACHE PATH
    "The folder of the xla-cpu-pjrt package, as tools/xla-package prints it")
if(SKBUILD)
  # pip installs the package for the wheel's build, each time in another folder, but only on x86-64.
  unset(PJRT_INCLUDE_DIR CACHE)
  if(NOT UNIGRAD_XLA_PACKAGE)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c "import xla_plugins.xla_cpu_pjrt as p; print(p.__path__[0])"
      OUTPUT_VARIABLE UNIGRAD_XLA_PACKAGE OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endif()
find_path(PJRT_INCLUDE_DIR pjrt_c_api.h HINTS ${UNIGRAD_XLA_PACKAGE}/include
          PATH_SUFFIXES xla/pjrt/c)
if(NOT PJRT_INCLUDE_DIR AND SKBUILD)
  message(WARNING "No pjrt_c_api.h: this wheel will have no PJRT runtime. For one that has it, "
                  "give pip -C cmake.define.UNIGRAD_XLA_PACKAGE=$(tools/xla-package)")
elseif(NOT PJRT_INCLUDE_DIR)
  message(STATUS "No pjrt_c_api.h: building without the PJRT runtime")
endif()

# What the "mlir" mode is tested on. The sanitizers would report on its insides.
if(UNIGRAD_XLA_PACKAGE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT UNIGRAD_SANITIZE)
  set(xla_plugin ${UNIGRAD_XLA_PACKAGE}/xla_cpu_pjrt.so)
endif()
