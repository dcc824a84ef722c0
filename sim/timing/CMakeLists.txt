find_package(spdlog REQUIRED GLOBAL)
find_library(VLIW5_SYSTEMC systemc REQUIRED)
vliw5_library(timing USES vliw5_exec ${VLIW5_SYSTEMC} PRIVATE vliw5_highway spdlog::spdlog
              FOLDERS core memory policies systemc)
# The library was built as C++17, and checks that at link time.
target_compile_definitions(vliw5_timing PUBLIC SC_CPLUSPLUS=201703L)

file(GLOB policies CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} policies/*.hpp)
list(JOIN policies "\"\n#include \"" policies)
file(CONFIGURE OUTPUT every_policy.hpp CONTENT "#include \"${policies}\"\n")
target_include_directories(vliw5_timing PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
