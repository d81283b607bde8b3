add_executable(unigrad_bench main.cc peak.cc workloads.cc)
target_link_libraries(unigrad_bench PRIVATE unigrad_harness Threads::Threads)
set_source_files_properties(peak.cc PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

add_executable(unigrad_scaling scaling.cc)
target_link_libraries(unigrad_scaling PRIVATE unigrad_harness)

add_executable(first_gradient first_gradient.c)
target_link_libraries(first_gradient PRIVATE unigrad)

add_executable(leapfrog leapfrog.c)
target_link_libraries(leapfrog PRIVATE unigrad m)
add_test(NAME leapfrog_agrees COMMAND leapfrog)

# The quick workloads run; how fast is no test's business.
add_test(NAME benchmarks_run COMMAND unigrad_bench --seconds 0 add taped_mul rosenbrock_100 mlp_small pendulum_10k rnn_100)
