# The OpenCL driver is a module, which cannot be linked to.
add_library(opencl_binary STATIC ${PROJECT_SOURCE_DIR}/drivers/opencl/binary.cpp)
target_include_directories(opencl_binary SYSTEM PUBLIC ${VLIW5_OPENCL_HEADERS})
target_link_libraries(opencl_binary PUBLIC vliw5_core)

vliw5_test(fuzz opencl_binary)
target_compile_definitions(test_fuzz PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" LLVM_OUTPUT="${PROJECT_BINARY_DIR}/tests/isa")
add_dependencies(test_fuzz llvm_objects)

# scripts/fuzz builds this one.
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX _test.cpp)
  add_executable(fuzz ${sources})
  vliw5_batch(fuzz)
  target_compile_options(fuzz PRIVATE -fno-sanitize=fuzzer-no-link)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz PRIVATE opencl_binary)
  add_dependencies(fuzz llvm_objects)
endif()
