find_package(fmt REQUIRED GLOBAL)
find_package(Boost 1.74 REQUIRED GLOBAL)
find_package(nlohmann_json 3.11 REQUIRED)
vliw5_library(support USES fmt::fmt Boost::headers PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# GCC and clang announce the sanitizer in different ways.
target_compile_definitions(vliw5_support PRIVATE $<$<BOOL:${VLIW5_SANITIZE}>:VLIW5_SANITIZE>)
