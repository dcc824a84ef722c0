# `vliw5 exec` runs this OpenCL program in the tests of the folders below.
find_library(VLIW5_ICD_LOADER OpenCL REQUIRED)
add_executable(scripted_host scripted_host.cpp)
add_dependencies(scripted_host vliw5_opencl vliw5_clock)
set_target_properties(scripted_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(scripted_host PRIVATE -O0)
target_link_libraries(scripted_host PRIVATE ${VLIW5_ICD_LOADER})
