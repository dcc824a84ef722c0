# Through the real ICD loader and the real compiler.
find_library(VLIW5_ICD_LOADER OpenCL REQUIRED)
vliw5_test(opencl ${VLIW5_ICD_LOADER})
add_dependencies(test_opencl vliw5_opencl)
target_compile_definitions(test_opencl PRIVATE ICD_FILE="${PROJECT_BINARY_DIR}/vliw5.icd"
                                               KEPT_BINARY="${CMAKE_CURRENT_SOURCE_DIR}/version1.bin")
vliw5_pytest(opencl_programs PACKAGE)
