find_path(VLIW5_OPENCL_HEADERS CL/cl_icd.h)
if(NOT VLIW5_OPENCL_HEADERS)
  message(STATUS "The OpenCL driver is left out; it needs the Khronos headers (opencl-c-headers)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vliw5_opencl MODULE ${sources})
vliw5_batch(vliw5_opencl)
target_include_directories(vliw5_opencl SYSTEM PRIVATE ${VLIW5_OPENCL_HEADERS})
target_link_libraries(vliw5_opencl PRIVATE vliw5_core)
vliw5_optimise_lightly(vliw5_opencl)
set_target_properties(vliw5_opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vliw5.icd CONTENT "$<TARGET_FILE:vliw5_opencl>\n")

if(SKBUILD)
  return()
endif()

# cmake --install build --component opencl
set_target_properties(vliw5_opencl PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS vliw5_opencl vliw5_core LIBRARY DESTINATION lib COMPONENT opencl)
if(TARGET vliw5-llvm)
  install(TARGETS vliw5-llvm DESTINATION lib COMPONENT opencl)
endif()
install(CODE [[file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/etc/OpenCL/vendors/vliw5.icd"
                    "${CMAKE_INSTALL_PREFIX}/lib/$<TARGET_FILE_NAME:vliw5_opencl>\n")]] COMPONENT opencl)
