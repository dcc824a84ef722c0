find_package(spdlog REQUIRED GLOBAL)
find_library(VLIW5_SYSTEMC systemc REQUIRED)
# Nothing refers to a policy, which registers itself. A program that simulates therefore links vliw5_core.
vliw5_library(timing BY_FOLDER USES vliw5_exec ${VLIW5_SYSTEMC} PRIVATE vliw5_highway spdlog::spdlog
              FOLDERS core extension links memory policies split systemc)
# The library was built as C++17, and checks that at link time.
target_compile_definitions(vliw5_timing PUBLIC SC_CPLUSPLUS=201703L)
# GCC would load two neighbouring members as a vector just after one was stored, which stalls the host.
target_compile_options(vliw5_timing PRIVATE -fno-tree-slp-vectorize)
