cmake_minimum_required(VERSION 3.25)
project(vliw5 VERSION 0.6.1 LANGUAGES CXX)

option(VLIW5_TESTS "Build the tests and benchmarks" OFF)
option(VLIW5_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(VLIW5_WERROR "Treat warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/highway.cmake)

foreach(folder support isa assembler compiler frontend_il frontend_llvm frontend_spirv sim/config sim/events
               sim/arithmetic sim/issue sim/exec sim/timing sim/cost sim/report sim analysis workloads studies/dp
               studies/validation studies/kit drivers/common)
  add_subdirectory(${folder})
endforeach()
include(cmake/core.cmake)
foreach(folder drivers/clock cli drivers/opencl drivers/cal python)
  add_subdirectory(${folder})
endforeach()

if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(VLIW5_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT VLIW5_SANITIZE) # No test runs them.
    add_subdirectory(bench)
  endif()
endif()
