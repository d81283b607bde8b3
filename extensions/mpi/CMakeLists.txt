# libunigrad_mpi, which sees only the public headers. It is built where MPI is found.

option(UNIGRAD_MPI "Build libunigrad_mpi if MPI is found" ON)
# An MPI library that is not instrumented sets off the sanitizers.
if(NOT UNIGRAD_MPI OR UNIGRAD_INSTRUMENTED)
  return()
endif()
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_FOUND)
  message(STATUS "No MPI was found, so libunigrad_mpi is not built")
  return()
endif()
# <mpi.h> would otherwise bring in the C++ bindings that MPI 3 removed.
target_compile_definitions(MPI::MPI_C INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_library(unigrad_mpi SHARED collectives.cc ops.cc world.cc)
add_library(unigrad::mpi ALIAS unigrad_mpi)
target_include_directories(unigrad_mpi
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(unigrad_mpi PUBLIC unigrad PRIVATE MPI::MPI_C)

# It stays loaded, because its ops stay registered.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(unigrad_mpi PROPERTIES
  CXX_VISIBILITY_PRESET default
  EXPORT_NAME mpi
  INSTALL_RPATH $ORIGIN
  LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(unigrad_mpi PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--no-undefined)

add_dependencies(installable unigrad_mpi)
if(TARGET unigrad_command)
  add_dependencies(unigrad_command unigrad_mpi)  # It loads the library under mpirun.
endif()
install(TARGETS unigrad_mpi EXPORT unigrad)
install(DIRECTORY include/ TYPE INCLUDE)
configure_file(unigrad-mpi.pc.in unigrad-mpi.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/unigrad-mpi.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(UNIGRAD_BUILD_TESTS)
  # The tests are defined in another folder, and link MPI themselves.
  set_target_properties(MPI::MPI_C PROPERTIES IMPORTED_GLOBAL ON)
endif()
