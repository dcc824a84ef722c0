vliw5_library(frontend_il BY_FOLDER USES vliw5_compiler FOLDERS parse lower write)
vliw5_optimise_lightly(vliw5_frontend_il) # The time goes to the compiler.
