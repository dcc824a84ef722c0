vliw5_library(sim LIGHT USES vliw5_report vliw5_timing vliw5_exec vliw5_assembler vliw5_frontend_llvm
              vliw5_frontend_spirv PRIVATE ${CMAKE_DL_LIBS} FOLDERS bind plugins sampling)
include(plugins/headers.cmake)
