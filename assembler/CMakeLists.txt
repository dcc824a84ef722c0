vliw5_library(assembler LIGHT USES vliw5_isa)
