add_library(unigrad_bench_workloads STATIC workloads.cc)
target_link_libraries(unigrad_bench_workloads PUBLIC unigrad_harness)

add_executable(unigrad_bench main.cc peak.cc)
target_link_libraries(unigrad_bench PRIVATE unigrad_bench_workloads Threads::Threads)
set_source_files_properties(peak.cc PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

add_executable(unigrad_bench_text text.cc)
target_link_libraries(unigrad_bench_text PRIVATE unigrad_bench_workloads unigrad_pjrt_plugin unigrad_core)

add_executable(unigrad_scaling scaling.cc)
target_link_libraries(unigrad_scaling PRIVATE unigrad_harness)

add_executable(first_gradient first_gradient.c)
target_link_libraries(first_gradient PRIVATE unigrad)

add_executable(leapfrog leapfrog.c)
target_link_libraries(leapfrog PRIVATE unigrad m)
add_test(NAME leapfrog_agrees COMMAND leapfrog)

# The quick workloads run; how fast is no test's business.
add_test(NAME benchmarks_run COMMAND unigrad_bench --seconds 0 add taped_mul rosenbrock_100 mlp_small pendulum_10k rnn_100)
