add_executable(bench_il_compiler il_compiler.cpp)
target_link_libraries(bench_il_compiler PRIVATE vliw5_frontend_il vliw5_config)

find_package(benchmark REQUIRED)
add_executable(bench_workloads bare_loops.cpp workloads.cpp)
target_link_libraries(bench_workloads PRIVATE vliw5_core benchmark::benchmark)
# The yardsticks get everything that this host has.
set_source_files_properties(bare_loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

if(TARGET vliw5_opencl)
  add_executable(bench_opencl_launch opencl_launch.cpp)
  add_dependencies(bench_opencl_launch vliw5_opencl)
  target_link_libraries(bench_opencl_launch PRIVATE vliw5_core benchmark::benchmark ${VLIW5_ICD_LOADER})
  target_compile_definitions(bench_opencl_launch PRIVATE ICD_FILE="${PROJECT_BINARY_DIR}/vliw5.icd")

  add_executable(bench_many_launches many_launches.cpp)
  target_link_libraries(bench_many_launches PRIVATE vliw5_core ${VLIW5_ICD_LOADER})

  add_executable(bench_doors_host doors_host.cpp)
  target_link_libraries(bench_doors_host PRIVATE aticalrt aticalcl ${VLIW5_ICD_LOADER})
  target_include_directories(bench_doors_host PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/cal)
endif()
