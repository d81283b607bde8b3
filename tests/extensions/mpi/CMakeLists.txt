# Jobs of a few ranks on this machine, over shared memory.

set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none)
set(mpi_environment ${mpi_environment} PARENT_SCOPE)

add_executable(mpi_test collectives_test.cc)
target_include_directories(mpi_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mpi_test PRIVATE unigrad::mpi MPI::MPI_C GTest::gtest_main)
unigrad_use_test_support(mpi_test)
set_source_files_properties(collectives_test.cc PROPERTIES
  COMPILE_DEFINITIONS UNIGRAD_MPI_LIBRARY="$<TARGET_FILE:unigrad_mpi>")

# mpi_job(NAME RANKS ARGUMENT...)
function(mpi_job name ranks)
  add_test(NAME mpi.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(mpi.${name} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 300)
endfunction()

set(test $<TARGET_FILE:mpi_test> --gtest_brief=1)
mpi_job(collectives 3 ${test} --gtest_filter=Collectives.*)
# MPI starts once in a process, and each of these jobs ends its use.
mpi_job(large_then_early_exit 2 ${test} --gtest_filter=Large.*:Start.*:EarlyExit.*)
mpi_job(own_mpi 2 ${test} --gtest_filter=OwnMpi.*)
mpi_job(failure 2 ${test} --gtest_filter=Failure.*)
