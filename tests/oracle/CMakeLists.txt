file(GLOB sources CONFIGURE_DEPENDS evaluator/*.cpp trial/*.cpp)
add_library(vliw5_oracle STATIC ${sources})
vliw5_batch(vliw5_oracle BY_FOLDER)
target_compile_options(vliw5_oracle PRIVATE -O1)
target_link_libraries(vliw5_oracle PUBLIC vliw5_core)

add_executable(il_trials tool/il_trials.cpp)
set_target_properties(il_trials PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(il_trials PRIVATE -O0)
target_link_libraries(il_trials PRIVATE vliw5_oracle)

vliw5_test(oracle vliw5_oracle)
