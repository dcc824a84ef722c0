# LIGHT, since the time goes to the compiler.
vliw5_library(frontend_il LIGHT BY_FOLDER USES vliw5_compiler FOLDERS parse lower write)
